"""A pool's healthy twin: the same pairings and rules, with steady strengths and an honest starting list.

Any rating is noisy, and noise alone leaves patterns. A fault is a pattern that the twin does not have.
"""

from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ratingkit.days import period_of
from ratingkit.engine.run import Run, replay_unconverted
from ratingkit.engine.schedule import Schedule, float_column, schedule_key
from ratingkit.history.outcomes import PLAYED
from ratingkit.kernel import Flags, Floats
from ratingkit.rules import RuleBook
from ratingkit.study.intervals import Numbers
from ratingkit.study.scales import USUAL_UNIT, scale_of
from ratingkit.text.language import msg

JUNIOR_AGE = 18
MOST_TWINS, FEWEST_TWINS, TWIN_GAMES = 100, 3, 800_000
"""A pool gets as many twins as have `TWIN_GAMES` games between them, within these limits."""
USUAL_K = 20
_SURE = 0.005
IN_SECTIONS = msg("We cannot tell: players are paired in sections by rating, where a gap is mostly noise.")


_LONGEST_STEP = 1.0
"""In log odds. Where results are one-sided, a longer step of the fit overshoots, and the next still more."""


def log_odds(expected: Floats) -> Floats:
    """What a forecast says of the gap. A table's 100% counts as 99.5%."""
    chance = expected.clip(_SURE, 1 - _SURE)
    odds: Floats = np.log(chance / (1 - chance))
    return odds


def chance_of(odds: Floats) -> Floats:
    """The expected score at these log odds."""
    chance: Floats = 1 / (1 + np.exp(-odds))
    return chance


def in_sections(first: Floats, second: Floats) -> bool:
    """Whether opponents' ratings correlate by over 0.7. A gap is then mostly noise, which a twin cannot imitate."""
    return len(first) > 1 and bool(np.nanmean((first - second) ** 2) < 0.6 * np.nanvar(np.r_[first, second]))


def twin_count(run: Run) -> int:
    """How many twins a pool of this size gets."""
    return int(np.clip(TWIN_GAMES // max(1, len(run.history.games)), FEWEST_TWINS, MOST_TWINS))


class _Duels(NamedTuple):
    """The played games of single players. `home` is 1 where the first player may have an advantage."""

    rows: Numbers
    first: Numbers
    second: Numbers
    result: Floats
    home: Floats


class _Strengths(NamedTuple):
    """In log odds: each seat's likeliest strength with its standard error, and its group's mean and spread."""

    likeliest: Floats
    doubt: Floats
    usual: Floats
    spread: float
    advantage: float


@dataclass(eq=False)
class _Restarted(Schedule):
    """A schedule on which everybody is given a starting rating, and no decision ever replaces one."""

    starts: Floats | None = None
    unrated: Flags | None = None

    def listed_values(self, column: str) -> Floats:
        assert self.starts is not None and self.unrated is not None
        if column in ("rating", "elo"):
            return self.starts.copy()
        given = super().listed_values(column)
        return np.where(self.unrated, 0, given) if column == "games" else given

    def decisions(self, ratings: Floats) -> list[tuple[int, Numbers]]:
        return []


def healthy_twins(run: Run, count: int | None = None) -> Iterator[Run]:
    """Replays of the run's pairings under its book, with results drawn from strengths that fit the real ones.

    The real starting ratings, decisions, conversions and users' own rules would carry a fault into the twin,
    so it has none of them. Teams keep their results. A book that makes no forecasts has no twin.
    """
    duels, groups = _duels(run), _groups(run)
    if not run.system.forecasts or not len(duels.rows):
        return
    strengths, unit, random = _fitted(duels, groups), scale_of(run).unit, np.random.default_rng(0)
    book, unrated = replace(run.book, conversions=(), adjustments=()), np.isnan(run.state.initial_rating)
    level, floor = _level(run, unit * strengths.likeliest), highest_floor(book)
    noise = np.sqrt(unit / 2 * (book["k"] if book.has("k") else USUAL_K))
    real = run.schedule
    kept = {system: dict(entries) for system, entries in real.cache.items()}
    for _ in range(twin_count(run) if count is None else count):
        strength = random.normal(strengths.likeliest, strengths.doubt)
        # A fair start is the mean of all who might have come, which a few newcomers miss by chance.
        usual = strengths.usual + random.normal(0, strengths.spread / np.sqrt(np.bincount(groups)))[groups]
        starts = level + np.where(unrated, unit * usual, random.normal(unit * strength, noise))
        expected = chance_of(strength[duels.first] - strength[duels.second] + strengths.advantage * duels.home)
        schedule = _Restarted.__new__(_Restarted)
        vars(schedule).update(vars(real), cache=kept, starts=np.fmax(starts.round(), floor), unrated=unrated)
        _redraw(schedule, duels, expected, random)
        schedule.history.cache[schedule_key(schedule.history, book)] = schedule
        yield replay_unconverted(schedule.history, book, run.day_number)


def spread_of(run: Run, seats: Numbers) -> float:
    """The standard deviation of some players' strengths, as their results show it, in Elo's points."""
    likeliest, doubt, *_ = _fitted(_duels(run), _groups(run))
    return float(USUAL_UNIT * np.sqrt(likeliest[seats].var() + np.mean(doubt[seats] ** 2)))


def _duels(run: Run) -> _Duels:
    pairings = run.schedule.pairings
    played = (pairings.outcome == PLAYED) & (np.minimum(pairings.first, pairings.second) >= 0)
    rows = np.flatnonzero(played[: np.searchsorted(pairings.day, np.int32(run.day_number), "right")])
    result, home = pairings.result[rows], 1 - np.nan_to_num(float_column(run.history.games, "neutral"))[rows]
    if 20 * np.count_nonzero(result < 0.5) <= len(rows):  # the file names the winner first
        home[:] = 0
    return _Duels(rows, pairings.first[rows].astype(np.intp), pairings.second[rows].astype(np.intp), result, home)


def _groups(run: Run) -> Numbers:
    """Players who may differ in their mean strength: by list, and as rated, as founders and as juniors, or not."""
    schedule, history = run.schedule, run.history
    age = (
        period_of(schedule.first_day, "year") + 1970 - float_column(history.people, "birth_year")[schedule.seat_player]
    )
    kinds = np.isnan(run.state.initial_rating), 10 * schedule.first_row < len(history.games), age <= JUNIOR_AGE
    groups: Numbers = np.unique(np.c_[schedule.seat_list, *kinds] @ [8, 4, 2, 1], return_inverse=True)[1]
    return groups


def _fitted(duels: _Duels, groups: Numbers) -> _Strengths:
    """Bradley and Terry's strengths, shrunk toward each group's mean by as much as their own spread warrants."""
    seats, sizes = len(groups), np.bincount(groups)
    strength, step, usual, advantage, variance = np.zeros(seats), np.zeros(seats), np.zeros(seats), 0.0, 1.0
    weight = 1 / max(1 - np.mean(duels.result == 0.5), 0.3)  # draws make a score less noisy
    played = np.bincount(duels.first, minlength=seats) + np.bincount(duels.second, minlength=seats) > 0
    for turn in range(60):
        expected = chance_of(strength[duels.first] - strength[duels.second] + advantage * duels.home)
        surprise = duels.result - expected
        if turn % 4 == 0:
            spread = expected * (1 - expected)
            known = weight * (np.bincount(duels.first, spread, seats) + np.bincount(duels.second, spread, seats))
        pull = weight * (np.bincount(duels.first, surprise, seats) - np.bincount(duels.second, surprise, seats))
        precision = known + 1 / variance
        # Momentum carries along the sets of players who seldom meet the rest.
        step = 0.4 * step + 0.8 * (pull - (strength - usual) / variance) / precision
        step = step.clip(-_LONGEST_STEP, _LONGEST_STEP)
        strength += step
        advantage += 0.5 * float(surprise @ duels.home / (spread @ duels.home + 10))
        usual = (np.bincount(groups, strength) / (sizes + 0.1))[groups]
        variance = float(np.mean(((strength - usual) ** 2 + 1 / precision)[played]))
        if step.std() < 0.01:
            break
    return _Strengths(strength, precision**-0.5, usual, variance**0.5, advantage)


def highest_floor(book: RuleBook) -> float:
    return float(max(values["floor"] or -np.inf for _, values in book.timeline)) if book.has("floor") else -np.inf


def _level(run: Run, points: Floats) -> Floats:
    """What brings each list's strengths to the level of its ratings, and all but the weakest above the floor."""
    seat_list, over = run.schedule.seat_list, run.state.rating - points
    rated = ~np.isnan(over)
    mean = np.bincount(seat_list, np.nan_to_num(over)) / np.maximum(np.bincount(seat_list, rated), 1)
    level: Floats = np.maximum(mean[seat_list], highest_floor(run.book) - np.quantile(points, 0.02))
    return level


def _redraw(schedule: Schedule, duels: _Duels, expected: Floats, random: np.random.Generator) -> None:
    """Give a schedule a history of its own, with these games played again and about as many of them drawn."""
    room = np.minimum(expected, 1 - expected)
    drawn = room * min(np.mean(duels.result == 0.5) / (2 * room.mean()), 1)
    roll, result = random.random(len(expected)), schedule.pairings.result.copy()
    result[duels.rows] = again = 0.5 * (roll < expected - drawn) + 0.5 * (roll < expected + drawn)
    history, columns = copy(schedule.history), {"result": result}
    if "score1" in history.games:
        # Each game takes the scores of a real one that ended the same way.
        donor = np.arange(len(result))
        for outcome in (0, 0.5, 1):
            alike, wanted = duels.rows[duels.result == outcome], duels.rows[again == outcome]
            donor[wanted] = random.choice(alike, len(wanted)) if len(alike) else wanted
        columns |= {side: float_column(history.games, side)[donor] for side in ("score1", "score2")}
    vars(history)["games"] = history.games.assign(**columns)
    schedule.history, schedule.pairings = history, schedule.pairings._replace(result=result)
