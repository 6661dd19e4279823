"""The roles that releases 0.1 and 0.2 gave to a table's columns, for the files that a register has kept since then.

They knew fewer headings, and settled every doubt by precedence. What this gives must never change, so
neither may `with_split_score`, which it shares with the present reader.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from ratingkit.history.cells import Column, column_texts
from ratingkit.history.layout import Layout
from ratingkit.history.origins import Origin
from ratingkit.history.vocabulary import CHESS, COLUMNS, list_name
from ratingkit.io.proposal import BIRTH, DAY, with_split_score
from ratingkit.io.roles import NAME_PARTS, heading_key, named_roles
from ratingkit.io.vocabulary import name_columns, rating_columns

_UNSIDED = {"player": "player", "rating": "rating", "elo": "rating", "id": "id"}


def legacy_roles(headings: Sequence[str], kind: str, mapping: Mapping[str | int, str]) -> list[str]:
    """Return the role of each heading. Of two that suggest one role, the named or else the plainer one has it."""
    words = list(map(heading_key, headings))
    named = named_roles(headings, kind, mapping)
    roles = [named.get(position, COLUMNS[kind].get(word, "")) for position, word in enumerate(words)]
    name_positions = name_columns(headings) if kind in ("players", "awards") else []
    if kind == "games":
        _assign_sides(words, roles)
    elif name_positions and "player" not in named.values():
        roles = ["" if role == "player" else role for role in roles]
        roles[name_positions[0]] = "player"
    if kind == "players" and not {"rating", "elo", "old_rating"} & set(roles):
        free = ["" if position in named else heading for position, heading in enumerate(headings)]
        lists = {position: list_name(cell) for position, cell in enumerate(headings) if list_name(cell) in CHESS}
        ratings = dict.fromkeys(rating_columns(free)[:1], "rating") or lists
        roles = [ratings.get(position, role) for position, role in enumerate(roles)]
    plainness = {word: rank for rank, word in enumerate(COLUMNS[kind])}
    best: dict[str, str] = {}
    for position in sorted(range(len(words)), key=lambda at: (not named.get(at), plainness.get(words[at], 0))):
        if best.setdefault(roles[position], words[position]) != words[position]:
            roles[position] = ""
    parts = dict(zip(name_positions, NAME_PARTS, strict=False))
    if name_positions and roles[name_positions[0]] == "player":
        return [parts.get(position, role) for position, role in enumerate(roles)]
    return roles


def _assign_sides(words: list[str], roles: list[str]) -> None:
    """Assign columns to the two sides by their order, in a header such as Player, Rating, Opponent, Rating."""
    unsided = [_UNSIDED.get(COLUMNS["players"].get(word, ""), "") for word in words]
    for name in ("player", "rating", "id"):
        positions = [position for position, role in enumerate(unsided) if role == name and not roles[position]]
        missing = [name + side for side in "12" if name + side not in roles]
        for position, role in zip(positions, missing, strict=True) if len(positions) == len(missing) else ():
            roles[position] = role


def legacy_layout(suggested: Layout, body: Sequence[Column], origin: Origin) -> Layout:
    """Complete a layout of games with a score in two cells, and with the only column of dates if none is named."""
    if suggested.kind != "games":
        return suggested
    roles = with_split_score(body, suggested.headings, list(suggested.roles))
    named = named_roles(suggested.headings, "games", origin.columns)
    dates = []
    for position, heading in enumerate(suggested.headings if "date" not in roles else ()):
        is_free = heading and suggested.roles[position] in ("", "time") and named.get(position) != ""
        texts = list(filter(None, column_texts(body[position], slice(50))))
        if is_free and not BIRTH.search(heading.lower()) and texts and all(map(DAY.fullmatch, texts)):
            dates.append(position)
    return replace(suggested, roles=tuple("date" if [at] == dates else role for at, role in enumerate(roles)))
