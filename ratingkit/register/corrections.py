"""Corrections of single games: creating one, finding its game again, and applying it to a history."""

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
from ratingkit.history.cells import Positions, UnreadableCell, cell_text
from ratingkit.history.events import codes_of
from ratingkit.history.names import name_keys
from ratingkit.history.outcomes import PLAYED, UNPLAYED
from ratingkit.io.results import Result, read_result
from ratingkit.io.writers.tables import csv_bytes, history_tables
from ratingkit.kernel import Flags
from ratingkit.register.state import Correction, Location
from ratingkit.revisions import REVISION
from ratingkit.text.language import counted, msg

Digests: TypeAlias = "pd.Series[str]"
"""For each game, the SHA-256 of its file. A revived game has none."""


class When(NamedTuple):
    """The day, event and round of a game. None matches anything."""

    day: date | None = None
    event: str | None = None
    round: str | None = None


class GameQuery(NamedTuple):
    """A game as a user names it."""

    names: tuple[str, str]
    when: When
    number: int | None = None
    """Which of several matching games it is, from 1."""


class Located(NamedTuple):
    """The row of a correction's game in a history, and its corrected result, which is None if it is voided."""

    row: int
    after: str | None
    revived: bool = False


class Candidate(NamedTuple):
    """A game that may be a correction's. It is `disputed` if its file disagrees with what the correction knows."""

    row: int
    after: str | None
    disputed: bool


def build_correction(
    history: History, digests: Digests, query: GameQuery, result: str | float | None, reason: str
) -> Correction:
    """Build the correction of the one game that matches the query. The result is the first-named player's."""
    if not reason.strip():
        raise InputError(msg("Type a reason for the correction. The next approval will record it."))
    player, opponent = (_side_codes(history, name) or [history.find(name)] for name in query.names)
    rows = _games_between(history, player, opponent, query.when)
    chosen = rows if query.number is None else rows[max(query.number, 1) - 1 : query.number]
    if len(chosen) != 1:
        raise _no_single_game_error(
            history, query, rows if len(chosen) else _games_between(history, player, opponent, When())
        )
    row = int(chosen[0])
    after = None if result is None else result_text(_parse_result(cell_text(result)))
    if after and codes_of(history.games, "player1")[row] not in player:
        after = reverse_result(after)
    return Correction(
        revision=REVISION,
        told=_corrected_game(history, row, after, reason.strip()),
        turn=turn_of(history, row),
        locations=[location_of(history, digests, row, after)],
        table=csv_bytes(history_tables(history.only(np.array([row])))["games"]).decode(),
    )


def turn_of(history: History, row: int) -> int:
    """Which of its two players' games of that day a game is, from 0."""
    first, second = ([int(codes_of(history.games, side)[row])] for side in ("player1", "player2"))
    day = history.games["date"].iloc[row].date() if history.dated else None
    return int(np.searchsorted(_games_between(history, first, second, When(day)), row))


def location_of(history: History, digests: Digests, row: int, after: str | None) -> Location:
    """Return where the game in a row of the history is in its file."""
    places = history.places["games"]
    game = history.games.iloc[[row]]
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
    """Find a correction's game at one of its stored locations, if that file counts and still reads the same."""
    for location in correction.locations:
        in_row = (history.places["games"].row == location.row) & (digests == location.file).to_numpy()
        for row in np.flatnonzero(in_row).tolist():
            actual = location_of(history, digests, row, location.after)
            same_cell = (actual.sheet, actual.turn, actual.before) == (location.sheet, location.turn, location.before)
            if same_cell and any(same_players(history, location.names, actual.names)):
                return Located(row, location.after)
    return None


def same_players(history: History, names: tuple[str, str], others: tuple[str, str]) -> list[bool]:
    """For each side, whether two names stand for the same player today."""
    return [
        _side_codes(history, name) == _side_codes(history, other) for name, other in zip(names, others, strict=True)
    ]


def search(history: History, correction: Correction, among: Flags | None = None) -> Candidate | None:
    """Search for a correction's game by its players, day and turn, in all rows or `among` some.

    If the game at that turn has another result, one of that day with the right result is taken: the rows were sorted.
    """
    game = correction.told
    rows = games_of_the_day(history, game)
    at_turn = rows[correction.turn : correction.turn + 1]
    # Each version of its file may have had another result for it.
    known_results = {game.before, *(_original_result(history, game, location) for location in correction.locations)}
    in_event = games_of_the_day(history, game, game.event)
    fallback = None
    for row in (row for row in (*at_turn, *rows) if among is None or among[row]):
        is_reversed = codes_of(history.games, "player1")[row] not in _side_codes(history, game.player1)
        (result,) = result_texts(history.games.iloc[[row]])
        after = reverse_result(game.after) if is_reversed and game.after else game.after
        if row in in_event and (reverse_result(result) if is_reversed else result) in known_results:
            return Candidate(row, after, disputed=False)
        if row in at_turn:
            fallback = Candidate(row, after, disputed=result != after)
    return fallback


def games_of_the_day(history: History, game: CorrectedGame, event: str | None = None) -> list[int]:
    """Return the rows in which a corrected game's players meet on its day. Without dates there are none."""
    if game.day is None or not history.dated:
        return []
    player, opponent = _side_codes(history, game.player1), _side_codes(history, game.player2)
    return list(map(int, _games_between(history, player, opponent, When(game.day, event))))


def _original_result(history: History, game: CorrectedGame, location: Location) -> str:
    """Return the result that a file had, for the player whom the correction names first."""
    is_reversed = any(same_players(history, (game.player2, game.player1), location.names))
    return reverse_result(location.before) if is_reversed else location.before


def apply_corrections(history: History, located: Iterable[tuple[Located, str]]) -> tuple[History, list[CorrectedGame]]:
    """Apply corrections, each with its reason. Return the new history and the games whose results changed."""
    latest = {target.row: _corrected_game(history, target.row, target.after, reason) for target, reason in located}
    if not latest:
        return history, []
    games = history.games.copy()
    for row, game in latest.items():
        if game.after is not None:
            _set_result(games, row, _parse_result(game.after))
    voided = [row for row, game in latest.items() if game.after is None]
    corrected = replace(history, games=games).only(np.setdiff1d(np.arange(len(games)), voided))
    return replace(corrected, sources=history.sources), [game for game in latest.values() if game.before != game.after]


def reverse_result(text: str) -> str:
    """Return a result from the other player's side, so that 1-0 becomes 0-1."""
    return result_text(_parse_result(text).reversed())


def _corrected_game(history: History, row: int, after: str | None, reason: str) -> CorrectedGame:
    """Return the record of a corrected game, as an approval lists it."""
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
    return np.union1d(_matching_rows(history, player, opponent, when), _matching_rows(history, opponent, player, when))


def _matching_rows(history: History, first: list[int], second: list[int], when: When) -> Positions:
    """Return the rows whose first player is in `first` and whose second is in `second`, on the occasion `when`."""
    rows = np.flatnonzero(history.days == day_number(when.day)) if when.day else np.arange(len(history.games))
    for column, sides in (("player1", first), ("player2", second)):
        rows = rows[np.isin(codes_of(history.games, column)[rows], sides)]
    for column, wanted in (("event", when.event), ("round", when.round)):
        if wanted is not None:
            cells = history.games.iloc[rows].reindex(columns=[column])[column]
            wanted_key, *keys = name_keys([wanted, *map(cell_text, cells)]).to_pylist()
            rows = rows[np.array([cell_key == wanted_key for cell_key in keys], bool)]
    return rows


def _no_single_game_error(history: History, query: GameQuery, rows: Positions) -> InputError:
    """Return the error for a query that matches no game or several, listing the last ten of `rows`."""
    games = history.games.iloc[rows[-10:]]
    descriptions = [
        " ".join(filter(None, (cell_text(game["date"]), cell_text(game["event"]), cell_text(game.get("round")), text)))
        for game, text in zip(games.to_dict("records"), result_texts(games), strict=True)
    ]
    return InputError(
        msg(
            "It is not clear which game of {player} and {opponent} you mean. "
            "Name it with on=, round=, event= or number=.",
            player=query.names[0],
            opponent=query.names[1],
        ),
        counted(
            "They have {n:,} game: {games}.", "They have {n:,} games: {games}.", len(rows), games=descriptions or ["—"]
        ),
    )


def _side_codes(history: History, name: str) -> list[int]:
    """Return the codes of the player, or of the team's line-ups, that a name or an id now stands for."""
    sides = history.games["player1"].cat.categories
    if name in sides and " + " not in name:
        return [int(sides.get_indexer(pd.Index([name]))[0])]
    names = pd.Series([name, *name.split(" + ")], dtype="str")
    person, *members = history.match_players(names, ids=names)["person"].tolist()
    if person >= 0:
        return [person]
    return [len(history.people) + n for n, team in enumerate(history.teams) if sorted(team) == sorted(members)]


def _parse_result(text: str) -> Result:
    """Parse a result. Two numbers are kept as scores unless they are the game's point written without a colon."""
    try:
        result = read_result(text)
    except UnreadableCell as error:
        raise InputError(error.args[0]) from None
    is_point = result.first + result.second in (0, 1) and ":" not in text
    if math.isnan(result.score) or (is_point and not result.first + result.second):
        raise InputError(
            msg('"{text}" is not a result. Write 1-0, 0-1, ½-½, +-, -+ or --, or cancel the game.', text=text)
        )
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
