"""Choose the values of rules on earlier games, and check them on later ones."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TypedDict

import numpy as np
import pandas as pd

from ratingkit.days import Day
from ratingkit.engine.run import Book, Run, replayed
from ratingkit.engine.systems import system_of
from ratingkit.errors import InputError
from ratingkit.history import History
from ratingkit.io.reading import as_history
from ratingkit.kernel import Floats
from ratingkit.rules import RuleBook, load_rules
from ratingkit.rules.rule import Rule
from ratingkit.study.games import LATEST, WARM_UP, Games, Window, scored_games, span_of
from ratingkit.study.quality import ERROR_AXIS, NO_FORECASTS, SETTLING, error_change, in_words, log_losses, mean_losses
from ratingkit.study.result import Spec, Study, sentences
from ratingkit.study.traces import REFORM, figure, points, with_intervals
from ratingkit.study.work import Progress
from ratingkit.text.language import Message, msg

_HOPELESS = 10.0
"""A log loss above any real one, for values under which the games cannot be rated."""


class TuningFacts(TypedDict):
    """The tuned `book`, and the `values` that were chosen."""

    book: RuleBook
    values: Mapping[str, float]


class Tuning(Study):
    facts: TuningFacts


def _setting(rules: Mapping[str, Rule], values: Mapping[str, object]) -> Message:
    parts = [rules[key].setting(rules[key].checked(value)) for key, value in values.items()]
    return Message("{parts}", {"parts": parts})


def tune(
    history: History, book: Book, *keys: str, held_out: float = LATEST,
    list: str | None = None, since: Day | None = None, until: Day | None = None, warm_up: float = WARM_UP,
    progress: Progress | None = None,
) -> Tuning:  # fmt: skip
    """Choose numeric keys on the earlier games, and report on the later share `held_out`, which the choice never saw.

    With no keys, it tunes K. The tuned book is `facts["book"]`, and its values are `facts["values"]`.
    """
    history, book = as_history(history), load_rules(book)
    keys = tuple(dict.fromkeys(book.rule(key).key for key in keys)) or _usual_keys(book)
    current = replayed(history, book, until, marks=True)
    games = scored_games([current], Window(list, since, until, warm_up))
    if not all(book.rule(key).range for key in keys) or not 0 < held_out < 1 - warm_up:
        raise InputError(
            msg("Tuning needs keys that are numbers, and shares of warm-up and held-out games that add up to under 1.")
        )
    split = span_of(games.schedule, Window(list, None, until, 1 - held_out), current.day_number).start
    games = replace(games, span=games.span._replace(late=split))
    if not len(games):
        raise InputError(NO_FORECASTS)
    if games.late.all() or not games.late.any():
        raise InputError(msg("There are too few games to choose on some and check on the rest."))
    values = _search(games.only(~games.late), keys, until, progress)
    tuned = replayed(history, book.amend(None, **values), until, marks=True)
    return _checked(games.only(~np.isnan(tuned.marks.forecast[games.rows])), tuned, values)


def _usual_keys(book: RuleBook) -> tuple[str, ...]:
    """The book's K, or else all the numbers that the author of its formulas has named."""
    k_key = system_of(book).k_key
    keys = (k_key,) if k_key else tuple(rule.key for rule in book.written if rule.range and book[rule.key] is not None)
    if not keys:
        raise InputError(msg("These rules have no K. Name the numbers to tune."))
    return keys


def _search(games: Games, keys: Sequence[str], until: Day | None, progress: Progress | None) -> dict[str, float]:
    """The values with the least log loss on these games, by Powell's method within the sliders' ranges."""
    from scipy import optimize

    history, book = games.runs[0].history, games.runs[0].book
    low, high = np.array([book.rules[key].range for key in keys], float).T
    steps = np.minimum(
        [book.rules[key].step or 1 for key in keys], np.minimum(10 ** np.floor(np.log10(high - low) - 1), 1)
    )
    steps = np.where([book.rules[key].kind == "whole" for key in keys], 1, steps)
    budget, tried = 60 * len(keys), dict[tuple[float, ...], float]()

    def values_at(shares: Floats) -> tuple[float, ...]:
        return tuple((np.round((low + shares * (high - low)) / steps) * steps).clip(low, high).round(6).tolist())

    def loss(shares: Floats) -> float:
        if progress:
            progress(min(len(tried), budget), budget)
        if (values := values_at(shares)) not in tried:
            variant = book.amend(None, **dict(zip(keys, values, strict=True)))
            try:
                run = replayed(history, variant, until, marks=True)
                found = log_losses(run, games.rows & ~np.isnan(run.marks.forecast))
            except InputError:
                found = np.zeros(0)
            tried[values] = found.mean() if len(found) else _HOPELESS
        return tried[values]

    options = {"maxfev": budget, "xtol": 0.005, "ftol": 1e-5}
    optimize.minimize(loss, np.full(len(keys), 0.4), method="Powell", bounds=[(0, 1)] * len(keys), options=options)
    best = min(tried, key=tried.__getitem__)
    if tried[best] >= log_losses(games.runs[0], games.rows).mean():
        return {key: book[key] for key in keys}
    return dict(zip(keys, best, strict=True))


def _checked(games: Games, tuned: Run, values: Mapping[str, float]) -> Tuning:
    current, rules = games.runs[0], tuned.book.rules
    change, chosen = error_change(games, current, tuned), _setting(rules, values)
    now = msg("Current: {values}", values=_setting(rules, {key: current.book[key] for key in values}))
    rows: list[dict[str, object]] = []
    for part, flags, estimate in (
        (msg("earlier, to choose"), ~games.late, change.early._replace(low=np.nan, high=np.nan)),
        (msg("later, to check"), games.late, change.late),
    ):
        own = games.only(flags)
        shared = {"part": part, "games": len(own)}
        rows.append({"book": now, **shared, **mean_losses(current, own.rows)})
        rows.append({"book": msg("Tuned: {values}", values=chosen), **shared, **mean_losses(tuned, own.rows)})
        rows[-1] |= dict(zip(("error_change", "low", "high"), estimate, strict=True))
    later = change.late
    verdict = msg("better") if later.high < 0 else msg("worse") if later.low > 0 else msg("no clear difference")
    finding = msg(
        "The earlier games choose {values}. On the later ones, which the choice never saw, {change}: {verdict}.",
        values=chosen,
        change=in_words(later),
        verdict=verdict,
    )
    book = replace(tuned.book, fitted_until=games.only(~games.late).scope.until)
    facts = TuningFacts(book=book, values=values)
    return games.with_scope(
        Tuning(
            msg("Tuned on earlier games, checked on later ones"),
            sentences(finding, SETTLING if games.settling else None),
            pd.DataFrame(rows),
            draw=_tuning_chart,
            facts=facts,
            clear=later.clear,
            estimate=later,
        )
    )


def _tuning_chart(study: Study) -> Spec:
    tuned = study.table[1::2]
    dots = points(tuned["error_change"], tuned["part"], "", REFORM, size=14)
    trace = with_intervals(dots, tuned["error_change"], tuned["low"], tuned["high"], "x")
    drawn = figure(study.title, [trace], ERROR_AXIS, "", names="y", height=260)
    drawn["layout"]["xaxis"]["rangemode"] = "tozero"
    return drawn
