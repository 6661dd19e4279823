"""Conversion of table cells to text and numbers, and of columns to codes and categories."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike, NDArray
from pandas.api.extensions import ExtensionArray

from ratingkit.errors import InputError
from ratingkit.text.language import Text, current_language, msg

Positions = NDArray[np.integer[Any]]
Texts = NDArray[np.object_]
Column = NDArray[Any] | ExtensionArray

MAX_NUMBER = 1e15
_MISSING_MARKERS = {"-", "?", "—", "–", "na", "n/a", "nan", "none", "null", "unrated", "unr", "б/р", "нет"}


class UnreadableCell(Exception):
    """Raised for a cell that cannot be read. The message says what is wrong and what to do, but not where."""


def cell_text(cell: object) -> str:
    """Return a cell of any type as the text that a person would have typed."""
    if isinstance(cell, str):
        return cell.strip()
    if cell is None or cell is pd.NA or cell != cell:
        return ""
    if isinstance(cell, float):
        text = str(int(cell)) if cell.is_integer() else repr(float(cell))
        # A fourth decimal keeps a true 1.125 from looking like a thousand.
        return text + "0" if text[-4:-3] == "." else text
    if isinstance(cell, datetime):
        return cell.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(round(cell.total_seconds()), 60)
        return f"{minutes // 60:02}:{minutes % 60:02}:{seconds:02}"
    return cell.isoformat() if isinstance(cell, date | time) else str(cell)


def column_texts(column: Column, rows: Positions | slice = slice(None)) -> list[str]:
    """Return some rows of a column as texts."""
    return list(map(cell_text, column[rows].tolist()))


def factorize(cells: "pd.Series[Any]") -> tuple[Positions, "pd.Index[Any]"]:
    """Return a column's codes and distinct values. pyarrow encodes text and numbers in half of pandas' time."""
    if isinstance(cells.dtype, pd.CategoricalDtype):
        return cells.cat.codes.to_numpy(), cells.cat.categories
    if cells.dtype == "str" or cells.dtype == np.float64:
        encoded = pa.table([pa.array(cells)], ["cells"])[0].dictionary_encode().combine_chunks()
        return encoded.indices.fill_null(-1).to_numpy(), pd.Index(encoded.dictionary.to_pandas())
    try:
        return pd.factorize(cells)
    except TypeError:  # cells that hold lists
        return pd.factorize(cells.astype(str))


def is_among(texts: ArrayLike, others: ArrayLike) -> NDArray[np.bool_]:
    """Return which texts are among many others. pandas' `isin` is slow at that for Arrow strings."""
    found = pc.is_in(pa.array(texts, pa.large_string()), pa.array(others, pa.large_string()))
    return np.asarray(found, bool)


def text_categories(cells: "pd.Series[Any]") -> "pd.Categorical[str]":
    """Convert cells of any type to text categories. Empty cells become missing values."""
    codes, distinct = factorize(cells)
    texts = distinct.str.strip() if distinct.dtype == "str" else pd.Index(list(map(cell_text, distinct)), dtype="str")
    if distinct.dtype == "str" and texts.equals(distinct) and not (texts == "").any():
        return pd.Categorical.from_codes(codes, distinct, validate=False)
    return recode(codes, texts.where(texts != "").insert(len(texts), np.nan))


def recode(codes: Positions, values: ArrayLike | Sequence[str | None]) -> "pd.Categorical[str]":
    """Return `values[codes]` as a categorical. `values` may have repeated or missing entries."""
    merged, distinct = factorize(pd.Series(values, dtype="str"))
    return pd.Categorical.from_codes(merged.take(codes), distinct, validate=False)


def truncate(text: str) -> str:
    """Truncate a text to 60 characters, for quoting in a message."""
    return text if len(text) <= 60 else text[:60] + "…"


def parse_number(text: str, column: str) -> float:
    """Parse a cell as a number, or as NaN if it marks a missing value. Raise `UnreadableCell` if it is neither."""
    if text.lower() in _MISSING_MARKERS:
        return math.nan
    cleaned = re.sub(r"(?:½|(?<![\d.,/])1/2)$", ".5", text.strip())
    cleaned = re.sub(r"[\s'’]", "", cleaned).replace("−", "-").replace("–", "-").replace("．", ".")
    if grouped := re.fullmatch(r"[-+]?\d{1,3}([.,])\d{3}(\1\d{3}|(?!\1)[.,]\d+)+", cleaned):
        cleaned = cleaned.replace(grouped[1], "")
    if re.fullmatch(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?", cleaned[:400]):
        value = float(cleaned[:400].replace(",", "."))
        if abs(value) <= MAX_NUMBER:
            return value
    problem = msg('"{text}" in the column "{column}" is not a number. Correct it.', text=truncate(text), column=column)
    raise UnreadableCell(problem)


def parse_typed_number(text: str, place: Text) -> float:
    """Parse what was typed into a box, as a file's cell is parsed. A whole number is returned as an `int`.

    A box has no column to show what a comma means, so the language decides: 1,500 is thousands only in English.

    Raises:
        InputError: The text is not exactly one number. The message begins with `place`.

    >>> parse_typed_number("5½", "Points"), parse_typed_number("1 613", "Rating")
    (5.5, 1613)
    """
    typed = text.strip()
    if current_language() == "en" and re.fullmatch(r"[-+−–]?[1-9]\d{0,2},\d{3}", typed):
        typed = typed.replace(",", "")
    # Between digits, a space may only set off thousands or a half.
    has_two_numbers = re.search(r"\d\s+(?!\d{3}(?!\d)|1/2$)[\d.,]|\d{4}\s+\d{3}|\d[.,]\s+\d", typed)
    with suppress(UnreadableCell):
        if not has_two_numbers and not math.isnan(number := parse_number(typed, "")):
            return int(number) if number.is_integer() else number
    if not typed:
        raise InputError(msg("{place}: type a number.", place=place))
    raise InputError(msg("{place}: “{text}” is not a number. Type one number.", place=place, text=truncate(typed)))
