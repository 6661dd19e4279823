"""Single games given another result, or voided: finding each again, and laying it over the files."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from typing import NamedTuple

import numpy as np
import pandas as pd

from ratingkit.days import day_number
from ratingkit.errors import InputError
from ratingkit.history import History, compare_games
from ratingkit.history.events import codes_of
from ratingkit.history.names import name_keys
from ratingkit.history.results import PENDING, PLAYED, UNPLAYED, Result, read_result
from ratingkit.history.table import Positions, Unreadable, cell_text
from ratingkit.history.writers.tables import csv_bytes, plain_tables
from ratingkit.papers.changes import people_now
from ratingkit.papers.games import result_text, result_texts
from ratingkit.papers.record import CorrectedGame
from ratingkit.register.state import Correction
from ratingkit.text.language import counted, msg


class When(NamedTuple):
    """What is None may be anything."""

    day: date | None = None
    event: str | None = None
    round: str | None = None


class Sought(NamedTuple):
    """A game as a user names it."""

    names: tuple[str, str]
    when: When
    number: int | None = None
    """Which of several that fit, from 1."""


class Conflict(NamedTuple):
    """A correction whose game a new file changes or drops. `upheld` is the same correction of the new game."""

    correction: Correction
    upheld: Correction


def correction_of(history: History, sought: Sought, result: str | float | None, reason: str) -> Correction:
    """The correction of the one game that is sought. The result is that of the player who is named first."""
    if not reason.strip():
        raise InputError(msg("A correction needs its reason, which the approval will record."))
    player, opponent = (_sides_spelt(history, [name]) or [history.find(name)] for name in sought.names)

    def games(when: When) -> Positions:
        return np.union1d(_rows(history, player, opponent, when), _rows(history, opponent, player, when))

    rows = games(sought.when)
    chosen = rows if sought.number is None else rows[max(sought.number, 1) - 1 : sought.number]
    if len(chosen) != 1:
        raise _no_one_game(history, sought, rows if len(chosen) else games(When()))
    row, after = int(chosen[0]), None
    if result is not None:
        given = _result(cell_text(result))
        if codes_of(history.games, "player1")[row] not in player:
            given = _turned(given)
        after = result_text(given)
    return _of_row(history, row, after, reason.strip())


def locate(history: History, correction: Correction) -> int | None:
    """The row of a correction's game, if the history has it."""
    first, second = (_sides_spelt(history, names) for names in (correction.first, correction.second))
    rows = _rows(history, first, second, When(correction.day, correction.event, correction.round))
    return int(rows[correction.number]) if correction.number < len(rows) else None


def applied(history: History, located: Sequence[tuple[Correction, int]]) -> tuple[History, list[CorrectedGame]]:
    """The history with its games corrected, and what was done. Of two corrections of one game, the later holds."""
    latest = {row: correction for correction, row in located}
    if not latest:
        return history, []
    told = [told_of(history, row, correction) for row, correction in latest.items()]
    games = history.games.copy()
    for row, correction in latest.items():
        if correction.after is not None:
            _set_result(games, row, _result(correction.after))
    voided = [row for row, correction in latest.items() if correction.after is None]
    kept = replace(history, games=games).only(np.setdiff1d(np.arange(len(games)), voided))
    return replace(kept, sources=history.sources), [game for game in told if game.before != game.after]


def told_of(history: History, row: int, correction: Correction) -> CorrectedGame:
    """A correction with the names that its players have today."""
    game = history.games.iloc[[row]]
    return correction.told.model_copy(
        update={
            "player1": game["player1"].iloc[0],
            "player2": game["player2"].iloc[0],
            "before": correction.before if correction.revives else result_texts(game)[0],
        }
    )


def conflicts(old: History, new: History, corrections: Sequence[Correction]) -> Iterator[Conflict]:
    """The corrections whose games are not in the new history as they were in the old, nor as they were corrected."""
    for correction in corrections:
        old_row, new_row = locate(old, correction), locate(new, correction)
        if old_row is None:
            continue
        if new_row is not None:
            was, now = result_texts(old.games.iloc[[old_row]])[0], result_texts(new.games.iloc[[new_row]])[0]
            if now not in (was, correction.after):
                yield Conflict(correction, correction.model_copy(update={"before": now}))
            continue
        found = compare_games(old.games, new.games)
        moved = found.changed.index[found.before.index == old_row]
        if moved.empty:
            yield Conflict(correction, correction.model_copy(update={"revives": correction.after is not None}))
            continue
        after = correction.after
        if after and codes_of(new.games, "player1")[moved[0]] not in _sides_spelt(new, correction.first):
            after = result_text(_turned(_result(after)))
        yield Conflict(correction, _of_row(new, int(moved[0]), after, correction.reason))


def _of_row(history: History, row: int, after: str | None, reason: str) -> Correction:
    game = history.games.iloc[row]
    first, second = (int(codes_of(history.games, side)[row]) for side in ("player1", "player2"))
    day = game["date"].date() if history.dated else None
    event, of_round = cell_text(game["event"]), cell_text(game.get("round"))
    twins = _rows(history, [first], [second], When(day, event, of_round))
    return Correction(
        first=_spellings(history, first),
        second=_spellings(history, second),
        day=day,
        event=event,
        round=of_round,
        number=int(np.searchsorted(twins, row)),
        before=result_texts(history.games.iloc[[row]])[0],
        after=after,
        reason=reason,
        row=csv_bytes(plain_tables(history.only(np.array([row])))["games"]).decode(),
    )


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


def _no_one_game(history: History, sought: Sought, rows: Positions) -> InputError:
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


def _sides_spelt(history: History, spellings: Sequence[str]) -> list[int]:
    """The team, or the players, that these names and ids stand for: several, where a merge has been undone."""
    sides, texts = history.games["player1"].cat.categories, pd.Series(spellings, dtype="str")
    found = sides.get_indexer(pd.Index(texts))
    if (found < 0).any():
        found = np.where(found < 0, people_now(history, texts, texts)["person"], found)
    return [int(side) for side in found if side >= 0]


def _spellings(history: History, side: int) -> list[str]:
    name = str(history.games["player1"].cat.categories[side])
    merged = pd.Series(list(history.aliases.values()), list(history.aliases), "str")
    others = merged.index[people_now(history, merged)["person"] == side]
    ids = history.people.reindex(columns=["id"])["id"].iloc[side : side + 1].dropna()
    return [name, *ids, *others]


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


def _turned(result: Result) -> Result:
    return Result(1 - result.score, result.outcome, result.second, result.first)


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
