"""A team of bench robots under a scripted stand-in for the GameController, in simulated time."""

from collections import deque
from math import cos
from random import Random
from statistics import fmean

from tests.field.controller import FINISHED, INITIAL, PLAYING, READY, SET, US, control
from tests.support.doubles import BenchRobot
from tests.support.swarm import automaton, bundle, fours
from touchline.runtime.assembly import make_agent
from touchline.runtime.automata.table import Installed
from touchline.runtime.clock import SteppedClock
from touchline.runtime.referee import RefereeSettings
from touchline.runtime.referee.ends import EndsFile
from touchline.runtime.settings import Settings
from touchline.runtime.team.formation import TeamSettings, players_in
from touchline.runtime.world import Place
from touchline.tools.recordings.bridge import RecordedNetwork
from touchline.tools.simulator.air import Air

NEAREST = [{"feature": 0, "cases": [[name, 2 + at] for at, name in enumerate("abcd")], "no": 1, "missing": 1}]
# The member that is nearest to the ball walks, and the others turn.
CHASE = bundle(
    automaton(
        "chase",
        {
            state: [*NEAREST, {"to": state}, *({"to": f"by {name}"} for name in "abcd")]
            for state in ("start", "by a", "by b", "by c", "by d")
        },
        [("nearest to ball", "category")],
        {f"by {name}": {name: "walk forward", "all": "turn left"} for name in "abcd"},
    )
)
# New orders and new signals in every tick.
FLOOD = bundle(
    automaton(
        "flicker", {"start": "signal help", "signal help": "clear signals", "clear signals": "signal help"}
    ),
    automaton(
        "flood",
        {"start": "one", "one": "other", "other": "one"},
        orders={"one": {"a": "turn left", "all": "flicker"}, "other": {"a": "turn right", "all": "flicker"}},
    ),
)


class Blind:
    def see(self, frame, camera):
        return None


class Match:
    """Counts as the GameController does: only in Ready, Set and Playing, and `lag` s after the sending."""

    def __init__(self, folder, data, formation=None, budget=1200, period=1 / 30, lag=0.3, **air):
        self.folder, self.data, self.formation = folder, data, formation or fours(1)
        self.budget, self.period, self.lag = budget, period, lag
        self.clock, self.air = SteppedClock(), Air(**{"delay": 0.01, "jitter": 0.19} | air)
        self.state, self.first_half, self.seconds = INITIAL, 1, 600.0
        self.counted, self.packets, self.penalised, self.deaf = 0, [], set(), set()
        self._under_way, self._next_packet, self._files = deque(), 0.0, []
        self._random = Random(air.get("seed", 0))
        self.air.on_send = self._overhear
        self.agents, self.distances = {}, {}
        for _, player in players_in(self.formation):
            self.start(player)

    def _overhear(self, packet):
        self.packets.append(packet)
        self._under_way.append(self.clock.now() + self.lag)

    def start(self, player):
        """Starts a robot, or starts it again with nothing but its disk."""
        self.close()
        self._files.append(EndsFile(self.folder / f"{player}.json"))
        referee = RefereeSettings(US, keep_rules=False)  # so that its walk shows its orders
        settings = Settings(player=player, team=TeamSettings({}, self.formation), referee=referee)
        agent = self.agents[player] = make_agent(
            settings,
            self.clock,
            lambda: BenchRobot(self.clock),
            radio=self.air.radio(player, self.clock),
            channel=RecordedNetwork(),
            vision=Blind(),
            ends=self._files[-1],
        )
        agent.host.restore(Installed(1, self.data))
        update = agent.world.update

        def with_ball(*readings):
            update(*readings)
            agent.world.ball = (distance := self.distances.get(player)) and Place(distance, 0.0)

        agent.world.update = with_ball
        agent.supervisor.go()

    def close(self):
        for file in self._files:
            file.close()

    def _announce(self):
        packet = control(self.state, version=20, first_half=self.first_half, seconds=round(self.seconds))
        (team,) = (each for each in packet.teams if each.number == US)
        team.budget = max(self.budget - self.counted, 0)
        for player in self.penalised:
            team.players[player - 1].penalty = 10
        for player, agent in self.agents.items():
            if player not in self.deaf and self._random.random() >= min(self.air.loss, 0.1):
                agent.referee.channel.waiting.append((bytes(packet), "127.0.0.1"))

    def tick(self):
        now = self.clock.now()
        while self._under_way and self._under_way[0] <= now:
            self._under_way.popleft()
            self.counted += self.state in (READY, SET, PLAYING)
        if now >= self._next_packet:
            self._next_packet = now + 0.49
            self._announce()
        for agent in self.agents.values():
            agent.step(now)
            del agent.bridge.motions[:-1]
        self.seconds -= self.period * (self.state == PLAYING)
        self.clock.wait_needed(now + self.period)

    def run(self, seconds, state=None, each=lambda: None):
        self.state = self.state if state is None else state
        for _ in range(round(seconds / self.period)):
            self.tick()
            each()

    def seconds_until(self, condition, limit=120):
        start = self.clock.now()
        while not condition():
            assert self.clock.now() - start < limit
            self.tick()
        return self.clock.now() - start

    def kick_off(self):
        self.run(5, INITIAL)
        self.run(10, PLAYING)

    def play_game(self, each=lambda: None):
        """Two halves, each with three kick-offs for which the clock stops, and 20 s beyond its end."""
        for self.first_half in (1, 0):
            self.seconds = 600.0
            self.run(10, INITIAL, each)
            for _ in range(3):
                for seconds, state in ((45, READY), (10, SET), (620 / 3, PLAYING)):
                    self.run(seconds, state, each)
            self.run(2, FINISHED, each)
        self.close()

    def walking(self):
        return [player for player, agent in self.agents.items() if agent.motion.forward > 0]

    def leaders(self):
        return [player for player, agent in self.agents.items() if agent.team.groups[0].term is not None]


class Chase:
    """Moves the ball so that another robot is nearest about every `turn` s, and scores who walks to it."""

    def __init__(self, match, turn=5.0):
        self._match, self._turn = match, turn
        self.ticks = self.obeyed = self.right = self.alone = 0

    def __call__(self):
        match = self._match
        angle = self.ticks * match.period / self._turn * 1.5708  # the ball rests outside play
        match.distances = {player: 2 - 1.6 * cos(angle - player * 1.5708) for player in match.agents}
        if match.state == PLAYING:
            nearest = min(match.distances.keys() - match.penalised, key=match.distances.get)
            self.ticks += 1
            self.right += nearest in match.walking()
            groups = [agent.team.groups[0] for agent in match.agents.values()]
            orders = next((each.orders for each in groups if each.term is not None), {})
            self.obeyed += fmean(
                bool(each.order and each.order.behaviour == orders.get(each.member)) for each in groups
            )
            self.alone += any(agent.team.solo for agent in match.agents.values())
