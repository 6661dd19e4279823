"""Read a table of expected scores in the forms in which regulations print it."""

import math
import re
from collections.abc import Sequence

from ratingkit.errors import InputError
from ratingkit.history.cells import parse_typed_number, truncate
from ratingkit.text.language import Message, format_argument, msg

_NUMBER = r"\d+(?:[.,\s]\d+)*"
_GAPS = re.compile(
    rf"(?i)(?:(?P<over>>|over|above|more than|свыше|более|больше)|≥|>=|from|от)?\s*(?P<start>{_NUMBER})\s*"
    rf"(?:(?:[-–—−…]|\.\.\.?|to|до)\s*(?P<end>{_NUMBER})|\+|(?:and|or|и|или)\s+(?:over|above|more|up|более|больше|выше))?"
)


def expectation_rows(lines: Sequence[Sequence[str]]) -> list[list[str]]:
    """Convert the cells of a typed or pasted table of expected scores to rows of (gap from, percent), as text.

    The gaps may be starts, ranges, or From and To columns. The scores may be percentages or fractions, and the weaker
    side's may follow. Headings, blank lines and blank columns are dropped.

    Raises:
        InputError: A row cannot be read. The message counts rows from 1, with the headings and the blank ones.

    >>> expectation_rows([["Gap", "H", "L"], ["0-3", ".50", ".50"], ["> 735", "1.0", ".00"]])
    [['0', '50'], ['736', '100']]
    """
    rows = _data_rows(lines)
    has_end = _has_end_column(rows)
    shares = [_share(cells, place, has_end, is_last=place == rows[-1][0]) for place, cells in rows]
    are_fractions = all(share <= 1 for share in shares) and not any("%" in "".join(cells) for _, cells in rows)
    return [
        [format_argument(_start(cells[0], place)), _percent(share * (100 if are_fractions else 1), place)]
        for (place, cells), share in zip(rows, shares, strict=True)
    ]


def _data_rows(lines: Sequence[Sequence[str]]) -> list[tuple[Message, list[str]]]:
    """Return each line under the headings with its place, all with the same two to four columns."""
    rows: list[tuple[Message, dict[int, str]]] = []
    for number, line in enumerate(lines, 1):
        cells = {column: cell.strip() for column, cell in enumerate(line) if cell.strip()}
        if cells and (rows or any(_GAPS.fullmatch(cell.strip(".,% ")) for cell in cells.values())):
            rows.append((msg("Row {row}", row=number), cells))
    columns = sorted({column for _, cells in rows for column in cells})
    for place, cells in rows:
        if len(cells) < 2 or not set(cells) <= set(columns[:4]):
            raise InputError(msg("{place}: type a rating gap and an expected score, such as 0-3 and 50.", place=place))
    return [(place, [cells.get(column, "") for column in columns]) for place, cells in rows]


def _has_end_column(rows: Sequence[tuple[Message, list[str]]]) -> bool:
    """Return whether the second column is To. Of three columns it is not, if most rows read as a gap and two shares."""
    width = len(rows[0][1]) if rows else 0
    if width != 3:
        return width == 4
    if any((gaps := _GAPS.fullmatch(cells[0])) and gaps["end"] for _, cells in rows):
        return False
    filled = [(place, cells) for place, cells in rows if all(re.search(r"\d", cell) for cell in cells)]
    return 2 * sum(_adds_up(cells, place) for place, cells in filled) <= len(rows)


def _start(cell: str, place: Message) -> float:
    """Return the first gap of a row. Gaps are rounded for the look-up, so "over 735" begins at 736."""
    gaps = _GAPS.fullmatch(cell)
    if not gaps or (gaps["end"] and _number(gaps["end"], place) < _number(gaps["start"], place)):
        problem = msg(
            '{place}: "{text}" is not a rating gap. Write it as 26, 26-32 or 736+.', place=place, text=truncate(cell)
        )
        raise InputError(problem)
    return math.floor(_number(gaps["start"], place)) + 1 if gaps["over"] else _number(gaps["start"], place)


def _share(cells: Sequence[str], place: Message, has_end: bool, is_last: bool) -> float:
    """Return the stronger side's share, having checked the columns around it: To, and the weaker side's share."""
    is_open = is_last and not re.search(r"\d", cells[1])
    if has_end and not is_open and _number(cells[1], place) < _start(cells[0], place):
        raise InputError(msg("{place}: the gap ends before it begins. Correct one of its limits.", place=place))
    if len(cells) - has_end == 3 and not _adds_up(cells, place):
        raise InputError(
            msg("{place}: the two players' scores must add up to 1, or to 100%. Correct one.", place=place)
        )
    return _number(cells[1 + has_end], place)


def _adds_up(cells: Sequence[str], place: Message) -> bool:
    """Return whether the last two cells are the shares of two opponents."""
    return round(_number(cells[-2], place) + _number(cells[-1], place), 9) in (1, 100)


def _percent(percent: float, place: Message) -> str:
    if not 50 <= percent <= 100:
        problem = msg(
            "{place}: the stronger player expects from 50 to 100%. Write all rows as percentages, or all as fractions.",
            place=place,
        )
        raise InputError(problem)
    return format_argument(percent)


def _number(cell: str, place: Message) -> float:
    return parse_typed_number(cell.removesuffix("%"), place)
