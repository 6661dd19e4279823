"""Puts people in place of the names in every table."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from ratingkit.history.cells import Positions
from ratingkit.history.events import codes_of
from ratingkit.history.names import identify
from ratingkit.io.stack import Stack
from ratingkit.kernel import Flags, Ints, loop
from ratingkit.text.language import Message, msg

_OF_A_LIST = {"player", "list", "rating", "date", "games", "peak", "k", "aliases", "elo", "prize", "rd", "volatility"}
_OF_A_LIST |= {
    "old_rating",
    "old_prizes",
    "id",
    "experience",
    "rank",
    "start",
    "inactive",
    "established",
    "reliability",
    "confirmed",
}


class Named(NamedTuple):
    people: pd.DataFrame
    teams: tuple[tuple[int, ...], ...]


class _Mentions(NamedTuple):
    """One column's distinct pairs of name and id, and which of them each row has."""

    stack: Stack
    column: str
    codes: Ints
    pairs: pd.DataFrame


def name_people(stacks: Mapping[str, Stack], aliases: Mapping[str, str], notes: list[Message]) -> Named:
    """Replaces each player column by categories that all tables share: the people, and then the teams."""
    games = stacks["games"]
    in_team = _team_rows(games.frame)
    columns = [("players", ""), ("games", "1"), ("games", "2"), ("people", ""), ("awards", "")]
    found = [
        _mentions(stacks[kind], side, in_team if side else None, rank)
        for rank, (kind, side) in enumerate(columns)
        if side or len(stacks[kind].frame)
    ]
    mentions = pd.concat([own.pairs for own in found], ignore_index=True)
    teams = mentions[mentions["team"]]
    singles = mentions
    if len(teams):
        members = teams.assign(name=teams["name"].str.split(r"\s+\+\s+", regex=True), id=None).explode("name")
        singles = pd.concat([mentions[~mentions["team"]], members])
    singles = singles.sort_values("first", kind="stable")
    distinct = (
        singles.groupby(["name", "id"], dropna=False, sort=False).ngroup().to_numpy()
        if singles["id"].notna().any()
        else pd.factorize(singles["name"])[0]
    )
    unique = singles.iloc[np.unique(distinct, return_index=True)[1]]
    people = identify(unique["name"].array, unique["id"].array, aliases)
    person = np.full(len(mentions) + 1, -1, np.int32)
    person[singles.index] = people.person[distinct]
    lineups: dict[tuple[int, ...], int] = {}
    if len(teams):
        for _, lineup in pd.Series(people.person[distinct], singles.index).loc[teams.index].groupby(level=0):
            known = lineups.setdefault(tuple(lineup), len(lineups)) if lineup.min() >= 0 else None
            person[lineup.index[0]] = -1 if known is None else len(people.names) + known
    labels = pd.Index([" + ".join(people.names[list(lineup)]) for lineup in lineups], dtype="str")
    sides = people.names.append(labels.where(~labels.isin(people.names), labels + " ")) if lineups else people.names
    start, of_people = 0, pd.CategoricalDtype(people.names)
    of_games = pd.CategoricalDtype(sides) if lineups else of_people
    for own in found:
        theirs: Positions = np.append(person[start : start + len(own.pairs)], -1).astype(
            np.int16 if len(sides) < 2**15 - 1 else np.int32
        )
        for mention in np.flatnonzero(theirs[:-1] < 0):
            problem = msg('several players are called "{name}". Give the id.', name=own.pairs["name"].iloc[mention])
            own.stack.refuse(own.codes == mention, problem)
        categories = of_games if own.stack is games else of_people
        own.stack.frame[own.column] = pd.Categorical.from_codes(
            theirs.take(own.codes), dtype=categories, validate=False
        )
        start += len(own.pairs)
    _refuse_self_play(games, tuple(lineups), len(people.names))
    if len(plus := people.names[people.names.str.contains(" + ", regex=False)]):
        notes.append(msg('"{name}" is read as one player. For a team, set the format to team.', name=plus[0]))
    table = pd.DataFrame({"player": people.names, "id": people.ids})
    return Named(_with_details(table, stacks), tuple(lineups))


def _team_rows(games: pd.DataFrame) -> Flags | None:
    if "format" not in games or not (stated := (games["format"] == "team").to_numpy()).any():
        return None
    event = codes_of(games, "event")
    return stated | (np.isin(event, event[stated]) & games["format"].isna().to_numpy())


@loop
def _first_rows(codes: Ints, first: Positions) -> None:
    for row in range(len(codes) - 1, -1, -1):
        first[codes[row]] = row


def _mentions(stack: Stack, side: str, in_team: Flags | None, rank: int) -> _Mentions:
    frame, column = stack.frame, "player" + side
    codes, names = codes_of(frame, column), frame[column].cat.categories
    pairs = pd.DataFrame({"name": names.array, "id": pd.array([None], "str").repeat(len(names)), "team": False})
    if "id" + side in frame or in_team is not None:
        ids = frame["id" + side].cat.categories if "id" + side in frame else names[:0]
        team = 0 if in_team is None else in_team & np.append(names.str.contains(r"\s\+\s"), False)[codes]
        packed = ((codes + np.int64(1)) << 32) + ((codes_of(frame, "id" + side) + np.int64(1)) << 1) + team
        numbers, keys = pd.factorize(np.r_[0, packed])
        codes, keys = (numbers[1:] - 1).astype(np.int32), keys[1:]
        name = names.array.take((keys >> 32) - 1, allow_fill=True)
        number = ids.array.take(((keys & 0xFFFFFFFF) >> 1) - 1, allow_fill=True)
        pairs = pd.DataFrame({"name": name, "id": number, "team": (keys & 1) > 0})
    first = np.full(len(pairs) + 1, -1)
    _first_rows(codes, first)
    used = first[:-1] >= 0
    if not used.all():
        codes = np.append(np.cumsum(used) - 1, -1).astype(np.int32)[codes]
    # The two sides of the games share a rank, so that names come in the order in which a reader meets them.
    order = (max(rank, 1 + (rank > 0)) << 40) + 2 * first[:-1] + (side == "2")
    return _Mentions(stack, column, codes, pairs.assign(first=order)[used])


def _refuse_self_play(games: Stack, teams: tuple[tuple[int, ...], ...], people: int) -> None:
    first, second = (games.frame[side].cat.codes.to_numpy() for side in ("player1", "player2"))
    twice = (first == second) & (first >= 0)
    for row in np.flatnonzero(np.maximum(first, second) >= people) if teams else ():
        members = [
            m for side in (first[row], second[row]) for m in (teams[side - people] if side >= people else [side])
        ]
        twice[row] = len(set(members)) < len(members)
    for side in np.unique(first[twice])[:1000]:
        name = games.frame["player1"].cat.categories[side]
        games.refuse(
            twice & (first == side), msg('"{name}" plays against themselves. Correct one of the names.', name=name)
        )
    games.good &= ~twice


def _with_details(people: pd.DataFrame, stacks: Mapping[str, Stack]) -> pd.DataFrame:
    """Adds what belongs to a person and not to a list, such as a year of birth. The players table prevails."""
    for stack in (stacks["players"], stacks["people"]):
        frame = stack.frame[stack.good] if len(stack.frame) else pd.DataFrame()
        for column in (name for name in frame.columns if name not in _OF_A_LIST):
            values = frame[column].astype("str") if frame[column].dtype == "category" else frame[column]
            known = values.groupby(frame["player"].cat.codes.to_numpy()).first().reindex(people.index)
            people[column] = (
                people[column].fillna(known)
                if column in people and people[column].dtype == known.dtype
                else people.get(column, known)
            )
    games = stacks["games"].frame
    for side in "12":
        if "birth_year" + side in games:
            known = (
                games.pop("birth_year" + side).groupby(codes_of(games, "player" + side)).first().reindex(people.index)
            )
            people["birth_year"] = people.get("birth_year", known).fillna(known)
    return people.dropna(axis=1, how="all") if len(people) else people[["player"]]
