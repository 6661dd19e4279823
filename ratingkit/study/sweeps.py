"""Which K: many variants of a book, scored by their forecasts, and the best one checked on later games."""

import math
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from datetime import date
from functools import partial
from itertools import islice, product

import numpy as np
import pandas as pd

from ratingkit.days import NEVER, Day, day_number, parse_day
from ratingkit.engine import journal
from ratingkit.engine.run import Book, Run, replayed
from ratingkit.engine.schedule import schedule_of
from ratingkit.engine.systems import Sweep, system_of
from ratingkit.errors import InputError
from ratingkit.expressions.program import Value
from ratingkit.history import History
from ratingkit.history.outcomes import PLAYED
from ratingkit.io.reading import as_history
from ratingkit.kernel import Floats
from ratingkit.rules import RuleBook, load_rules, shown
from ratingkit.rules.rule import Rule
from ratingkit.study.games import LATEST, WARM_UP, Games, Span, Window, played_rows, scope_of, scored_games, span_of
from ratingkit.study.quality import ERROR_AXIS, NO_FORECASTS, SETTLING, error_change, in_words, log_losses, mean_losses
from ratingkit.study.result import Scope, Study, list_named, sentences
from ratingkit.study.traces import CURRENT, GREY, REFORM, Spec, draws, figure, heatmap, line, points, with_intervals
from ratingkit.study.work import CORES, Progress, each
from ratingkit.text.headings import heading
from ratingkit.text.language import Message, msg

MOST_VARIANTS = 10_000
_LANES = 32
"""Variants in one pass of the fast loop: enough to fill the vector units, few enough to stay in the cache."""
_HOPELESS = 10.0
"""A log loss above any real one, for values under which the games cannot be rated."""
Row = dict[str, float]


def sweep(
    history: History, book: Book, *, on: Day | None = None,
    list: str | None = None, since: Day | None = None, until: Day | None = None, warm_up: float = WARM_UP,
    executor: Executor | None = None, progress: Progress | None = None, **keys: object,
) -> pd.DataFrame:  # fmt: skip
    """A row for each combination of the keys' values: log_loss, brier, jump (mean movement a game) and games.

    >>> import ratingkit as rk
    >>> rk.sweep(rk.sample("hand"), "elo", k=[10, 20]).columns.tolist()
    ['k', 'log_loss', 'brier', 'jump', 'games']
    """
    history, book, window = as_history(history), load_rules(book), Window(list, since, until, warm_up)
    books, on = _variants(book, keys), until if on is None else on
    schedule = schedule_of(history, book)
    span = span_of(schedule, window, NEVER if on is None else day_number(parse_day(on)))
    fast, plain = system_of(book).sweep, len(schedule.lists.names) == 1 and (history.dated or on is None)
    if fast and plain and fast.fits(history, book, [*keys]):
        size, task = _LANES, partial(_fast_rows, fast, history, span)
    else:
        # An executor may have to send the history with each part, so it gets few parts.
        size, task = math.ceil(len(books) / (4 * CORES)) if executor else 1, partial(_rows, history, on, window)
        if not executor:
            replayed(history, books[0], on)  # fills the history's cache once, and not in every thread
    parts = each(task, [books[start : start + size] for start in range(0, len(books), size)], executor, progress)
    table = pd.DataFrame([{key: variant[key] for key in keys} for variant in books])
    table = pd.concat([table, pd.DataFrame([row for part in parts for row in part])], axis=1)
    table.attrs["sweep"] = {key: (book.rule(key).title.template, book[key]) for key in keys}
    scope = scope_of(schedule, [book], played_rows(schedule, span), schedule.lists.names[span.list])
    # As plain text, since pandas writes a table's attributes into Parquet as JSON.
    table.attrs["scope"] = str(scope.results), str(book.label), scope.list, [str(day or "") for day in scope[3:5]]
    return table


def _variants(book: RuleBook, keys: Mapping[str, object]) -> list[RuleBook]:
    choices = [
        [*islice(values, MOST_VARIANTS + 1)]
        if isinstance(values, Iterable) and not isinstance(values, str)
        else [values]
        for values in keys.values()
    ]
    if not keys or not 0 < math.prod(map(len, choices)) <= MOST_VARIANTS:
        raise InputError(msg("Give a key and its values, such as k=range(10, 41): up to 10,000 variants in all."))
    return [book.amend(None, **dict(zip(keys, values, strict=True))) for values in product(*choices)]


def _rows(history: History, on: Day | None, window: Window, books: Sequence[RuleBook]) -> list[Row]:
    rows = []
    for book in books:
        run = replayed(history, book, on, marks=True)
        games, rated = scored_games([run], window), np.count_nonzero(run.marks.status == journal.RATED)
        jump = run.marks.moved[0] / (2 * rated or np.nan)
        rows.append({**mean_losses(run, games.rows), "jump": jump, "games": len(games)})
    return rows


def _fast_rows(fast: Sweep, history: History, span: Span, books: Sequence[RuleBook]) -> list[Row]:
    played = history.outcomes[: span.end] == PLAYED
    games, sides = int(played[span.start :].sum()), 2 * played.sum()
    losses, briers, moved = fast.sums(history, books, span.start, span.end)
    means = zip(losses / (games or np.nan), briers / (games or np.nan), moved / (sides or np.nan), strict=True)
    return [{"log_loss": loss, "brier": brier, "jump": jump, "games": games} for loss, brier, jump in means]


def best_values(table: pd.DataFrame) -> dict[str, Value]:
    """The values of a sweep's row with the least log loss. It is an error if there is no best."""
    losses = table["log_loss"].dropna()
    if losses.empty:
        raise InputError(NO_FORECASTS)
    if len(losses) > 1 and np.ptp(losses) < 1e-12:
        raise InputError(msg("All these values give the same forecasts, so none is best."))
    best = table.loc[[losses.idxmin()]].to_dict("records")[0]
    return {key: None if best[key] != best[key] else best[key] for key in table.attrs["sweep"]}


def _setting(rules: Mapping[str, Rule], values: Mapping[str, object]) -> Message:
    parts = [rules[key].setting(rules[key].checked(value)) for key, value in values.items()]
    return Message("{parts}", {"parts": parts})


def _as_study(table: pd.DataFrame, title: Message, finding: Message, measure: str) -> Study:
    results, rules, name, days = table.attrs["scope"]
    since, until = (date.fromisoformat(day) if day else None for day in days)
    scope = Scope(results, (rules,), name, since, until, int(np.max(table["games"].to_numpy(), initial=0)))
    finding = sentences(finding, list_named(name) if name else None)
    return Study("sweep", title, finding, table, {"keys": table.attrs["sweep"], "measure": measure}, scope=scope)


def sweep_study(table: pd.DataFrame) -> Study:
    """A sweep's table with its title and finding. It is never `clear`: its best row was picked on these games."""
    labels = {key: label for key, (label, _) in table.attrs["sweep"].items()}
    title = msg("Forecast quality by {keys}", keys=[Message(label) for label in labels.values()])
    try:
        values = best_values(table)
    except InputError as no_best:
        return _as_study(table, title, no_best.problems[0], "log_loss" if table["log_loss"].notna().any() else "jump")
    finding = msg(
        "Of the values tried, {values} has the least error, and a game then moves a rating by {jump:.1f} on average. "
        "It was picked on these same games, so only tuning, which checks on later games, can show that it is better.",
        values=[Rule(key=key, label=labels[key], value=None).setting(value) for key, value in values.items()],
        jump=table["jump"].iloc[int(np.nanargmin(table["log_loss"]))],
    )
    return _as_study(table, title, finding, "log_loss")


def jump_study(table: pd.DataFrame) -> Study:
    """A sweep's table, for how much ratings jump."""
    finding = msg(
        "A game moves a rating by {low:.1f} to {high:.1f} on average, across these settings.",
        low=table["jump"].min(),
        high=table["jump"].max(),
    )
    return _as_study(table.drop(columns=["log_loss", "brier"]), msg("How much ratings jump"), finding, "jump")


def tune(
    history: History, book: Book, *keys: str, held_out: float = LATEST,
    list: str | None = None, since: Day | None = None, until: Day | None = None, warm_up: float = WARM_UP,
    progress: Progress | None = None,
) -> Study:  # fmt: skip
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
    split = span_of(games.schedule, Window(list, None, until, 1 - held_out), current.engine.on).start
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


def _checked(games: Games, tuned: Run, values: Mapping[str, float]) -> Study:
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
    facts = {"book": book, "values": values, "low": later.low, "high": later.high}
    return games.study(
        "tuning",
        msg("Tuned on earlier games, checked on later ones"),
        sentences(finding, SETTLING if games.settling else None),
        pd.DataFrame(rows),
        facts,
        clear=later.clear,
        estimate=later,
    )


@draws("sweep")
def _sweep_chart(study: Study) -> Spec:
    known, measure, table = study.facts["keys"], study.facts["measure"], study.table
    keys, labels = [*known], [Message(label) for label, _ in known.values()]
    label = msg("Log loss (lower is better)") if measure == "log_loss" else msg("Mean jump, points a game")
    table = table.assign(**{key: table[key].map(shown).map(str) for key in keys if table[key].dtype.kind not in "iuf"})
    if len(keys) > 1:
        grid = table.pivot_table(index=keys[1], columns=keys[0], values=measure, aggfunc="min")
        return figure(study.title, [heatmap(grid, label, signed=False)], labels[0], labels[1], height=440)
    x, y, now = table[keys[0]], table[measure], known[keys[0]][1]
    numeric = x.dtype.kind in "iuf"
    traces = [line(x, y, heading(measure), GREY) if numeric else points(x, y, heading(measure), GREY, size=10)]
    marked = [(msg("Current"), CURRENT, x == (now if numeric else str(shown(now))))]
    if measure == "log_loss" and y.nunique() > 1:
        marked.append((msg("Least error"), REFORM, y == y.min()))
    traces += [points(x[rows], y[rows], name, colour, size=13) for name, colour, rows in marked if rows.any()]
    return figure(study.title, traces, labels[0], label, names="" if numeric else "x")


@draws("tuning")
def _tuning_chart(study: Study) -> Spec:
    tuned = study.table[1::2]
    dots = points(tuned["error_change"], tuned["part"], "", REFORM, size=14)
    trace = with_intervals(dots, tuned["error_change"], tuned["low"], tuned["high"], "x")
    drawn = figure(study.title, [trace], ERROR_AXIS, "", names="y", height=260)
    drawn["layout"]["xaxis"]["rangemode"] = "tozero"
    return drawn
