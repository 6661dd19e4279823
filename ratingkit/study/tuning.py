"""Choose the values of rules on earlier games, and check them on later ones."""

from collections.abc import Iterable, Mapping, Sequence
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
from ratingkit.rules.rule_set import Amendment
from ratingkit.study.games import LATEST_SHARE, WARM_UP, Games, Window, scored_games, span_of
from ratingkit.study.quality import (
    ERROR_AXIS,
    LEAST_CHANGE,
    NO_FORECASTS,
    SETTLING,
    WINNER_FIRST,
    better_or_worse,
    error_change,
    log_losses,
    mean_losses,
)
from ratingkit.study.result import Estimate, Spec, Study, sentences
from ratingkit.study.scales import names_winner_first
from ratingkit.study.traces import REFORM, Marker, figure, points, with_intervals
from ratingkit.study.work import Progress
from ratingkit.text.language import Message, msg

_PENALTY_LOSS = 10.0
"""A log loss above any real one, for values under which the games cannot be rated."""
_SAME_LOSS = 1e-12


class TuningFacts(TypedDict):
    """The `facts` of a tuning. `recent` is its estimate. Its finding is the `verdict`, and then the `caveats`."""

    book: RuleBook
    values: Mapping[str, float]
    recent: Estimate
    verdict: Message
    caveats: Sequence[Message]


class Tuning(Study):
    """The study that `tune` returns."""

    facts: TuningFacts

    @property
    def book(self) -> RuleBook:
        """The tuned rules. If no values did better, they rate as the current rules do."""
        return self.facts["book"]

    @property
    def values(self) -> Mapping[str, float]:
        """The value of each tuned key."""
        return self.facts["values"]


def describe_settings(book: RuleBook, keys: Iterable[str]) -> Message:
    """Name some of a book's rules with their values, as in "K = 32"."""
    return Message("{parts}", {"parts": [book.rules[key].setting(book[key]) for key in keys]})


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
        A `Study` that compares the current and the tuned values. Its `book` is the tuned book, and its `values`
        has the value of each key. A key that changes no prediction keeps its value.

    >>> import ratingkit as rk
    >>> list(rk.tune(rk.sample("hand"), "elo").values)
    ['k']
    """
    history, book = as_history(history), load_rules(book)
    keys = tuple(dict.fromkeys(book.rule(key).key for key in keys)) or _default_keys(book)
    current = replay_with(history, book, until, marks=True)
    window = Window(list, since, until, warm_up)
    games = scored_games([current], window)
    if not all(book.rule(key).range for key in keys) or not 0 < held_out < 1 - warm_up:
        raise InputError(
            msg("Tuning needs keys that are numbers, and shares of warm-up and held-out games that add up to under 1.")
        )
    games = replace(games, span=span_of(games.schedule, window, current.day_number, held_out))
    if not len(games):
        raise InputError(NO_FORECASTS)
    if games.late.all() or not games.late.any():
        raise InputError(msg("There are too few games to choose on some and check on the rest."))
    searched = [key for key in keys if key != current.system.remedy_keys.advantage or not names_winner_first(current)]
    if not searched:
        raise InputError(WINNER_FIRST)
    better, idle = _search(games.only(~games.late), searched, until, progress)
    tuned = replay_with(history, book.amend(None, **better), until, marks=True)
    untuned = [
        *(
            msg("“{rule}” has no effect on these games, so it keeps its value.", rule=book.rules[key].title)
            for key in idle
        ),
        *([WINNER_FIRST] if len(searched) < len(keys) else []),
    ]
    return _tuning_study(games.only(~np.isnan(tuned.marks.forecast[games.rows])), tuned, keys, untuned)


def _default_keys(book: RuleBook) -> tuple[str, ...]:
    """Return the key of the book's K, or else of all the numbers that the author of its formulas has named."""
    k_key = system_of(book).k_key
    keys = (
        (k_key,)
        if k_key
        else tuple(rule.key for rule in book.formula_rules if rule.range and book[rule.key] is not None)
    )
    if not keys:
        raise InputError(msg("These rules have no K. Choose another rule to vary."))
    return keys


def _search(
    games: Games, keys: Sequence[str], until: Day | None, progress: Progress | None
) -> tuple[dict[str, float], list[str]]:
    """Find the values with the least log loss on these games, by Powell's method within the sliders' ranges.

    Returns:
        The values, unless none does better than the current rules; and the keys that change no prediction.
    """
    from scipy import optimize

    book = games.runs[0].book
    low, high = np.array([book.rules[key].range for key in keys], float).T
    steps = np.minimum(
        [book.rules[key].step or 1 for key in keys], np.minimum(10 ** np.floor(np.log10(high - low) - 1), 1)
    )
    steps = np.where([book.rules[key].kind == "whole" for key in keys], 1, steps)
    budget = 60 * len(keys)
    mean_loss_of = dict[tuple[float, ...], float]()

    def loss(figures: Floats) -> float:
        if progress:
            progress(min(len(mean_loss_of), budget), budget)
        values = tuple((np.round(figures / steps) * steps).clip(low, high).round(6).tolist())
        if values not in mean_loss_of:
            mean_loss_of[values] = _mean_loss(games, dict(zip(keys, values, strict=True)), until)
        return mean_loss_of[values]

    optimize.minimize(
        lambda shares: loss(low + shares * (high - low)),
        np.full(len(keys), 0.4),
        method="Powell",
        bounds=[(0, 1)] * len(keys),
        options={"maxfev": budget, "xtol": 0.005, "ftol": 1e-5},
    )
    # The search stops short of a slider's ends. They may be better, and they show whether a key does anything.
    found = np.array(min(mean_loss_of, key=mean_loss_of.__getitem__))
    idle = [
        key
        for key, is_moved in zip(keys, np.eye(len(keys), dtype=bool), strict=True)
        if np.ptp([loss(np.where(is_moved, end, found)) for end in (low, found, high)]) < _SAME_LOSS
    ]
    best = min(mean_loss_of, key=mean_loss_of.__getitem__)
    if mean_loss_of[best] > log_losses(games.runs[0], games.rows).mean() - _SAME_LOSS:
        return {}, idle if mean_loss_of[best] < _PENALTY_LOSS else []
    return {key: value for key, value in zip(keys, best, strict=True) if key not in idle}, idle


def _mean_loss(games: Games, values: Mapping[str, float], until: Day | None) -> float:
    """Return the log loss on these games with other values. Any that another rule switches off is left out."""
    history, book = games.runs[0].history, games.runs[0].book
    unchecked = replace(book, amendments=(*book.amendments, Amendment(None, values)))
    try:
        variant = book.amend(None, **{key: values[key] for key in values if not unchecked.no_effect_reason(key)})
        run = replay_with(history, variant, until, marks=True)
    except InputError:
        return _PENALTY_LOSS
    losses = log_losses(run, games.rows & ~np.isnan(run.marks.forecast))
    return float(losses.mean()) if len(losses) else _PENALTY_LOSS


def _tuning_study(games: Games, tuned: Run, keys: Sequence[str], untuned: Sequence[Message]) -> Tuning:
    """Return the study that compares the tuned values with the current rules, on the earlier and the later games."""
    current = games.runs[0]
    change = error_change(games, current, tuned)
    tuned_label = msg("Best value: {values}", values=describe_settings(tuned.book, keys))
    rows: list[dict[str, object]] = []
    for part, part_games, estimate in (
        (msg("earlier games, for choosing"), games.only(~games.late), change.early._replace(low=np.nan, high=np.nan)),
        (msg("recent games, for testing"), games.only(games.late), change.late),
    ):
        shared = {"part": part, "games": len(part_games)}
        rows.append({"book": msg("Current rules"), **shared, **mean_losses(current, part_games.rows)})
        rows.append({"book": tuned_label, **shared, **mean_losses(tuned, part_games.rows)})
        rows[-1] |= dict(zip(("error_change", "low", "high"), estimate, strict=True))
    book = replace(tuned.book, fitted_until=games.only(~games.late).scope.until)
    changed = [key for key in keys if key in set(book.differences(current.book)["key"])]
    facts = TuningFacts(
        book=book,
        values={key: book[key] for key in keys},
        recent=change.late,
        verdict=_verdict(describe_settings(book, changed) if changed else None, change.late),
        caveats=[*_at_limits(book, changed), *untuned],
    )
    return games.with_scope(
        Tuning(
            msg("Chosen on earlier games, tested on recent ones"),
            sentences(facts["verdict"], *facts["caveats"], SETTLING if games.settling else None),
            pd.DataFrame(rows),
            draw=_tuning_chart,
            facts=facts,
            clear=change.late.clear,
            estimate=change.late,
        )
    )


def _verdict(best: Message | None, later: Estimate) -> Message:
    """Recommend the best values if they did better on the games that did not choose them, or else the current rules."""
    if np.isnan(later.low):
        return msg("There are too few games to tell whether another value is better.")
    if best is None:
        return msg("The current rules can stay: no other value predicted the earlier games better.")
    if later.high < 0 and abs(later.value) >= LEAST_CHANGE:
        return msg("{best} would have predicted recent games {better}.", best=best, better=better_or_worse(later.value))
    return msg("The current rules can stay: {best} does not predict clearly better.", best=best)


def _at_limits(book: RuleBook, changed: Sequence[str]) -> list[Message]:
    """Name the values that ended on a slider's limit."""
    at_limit = [describe_settings(book, [key]) for key in changed if book[key] in (book.rules[key].range or ())]
    return [
        msg("{value} is at the end of its slider, and nothing beyond it was tried.", value=value) for value in at_limit
    ]


def _tuning_chart(study: Study) -> Spec:
    tuned = study.table[1::2]
    dots = points(tuned["error_change"], tuned["part"], "", Marker(REFORM, 14))
    trace = with_intervals(dots, tuned["error_change"], tuned["low"], tuned["high"], "x")
    chart = figure(study.title, [trace], ERROR_AXIS, "", category_axes="y", height=260)
    chart["layout"]["xaxis"]["rangemode"] = "tozero"
    return chart
