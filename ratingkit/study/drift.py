"""Whether established players gain or lose rating year by year, and whether a fall is only their ageing."""

import numpy as np
import pandas as pd

from ratingkit.days import period_of, period_start
from ratingkit.engine import journal
from ratingkit.engine.ledger import JournalLines
from ratingkit.kernel import Floats
from ratingkit.study.games import YEAR, Games
from ratingkit.study.intervals import MIN_CLUSTERS, MIN_GAMES, Numbers
from ratingkit.study.regression import JUNIOR_AGE, with_interval
from ratingkit.study.result import NO_ESTIMATE, Estimate

ADULT_AGE = 25
SOURCES = ("from_juniors", "from_newcomers", "from_others", "from_rules")
"""The parts of a change: from games against juniors, newcomers and anybody else, and from rules other than games."""
_SHORTEST_YEAR = 0.5
_ONE_OFF = (
    journal.CONVERSION,
    journal.DECISION,
    journal.RESCALING,
    journal.FIRST_RATING,
    journal.UNRATED,
    journal.ENTRY,
)


def player_years(games: Games, lines: JournalLines) -> pd.DataFrame:
    """Return a row for each year that a player began established and adult, and played in.

    The columns are `year`, `seat`, `age`, `games`, `change` and its `SOURCES`. `length` is the part of the year that
    these games span. `lines` is the journal of their first run.
    """
    sides = games.sides()
    seats = len(games.schedule)
    days = games.schedule.pairings.day[sides.row]
    keys = period_of(days, "year").astype(np.int64) * seats + sides.seat
    in_order = np.arange(len(sides)).reshape(2, -1).T.ravel()
    opening = in_order[~pd.Index(keys[in_order]).duplicated()]
    opening = opening[~sides.is_new[opening] & ~(sides.age[opening] < ADULT_AGE)]
    cells = pd.Index(keys[opening])
    of_side = cells.get_indexer(pd.Index(keys))
    years, seat = np.divmod(cells.to_numpy(), seats)
    table = pd.DataFrame({"year": years + 1970, "seat": seat, "age": sides.age[opening]})
    begins, ends = (period_start(year, "year").clip(days.min(), days.max() + 1) for year in (years, years + 1))
    table["length"] = (ends - begins) / YEAR

    def total(cell: Numbers, values: Floats) -> Floats:
        return np.bincount(cell + 1, values, len(cells) + 1)[1:].astype(float)

    table["games"] = total(of_side, np.ones(len(sides))).astype(int)
    lines, line_days = _lines_within(games, lines)
    of_line = cells.get_indexer(pd.Index(period_of(line_days, "year").astype(np.int64) * seats + lines.seat))
    table["change"] = total(of_line, lines.change)
    in_games = total(of_line, lines.change * (lines.kind <= journal.ROUNDING))
    # Many books rate a whole event at once, so points are shared among opponents by the score over expectation.
    surprise = total(of_side, sides.surprise)
    points = sides.surprise * (surprise @ in_games) / (surprise @ surprise or 1)
    meets_junior = np.roll(sides.age <= JUNIOR_AGE, len(games))
    table["from_juniors"] = total(of_side, points * meets_junior)
    table["from_newcomers"] = total(of_side, points * (np.roll(sides.is_new, len(games)) & ~meets_junior))
    table["from_others"] = in_games - table["from_juniors"] - table["from_newcomers"]
    table["from_rules"] = table["change"] - in_games
    return table


def _lines_within(games: Games, lines: JournalLines) -> tuple[JournalLines, Numbers]:
    """Return the lines that count while these games were played, with their days. A game's line is dated by it."""
    days = games.schedule.pairings.day
    first, last = days[games.rows][[0, -1]]
    of_games = (lines.kind <= journal.FLOOR) & (lines.row >= 0)
    line_days = np.where(of_games, days[lines.row * of_games], lines.day)
    counts = (line_days >= first) & (line_days <= last) & ~np.isin(lines.kind, _ONE_OFF)
    return lines.only(counts), line_days[counts]


def yearly_change(years: pd.DataFrame) -> Estimate:
    """Return the mean change in a year, from rows of `player_years`. Its error is clustered by player."""
    players = years["seat"].nunique()
    span = years.groupby("year")["length"].first().sum()
    if players < MIN_CLUSTERS or years["games"].sum() < MIN_GAMES or span < _SHORTEST_YEAR:
        return NO_ESTIMATE
    length = years["length"].sum()
    mean = years["change"].sum() / length
    residuals = (years["change"] - mean * years["length"]) / length
    variance = (residuals.groupby(years["seat"]).sum() ** 2).sum()
    return with_interval(round(float(mean), 9), np.sqrt(variance), players)


def ageing(years: pd.DataFrame) -> Estimate | None:
    """Return the yearly change of the youngest third, if it shows that the fall of all is their ageing.

    It does if their fall is clearly smaller than the others', and under half that of all.
    """
    is_young = years["age"] <= years["age"].quantile(1 / 3)
    whole, young, old = (yearly_change(rows) for rows in (years, years[is_young], years[~is_young]))
    margin = np.hypot(young.high - young.value, old.high - old.value)
    return young if whole.value < 0 and young.value > max(old.value + margin, whole.value / 2) else None
