"""Which way round a symmetric field lies. The localiser finds a pose only up to a half turn of the field."""

from collections.abc import Iterable
from enum import StrEnum
from math import dist, hypot, inf, tau
from typing import Annotated, Any, NamedTuple

from touchline.ext.localisation import Localiser
from touchline.ext.plane import within
from touchline.runtime.data.state import Stateful
from touchline.runtime.field import ENDS, Field
from touchline.runtime.geometry import Point, Pose, wrap_angle
from touchline.runtime.world.place import Place
from touchline.runtime.world.placement import Placement, is_at_touchline

TRUSTED, DISTRUSTED = 0.5, 0.26  # confidences; a pose that the pictures have contradicted has at most 0.25
LEFT_THE_PLACE, PLACE_KEPT = 0.3, 2.0  # m walked; the first pose may prove wrong once the robot moves
# Standard deviations of a remembered pose: at once, after a fall, and for each metre and radian since.
POSITION_ERROR, HEADING_ERROR, FALL_TWIST = 0.35, 0.25, 0.7
WALK_ERROR, TURN_ERROR, VEER = 0.15, 0.12, 0.05
PLAUSIBLE, CLEARLY_BETTER, FAR_BETTER = 9.0, 8.0, 40.0  # in squared standard deviations
CARRIED_TIME = 10.0  # s for which a trusted pose may fit neither way round, before the old one is given up
POST_ERROR, POST_ERROR_GROWTH = 0.3, 0.15  # m; share of the distance
POSE_KEPT = 30.0  # s for which the last known pose tells posts from robots
HALFWAY_MARGIN = 0.1  # m
FALL_HEADINGS = 20

HEARING_PERIOD = 0.25  # s
OWN_BALL_AGE, THEIR_BALL_AGE = 3.0, 8.0  # s; in a match, a teammate may speak only every few seconds
BALL_ERROR, BALL_ERROR_GROWTH = 0.4, 0.1  # m; share of both robots' distances from the ball
BALL_AT_REST, APART = 0.5, 1.0  # m
TO_DISPUTE, TO_TAKE = 2, 4  # hearings in a row: to hold fire, and to take the teammates' side
# The s for which one teammate must keep seeing the ball elsewhere, after a close decision and a clear one.
# So of two robots that have both fallen, the less sure turns round first.
SHAKY, FIRM = 1.0, 3.0
DISPUTE_TIME = 20.0  # s with no more evidence, after which a disputed side is given up


class Certainty(StrEnum):
    KNOWN = "known"
    DISPUTED = "disputed"  # by as many teammates as support it, itself included
    UNSURE = "unsure"  # it has a pose, but cannot tell it from its mirror image
    LOST = "lost"  # it has no pose to trust


class Moment(NamedTuple):
    """What odometry said at some time."""

    odometry: Pose
    walked: float
    turned: float


def _carried(pose: Pose, start: Pose, end: Pose) -> Pose:
    """The pose after the step that takes odometry from `start` to `end`."""
    return Pose(
        *pose.to_outer(start.to_local(end[:2])), wrap_angle(pose.heading + end.heading - start.heading)
    )


class Side(Stateful):
    """Turns the localiser's pose the right way round, and says whether it could.

    The evidence is where the robot was put, where it last knew itself to be, and its teammates' ball.
    """

    certainty: Annotated[Certainty, "certainty"] = Certainty.LOST
    next_hearing: Annotated[float, "next hearing"] = -inf
    _placed: Annotated[tuple[Placement, Moment] | None, "placed"] = None
    _last: Annotated[tuple[Pose, Moment] | None, "last"] = None  # while the side was known
    _known: Annotated[float, "known"] = -inf  # when that was
    _fell: Annotated[bool, "fell"] = False  # since then
    _fitted: Annotated[float, "fitted"] = -inf  # when that pose was last not ruled out
    _firmness: Annotated[float, "firmness"] = inf  # s for which it holds out against one teammate
    _votes: Annotated[int, "votes"] = 0  # hearings in a row for the pose as it is; negative for its mirror
    _first_voted: Annotated[float, "first voted"] = -inf
    _voted: Annotated[float, "voted"] = -inf
    _ball_rest: Annotated[tuple[Point, float] | None, "ball rest"] = None  # where it has lain, since when

    def __init__(self, field: Field, localiser: Localiser) -> None:
        self._field, self._localiser = field, localiser

    def _moment(self) -> Moment:
        x, y, heading, walked, turned = self._localiser.travel()
        return Moment(Pose(x, y, heading), walked, turned)

    def placed(self, placement: Placement) -> None:
        moment, before = self._moment(), self._placed
        still_there = before and before[0].is_certain and moment.walked - before[1].walked < LEFT_THE_PLACE
        if not (still_there and placement in (Placement.KICK_OFF, Placement.RESUMED)):
            self._placed = placement, moment
        if placement.is_certain:
            self._last = None
        if placement is not Placement.KICK_OFF:
            self._fell, self._votes = False, 0
            unmoved = [self._last[0]] if self._last else []
            self._localiser.expect(placement.likely_poses(self._field) + unmoved, 0.5, placement.is_exact)

    def told(self, pose: Pose) -> None:
        """Somebody who knows says where the robot is."""
        self._localiser.place(pose, 0.1, 0.1)
        self._settle(pose, inf)

    def interrupted(self) -> None:
        """The robot has fallen, or for another reason the localiser starts afresh."""
        self.certainty, self._fell = Certainty.LOST, True
        if self._last is not None:
            if self._placed and self._last[1].walked - self._placed[1].walked > LEFT_THE_PLACE:
                self._placed = None  # the way back to it is twisted
            x, y, heading = _carried(self._last[0], self._last[1].odometry, self._moment().odometry)
            poses = [Pose(x, y, heading + tau * step / FALL_HEADINGS) for step in range(FALL_HEADINGS)]
            self._localiser.expect(poses, 0.25, True)

    def may_be_post(
        self, now: float, point: Point, odometry: Pose, robots: Iterable[tuple[Any, ...]]
    ) -> bool:
        """Whether a post can stand here, by the last known pose, or else by the robots."""
        reach = POST_ERROR + POST_ERROR_GROWTH * hypot(*point)
        is_free = not any(jersey and dist(point, (x, y)) < reach for x, y, _, jersey in robots)
        if self._last is None or now - self._known > POSE_KEPT:
            return is_free
        pose, posts = _carried(self._last[0], self._last[1].odometry, odometry), self._field.posts(*ENDS)
        if self._fell:  # its heading is unknown
            return is_free and any(abs(dist(pose[:2], post) - hypot(*point)) < reach for post in posts)
        return bool(within(posts, pose.to_outer(point), reach))

    def ends_changed(self) -> None:
        self._last = None

    def update(self, now: float, relocated: bool) -> None:
        """Call it a few times a second, and at once when the localiser has taken up a new pose."""
        estimate = self._localiser.estimate()
        if estimate is None or relocated or estimate[3] < DISTRUSTED:
            if self.certainty is Certainty.KNOWN and self._last is not None:
                carried = _carried(self._last[0], self._last[1].odometry, self._moment().odometry)
                self._localiser.expect([carried], 0.25, True)  # most doubts come from a bump, or from robots
            self.certainty, self._ball_rest = Certainty.LOST, None
        if estimate is None or estimate[3] < TRUSTED or not self._localiser.confirmed:
            self._fitted = now
            return
        pose, moment = Pose(*estimate[:3]), self._moment()
        if self.certainty in (Certainty.LOST, Certainty.UNSURE):
            self._judge(now, pose, moment)
        elif self.certainty is Certainty.DISPUTED and now - self._voted > DISPUTE_TIME:
            self.certainty, self._last, self._placed, self._votes = Certainty.UNSURE, None, None, 0
        else:
            self._last, self._known = (pose, moment), now
            if self._placed and moment.walked - self._placed[1].walked > PLACE_KEPT:
                self._placed = None

    def _judge(self, now: float, pose: Pose, moment: Moment) -> None:
        if self.certainty is Certainty.LOST and self._last is None:
            self._votes = 0  # they were about another pose
        self.certainty = Certainty.UNSURE
        sign, binding = self._by_placement(pose, moment)
        lead = 0.0 if binding else self._by_last_pose(now, pose, moment)
        if abs(lead) >= CLEARLY_BETTER:
            firmness = FIRM if abs(lead) >= FAR_BETTER else SHAKY
            disputed = self._votes <= -TO_DISPUTE
            self._settle(self._turn_if(lead < 0, pose), min(self._firmness, firmness), keep_place=True)
            if disputed:  # a fall settles no dispute
                self.certainty, self._votes = Certainty.DISPUTED, -TO_DISPUTE
        elif sign:
            self._settle(self._turn_if(sign < 0, pose), inf, keep_place=True)

    def _by_placement(self, pose: Pose, moment: Moment) -> tuple[int, bool]:
        """1 for the pose, -1 for its mirror image, or 0; and whether that outranks the last known pose."""
        if self._placed is None:
            return 0, False
        placement, then = self._placed
        start, walked = _carried(pose, moment.odometry, then.odometry), moment.walked - then.walked
        error = walked * hypot(WALK_ERROR, TURN_ERROR * (moment.turned - then.turned))
        if abs(start.x) < HALFWAY_MARGIN + 1.5 * error:
            return 0, False
        sign = placement.end_of(start, self._field) * (1 if start.x > 0 else -1)
        re_entered = placement is Placement.RE_ENTRY and is_at_touchline(start, self._field)
        return sign, placement.is_certain or re_entered

    def _by_last_pose(self, now: float, pose: Pose, moment: Moment) -> float:
        """By how much the pose fits the last known one better than its mirror image does."""
        if self._last is None:
            return 0.0
        last, then = self._last
        walked, turn_error = moment.walked - then.walked, TURN_ERROR * (moment.turned - then.turned)
        position_error = hypot(POSITION_ERROR, walked * WALK_ERROR, walked * turn_error)
        heading_error = hypot(FALL_TWIST if self._fell else HEADING_ERROR, turn_error, VEER * walked)
        start, misfits, plausible = _carried(pose, moment.odometry, then.odometry), [], []
        for each in (start, start.mirrored()):
            moved = (dist(each[:2], last[:2]) / position_error) ** 2
            twisted = (wrap_angle(each.heading - last.heading) / heading_error) ** 2
            misfits.append(moved + twisted)
            plausible.append(moved + (0.0 if self._fell else twisted) < PLAUSIBLE)
        if any(plausible):
            self._fitted = now
        elif now - self._fitted > CARRIED_TIME:
            self._last = None
        return misfits[1] - misfits[0] if plausible[misfits[1] < misfits[0]] else 0.0

    def _turn_if(self, wrong: bool, pose: Pose) -> Pose:
        if not wrong:
            return pose
        self._localiser.mirror()
        self._ball_rest = None
        return pose.mirrored()

    def _settle(self, pose: Pose, firmness: float, keep_place: bool = False) -> None:
        self.certainty, self._firmness, self._votes = Certainty.KNOWN, firmness, 0
        self._last, self._fell = (pose, self._moment()), False
        if not keep_place:
            self._placed = None

    def hear(self, now: float, ball: Place | None, sightings: Iterable[tuple[float, ...]]) -> None:
        """Compare the robot's ball with each teammate's: x and y on the field, its age and its distance."""
        self.next_hearing = now + HEARING_PERIOD
        estimate = self._localiser.estimate()
        if self.certainty is Certainty.LOST or estimate is None or ball is None or ball.age > OWN_BALL_AGE:
            self._ball_rest = None
            return
        pose = Pose(*estimate[:3])
        own = pose.to_outer(ball.point)
        if self._ball_rest is None or dist(own, self._ball_rest[0]) > BALL_AT_REST:
            self._ball_rest = own, now
        if dist((abs(own[0]), own[1]), (self._field.length / 2 - self._field.cross_distance, 0)) < 0.25:
            return  # two robots might each take a penalty mark for the ball
        support, against = 0, []
        for x, y, age, distance in sightings:
            if age < min(
                THEIR_BALL_AGE, now - ball.age - self._ball_rest[1]
            ):  # else it may have rolled since
                error = BALL_ERROR + BALL_ERROR_GROWTH * (distance + ball.distance)
                straight, turned = dist(own, (x, y)), dist(own, (-x, -y))
                support += straight < error < turned - APART
                if turned < error < straight - APART:
                    against.append(now - age)
        if support or against:
            self._count(now, pose, support, against)

    def _count(self, now: float, pose: Pose, support: int, against: list[float]) -> None:
        """`against` holds the times of the sightings that speak for the mirror image."""
        unsure = self.certainty is Certainty.UNSURE
        lead = support - len(against)
        if now - self._voted > DISPUTE_TIME or lead * self._votes <= 0:
            self._votes, self._first_voted = 0, now
        self._voted = now
        if lead >= 0 and not unsure:
            self.certainty, self._firmness, self._votes = Certainty.KNOWN, inf, 0
            return
        self._votes += (lead > 0) - (lead < 0)
        persists = lead < 0 and max(against) - self._first_voted >= self._firmness
        if abs(self._votes) >= TO_TAKE and (unsure or lead < -1 or persists):
            self._settle(self._turn_if(lead < 0, pose), FIRM)
        elif not unsure and self._votes <= -TO_DISPUTE:
            self.certainty = Certainty.DISPUTED
