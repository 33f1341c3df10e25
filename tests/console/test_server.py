"""Who may talk to the console, and what it refuses. No browser is needed."""

import asyncio
import socket
import subprocess
from contextlib import asynccontextmanager
from itertools import count

import aiohttp
import pytest

from tests.support.console import ConsoleProcess
from tests.support.rigs import CHOOSER, PATIENCE, TOUCHLINE, Rig, touchline
from touchline.runtime.corrections import Correction
from touchline.runtime.vision import Colour, ColourTable
from touchline.runtime.vision.table_files import TableFile
from touchline.tools.client import Client
from touchline.tools.frames.teaching import teach_colours
from touchline.tools.library import Library


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    folder = tmp_path_factory.mktemp("console")
    with (
        Rig(folder / "robot", CHOOSER) as rig,
        ConsoleProcess(folder / "library", "--connect", f"one={rig.endpoint}") as console,
    ):
        console.rig, console.library = rig, folder / "library"
        yield console


class Page:
    def __init__(self, link):
        self.link, self.ids, self.stamp, self.shown = link, count(1), 0.0, {}

    async def send(self, action, **arguments):
        request = {"id": next(self.ids), "action": action, "robot": "one", "stamp": self.stamp}
        await self.link.send_json(request | self.shown | {"arguments": arguments})

    async def ask(self, action, **arguments):
        await self.send(action, **arguments)
        return await self.link.receive_json()

    async def see(self, condition=lambda robot: robot["status"]):
        while True:
            view = (await self.ask("see"))["result"]
            self.stamp = view["stamp"] + PATIENCE  # so that no stall of the machine makes a request late
            if condition(view["robots"][0]):
                return view["robots"][0]


@asynccontextmanager
async def page_of(served, token=None, headers=None):
    address = f"{served.origin}/socket?token={served.token if token is None else token}"
    headers = {"Origin": served.origin} if headers is None else headers
    async with aiohttp.ClientSession() as session, session.ws_connect(address, headers=headers) as link:
        yield Page(link)


def talk(served, conversation, **options):
    async def run():
        async with page_of(served, **options) as page:
            return await conversation(page)

    return asyncio.run(run())


@pytest.mark.parametrize(
    "options",
    [
        {"token": ""},
        {"token": "é"},
        {"headers": {}},
        {"headers": {"Origin": "null"}},
        {"headers": {"Origin": "http://127.0.0.1:1"}},
        {"headers": {"Origin": "http://other.example", "Host": "other.example"}},
    ],
    ids=str,
)
def test_only_its_own_page_with_the_token_is_let_in(served, options):
    assert talk(served, Page.see)["name"] == "one"
    with pytest.raises(aiohttp.WSServerHandshakeError) as refusal:
        talk(served, Page.see, **options)
    assert refusal.value.status == 403


def test_the_page_cannot_be_framed_and_holds_no_token(served):
    async def fetch():
        async with aiohttp.ClientSession() as session, session.get(served.origin) as response:
            return response.headers["Content-Security-Policy"], await response.text()

    policy, text = asyncio.run(fetch())
    assert "frame-ancestors 'none'" in policy
    assert "touchline coach" in text
    assert served.token not in text


def test_bad_requests_are_named_and_the_link_lives_on(served):
    async def conversation(page):
        await page.link.send_str("{")
        replies = [
            await page.link.receive_json(),
            await page.ask("dance"),
            await page.ask("kick", strength=3),
            await page.ask("place_robot", name="one", x=0, y=0, heading=9),
        ]
        await page.see()
        replies += [await page.ask("kick", strength="hard")]
        replies += [await page.ask("place_ball", x=0, y=0), await page.ask("try_out")]
        return [reply["error"]["message"] for reply in replies]

    causes = ["a bad request", "unknown action", "got `int` - at `$.strength`", "at `$.heading`"]
    causes += ["dribble, pass, shot", "--sim", "start the lesson"]
    for cause, message in zip(causes, talk(served, conversation), strict=True):
        assert cause in message


def test_a_page_that_shows_an_old_view_moves_nothing(served):
    async def conversation(page):
        await page.see()
        page.stamp -= PATIENCE + 5
        return await page.ask("go", everyone=False)

    served.rig.client.stop()
    assert talk(served, conversation)["error"]["code"] == "late"
    assert served.rig.client.status()["driver"] == "safety"


def test_no_go_outlives_the_stop_that_followed_it(served):
    async def conversation(page):
        for _ in range(10):
            await page.see()
            for _ in range(3):
                await page.send("go", everyone=False)
            await page.send("stop")
            for _ in range(4):
                await page.link.receive_json()
            await page.see(lambda robot: not robot["stopping"])
            assert served.rig.client.status()["driver"] == "safety"

    talk(served, conversation)


def test_a_correction_for_an_earlier_run_is_refused(served):
    async def conversation(page):
        await page.see()
        page.shown = {"run": "gone", "tick": 1}
        return await page.ask("answer", point="action", choice="shoot")

    assert "restarted" in talk(served, conversation)["error"]["message"]


def test_a_sample_is_of_the_moment_that_the_page_showed(served):
    rig = served.rig

    async def conversation(page):
        await page.ask(
            "define",
            title="rest",
            features=["battery"],
            states=["stand"],
            one_shot=False,
            orders=None,
            new=True,
        )
        await page.see()
        await page.ask("start_lesson", root="rest", everyone=False, level=None)
        shown = await page.see(lambda robot: robot["mine"])
        rig.bridge.set(battery=0.5)
        rig.tick()
        await page.see(lambda robot: robot["status"]["battery"] == 0.5)
        page.shown = {"run": shown["run"], "tick": shown["status"]["tick"]}
        await page.ask("pick", state="stand")

    talk(served, conversation)
    with Library(served.library) as library:
        assert [sample.values for sample in library.samples("rest")] == [[1.0], [1.0]]


def test_a_click_that_is_taken_back_uncovers_the_table_of_the_settings(tmp_path, opened):
    venue = teach_colours([(Colour.ORANGE, 120, 150, 60)])
    (tmp_path / "venue").write_bytes(venue.to_bytes())
    rig = opened(Rig(tmp_path / "robot", colours=TableFile(tmp_path / "venue")))
    served = opened(ConsoleProcess(tmp_path / "library", "--connect", f"one={rig.endpoint}"))
    right, wrong = [Colour.BLUE, 60, 200, 200], [Colour.WHITE, 120, 150, 60]

    def orange_cells_after(*samples):
        talk(served, lambda page: page.ask("send_colours", samples=samples, everyone=False))
        return bytes(ColourTable.from_bytes(rig.client.colours().table).cells).count(Colour.ORANGE)

    covered = orange_cells_after(right, wrong)
    assert covered < orange_cells_after(right) == bytes(venue.cells).count(Colour.ORANGE)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--connect", "a=ipc://one", "--connect", "a=ipc://two"], "two robots are called a"),
        (["--connect", "udp://127.0.0.1:1"], "no endpoint"),
        (["--sim", "--connect", "ipc://one"], "not both"),
        (["--layout", "2"], "need --sim"),
        (["--connect", "ipc://one"], "try --port 0"),
    ],
)
def test_the_command_names_what_is_wrong(tmp_path, arguments, cause):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        done = touchline(
            "coach", "--no-open", "--library", tmp_path, "--port", port, *arguments, cwd=tmp_path
        )
    assert done.returncode != 0
    assert cause in done.stderr


def test_other_commands_can_reach_the_simulated_robot(tmp_path):
    command = [TOUCHLINE, "coach", "--sim", "--no-open", "--port", "0", "--data-dir", tmp_path]
    with subprocess.Popen([*command, "--library", tmp_path], stdout=subprocess.PIPE, text=True) as console:
        try:
            assert "The console is at" in console.stdout.readline()
            with Client(console.stdout.readline().split("--connect")[1].strip(), timeout=60) as robot:
                assert robot.status()["driver"] == "safety"
        finally:
            console.terminate()


def test_the_pages_of_corrections_hold_each_once_and_newest_first(tmp_path, opened):
    async def pages(page):
        await page.see()
        return [(await page.ask("corrections", page=number))["result"] for number in range(4)]

    rig = opened(Rig(tmp_path / "robot", CHOOSER))
    for size in (30, 200):
        rig.client.import_corrections([Correction("action", "shoot", [1] * 15, 7, n) for n in range(size)])
        rig.client.undo()
    found = talk(opened(ConsoleProcess(tmp_path / "library", "--connect", f"one={rig.endpoint}")), pages)
    assert [each["id"] for page in found for each in page["corrections"]] == list(range(230, 0, -1))
    assert [(page["total"], page["more"]) for page in found] == [(230, True)] * 2 + [(230, False)] * 2
