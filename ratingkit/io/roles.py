"""The roles that a table's columns can have, and the headings that suggest each of them."""

import re
from collections.abc import Mapping, Sequence

from ratingkit.errors import InputError, suggestion
from ratingkit.history.layout import Layout
from ratingkit.history.vocabulary import CHESS, COLUMNS, list_name, lookup_key, side_columns, spellings
from ratingkit.io.vocabulary import name_columns, rating_columns, without_teams
from ratingkit.text.language import msg

ColumnMapping = (
    Mapping[str, str | None] | Mapping[int, str | None] | Mapping[str | int, str | None] | Sequence[str | None]
)
"""The user's column mapping: a role for each heading, or for each position from 0."""

REQUIRED_ROLES = {
    "games": (
        {"player1", "player2", "result"},
        {"player1", "player2", "score1", "score2"},
        {"player1", "player2", "result2"},
        {"player1", "player2", "winner"},
        {"winner", "loser"},
    ),
    "awards": ({"player", "points", "date"},),
    "players": ({"player"},),
    "events": ({"event"},),
}
STATUS_ROLES = ("rated", "unrated", "forfeit", "tied", "status")
"""The roles of columns that say how a game counts. Several columns may have the same one."""
NAME_PARTS = ("player", "given_name", "patronymic")
_MORE_GAME_HEADINGS = spellings(
    {
        **side_columns("player", "player#name team#player1 #player1 player#1 player#a p# спортсмен#"),
        **side_columns(
            "partner",
            "partner# #partner player#partner team#player2 #player2 player#2 player#b партнер# напарник#",
        ),
        **side_columns("id", "player#id #playerid"),
        **side_columns("score", "player#score #playerscore"),
        "winner": "winner1 winnerteam winningteam winnerplayer победитель1",
        "loser": "loser1 loserteam losingteam loserplayer проигравший1",
        "result": "outcome исход",
        "result2": "blackresult",
        "rated": "israted ratedgame counts рейтинговая рейтинговый обсчет учитывать взачет врейтинг обсчитывать",
        "unrated": "notrated isunrated нерейтинговая безрейтинга безобсчета внезачета",
        "forfeit": "forfeited isforfeit walkover wo неявка техническое техническоепоражение техническаяпобеда",
        "tied": "tie istie draw drawn isdraw ничья",
        "status": "статус termination",
    }
)
_MORE_GAME_HEADINGS |= spellings({"partner2": "opponentpartner партнерсоперника напарниксоперника"})
HEADINGS = {**COLUMNS, "games": COLUMNS["games"] | _MORE_GAME_HEADINGS}
"""For each kind of table, the role that each heading suggests. Of several for one role, the first is the plainest."""
ROLES = {kind: tuple(dict.fromkeys(roles.values())) for kind, roles in HEADINGS.items()}
ROLES["players"] += (*NAME_PARTS[1:], *CHESS)
ROLES["awards"] += NAME_PARTS[1:]
OUTCOME_HEADINGS = ("outcome", "исход")
"""The headings of a column that may hold results, or only words about them."""
_FALLBACK_HEADINGS = spellings(
    {
        "result": "sets finalscore сеты счетпопартиям счетпосетам счетматча счетвстречи",
        "event": "tourneyname tourney competition",
    }
)
"""Headings that have their role only if no other column has it."""
_UNSIDED_HEADINGS = {
    word: "rating" if role == "elo" else role
    for word, role in (COLUMNS["players"] | spellings({"partner": "партнер напарник teammate"})).items()
    if role in ("player", "partner", "rating", "elo", "id")
}
_OPPONENTS = re.compile(r"(?:opponent|соперник)([12])")


def normalise_mapping(columns: ColumnMapping | None) -> dict[str | int, str]:
    """Validate the user's column mapping, and normalise its keys for look-up. It may be written either way round."""
    known = {role for roles in ROLES.values() for role in roles}
    pairs = columns.items() if isinstance(columns, Mapping) else enumerate(columns or ())
    mapping: dict[str | int, str] = {}
    for heading, role in pairs:
        if role not in known and role not in (None, "") and heading in known:
            heading, role = role, heading
        if role and role not in known:
            hint = suggestion(str(role), sorted(known))
            raise InputError(msg('ratingkit does not know the column "{name}". {hint}', name=role, hint=hint))
        mapping[heading if isinstance(heading, int) else heading_key(str(heading))] = role or ""
    return mapping


def heading_key(heading: str) -> str:
    """Return the key under which a heading is looked up."""
    return lookup_key(heading[:80]) or heading


def has_required_roles(kind: str, roles: Sequence[str]) -> bool:
    return any(required <= set(roles) for required in REQUIRED_ROLES[kind])


def named_roles(headings: Sequence[str], kind: str, mapping: Mapping[str | int, str]) -> dict[int, str]:
    """Return, by position, the roles that the user has named for these headings."""
    roles = (mapping.get(heading_key(heading)) for heading in headings)
    return {position: role for position, role in enumerate(roles) if role == "" or role in ROLES[kind]}


def with_named_roles(layout: Layout, mapping: Mapping[str | int, str]) -> Layout:
    """Return a layout with the roles that the user has named for its headings, or by position if it has none."""
    by_position = {at: mapping[at] for at in range(len(layout.roles)) if at in mapping and not layout.row}
    named = named_roles(layout.headings, layout.kind, mapping) | by_position
    for position, role in named.items():
        layout = layout.reopened() if layout.proposed or not layout.roles else layout.with_role(position, role)
    return layout


def suggested_roles(headings: Sequence[str], kind: str, mapping: Mapping[str | int, str]) -> list[str]:
    """Return the role that each heading suggests, or "". Several may suggest the same, unless the user has named it."""
    named = named_roles(headings, kind, mapping)
    free = ["" if position in named else heading for position, heading in enumerate(headings)]
    roles = [HEADINGS[kind].get(heading_key(heading), "") for heading in free]
    if kind in ("players", "awards"):
        _suggest_name(free, roles, with_parts="player" not in named.values())
    roles = [named.get(position, "" if role in named.values() else role) for position, role in enumerate(roles)]
    if kind == "games":
        _suggest_sides([heading_key(heading) for heading in free], roles)
    elif kind == "players" and not {"rating", "elo", "old_rating"} & set(roles):
        _suggest_ratings(free, roles)
    return roles


def _suggest_name(headings: Sequence[str], roles: list[str], with_parts: bool) -> None:
    """Give the role `player` to one column, and their roles to any other parts of the name."""
    positions = name_columns(without_teams(headings)) if with_parts else []
    roles[:] = ["" if role == "player" else role for role in roles]
    for position, role in zip(positions, NAME_PARTS, strict=False):
        roles[position] = role


def _suggest_ratings(headings: Sequence[str], roles: list[str]) -> None:
    """Give a role to the columns whose headings mention a rating, or else to those that name a chess list."""
    for position in rating_columns(headings):
        roles[position] = "rating"
    for position, heading in enumerate(headings if "rating" not in roles else ()):
        if list_name(heading) in CHESS:
            roles[position] = list_name(heading)


def _suggest_sides(words: Sequence[str], roles: list[str]) -> None:
    """Give roles to the games' columns whose meaning depends on the other headings."""
    opponents = {match[1]: position for position, word in enumerate(words) if (match := _OPPONENTS.fullmatch(word))}
    if len(opponents) == 2:
        has_players = "player1" in roles or "player" in map(_UNSIDED_HEADINGS.get, words)
        roles[:] = ["partner1" if role == "player2" else role for role in roles]
        roles[opponents["1"]], roles[opponents["2"]] = (
            ("player2", "partner2") if has_players else ("player1", "player2")
        )
    # Player, Rating, Opponent, Rating: each such column belongs to the side that comes at the same turn.
    unsided = [_UNSIDED_HEADINGS.get(lookup_key(word), "") for word in without_teams(words)]
    for name in ("player", "partner", "rating", "id"):
        positions = [position for position, role in enumerate(unsided) if role == name and not roles[position]]
        missing = [name + side for side in side_order(roles) if name + side not in roles]
        for position, role in zip(positions, missing, strict=False) if len(positions) == len(missing) else ():
            roles[position] = role
    for position, word in enumerate(words):
        role = _FALLBACK_HEADINGS.get(word, "")
        rivals = {"result", "result2", "score1"} if role == "result" else {role}
        if role and rivals.isdisjoint(other for at, other in enumerate(roles) if words[at] not in OUTCOME_HEADINGS):
            roles[position] = role


def side_order(roles: Sequence[str]) -> str:
    """Return "12", or "21" if the second side's column stands before the first's."""
    for first, second in (("player1", "player2"), ("winner", "loser")):
        if first in roles and second in roles:
            return "21" if roles.index(second) < roles.index(first) else "12"
    return "12"
