"""Parse a table's cells into values, column by column."""

import re
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import pandas as pd

from ratingkit.history import vocabulary
from ratingkit.history.cells import Column, Texts, factorize, recode, text_categories, truncate
from ratingkit.history.dates import time_of_day
from ratingkit.history.names import name_keys
from ratingkit.history.outcomes import BLANK, BYE, FORFEIT, PENDING, PLAYED, UNPLAYED
from ratingkit.io import results
from ratingkit.io.dates import read_dates
from ratingkit.io.numbers import birth_year, read_numbers
from ratingkit.io.table import Table
from ratingkit.io.time_controls import time_control
from ratingkit.io.vocabulary import bye_name_mask, parse_flag, player_id
from ratingkit.kernel import Codes, Flags, Floats
from ratingkit.text.headings import HEADINGS
from ratingkit.text.language import msg

_RATINGS = {"rating", "rating1", "rating2", "elo", "peak", "old_rating"}
_NUMBERS = {"score1", "score2", "points", "volatility", "rd", "notice_hours"}
_COUNTS = {"games", "k", "length", "old_prizes", "prize", "experience"}
_TEXT_PARSERS = {
    "list": vocabulary.list_name,
    "format": vocabulary.format_name,
    "round": vocabulary.round_name,
    "time_control": time_control,
    **dict.fromkeys(("id", "id1", "id2"), player_id),
}


def parse_table(table: Table) -> pd.DataFrame:
    """Return the table with every column parsed. Unreadable cells are recorded in `table.faults`."""
    if len(table.frame) > 100_000:
        _encode_texts(table)
    if table.kind == "players":
        _split_totals(table)
    known = set(vocabulary.COLUMNS[table.kind].values())
    columns = {
        name: _parse_column(table, name) if name in known else _unknown_column(table, name)
        for name in table.frame.columns
        if name != "result" or table.kind != "games"
    }
    if table.kind == "games":
        _merge_time(table, columns)
        _add_results(table, columns)
    return pd.DataFrame(columns, index=table.frame.index, copy=False)


def _encode_texts(table: Table) -> None:
    """Convert all text columns to categoricals in parallel. This is most of the work on a large table."""
    names = [name for name, dtype in table.frame.dtypes.items() if dtype == "str"]
    with ThreadPoolExecutor() as pool:
        for name, (codes, distinct) in zip(
            names, list(pool.map(factorize, [table.frame[name] for name in names])), strict=True
        ):
            table.frame[name] = pd.Categorical.from_codes(codes, distinct, validate=False)


def _parse_column(table: Table, name: str) -> Column:
    """Parse a standard column in the way that its name calls for."""
    if name in ("date", "reported"):
        return read_dates(table, name, table.origin.day_first)
    if name in _RATINGS:
        ratings = read_numbers(table, name, thousands=True)
        return np.where(ratings == 0, np.nan, ratings)
    if name in _NUMBERS or name in _COUNTS:
        numbers = read_numbers(table, name, thousands=name in _COUNTS)
        if name in ("games", "k", "length", "rd", "volatility", "notice_hours"):
            table.refuse(numbers < 0, msg("“{column}” cannot be negative.", column=HEADINGS.get(name, name)))
        return numbers
    if name in ("neutral", "played", "match_score", "established", "played_late"):
        codes, texts = table.distinct_texts(name)
        return np.array(table.parse_texts(codes, texts, parse_flag, name == "played")).take(codes)
    if name.startswith("birth_year"):
        codes, texts = table.distinct_texts(name)
        return np.array(table.parse_texts(codes, texts, birth_year, np.nan)).take(codes)
    # An approval's texts were normalised when it was made. Only the format is checked again.
    return table.categorical(name, str if table.origin.stored and name != "format" else _TEXT_PARSERS.get(name, str))


def _unknown_column(table: Table, name: str) -> Column:
    """Return a non-standard column: numbers, booleans and dates as they are, and anything else as text."""
    cells = table.frame[name]
    column: Column = cells.array.copy() if cells.dtype.kind in "iufbM" else text_categories(cells)
    return column


def _split_totals(table: Table) -> None:
    """Split ratings such as 1959(1160), the league's total and its Elo, into `rating` and `elo`."""
    if "rating" in table.frame and "elo" not in table.frame and table.frame["rating"].dtype.kind not in "iuf":
        codes, texts = table.distinct_texts("rating")
        pairs = [re.fullmatch(r"([^()]+)\(([^()]+)\)", text) for text in texts]
        if any(pairs):
            table.context_dependent = True
            totals = [pair[1] if pair else text for pair, text in zip(pairs, texts, strict=True)]
            elos = [pair[2] if pair else None for pair in pairs]
            table.frame = table.frame.assign(rating=recode(codes, totals), elo=recode(codes, elos))


def _merge_time(table: Table, columns: dict[str, Any]) -> None:
    """Merge the `time` column into `date`, if every time can be read."""
    if "time" in columns and "date" in columns:
        clock = columns["time"]
        times = [time_of_day(text) for text in clock.categories]
        table.context_dependent |= None in times
        if None not in times:
            since_midnight = np.array([*times, 0], "timedelta64[us]")[clock.codes]
            days = columns["date"].astype("datetime64[D]")
            columns["date"] = np.where(clock.codes < 0, columns["date"], days + since_midnight)
            del columns["time"]


def _add_results(table: Table, columns: dict[str, Any]) -> None:
    """Fill in `result` and `unplayed`, and put the player of a bye first."""
    size = len(table.frame)
    if "player1" not in columns:
        columns["player1"], columns["player2"] = columns.pop("winner"), columns.pop("loser")
        implied = np.ones(size)
    else:
        implied = _scores_from_winner(columns) if "winner" in columns else np.broadcast_to(np.nan, size)
    if "score1" in columns and "score2" in columns:
        by_scores = (np.sign(columns["score1"] - columns["score2"]) + 1) / 2
        implied = np.where(np.isnan(implied), by_scores, implied)
    score, outcome = _parse_results(table, columns, implied)
    if "winner" in columns and not table.origin.stored and (contradicts := np.abs(score - implied) == 1).any():
        table.context_dependent = True
        rows = table.frame.index[contradicts][:10].tolist()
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


def _parse_results(table: Table, columns: dict[str, Any], implied: Floats) -> tuple[Floats, Codes]:
    """Return each game's score and outcome code from the `result` column, and add match scores to `columns`.

    `implied` is the score that the winner and score columns give, or NaN.
    """
    if "result" not in table.frame:
        return implied.copy(), np.full(len(implied), BLANK, np.int8)
    if table.frame["result"].dtype == np.float64:
        scores = table.frame["result"].to_numpy(copy=True)
        if ((scores == 1) | (scores == 0) | (scores == 0.5)).all():
            return scores, np.full(len(scores), PLAYED, np.int8)
    codes, texts = table.distinct_texts("result")
    parsed = np.array(table.parse_texts(codes, texts, results.read_result, results.NO_RESULT), np.float64)
    score, outcome, first, second = parsed.T
    unreadable = np.array([bool(text) for text in texts]) & (outcome == BLANK)
    outcome[unreadable] = PENDING
    total = first + second
    table.context_dependent |= bool((total == 0).any())
    matches = (total > 0) & (total != 1)
    if matches.any() and matches[codes].any():
        for name, side_scores in (("score1", first), ("score2", second)):
            existing = columns.get(name, np.nan)
            columns[name] = np.where(np.isnan(existing), side_scores[codes], existing)
        columns["match_score"] = (matches | (total == 0))[codes]
    elif (total == 0).any():
        problem = msg('the result "0-0" could be a draw or a double forfeit. Write ½-½ or --.')
        table.refuse((total == 0)[codes] & (implied != 0.5), problem)
    indices = codes.astype(np.intp)
    return score.take(indices), outcome.astype(np.int8).take(indices)


def _scores_from_winner(columns: dict[str, Any]) -> Floats:
    """Return the first player's score according to the `winner` column, or NaN where it is unclear."""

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
        problem = msg(
            'the winner "{name}" is neither player. Correct the name.', name=truncate(winner.categories[code])
        )
        table.refuse(unknown & (winner.codes == code), problem)
        outcome[unknown & (winner.codes == code)] = PENDING


def _mark_byes(table: Table, columns: dict[str, Any], score: Floats, outcome: Codes) -> None:
    """Mark rows with one player as byes, with that player first. Rows with no player are bad."""
    absent = []
    for side in ("player1", "player2"):
        names = columns[side]
        is_bye = bye_name_mask(names.categories, stored=table.origin.stored)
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
                _swap_sides(columns, name, only_second)
        score[only_second] = 1 - score[only_second]
    score[bye & (outcome == BLANK)] = 1
    outcome[bye & (outcome != PENDING)] = BYE


def _swap_sides(columns: dict[str, Any], name: str, rows: Flags) -> None:
    """Swap the two sides' values of a column, such as `rating1` and `rating2`, in these rows."""
    first, second = columns[name + "1"], columns[name + "2"]
    for side, current, other in (("1", first, second), ("2", second, first)):
        swapped = np.where(rows, other, current)
        columns[name + side] = recode(np.arange(len(rows)), swapped) if swapped.dtype == object else swapped
