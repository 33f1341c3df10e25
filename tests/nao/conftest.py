import pytest

from tests.nao.rigs import LEVELS, PYTHON2_HOME, PYTHONS, Driven, StandIn
from tests.support.rigs import PATIENCE
from touchline.naoqi_bridge import companion_keeper


@pytest.fixture(autouse=True)
def installed(request):
    if request.node.get_closest_marker("nao") and not (PYTHON2_HOME / "ready").exists():
        pytest.skip("run `make test-all PYTEST_ARGS='-m nao'`, which installs libqi and Python 2.7")


@pytest.fixture(autouse=True)
def long_lease(monkeypatch):
    """A bridge in this process is ticked by its test, which a busy machine may hold up past the real lease.

    So every stop here must come from an order. `touchline run` keeps the real one.
    """
    monkeypatch.setattr(companion_keeper, "LEASE", 10 * PATIENCE)


@pytest.fixture(params=PYTHONS)
def python(request):
    """The options that run the companion under each Python in turn."""
    return PYTHONS[request.param]


@pytest.fixture
def connect(opened, python):
    """Starts a stand-in, and a bridge to it."""

    def start(options=LEVELS, version="2.1", standing=True, **settings):
        naoqi = opened(StandIn(version=version, standing=standing, settings=settings))
        return naoqi, opened(Driven(naoqi, **options, **python))

    return start
