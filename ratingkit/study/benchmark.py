"""How much better the rules could be: a statistical model of the same results, as a yardstick."""

from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property

import numpy as np
import pandas as pd

from ratingkit.days import Day
from ratingkit.engine.run import Book, Run, replay_with
from ratingkit.errors import InputError
from ratingkit.history import History
from ratingkit.kernel import Floats
from ratingkit.study.games import WARM_UP, Games, Window, played_rows, scored_games
from ratingkit.study.losses import log_loss, loss_change
from ratingkit.study.quality import ERROR_AXIS, LEAST_CHANGE, NO_FORECASTS
from ratingkit.study.result import Estimate, Spec, Study
from ratingkit.study.traces import REFORM, Marker, figure, points, with_intervals
from ratingkit.study.work import Progress
from ratingkit.study.yardstick.evidence import evidence_of
from ratingkit.study.yardstick.fitting import Model, fit_model
from ratingkit.study.yardstick.order import order_study
from ratingkit.text.language import Message, msg

LEAST_GAMES = 1000
"""The fewest played games that the model can be fitted to."""


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Benchmark(Study):  # type: ignore[misc]
    """The study that `benchmark` returns.

    Attributes:
        estimate, low, high: The change of log loss from the book to the model on the latest 30% of games, in
            percent. It is negative if the model is better.
        forecasts: The first player's expected score for each row of the games, or NaN for a row that is not scored.
        players: The leading active players: player, strength, error, rank, rank_low and rank_high.
        order: The study of how sure the order at the top is. Its table is `players`.

    >>> import ratingkit as rk
    >>> rk.benchmark(rk.sample("club"), "elo").players.columns.tolist()
    ['player', 'strength', 'error', 'rank', 'rank_low', 'rank_high']
    """

    forecasts: Floats
    _games: Games
    _model: Model

    @cached_property
    def order(self) -> Study:
        return order_study(self._games, self._model)

    @property
    def players(self) -> pd.DataFrame:
        return self.order.table


def benchmark(
    history: History, book: Book, *, by: str | None = None, advantage: bool | None = None,
    list: str | None = None, since: Day | None = None, until: Day | None = None, warm_up: float = WARM_UP,
    progress: Progress | None = None,
) -> Benchmark:  # fmt: skip
    """Fit a statistical model to the earlier games, and see how much better than the book it forecasts the latest 30%.

    The model is a yardstick, and not a rating list to adopt. It needs 1,000 played games.

    Args:
        history: The results.
        book: The current rules.
        by: A column of the games, such as the surface. Each player gets an extra strength for each of its values.
        advantage: Whether the first player has home ground or White. By default the files and the book say.
        list, since, until, warm_up: Which games to look at: see "Which games" in docs/studies.md.
        progress: Called with (done, total). It may raise `Cancelled` to stop the work.

    Returns:
        A `Benchmark`, with the change of log loss, the model's forecasts, and its leading players.

    >>> import ratingkit as rk
    >>> rk.benchmark(rk.sample("club"), "elo").high < 0
    True
    """
    run = replay_with(history, book, until, marks=True, ratings=True)
    return benchmark_of(run, Window(list, since, until, warm_up), by=by, advantage=advantage, progress=progress)


def benchmark_of(
    run: Run, window: Window, *, by: str | None = None, advantage: bool | None = None, progress: Progress | None = None
) -> Benchmark:
    """`benchmark`, for a caller that already has a run."""
    from scipy import special

    games = scored_games([run], window)
    span = games.span
    rows = played_rows(run.schedule, span._replace(start=0))
    earlier = played_rows(run.schedule, span._replace(start=0, end=span.late))
    if rows.sum() < LEAST_GAMES:
        problem = msg(
            "The statistical model needs {least:,} played games, and these results have {count:,}.",
            least=LEAST_GAMES,
            count=rows.sum(),
        )
        raise InputError(problem)
    games = games.only(games.late)
    if not len(games):
        raise InputError(NO_FORECASTS)
    evidence = evidence_of(run, rows, earlier, by, advantage)
    model = fit_model(evidence, int(rows[: span.start].sum()), int(earlier.sum()), progress)
    forecasts = np.full(len(rows), np.nan)
    forecasts[games.rows] = special.expit(model.state.odds[games.rows[rows]])

    results = run.schedule.pairings.result[games.rows]
    before, after = (log_loss(expected[games.rows], results) for expected in (run.marks.forecast, forecasts))
    change = loss_change(before, after, games.events)
    table = {
        "book": [run.book.label, msg("Statistical model")],
        "games": len(games),
        "log_loss": [before.mean(), after.mean()],
        "error_change": [np.nan, change.value],
        "low": [np.nan, change.low],
        "high": [np.nan, change.high],
    }
    study = Benchmark(
        msg("How much better could the rules be?"),
        _describe(change, games.scope.since),
        pd.DataFrame(table),
        draw=_chart,
        clear=change.clear and abs(change.value) > LEAST_CHANGE,
        estimate=change,
        forecasts=forecasts,
        _games=replace(games, rows=rows),
        _model=model,
    )
    return games.with_scope(study)


def _describe(change: Estimate, since: date | None) -> Message:
    gain = -change.value
    if gain <= LEAST_CHANGE:
        return msg("Even a statistical model predicts recent games no better than these rules.")
    if change.clear and since:
        return msg(
            "On the games since {day}, a statistical model predicts {gain:.1f}% better than these rules.",
            day=since,
            gain=gain,
        )
    if change.clear:
        return msg("A statistical model predicts recent games {gain:.1f}% better than these rules.", gain=gain)
    return msg(
        "A statistical model is not clearly better than these rules. "
        "It predicts recent games {gain:.1f}% better, but that could be chance.",
        gain=gain,
    )


def _chart(study: Study) -> Spec:
    model = study.table[1:]
    dot = points(model["error_change"], model["book"], "", Marker(REFORM, 14))
    trace = with_intervals(dot, model["error_change"], model["low"], model["high"], "x")
    chart = figure(study.title, [trace], ERROR_AXIS, "", category_axes="y", height=220)
    chart["layout"]["xaxis"]["rangemode"] = "tozero"
    return chart
