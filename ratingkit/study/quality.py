"""Which rules forecast better."""

from datetime import date, timedelta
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
from ratingkit.study.intervals import ALPHA, clustered_mean
from ratingkit.study.result import NO_ESTIMATE, Estimate, Spec, Study, sentences
from ratingkit.study.traces import Marker, by_book, figure, points, with_intervals
from ratingkit.text.headings import register_headings
from ratingkit.text.language import Message, Text, counted, msg

NO_FORECASTS = msg("There are no forecasts to score: these rules make none, or rate none of the chosen games.")
SETTLING = msg("The first players began with no rating, so ratings may still be settling.")
ERROR_AXIS = msg("Change of the forecasts' error, %, with its interval (left is better)")

register_headings(
    error_change=msg("Change of error, %"), early=msg("In the earlier games"), late=msg("In the latest 30% of games")
)


def log_losses(run: Run, rows: Flags) -> Floats:
    """Return each game's log loss, which findings call the forecast's error."""
    p = run.marks.forecast[rows].clip(FORECAST_CLIP, 1 - FORECAST_CLIP)
    score = run.schedule.pairings.result[rows]
    losses: Floats = -(score * np.log(p) + (1 - score) * np.log(1 - p))
    return losses


def mean_losses(run: Run, rows: Flags) -> dict[str, float]:
    """Return the mean log loss and the Brier score of the masked games, or NaN if there are none."""
    if not rows.any():
        return {"log_loss": np.nan, "brier": np.nan}
    residuals = run.schedule.pairings.result[rows] - run.marks.forecast[rows].clip(FORECAST_CLIP, 1 - FORECAST_CLIP)
    return {"log_loss": float(log_losses(run, rows).mean()), "brier": float((residuals**2).mean())}


class ErrorChange(NamedTuple):
    """The change in the forecasts' error, in percent: over all the games, the earlier ones and the latest ones."""

    whole: Estimate
    early: Estimate
    late: Estimate


def error_change(games: Games, old: Run, new: Run, alpha: float = ALPHA) -> ErrorChange:
    """Estimate how the log loss on these games changes from the old run to the new one."""
    before = log_losses(old, games.rows)
    events = games.events
    late = games.late
    change = log_losses(new, games.rows) - before

    def change_in(part: Flags) -> Estimate:
        if not part.any():
            return NO_ESTIMATE
        return clustered_mean(change[part], events[part], alpha).times(100 / before[part].mean())

    return ErrorChange(change_in(np.ones_like(late)), change_in(~late), change_in(late))


def describe_error_change(change: Estimate) -> Message:
    """Describe a change in the forecasts' error, as the end of a sentence.

    >>> describe_error_change(Estimate(-0.6, -0.8, -0.4))
    "the forecasts' error falls by 0.6% (0.4 to 0.8)"
    """
    if np.isnan(change.low):
        return msg("there are too few games to tell")
    if not any(change):
        return msg("the forecasts' error stays the same")
    # The end nearer zero must not print as zero.
    size = min(abs(change.low), abs(change.high)) if change.clear else change.high - change.low
    decimals = int(np.clip(np.ceil(-np.log10(size or 1)), 1, 3))
    shown = change.times(-1) if change.high < 0 else change
    spec = f"{'' if change.clear else '+'}.{decimals}f"
    value, low, high = (Message(f"{{figure:{spec}}}", {"figure": figure}) for figure in shown)
    if change.high < 0:
        return msg("the forecasts' error falls by {value}% ({low} to {high})", value=value, low=low, high=high)
    if change.low > 0:
        return msg("the forecasts' error rises by {value}% ({low} to {high})", value=value, low=low, high=high)
    return msg("the forecasts' error changes by {value}% ({low} to {high})", value=value, low=low, high=high)


def reform_day(old: RuleBook, new: RuleBook) -> date | None:
    """Return the day from which two books differ, or None if they always or never do."""
    days = new.differences(old)["effective"]
    return min(days) if len(days) and days.notna().all() else None


class _Verdict(NamedTuple):
    """The effect of one reform on the forecasts: its table row, its finding, the estimate quoted and the games used."""

    row: dict[str, float]
    finding: Message
    estimate: Estimate | None
    games: Games


def quality(
    *runs: Run, list: str | None = None, since: Day | None = None, until: Day | None = None, warm_up: float = WARM_UP
) -> Study:
    """Score the forecasts of several runs on the games that all of them forecast, and compare each with the first.

    A dated reform is scored from its day, and a tuned one on the games that the tuning did not see.

    Args:
        *runs: Replays of the same results. The first is under the current rules.
        list, since, until, warm_up: Which games to look at: see "Which games" in docs/studies.md.

    Returns:
        A `Study` with a row for each run: its log loss, its Brier score and its `error_change` in percent.

    >>> import ratingkit as rk
    >>> run = rk.replay(rk.sample("hand"), "elo")
    >>> rk.quality(run).table.columns.tolist()
    ['book', 'games', 'log_loss', 'brier']
    """
    if not runs or any(len(run.history.games) != len(runs[0].history.games) for run in runs):
        raise InputError(msg("Give one or more runs of the same results."))
    games = scored_games(runs, Window(list, since, until, warm_up))
    labels = distinct_labels(run.book for run in runs)
    verdicts = [_verdict(games, run, label) for run, label in zip(runs[1:], labels[1:], strict=True)]
    if verdicts:
        games = max((verdict.games for verdict in verdicts), key=len)
    first = {"games": len(games), **mean_losses(runs[0], games.rows)}
    table = pd.DataFrame([first, *(verdict.row for verdict in verdicts)])
    table.insert(0, "book", labels)
    title = msg("Which rules forecast better?")
    if not verdicts:
        return games.with_scope(Study(title, _describe_against_coin(len(games), first["log_loss"]), table))
    best = min(verdicts, key=_sort_key)
    clear = best.estimate is not None and best.estimate.clear
    return games.with_scope(Study(title, best.finding, table, draw=_chart, clear=clear, estimate=best.estimate))


def _sort_key(verdict: _Verdict) -> tuple[bool, float]:
    """Sort a reform that clearly forecasts better first, and one with no games last."""
    if verdict.estimate is None:
        return True, np.inf
    return not verdict.estimate.high < 0, verdict.estimate.value


def _describe_against_coin(games: int, loss: float) -> Message:
    """Describe a log loss as a percentage of that of tossing a coin."""
    if not games:
        return NO_FORECASTS
    return counted(
        "On {n:,} game, the forecasts' error is {share:.1f}% of a tossed coin's.",
        "On {n:,} games, the forecasts' error is {share:.1f}% of a tossed coin's.",
        games,
        share=100 * loss / np.log(2),
    )


def _verdict(scored: Games, run: Run, label: Text) -> _Verdict:
    """Compare one reform's forecasts with those of the current rules."""
    games, reason = _fair_games(scored, run.book)
    row = {"games": len(games), **mean_losses(run, games.rows)}
    if not len(games):
        finding = sentences(reason, msg("There are no such games to score.")) if len(scored) else NO_FORECASTS
        return _Verdict(row | dict.fromkeys(("error_change", "low", "high"), np.nan), finding, None, games)
    old = scored.runs[0]
    change = error_change(games, old, run, ALPHA / (len(scored.runs) - 1))
    loss_change = change.whole.times(log_losses(old, games.rows).mean() / 100)
    row |= dict(zip(("error_change", "low", "high"), change.whole, strict=True))
    row |= {"early": change.early.value, "late": change.late.value}
    row |= dict(zip(("loss_change", "loss_low", "loss_high"), loss_change, strict=True))
    claim, estimate = _claim(change, label, games.settling)
    caveat = _settling_caveat(change) if games.settling and any(change.whole) else None
    return _Verdict(row, sentences(claim, reason, caveat), estimate, games)


def _fair_games(games: Games, book: RuleBook) -> tuple[Games, Message | None]:
    """Return the games on which a reform can be judged, and the reason if some are left out."""
    begins = reform_day(games.runs[0].book, book)
    fitted = book.fitted_until
    if fitted and (begins is None or begins <= fitted) and games.runs[0].history.dated:
        begins = fitted + timedelta(1)
        reason = msg("The values were chosen on the games up to {day}, so only later games count.", day=fitted)
    elif begins:
        reason = msg("The reform begins on {day}, so only the games from that day count.", day=begins)
    else:
        return games, None
    return games.only(games.runs[0].history.days[games.rows] >= day_number(begins)), reason


def _claim(change: ErrorChange, label: Text, settling: bool) -> tuple[Message, Estimate]:
    """Say whether a reform forecasts better or worse, and return the estimate that supports the claim.

    A gain has to hold on the latest games too, which no tuning sees. While ratings settle, so does a loss.
    """
    whole, late = change.whole, change.late
    if not whole.clear:
        return msg(
            "There is no clear difference in forecasts: with “{book}”, {change}.",
            book=label,
            change=describe_error_change(whole),
        ), whole
    if whole.high < 0 and late.high < 0:
        return msg("“{book}” forecasts better: {change}.", book=label, change=describe_error_change(whole)), whole
    if whole.low > 0 and (late.low > 0 or not settling):
        return msg("“{book}” forecasts worse: {change}.", book=label, change=describe_error_change(whole)), whole
    finding = msg(
        "There is no clear difference in forecasts that lasts: with “{book}”, over all the games {whole}, "
        "but on the latest 30% of them {late}.",
        book=label,
        whole=describe_error_change(whole),
        late=describe_error_change(late),
    )
    return finding, Estimate(whole.value, min(whole.low, late.low, 0), max(whole.high, late.high, 0))


def _settling_caveat(change: ErrorChange) -> Message:
    """Warn that ratings may still be settling, giving the earlier and the latest games separately."""
    if np.isnan(change.early.value):
        return SETTLING
    detail = msg(
        "That favours rules which move ratings faster, for a time. "
        "The error changes by {early:+.2f}% in the earlier games, and by {late:+.2f}% in the latest.",
        early=change.early.value,
        late=change.late.value,
    )
    return sentences(SETTLING, detail)


def _chart(study: Study) -> Spec:
    table = study.table.copy()
    table.loc[0, ["error_change", "low", "high"]] = 0
    traces = []
    for name, colour, part in by_book(table):
        dot = points(part["error_change"], [name], name, Marker(colour, 12)) | {"showlegend": False}
        traces.append(with_intervals(dot, part["error_change"], part["low"], part["high"], "x"))
    return figure(study.title, traces, ERROR_AXIS, "", category_axes="y", height=200 + 35 * len(table))
