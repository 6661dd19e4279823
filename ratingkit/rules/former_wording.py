"""Stored rules keep their labels and assumptions in English, as the release that stored them had them.

They are read in today's words, so that they are translated, and equal the shipped rules that they came from.
"""

import tomllib
from functools import cache
from pathlib import Path


def current_wording(text: str) -> str:
    """Return today's wording of a text that a shipped book once had. Any other text is returned as it is.

    >>> current_wording("K of a junior"), current_wording("Our own label")
    ('K for juniors', 'Our own label')
    """
    return rewordings()["books"].get(text) or current_formula_wording(text)


def current_formula_wording(text: str) -> str:
    """Like `current_wording`, for the label or the assumption of a value, a table or a line."""
    return rewordings()["formulas"].get(text, text)


@cache
def rewordings() -> dict[str, dict[str, str]]:
    """Return the former texts of `books` and of `formulas`, each with the one that has replaced it."""
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
