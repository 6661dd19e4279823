"""Choose the values of rules on earlier games, and check them on later ones."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TypedDict

import numpy as np
import pandas as pd

from ratingkit.days import Day
from ratingkit.engine.run import Book, Run, replay_with
from ratingkit.engine.systems import system_of
from ratingkit.errors import InputError
from ratingkit.history import History
from ratingkit.io.reading import as_history
from ratingkit.kernel import Floats
from ratingkit.rules import RuleBook, load_rules
from ratingkit.rules.rule import Rule
from ratingkit.study.games import LATEST_SHARE, WARM_UP, Games, Window, scored_games, span_of
from ratingkit.study.quality import (
    ERROR_AXIS,
    NO_FORECASTS,
    SETTLING,
    describe_error_change,
    error_change,
    log_losses,
    mean_losses,
)
from ratingkit.study.result import Spec, Study, sentences
from ratingkit.study.traces import REFORM, Marker, figure, points, with_intervals
from ratingkit.study.work import Progress
from ratingkit.text.language import Message, msg

_PENALTY_LOSS = 10.0
"""A log loss above any real one, for values under which the games cannot be rated."""


class TuningFacts(TypedDict):
    """The `facts` of a tuning: the tuned `book`, and the `values` that were chosen."""

    book: RuleBook
    values: Mapping[str, float]


class Tuning(Study):
    """The study that `tune` returns."""

    facts: TuningFacts


def _describe_settings(rules: Mapping[str, Rule], values: Mapping[str, object]) -> Message:
    parts = [rules[key].setting(rules[key].validate_value(value)) for key, value in values.items()]
    return Message("{parts}", {"parts": parts})


def tune(
    history: History, book: Book, *keys: str, held_out: float = LATEST_SHARE,
    list: str | None = None, since: Day | None = None, until: Day | None = None, warm_up: float = WARM_UP,
    progress: Progress | None = None,
) -> Tuning:  # fmt: skip
    """Choose the values of numeric rules on the earlier games, and check them on later games that were held out.

    Args:
        history: The results.
        book: The current rules.
        *keys: The rules to tune. The default is the book's K, or all the numbers of a formula book that has none.
        held_out: The share of games, at the end, that is used only for the check.
        list, since, until, warm_up: Which games to look at: see "Which games" in docs/studies.md.
        progress: Called with (done, total). It may raise `Cancelled` to stop the work.

    Returns:
        A `Study` that compares the current and the tuned values. `facts["book"]` is the tuned book, and
        `facts["values"]` has its values.

    >>> import ratingkit as rk
    >>> list(rk.tune(rk.sample("hand"), "elo").facts["values"])
    ['k']
    """
    history, book = as_history(history), load_rules(book)
    keys = tuple(dict.fromkeys(book.rule(key).key for key in keys)) or _default_keys(book)
    current = replay_with(history, book, until, marks=True)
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
    tuned = replay_with(history, book.amend(None, **values), until, marks=True)
    return _tuning_study(games.only(~np.isnan(tuned.marks.forecast[games.rows])), tuned, values)


def _default_keys(book: RuleBook) -> tuple[str, ...]:
    """Return the key of the book's K, or else of all the numbers that the author of its formulas has named."""
    k_key = system_of(book).k_key
    keys = (
        (k_key,)
        if k_key
        else tuple(rule.key for rule in book.formula_rules if rule.range and book[rule.key] is not None)
    )
    if not keys:
        raise InputError(msg("These rules have no K. Name the numbers to tune."))
    return keys


def _search(games: Games, keys: Sequence[str], until: Day | None, progress: Progress | None) -> dict[str, float]:
    """Find the values with the least log loss on these games, by Powell's method within the sliders' ranges."""
    from scipy import optimize

    history, book = games.runs[0].history, games.runs[0].book
    low, high = np.array([book.rules[key].range for key in keys], float).T
    steps = np.minimum(
        [book.rules[key].step or 1 for key in keys], np.minimum(10 ** np.floor(np.log10(high - low) - 1), 1)
    )
    steps = np.where([book.rules[key].kind == "whole" for key in keys], 1, steps)
    budget = 60 * len(keys)
    mean_loss_of = dict[tuple[float, ...], float]()

    def values_at(shares: Floats) -> tuple[float, ...]:
        return tuple((np.round((low + shares * (high - low)) / steps) * steps).clip(low, high).round(6).tolist())

    def loss(shares: Floats) -> float:
        if progress:
            progress(min(len(mean_loss_of), budget), budget)
        if (values := values_at(shares)) not in mean_loss_of:
            variant = book.amend(None, **dict(zip(keys, values, strict=True)))
            try:
                run = replay_with(history, variant, until, marks=True)
                losses = log_losses(run, games.rows & ~np.isnan(run.marks.forecast))
            except InputError:
                losses = np.zeros(0)
            mean_loss_of[values] = losses.mean() if len(losses) else _PENALTY_LOSS
        return mean_loss_of[values]

    options = {"maxfev": budget, "xtol": 0.005, "ftol": 1e-5}
    optimize.minimize(loss, np.full(len(keys), 0.4), method="Powell", bounds=[(0, 1)] * len(keys), options=options)
    best = min(mean_loss_of, key=mean_loss_of.__getitem__)
    if mean_loss_of[best] >= log_losses(games.runs[0], games.rows).mean():
        return {key: book[key] for key in keys}
    return dict(zip(keys, best, strict=True))


def _tuning_study(games: Games, tuned: Run, values: Mapping[str, float]) -> Tuning:
    """Return the study that compares the tuned values with the current ones, on the earlier and the later games."""
    current = games.runs[0]
    rules = tuned.book.rules
    change = error_change(games, current, tuned)
    tuned_settings = _describe_settings(rules, values)
    current_label = msg(
        "Current: {values}", values=_describe_settings(rules, {key: current.book[key] for key in values})
    )
    rows: list[dict[str, object]] = []
    for part, mask, estimate in (
        (msg("earlier, to choose"), ~games.late, change.early._replace(low=np.nan, high=np.nan)),
        (msg("later, to check"), games.late, change.late),
    ):
        part_games = games.only(mask)
        shared = {"part": part, "games": len(part_games)}
        rows.append({"book": current_label, **shared, **mean_losses(current, part_games.rows)})
        rows.append(
            {"book": msg("Tuned: {values}", values=tuned_settings), **shared, **mean_losses(tuned, part_games.rows)}
        )
        rows[-1] |= dict(zip(("error_change", "low", "high"), estimate, strict=True))
    later = change.late
    verdict = msg("better") if later.high < 0 else msg("worse") if later.low > 0 else msg("no clear difference")
    finding = msg(
        "The earlier games choose {values}. On the later ones, which the choice never saw, {change}: {verdict}.",
        values=tuned_settings,
        change=describe_error_change(later),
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
    dots = points(tuned["error_change"], tuned["part"], "", Marker(REFORM, 14))
    trace = with_intervals(dots, tuned["error_change"], tuned["low"], tuned["high"], "x")
    chart = figure(study.title, [trace], ERROR_AXIS, "", category_axes="y", height=260)
    chart["layout"]["xaxis"]["rangemode"] = "tozero"
    return chart
