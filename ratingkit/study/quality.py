"""Which rules predict better."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

import numpy as np
import pandas as pd

from ratingkit.days import Day, day_number
from ratingkit.engine.journal import FORECAST_CLIP
from ratingkit.engine.run import Run
from ratingkit.errors import InputError
from ratingkit.kernel import Flags, Floats
from ratingkit.rules import RuleBook
from ratingkit.study.games import WARM_UP, Games, Window, distinct_labels, scored_games
from ratingkit.study.intervals import ALPHA
from ratingkit.study.losses import log_loss, loss_change
from ratingkit.study.result import NO_ESTIMATE, Estimate, Spec, Study, sentences
from ratingkit.study.scales import names_winner_first
from ratingkit.study.traces import Marker, by_book, figure, points, with_intervals
from ratingkit.text.headings import register_headings
from ratingkit.text.language import Message, Text, counted, msg

NO_FORECASTS = msg(
    "There are no predictions to check. "
    "Either the rules make none, or no rated game was played between the chosen dates."
)
WINNER_FIRST = msg(
    "These games name the winner first, so the advantage of playing at home or with White cannot be checked."
)
SETTLING = msg("The earliest players had no starting ratings, so ratings may still be settling.")
ERROR_AXIS = msg("Change in the prediction error, %, with its likely range (left is better)")
LEAST_CHANGE = 0.1
"""A change of the prediction error under this many percent matters to nobody, however sure it is."""

register_headings(
    error_change=msg("Change in the prediction error, %"),
    early=msg("In the earlier games"),
    late=msg("In recent games"),
)


def log_losses(run: Run, rows: Flags) -> Floats:
    """Return each game's log loss, which findings call the prediction error."""
    return log_loss(run.marks.forecast[rows], run.schedule.pairings.result[rows])


def mean_losses(run: Run, rows: Flags) -> dict[str, float]:
    """Return the mean log loss and the Brier score of the masked games, or NaN if there are none."""
    if not rows.any():
        return {"log_loss": np.nan, "brier": np.nan}
    residuals = run.schedule.pairings.result[rows] - run.marks.forecast[rows].clip(FORECAST_CLIP, 1 - FORECAST_CLIP)
    return {"log_loss": float(log_losses(run, rows).mean()), "brier": float((residuals**2).mean())}


class ErrorChange(NamedTuple):
    """The change in the prediction error, in percent: over all the games, the earlier ones and the latest ones."""

    whole: Estimate
    early: Estimate
    late: Estimate


def error_change(games: Games, old: Run, new: Run, alpha: float = ALPHA) -> ErrorChange:
    """Estimate how the log loss on these games changes from the old run to the new one."""
    before, after = (log_losses(run, games.rows) for run in (old, new))
    events = games.events
    parts = np.ones(len(games), bool), ~games.late, games.late
    return ErrorChange(*(loss_change(before[part], after[part], events[part], alpha) for part in parts))


def quoted_change(study: Study) -> Estimate:
    """Return the change of error that a page or a verdict quotes, of a study from `quality` or `tune`.

    It is that of recent games if possible, since that is the same however the reform was arrived at.
    """
    recent: Estimate = study.facts.get("recent", NO_ESTIMATE)
    return recent if recent.clear else study.estimate or NO_ESTIMATE


def better_or_worse(percent: float) -> Message:
    """Word a change of the prediction error, so that every page prints the same digits for it.

    >>> [str(better_or_worse(percent)) for percent in (-1.26, 0.456, -0.04)]
    ['1.3% better', '0.46% worse', 'about the same']
    """
    if abs(percent) < LEAST_CHANGE:
        return msg("about the same")
    size = float(f"{abs(percent):.2g}")
    return msg("{size}% better", size=size) if percent < 0 else msg("{size}% worse", size=size)


def reform_day(old: RuleBook, new: RuleBook) -> date | None:
    """Return the day from which two books differ, or None if they always or never do."""
    days = new.differences(old)["effective"]
    return min(days) if len(days) and days.notna().all() else None


def exploits_order(current: Run, reform: RuleBook) -> bool:
    """Return whether a reform changes the first player's advantage, in results that name the winner first."""
    changed = set(reform.differences(current.book)["key"])
    return current.system.remedy_keys.advantage in changed and names_winner_first(current)


def quality(
    *runs: Run, list: str | None = None, since: Day | None = None, until: Day | None = None, warm_up: float = WARM_UP
) -> Study:
    """Score the forecasts of several runs on the games that all of them forecast, and compare each with the first.

    All are scored on the same games: from the day of every dated reform, and after those that any tuning saw.

    Args:
        *runs: Replays of the same results. The first is under the current rules.
        list, since, until, warm_up: Which games to look at: see "Which games" in docs/studies.md.

    Returns:
        A `Study` with a row for each run: its log loss, its Brier score and its `error_change` in percent.
        The finding is about the best reform. `estimate` is its change on all the scored games, and `facts["recent"]`
        that on the latest 30%, or on its own games if it begins later.

    >>> import ratingkit as rk
    >>> run = rk.replay(rk.sample("hand"), "elo")
    >>> rk.quality(run).table.columns.tolist()
    ['book', 'games', 'log_loss', 'brier']
    """
    if not runs or any(len(run.history.games) != len(runs[0].history.games) for run in runs):
        raise InputError(msg("Give one or more runs of the same results."))
    scored = scored_games(runs, Window(list, since, until, warm_up))
    labels = distinct_labels(run.book for run in runs)
    games, reason = _fair_games(scored, labels)
    table = pd.DataFrame({"book": labels, "games": len(games)})
    table = table.join(pd.DataFrame(mean_losses(run, games.rows) for run in runs))
    title = msg("Which rules predict better?")
    if len(runs) == 1:
        return games.with_scope(Study(title, _describe_against_coin(len(games), table["log_loss"][0]), table))
    if any(exploits_order(runs[0], run.book) for run in runs[1:]):
        return games.with_scope(Study(title, WINNER_FIRST, table[["book", "games"]], facts={"recent": NO_ESTIMATE}))
    changes = [error_change(games, runs[0], run, ALPHA / (len(runs) - 1)) for run in runs[1:]]
    table = table.join(pd.DataFrame([{}, *(_columns(change, table["log_loss"][0]) for change in changes)]))
    if not len(games):
        finding = sentences(reason, msg("There are no such games yet.")) if len(scored) else NO_FORECASTS
        return games.with_scope(Study(title, finding, table, draw=_chart, facts={"recent": NO_ESTIMATE}))
    claims = [_claim(change, games.settling) for change in changes]
    # A reform that clearly predicts better comes before one with a larger figure that may be chance.
    best = min(range(len(claims)), key=lambda number: (not claims[number].high < 0, claims[number].value))
    change = changes[best]
    caveat = sentences(SETTLING, msg("While they settle, rules that move ratings faster look better."))
    finding = sentences(
        _describe(change, claims[best], labels[best + 1]),
        reason,
        caveat if games.settling and any(change.whole) else None,
    )
    facts = {"recent": change.late}
    return games.with_scope(
        Study(title, finding, table, draw=_chart, facts=facts, clear=claims[best].clear, estimate=claims[best])
    )


def _describe_against_coin(games: int, loss: float) -> Message:
    """Describe a log loss as a percentage of that of tossing a coin."""
    if not games:
        return NO_FORECASTS
    return counted(
        "On {n:,} game, the prediction error is {share:.1f}% of what tossing a coin would give.",
        "On {n:,} games, the prediction error is {share:.1f}% of what tossing a coin would give.",
        games,
        share=100 * loss / np.log(2),
    )


def _columns(change: ErrorChange, old_loss: float) -> dict[str, float]:
    """Return a reform's part of the table: the change in percent, and then in log loss."""
    return {
        **dict(zip(("error_change", "low", "high"), change.whole, strict=True)),
        "early": change.early.value,
        "late": change.late.value,
        **dict(zip(("loss_change", "loss_low", "loss_high"), change.whole.times(old_loss / 100), strict=True)),
    }


def _fair_games(scored: Games, labels: Sequence[Text]) -> tuple[Games, Message | None]:
    """Return the games on which every reform can be judged, and the reason if some are left out."""
    current, *reforms = scored.runs
    days = current.history.days[scored.rows]
    limits: list[tuple[Flags, Message | None]] = [(np.ones(len(scored), bool), None)]
    for run, label in zip(reforms, labels[1:], strict=True):
        if begins := reform_day(current.book, run.book):
            reason = msg("Only the games from {day} count, since a reform begins then.", day=begins)
            limits.append((days >= day_number(begins), reason))
        if (fitted := run.book.fitted_until) and current.history.dated:
            reason = msg(
                "“{book}” was chosen on the games up to {day}, so only later games count.", book=label, day=fitted
            )
            # A tuning's split can fall within a day, whose later games it has then not seen.
            is_unseen = np.where(scored.late, days >= day_number(fitted), days > day_number(fitted))
            limits.append((is_unseen, reason))
    is_fair, strictest = min(reversed(limits), key=lambda limit: limit[0].sum())
    return scored.only(is_fair), strictest


def _claim(change: ErrorChange, settling: bool) -> Estimate:
    """Return the change on all the games, with an interval that takes in zero unless the change lasts.

    A gain has to hold on the latest games too, which no tuning sees. While ratings settle, so does a loss.
    """
    whole, late = change.whole, change.late
    lasts = late.high < 0 if whole.value < 0 else late.low > 0 or not settling
    if lasts or not whole.clear:
        return whole
    return Estimate(whole.value, min(whole.low, late.low, 0), max(whole.high, late.high, 0))


def _describe(change: ErrorChange, claim: Estimate, label: Text) -> Message:
    """Say how a reform predicts. Only a figure that is beyond chance is given."""
    whole, early, late = change
    if np.isnan(whole.low):
        return msg("There are too few games to tell whether “{book}” predicts better.", book=label)
    if not any(whole):
        return msg("“{book}” makes the same predictions.", book=label)
    words = {"book": label, "whole": better_or_worse(whole.value), "recent": better_or_worse(late.value)}
    if not whole.clear:
        on_recent = msg("But it would have predicted recent games {recent}.", **words)
        return sentences(
            msg("Over all these games, “{book}” makes no clear difference to predictions.", **words),
            on_recent if late.clear and abs(late.value) >= LEAST_CHANGE else None,
        )
    if late.clear and not np.isnan(early.value):
        return msg("“{book}” would have predicted these games {whole}, and recent games {recent}.", **words)
    return sentences(
        msg("“{book}” would have predicted these games {whole}.", **words),
        None if claim.clear else msg("On recent games there is no clear difference, so this may not last."),
    )


def _chart(study: Study) -> Spec:
    table = study.table.copy()
    table.loc[0, ["error_change", "low", "high"]] = 0
    traces = []
    for name, colour, part in by_book(table):
        dot = points(part["error_change"], [name], name, Marker(colour, 12)) | {"showlegend": False}
        traces.append(with_intervals(dot, part["error_change"], part["low"], part["high"], "x"))
    return figure(study.title, traces, ERROR_AXIS, "", category_axes="y", height=200 + 35 * len(table))
