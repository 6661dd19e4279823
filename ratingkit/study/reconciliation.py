"""Our list against an official one."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from functools import partial
from itertools import product
from typing import TypedDict

import numpy as np
import pandas as pd

from ratingkit.days import Day
from ratingkit.engine.matching import join_lists, match_rows
from ratingkit.engine.run import Book, Run, replay
from ratingkit.engine.schedule import figures_of
from ratingkit.errors import InputError
from ratingkit.expressions.program import Value
from ratingkit.formulas import TOWARD_ZERO, round_by
from ratingkit.history import History
from ratingkit.io.reading import read_history
from ratingkit.io.sources import Source
from ratingkit.kernel import Flags, Floats
from ratingkit.rules import RuleBook, shown
from ratingkit.rules.rule_set import Values
from ratingkit.study.games import Window, played_games, whole_scope
from ratingkit.study.result import Spec, Study, sentences
from ratingkit.study.traces import CURRENT, bars, figure
from ratingkit.study.work import Progress, each
from ratingkit.text.language import Message, msg

Reading = Mapping[str, Value]
"""Other values for some of a book's rules."""
_TOGETHER = {"rounding": msg("rounding"), "expectation": msg("expectation"), "period": msg("period")}
_TRUNCATED = "truncated on the list"
"""In a reading, beside the rules: the official list cuts its figures short, where one would expect it to round."""
_NOT_READINGS = ("margin", "points_for")
"""Rules that nobody is unsure of having."""
FITS = 0.75
"""A reading fits if it mends this share of the ratings that differ."""
_FEWEST_FOR_A_PATTERN, _MOST_RIVALS = 3, 4


class ReconciliationFacts(TypedDict):
    """The `readings` that were tried, and the `best` book with its changed `values`: none, if no reading fits."""

    readings: pd.DataFrame
    best: RuleBook
    values: dict[str, Value]


class Reconciliation(Study):
    facts: ReconciliationFacts


def reconcile(
    history: History, book: Book, official: Source | History, *, on: Day | None = None, list: str | None = None,
    progress: Progress | None = None,
) -> Reconciliation:  # fmt: skip
    """Who matches an official list, and which reading of the rules fits it, if any does."""
    run = replay(history, book, on)
    name = None if list is None else played_games([run], Window(list)).list_name
    theirs = _official(run, official if isinstance(official, History) else read_history(None, players=official), name)
    table = _matched(run, theirs)
    if name is not None:
        table = table[table["list"] == name].reset_index(drop=True)
    matches, differing = (int((table["status"] == status).sum()) for status in ("matches", "differs"))
    tried, counts = _try_readings(run, theirs, on, progress) if matches < len(theirs) else ([{}], [matches])
    best = int(np.argmax(counts))
    fits = best > 0 and counts[best] - matches >= FITS * differing
    readings = pd.DataFrame({"reading": [_reading(run.book, values) for values in tried], "matches": counts})
    parts = [msg("{n:,} of {all:,} match.", n=matches, all=len(theirs))]
    if fits:
        reading = readings["reading"][best]
        parts.append(msg("With {reading}, {n:,} of {all:,} match.", reading=reading, n=counts[best], all=len(theirs)))
        if rivals := [Message("({it})", {"it": _reading(run.book, own)}) for own in _rivals(tried, counts, best)]:
            parts.append(msg("Other readings fit as well, so check the regulation: {others}.", others=rivals))
    elif differing:
        parts += [msg("No reading fits: none of the ways to read the rules explains the differences.")]
        parts += [*_patterns(run, table)] or [msg("Check the results, the starting ratings and the day.")]
    if missing := int((table["status"] == "only official").sum()):
        parts.append(msg("On the official list, but with no rating on ours: {n:,}.", n=missing))
    readings = readings[readings["matches"] >= 0].sort_values("matches", ascending=False, kind="stable")
    values = {key: value for key, value in tried[best].items() if key != _TRUNCATED} if fits else {}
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


def match_count(run: Run, official: History) -> Message:
    """How many of an official list's ratings a run matches, with no other reading tried."""
    theirs = _official(run, official, None)
    return msg("{n:,} of {all:,} match.", n=_matches(run, theirs)[0], all=len(theirs))


def _rivals(tried: Sequence[Reading], counts: Sequence[int], best: int) -> list[Reading]:
    """The other readings that match as many, but for those that only add an idle change to a simpler one."""
    tied: list[Reading] = []
    for values, count in zip(tried, counts, strict=True):
        if count == counts[best] and not any(simpler.items() <= values.items() for simpler in tied):
            tied.append(values)
    return tied[1 : 1 + _MOST_RIVALS]


def _patterns(run: Run, table: pd.DataFrame) -> Iterator[Message]:
    """What the differences have in common, and where that points."""
    both = table[table["status"].isin(("matches", "differs"))]
    differs, difference = (both["status"] == "differs").to_numpy(), both["difference"].to_numpy()
    if differs.sum() < _FEWEST_FOR_A_PATTERN:
        return
    seats, wrong = both["seat"].to_numpy(int), difference[differs]
    new, games = np.isnan(run.state.brought[seats]), run.state.recorded_games[seats]
    if (wrong > 0).all() or (wrong < 0).all():
        mean = np.abs(wrong).mean()
        if wrong[0] > 0:
            yield msg("The differences all have one sign: ours are higher, by {mean:.1f} on average.", mean=mean)
        else:
            yield msg("The differences all have one sign: ours are lower, by {mean:.1f} on average.", mean=mean)
    if _grows_with(np.abs(difference) * differs, games):
        yield msg("They grow with the number of games: check K, the rounding, and any points given for playing.")
    yield from _pace(difference, both["ours"].to_numpy() - run.state.start[seats])
    if new[differs].all() and not new.all():
        yield msg("Only newcomers differ: check the rating that they start with, and their K.")
    elif new.any() and not new.all() and np.median(np.abs(difference[new])) > 3 * np.abs(difference[~new]).mean():
        yield msg("Newcomers differ far more than the rest: check the rating that they start with, and their K.")


def _pace(difference: Floats, moved: Floats) -> Iterator[Message]:
    """Another K leaves differences that follow how far each rating has moved from its start."""
    difference, moved = difference[~np.isnan(moved)], moved[~np.isnan(moved)]
    if _grows_with(difference, moved):
        yield msg("Our ratings have moved further from their starts than the official ones: try a smaller K.")
    elif _grows_with(-difference, moved):
        yield msg("The official ratings have moved further from their starts than ours: try a larger K.")


def _grows_with(values: Floats, others: Floats) -> bool:
    """Whether their ranks go together strongly, and beyond chance."""
    if len(np.unique(values.round(6))) < 2 or np.ptp(others) == 0:
        return False
    together = pd.Series(values.round(6)).rank().corr(pd.Series(others).rank())
    return bool(together > max(0.4, 2 / np.sqrt(len(values) - 1)))


def _official(run: Run, official: History, name: str | None) -> pd.DataFrame:
    """The official ratings of all lists, or of the one of this name: list, player, id, rating, and our seat or −1."""
    listed, names = official.listed, run.schedule.lists.names
    rating = np.where(np.isnan(figures_of(listed, "rating")), figures_of(listed, "elo"), figures_of(listed, "rating"))
    if np.isnan(rating).all():
        raise InputError(msg("The official list needs a column of players and a column of ratings."))
    lists = listed["list"].astype("str") if "list" in listed else pd.Series(np.nan, listed.index, "str")
    if name is not None:
        lists = lists.fillna(name)
        rating = np.where(lists == name, rating, np.nan)
    if len(names) > 1 and lists[~np.isnan(rating)].isna().any():
        raise InputError(
            msg("There are several lists ({names}). Give the official list a list column.", names=list(names))
        )
    if len(names) == 1 and lists.nunique() <= 1:
        lists = pd.Series(names[0], listed.index, "str")
    table = official.people.filter(["player", "id"]).iloc[listed["player"].cat.codes].reset_index(drop=True)
    table = table.assign(list=lists, rating=rating).dropna(subset="rating")
    table = table.drop_duplicates(["list", "player"], keep="last")
    found = match_rows(table, run)
    return table.assign(seat=np.where(found["kept"], np.append(run.seats, -1)[found["row"]], -1))


def _agree(ours: Floats, official: Floats, *, truncated: bool = False) -> Flags:
    """To as many decimals as the official list prints."""
    places = next((n for n in range(6) if np.allclose(official, official.round(n), rtol=0, atol=1e-9)), 6)
    if truncated:
        ours = round_by(ours * 10.0**places, TOWARD_ZERO) / 10.0**places
    return np.abs(ours - official) <= 0.5 * 10.0**-places + 1e-9


def _matched(run: Run, theirs: pd.DataFrame) -> pd.DataFrame:
    """Our ratings beside the official ones, with each player's `status` and `seat`. The largest difference is first."""
    both = join_lists(theirs, run).rename(columns={"before": "official", "after": "ours"})
    both = both.dropna(subset=["official", "ours"], how="all")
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
    """The rules as they are and each other reading, with its matches. So too with truncation, where that helps."""
    readings = [{}, *_readings(run.book, run.book.values_on(run.on or date.max))]
    found = [_matches(run, theirs), *each(partial(_count, run, theirs, on), readings[1:], None, progress)]
    tried: list[tuple[Reading, int]] = []
    for values, (rounded, truncated) in zip(readings, found, strict=True):
        tried.append((values, rounded))
        if truncated > rounded:
            tried.append(({**values, _TRUNCATED: True}, truncated))
    return [values for values, _ in tried], [count for _, count in tried]


def _readings(book: RuleBook, now: Values) -> list[Reading]:
    """Each other choice of one rule, then of rounding, expectation and period together. The likeliest come first."""
    choices: dict[str, list[Value]] = {}
    for key, rule in sorted(book.rules.items(), key=lambda pair: pair[0] != "rounding"):
        options: list[Value] = [True, False] if rule.kind == "flag" else [*rule.options]
        if rule.optional and rule.kind == "number" and book.has(key):
            options.append(None)
        if rule.kind == "whole" and rule.least is not None and rule.most == rule.least + 1:
            options += [rule.least, rule.most]
        if key not in _NOT_READINGS:
            choices[key] = [option for option in options if option != now[key]]
    singles = [{key: option} for key, options in choices.items() for option in options]
    keys = [key for key in _TOGETHER if key in choices and book.has(key)]
    mixed = [
        {k: v for k, v in zip(keys, values, strict=True) if v != now[k]}
        for values in product(*([now[k], *choices[k]] for k in keys))
    ]
    return [*singles, *sorted((values for values in mixed if len(values) > 1), key=len)]


def _count(run: Run, theirs: pd.DataFrame, on: Day | None, values: Reading) -> tuple[int, int]:
    try:
        return _matches(replay(run.history, run.book.amend(None, **values), on), theirs)
    except InputError:  # this reading does not fit the history at all
        return -1, -1


def _matches(run: Run, theirs: pd.DataFrame) -> tuple[int, int]:
    """How many ratings match if the official list rounds, and how many if it truncates."""
    ours, official = np.append(run.state.total, np.nan)[theirs["seat"]], theirs["rating"].to_numpy()
    return int(_agree(ours, official).sum()), int(_agree(ours, official, truncated=True).sum())


def _reading(book: RuleBook, values: Reading) -> Message:
    parts = [_setting(book, key, value) for key, value in values.items()]
    return Message("{parts}", {"parts": parts}) if parts else msg("the rules as they are")


def _setting(book: RuleBook, key: str, value: Value) -> Message:
    if key == _TRUNCATED:
        return msg("the fractions dropped on the list (1886.9 as 1886)")
    if key in _TOGETHER:
        return Message("{rule} {value}", {"rule": _TOGETHER[key], "value": shown(value)})
    return Message("“{setting}”", {"setting": book.rules[key].setting(value)})


def _chart(_: Study, readings: pd.DataFrame) -> Spec:
    table = readings.head(8)
    trace = bars(table["reading"], table["matches"], "", CURRENT, flat=True)
    title = msg("Which reading of the rules fits best?")
    return figure(title, [trace], msg("Ratings that match"), "", names="y", height=150 + 28 * len(table))
