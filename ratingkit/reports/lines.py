"""A table's rows as lines of text, in which spaces of several widths keep the columns straight.

Typst takes 100 KB to lay out a row of a table, and an eighth of that for a line of text.
"""

import json
import re
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import combinations_with_replacement, zip_longest
from operator import getitem
from typing import NamedTuple

import typst

from ratingkit.reports.document import printable

_EM = "\u2001"
_SPACES = (_EM, " ", "\u2002", "\u2003", "\u2004", "\u2006", "\u2007", "\u2008", "\u2009", "\u200a")
_WORD = re.compile(r"(?:[\u2e80-\ud7ff]|[^\s\u2e80-\ud7ff]{1,30}) ?")
"""A line may break after a space, after a Chinese, Japanese or Korean letter, and in an overlong word."""
_RIGHT_TO_LEFT = re.compile(r"[\u0590-\u08ff\u200f\u202a-\u202e\u2066-\u2069\ufb1d-\ufefc\U00010800-\U0001eeff]")
_ZEROS = str.maketrans("123456789", "0" * 9)
_MEASURE = b"""
#set text(100pt, number-width: "tabular", kerning: false, cjk-latin-spacing: none, lang: sys.inputs.lang)
#context {
  let bars = measure("||").width
  metadata(for word in json(bytes(sys.inputs.words)) { ((measure("|" + word + "|").width - bars) / 100pt,) })
}
"""


class ColumnSpan(NamedTuple):
    """The horizontal extent of a column's text, in ems, and whether it is aligned to the right."""

    start: float
    end: float
    right_aligned: bool


class _Piece(NamedTuple):
    """One line of a cell, with its horizontal extent."""

    text: str
    start: float
    end: float


class Ruler:
    """Lays out rows as lines of text, from the widths at which Typst sets their words. All widths are in ems."""

    def __init__(self, texts: Iterable[str], lang: str) -> None:
        # All digits are equally wide, so there are few figures to measure.
        shapes = {text.translate(_ZEROS) for text in set(texts)}
        words = [*_SPACES, *{word.strip() for shape in shapes for word in _words(shape)}]
        inputs = {"words": json.dumps(words, ensure_ascii=False), "lang": lang}
        widths = json.loads(typst.query(_MEASURE, "metadata", field="value", one=True, sys_inputs=inputs))
        self._widths: dict[str, float] = dict(zip(words, widths, strict=True))
        combinations = (spaces for count in (3, 2, 1) for spaces in combinations_with_replacement(_SPACES, count))
        self._gaps = {
            round(sum(self._widths[space] for space in spaces), 2): "".join(spaces) for spaces in combinations
        }
        self._gap = cache(self._nearest_gap)

    def lines(self, rows: Sequence[Sequence[str]], spans: Sequence[ColumnSpan]) -> list[str]:
        """Return each row as one text, which has several lines if a cell wraps."""
        cells = [
            {text: self._cell_pieces(text, span) for text in {row[column] for row in rows}}
            for column, span in enumerate(spans)
        ]
        return ["\n".join(map(self._join_pieces, zip_longest(*map(getitem, cells, row)))) for row in rows]

    def _cell_pieces(self, text: str, span: ColumnSpan) -> list[_Piece]:
        """Wrap a cell's text, and position each of its lines within the column."""
        pieces = []
        for line, width in self._wrap(text, span.end - span.start):
            start = span.end - width if span.right_aligned else span.start
            # What stands between tabs is set apart, so that Hebrew or Arabic does not turn the figures beside it round.
            pieces.append(_Piece(f"\t{line}\t" if _RIGHT_TO_LEFT.search(line) else line, start, start + width))
        return pieces

    def _join_pieces(self, pieces: Iterable[_Piece | None]) -> str:
        """Join the pieces into one line, with spaces that put each at its position."""
        line, position = "", 0.0
        for piece in pieces:
            if piece and piece.text:
                line += self._gap(round(piece.start - position, 2)) + piece.text
                position = piece.end
        return line

    def _wrap(self, text: str, max_width: float) -> list[tuple[str, float]]:
        """Break a text into lines, and return each with its width."""
        lines, line, used = [], "", 0.0
        for word in _words(text):
            width = self._widths[word.strip().translate(_ZEROS)]
            space = self._widths[" "] if line.endswith(" ") else 0
            if line and used + space + width > max_width:
                lines.append((line.strip(), used))
                line, used = word, width
            else:
                line, used = line + word, used + space + width
        return [*lines, (line.strip(), used)]

    def _nearest_gap(self, width: float) -> str:
        """Return spaces of nearly this width, and at least one, even after a text that overruns its column."""
        width = max(width, self._widths[" "])
        ems = max(0, int(width - 0.5))
        rest = width - ems * self._widths[_EM]
        return _EM * ems + self._gaps[min(self._gaps, key=lambda gap: abs(gap - rest))]


def _words(text: str) -> list[str]:
    return _WORD.findall(" ".join(printable(text).split()))
