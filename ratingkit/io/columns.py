"""Parse a table's cells into values, column by column."""

import re
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ratingkit.history import vocabulary
from ratingkit.history.cells import Column, factorize, recode, text_categories
from ratingkit.history.dates import time_of_day
from ratingkit.io.dates import read_dates
from ratingkit.io.namesakes import tell_namesakes_apart
from ratingkit.io.numbers import birth_year, read_numbers
from ratingkit.io.outcomes import add_outcomes
from ratingkit.io.table import Table
from ratingkit.io.time_controls import time_control
from ratingkit.io.vocabulary import parse_flag, player_id
from ratingkit.text.headings import HEADINGS
from ratingkit.text.language import msg

_RATINGS = {"rating", "rating1", "rating2", "elo", "peak", "old_rating", *vocabulary.NATIONAL_STARTS}
UNEXPLAINED_ZERO = "\0zero"
"""A column of the players that lasts only until the history is made. No heading can be the same."""
_NUMBERS = {"score1", "score2", "points", "volatility", "rd", "notice_hours"}
_COUNTS = {"games", "k", "length", "old_prizes", "prize", "experience"}
_TEXT_PARSERS = {
    "list": vocabulary.list_name,
    "format": vocabulary.format_name,
    "round": vocabulary.round_name,
    **dict.fromkeys(("id", "id1", "id2"), player_id),
}


def parse_table(table: Table) -> pd.DataFrame:
    """Return the table with every column parsed. Unreadable cells are recorded in `table.faults`."""
    if len(table.frame) > 100_000:
        _encode_texts(table)
    if table.kind == "players":
        _split_totals(table)
        tell_namesakes_apart(table)
    known = set(vocabulary.COLUMNS[table.kind].values())
    columns = {
        name: _parse_column(table, name) if name in known else _unknown_column(table, name)
        for name in table.frame.columns
        if name != "result" or table.kind != "games"
    }
    if table.kind == "players" and "rating" in columns:
        _read_zeros(table, columns)
    if table.kind == "games":
        _merge_time(table, columns)
        add_outcomes(table, columns)
    return pd.DataFrame(columns, index=table.frame.index, copy=False)


def _encode_texts(table: Table) -> None:
    """Convert all text columns to categoricals in parallel. This is most of the work on a large table."""
    names = [name for name, dtype in table.frame.dtypes.items() if dtype == "str"]
    with ThreadPoolExecutor() as pool:
        columns = list(pool.map(_as_categorical, [table.frame[name] for name in names]))
    for name, column in zip(names, columns, strict=True):
        table.frame[name] = column


def _as_categorical(cells: "pd.Series[str]") -> "pd.Categorical[str]":
    codes, distinct = factorize(cells)
    return pd.Categorical.from_codes(codes, distinct, validate=False)


def _parse_column(table: Table, name: str) -> Column:
    """Parse a standard column in the way that its name calls for."""
    if name in ("date", "reported"):
        return read_dates(table, name, table.origin.day_first)
    if name in _RATINGS:
        ratings = read_numbers(table, name, thousands=True)
        return ratings if name == "rating" else np.where(ratings == 0, np.nan, ratings)
    if name in _NUMBERS or name in _COUNTS:
        numbers = read_numbers(table, name, thousands=name in _COUNTS)
        if name in ("games", "k", "length", "rd", "volatility", "notice_hours"):
            table.refuse(numbers < 0, msg("“{column}” cannot be negative.", column=HEADINGS.get(name, name)))
        return numbers
    if name in ("neutral", "played", "match_score", "established", "played_late"):
        codes, texts = table.distinct_texts(name)
        return np.array(table.parse_texts(codes, texts, parse_flag, name == "played")).take(codes)
    if name.startswith("birth_year"):
        codes, texts = table.distinct_texts(name)
        return np.array(table.parse_texts(codes, texts, birth_year, np.nan)).take(codes)
    if name == "round" and not table.origin.legacy:
        return _read_rounds(table)
    if name == "time_control" and not table.origin.stored:
        return table.categorical(name, partial(time_control, legacy=table.origin.legacy))
    # An approval's texts were normalised when it was made. Only the format is checked again.
    return table.categorical(name, str if table.origin.stored and name != "format" else _TEXT_PARSERS.get(name, str))


def _unknown_column(table: Table, name: str) -> Column:
    """Return a non-standard column: numbers, booleans and dates as they are, and anything else as text."""
    cells = table.frame[name]
    column: Column = cells.array.copy() if cells.dtype.kind in "iufbM" else text_categories(cells)
    return column


def _split_totals(table: Table) -> None:
    """Split ratings such as 1959(1160), the league's total and its Elo, into `rating` and `elo`."""
    if "rating" in table.frame and "elo" not in table.frame and table.frame["rating"].dtype.kind not in "iuf":
        codes, texts = table.distinct_texts("rating")
        pairs = [re.fullmatch(r"([^()]+)\(([^()]+)\)", text) for text in texts]
        if any(pairs):
            table.context_dependent = True
            totals = [pair[1] if pair else text for pair, text in zip(pairs, texts, strict=True)]
            elos = [pair[2] if pair else None for pair in pairs]
            table.frame = table.frame.assign(rating=recode(codes, totals), elo=recode(codes, elos))


def _read_zeros(table: Table, columns: dict[str, Any]) -> None:
    """Take a listed rating of 0 for none, unless the user has said otherwise. Flag those that are unexplained."""
    meaning = "rating" if table.origin.stored else "unrated" if table.origin.legacy else table.assume.get("zero")
    if meaning != "rating" and (zeros := columns["rating"] == 0).any():
        columns["rating"] = np.where(zeros, np.nan, columns["rating"])
        columns[UNEXPLAINED_ZERO] = zeros & (meaning is None)


def _merge_time(table: Table, columns: dict[str, Any]) -> None:
    """Merge the `time` column into `date`, if every time can be read."""
    if "time" in columns and "date" in columns:
        clock = columns["time"]
        times = [time_of_day(text) for text in clock.categories]
        table.context_dependent |= None in times
        if None not in times:
            since_midnight = np.array([*times, 0], "timedelta64[us]")[clock.codes]
            days = columns["date"].astype("datetime64[D]")
            columns["date"] = np.where(clock.codes < 0, columns["date"], days + since_midnight)
            del columns["time"]


def _read_rounds(table: Table) -> "pd.Categorical[str]":
    """Parse the rounds. In a knockout, R32 is the round of 32 players, unless the column has an R31 too."""
    codes, texts = table.distinct_texts("round")
    words = set(map(vocabulary.lookup_key, texts))
    is_knockout = not words.isdisjoint({"r32", "r64", "r128", "qf", "sf", "f"})

    def parse(text: str) -> str | None:
        word = vocabulary.lookup_key(text)
        named = re.fullmatch(r"(?:(r)|roundof|last)(4|8|16|32|64|128|256)|br|bronze", word)
        table.context_dependent |= bool(named)
        if named and not named[2]:
            return "final"
        if named and (not named[1] or (is_knockout and int(named[2]) > 8 and f"r{int(named[2]) - 1}" not in words)):
            return f"1/{int(named[2]) // 2}"
        return vocabulary.round_name(text)

    return recode(codes, table.parse_texts(codes, texts, parse, None))
