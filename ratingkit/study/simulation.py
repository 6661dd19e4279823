"""Simulated histories whose true strengths are known. Nothing here uses a rating, so any book can replay them."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from numbers import Integral, Real
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from ratingkit.days import Day, day_number, parse_day, period_of, period_start
from ratingkit.errors import InputError, suggestion
from ratingkit.history import History
from ratingkit.io.reading import read_history
from ratingkit.kernel import Floats
from ratingkit.rules.reading import simulation_needs
from ratingkit.study.intervals import Numbers
from ratingkit.study.playing import SIZES, Games, GameSimulator, Truth, play_months
from ratingkit.study.tables import Curve, expected_percents
from ratingkit.text.language import msg

JUNIOR_HANDICAP = 150
MAX_PLAYER_YEARS = 2_000_000
MAX_EVENTS_A_MONTH = 30
BEGIN = date(2022, 1, 1)
LAST_YEAR = 8999
MEAN = 1800
_EVENT_NAMES = {"duel": "Duel", "swiss": "Open", "round-robin": "League", "knockout": "Stage"}


class Pool(NamedTuple):
    """The arguments of `simulate` that say who plays, and how. The defaults are a typical club."""

    players: int = 100
    mean: float = MEAN
    spread: float = 200
    activity: float = 0.5
    newcomers: float = 0.1
    leavers: float = 0.1
    juniors: float = 0.3
    growth: float = 80
    draws: float = 0.2


def simulate(
    players: int | pd.DataFrame = 200, years: int = 5, seed: int = 1, *,
    newcomers: float = 0.1, leavers: float = 0.1, juniors: float = 0.3, growth: float = 80, draws: float = 0.2,
    activity: float = 0.5, formats: Sequence[str] = tuple(SIZES), curve: Curve = "logistic",
    mean: float = MEAN, spread: float = 200, rated: bool = True, farmers: int = 0, sitters: int = 0,
    prizes: bool = False, begin: Day = BEGIN, scores: ArrayLike | None = None,
) -> History:  # fmt: skip
    """Simulate a pool of players whose true strengths are known. `docs/studies.md` has the details.

    Args:
        players: The number of founders, or a rating list whose ratings are taken as their true strengths.
        years: How many years to simulate.
        seed: The seed of the random draws.
        newcomers, leavers: The share of the pool that joins, and that leaves, each year.
        juniors: The share of newcomers, and half that of founders, who start weaker and improve for four years.
        growth: The strength that a junior gains each year.
        draws: The share of draws between equals.
        activity: The events that a player enters each month, on average.
        formats: Any of "duel", "swiss", "round-robin" and "knockout".
        curve: The curve or table that turns a gap in strength into an expected score.
        mean, spread: The mean and the standard deviation of strength.
        rated: Whether the founders start with ratings.
        farmers: The number of strong players who only play duels against the weakest.
        sitters: The number of strong players who stop playing after a lucky run.
        prizes: Whether knockouts get the league's prize categories.
        begin: The day whose month the simulation starts in.
        scores: Pairs of real scores to draw from, in order from the greatest upset to the most expected win.
            By default scores are sums of money, in the hundreds.

    Returns:
        A `History` whose `truth` table has the true strengths.

    >>> simulate(20, 1).truth["role"].iloc[0] in ("regular", "junior")
    True
    """
    if isinstance(players, pd.DataFrame):
        players = _rated_players(players)
    founders = len(players) if isinstance(players, pd.DataFrame) else players
    formats = [formats] if isinstance(formats, str) else formats
    first_day = parse_day(begin)
    pool = Pool(founders, mean, spread, activity, newcomers, leavers, juniors, growth, draws)
    _check_limits(years=years, seed=seed, farmers=farmers, sitters=sitters, **pool._asdict())
    _check_combined_limits(founders, years, activity, farmers + sitters, first_day)
    _check_formats(formats)
    random = np.random.default_rng(seed)
    months = period_start(period_of(day_number(first_day), "month") + np.arange(int(12 * years) + 1), "month")
    table = _generate_players(random, players, months, pool)
    strongest = table.iloc[:founders].nlargest(max(farmers + sitters, founders // 3), "first_strength")
    abusers = strongest.sample(frac=1, random_state=random).index[: farmers + sitters]
    table.loc[abusers[:farmers], "role"], table.loc[abusers[farmers:], "role"] = "farmer", "sitter"
    table.loc[abusers, "growth"] = 0.0
    table.loc[abusers, "stopped"] = _dates(months)[-1]
    simulator = GameSimulator(
        random, expected_percents(curve, np.arange(2001)) / 100, draws, np.zeros(0), np.zeros(len(table)), []
    )
    truth = Truth.of(table)
    games = play_months(simulator, truth, months, activity, formats)
    table["stopped"] = _dates(truth.stopped)
    table["strength"] = truth.strength_on(int(months[-1]) - 1)
    table.attrs["end"] = str(_dates(months)[-1])
    listed = table.iloc[:founders][["player"]].assign(rating=table["first_strength"][:founders] if rated else np.nan)
    if not isinstance(players, pd.DataFrame):
        noisy = listed["rating"] + random.normal(0, 50, founders)
        listed["rating"] = noisy.round().clip(lower=min(1400, mean - 2 * spread))
    history = read_history(_games_table(random, games, table, prizes, scores), players=listed)
    people = history.people[["player"]].merge(table[["player", "birth_year", "role", "strength"]], how="left")
    remarks = (msg("These players and results are invented."),)
    return replace(history, people=people, truth=table, remarks=remarks, sources=(), invented=True)


_LIMITS = {
    "players": (2, MAX_PLAYER_YEARS),
    "years": (1, 200),
    "seed": (0, 2**63),
    "activity": (0, MAX_EVENTS_A_MONTH),
    "growth": (-1000, 1000),
    "mean": (-100_000, 100_000),
    "spread": (0, 100_000),
    **dict.fromkeys(("farmers", "sitters"), (0, MAX_PLAYER_YEARS)),
    **dict.fromkeys(("newcomers", "leavers", "juniors", "draws"), (0, 1)),
}
_INTEGER_ARGUMENTS = ("players", "seed", "farmers", "sitters")


def _check_limits(**arguments: float) -> None:
    for key, value in arguments.items():
        least, most = _LIMITS[key]
        if not isinstance(value, Integral if key in _INTEGER_ARGUMENTS else Real) or not least <= value <= most:
            remedy = (
                msg("Type a whole number from {least:,} to {most:,}.", least=least, most=most)
                if key in _INTEGER_ARGUMENTS
                else msg("Type a number from {least:,} to {most:,}.", least=least, most=most)
            )
            raise InputError(msg("{key} cannot be {value}. {remedy}", key=key, value=value, remedy=remedy))


def _check_combined_limits(founders: int, years: int, activity: float, abusers: int, begin: date) -> None:
    """Check the limits that depend on several arguments at once."""
    if founders * years * max(1, activity) > MAX_PLAYER_YEARS:
        raise InputError(msg("That simulation is too large. Players × years × games a year can be up to 2 million."))
    if abusers > founders - 2:
        problem = msg(
            "Of {all:,} players, {n:,} would game the rules. Leave at least two who play honestly.",
            n=abusers,
            all=founders,
        )
        raise InputError(problem)
    if begin.year + years > LAST_YEAR:
        raise InputError(msg("A simulation must end by the year {year}. Begin it earlier.", year=LAST_YEAR))


def _check_formats(formats: Sequence[str]) -> None:
    for name in formats or [""]:
        if name not in SIZES:
            raise InputError(msg('"{text}" is not a format. {hint}', text=name, hint=suggestion(name, SIZES)))


def _rated_players(players: pd.DataFrame) -> pd.DataFrame:
    """Return the rated players of a rating list. Of several lists, the longest is taken."""
    if "player" not in players or "rating" not in players:
        raise InputError(msg("A list to simulate needs a column of players and a column of ratings."))
    players = players.dropna(subset="rating")
    if "list" in players and players["list"].nunique() > 1:
        players = players[players["list"] == players["list"].value_counts().idxmax()]
    return players.drop_duplicates("player")


def _dates(days: ArrayLike) -> NDArray[np.datetime64]:
    return np.asarray(days).astype("datetime64[D]").astype("datetime64[us]")


def _generate_players(
    random: np.random.Generator, players: int | pd.DataFrame, months: Numbers, pool: Pool
) -> pd.DataFrame:
    """Generate the truth table: the founders, then the newcomers in the order in which they join."""
    founders = pool.players
    if isinstance(players, pd.DataFrame):
        pool = pool._replace(mean=players["rating"].mean(), spread=players["rating"].std())
    newcomer_count = round(founders * pool.newcomers * (len(months) - 1) / 12)
    count = founders + newcomer_count
    joined = np.r_[np.full(founders, months[0]), np.sort(random.choice(months[1:-1], newcomer_count))]
    junior = random.random(count) < np.where(np.arange(count) < founders, pool.juniors / 2, pool.juniors)
    stay = random.exponential(365.25 / max(pool.leavers, 1e-6), count).astype(int)
    strength = random.normal(pool.mean, pool.spread, count) - np.where(junior, JUNIOR_HANDICAP, 0)
    names = np.array([f"Invented {number + 1:0{len(str(count))}}" for number in range(count)], object)
    if isinstance(players, pd.DataFrame):
        names[:founders] = players["player"]
        strength[:founders] = players["rating"]
        junior[:founders] = False
    age = np.where(junior, random.integers(10, 15, count), random.integers(20, 65, count))
    return pd.DataFrame(
        {
            "player": pd.array(names, "str"),
            "role": np.where(junior, "junior", "regular"),
            "birth_year": (period_of(joined, "year") + 1970 - age).astype(float),
            "first_strength": strength,
            "growth": np.where(junior, float(pool.growth), 0.0),
            "joined": _dates(joined),
            "stopped": _dates(np.minimum(joined + stay + 31, months[-1])),
        }
    )


def _draw_scores(random: np.random.Generator, result: Floats, gap: Floats, scores: ArrayLike | None) -> Floats:
    """Return both players' scores in each game. `gap` is the first player's lead in strength.

    A game takes the scores of a real one that ended alike, and whose winner was about as much of a favourite.
    """
    if scores is None:
        total = random.integers(200, 2000, len(result))
        lead = np.sign(result - 0.5) * np.ceil(random.beta(1.5, 4, len(result)) * (total - 1))
        return np.column_stack([total + lead, total - lead])
    real = np.asarray(scores, float)
    if real.shape[1:] != (2,) or not np.isfinite(real).all() or not np.ptp(real, axis=1).any():
        raise InputError(msg("Give the scores as pairs of numbers, with at least one win among them."))
    real = np.sort(real)
    is_tie = real[:, 0] == real[:, 1]
    wins, ties = real[~is_tie], real[is_tie] if is_tie.any() else real[:, [0, 0]]
    drawn = ties[random.integers(len(ties), size=len(result))]
    decisive = np.flatnonzero(result != 0.5)
    by_winners_lead = decisive[np.argsort((gap * np.sign(result - 0.5))[decisive])]
    drawn[by_winners_lead] = wins[np.sort(random.integers(len(wins), size=len(decisive)))]
    return np.where(result[:, None] == 1, drawn[:, ::-1], drawn)


def _games_table(
    random: np.random.Generator, games: Games, truth: pd.DataFrame, prizes: bool, scores: ArrayLike | None
) -> pd.DataFrame:
    """Return the simulated games as a table that `read_history` takes."""
    needs = simulation_needs()
    titles = [name + needs.name_endings.get(format, "") for format, name in _EVENT_NAMES.items()]
    kind_of_event = np.zeros(games.event.max() + 1, int)
    kind_of_event[games.event] = games.kind
    events = pd.Index([f"{titles[kind]} {number}" for number, kind in enumerate(kind_of_event, 1)])
    strength = truth["first_strength"].to_numpy()
    score1, score2 = _draw_scores(random, games.result, strength[games.first] - strength[games.second], scores).T
    table = pd.DataFrame(
        {
            "date": _dates(games.day),
            "event": pd.Categorical.from_codes(games.event, events),
            "round": games.round,
            "player1": pd.Categorical.from_codes(games.first, pd.Index(truth["player"])),
            "player2": pd.Categorical.from_codes(games.second, pd.Index(truth["player"])),
            "result": games.result,
            "format": pd.Categorical.from_codes(games.kind, pd.Index(list(SIZES))),
            "score1": score1,
            "score2": score2,
            "length": 1,
        }
    )
    if prizes:
        categories = pd.Index(needs.prize_categories)
        table["category"] = pd.Categorical.from_codes(
            np.where(table["format"] == "knockout", games.event % len(categories), -1), categories
        )
    return table
