"""The one place where a behaviour's motion is brought within the rules."""

from functools import partial
from math import atan2, dist, hypot, inf

from touchline.runtime import skills
from touchline.runtime.bridge import Kick, Motion, Posture
from touchline.runtime.geometry import Point, Pose
from touchline.runtime.referee.packets import PLAYERS
from touchline.runtime.referee.restarts import PENALTY_KICK
from touchline.runtime.rules import fouls, places
from touchline.runtime.rules.neighbours import Clearance, glance_aside
from touchline.runtime.rules.places import FREE_KICK_DISTANCE, Zone, nearest_legal, with_circle
from touchline.runtime.rules.stuck import StuckWatch, nudge
from touchline.runtime.skills import Search, Skill, Status
from touchline.runtime.skills.orienting import HASTY_TIME, FindSide
from touchline.runtime.skills.passing import PlayTo, inside_post
from touchline.runtime.skills.positioning import Block, Station, step_to, watch_ball, watch_the_way
from touchline.runtime.skills.skill import known_pose
from touchline.runtime.team.team import Team
from touchline.runtime.world import GameState, World

READY, FIND = "take a legal place", "find where it is"
FREE_KICK = "keep away from their free kick"
TRESPASS, BACK_OUT = 0.15, 0.04  # m into a zone's margin, from which the robot is walked out; and until which
UNLOCATED_PLAY = 20.0  # s for which coloured goals will do in place of a location
BLIND_IN_READY = 0.4  # m that it may walk backwards or sideways, among robots that are all on the move
TURNING_TIME = 8.0  # s of Ready kept for turning round
AT_KICK_OFF = 0.7  # m from the ball, within which a robot counts as the one that kicks off
# From a stuck ball, in m before the margin: to set off, to stop again, and to come no nearer.
STEP_BACK, FAR_ENOUGH, WAIT_BACK = 0.55, 0.46, 0.9
LEAVE_BALL, LEAVE_TIME = 0.45, 20.0  # m; s after which a free kick against us is better than no play
MOST_IN_GOAL_AREA, WELL_OUTSIDE = 3, 0.5  # robots; m
OLD_NEWS = 6.0  # s for which a teammate may have walked on since it told its place


class Conduct:
    """Amends what the behaviour asks for. The behaviour runs on meanwhile, so a leader goes on leading.

    `rule` names the rule that changed the latest motion. Like a skill, it starts afresh when it is entered.
    """

    def __init__(self, team: Team) -> None:
        self._team = team
        self.rule: str | None = None
        self._stuck, self._rose = StuckWatch(team), -inf
        self._last: tuple[Pose, Pose] | None = None  # the latest known pose, and the odometry then

    def fell(self, world: World) -> None:
        """The robot has just got up. The ball has lain no less long for that."""
        self._rose = world.now
        self._stuck.fell(world.now)

    def enter(self, world: World) -> None:
        self.rule = None
        self._station, self._clearance = Station(BLIND_IN_READY), Clearance()
        if self._rose != world.now:
            self._stuck, self._last = StuckWatch(self._team), None
        self._skill: Skill | None = None  # that runs in the behaviour's place
        self._located = self._could_touch = self._free_kick_began = world.now
        self._ball: Point | None = None  # where a free kick was last seen to lie, for the odometry
        self._leaving = False
        self._side = 1 if (world.game.seconds_left or 0) % 2 else -1  # of the goal, for a penalty

    def amend(self, world: World, motion: Motion) -> None:
        pose, own = self._pose(world), Motion()
        before, self.rule = self.rule, None
        if pose is not None and world.game.state == GameState.READY:
            rule: str | None = self._take_place(world, own, pose, motion.destination)
        else:
            zones, here = self._zones(world, pose), pose or world.senses.odometry
            rule = self._leave(world, own, here, zones) or self._stand_in(world, own, pose, before)
            if rule is None and self._nudges and not (motion.kick or world.senses.busy):
                nudge(world, own)
                rule = "free the ball"
            self.rule = self._slide(world, own if rule else motion, here, zones)
        if rule is not None:
            motion.forward, motion.sideways, motion.turn = own.forward, own.sideways, own.turn
            motion.look, motion.kick, motion.foot, motion.posture = (
                own.look,
                own.kick,
                own.foot,
                Posture.STAND,
            )
        walks = motion.forward or motion.sideways
        if walks:
            glance_aside(world, motion)
        if walks and self._clearance.brake(world, motion):
            self.rule = "do not push"
        if (walks or motion.kick) and fouls.drop_own_goal(world, motion):
            self.rule = "protect our goal"
        self.rule = rule or self.rule

    def _pose(self, world: World) -> Pose | None:
        """In Ready, a robot that has lost its pose goes by odometry: it must not stay put.

        A fall may have turned it, so then it looks around first, and only gets out of the opponents' half.
        """
        pose, odometry = known_pose(world), world.senses.odometry
        if pose is not None:
            self._located, self._last = world.now, (pose, odometry)
        if pose is not None or self._last is None or world.game.state != GameState.READY:
            return pose
        pose, then = self._last
        x, y = pose.to_outer(then.to_local(odometry[:2]))
        if self._located <= self._rose and (world.now - self._rose < HASTY_TIME or x < -places.MARGIN):
            return None
        return Pose(x, y, pose.heading + odometry.heading - then.heading)

    def _take_place(self, world: World, motion: Motion, pose: Pose, wish: Point | None) -> str:
        field, game, player = world.field, world.game, self._team.player
        place = places.default_place(field, game, player)
        if not places.penalty_role(game, player):
            legal = places.penalty_kick_zones if game.set_play == PENALTY_KICK else places.kick_off_zones
            zones = [*self._crowding(world, pose), *legal(field, game, READY)]
            place, _ = nearest_legal(zones, place if wish is None else pose.to_outer(wish))
            nearest, _ = nearest_legal(zones, pose[:2])
            needed = dist(pose[:2], place) / world.body.max_forward + TURNING_TIME
            if needed > (game.secondary_seconds or inf) and dist(nearest, pose[:2]) > TRESPASS:
                place = nearest
        self._station.keep(
            world, motion, pose.to_local(place), pose.to_local(places.restart_spot(field, game))
        )
        return READY

    def _zones(self, world: World, pose: Pose | None) -> list[Zone]:
        """On the field. With no pose there are only those round the ball, in the odometry's frame."""
        field, game = world.field, world.game
        zones, self._nudges = [], False
        if pose is not None:
            edge = (
                places.inside_lines(field, "re-enter the field") if game.returning else places.carpet(field)
            )
            zones = [edge, *self._crowding(world, pose)]
            if game.kick_off == "ours":
                if game.secondary_seconds and hypot(pose.x, pose.y) > AT_KICK_OFF:
                    zones += places.kick_off_zones(field, game, "wait for our kick-off")
            elif game.kick_off != "none":
                return places.kick_off_zones(field, game, "wait for their kick-off")
            elif game.set_play == PENALTY_KICK and not places.penalty_role(game, self._team.player):
                return places.penalty_kick_zones(field, game, "wait for the penalty kick")
        if game.set_play not in ("none", PENALTY_KICK) and game.kicking != "us":
            return self._free_kick_zones(world, pose, zones)
        self._ball, self._free_kick_began = None, world.now
        if game.may_touch:
            self._could_touch = world.now
        return self._ball_zones(world, pose, zones)

    def _ball_zones(self, world: World, pose: Pose | None, zones: list[Zone]) -> list[Zone]:
        game, stuck, odometry = world.game, self._stuck, world.senses.odometry
        stuck.update(world)
        if game.set_play != "none" or game.phase == "shoot-out":
            stuck.excuse()
        self._nudges = stuck.nudges
        leaves = not game.may_touch and world.now - self._could_touch < LEAVE_TIME
        if stuck.ball is None or not (leaves or stuck.waits):
            return zones
        point = pose.to_outer(odometry.to_local(stuck.ball)) if pose else stuck.ball
        if stuck.waits:
            # It cannot see behind it, so it steps back no further than it must.
            away = dist(stuck.ball, odometry[:2]) - places.MARGIN
            least = (FAR_ENOUGH if self._leaving else STEP_BACK) if stuck.yields else 0.0
            radius = min(max(away, least), WAIT_BACK)
            return with_circle(zones, "avoid a stuck game", point, radius)
        return with_circle(zones, "leave the ball to another robot", point, LEAVE_BALL)

    def _free_kick_zones(self, world: World, pose: Pose | None, zones: list[Zone]) -> list[Zone]:
        field, game, odometry = world.field, world.game, world.senses.odometry
        if world.ball and world.ball.age <= world.now - self._free_kick_began:  # else it has been moved since
            self._ball = odometry.to_outer(world.ball.point)
        if pose is None:
            return with_circle(zones, FREE_KICK, self._ball, FREE_KICK_DISTANCE) if self._ball else zones
        told = None if self._ball else self._team.ball
        ball = pose.to_outer(odometry.to_local(self._ball)) if self._ball else told and (told.x, told.y)
        if (
            game.kicking == "nobody"
            and ball
            and game.set_play == ("goal kick" if ball[0] < 0 else "corner kick")
        ):
            return zones  # the packets hide whose it is, but the ball's end tells
        in_their_area = ball and places.penalty_area(field, FREE_KICK).nearest(ball) != ball
        if game.humanoid and (game.set_play == "goal kick" or in_their_area):
            zones.append(places.penalty_area(field, FREE_KICK))
        return with_circle(zones, FREE_KICK, ball, FREE_KICK_DISTANCE) if ball else zones

    def _crowding(self, world: World, pose: Pose) -> list[Zone]:
        """The keeper and the two lowest numbers may enter the goal area; another only if it has room."""
        game, field = world.game, world.field
        playing = PLAYERS - len(game.penalised)
        before_it = playing - sum(number >= self._team.player for number in game.field_players)
        if (
            game.goalkeeper
            or before_it < MOST_IN_GOAL_AREA
            or pose.x > field.area_depth + 1 - field.length / 2
        ):
            return []
        depth, width = field.areas[-1]
        outside = 0
        for mate in self._team.teammates().values():
            (x, y), walked = pose.to_outer(mate.point), world.body.max_forward * min(mate.age, OLD_NEWS)
            outside += max(x + field.length / 2 - depth, abs(y) - width / 2) > WELL_OUTSIDE + walked
        return [] if playing - outside <= MOST_IN_GOAL_AREA else [places.goal_area(field)]

    def _leave(self, world: World, motion: Motion, pose: Pose, zones: list[Zone]) -> str | None:
        """Walks the robot out of where it must not be."""
        legal, rule = nearest_legal(zones, here := pose[:2])
        self._leaving = dist(legal, here) > (BACK_OUT if self._leaving else TRESPASS)
        if not self._leaving:
            return None
        (x, y), ball = pose.to_local(legal), world.ball
        # A little further, so that it does not creep up to the edge.
        further = 1 + TRESPASS / dist(legal, here)
        if step_to(world, motion, (x * further, y * further), atan2(ball.y - y, ball.x - x) if ball else 0.0):
            watch_the_way(world, motion)
        else:
            watch_ball(world, motion)
        return rule

    def _slide(self, world: World, motion: Motion, pose: Pose, zones: list[Zone]) -> str | None:
        """Turns a walk into a zone into one along its edge."""
        if self._leaving or not (motion.forward or motion.sideways):
            return None
        x, y, _ = world.delay.ahead()
        legal, rule = nearest_legal(zones, pose.to_outer((x + motion.forward, y + motion.sideways)))
        if rule is not None:
            ahead, left = pose.to_local(legal)  # where it may be in a second
            fouls.set_speed(world, motion, ahead - x, left - y)
        return rule

    def _stand_in(self, world: World, motion: Motion, pose: Pose | None, before: str | None) -> str | None:
        """Runs a skill in the behaviour's place, if the robot is lost or has a part in a penalty kick."""
        game = world.game
        open_play = game.state == GameState.PLAYING and game.set_play == game.kick_off == "none"
        trusts_goals = open_play and not (world.field.symmetric or game.returning)
        if pose is None and not (trusts_goals and world.now - self._located < UNLOCATED_PLAY):
            rule = FIND
        elif role := places.penalty_role(game, self._team.player):
            rule = f"{role} the penalty"
        else:
            return None
        if rule != before or self._skill is None:
            self._skill = self._skill_for(rule, world)
            self._skill.enter(world)
        if rule.startswith("take") and not game.may_touch:
            watch_ball(world, motion)
        elif self._skill.step(world, motion) is not Status.RUNNING:
            self._skill = None
        return rule

    def _skill_for(self, rule: str, world: World) -> Skill:
        if rule == FIND:
            return FindSide(needs_pose=True)
        if rule.startswith("keep"):
            return Block(places.ON_THE_LINE)
        return PlayTo(partial(inside_post, self._side), Kick.SHOT) if world.ball else Search(skills.ball)
