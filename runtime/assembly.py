"""Puts a whole robot together from its settings: bridge, store, behaviour, loop and link."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import Any, TypeVar

from touchline.runtime.automata import table as bundles
from touchline.runtime.automata.built_ins import make_repertoire
from touchline.runtime.automata.host import Host
from touchline.runtime.bridge import Bridge
from touchline.runtime.clock import Clock, HeldClock, RealClock
from touchline.runtime.commands.correcting import Correcting
from touchline.runtime.commands.driving import Driving
from touchline.runtime.commands.fetching import Fetching
from touchline.runtime.commands.looking import Looking
from touchline.runtime.commands.observing import Observing
from touchline.runtime.commands.teaching import Teaching
from touchline.runtime.control.agent import NO_READINGS, Agent
from touchline.runtime.control.loop import Runtime
from touchline.runtime.control.safety import Safety
from touchline.runtime.control.supervisor import Supervisor
from touchline.runtime.control.telemetry import Telemetry
from touchline.runtime.corrections import Corrections, MatchSettings, table
from touchline.runtime.data import schema
from touchline.runtime.data.files import expanded
from touchline.runtime.data.store import Store
from touchline.runtime.errors import TouchlineError
from touchline.runtime.link.handlers import Handler, handlers_of
from touchline.runtime.process import own_code
from touchline.runtime.recording.folder import folder_in
from touchline.runtime.recording.journal import Journal, Noted
from touchline.runtime.recording.recorder import Recorder
from touchline.runtime.recording.writer import Writer
from touchline.runtime.referee import Referee
from touchline.runtime.referee.channel import Channel, UdpChannel
from touchline.runtime.referee.ends import EndsFile
from touchline.runtime.rules import Conduct
from touchline.runtime.settings import BRIDGES, Settings
from touchline.runtime.team.formation import LEAGUE
from touchline.runtime.team.league import League
from touchline.runtime.team.radio import Radio
from touchline.runtime.team.signing import OPEN_KEY, SignedRadio
from touchline.runtime.team.team import Team
from touchline.runtime.vision import ColourTable, Vision
from touchline.runtime.world import World

Closable = TypeVar("Closable", bound=Any)


def open_bridge(settings: Settings, clock: Clock) -> Bridge:
    if ":" not in settings.robot and settings.robot not in BRIDGES:
        raise schema.unknown("robot", settings.robot, [*BRIDGES, "your own as module:Class"])
    path, options = BRIDGES.get(settings.robot, settings.robot), settings.robot_options
    if settings.simulated:  # it simulates the field too
        options = {**options, "field": settings.field}
    bridge: Bridge = own_code.make(path, clock, **options)
    own_code.require(bridge, settings.robot, "bridge", "body", "sense", "act", "close")
    return bridge


def make_agent(
    settings: Settings,
    clock: Clock,
    get_bridge: Callable[[], Bridge],
    *,
    radio: Radio | None = None,
    team_key: bytes | None = OPEN_KEY,
    channel: Channel | None = None,
    vision: Vision | None = None,
    ends: EndsFile | None = None,
    journal: Journal | None = None,
) -> Agent:
    """An agent that was taught nothing. It has a team if given a radio, and a referee if given a channel.

    `team_key` signs the messages of a match. It is None for a radio whose messages were checked before.
    """
    held = HeldClock(clock)
    matching = MatchSettings(**settings.corrections)
    corrections = Corrections(held, matching, journal)
    behaviour = own_code.make(settings.behaviour, corrections)
    own_code.require(behaviour, settings.behaviour, "behaviour", "enter", "step", "exit")
    vision = vision or Vision(field=settings.field)
    if settings.ball_detector:
        vision.ball_detector = own_code.find(settings.ball_detector, "frame", "camera")
    team, referee = Team(settings.player), None
    if settings.referee and channel:
        channel = Noted(channel, journal, "referee") if journal else channel
        referee = Referee(settings.referee, settings.player, settings.attacked, channel, ends)
    if settings.team and radio:
        league = None
        if settings.team_link == LEAGUE:
            if referee is None or settings.referee is None:
                raise TouchlineError("the league's team link needs [referee] in the settings", "invalid")
            league = League(referee, settings.team.formation)
            if team_key is not None:
                radio = SignedRadio(radio, team_key, settings.referee.team, settings.player, held)
        radio = Noted(radio, journal, "radio") if journal else radio
        team = Team(settings.player, settings.team.formation, radio, league)
    repertoire = make_repertoire(corrections, settings.extensions, team)
    bridge = get_bridge()  # last, so that a mistake in the settings is found before the robot is touched
    world = World(bridge.body, settings.attacked, settings.field)
    world.update(clock.now(), NO_READINGS, None)
    team.listen(world)
    if referee is not None:
        referee.update(world)
    on_button = referee.press_button if referee else None
    conduct = Conduct(team) if referee and settings.referee and settings.referee.keep_rules else None
    supervisor = Supervisor(behaviour, held, corrections.release, on_button, world.game.restraint, conduct)
    host = Host(supervisor, repertoire)
    safety = Safety(settings.safety)
    return Agent(held, bridge, vision, world, safety, referee, team, supervisor, corrections, host)


def bare_runtime(bridge: Bridge, clock: Clock, settings: Settings | None = None) -> Runtime:
    """A runtime with no store, link or recording, for trials and checks."""
    agent = make_agent(settings or Settings(), clock, lambda: bridge)
    return Runtime(agent, Telemetry(agent))


def make_handlers(
    agent: Agent, telemetry: Telemetry, store: Store, colours: ColourTable | None = None
) -> dict[str, Handler]:
    """The commands that concern the agent."""
    return handlers_of(
        Observing(telemetry, agent.world, agent.team),
        Driving(agent.supervisor, agent.world),
        Looking(agent.world, agent.vision, store, colours),
        Correcting(agent.corrections, store),
        Teaching(agent.host, agent.supervisor, store, lambda: agent.ticks),
    )


@contextmanager
def open_runtime(
    settings: Settings,
    clock: Clock,
    bridge: Bridge | None = None,
    radio: Radio | None = None,
    channel: Channel | None = None,
) -> Iterator[Runtime]:
    """A runtime that listens and has all that it was taught in force. What is given is left open."""
    # Replays and trials make agents without ZeroMQ, which is slow to import.
    from touchline.runtime.link.listener import Listener
    from touchline.runtime.link.server import Link
    from touchline.runtime.link.sockets import SocketFactory
    from touchline.runtime.team.broadcast import open_broadcast
    from touchline.runtime.team.socket_radio import SocketRadio

    with ExitStack() as resources:

        def opened(resource: Closable) -> Closable:
            return resources.enter_context(closing(resource))

        folder = expanded(settings.data_dir)
        store = opened(Store(folder))  # first, since it turns away a second copy
        keys = expanded(settings.keys or folder / "keys")
        sockets = opened(SocketFactory(keys, always=settings.keys is not None))
        listener = Listener(sockets, settings.listen)
        colours = settings.colours and settings.colours.read()
        team_key, udp = OPEN_KEY, None
        if settings.referee and not channel:
            channel = udp = opened(UdpChannel(settings.referee, settings.simulated))
        if settings.team and not radio:
            if settings.team_link == LEAGUE and settings.referee:
                broadcast, team_key = open_broadcast(
                    settings.team, settings.referee, settings.simulated, keys, udp
                )
                radio = opened(broadcast)
            else:
                radio = SocketRadio(sockets, settings.player, settings.team.players)
        limit = int(settings.recording.megabytes * 1e6)
        journal = Journal(opened(Writer(folder_in(folder), limit))) if limit else None
        matching = store.write(lambda db: table.match_settings(db, settings.corrections))
        agent = make_agent(
            settings._replace(corrections=matching._asdict()),
            clock,
            lambda: bridge or opened(open_bridge(settings, clock)),
            radio=radio,
            team_key=team_key,
            channel=channel,
            ends=opened(EndsFile(folder / "ends.json")),
            journal=journal,
        )
        store.read(lambda connection: agent.corrections.apply(table.active(connection)))
        agent.host.restore(store.read(bundles.current))
        telemetry = Telemetry(agent, journal.writer if journal else None)
        recorder = opened(Recorder(agent, telemetry, journal, settings)) if journal else None
        handlers = make_handlers(agent, telemetry, store, colours)
        handlers |= handlers_of(Fetching(folder_in(folder), recorder))
        if recorder is not None:
            handlers = recorder.noting(handlers)
        # Messages age in real time, even while a simulation runs flat out.
        link = opened(Link(listener, handlers, store.receipt, RealClock()))
        resources.callback(agent.supervisor.shut_down, agent.world)
        yield Runtime(agent, telemetry, link, recorder)
