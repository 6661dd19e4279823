"""Checking our rating list against an official one, and looking for the reading of the rules that explains it."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from functools import partial
from itertools import product
from typing import TypedDict

import numpy as np
import pandas as pd

from ratingkit.days import Day
from ratingkit.engine.matching import join_lists
from ratingkit.engine.run import Book, Run, replay
from ratingkit.engine.schedule import float_column
from ratingkit.errors import InputError
from ratingkit.expressions.program import Value
from ratingkit.formulas import TOWARD_ZERO, round_by
from ratingkit.history import History
from ratingkit.io.reading import read_history
from ratingkit.io.sources import Source
from ratingkit.kernel import Flags, Floats
from ratingkit.rules import RuleBook
from ratingkit.rules.rule_set import Values
from ratingkit.study.games import Window, played_games, whole_scope
from ratingkit.study.result import Spec, Study, sentences
from ratingkit.study.traces import CURRENT, bars, figure
from ratingkit.study.work import Progress, parallel_map
from ratingkit.text.language import Message, msg

Reading = Mapping[str, Value]
"""One interpretation of a regulation: alternative values for some of a book's rules."""
_COMBINED_RULES = ("rounding", "expectation", "period")
_TRUNCATED = "truncated on the list"
"""An extra key in a reading, which means that the official list truncates its ratings instead of rounding them."""
_NEVER_VARIED = ("margin", "points_for")
"""Rules that are never varied, since nobody is in doubt about whether they apply."""
FIT_SHARE = 0.75
"""A reading fits if it fixes at least this share of the ratings that differ."""
_MIN_FOR_A_PATTERN = 3
_MAX_TIED = 4


class ReconciliationFacts(TypedDict):
    """The `facts` of a reconciliation.

    `readings` has each reading that was tried, with its matches. `best` is the book under the reading that fits, and
    `values` has what that reading changes. If none fits, `values` is empty.
    """

    readings: pd.DataFrame
    best: RuleBook
    values: dict[str, Value]


class Reconciliation(Study):
    """The study that `reconcile` returns."""

    facts: ReconciliationFacts


def reconcile(
    history: History, book: Book, official: Source | History, *, on: Day | None = None, list: str | None = None,
    progress: Progress | None = None,
) -> Reconciliation:  # fmt: skip
    """Check our ratings against an official list, and look for a reading of the rules that explains any differences.

    Args:
        history: The results.
        book: The rules.
        official: The official list, with columns of players and ratings: a file, a table or a `History`.
        on: The day of the official list.
        list: The only list to check. The default is every list.
        progress: Called with (done, total). It may raise `Cancelled` to stop the work.

    Returns:
        A `Study` with a row for each rating: `official`, `ours`, their `difference` and a `status`.
        `facts["readings"]` has each reading that was tried. If one fits, `facts["values"]` has what it changes, and
        `facts["best"]` is the book under it.

    >>> import ratingkit as rk
    >>> games = rk.read_history("white,black,result\\nOrlova,Sokol,1-0")
    >>> rk.reconcile(games, "elo", "player,rating\\nOrlova,1510\\nSokol,1490").finding
    '2 of 2 ratings match.'
    """
    run = replay(history, book, on)
    name = None if list is None else played_games([run], Window(list)).list_name
    official = official if isinstance(official, History) else read_history(None, players=official)
    table = _side_by_side(run, _official_ratings(run, official, name))
    theirs = table.dropna(subset="official")
    if name is not None:
        table = table[table["list"] == name].reset_index(drop=True)
    matches, differing = (int((table["status"] == status).sum()) for status in ("matches", "differs"))
    candidates, counts = _try_readings(run, theirs, on, progress) if matches < len(theirs) else ([{}], [matches])
    best = int(np.argmax(counts))
    fits = best > 0 and counts[best] - matches >= FIT_SHARE * differing
    readings = pd.DataFrame(
        {"reading": [_describe_reading(run.book, values) for values in candidates], "matches": counts}
    )
    parts = [msg("{n:,} of {all:,} ratings match.", n=matches, all=len(theirs))]
    if fits:
        reading = readings["reading"][best]
        parts.append(
            msg("With {reading}, {n:,} of {all:,} ratings match.", reading=reading, n=counts[best], all=len(theirs))
        )
        if rivals := [
            Message("({it})", {"it": _describe_reading(run.book, rival)})
            for rival in _tied_readings(candidates, counts, best)
        ]:
            parts.append(msg("Other versions fit as well, so check your regulation: {others}.", others=rivals))
    elif differing:
        parts += [msg("No other version of the rules that we tried explains the differences.")]
        parts += [*_describe_patterns(run, table)] or [
            msg("Check the results, the starting ratings and the date of the list.")
        ]
    if missing := int((table["status"] == "only official").sum()):
        parts.append(msg("Players who are on the official list, but have no rating on ours: {n:,}.", n=missing))
    readings = readings[readings["matches"] >= 0].sort_values("matches", ascending=False, kind="stable")
    values = {key: value for key, value in candidates[best].items() if key != _TRUNCATED} if fits else {}
    facts = ReconciliationFacts(
        readings=readings.reset_index(drop=True), best=run.book.amend(None, **values), values=values
    )
    return Reconciliation(
        msg("Our list against the official one"),
        sentences(*parts),
        table.drop(columns="seat"),
        draw=partial(_chart, readings=readings),
        facts=facts,
        clear=fits or (matches > 0 and not differing),
        scope=whole_scope([run], name),
    )


def count_matches(run: Run, official: History, list_name: str | None = None) -> tuple[int, int]:
    """Return how many of an official list's ratings a run matches, and how many it has. No other reading is tried."""
    theirs = _side_by_side(run, _official_ratings(run, official, list_name)).dropna(subset="official")
    return _count_agreeing(run, theirs)[0], len(theirs)


def _tied_readings(candidates: Sequence[Reading], counts: Sequence[int], best: int) -> list[Reading]:
    """Return the other readings that tie with the best, except those that add a needless change to a simpler one."""
    tied: list[Reading] = []
    for values, count in zip(candidates, counts, strict=True):
        if count == counts[best] and not any(simpler.items() <= values.items() for simpler in tied):
            tied.append(values)
    return tied[1 : 1 + _MAX_TIED]


def _describe_patterns(run: Run, table: pd.DataFrame) -> Iterator[Message]:
    """Yield a sentence for each pattern in the differences, with what it suggests checking."""
    both = table[table["status"].isin(("matches", "differs"))]
    differs = (both["status"] == "differs").to_numpy()
    difference = both["difference"].to_numpy()
    if differs.sum() < _MIN_FOR_A_PATTERN:
        return
    seats = both["seat"].to_numpy(int)
    wrong = difference[differs]
    new = np.isnan(run.state.initial_rating[seats])
    games = run.state.recorded_games[seats]
    if (wrong > 0).all() or (wrong < 0).all():
        mean = np.abs(wrong).mean()
        if wrong[0] > 0:
            yield msg("Wherever they differ, our ratings are higher, by {mean:.1f} points on average.", mean=mean)
        else:
            yield msg("Wherever they differ, our ratings are lower, by {mean:.1f} points on average.", mean=mean)
    if _grows_with(np.abs(difference) * differs, games):
        yield msg(
            "The differences grow with the number of games. "
            "Check K, the rounding, and any points that are given just for playing."
        )
    yield from _hint_about_k(difference, both["ours"].to_numpy() - run.state.start[seats], bool(run.system.k_key))
    if new[differs].all() and not new.all():
        yield msg("Only newcomers differ. Check their starting rating and their K.")
    elif new.any() and not new.all() and np.median(np.abs(difference[new])) > 3 * np.abs(difference[~new]).mean():
        yield msg("Newcomers differ far more than the rest. Check their starting rating and their K.")


def _hint_about_k(difference: Floats, moved: Floats, has_k: bool) -> Iterator[Message]:
    """Yield a hint if the differences follow how far each rating has moved, as they do under another K."""
    without_k = msg("check the rules that set how far a game moves a rating")
    difference, moved = difference[~np.isnan(moved)], moved[~np.isnan(moved)]
    if _grows_with(difference, moved):
        advice = msg("try a smaller K") if has_k else without_k
        yield msg("Our ratings have moved further than the official ones, so {advice}.", advice=advice)
    elif _grows_with(-difference, moved):
        advice = msg("try a larger K") if has_k else without_k
        yield msg("The official ratings have moved further than ours, so {advice}.", advice=advice)


def _grows_with(values: Floats, others: Floats) -> bool:
    """Return whether the rank correlation of two arrays is strongly positive, and beyond chance."""
    if len(np.unique(values.round(6))) < 2 or np.ptp(others) == 0:
        return False
    correlation = pd.Series(values.round(6)).rank().corr(pd.Series(others).rank())
    return bool(correlation > max(0.4, 2 / np.sqrt(len(values) - 1)))


def _official_ratings(run: Run, official: History, name: str | None) -> pd.DataFrame:
    """Return the official ratings of one list or of all, with columns list, player, id and rating."""
    listed = official.listed
    names = run.schedule.lists.names
    rating = np.where(
        np.isnan(float_column(listed, "rating")), float_column(listed, "elo"), float_column(listed, "rating")
    )
    if np.isnan(rating).all():
        raise InputError(msg("The official list needs a column of players and a column of ratings."))
    lists = listed["list"].astype("str") if "list" in listed else pd.Series(np.nan, listed.index, "str")
    if name is not None:
        lists = lists.fillna(name)
        rating = np.where(lists == name, rating, np.nan)
    if len(names) > 1 and lists[~np.isnan(rating)].isna().any():
        raise InputError(
            msg("There are several lists ({names}). Add a column named list to the official list.", names=list(names))
        )
    if len(names) == 1 and lists.nunique() <= 1:
        lists = pd.Series(names[0], listed.index, "str")
    table = official.people.filter(["player", "id"]).iloc[listed["player"].cat.codes].reset_index(drop=True)
    table = table.assign(list=lists, rating=rating).dropna(subset="rating")
    return table.drop_duplicates(["list", "player"], keep="last")


def _agree(ours: Floats, official: Floats, *, truncated: bool = False) -> Flags:
    """Return which of our ratings equal the official ones, to as many decimals as the official list prints."""
    decimals = next((n for n in range(6) if np.allclose(official, official.round(n), rtol=0, atol=1e-9)), 6)
    if truncated:
        ours = round_by(ours * 10.0**decimals, TOWARD_ZERO) / 10.0**decimals
    return np.abs(ours - official) <= 0.5 * 10.0**-decimals + 1e-9


def _side_by_side(run: Run, theirs: pd.DataFrame) -> pd.DataFrame:
    """Return our ratings beside the official ones, with each `status` and `seat`, the largest difference first."""
    both = join_lists(theirs.assign(name=theirs["player"]), run).rename(columns={"before": "official", "after": "ours"})
    both = both[both["merged"].ne(True)].dropna(subset=["official", "ours"], how="all")
    both["player"] = both["player"].mask(both["ours"].isna(), both["name"])
    both["seat"] = np.append(run.seats, -1)[both["row"]]
    known = both["official"].notna()
    same = np.zeros(len(both), bool)
    same[known] = _agree(both["ours"][known].to_numpy(), both["official"][known].to_numpy())
    both["status"] = np.select(
        [same, ~known, both["ours"].isna()], ["matches", "only ours", "only official"], "differs"
    )
    both["difference"] = both["ours"] - both["official"]
    order = np.lexsort((-both["difference"].abs().fillna(0), same))
    return both.iloc[order][["list", "player", "official", "ours", "difference", "status", "seat"]].reset_index(
        drop=True
    )


def _try_readings(
    run: Run, theirs: pd.DataFrame, on: Day | None, progress: Progress | None
) -> tuple[list[Reading], list[int]]:
    """Return the rules as they are and every other reading, and how many ratings each matches.

    A reading is listed again with truncation if that matches more.
    """
    readings = [{}, *_candidate_readings(run.book, run.book.values_on(run.on or date.max))]
    counts = [
        _count_agreeing(run, theirs),
        *parallel_map(partial(_count_under_reading, run, theirs, on), readings[1:], None, progress),
    ]
    results: list[tuple[Reading, int]] = []
    for values, (rounded, truncated) in zip(readings, counts, strict=True):
        results.append((values, rounded))
        if truncated > rounded:
            results.append(({**values, _TRUNCATED: True}, truncated))
    return [values for values, _ in results], [count for _, count in results]


def _candidate_readings(book: RuleBook, current: Values) -> list[Reading]:
    """Return the readings to try, the likeliest first.

    They are each other choice for a single rule, then the combinations of rounding, expectation and period.
    """
    choices: dict[str, list[Value]] = {}
    for key, rule in sorted(book.rules.items(), key=lambda pair: pair[0] != "rounding"):
        options: list[Value] = [True, False] if rule.kind == "flag" else [*rule.options]
        if rule.optional and rule.kind == "number" and book.has(key):
            options.append(None)
        if rule.kind == "whole" and rule.least is not None and rule.most == rule.least + 1:
            options += [rule.least, rule.most]
        if key not in _NEVER_VARIED:
            choices[key] = [option for option in options if option != current[key]]
    singles = [{key: option} for key, options in choices.items() for option in options]
    keys = [key for key in _COMBINED_RULES if key in choices and book.has(key)]
    combinations = [
        {key: value for key, value in zip(keys, values, strict=True) if value != current[key]}
        for values in product(*([current[key], *choices[key]] for key in keys))
    ]
    return [*singles, *sorted((values for values in combinations if len(values) > 1), key=len)]


def _count_under_reading(run: Run, theirs: pd.DataFrame, on: Day | None, values: Reading) -> tuple[int, int]:
    """Replay the history under a reading, and count its matches. Both counts are −1 if it cannot be replayed."""
    try:
        return _count_agreeing(replay(run.history, run.book.amend(None, **values), on), theirs)
    except InputError:  # this reading does not fit the history at all
        return -1, -1


def _count_agreeing(run: Run, theirs: pd.DataFrame) -> tuple[int, int]:
    """Count the ratings that match if the official list rounds, and those that match if it truncates."""
    ours = np.append(run.state.total, np.nan)[theirs["seat"]]
    official = theirs["official"].to_numpy()
    return int(_agree(ours, official).sum()), int(_agree(ours, official, truncated=True).sum())


def _describe_reading(book: RuleBook, values: Reading) -> Message:
    parts = [_describe_setting(book, key, value) for key, value in values.items()]
    return Message("{parts}", {"parts": parts}) if parts else msg("the rules as they are")


def _describe_setting(book: RuleBook, key: str, value: Value) -> Message:
    if key == _TRUNCATED:
        return msg("the fractions dropped on the list (1886.9 as 1886)")
    return Message("“{setting}”", {"setting": book.rules[key].setting(value)})


def _chart(_: Study, readings: pd.DataFrame) -> Spec:
    table = readings.head(8)
    trace = bars(table["reading"], table["matches"], "", CURRENT, horizontal=True)
    title = msg("Which version of the rules fits best?")
    return figure(title, [trace], msg("Official ratings matched"), "", category_axes="y", height=150 + 28 * len(table))
