"""Printed tables of expected scores, and the curves that they come from."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ratingkit import formulas
from ratingkit.engine.compiled import compile_book, expectation
from ratingkit.errors import InputError
from ratingkit.kernel import Floats
from ratingkit.rules import format_value, load_rules
from ratingkit.rules.rule import WIDEST_GAP
from ratingkit.study.result import Spec, Study, sentences
from ratingkit.study.traces import CURRENT, REFORM, bars, figure, line
from ratingkit.text.headings import heading
from ratingkit.text.language import Message, Text, msg

Curve = str | pd.DataFrame | Sequence[Sequence[float]] | Callable[[float], float]
"""What the rule `expectation` takes: a name, a table's rows, or a function of the gap."""
WIDTH_KEYS = {"logistic": "scale", "normal": "sigma", "linear": "linear_span"}
"""The rule that sets each curve's width."""
_USUAL_CURVES = (("normal", formulas.SIGMA), ("normal", 2000 / 7), ("logistic", 400), ("linear", 850))


def expected_percents(curve: Curve, gaps: ArrayLike, width: float | None = None) -> Floats:
    """Return the expected percentage at each gap, for a curve or a table. `width` is a curve's scale or σ."""
    book = load_rules("elo").amend(expectation=curve)
    if isinstance(curve, str) and curve in WIDTH_KEYS:
        book = book.amend(None, **{WIDTH_KEYS[curve]: width} if width else {})
        return np.asarray(100 * getattr(formulas, curve)(np.asarray(gaps, float), book[WIDTH_KEYS[curve]]))
    compiled = compile_book(book)
    rules = compiled.editions[0]
    shares = np.array([expectation(compiled, rules, rules.expectation, float(gap)) for gap in np.asarray(gaps)])
    return np.asarray(100 * shares.round(12))


def curve_name(curve: Curve, width: float | None = None) -> Text:
    name = format_value(load_rules("elo").rule("expectation").validate_value(curve))
    return Message("{name} ({width})", {"name": name, "width": round(width, 1)}) if width else name


def _round_to_step(values: Floats, step: float) -> Floats:
    """Round percentages to steps that are counted from 50."""
    rounded: Floats = (50 + formulas.half_up((values - 50) / step) * step).clip(0, 100).round(9)
    return rounded


def _step_of(values: Floats) -> float:
    """Return the step that a table is printed in. It is the commonest rise, so an edited row does not change it."""
    rises, counts = np.unique(np.diff(np.unique(values.round(9))).round(9), return_counts=True)
    return float(rises[counts.argmax()]) if len(rises) else 1.0


def make_table(curve: Curve = "normal", step: float = 1, *, width: float | None = None) -> pd.DataFrame:
    """Make a printable table of expected scores from a curve.

    Args:
        curve: A curve's name, or anything else that the rule `expectation` takes.
        step: The difference between rows, in percent.
        width: The curve's scale or σ, if it is not the usual one.

    Returns:
        A table of `gap_from` and `percent`, which can be used as a book's `expectation`.

    >>> make_table("normal", 5).head(2).to_numpy().tolist()
    [[0.0, 50.0], [18.0, 55.0]]
    """
    if not 0.01 <= step <= 50:
        raise InputError(msg("The step is a percentage from 0.01 to 50."))
    values = _round_to_step(expected_percents(curve, np.arange(WIDEST_GAP + 1), width), step)
    starts = np.flatnonzero(np.diff(values, prepend=-1))
    return pd.DataFrame({"gap_from": starts, "percent": values[starts]})


def table_against_curve(
    table: Curve, curve: Curve = "logistic", *, width: float | None = None, gaps: int = 900
) -> Study:
    """Compare a table of expected scores with a curve, gap by gap.

    Args:
        table: A table's name or rows.
        curve: A curve's name, or anything else that the rule `expectation` takes.
        width: The curve's scale or σ, if it is not the usual one.
        gaps: The number of gaps to compare, starting from 0.

    Returns:
        A `Study` with both percentages at each gap. `facts["differing"]` lists the gaps at which the table is not
        the curve rounded to the table's step, and `facts["furthest"]` is the gap at which they differ most.

    >>> table_against_curve(make_table("normal"), "normal").facts["differing"]
    []
    """
    all_gaps = np.arange(gaps)
    printed, smooth = expected_percents(table, all_gaps), expected_percents(curve, all_gaps, width)
    frame = pd.DataFrame({"gap": all_gaps, "table": printed, "curve": smooth, "difference": printed - smooth})
    differing = all_gaps[~np.isclose(printed, _round_to_step(smooth, _step_of(printed)))].tolist()
    furthest = int(np.abs(printed - smooth).argmax())
    finding = msg(
        "The table is furthest from the curve at a gap of {gap}, by {most:.2f}%. "
        "It differs from the rounded curve at {n} of {all} gaps.",
        gap=furthest,
        most=abs(frame["difference"][furthest]),
        n=len(differing),
        all=gaps,
    )
    facts = {"differing": differing, "furthest": furthest}
    names = curve_name(table), curve_name(curve, width)
    return Study(
        msg("The table against the curve"),
        finding,
        frame,
        draw=partial(_table_chart, names=names),
        facts=facts,
        clear=True,
    )


def table_origin(table: Curve, *, gaps: int = 900) -> Study:
    """Find which curve a table was rounded from, among the usual ones and the best-fitting width of each kind.

    Args:
        table: A table's name or rows.
        gaps: The number of gaps to compare, starting from 0.

    Returns:
        A `Study` with a row for each curve, the nearest first. `differing` counts the gaps at which the rounded
        curve is not the table.

    >>> int(table_origin(make_table("logistic")).table["differing"][0])
    0
    """
    from scipy import optimize

    all_gaps = np.arange(gaps)
    printed = expected_percents(table, all_gaps)
    step = _step_of(printed)
    candidates = list(_USUAL_CURVES)
    for curve in WIDTH_KEYS:
        fit = optimize.minimize_scalar(
            lambda width, name=curve: ((expected_percents(name, all_gaps, width) - printed) ** 2).sum(),
            bounds=(50, 3000),
        )
        candidates.append((curve, round(float(fit.x), 1)))
    rows = []
    for curve, width in candidates:
        smooth = expected_percents(curve, all_gaps, width)
        # A table may stop short of 100%, and then stays at its last row.
        rounded = np.minimum(_round_to_step(smooth, step), printed.max())
        rows.append(
            {
                "curve": curve_name(curve, width),
                "differing": int((~np.isclose(printed, rounded)).sum()),
                "furthest": np.abs(printed - smooth).max(),
            }
        )
    frame = pd.DataFrame(rows)
    frame = frame[~frame["curve"].astype("str").duplicated()].sort_values("differing", kind="stable", ignore_index=True)
    finding = msg(
        "The nearest curve is {curve}. Rounded to steps of {step}%, it differs from the table at {n} of {all} gaps.",
        curve=frame["curve"][0],
        step=step,
        n=frame["differing"][0],
        all=gaps,
    )
    clear = frame["differing"][0] <= gaps / 10
    if not clear:
        finding = sentences(msg("The table does not seem to come from any of these curves."), finding)
    return Study(msg("Which curve did the table come from?"), finding, frame, draw=_origin_chart, clear=bool(clear))


def _table_chart(study: Study, names: tuple[Text, Text]) -> Spec:
    table = study.table
    traces = [
        line(table["gap"], table["table"], names[0], CURRENT, shape="hv"),
        line(table["gap"], table["curve"], names[1], REFORM),
    ]
    return figure(study.title, traces, msg("Rating gap, points"), msg("The favourite's score, %"))


def _origin_chart(study: Study) -> Spec:
    trace = bars(study.table["curve"], study.table["differing"], "", CURRENT, horizontal=True)
    return figure(study.title, [trace], heading("differing"), "", category_axes="y")
