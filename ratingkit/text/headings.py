"""Display names of columns and fixed terms, and the formatting of table cells."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ratingkit.text.language import Message, format_argument, msg, say

HEADINGS = {
    "list": msg("List"),
    "rank": msg("Place"),
    "player": msg("Player"),
    "rating": msg("Rating"),
    "games": msg("Games"),
    "start": msg("Starting rating"),
    "id": msg("ID"),
    "elo": msg("Elo"),
    "prize": msg("Prize points"),
    "reliability": msg("Reliability points"),
    "confirmed": msg("Confirmed"),
    "k": msg("K"),
    "peak": msg("Peak"),
    "birth_year": msg("Year of birth"),
    "established": msg("Established"),
    "inactive": msg("Inactive"),
    "rd": msg("RD"),
    "volatility": msg("Volatility"),
    "experience": msg("Experience"),
    "date": msg("Date"),
    "kind": msg("Kind"),
    "change": msg("Change"),
    "event": msg("Event"),
    "opponent": msg("Opponent"),
    "player1": msg("Player 1"),
    "player2": msg("Player 2"),
    "result": msg("Result"),
    "played": msg("Played"),
    "round": msg("Round"),
    "format": msg("Format"),
    "category": msg("Category"),
    "reason": msg("Reason"),
    "own": msg("Own rating"),
    "against": msg("Rating played against"),
    "gap": msg("Gap"),
    "expected": msg("Expected"),
    "actual": msg("Scored"),
    "score": msg("Score"),
    "score1": msg("Score 1"),
    "score2": msg("Score 2"),
    "points": msg("Points"),
    "factor": msg("Multiplier"),
    "members": msg("In the team"),
    "advantage": msg("Advantage"),
    "own_capital": msg("Own capital"),
    "other_capital": msg("Opponent's capital"),
    "largest": msg("Largest game"),
    "participants": msg("Participants"),
    "cycles": msg("Cycles"),
    "length": msg("Match length"),
    "share": msg("Expected share of the points"),
    "before": msg("Before"),
    "after": msg("After"),
    "rank_before": msg("Place before"),
    "rank_after": msg("Place after"),
    "rank_change": msg("Places gained"),
    "book": msg("Rules"),
    "group": msg("Group"),
    "players": msg("Players"),
    "moved": msg("Players affected"),
    "mean_change": msg("Average change"),
    "log_loss": msg("Prediction error"),
    "brier": msg("Squared error"),
    "jump": msg("Average jump"),
    "loss_change": msg("Change in the error"),
    "loss_low": msg("Change in the error, from"),
    "loss_high": msg("Change in the error, up to"),
    "year": msg("Year"),
    "mean": msg("Average"),
    "spread": msg("Distance from the average"),
    "rank_10": msg("Rating in 10th place"),
    "rank_100": msg("Rating in 100th place"),
    "newcomers": msg("Newcomers"),
    "leavers": msg("Players who left"),
    "unequal_k": msg("Games with unequal K"),
    "rounding": msg("Rounding"),
    "floors": msg("Lowest possible rating"),
    "prizes": msg("Prizes"),
    "decay": msg("Decay"),
    "other": msg("Conversions and decisions"),
    "own_rules": msg("Your own rules"),
    "table": msg("Table"),
    "curve": msg("Curve"),
    "difference": msg("Difference"),
    "gap_from": msg("Gap from"),
    "gap_to": msg("Gap to"),
    "percent": msg("Percent"),
    "differing": msg("Gaps that differ"),
    "furthest": msg("Largest difference"),
    "official": msg("Official"),
    "ours": msg("Ours"),
    "status": msg("Status"),
    "matches": msg("Matches"),
    "reading": msg("Version of the rules"),
    "place": msg("Place"),
    "capital": msg("Capital difference"),
    "average": msg("Opponents' average"),
    "error": msg("Error"),
    "drift": msg("Rise or fall"),
    "low": msg("Likely from"),
    "high": msg("Likely up to"),
    "clear": msg("Beyond chance"),
    "gain": msg("Gain"),
    "previous": msg("Last list"),
    "correction": msg("Correction"),
    "key": msg("Name in Python"),
    "rule": msg("Rule"),
    "old": msg("Old"),
    "new": msg("New"),
    "effective": msg("From"),
    "file": msg("File"),
    "part": msg("Games used"),
    "surprise": msg("Points better than their ratings"),
    "time_control": msg("Time control"),
    "winner": msg("Winner"),
    "loser": msg("Loser"),
    "partner1": msg("Partner 1"),
    "partner2": msg("Partner 2"),
    "result2": msg("Result, with player 2 first"),
    "rating1": msg("Rating 1"),
    "rating2": msg("Rating 2"),
    "id1": msg("ID 1"),
    "id2": msg("ID 2"),
    "reported": msg("Reported"),
    "time": msg("Time"),
    "notice_hours": msg("Hours of notice"),
    "neutral": msg("Neutral"),
    "season": msg("Season"),
    "aliases": msg("Other names"),
    "old_rating": msg("Old rating"),
    "old_prizes": msg("Old prizes"),
    "win": msg("Win"),
    "draw": msg("Draw"),
    "performance": msg("Performance"),
    "defeat": msg("Loss"),
}
WORDS = {
    "game": msg("game"),
    "event": msg("event"),
    "rounding": msg("rounding"),
    "floor": msg("lowest rating"),
    "season": msg("season"),
    "decision": msg("decision"),
    "conversion": msg("conversion"),
    "prize": msg("prize"),
    "expiry": msg("expiry"),
    "decay": msg("decay"),
    "rescaling": msg("rescaling"),
    "first rating": msg("first rating"),
    "unrated": msg("becomes unrated"),
    "entry": msg("enters the list"),
    "pool": msg("toward a first rating"),
    "standard": msg("standard"),
    "rapid": msg("rapid"),
    "blitz": msg("blitz"),
    "long nardy": msg("long nardy"),
    "short nardy": msg("short nardy"),
    "duel": msg("duel"),
    "match": msg("match"),
    "swiss": msg("Swiss"),
    "round-robin": msg("round robin"),
    "knockout": msg("knockout"),
    "team": msg("team"),
    "forfeit": msg("forfeit"),
    "double forfeit": msg("double forfeit"),
    "bye": msg("bye"),
    "not rated": msg("not rated"),
    "half-away": msg("to whole points (8.5 → 9)"),
    "half-even": msg("to whole points (8.5 → 8, 9.5 → 10)"),
    "toward-zero": msg("drop the fraction (8.9 → 8)"),
    "none": msg("none"),
    "logistic": msg("Elo's usual curve"),
    "normal": msg("the bell curve"),
    "linear": msg("a straight line"),
    "fide-table": msg("FIDE's table"),
    "backgammon-table": msg("the backgammon table"),
    "league-table": msg("the league's table"),
    "month": msg("month"),
    "quarter": msg("quarter"),
    "year": msg("year"),
    "share": msg("as a share of the goals"),
    "log": msg("as a larger K"),
    "sum": msg("sum"),
    "mean": msg("average"),
    "lump": msg("all at once"),
    "monthly": msg("monthly"),
    "matches": msg("matches"),
    "differs": msg("differs"),
    "only ours": msg("only on our list"),
    "only official": msg("only on the official list"),
    "directly": msg("directly"),
    "indirectly": msg("through opponents"),
    "rises above": msg("rises above"),
    "falls below": msg("falls below"),
}
Decimals = Callable[[str, NDArray[np.float64]], int]
"""Returns how many decimals to show, from a column's name and its figures."""
_TERM_COLUMNS = {"kind", "list", "format", "unplayed", "status"}
_DECIMALS = {"birth_year": 0, "expected": 3, "actual": 3, "factor": 3, "log_loss": 4, "brier": 4, "volatility": 4}
_DECIMALS |= dict.fromkeys(("loss_change", "loss_low", "loss_high"), 5)
_SIGNED_COLUMNS = {"change", "rank_change", "difference", "correction", "mean_change", "drift", "gain"}
_SIGNED_COLUMNS |= {"loss_change", "loss_low", "loss_high"}


def register_headings(**headings: Message) -> None:
    """Register headings for the columns of another module's tables."""
    HEADINGS.update(headings)


def register_terms(words: Mapping[str, Message]) -> None:
    """Register display names for the fixed terms in another module's tables."""
    WORDS.update(words)


def heading(column: object) -> str:
    """Return a column's heading in the current language. A user's column keeps its name."""
    return str(HEADINGS.get(str(column), column))


def term(value: object) -> str:
    """Translate one of the package's fixed terms, such as a kind of ledger line, into the current language."""
    return str(WORDS.get(value, value) if isinstance(value, str) else value)


def translate_cells(frame: pd.DataFrame) -> pd.DataFrame:
    """Return the table with its messages and terms translated, and without its `list` column if that is all blank."""
    if "list" in frame and (frame["list"] == "").all():
        frame = frame.drop(columns="list")
    frame = frame.rename(columns=str) if frame.columns.dtype == object else frame
    translated = {
        str(name): column.astype(object).map(term if name in _TERM_COLUMNS else str, na_action="ignore")
        for name, column in frame.items()
        if name in _TERM_COLUMNS or column.dtype == object
    }
    return frame.assign(**translated) if translated else frame


def with_headings(frame: pd.DataFrame) -> pd.DataFrame:
    """Return the `translate_cells` table with headings for column names. Numbers stay numeric."""
    return translate_cells(frame).rename(columns=heading)


def decimals(name: str, figures: NDArray[np.float64]) -> int:
    """Return how many decimals a column shows, wherever it is shown. `name` is the column's name or heading."""
    for column, places in _DECIMALS.items():
        if name in (column, heading(column)):
            return places
    places = next((n for n in (0, 1) if np.allclose(figures, figures.round(n), rtol=0, atol=1e-7)), 2)
    return min(places, 1) if np.abs(figures).max(initial=0) > 500 else places


def format_table(frame: pd.DataFrame, places: Decimals = decimals) -> tuple[list[str], list[bool], list[list[str]]]:
    """Format a table for display. Return its headings, which columns are numeric, and its rows as text."""
    frame = translate_cells(frame)
    columns = [_format_column(str(name), column, places) for name, column in frame.items()]
    is_numeric = [column.dtype.kind in "iuf" for _, column in frame.items()]
    return list(map(heading, frame.columns)), is_numeric, [list(row) for row in zip(*columns, strict=True)]


def _format_column(name: str, column: "pd.Series[Any]", places: Decimals) -> list[str]:
    """Return a column's cells as text in the current language, with "" for a missing value."""
    codes, distinct = pd.factorize(column)
    if column.dtype.kind in "iuf":
        figures = np.asarray(distinct, float)
        digits = places(name, figures)
        spec = f"{'+' if name in _SIGNED_COLUMNS else ''}.{digits}f"
        texts = [
            format_argument(value, spec) if abs(value) >= 0.5 * 10**-digits else format_argument(0, spec.lstrip("+"))
            for value in figures.tolist()
        ]
    elif column.dtype.kind == "b":
        texts = [str(msg("yes") if value else msg("no")) for value in distinct]
    elif column.dtype.kind == "M":
        texts = list(pd.DatetimeIndex(distinct).strftime(say("%Y-%m-%d")))
    else:
        texts = list(map(str, distinct))
    formatted: list[str] = np.array([*texts, ""], object)[codes].tolist()
    return formatted
