"""What differs between the leagues whose matches can be played."""

from typing import NamedTuple

from touchline.runtime.data import schema
from touchline.runtime.field import Field

LONGEST_HALF = 3600.0  # s


class League(NamedTuple):
    """The defaults are the Humanoid Soccer League's small division. Times are seconds, and lengths metres."""

    name: str = "hsl-small"
    field: Field = Field.named("hsl-small")
    body: str = "darwin"
    players: int = 4
    half: float = 600.0
    extra_half: float = 300.0
    ready: float = 45.0
    penalty_ready: float = 45.0
    penalty_kick: float = 60.0
    free_kick: float = 45.0
    whistle_lag: float = 10.0  # for which packets go on saying Set
    goal_lag: float = 0.0  # and Playing
    messages: int = 12_000  # for a team in a game
    extra_messages: int = 6_000
    message_bytes: int = 512
    # The offences that make the team's later removals longer, and those that always take the same time.
    counted: tuple[str, ...] = (
        "pushing",
        "ball holding",
        "playing with arms",
        "leaving the field",
        "motion in stop",
        "cautioned",
    )
    flat: tuple[str, ...] = ()
    foul_reach: float = 0.75  # from the ball, within which pushing gives a free kick
    re_entry: float = 0.15  # outside the touchline
    humanoid: bool = True  # False for the Standard Platform League's restarts, which docs/matches.md lists

    @staticmethod
    def of(given: "League | str", half: float | None = None) -> "League":
        """By its name, and with halves of another length."""
        league = given if isinstance(given, League) else LEAGUES.get(str(given).strip().lower())
        if league is None:
            raise schema.unknown("league", given, LEAGUES)
        seconds = league.half if half is None else half
        return league._replace(half=schema.number(1, LONGEST_HALF)(seconds, "the seconds of a half"))


HSL_SMALL = League()
SPL = League(
    name="spl",
    field=Field.named("spl"),
    body="nao",
    players=5,
    penalty_ready=30.0,
    penalty_kick=30.0,
    free_kick=30.0,
    whistle_lag=15.0,
    goal_lag=15.0,
    messages=1_200,
    extra_messages=0,
    message_bytes=128,
    counted=("pushing", "ball holding", "playing with arms", "leaving the field", "illegal position"),
    flat=("local game stuck", "incapable", "pick-up"),
    foul_reach=0.5,
    re_entry=0.5,
    humanoid=False,
)
LEAGUES = {league.name: league for league in (HSL_SMALL, SPL)}
