"""Resolve the names and ids in all tables to one shared list of people and teams."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from ratingkit.history.cells import Positions, text_categories
from ratingkit.history.events import codes_of
from ratingkit.history.names import identify, name_keys, resolved_keys
from ratingkit.history.origins import legacy_rows
from ratingkit.io.columns import UNEXPLAINED_ZERO
from ratingkit.io.questions import WITH_BIRTH, decide
from ratingkit.io.stack import Stack
from ratingkit.kernel import Flags, Ints, loop
from ratingkit.text.language import Message, msg

_PER_LIST_COLUMNS = {
    "player",
    "list",
    "rating",
    "date",
    "games",
    "peak",
    "k",
    "aliases",
    "elo",
    "prize",
    "rd",
    "volatility",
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
    UNEXPLAINED_ZERO,
}


class PeopleAndTeams(NamedTuple):
    """The table of people, and each team as the indices of its members in that table."""

    people: pd.DataFrame
    teams: tuple[tuple[int, ...], ...]


class _Mentions(NamedTuple):
    """One player column's distinct pairs of name and id. `codes` gives each row's pair."""

    stack: Stack
    column_name: str
    codes: Ints
    pairs: pd.DataFrame


def resolve_people(stacks: Mapping[str, Stack], aliases: Mapping[str, str], notes: list[Message]) -> PeopleAndTeams:
    """Recode every player column with categories that all tables share: the people, and then the teams."""
    games = stacks["games"]
    in_team = _team_rows(games.frame)
    # The two sides of the games share a rank, so that names come in the order in which a reader meets them.
    columns = [("players", "", 1), ("games", "1", 2), ("games", "2", 2), ("people", "", 3), ("awards", "", 4)]
    by_column = [
        _collect_mentions(stacks[kind], side, in_team if side else None, rank)
        for kind, side, rank in columns
        if side or len(stacks[kind].frame)
    ]
    mentions = pd.concat([column.pairs for column in by_column], ignore_index=True)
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
            team_index = lineups.setdefault(tuple(lineup), len(lineups)) if lineup.min() >= 0 else None
            person[lineup.index[0]] = -1 if team_index is None else len(people.names) + team_index
    labels = pd.Index([" + ".join(people.names[list(lineup)]) for lineup in lineups], dtype="str")
    sides = people.names.append(labels.where(~labels.isin(people.names), labels + " ")) if lineups else people.names
    start = 0
    people_dtype = pd.CategoricalDtype(people.names)
    games_dtype = pd.CategoricalDtype(sides) if lineups else people_dtype
    for column in by_column:
        side_codes: Positions = np.append(person[start : start + len(column.pairs)], -1).astype(
            np.int16 if len(sides) < 2**15 - 1 else np.int32
        )
        for mention in np.flatnonzero(side_codes[:-1] < 0):
            problem = msg(
                'several players are called "{name}". Add this player\'s ID.', name=column.pairs["name"].iloc[mention]
            )
            column.stack.refuse(column.codes == mention, problem)
        dtype = games_dtype if column.stack is games else people_dtype
        column.stack.frame[column.column_name] = pd.Categorical.from_codes(
            side_codes.take(column.codes), dtype=dtype, validate=False
        )
        start += len(column.pairs)
    _refuse_self_play(games, tuple(lineups), len(people.names))
    if len(with_plus := people.names[people.names.str.contains(" + ", regex=False)]):
        notes.append(
            msg('"{name}" is read as one player. If it is a team, set the event\'s format to team.', name=with_plus[0])
        )
    table = pd.DataFrame({"player": people.names, "id": people.ids})
    return PeopleAndTeams(_with_details(table, stacks), tuple(lineups))


def choose_among_namesakes(stacks: Mapping[str, Stack], aliases: Mapping[str, str]) -> None:
    """Ask, table by table, who is meant by a name that listed namesakes share, and write that player's name."""
    names = stacks["players"].frame["player"].cat.categories
    by_name = defaultdict(list)
    for name in names[names.str.endswith(")")]:
        if match := WITH_BIRTH.fullmatch(name):
            by_name[name_keys([match[1]])[0].as_py()].append(name)
    namesakes = {key: people for key, people in by_name.items() if len(people) > 1}
    for kind, side in (("games", "1"), ("games", "2"), ("awards", "")) if namesakes else ():
        stack, column = stacks[kind], "player" + side
        written = stack.frame[column].astype("str")
        keys = resolved_keys(written, aliases)
        is_open = keys.isin(namesakes) & ~legacy_rows(stack.places) & (codes_of(stack.frame, "id" + side) < 0)
        for row in np.flatnonzero(is_open).tolist():
            name, table = written.iloc[row], stack.tables[stack.places.file[row]]
            options = {(name, person): Message("{name}", {"name": person}) for person in namesakes[keys.iloc[row]]}
            problem = msg("the list has several players called “{name}”. Which of them has played?", name=name)
            options[name, name] = msg("None of them")
            written.iloc[row] = decide(table.place, problem, options, table.assume)[1]
        stack.frame[column] = text_categories(written)


def _team_rows(games: pd.DataFrame) -> Flags | None:
    """Return a mask of the games that are between teams, or None if there are none."""
    if "format" not in games or not (stated := (games["format"] == "team").to_numpy()).any():
        return None
    event = codes_of(games, "event")
    return stated | (np.isin(event, event[stated]) & games["format"].isna().to_numpy())


@loop
def _fill_first_rows(codes: Ints, first: Positions) -> None:
    """Fill `first` with the first row in which each code occurs."""
    for row in range(len(codes) - 1, -1, -1):
        first[codes[row]] = row


def _collect_mentions(stack: Stack, side: str, in_team: Flags | None, rank: int) -> _Mentions:
    """Collect a player column's distinct pairs of name and id, each with a sort key: `rank`, then its first row."""
    frame = stack.frame
    column = "player" + side
    codes = codes_of(frame, column)
    names = frame[column].cat.categories
    name, player_id = names.array, pd.array([None], "str").repeat(len(names))
    is_team = np.zeros(len(names), bool)
    if "id" + side in frame or in_team is not None:
        ids = frame["id" + side].cat.categories if "id" + side in frame else names[:0]
        team = 0 if in_team is None else in_team & np.append(names.str.contains(r"\s\+\s"), False)[codes]
        # One integer a row: the name in the upper 32 bits, then the id, and the team flag in the lowest bit.
        packed = ((codes + np.int64(1)) << 32) + ((codes_of(frame, "id" + side) + np.int64(1)) << 1) + team
        numbers, keys = pd.factorize(np.r_[0, packed])
        codes = (numbers[1:] - 1).astype(np.int32)
        keys = keys[1:]
        name = names.array.take((keys >> 32) - 1, allow_fill=True)
        player_id = ids.array.take(((keys & 0xFFFFFFFF) >> 1) - 1, allow_fill=True)
        is_team = (keys & 1) > 0
    first = np.full(len(name) + 1, -1)
    _fill_first_rows(codes, first)
    used = first[:-1] >= 0
    order = (rank << 40) + 2 * first[:-1] + (side == "2")
    pairs = pd.DataFrame({"name": name, "id": player_id, "team": is_team, "first": order}, copy=False)
    if not used.all():
        codes = np.append(np.cumsum(used) - 1, -1).astype(np.int32)[codes]
        pairs = pairs[used]
    return _Mentions(stack, column, codes, pairs)


def _refuse_self_play(games: Stack, teams: tuple[tuple[int, ...], ...], people_count: int) -> None:
    """Mark games as bad in which one person appears twice, alone or in a team."""
    first, second = (games.frame[side].cat.codes.to_numpy() for side in ("player1", "player2"))
    self_play = (first == second) & (first >= 0)
    for row in np.flatnonzero(np.maximum(first, second) >= people_count) if teams else ():
        members = [
            member
            for side in (first[row], second[row])
            for member in (teams[side - people_count] if side >= people_count else [side])
        ]
        self_play[row] = len(set(members)) < len(members)
    for side in np.unique(first[self_play])[:1000]:
        name = games.frame["player1"].cat.categories[side]
        games.refuse(
            self_play & (first == side), msg('"{name}" plays against themselves. Correct one of the names.', name=name)
        )
    games.good &= ~self_play


def _with_details(people: pd.DataFrame, stacks: Mapping[str, Stack]) -> pd.DataFrame:
    """Add the columns that describe a person and not a rating, such as the year of birth.

    The players table takes precedence over tournament reports.
    """
    for stack in (stacks["players"], stacks["people"]):
        frame = stack.frame[stack.good] if len(stack.frame) else pd.DataFrame()
        for column in (name for name in frame.columns if name not in _PER_LIST_COLUMNS):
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
