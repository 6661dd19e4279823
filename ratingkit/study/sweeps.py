"""Parameter sweeps: many variants of a book, such as different values of K, scored by their forecasts."""

import math
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Executor
from datetime import date
from functools import partial
from itertools import islice, product

import numpy as np
import pandas as pd

from ratingkit.days import NEVER, Day, day_number, parse_day
from ratingkit.engine import journal
from ratingkit.engine.run import Book, replay_with
from ratingkit.engine.schedule import schedule_of
from ratingkit.engine.systems import Sweep, system_of
from ratingkit.errors import InputError
from ratingkit.expressions.program import Value
from ratingkit.history import History
from ratingkit.history.outcomes import PLAYED
from ratingkit.io.reading import as_history
from ratingkit.rules import RuleBook, format_value, load_rules
from ratingkit.rules.rule import Rule
from ratingkit.study.games import WARM_UP, Span, Window, played_rows, scope_of, scored_games, span_of
from ratingkit.study.quality import NO_FORECASTS, mean_losses
from ratingkit.study.result import HasOverview, Scope, Spec, Study, describe_list, sentences
from ratingkit.study.traces import CURRENT, GREY, REFORM, Marker, figure, heatmap, line, points
from ratingkit.study.work import CORES, Progress, parallel_map
from ratingkit.text.language import Message, msg

MAX_VARIANTS = 10_000
_BATCH_SIZE = 32
"""Variants in one pass of the fast loop: enough to fill the vector units, few enough to stay in the cache."""
Row = dict[str, float]


class SweepTable(pd.DataFrame, HasOverview):
    """A sweep's table, which also has a study's title, finding and scope.

    These are made from its `attrs`, which pandas preserves, so a slice or a saved copy can be charted too.
    """

    @property
    def _constructor(self) -> type["SweepTable"]:
        """Make pandas keep this class in copies and slices."""
        return SweepTable

    @property
    def overview(self) -> Study:
        return sweep_study(self)


def is_sweep(table: "pd.DataFrame | pd.Series[float]") -> bool:
    """Return whether a table has rows from `sweep`, and still has their columns."""
    return "sweep" in table.attrs and {*table.attrs["sweep"], "log_loss", "jump", "games"} <= set(table.keys())


def sweep(
    history: History, book: Book, *, on: Day | None = None,
    list: str | None = None, since: Day | None = None, until: Day | None = None, warm_up: float = WARM_UP,
    executor: Executor | None = None, progress: Progress | None = None, **keys: object,
) -> SweepTable:  # fmt: skip
    """Replay a history under every combination of some rules' values, and score each one's forecasts.

    Args:
        history: The results.
        book: The rules to vary.
        on: The day to replay up to. The default is `until`, if that is given.
        list, since, until, warm_up: Which games to look at: see "Which games" in docs/studies.md.
        executor: A `concurrent.futures` executor to do the work. The default uses every core.
        progress: Called with (done, total). It may raise `Cancelled` to stop the work.
        **keys: The values to try for each rule, such as `k=range(10, 41)`.

    Returns:
        A table with a row for each combination: its values, `log_loss`, `brier`, `jump` (the mean movement of a
        rating per game) and `games`. `chart` takes it as a study.

    >>> import ratingkit as rk
    >>> rk.sweep(rk.sample("hand"), "elo", k=[10, 20]).columns.tolist()
    ['k', 'log_loss', 'brier', 'jump', 'games']
    """
    history = as_history(history)
    book = load_rules(book)
    window = Window(list, since, until, warm_up)
    books = _variants(book, keys)
    on = until if on is None else on
    schedule = schedule_of(history, book)
    span = span_of(schedule, window, NEVER if on is None else day_number(parse_day(on)))
    fast_loop = system_of(book).sweep
    simple_history = len(schedule.lists.names) == 1 and (history.dated or on is None)
    if fast_loop and simple_history and fast_loop.fits(history, book, [*keys]):
        size = _BATCH_SIZE
        task = partial(_score_by_fast_loop, fast_loop, history, span)
    else:
        # An executor may have to send the history with each part, so it gets few parts.
        size = math.ceil(len(books) / (4 * CORES)) if executor else 1
        task = partial(_score_by_replay, history, on, window)
    # This also fills the history's cache once, and not in every thread.
    [current] = _score_by_replay(history, on, window, [book])
    parts = parallel_map(
        task, [books[start : start + size] for start in range(0, len(books), size)], executor, progress
    )
    values = pd.DataFrame([{key: variant[key] for key in keys} for variant in books])
    table = SweepTable(pd.concat([values, pd.DataFrame([row for part in parts for row in part])], axis=1))
    table.attrs["sweep"] = {key: (book.rule(key).title.template, book[key]) for key in keys}
    table.attrs["current"] = current
    scope = scope_of(schedule, [book], played_rows(schedule, span), schedule.lists.names[span.list])
    # As plain text, since pandas writes a table's attributes into Parquet as JSON.
    table.attrs["scope"] = str(scope.results), str(book.label), scope.list, [str(day or "") for day in scope[3:5]]
    return table


def _variants(book: RuleBook, keys: Mapping[str, object]) -> list[RuleBook]:
    """Return the book amended with each combination of the keys' values."""
    choices = [
        [*islice(values, MAX_VARIANTS + 1)]
        if isinstance(values, Iterable) and not isinstance(values, str)
        else [values]
        for values in keys.values()
    ]
    if not keys or not 0 < math.prod(map(len, choices)) <= MAX_VARIANTS:
        raise InputError(msg("Give a key and its values, such as k=range(10, 41): up to 10,000 variants in all."))
    return [book.amend(None, **dict(zip(keys, values, strict=True))) for values in product(*choices)]


def _score_by_replay(history: History, on: Day | None, window: Window, books: Sequence[RuleBook]) -> list[Row]:
    """Score each book with an ordinary replay."""
    rows = []
    for book in books:
        run = replay_with(history, book, on, marks=True)
        games = scored_games([run], window)
        rated = np.count_nonzero(run.marks.status == journal.RATED)
        jump = run.marks.moved[0] / (2 * rated or np.nan)
        rows.append({**mean_losses(run, games.rows), "jump": jump, "games": len(games)})
    return rows


def _score_by_fast_loop(fast_loop: Sweep, history: History, span: Span, books: Sequence[RuleBook]) -> list[Row]:
    """Score all the books in one pass of the system's fast loop."""
    played = history.outcomes[: span.end] == PLAYED
    games = int(played[span.start :].sum())
    sides = 2 * played.sum()
    losses, briers, moved = fast_loop.sums(history, books, span.start, span.end)
    means = zip(losses / (games or np.nan), briers / (games or np.nan), moved / (sides or np.nan), strict=True)
    return [{"log_loss": loss, "brier": brier, "jump": jump, "games": games} for loss, brier, jump in means]


def _as_study(table: pd.DataFrame, title: Message, finding: Message, measure: str) -> Study:
    """Wrap a sweep's table in a study whose chart shows the column `measure`."""
    results, rules, name, days = table.attrs["scope"]
    since, until = (date.fromisoformat(day) if day else None for day in days)
    scope = Scope(results, (rules,), name, since, until, int(np.max(table["games"].to_numpy(), initial=0)))
    finding = sentences(finding, describe_list(name) if name else None)
    return Study(title, finding, table, draw=partial(sweep_chart, measure=measure), scope=scope)


def sweep_study(table: pd.DataFrame) -> Study:
    """Return a sweep as a study of forecasts. It is never `clear`, since its best row was picked on these games."""
    labels = {key: label for key, (label, _) in table.attrs["sweep"].items()}
    title = msg("Prediction error by {keys}", keys=[Message(label) for label in labels.values()])
    losses = table["log_loss"].dropna()
    if losses.empty:
        return _as_study(table, title, NO_FORECASTS, "jump")
    if len(losses) > 1 and np.ptp(losses) < 1e-12:
        return _as_study(table, title, msg("All these values give the same predictions, so none is best."), "log_loss")
    best = table.replace(np.nan, None).to_dict("records")[int(np.nanargmin(table["log_loss"]))]
    finding = msg(
        "Of the values tried, {values} has the smallest prediction error. "
        "A game then moves a rating by {jump:.1f} points on average. "
        "That value was picked on these same games, so it still has to be tested on later ones.",
        values=[Rule(key=key, label=label, value=None).setting(best[key]) for key, label in labels.items()],
        jump=best["jump"],
    )
    return _as_study(table, title, finding, "log_loss")


def jump_study(table: pd.DataFrame) -> Study:
    """Return a sweep as a study of how far a game moves a rating."""
    finding = msg(
        "Across these values, a game moves a rating by {low:.1f} to {high:.1f} points on average.",
        low=table["jump"].min(),
        high=table["jump"].max(),
    )
    return _as_study(table.drop(columns=["log_loss", "brier"]), msg("How much ratings jump"), finding, "jump")


def sweep_chart(study: Study, measure: str = "log_loss", chosen: Mapping[str, Value] | None = None) -> Spec:
    """Draw a sweep. It marks the values that a tuning has `chosen`, if they are given, in place of the least error."""
    swept = study.table.attrs["sweep"]
    keys = [*swept]
    labels = [Message(label) for label, _ in swept.values()]
    label = msg("Prediction error (lower is better)") if measure == "log_loss" else msg("Average jump, points a game")
    table = study.table.assign(
        **{key: study.table[key].map(format_value).map(str) for key in keys if study.table[key].dtype.kind not in "iuf"}
    )
    if len(keys) > 1:
        grid = table.pivot_table(index=keys[1], columns=keys[0], values=measure, aggfunc="min")
        return figure(study.title, [heatmap(grid, label, signed=False)], labels[0], labels[1], height=440)
    x = table[keys[0]]
    y = table[measure]
    numeric = x.dtype.kind in "iuf"
    curve = line(x, y, label, GREY) if numeric else points(x, y, label, Marker(GREY, 10))
    # The current rules are a level. They are no point of the curve if their value has changed on some day.
    level = study.table.attrs.get("current", {}).get(measure, np.nan)
    traces = [curve | {"showlegend": False}, line(x, np.full(len(x), level), msg("Current rules"), CURRENT)]
    name, is_marked = msg("Smallest error"), (y == y.min()) & (measure == "log_loss" and y.nunique() > 1)
    if chosen is not None:
        name, is_marked = msg("Best on the earlier games"), x == chosen.get(keys[0])
    if is_marked.any():
        traces.append(points(x[is_marked], y[is_marked], name, Marker(REFORM, 13)))
    return figure(study.title, traces, labels[0], label, category_axes="" if numeric else "x")
