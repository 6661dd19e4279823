"""The two sides of each game: a player, a pair, or nobody."""

from typing import Any

import numpy as np
import pandas as pd

from ratingkit.history.cells import is_among, recode, text_categories
from ratingkit.history.outcomes import BYE, PENDING
from ratingkit.io.table import Table
from ratingkit.io.vocabulary import bye_name_mask
from ratingkit.kernel import Codes, Flags, Floats
from ratingkit.text.language import msg

_SIDES = ("player1", "player2")
_SIGNS = ("/", "\\", "*", "×", "#", "_", ".", "x", "X", "х", "Х")
"""What a bracket may have in an empty slot."""


def join_partners(table: Table, columns: dict[str, Any]) -> None:
    """Write each pair as the team "A + B", whether a partner has a column or follows a slash."""
    is_team = _split_at_slashes(table, columns)
    for name, role in table.roles.items():
        if role in ("partner1", "partner2"):
            side = "player" + role[-1]
            players, partners = (pd.Series(names, dtype="str") for names in (columns[side], _partners(table, name)))
            columns[side] = text_categories((players + " + " + partners).fillna(players))
            is_team |= partners.notna().to_numpy()
            del columns[name]
    if is_team.any():
        table.context_dependent = True
        formats = pd.Series(columns.get("format"), range(len(is_team)), dtype="str")
        columns["format"] = text_categories(formats.mask(is_team, "team"))


def _partners(table: Table, column: str) -> "pd.Categorical[str]":
    names = table.categorical(column)
    return names.remove_categories(names.categories[bye_name_mask(names.categories)])


def _split_at_slashes(table: Table, columns: dict[str, Any]) -> Flags:
    """Replace the slash in the names of pairs, and flag their games.

    A name with a slash is a pair in the format `team`, or if it never meets a name without one, as Bodø/Glimt does.
    """
    is_pair = np.zeros(len(table.frame), bool)
    has_slash = any(columns[side].categories.str.contains("/", regex=False).any() for side in _SIDES)
    if not has_slash or table.assume.get("pairs") == "sides":
        return is_pair
    table.context_dependent = True
    first, second = (pd.Series(columns[side], dtype="str") for side in _SIDES)
    names = pd.concat([first, second], ignore_index=True)
    is_player = names.notna() & ~bye_name_mask(pd.Index(names.fillna(""))) & (names.str.len() > 1)
    slashed = names.str.contains(r"[^\s/] */ *[^\s/]") & is_player
    meets_single = np.roll(is_player & ~slashed, len(first))
    is_stated = np.tile(np.asarray(columns.get("format", is_pair), object) == "team", 2)
    pairs = slashed & (is_stated | ~is_among(names, names[meets_single]))
    names = names.mask(pairs, names.str.replace(" */ *", " + ", regex=True))
    columns["player1"], columns["player2"] = text_categories(names[: len(first)]), text_categories(names[len(first) :])
    return np.asarray(pairs.to_numpy().reshape(2, -1).any(axis=0))


def mark_byes(table: Table, columns: dict[str, Any], score: Floats, outcome: Codes) -> None:
    """Mark rows with one player as byes, with that player first. Rows with no player are bad."""
    absent = []
    empty_slots = [] if table.origin.legacy else _empty_slots(table, columns, score)
    for side in _SIDES:
        names = columns[side]
        is_bye = bye_name_mask(names.categories, stored=table.origin.stored)
        is_bye = is_bye | names.categories.isin(empty_slots) if empty_slots else is_bye
        if (names.categories == "?").any():
            table.refuse(np.asarray(names == "?"), msg('a player is "?". Write the name.'))
        columns[side] = names = names.remove_categories(names.categories[is_bye]) if is_bye.any() else names
        ids = columns.get("id" + side[-1])
        absent.append(names.codes < 0 if ids is None else (names.codes < 0) & (ids.codes < 0))
    bye = absent[0] | absent[1]
    if not bye.any():
        return
    table.refuse(
        absent[0] & absent[1] & table.good_rows(), msg("there are no players. Write their names, or delete the row.")
    )
    only_second = absent[0] & ~absent[1]
    if only_second.any():
        for name in ("player", "id", "rating", "score", "birth_year"):
            if name + "1" in columns and name + "2" in columns:
                swap_sides(columns, name, only_second)
        score[only_second] = 1 - score[only_second]
    score[bye & np.isnan(score)] = 1
    outcome[bye & (outcome != PENDING)] = BYE


def _empty_slots(table: Table, columns: dict[str, Any], score: Floats) -> list[str]:
    """Return the names that the user has said are byes, and the signs that stand for one.

    An x is a player if it ever scores, or if other players are called by one letter too.
    """
    slots = [name for name, meaning in table.assume.items() if meaning == "bye"]
    first, second = (columns[side] for side in _SIDES)
    letters = {name for names in (first, second) for name in names.categories[names.categories.str.len() == 1]}
    for sign in letters.intersection(_SIGNS):
        table.context_dependent = True
        scores = ((first == sign) & (score > 0)) | ((second == sign) & (score < 1))
        if not sign.isalpha() or not (scores.any() or any(map(str.isalnum, letters - set(_SIGNS)))):
            slots += [sign] * (table.assume.get(sign) != "player")
    return slots


def swap_sides(columns: dict[str, Any], name: str, rows: Flags) -> None:
    """Swap the two sides' values of a column, such as `rating1` and `rating2`, in these rows."""
    first, second = columns[name + "1"], columns[name + "2"]
    for side, current, other in (("1", first, second), ("2", second, first)):
        swapped = np.where(rows, other, current)
        columns[name + side] = recode(np.arange(len(rows)), swapped) if swapped.dtype == object else swapped
