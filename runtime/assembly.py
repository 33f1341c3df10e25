"""Puts a whole robot together from its settings: bridge, store, behaviour, loop and link."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager

from touchline.runtime import own_code, schema
from touchline.runtime.automata import Repertoire
from touchline.runtime.automata import table as bundles
from touchline.runtime.automata.host import Host
from touchline.runtime.automata.soccer_features import add_features
from touchline.runtime.automata.soccer_skills import add_skills
from touchline.runtime.automata.team_features import add_team
from touchline.runtime.bridge import Bridge
from touchline.runtime.clock import Clock, HeldClock, RealClock
from touchline.runtime.commands.correcting import Correcting
from touchline.runtime.commands.driving import Driving
from touchline.runtime.commands.fetching import Fetching
from touchline.runtime.commands.looking import Looking
from touchline.runtime.commands.observing import Observing
from touchline.runtime.commands.teaching import Teaching
from touchline.runtime.corrections import Corrections, table
from touchline.runtime.link.gate import Gate
from touchline.runtime.link.handlers import handlers_of
from touchline.runtime.link.listener import Listener
from touchline.runtime.link.server import Link
from touchline.runtime.loop import Runtime
from touchline.runtime.recording.folder import folder_in
from touchline.runtime.recording.recorder import Recorder
from touchline.runtime.referee import Referee
from touchline.runtime.referee.ends import EndsFile
from touchline.runtime.settings import Settings
from touchline.runtime.store import Store
from touchline.runtime.team.radio import Radio, SocketRadio
from touchline.runtime.team.team import Team

BRIDGES = {
    "sim": "touchline.tools.simulator:SimulatedRobot",
    "nao": "touchline.naoqi_bridge:Nao",
    "darwin": "touchline.darwin_bridge:Darwin",
    "darwin-emulator": "touchline.tools.darwin_emulator.robot:EmulatedDarwin",
}


def open_bridge(settings: Settings, clock: Clock) -> Bridge:
    if ":" not in settings.robot and settings.robot not in BRIDGES:
        raise schema.unknown("robot", settings.robot, [*BRIDGES, "your own as module:Class"])
    bridge: Bridge = own_code.make(
        BRIDGES.get(settings.robot, settings.robot), clock, **settings.robot_options
    )
    own_code.require(bridge, settings.robot, "bridge", "body", "sense", "act", "close")
    return bridge


def make_repertoire(
    corrections: Corrections, extensions: Sequence[str] = (), team: Team | None = None
) -> Repertoire:
    repertoire = Repertoire(team)
    add_features(repertoire)
    add_skills(repertoire, corrections)
    add_team(repertoire)
    for extension in extensions:
        own_code.make(extension, repertoire)
    return repertoire


def _join_team(settings: Settings, gate: Gate, radio: Radio | None) -> Team:
    if settings.team is None:
        return Team(settings.player)
    team = Team(settings.player, settings.team.formation)
    team.radio = radio or SocketRadio(gate, settings.player, settings.team.players)
    return team


@contextmanager
def open_runtime(
    settings: Settings, clock: Clock, bridge: Bridge | None = None, radio: Radio | None = None
) -> Iterator[Runtime]:
    """A runtime that listens and has all that it was taught in force. A given bridge is left open."""
    with ExitStack() as resources:
        # The bridge comes last: a second copy must be turned away before it touches the robot.
        store = resources.enter_context(closing(Store(settings.data_dir.expanduser())))
        key_folder = (settings.keys or settings.data_dir / "keys").expanduser()
        gate = resources.enter_context(closing(Gate(key_folder, always=settings.keys is not None)))
        listener = Listener(gate, settings.listen)
        held = HeldClock(clock)
        corrections = Corrections(
            held, store.write(lambda db: table.match_settings(db, settings.corrections))
        )
        behaviour = own_code.make(settings.behaviour, corrections)
        own_code.require(behaviour, settings.behaviour, "behaviour", "enter", "step", "exit")
        store.read(lambda connection: corrections.apply(table.active(connection)))
        colours = settings.colours.read() if settings.colours else None
        detector = (
            own_code.find(settings.ball_detector, "frame", "camera") if settings.ball_detector else None
        )
        team = _join_team(settings, gate, radio)
        repertoire = make_repertoire(corrections, settings.extensions, team)
        referee = None
        if settings.referee is not None:
            ends = resources.enter_context(closing(EndsFile(settings.data_dir.expanduser() / "ends.json")))
            referee = Referee(settings.referee, settings.player, settings.attacked, settings.simulated, ends)
            resources.callback(referee.close)
        if bridge is None:
            bridge = resources.enter_context(closing(open_bridge(settings, clock)))
        runtime = Runtime(bridge, clock, behaviour, corrections, settings.safety, settings.field, team)
        runtime.world.attack(settings.attacked)
        runtime.vision.ball_detector = detector
        if referee is not None:
            runtime.obey(referee)
        host = runtime.telemetry.host = Host(runtime.supervisor, repertoire)
        host.restore(store.read(bundles.current))
        recorder = None
        if settings.recording.megabytes:
            recorder = resources.enter_context(closing(Recorder(runtime, host, held, settings)))
            store.read(lambda connection: recorder.start(table.active(connection)))
        handlers = handlers_of(
            Observing(runtime.telemetry, runtime.world, team),
            Driving(runtime.supervisor, runtime.world),
            Looking(runtime.world, runtime.vision, store, colours),
            Correcting(corrections, store),
            Teaching(host, runtime.supervisor, store, lambda: runtime.ticks),
            Fetching(folder_in(settings.data_dir), recorder),
        )
        if recorder is not None:
            handlers = recorder.noting(handlers)
        # Messages age in real time, even while a simulation runs flat out.
        runtime.link = resources.enter_context(closing(Link(listener, handlers, store.receipt, RealClock())))
        resources.callback(runtime.supervisor.shut_down, runtime.world)
        yield runtime
