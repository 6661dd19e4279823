"""Single games given another result, or voided: finding each again, and laying it over the files."""

import math
from collections.abc import Iterable
from dataclasses import replace
from datetime import date
from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from ratingkit.approvals.games import result_text, result_texts
from ratingkit.approvals.record import CorrectedGame
from ratingkit.days import day_number
from ratingkit.errors import InputError
from ratingkit.history import History
from ratingkit.history.cells import Positions, Unreadable, cell_text
from ratingkit.history.events import codes_of
from ratingkit.history.names import name_keys
from ratingkit.history.outcomes import PENDING, PLAYED, UNPLAYED
from ratingkit.io.results import Result, read_result
from ratingkit.io.writers.tables import csv_bytes, plain_tables
from ratingkit.kernel import Flags
from ratingkit.register.state import Correction, Location
from ratingkit.revisions import REVISION
from ratingkit.text.language import counted, msg

Digests: TypeAlias = "pd.Series[str]"
"""For each game, the SHA-256 of its file. A revived game has none."""


class When(NamedTuple):
    """What is None may be anything."""

    day: date | None = None
    event: str | None = None
    round: str | None = None


class GameQuery(NamedTuple):
    """A game as a user names it."""

    names: tuple[str, str]
    when: When
    number: int | None = None
    """Which of several that fit, from 1."""


class Located(NamedTuple):
    """A correction's game among those of a history, and the result that it is to have."""

    row: int
    after: str | None
    revived: bool = False


class Candidate(NamedTuple):
    """A game that may be a correction's, and whether its file says something else of it than the correction knows."""

    row: int
    after: str | None
    disputed: bool


def correction_of(
    history: History, digests: Digests, sought: GameQuery, result: str | float | None, reason: str
) -> Correction:
    """The correction of the one game that is sought. The result is that of the player who is named first."""
    if not reason.strip():
        raise InputError(msg("A correction needs its reason, which the approval will record."))
    player, opponent = (_sides(history, name) or [history.find(name)] for name in sought.names)
    rows = _games_between(history, player, opponent, sought.when)
    chosen = rows if sought.number is None else rows[max(sought.number, 1) - 1 : sought.number]
    if len(chosen) != 1:
        raise _no_one_game(history, sought, rows if len(chosen) else _games_between(history, player, opponent, When()))
    row, after = int(chosen[0]), None if result is None else result_text(_result(cell_text(result)))
    if after and codes_of(history.games, "player1")[row] not in player:
        after = turned(after)
    return Correction(
        revision=REVISION,
        told=_told(history, row, after, reason.strip()),
        turn=turn_of(history, row),
        locations=[location_of(history, digests, row, after)],
        table=csv_bytes(plain_tables(history.only(np.array([row])))["games"]).decode(),
    )


def turn_of(history: History, row: int) -> int:
    """Which of its two players' games of that day a game is, from 0."""
    first, second = ([int(codes_of(history.games, side)[row])] for side in ("player1", "player2"))
    day = history.games["date"].iloc[row].date() if history.dated else None
    return int(np.searchsorted(_games_between(history, first, second, When(day)), row))


def location_of(history: History, digests: Digests, row: int, after: str | None) -> Location:
    places, game = history.places["games"], history.games.iloc[[row]]
    place = places.file[row]
    return Location(
        file=digests.iloc[row],
        sheet=int(place - places.origins.index(places.origins[place])),
        row=int(places.row[row]),
        turn=int(((places.file[:row] == place) & (places.row[:row] == places.row[row])).sum()),
        names=(game["player1"].iloc[0], game["player2"].iloc[0]),
        before=result_texts(game)[0],
        after=after,
    )


def locate(history: History, digests: Digests, correction: Correction) -> Located | None:
    """A correction's game, if a file in which it was found counts, and is read as it was then."""
    for location in correction.locations:
        in_row = (history.places["games"].row == location.row) & (digests == location.file).to_numpy()
        for row in np.flatnonzero(in_row).tolist():
            found = location_of(history, digests, row, location.after)
            same_cell = (found.sheet, found.turn, found.before) == (location.sheet, location.turn, location.before)
            if same_cell and any(same_players(history, location.names, found.names)):
                return Located(row, location.after)
    return None


def same_players(history: History, names: tuple[str, str], others: tuple[str, str]) -> list[bool]:
    """For each side, whether two names stand for the same player today."""
    return [_sides(history, name) == _sides(history, other) for name, other in zip(names, others, strict=True)]


def search(history: History, correction: Correction, among: Flags | None = None) -> Candidate | None:
    """A correction's game `among` some rows or all, by its players, day and turn.

    If the game of that turn has another result, one of that day with the right result is taken: they were sorted.
    """
    told = correction.told
    rows = games_of_the_day(history, told)
    of_turn = rows[correction.turn : correction.turn + 1]
    # Each version of its file may have had another result for it.
    seen = {told.before, *(_as_told(history, told, location) for location in correction.locations)}
    in_event = games_of_the_day(history, told, told.event)
    fallback = None
    for row in (row for row in (*of_turn, *rows) if among is None or among[row]):
        is_turned = codes_of(history.games, "player1")[row] not in _sides(history, told.player1)
        (result,) = result_texts(history.games.iloc[[row]])
        after = turned(told.after) if is_turned and told.after else told.after
        if row in in_event and (turned(result) if is_turned else result) in seen:
            return Candidate(row, after, disputed=False)
        if row in of_turn:
            fallback = Candidate(row, after, disputed=result != after)
    return fallback


def games_of_the_day(history: History, told: CorrectedGame, event: str | None = None) -> list[int]:
    """The rows in which a corrected game's players meet on its day. None can be told where there are no dates."""
    if told.day is None or not history.dated:
        return []
    player, opponent = _sides(history, told.player1), _sides(history, told.player2)
    return list(map(int, _games_between(history, player, opponent, When(told.day, event))))


def _as_told(history: History, told: CorrectedGame, location: Location) -> str:
    """The result that a file had, for the player whom the correction names first."""
    is_turned = any(same_players(history, (told.player2, told.player1), location.names))
    return turned(location.before) if is_turned else location.before


def applied(history: History, located: Iterable[tuple[Located, str]]) -> tuple[History, list[CorrectedGame]]:
    """The history with its games corrected, each for a reason."""
    latest = {own.row: _told(history, own.row, own.after, reason) for own, reason in located}
    if not latest:
        return history, []
    games = history.games.copy()
    for row, game in latest.items():
        if game.after is not None:
            _set_result(games, row, _result(game.after))
    voided = [row for row, game in latest.items() if game.after is None]
    kept = replace(history, games=games).only(np.setdiff1d(np.arange(len(games)), voided))
    return replace(kept, sources=history.sources), [game for game in latest.values() if game.before != game.after]


def turned(text: str) -> str:
    """A result, as the other player's."""
    result = _result(text)
    return result_text(Result(1 - result.score, result.outcome, result.second, result.first))


def _told(history: History, row: int, after: str | None, reason: str) -> CorrectedGame:
    game = history.games.iloc[row]
    return CorrectedGame(
        day=game["date"].date() if history.dated else None,
        event=cell_text(game["event"]),
        player1=game["player1"],
        player2=game["player2"],
        before=result_texts(history.games.iloc[[row]])[0],
        after=after,
        reason=reason,
    )


def _games_between(history: History, player: list[int], opponent: list[int], when: When) -> Positions:
    return np.union1d(_rows(history, player, opponent, when), _rows(history, opponent, player, when))


def _rows(history: History, first: list[int], second: list[int], when: When) -> Positions:
    """The games that have one of these first players, and one of these second."""
    rows = np.flatnonzero(history.days == day_number(when.day)) if when.day else np.arange(len(history.games))
    for column, sides in (("player1", first), ("player2", second)):
        rows = rows[np.isin(codes_of(history.games, column)[rows], sides)]
    for column, wanted in (("event", when.event), ("round", when.round)):
        if wanted is not None:
            cells = history.games.iloc[rows].reindex(columns=[column])[column]
            key, *keys = name_keys([wanted, *map(cell_text, cells)]).to_pylist()
            rows = rows[np.array([own == key for own in keys], bool)]
    return rows


def _no_one_game(history: History, sought: GameQuery, rows: Positions) -> InputError:
    games = history.games.iloc[rows[-10:]]
    shown = [
        " ".join(filter(None, (cell_text(game["date"]), cell_text(game["event"]), cell_text(game.get("round")), text)))
        for game, text in zip(games.to_dict("records"), result_texts(games), strict=True)
    ]
    return InputError(
        msg(
            "No one game of {player} and {opponent} fits. Say which, by its day, round= or event=, "
            "or its number= among those that fit.",
            player=sought.names[0],
            opponent=sought.names[1],
        ),
        counted("They have {n:,} game: {games}.", "They have {n:,} games: {games}.", len(rows), games=shown or ["—"]),
    )


def _sides(history: History, name: str) -> list[int]:
    """The player, or the line-ups of the team, that a name or an id stands for today."""
    sides = history.games["player1"].cat.categories
    if name in sides and " + " not in name:
        return [int(sides.get_indexer(pd.Index([name]))[0])]
    names = pd.Series([name, *name.split(" + ")], dtype="str")
    person, *members = history.match_players(names, ids=names)["person"].tolist()
    if person >= 0:
        return [person]
    return [len(history.people) + n for n, team in enumerate(history.teams) if sorted(team) == sorted(members)]


def _result(text: str) -> Result:
    """Two figures are kept as scores where they are more than the game's point, or are written with a colon."""
    try:
        result = read_result(text)
    except Unreadable as error:
        raise InputError(error.args[0]) from None
    is_point = result.first + result.second in (0, 1) and ":" not in text
    if result.outcome == PENDING or (is_point and not result.first + result.second):
        raise InputError(msg('"{text}" is no result. Write 1-0, 0-1, ½-½, +-, -+ or --, or void the game.', text=text))
    return Result(result.score) if is_point else result


def _set_result(games: pd.DataFrame, row: int, result: Result) -> None:
    games.loc[row, "result"] = 0 if result_text(result) == "--" else result.score
    games.loc[row, "played"] = result.outcome == PLAYED
    if "unplayed" in games or result.outcome != PLAYED:
        outcomes = codes_of(games, "unplayed").copy()
        outcomes[row] = result.outcome
        games["unplayed"] = pd.Categorical.from_codes(outcomes, pd.Index(UNPLAYED))
    if "score1" in games or not math.isnan(result.first):
        games.loc[row, ["score1", "score2"]] = [result.first, result.second]
    if "match_score" in games and math.isnan(result.first):
        games.loc[row, "match_score"] = False
