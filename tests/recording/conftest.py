import pytest

from tests.support.recorded import Session, chaser, coached_dribble


@pytest.fixture(scope="session")
def dribble(tmp_path_factory):
    """A coached run: its recording, and what the live robot reported of each tick and of its corrections."""
    with Session(tmp_path_factory.mktemp("dribble")) as session:
        statuses, tick = {}, session.tick

        def observed():
            tick()
            statuses[session.runtime.ticks] = session.runtime.telemetry.status()

        session.tick = observed
        coached_dribble(session)
        return session.fetch(), statuses, session.say("corrections").corrections


@pytest.fixture(scope="session")
def chase(tmp_path_factory):
    with Session(tmp_path_factory.mktemp("chase")) as session:
        session.say("install", chaser())
        session.say("go")
        session.run(6)
        return session.fetch()
