"""The options that `touchline match` and `touchline referee` share."""

import click

from touchline.tools.match.leagues import HSL_SMALL, LEAGUES, LONGEST_HALF

league_option = click.option(
    "--league", default=HSL_SMALL.name, type=click.Choice(list(LEAGUES), case_sensitive=False)
)
half_option = click.option(
    "--half", default=HSL_SMALL.half, type=click.FloatRange(1, LONGEST_HALF), help="Seconds in a half."
)
