"""Commands that start, stop and steer the robot."""

from math import pi

from touchline.runtime.bridge import Foot, Kick, Motion
from touchline.runtime.control.supervisor import Supervisor
from touchline.runtime.data import schema
from touchline.runtime.errors import TouchlineError
from touchline.runtime.link.handlers import Effect, Result, command
from touchline.runtime.link.protocol import Request
from touchline.runtime.skills import Skill, Status
from touchline.runtime.skills.kicking import nearer_foot
from touchline.runtime.world import World

_speed = schema.number(-10, 10)


class CoachedMotion(Skill):
    """Does what the coach last said."""

    state = "steered"

    def __init__(self) -> None:
        self.walk = (0.0, 0.0, 0.0)
        self.look: tuple[float, float] | None = None
        self.kick: tuple[Kick, Foot | None] | None = None

    def step(self, world: World, motion: Motion) -> Status:
        motion.forward, motion.sideways, motion.turn = self.walk
        motion.look = self.look
        if self.kick is not None:
            (motion.kick, foot), self.kick = self.kick, None
            motion.foot = foot or nearer_foot(world.ball)
        return Status.RUNNING


class Driving:
    def __init__(self, supervisor: Supervisor, world: World) -> None:
        self._supervisor, self._world = supervisor, world
        self._steering = CoachedMotion()

    def _order(self, request: Request) -> CoachedMotion:
        # A kick that was cut off before its tick must not come back with a later order.
        if not self._supervisor.obeys(self._steering):
            self._steering = CoachedMotion()
        self._supervisor.order(request.client, self._steering)
        return self._steering

    @command(Effect.STOPS)
    def stop(self, request: Request) -> Result:
        self._supervisor.stop("stopped by a coach")
        return {}

    @command(Effect.CHANGES)
    def release(self, request: Request) -> Result:
        if self._supervisor.coach == request.client:
            self._supervisor.stop("the coach has left")
        return {}

    @command(Effect.MOVES)
    def go(self, request: Request) -> Result:
        self._supervisor.go(request.client)
        return {}

    @command(Effect.MOVES)
    def take_over(self, request: Request) -> Result:
        self._supervisor.take_over(request.client)
        return {}

    @command(
        Effect.MOVES,
        {
            "forward": _speed,
            "sideways": _speed,
            "turn": _speed,
            "look": schema.or_none(schema.list_of(schema.number(-pi, pi), 2, 2)),
        },
    )
    def drive(
        self,
        request: Request,
        forward: float = 0.0,
        sideways: float = 0.0,
        turn: float = 0.0,
        look: list[float] | None = None,
    ) -> Result:
        steering = self._order(request)
        steering.walk = forward, sideways, turn
        steering.look = None if look is None else (look[0], look[1])
        return {}

    @command(
        Effect.MOVES, {"foot": schema.or_none(schema.one_of(list(Foot)))}, strength=schema.one_of(list(Kick))
    )
    def kick(self, request: Request, strength: Kick, foot: Foot | None = None) -> Result:
        if not self._world.body.kick_lengths:
            raise TouchlineError("this robot has no kick: walk it into the ball")
        if self._supervisor.hazard or self._world.senses.busy:
            raise TouchlineError(f"cannot kick now: {self._supervisor.reason or 'the robot is busy'}")
        if not (game := self._world.game).may_kick:
            raise TouchlineError(f"cannot kick now: {game.restraint or 'play has not started'}")
        steering = self._order(request)
        steering.walk, steering.kick = (0.0, 0.0, 0.0), (strength, foot)
        return {}
