"""Keeping play going. A referee removes the robot that is nearest to a ball which nobody moves."""

from math import dist, hypot, inf

from touchline.runtime.bridge import Motion
from touchline.runtime.geometry import Point
from touchline.runtime.rules.fouls import NUDGE, endangers_goal
from touchline.runtime.skills.head import look_at
from touchline.runtime.skills.skill import known_pose
from touchline.runtime.team.team import Team
from touchline.runtime.world import World

AT_THE_BALL = 0.7  # m
BEFORE_GOAL = 1.3  # m from the opponents' goal, where their keeper is at the ball, seen or not
# Referees call a stuck game after 10 s of a duel, or 30 s of one team alone. By these it has left the ball.
DUEL_TIME, LONE_TIME = 9.0, 25.0  # s; the second leaves time to get up from a fall
NUDGE_TIME, SETTING_OFF = 2.3, 0.3  # s
NUDGE_REACH, NUDGE_WIDTH, NUDGE_ROLL = 0.35, 0.6, 0.45  # m and rad to the ball; m that it then rolls
TOUCHING = 0.07  # m from the robot's middle to a ball's edge, at which its toes are surely there
BALL_MOVED, BALL_MOVED_GROWTH = 0.17, 0.12  # m, and share of its distance
DRIFT = 0.03  # share of each look in the resting ball's place, which odometry carries astray
ROLLING_OUT = 1.5  # s after a move, for which the ball has yet to come to rest
NEXT_FOOT = 0.6  # m from the ball
RECOVERING = 6.0  # s that a teammate needs after it has got up
MISTAKEN_TIME = 15.0  # s
UNATTENDED_TIME = 2.0  # s with no robot seen at the ball, after which the referee has surely begun again
WATCHING = 4.0  # m from the ball, within which a robot can tell who is at it
IN_POSSESSION, ARRIVING = 0.34, 3.0  # m from the ball; s in which an opponent who is near gets there
JUST_SEEN, TUSSLE, CLEARLY_NEARER = 1.0, 0.4, 0.12  # s; m from the ball; m
UNNOTICED = 2.5  # s for which an opponent may have been there before it is seen
OUT_OF_SIGHT = 4.0  # s; an opponent who is forgotten after so long was not seen to leave
TOES = 0.08  # m by which a robot's middle lies beyond where its feet are seen
YIELD_TIME, UNSEEN_TIME, SEEN_LATELY, LOOK_PERIOD = 2.5, 1.0, 3.0, 0.25  # s


class StuckWatch:
    """Tells when to move a ball that has lain too long, and when to keep back from it.

    Lining up takes longer than a duel may last, so a ball is left to an opponent who is at it first.
    One who only stands by, as a keeper does, loses it.
    """

    def __init__(self, team: Team) -> None:
        self._team = team
        self._rolled = self._teammate_down = -inf  # when the ball last rolled, and a teammate lay at it
        self.ball: Point | None = None  # where it was last seen, for the odometry; it outlasts a fall
        self.nudges = self.waits = self.yields = False  # it moves the ball; comes no nearer; steps back
        self._waits_until = -inf
        self._rest: Point | None = None
        self._rest_distance = inf  # from which that was seen
        self._earlier: tuple[Point | None, float, float] = None, inf, -inf  # where it lay, from when to when
        self._since = self._duel_since = self._arrived = inf
        self._stands_by = inf  # since when an opponent has been near the ball, but not at it
        self._attended = self._opposed_until = self._yields_until = self._flees_until = self._next_look = -inf

    def fell(self, now: float) -> None:
        """The robot is on its feet again. If it lay at the ball, the referee's clock has run on."""
        if self._arrived < inf:
            self._attended = now
        if self._duel_since < inf:  # getting up has taken most of a duel's time
            self._flees_until = now + YIELD_TIME

    def excuse(self) -> None:
        """In a set play, the referee's clock does not run."""
        self._rest = None
        self.nudges = self.waits = self.yields = False

    def update(self, world: World) -> None:
        if (now := world.now) < self._next_look:
            return
        self._next_look, odometry = now + LOOK_PERIOD, world.senses.odometry
        if (last := world.last_ball) is not None:
            self.ball = odometry.to_outer(last)
        seen = self.ball and odometry.to_local(self.ball)
        # At its feet, a robot may have lost sight of the ball.
        if self.ball is None or seen is None or (world.ball is None and hypot(*seen) > 2 * AT_THE_BALL):
            self.ball = None
            self.nudges = self.waits = self.yields = False
            return
        if any(world.ball_velocity or ()) or world.senses.busy:
            self._rolled = now
        self._follow(now, self.ball, hypot(*seen))
        spare = self._spare_time(world, seen)
        if spare < 0:
            self._yields_until = now + YIELD_TIME
        self.yields = now < max(self._yields_until, self._flees_until)
        self.waits = self.yields or now < self._waits_until
        self.nudges = spare < NUDGE_TIME and not self.waits and _can_nudge(world)

    def _follow(self, now: float, ball: Point, distance: float) -> None:
        rest, error = self._rest, BALL_MOVED + BALL_MOVED_GROWTH * max(distance, self._rest_distance)
        if distance < 2 * AT_THE_BALL and now - self._rolled > ROLLING_OUT:
            error = max(error, NEXT_FOOT)  # a near ball that jumps and does not roll is somebody's foot
        if rest is None or dist(ball, rest) > error:
            earlier, since, left = self._earlier
            self._earlier = rest, self._since, now
            # A ball that is soon back where it lay has never left: something else was taken for it.
            is_back = earlier is not None and now - left < MISTAKEN_TIME and dist(ball, earlier) < BALL_MOVED
            self._since, self._duel_since, self._arrived = since if is_back else now, inf, inf
            self._stands_by = inf
            self._opposed_until = self._waits_until = self._yields_until = -inf
        elif distance > 0.7 * self._rest_distance and now - self._earlier[2] > ROLLING_OUT:
            self._rest = rest[0] + DRIFT * (ball[0] - rest[0]), rest[1] + DRIFT * (ball[1] - rest[1])
            return
        self._rest, self._rest_distance = ball, distance

    def _spare_time(self, world: World, seen: Point) -> float:
        """The seconds until it must set off from the ball."""
        now, mine = world.now, hypot(*seen)
        teammate, opponent = self._others(world, seen) if mine < WATCHING else (inf, inf)
        if min(mine, teammate) < AT_THE_BALL or now < self._opposed_until:
            if now - self._attended > UNATTENDED_TIME:
                # Whoever is found at the ball may have been there for some time.
                self._since = now - LONE_TIME / 2 * (teammate < min(mine, AT_THE_BALL))
            self._attended = now
        if now - self._attended > UNATTENDED_TIME:
            self._since = now
        self._arrived = min(self._arrived, now) if mine < AT_THE_BALL else inf
        kept = world.goal is not None and dist(world.goal.point, seen) < BEFORE_GOAL
        if mine < AT_THE_BALL and (kept or now < self._opposed_until):
            self._duel_since = min(self._duel_since, max(self._arrived, now - UNNOTICED))
        else:
            self._duel_since = inf
        # A keeper guards its goal while another robot is the one to be removed.
        guards = world.game.goalkeeper and mine > min(teammate, opponent) + CLEARLY_NEARER
        if guards and mine > AT_THE_BALL:
            return inf
        if opponent < AT_THE_BALL:
            self._stands_by = now if opponent < IN_POSSESSION else min(self._stands_by, now)
        is_first = opponent < min(mine, AT_THE_BALL) and now - self._stands_by < ARRIVING
        if teammate < min(mine, AT_THE_BALL) and self._team.tally.fallen:
            self._teammate_down = now
        # Taking over from a fallen teammate would keep the referee's clock running.
        is_first |= teammate < min(mine, AT_THE_BALL) and now - self._teammate_down < RECOVERING
        if is_first and world.ball is not None and not guards:
            self._waits_until = now + YIELD_TIME
            if world.ball.age < JUST_SEEN:  # it steps back blindly, so not from a ball that was a foot
                return -inf
        if mine < TUSSLE and opponent < IN_POSSESSION and not guards:
            return -inf  # with two robots' feet at it, neither sees the ball or can line up
        if mine > AT_THE_BALL and now - self._since > 1.5 * LONE_TIME:
            self._since = now  # by then the referee has acted, or the robot at the ball is a phantom
        way_out = max(AT_THE_BALL - mine, 0.0) / world.body.max_forward + world.delay.seconds + SETTING_OFF
        duel_ends = inf if guards else self._duel_since + DUEL_TIME
        return min(duel_ends, self._since + LONE_TIME) - way_out - now

    def _others(self, world: World, seen: Point) -> tuple[float, float]:
        """How far from the ball the nearest teammate is, and the nearest opponent who was seen of late."""
        teammate = opponent = inf
        for x, y, age, jersey in world.robots:
            scale = 1 + TOES / (hypot(x, y) or 1.0)
            distance = dist((x * scale, y * scale), seen)
            if distance < TUSSLE and hypot(*seen) < TUSSLE:  # from so near, its jersey is often misread
                self._opposed_until = world.now + DUEL_TIME
            if jersey in world.game.jerseys:
                teammate = min(teammate, distance)
                continue
            if age < SEEN_LATELY:
                opponent = min(opponent, distance)
            if distance < AT_THE_BALL:
                lasting = DUEL_TIME if age > OUT_OF_SIGHT else UNSEEN_TIME
                self._opposed_until = max(self._opposed_until, world.now + lasting)
        return teammate, opponent


def _can_nudge(world: World) -> bool:
    """Whether the ball lies before the feet, and would stay in play and out of the own goal."""
    ball, pose, field = world.ball, known_pose(world), world.field
    if ball is None or pose is None or not world.game.may_touch:
        return False
    if ball.distance > NUDGE_REACH or abs(ball.bearing) > NUDGE_WIDTH:
        return False
    further = 1 + NUDGE_ROLL / (ball.distance or 1.0)
    x, y = pose.to_outer((ball.x * further, ball.y * further))
    stays = abs(y) < field.width / 2 and (abs(x) < field.length / 2 or abs(y) < field.goal_width / 2)
    return stays and not endangers_goal(world, ball.bearing, NUDGE + ball.distance)


def nudge(world: World, motion: Motion) -> None:
    """Walk into the ball. That takes a moment, where a kick must be lined up."""
    if (ball := world.ball) is None:
        return
    motion.look, soon = look_at(world.senses.camera, ball.point), world.soon(ball)
    # No further than it must, since an opponent may stand just beyond.
    if soon.distance > world.field.ball_radius + TOUCHING and not any(world.ball_velocity or ()):
        motion.forward, motion.sideways = world.body.max_forward / 2, soon.y
