"""Finds the table on a sheet: its kind and its layout, or its shape if it is a crosstable."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from ratingkit.errors import InputError
from ratingkit.history.layout import Layout
from ratingkit.history.origins import Origin
from ratingkit.history.vocabulary import lookup_key
from ratingkit.io import headers
from ratingkit.io.formats import crosstable
from ratingkit.io.legacy import legacy_layout
from ratingkit.io.proposal import propose_layout
from ratingkit.io.questions import about_namesakes, merged_answers
from ratingkit.io.results import looks_like_result
from ratingkit.io.roles import STATUS_ROLES, has_required_roles
from ratingkit.io.rows import body_of, build_table
from ratingkit.io.sheets import Sheet
from ratingkit.io.table import Table
from ratingkit.io.vocabulary import TABLES
from ratingkit.text.language import msg

_LISTING_KINDS = ("awards", "players", "events")
"""What a "listing" may turn out to be: a lone table of no stated kind that holds no games."""


LayoutMatch = Callable[[Sheet, Sequence[str], Origin], Layout | None]


class LaidOut(NamedTuple):
    """A sheet, and its layout as far as that could be settled."""

    sheet: Sheet
    layout: Layout


def candidate_kinds(title: str, kind: str | None, alone: bool) -> tuple[str, ...]:
    """Return the kinds of table to try for a sheet or file with this title, in order.

    A list of names among other sheets may be the standings, so only its title can make it the players table.
    """
    named = [TABLES[word] for word in map(lookup_key, re.findall(r"[^\W\d_]+", title)) if word in TABLES]
    if kind == "games":
        return ("games",) if alone else ("games", *named)
    return (kind,) if kind else ("games", *named, *(["listing"] if alone and "games" not in named else []))


@dataclass
class TableFinder:
    """Finds and reads the tables of one source."""

    origin: Origin
    laid_out: list[LaidOut]
    """Each table's layout is added here before its rows are read, so that it is known after an error too."""

    def find(self, candidates: Sequence[Sheet], kinds: tuple[str, ...]) -> Table | None:
        """Read the first of `kinds` that any candidate sheet holds, from the one with the most recognised columns."""
        if any(sheet.rows and headers.is_national_list(sheet.rows[0]) for sheet in candidates):
            kinds = ("players",)
        named_kinds = [*kinds, *(_LISTING_KINDS if "listing" in kinds else ())]
        if given := self._given(candidates, named_kinds, headers.given_layout):
            return self._read_table(*given)
        for kind in dict.fromkeys(kinds):
            if found := self._found(candidates, kind):
                if found.layout.row == 0:  # the positions may have been named for another file
                    found = self._given(candidates, [found.layout.kind], headers.headless_layout) or found
                table = self._read_table(*found)
                if kind == "listing" and table.kind == "players":
                    table.note(msg("It has no games, so it is read as a list of players with their starting ratings."))
                return table
            for sheet in candidates if kind == "games" else ():
                if shape := crosstable.find_shape(sheet, self.origin):
                    return crosstable.read_crosstable(sheet, shape, self.origin)
        headless = self._given(candidates, named_kinds, headers.headless_layout)
        return self._read_table(*headless) if headless else None

    def find_in_frame(self, sheet: Sheet, kind: str) -> Table | None:
        """Read a DataFrame's sheet, which can only be a plain table of one kind."""
        found = self._given([sheet], [kind], headers.given_layout) or self._found([sheet], kind)
        return self._read_table(*found) if found else None

    def unknown_columns_error(self, sheet: Sheet, kind: str) -> InputError:
        """Return the error for a sheet in which no table was found, and record its likeliest layout."""
        layout = headers.likeliest_layout(sheet, kind, self.origin)
        self.laid_out.append(LaidOut(sheet, self._first_draft(sheet, layout)))
        return headers.unknown_columns_error(sheet.place, layout)

    def _first_draft(self, sheet: Sheet, layout: Layout) -> Layout:
        """Return an incomplete layout for the user to finish, in which a column of dates is taken for the date."""
        with suppress(InputError):
            origin = replace(self.origin, assume=dict.fromkeys(layout.headings, "date"))
            return propose_layout(sheet.place, layout, body_of(sheet, layout), origin)
        return layout

    def _given(self, candidates: Sequence[Sheet], kinds: Sequence[str], match: LayoutMatch) -> LaidOut | None:
        """Return the first candidate that one of the user's layouts matches."""
        matches = (LaidOut(sheet, layout) for sheet in candidates if (layout := match(sheet, kinds, self.origin)))
        return next(matches, None)

    def _found(self, candidates: Sequence[Sheet], kind: str) -> LaidOut | None:
        """Return the candidate whose headings suggest the most roles of this kind, with those still to be settled."""
        found = []
        for sheet in candidates:
            layout = headers.find_layout(sheet, _LISTING_KINDS if kind == "listing" else (kind,), self.origin)
            if layout and (kind != "listing" or self._is_listing(sheet, layout)):
                found.append(LaidOut(sheet, layout))
        best = max(found, key=lambda candidate: sum(map(bool, candidate.layout.roles)), default=None)
        return LaidOut(best.sheet, replace(best.layout, roles=())) if best else None

    def _is_listing(self, sheet: Sheet, layout: Layout) -> bool:
        """Whether a table of no stated kind is surely not one of games under unknown headings."""
        cells = [cell for row in sheet.rows[layout.row :][:20] for cell in row]
        as_games = headers.suggested_layout(sheet, layout.row, "games", self.origin)
        return (
            not set(layout.roles).isdisjoint({"rating", "elo", "old_rating", "points", "format", "category"})
            and set(as_games.roles).isdisjoint({"player1", "player2", "result"})
            and not any(map(looks_like_result, cells))
        )

    def _read_table(self, sheet: Sheet, layout: Layout) -> Table:
        """Build a sheet's table. If its layout has no roles yet, they are proposed."""
        origin = self.origin
        body = body_of(sheet, layout)
        passing = about_namesakes(origin.assume)
        lasting = {key: value for key, value in origin.assume.items() if key not in passing}
        layout = replace(layout, assume=merged_answers(layout.assume, lasting))
        self.laid_out.append(LaidOut(sheet, layout))
        if not layout.roles:
            roles = headers.suggested_layout(sheet, layout.row, layout.kind, origin).roles
            undisputed = tuple(role if roles.count(role) == 1 or role in STATUS_ROLES else "" for role in roles)
            self.laid_out[-1] = LaidOut(sheet, replace(layout, roles=undisputed))
            settle = legacy_layout if origin.legacy else partial(propose_layout, sheet.place)
            layout = settle(replace(layout, roles=roles), body, origin)
            self.laid_out[-1] = LaidOut(sheet, layout)
        if not has_required_roles(layout.kind, layout.roles):
            raise headers.unknown_columns_error(sheet.place, layout)
        return build_table(sheet, layout, body, origin)
