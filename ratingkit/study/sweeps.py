"""Which K: many variants of a book, scored by their forecasts."""

import math
from collections.abc import Iterable, Sequence
from concurrent.futures import Executor
from functools import partial
from itertools import islice, product
from typing import Any

import numpy as np
import pandas as pd

from ratingkit.books.elo import sweep as elo_sweep
from ratingkit.books.elo.replay import Elo
from ratingkit.days import Day, day_number, parse_day
from ratingkit.engine import journal
from ratingkit.engine.run import Book, Run, replayed
from ratingkit.engine.study import Study
from ratingkit.errors import InputError
from ratingkit.history import History, as_history
from ratingkit.history.results import PLAYED
from ratingkit.rules import RuleBook, load_rules, shown
from ratingkit.study.forecasts import NO_FORECASTS, losses, mean_losses, paired_interval, scored_from, scored_rows
from ratingkit.study.work import CORES, Progress, each
from ratingkit.text.language import Message, msg

MOST_VARIANTS = 10_000
_LANES = 32
"""Variants in one pass of the fast loop: enough to fill the vector units, few enough to stay in the cache."""


def sweep(
    history: History, book: Book, *, on: Day | None = None, warm_up: float = 0,
    executor: Executor | None = None, progress: Progress | None = None, **keys: Iterable[Any],
) -> pd.DataFrame:  # fmt: skip
    """A row for each combination of the keys' values: log_loss, brier, jump (mean movement a game) and games.

    >>> import ratingkit as rk
    >>> rk.sweep(rk.sample("hand"), "elo", k=[10, 20]).columns.tolist()
    ['k', 'log_loss', 'brier', 'jump', 'games']
    """
    history, book = as_history(history), load_rules(book)
    choices = [
        [*islice(v, MOST_VARIANTS + 1)] if isinstance(v, Iterable) and not isinstance(v, str) else [v]
        for v in keys.values()
    ]
    if not keys or not 0 < math.prod(map(len, choices)) <= MOST_VARIANTS:
        raise InputError(msg("Give a key and its values, such as k=range(10, 41): up to 10,000 variants in all."))
    books = [book.amend(**dict(zip(keys, values, strict=True))) for values in product(*choices)]
    fast = set(keys) <= set(elo_sweep.KEYS) and elo_sweep.is_plain(book) and not history.teams
    if fast and not Elo(history, book).decisions and not history.own_rules:
        size, task = _LANES, partial(_fast_rows, history, on, warm_up)
    else:
        # An executor may have to send the history with each part, so it gets few parts.
        size, task = math.ceil(len(books) / (4 * CORES)) if executor else 1, partial(_rows, history, on, warm_up)
        if not executor:
            replayed(history, books[0], on)  # fills the history's cache once, and not in every thread
    parts = each(task, [books[start : start + size] for start in range(0, len(books), size)], executor, progress)
    table = pd.DataFrame([{key: variant[key] for key in keys} for variant in books])
    table = pd.concat([table, pd.DataFrame([row for part in parts for row in part])], axis=1)
    table.attrs["sweep"] = {key: (book.rules[key].label, book[key]) for key in keys}
    return table


def _rows(history: History, on: Day | None, warm_up: float, books: Sequence[RuleBook]) -> list[dict[str, float]]:
    rows = []
    for book in books:
        run = replayed(history, book, on, marks=True)
        scored, rated = scored_rows([run], warm_up), int((run.marks.status == journal.RATED).sum())
        rows.append(
            {**mean_losses(run, scored), "jump": run.marks.moved[0] / (2 * rated or np.nan), "games": int(scored.sum())}
        )
    return rows


def _fast_rows(history: History, on: Day | None, warm_up: float, books: Sequence[RuleBook]) -> list[dict[str, float]]:
    engine = Elo(history, books[0])
    if on is not None:
        engine.need_dates()
    end = len(history.games) if on is None else engine.rows_until(2 * day_number(parse_day(on)) + 1)
    start, played = scored_from(history, warm_up, end), history.outcomes[:end] == PLAYED
    games = int(played[start:].sum())
    sums = elo_sweep.sweep_plain(engine, books, start, end) / [
        [games or np.nan],
        [games or np.nan],
        [2 * played.sum() or np.nan],
    ]
    return [{"log_loss": loss, "brier": brier, "jump": jump, "games": games} for loss, brier, jump in sums.T]


def sweep_study(table: pd.DataFrame) -> Study:
    """A sweep's table with its title and finding."""
    keys = table.attrs["sweep"]
    title = msg("Forecast quality by {keys}", keys=list(keys))
    if table["log_loss"].isna().all():
        return Study(
            "sweep",
            title,
            NO_FORECASTS,
            table,
            keys,
        )
    best = table.loc[[table["log_loss"].idxmin()]].to_dict("records")[0]
    finding = msg(
        "{values} forecasts best (log loss {loss:.4f}); a game then moves a rating by {jump:.1f} on average.",
        values=_setting({key: best[key] for key in keys}),
        loss=best["log_loss"],
        jump=best["jump"],
    )
    return Study("sweep", title, finding, table, keys)


def jump_study(table: pd.DataFrame) -> Study:
    """A sweep's table, for how much ratings jump."""
    finding = msg(
        "A game moves a rating by {low:.1f} to {high:.1f} on average, across these settings.",
        low=table["jump"].min(),
        high=table["jump"].max(),
    )
    return Study(
        "sweep", msg("How much ratings jump"), finding, table.drop(columns=["log_loss", "brier"]), table.attrs["sweep"]
    )


def _setting(values: dict[str, Any]) -> list[Message]:
    return [Message("{key} = {value}", {"key": key, "value": shown(value)}) for key, value in values.items()]


def tune(
    history: History,
    book: Book,
    *keys: str,
    held_out: float = 0.3,
    warm_up: float = 0.1,
    progress: Progress | None = None,
) -> Study:
    """Choose numeric keys on the earlier games, and report on the later share `held_out`, which the choice never saw.

    The tuned book is `facts["book"]`.
    """
    from scipy import optimize

    history, book, keys = as_history(history), load_rules(book), keys or ("k",)
    rules = [book.rule(key) for key in keys]
    if not all(rule.range for rule in rules) or not 0 < held_out < 1 - warm_up:
        raise InputError(
            msg("Tuning needs keys that are numbers, and shares of warm-up and held-out games that add up to under 1.")
        )
    ranges = np.array([rule.range for rule in rules])
    current = replayed(history, book, None, marks=True)
    later = scored_rows([current], 1 - held_out)
    earlier = scored_rows([current], warm_up) & ~later
    if not earlier.any() or not later.any():
        raise InputError(NO_FORECASTS)
    budget, tried = 60 * len(keys), list[float]()

    def amended(shares: Any) -> RuleBook:
        values = ranges[:, 0] + shares * (ranges[:, 1] - ranges[:, 0])
        steps = [rule.step or 1 for rule in rules]
        return book.amend(
            **{
                key: round(round(v / min(step, 1)) * min(step, 1), 6)
                for key, v, step in zip(keys, values, steps, strict=True)
            }
        )

    def loss(shares: Any) -> float:
        if progress:
            progress(min(len(tried), budget), budget)
        run = replayed(history, amended(shares), None, marks=True)
        tried.append(mean_losses(run, earlier & ~np.isnan(run.marks.forecast))["log_loss"])
        return tried[-1]

    options = {"maxfev": budget, "xtol": 0.005, "ftol": 1e-5}
    found = optimize.minimize(
        loss, np.full(len(keys), 0.4), method="Powell", bounds=[(0, 1)] * len(keys), options=options
    )
    return _held_out(current, replayed(history, amended(found.x), None, marks=True), keys, earlier, later)


def _held_out(current: Run, tuned: Run, keys: Sequence[str], earlier: Any, later: Any) -> Study:
    earlier, later = (rows & ~np.isnan(tuned.marks.forecast) for rows in (earlier, later))
    table = pd.DataFrame(
        {"book": run.book.label, "part": part, "games": int(rows.sum()), **mean_losses(run, rows)}
        for part, rows in ((msg("earlier, to choose"), earlier), (msg("later, to check"), later))
        for run in (current, tuned)
    )
    low, high = paired_interval(
        losses(tuned, later)[0] - losses(current, later)[0], current.history.events.of_row[later]
    )
    verdict = msg("better") if high < 0 else msg("worse") if low > 0 else msg("no clear difference")
    finding = msg(
        "The earlier games choose {values}. "
        "On the later ones, log loss goes from {before:.4f} to {after:.4f}: {verdict}.",
        values=_setting({key: tuned.book[key] for key in keys}),
        before=table["log_loss"][2],
        after=table["log_loss"][3],
        verdict=verdict,
    )
    return Study(
        "tuning",
        msg("Tuned on earlier games, checked on later ones"),
        finding,
        table,
        {"book": tuned.book, "low": low, "high": high},
    )
