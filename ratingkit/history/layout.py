"""`Layout`: where a table's headings are, and what each of its columns holds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from ratingkit.errors import InputError, unknown_choice_error
from ratingkit.history.vocabulary import lookup_key
from ratingkit.text.language import msg

_RESULTS = ("result", "result2")
_SIDED = ("id", "partner", "rating", "birth_year")


@dataclass(frozen=True)
class Layout:
    """How a table is read. The reader proposes one for each table, and takes yours for a table with its headings.

    Attributes:
        headings: The table's headings.
        roles: What each column holds, such as "player1", or "" if it is not used. `docs/files.md` lists the roles.
            If there are none at all, the reader proposes them.
        row: The row that the headings were found in, from 1. It is 0 for a table that has none.
        kind: What the table lists: "games", "players", "awards" or "events".
        assume: The answers to the reader's questions about it.
        proposed: Whether the roles are the reader's. A register then has them proposed afresh for each later file.

    >>> from ratingkit import read_history
    >>> text = "white,black,result,hall\\nOrlova,Sokol,1-0,big"
    >>> (layout,) = read_history(text).accounts[0].layouts
    >>> layout.roles
    ('player1', 'player2', 'result', '')
    >>> read_history(text, layouts=[layout.with_role("hall", "event")]).games["event"][0]
    'big'
    """

    headings: tuple[str, ...]
    roles: tuple[str, ...] = ()
    row: int = 1
    kind: str = "games"
    assume: Mapping[str, str] = field(default_factory=dict, hash=False)
    proposed: bool = False

    def with_role(self, column: str | int, role: str | None) -> Self:
        """Return the layout with another role for one column. A column that had that role is no longer used.

        Args:
            column: Its heading, or its position from 0.
            role: The new role, or None if the column is not used.
        """
        if column not in (*self.headings, *range(len(self.headings))):
            raise unknown_choice_error("column", str(column), self.headings)
        rivals = _RESULTS if role in _RESULTS else (role,)
        roles = ["" if other in rivals else other for other in self.roles or [""] * len(self.headings)]
        roles[column if isinstance(column, int) else self.headings.index(column)] = role or ""
        return replace(self, roles=tuple(roles), proposed=False)

    def reversed(self) -> Self:
        """Return the layout in which every game goes to the other side."""
        pairs = [_RESULTS, ("score1", "score2")]
        if "player1" not in self.roles:
            pairs += [("winner", "loser"), *((name + "1", name + "2") for name in _SIDED)]
        other = dict(pairs) | {second: first for first, second in pairs}
        return replace(self, roles=tuple(other.get(role, role) for role in self.roles), proposed=False)

    def reopened(self) -> Self:
        """Return the layout without its roles if the reader proposed them, so that it proposes them again."""
        return replace(self, roles=()) if self.proposed else self

    def has_headings(self, cells: Sequence[str]) -> bool:
        """Whether a row has these headings, whatever their letter case and spacing."""
        return self.row > 0 and _keys(cells) == _keys(self.headings)


def checked_layouts(layouts: Sequence[Layout]) -> list[Layout]:
    """Return a user's layouts as a list, and refuse anything else."""
    if not isinstance(layouts, list | tuple) or not all(isinstance(layout, Layout) for layout in layouts):
        raise InputError(msg("Give layouts as a list of those that a preview has, changed with with_role."))
    return list(layouts)


def _keys(cells: Sequence[str]) -> list[str]:
    """Return the lookup keys of a row's cells, up to the last that is not empty."""
    keys = [lookup_key(cell[:80]) for cell in cells]
    while keys and not keys[-1]:
        keys.pop()
    return keys
