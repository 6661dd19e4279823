"""Parse numbers with any decimal mark or thousands separator, and years of birth."""

import math
import re

import numpy as np

from ratingkit.history.cells import MAX_NUMBER, UnreadableCell, parse_number, truncate
from ratingkit.io.table import Table
from ratingkit.kernel import Floats, contiguous
from ratingkit.text.language import msg

_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}")


def read_numbers(table: Table, column: str, *, thousands: bool = False) -> Floats:
    """Parse a column of numbers. With `thousands`, a lone 1,500 or 1.500 is never one and a half."""
    cells = table.frame[column]
    if cells.dtype.kind in "iuf":
        numbers = cells.to_numpy(np.float64, na_value=np.nan, copy=True)
        huge = np.abs(numbers) > MAX_NUMBER
        table.refuse(huge, msg('the number in the column "{column}" is too large.', column=column))
        return np.where(huge, np.nan, numbers)
    codes, texts = table.distinct_texts(column)
    ambiguous = [text for text in texts if _GROUPED.fullmatch(text)]
    table.context_dependent |= bool(ambiguous)
    unambiguous = set(texts).difference(ambiguous) if ambiguous else ()
    decimal_marks = {
        max(".,", key=text.rfind) for text in unambiguous if re.search(r"^[^.,]*[.,]\d+$|\..*,|,.*\.", text)
    }

    def parse(text: str) -> float:
        grouped = _GROUPED.fullmatch(text) if ambiguous else None
        if grouped and grouped[1] not in decimal_marks:
            if not (thousands or decimal_marks or len(ambiguous) > 2):
                problem = msg(
                    '"{text}" could be thousands or a fraction. '
                    "Write it without the separator, or with fewer decimals.",
                    text=text,
                )
                raise UnreadableCell(problem)
            text = text.replace(grouped[1], "")
        return parse_number(text, column)

    return contiguous(np.take(table.parse_texts(codes, texts, parse, np.nan), codes), np.float64)


def birth_year(text: str) -> float:
    """Parse the year from a year or a date of birth. A placeholder such as 0000 gives NaN."""
    if year := re.search(r"(?<!\d)(1[89]|20)\d\d(?!\d)", text):
        return float(year[0])
    if not re.search("[1-9]", text):
        return math.nan
    raise UnreadableCell(msg('"{text}" is not a year of birth. Write it as 2009.', text=truncate(text)))
