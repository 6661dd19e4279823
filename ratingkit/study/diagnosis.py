"""What a check-up says of each figure that it has taken, and its charts."""

import numpy as np
import pandas as pd

from ratingkit.days import day_date
from ratingkit.engine import journal
from ratingkit.study.balance import SOURCES
from ratingkit.study.quality import ERROR_AXIS
from ratingkit.study.result import Spec, Study, sentences
from ratingkit.study.symptoms import YEAR, Drift, Pool
from ratingkit.study.traces import COLOURS, CURRENT, Marker, band, figure, line, points, with_intervals
from ratingkit.text.headings import HEADINGS, register_headings
from ratingkit.text.language import Message, counted, msg

TWIN_COLOUR, MOST_ROWS = COLOURS[2], 12
_TWIN, _OURS = msg("A healthy twin"), msg("Our rating")
_AXES = {
    "gaps": msg("Worth of a gap, less what it promises (0 is as promised, −0.5 is half)"),
    "k": ERROR_AXIS,
    "islands": msg("Games against others, %"),
}
_POINTS = msg("Play above their ratings (+) or below (−), points")

register_headings(size=msg("Size"), unit=msg("Unit"), twin=_TWIN, alarm=msg("Alarm"))


def _possible(row: "pd.Series[float]") -> float:
    """The largest fault that the interval allows: its reach beyond both zero and the twin."""
    return float(max(row["high"] - max(row["twin"], 0), min(row["twin"], 0) - row["low"], 0))


def _no_sign(row: "pd.Series[float]") -> Message:
    if row["low"] * row["high"] > 0 and row["size"] * row["twin"] > 0:
        return msg("There is no clear sign of a fault, for a healthy pool under these rules would show the like.")
    return msg("There is no clear sign of a fault.")


def of_gaps(row: "pd.Series[float]") -> Message:
    worth = {name: 100 * (1 + row[name]) for name in ("size", "low", "high", "twin")}
    figures = msg(
        "A gap of 100 points plays like one of {size:.0f} ({low:.0f} to {high:.0f}); in a healthy twin, {twin:.0f}.",
        **worth,
    )
    if not row["clear"]:
        possible = msg("A gap could still be off by up to {most:.0f}%.", most=100 * _possible(row))
        return sentences(_no_sign(row), figures, possible)
    if row["size"] < 0:
        claim = msg("Favourites score less than the gap promises: ratings are too far apart.")
    else:
        claim = msg("Favourites score more than the gap promises: ratings are too close together.")
    level = msg("This is so at the level “{level}”.", level=row["group"]) if row.name else None
    return sentences(claim, level, figures)


def of_players(question: str, row: "pd.Series[float]", looked_at: int) -> Message:
    """Juniors, newcomers, or the group of a column that stands out most."""
    against = {"juniors": msg("established adults"), "newcomers": msg("established players")}
    figures = msg(
        "Against {others} they play {size:+.0f} points from their ratings ({low:+.0f} to {high:+.0f}); "
        "in a healthy twin, {twin:+.0f}.",
        others=against.get(question, msg("the others")),
        **{name: row[name] for name in ("size", "low", "high", "twin")},
    )
    who = row["group"] if question in against else msg("The players of “{group}”", group=row["group"])
    if row["clear"] and row["size"] > 0:
        return sentences(msg("{who} are underrated, and those who meet them pay for it.", who=who), figures)
    if row["clear"]:
        return sentences(msg("{who} are overrated, and those who meet them gain by it.", who=who), figures)
    possible = msg("They could still be off by up to {most:.0f} points.", most=_possible(row))
    nearest = counted(
        "Of {n} group, “{group}” comes nearest.",
        "Of {n} groups, “{group}” comes nearest.",
        looked_at,
        group=row["group"],
    )
    return sentences(_no_sign(row), None if question in against else nearest, figures, possible)


def of_drift(row: "pd.Series[float]", drift: Drift, pool: Pool) -> Message:
    figures = msg(
        "Their ratings move by {size:+.1f} points a year ({low:+.1f} to {high:+.1f}); in a healthy twin, {twin:+.1f}.",
        **{name: row[name] for name in ("size", "low", "high", "twin")},
    )
    if row["clear"] and row["size"] < 0:
        claim = msg("The rating deflates: established adults lose points.")
    elif row["clear"]:
        claim = msg("The rating inflates: established adults gain points.")
    elif row["low"] * row["high"] > 0 and row["size"] * row["twin"] > 0:
        claim = msg("Established adults drift, but not clearly more than these rules move any pool.")
    else:
        claim = msg("There is no clear sign that established adults drift.")
    if row["low"] * row["high"] > 0:
        detail = msg("Points a year come from: {sources}.", sources=_sources(drift, pool))
    else:
        detail = msg("A drift of up to {most:.1f} a year remains possible.", most=max(-row["low"], row["high"]))
    return sentences(claim, figures, detail, msg("This assumes that they hold their strength."))


def _sources(drift: Drift, pool: Pool) -> list[Message]:
    """The points of games are shared among opponents by the score over expectation, at the cohort's usual K."""
    _, seat, kind, change = drift.moves
    sides, played = pool.sides, kind <= journal.ROUNDING
    surprise = (sides.actual - sides.expected) * (drift.years[sides.seat] > 0)
    earned = np.bincount(sides.seat, surprise, len(drift.years))
    k = earned @ np.bincount(seat[played], change[played], len(earned)) / (earned @ earned or 1)
    later = k * surprise[drift.years[sides.opponent_seat] == 0].sum()
    sources = {
        msg("games against juniors and later arrivals"): later,
        msg("other games"): change[played].sum() - later,
        msg("the start of each season"): change[kind == journal.SEASON].sum(),
        HEADINGS["own_rules"]: change[kind >= len(journal.KINDS)].sum(),
        **{HEADINGS[name]: change[np.isin(kind, SOURCES[name])].sum() for name in ("floors", "prizes", "decay")},
    }
    yearly = {source: total / drift.years.sum() for source, total in sources.items()}
    return [
        Message("{source} ({size:+.1f})", {"source": source, "size": yearly[source]})
        for source in sorted(yearly, key=lambda source: -abs(yearly[source]))
        if abs(yearly[source]) >= 0.05
    ]


def drift_path(drift: Drift) -> pd.DataFrame:
    """The cohort's mean change, added up over twenty equal stretches, among those still playing in each."""
    day, _, _, change = drift.moves
    cohort = drift.years > 0
    edges = np.unique(np.linspace(drift.since, drift.until.max(), 21).round())
    last, first = drift.until[cohort], drift.until[cohort] - drift.years[cohort] * YEAR
    present = np.diff([(np.minimum(last, edge) - np.minimum(first, edge)).sum() for edge in edges]) / np.diff(edges)
    gained = np.bincount(np.searchsorted(edges, day), change, len(edges)) / np.r_[1, np.maximum(present, 1)]
    dates = pd.to_datetime([day_date(int(edge)) for edge in edges])
    return pd.DataFrame({"date": dates, "years": (edges - drift.since) / YEAR, "change": gained.cumsum()})


def of_islands(table: pd.DataFrame) -> Message:
    row = table.iloc[0]
    figures = counted(
        "{n:,} player plays {size:.1f}% of their games against others ({low:.1f} to {high:.1f}).",
        "{n:,} players play {size:.1f}% of their games against others ({low:.1f} to {high:.1f}).",
        row["players"],
        **{name: row[name] for name in ("size", "low", "high")},
    )
    if not row["alarm"]:
        nearest = msg("In the set that comes nearest, {figures}", figures=figures)
        return sentences(msg("There is no clear sign of an island."), nearest)
    claim = counted(
        "{n:,} set of players hardly meets the rest, so its ratings cannot be compared with the others.",
        "{n:,} sets of players hardly meet the rest, so their ratings cannot be compared with the others.",
        len(table),
    )
    return sentences(claim, msg("In the largest, {figures}", figures=figures) if len(table) > 1 else figures)


def draw_symptom(study: Study, question: str) -> Spec:
    table = study.table
    if question == "groups":
        table = table.loc[(table["size"] / (table["high"] - table["low"])).abs().nlargest(MOST_ROWS).index]
        table = table.sort_values("size", ascending=False)
    table = table.head(MOST_ROWS)
    ours = points(table["size"], table["group"], _OURS, Marker(CURRENT, 11))
    traces = [with_intervals(ours, table["size"], table["low"], table["high"], "x")]
    if "twin" in table:
        traces.append(points(table["twin"], table["group"], _TWIN, Marker(TWIN_COLOUR, 11)))
    drawn = figure(
        study.title, traces, _AXES.get(question, _POINTS), "", category_axes="y", height=190 + 30 * len(table)
    )
    ends = np.r_[0, table["low"], table["high"], table.get("twin", 0)]
    drawn["layout"]["xaxis"]["range"] = [ends.min() - np.ptp(ends) / 10, ends.max() + np.ptp(ends) / 10]
    return drawn


def draw_drift(study: Study) -> Spec:
    path, row = study.facts["path"], study.table.iloc[0]
    traces = [
        band(path["date"], path["years"] * row["low"], path["years"] * row["high"], CURRENT),
        line(path["date"], path["change"], msg("Our rating, with the interval of its trend"), CURRENT),
        line(path["date"], path["years"] * row["twin"], _TWIN, TWIN_COLOUR),
    ]
    return figure(study.title, traces, msg("Date"), msg("Mean change, points"), height=320)
