"""Chooses among columns that could have the same role."""

from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress

from ratingkit.history.cells import UnreadableCell, truncate
from ratingkit.io.numbers import birth_year
from ratingkit.io.questions import decide
from ratingkit.io.results import read_result
from ratingkit.io.roles import heading_key
from ratingkit.text.headings import heading
from ratingkit.text.language import Message, Text, msg

_MEANINGS: dict[str, Callable[[str], object]] = {
    "result": lambda text: read_result(text).score,
    "birth_year": birth_year,
}
"""What has to agree for two columns to be one reading. For any other role, it is their text."""


def distinct_readings(role: str, cells: Mapping[int, Sequence[str]], plainly_headed: Collection[int]) -> list[int]:
    """Return a column's position for each different reading of a role, given the candidates' cells by position.

    An empty column yields to a filled one, and then any other column to one that is plainly headed.
    """
    filled = [position for position in cells if any(cells[position])] or list(cells)[:1]
    rivals = [position for position in filled if position in plainly_headed] or filled
    readings: dict[tuple[str, ...], int] = {}
    for position in rivals:
        readings.setdefault(tuple(_meaning(role, text) for text in cells[position]), position)
    return list(readings.values())


def ask_which_column(
    place: Text, role: str, headings: Sequence[str], rivals: Sequence[int], assume: Mapping[str, str]
) -> int:
    """Return the only one of `rivals`, or the one that the user has chosen. Otherwise raise `Question`."""
    if len(rivals) == 1:
        return rivals[0]
    positions = {column_label(headings, position): position for position in rivals}
    options = {(label, role): Message("{name}", {"name": label}) for label in positions}
    problem = msg("two columns could be “{role}”. Which one counts?", role=heading(role))
    label, _ = decide(place, problem, options, assume)
    return positions[label]


def column_label(headings: Sequence[str], position: int) -> str:
    """Return a column's heading, with its number if another has the same."""
    text = truncate(headings[position])
    words = [heading_key(other) for other in headings]
    return text if words.count(words[position]) == 1 else f"{text} ({position + 1})"


def _meaning(role: str, text: str) -> str:
    with suppress(UnreadableCell):
        return str(_MEANINGS.get(role, str)(text))
    return text
