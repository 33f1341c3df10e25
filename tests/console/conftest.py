import pytest
from playwright.sync_api import expect

from tests.support.console import LAPTOP, ConsoleProcess, chromium
from tests.support.rigs import PATIENCE

expect.set_options(timeout=PATIENCE * 1000)


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def tabs(browser):
    """Opens an address in a new tab. An error in any page's script fails the test."""
    errors = []
    with browser.new_context(viewport=LAPTOP) as context:
        context.on("weberror", lambda error: errors.append(error.error))

        def open_tab(address):
            page = context.new_page()
            page.goto(address)
            return page

        yield open_tab
    assert errors == []


@pytest.fixture
def console(tmp_path, opened):
    """Starts `touchline coach` for these rigs, which are called robot 1, robot 2 and so on."""

    def start(*rigs, port=0):
        named = [f"--connect=robot {number}={rig.endpoint}" for number, rig in enumerate(rigs, 1)]
        return opened(ConsoleProcess(tmp_path / "library", *named, port=port))

    return start


@pytest.fixture
def coach(console, tabs):
    """A tab that shows these rigs."""

    def start(*rigs):
        page = tabs(console(*rigs).address)
        expect(page.locator(".robot .who")).to_have_text(["STOPPED"] * len(rigs))
        return page

    return start
