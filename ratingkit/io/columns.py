"""A table's cells turned into values, column by column."""

import re
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import pandas as pd

from ratingkit.history import vocabulary
from ratingkit.history.cells import Column, Texts, as_words, factorized, recoded, short
from ratingkit.history.dates import time_of_day
from ratingkit.history.names import name_keys
from ratingkit.history.outcomes import BLANK, BYE, FORFEIT, PENDING, PLAYED, UNPLAYED
from ratingkit.io import results
from ratingkit.io.dates import read_dates
from ratingkit.io.numbers import birth_year, read_numbers
from ratingkit.io.table import Table
from ratingkit.io.time_controls import time_control
from ratingkit.io.vocabulary import flag, nobody, player_id
from ratingkit.kernel import Codes, Flags, Floats
from ratingkit.text.language import msg

_RATINGS = {"rating", "rating1", "rating2", "elo", "peak", "old_rating"}
_NUMBERS = {"score1", "score2", "points", "volatility", "rd", "notice_hours"}
_COUNTS = {"games", "k", "length", "old_prizes", "prize", "experience"}
_WORDS = {
    "list": vocabulary.list_name,
    "format": vocabulary.format_name,
    "round": vocabulary.round_name,
    "time_control": time_control,
    **dict.fromkeys(("id", "id1", "id2"), player_id),
}


def typed(table: Table) -> pd.DataFrame:
    """The table's values. What cannot be read is left in `table.faults`."""
    if len(table.frame) > 100_000:
        _encode_texts(table)
    if table.kind == "players":
        _split_totals(table)
    known = set(vocabulary.COLUMNS[table.kind].values())
    columns = {
        name: _column(table, name) if name in known else _unknown(table, name)
        for name in table.frame.columns
        if name != "result" or table.kind != "games"
    }
    if table.kind == "games":
        _add_time(table, columns)
        _add_results(table, columns)
    return pd.DataFrame(columns, index=table.frame.index, copy=False)


def _encode_texts(table: Table) -> None:
    """Finds the distinct texts of all columns at once. This is most of the work on a large table."""
    names = [name for name, kind in table.frame.dtypes.items() if kind == "str"]
    with ThreadPoolExecutor() as pool:
        for name, (codes, distinct) in zip(
            names, list(pool.map(factorized, [table.frame[name] for name in names])), strict=True
        ):
            table.frame[name] = pd.Categorical.from_codes(codes, distinct, validate=False)


def _column(table: Table, name: str) -> Column:
    if name in ("date", "reported"):
        return read_dates(table, name, table.origin.day_first)
    if name in _RATINGS:
        ratings = read_numbers(table, name, thousands=True)
        return np.where(ratings == 0, np.nan, ratings)
    if name in _NUMBERS or name in _COUNTS:
        numbers = read_numbers(table, name, thousands=name in _COUNTS)
        if name in ("games", "k", "length", "rd", "volatility", "notice_hours"):
            table.refuse(numbers < 0, msg('the column "{column}" cannot be negative.', column=name))
        return numbers
    if name in ("neutral", "played", "match_score", "established", "played_late"):
        codes, texts = table.texts(name)
        return np.array(table.read(codes, texts, flag, name == "played")).take(codes)
    if name.startswith("birth_year"):
        codes, texts = table.texts(name)
        return np.array(table.read(codes, texts, birth_year, np.nan)).take(codes)
    # An approval has its words as they were understood then. Only a format has to be one that is known.
    return table.words(name, str if table.origin.stored and name != "format" else _WORDS.get(name, str))


def _unknown(table: Table, name: str) -> Column:
    cells = table.frame[name]
    kept: Column = cells.array.copy() if cells.dtype.kind in "iufbM" else as_words(cells)
    return kept


def _split_totals(table: Table) -> None:
    """The league writes a total and its Elo in one cell, as 1959(1160)."""
    if "rating" in table.frame and "elo" not in table.frame and table.frame["rating"].dtype.kind not in "iuf":
        codes, texts = table.texts("rating")
        pairs = [re.fullmatch(r"([^()]+)\(([^()]+)\)", text) for text in texts]
        if any(pairs):
            table.by_context = True
            totals = [pair[1] if pair else text for pair, text in zip(pairs, texts, strict=True)]
            elos = [pair[2] if pair else None for pair in pairs]
            table.frame = table.frame.assign(rating=recoded(codes, totals), elo=recoded(codes, elos))


def _add_time(table: Table, columns: dict[str, Any]) -> None:
    if "time" in columns and "date" in columns:
        clock = columns["time"]
        times = [time_of_day(text) for text in clock.categories]
        table.by_context |= None in times
        if None not in times:
            since = np.array([*times, 0], "timedelta64[us]")[clock.codes]
            days = columns["date"].astype("datetime64[D]")
            columns["date"] = np.where(clock.codes < 0, columns["date"], days + since)
            del columns["time"]


def _add_results(table: Table, columns: dict[str, Any]) -> None:
    """Fills in `result` and `unplayed`, and puts the player of a bye first."""
    size = len(table.frame)
    if "player1" not in columns:
        columns["player1"], columns["player2"] = columns.pop("winner"), columns.pop("loser")
        implied = np.ones(size)
    else:
        implied = _from_winner(columns) if "winner" in columns else np.broadcast_to(np.nan, size)
    if "score1" in columns and "score2" in columns:
        by_scores = (np.sign(columns["score1"] - columns["score2"]) + 1) / 2
        implied = np.where(np.isnan(implied), by_scores, implied)
    score, outcome = _written(table, columns, implied)
    if "winner" in columns and not table.origin.stored and (against := np.abs(score - implied) == 1).any():
        table.by_context = True
        rows = table.frame.index[against][:10].tolist()
        table.note(
            msg("The winner is not the one that the result gives, and the result counts. Rows: {rows}.", rows=rows)
        )
    blank = outcome == BLANK
    if blank.any():
        score = np.where(blank, implied, score)
        outcome[blank & ~np.isnan(implied)] = PLAYED
    if "played" in columns:
        outcome[~columns.pop("played") & (outcome == PLAYED)] = FORFEIT
    if "unplayed" in columns:
        stated = pd.Index(UNPLAYED).get_indexer(columns["unplayed"])
        outcome = np.where(stated >= 0, stated, outcome).astype(np.int8)
    _mark_byes(table, columns, score, outcome)
    if "winner" in columns:
        _refuse_unknown_winners(table, columns["winner"], outcome)
    table.refuse(outcome == BLANK, msg("there is no result. Write it, or * if the game is not played yet."))
    columns["result"], columns["unplayed"] = score, outcome


def _written(table: Table, columns: dict[str, Any], implied: Floats) -> tuple[Floats, Codes]:
    if "result" not in table.frame:
        return implied.copy(), np.full(len(implied), BLANK, np.int8)
    if table.frame["result"].dtype == np.float64:
        plain = table.frame["result"].to_numpy(copy=True)
        if ((plain == 1) | (plain == 0) | (plain == 0.5)).all():
            return plain, np.full(len(plain), PLAYED, np.int8)
    codes, texts = table.texts("result")
    found = np.array(table.read(codes, texts, results.read_result, results.NO_RESULT), np.float64)
    score, outcome, first, second = found.T
    unread = np.array([bool(text) for text in texts]) & (outcome == BLANK)
    outcome[unread] = PENDING
    total = first + second
    table.by_context |= bool((total == 0).any())
    matches = (total > 0) & (total != 1)
    if matches.any() and matches[codes].any():
        for name, figures in (("score1", first), ("score2", second)):
            given = columns.get(name, np.nan)
            columns[name] = np.where(np.isnan(given), figures[codes], given)
        columns["match_score"] = (matches | (total == 0))[codes]
    elif (total == 0).any():
        problem = msg('the result "0-0" could be a draw or a double forfeit. Write ½-½ or --.')
        table.refuse((total == 0)[codes] & (implied != 0.5), problem)
    at = codes.astype(np.intp)
    return score.take(at), outcome.astype(np.int8).take(at)


def _from_winner(columns: dict[str, Any]) -> Floats:
    def keys(name: str) -> Texts:
        words = np.array([*name_keys(columns[name].categories.array).to_pylist(), name], object)
        return np.asarray(words[columns[name].codes])

    winner = keys("winner")
    drawn = np.isin(winner, ["draw", "tie", "ничья", "="])
    by_colour = [np.isin(winner, words) for words in (["white", "белые"], ["black", "черные"])]
    return np.select(
        [winner == keys("player1"), winner == keys("player2"), drawn, *by_colour], [1, 0, 0.5, 1, 0], np.nan
    )


def _refuse_unknown_winners(table: Table, winner: "pd.Categorical[str]", outcome: Codes) -> None:
    unknown = (outcome == BLANK) & (winner.codes >= 0)
    for code in np.unique(winner.codes[unknown])[:1000]:
        problem = msg('the winner "{name}" is neither player. Correct the name.', name=short(winner.categories[code]))
        table.refuse(unknown & (winner.codes == code), problem)
        outcome[unknown & (winner.codes == code)] = PENDING


def _mark_byes(table: Table, columns: dict[str, Any], score: Floats, outcome: Codes) -> None:
    absent = []
    for side in ("player1", "player2"):
        names = columns[side]
        is_bye = nobody(names.categories, stored=table.origin.stored)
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
    turned = absent[0] & ~absent[1]
    if turned.any():
        for name in ("player", "id", "rating", "score", "birth_year"):
            if name + "1" in columns and name + "2" in columns:
                _swap(columns, name, turned)
        score[turned] = 1 - score[turned]
    score[bye & (outcome == BLANK)] = 1
    outcome[bye & (outcome != PENDING)] = BYE


def _swap(columns: dict[str, Any], name: str, rows: Flags) -> None:
    first, second = columns[name + "1"], columns[name + "2"]
    for side, own, other in (("1", first, second), ("2", second, first)):
        swapped = np.where(rows, other, own)
        columns[name + side] = recoded(np.arange(len(rows)), swapped) if swapped.dtype == object else swapped
