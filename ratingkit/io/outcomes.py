"""Works out who won each game and whether it counts, from its result, its scores, its winner and its flags."""

from typing import Any

import numpy as np
import pandas as pd

from ratingkit.history.cells import Texts, truncate
from ratingkit.history.names import name_keys
from ratingkit.history.outcomes import BLANK, DOUBLE_FORFEIT, FORFEIT, NOT_RATED, PENDING, PLAYED, UNPLAYED
from ratingkit.io import results
from ratingkit.io.roles import STATUS_ROLES
from ratingkit.io.sides import join_partners, mark_byes, swap_sides
from ratingkit.io.table import Table
from ratingkit.io.vocabulary import is_tick, parse_flag, parse_status
from ratingkit.kernel import Codes, Floats
from ratingkit.text.language import msg


def add_outcomes(table: Table, columns: dict[str, Any]) -> None:
    """Fill in `result` and `unplayed`, and make `player1` and `player2` the two sides."""
    size = len(table.frame)
    by_winner = by_scores = np.broadcast_to(np.nan, size)
    if "player1" not in columns or "player2" not in columns:
        columns["player1"], columns["player2"] = columns.pop("winner"), columns.pop("loser")
        by_winner = np.ones(size)
        if not table.origin.legacy:  # being named first is no advantage
            columns["neutral"] = np.ones(size, bool)
    elif "winner" in columns:
        by_winner = _scores_from_winner(columns)
    implied = by_winner
    if has_scores := "score1" in columns and "score2" in columns:
        by_scores = (np.sign(columns["score1"] - columns["score2"]) + 1) / 2
        implied = np.where(np.isnan(by_winner), by_scores, by_winner)
    score, outcome = _parse_results(table, columns, implied)
    written = score if "result" in table.frame else by_scores
    if not table.origin.legacy and "winner" in table.frame:
        _agree_with_winner(table, columns, score, by_winner)
    if (undecided := np.isnan(score) & (outcome != PENDING)).any():
        score = np.where(undecided, implied, score)
        outcome[(outcome == BLANK) & ~np.isnan(implied)] = PLAYED
    if not table.origin.legacy and has_scores and not {"winner", "result"} & set(table.frame):
        _read_negative_scores(table, columns, score, outcome)
    _apply_statuses(table, columns, written, score, outcome)
    if not table.origin.legacy:
        join_partners(table, columns)
    mark_byes(table, columns, score, outcome)
    if "winner" in columns:
        _refuse_unknown_winners(table, columns["winner"], outcome)
    table.refuse(outcome == BLANK, msg("there is no result. Write it, or * if the game is not played yet."))
    problem = msg("the result does not say who won. Add a column with the winner, or write 1-0, 0-1, +- or -+.")
    table.refuse(np.isnan(score) & (outcome < PENDING), problem)
    columns["result"], columns["unplayed"] = score, outcome


def _parse_results(table: Table, columns: dict[str, Any], implied: Floats) -> tuple[Floats, Codes]:
    """Return each game's score and outcome code from the `result` column, and add match scores to `columns`.

    `implied` is the score that the winner and score columns give, or NaN.
    """
    if "result" not in table.frame:
        return np.full(len(implied), np.nan), np.full(len(implied), BLANK, np.int8)
    is_reversed = table.roles.get("result") == "result2"
    if table.frame["result"].dtype == np.float64 and not is_reversed:
        scores = table.frame["result"].to_numpy(copy=True)
        if ((scores == 1) | (scores == 0) | (scores == 0.5)).all():
            return scores, np.full(len(scores), PLAYED, np.int8)
    codes, texts = table.distinct_texts("result")
    read = results.read_plain_result if table.origin.legacy else results.read_result
    parsed = table.parse_texts(codes, texts, read, results.NO_RESULT)
    parsed = [result.reversed() for result in parsed] if is_reversed else parsed
    score, outcome, first, second = np.array(parsed, np.float64).T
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


def _agree_with_winner(table: Table, columns: dict[str, Any], score: Floats, by_winner: Floats) -> None:
    """Let the winner win where the result says otherwise. Ask first, unless the scores are in no side's order.

    They are in none if the sides are the winner and the loser, or if every score has the larger number first.
    """
    table.context_dependent |= "winner" in columns and "match_score" in columns
    if not (contradicts := np.abs(score - by_winner) == 1).any():
        return
    is_winner_first = "match_score" in columns and not (score[columns["match_score"]] == 0).any()
    if "winner" in columns and not (is_winner_first and columns["match_score"][contradicts].all()):
        problem = msg(
            "the winner and the result disagree, as in row {row}. Which one counts?",
            row=table.frame.index[contradicts.argmax()],
        )
        if table.decide("counts", problem) == "result":
            return
    score[contradicts] = by_winner[contradicts]
    if "match_score" in columns and "score1" not in table.frame:
        swap_sides(columns, "score", contradicts)


def _read_negative_scores(table: Table, columns: dict[str, Any], score: Floats, outcome: Codes) -> None:
    """Ask whether a negative score marks a disqualification, as programs for brackets have it. A capital may be one."""
    first, second = columns["score1"] < 0, columns["score2"] < 0
    if (negative := first | second).any() and not table.has_heading("capital|капитал", "score1"):
        problem = msg("row {row} has a negative score. What does that mean?", row=table.frame.index[negative.argmax()])
        if table.decide("negative", problem) == "forfeit":
            outcome[negative & (outcome == PLAYED)] = FORFEIT
            score[first & second], outcome[first & second] = 0, DOUBLE_FORFEIT


def _apply_statuses(table: Table, columns: dict[str, Any], written: Floats, score: Floats, outcome: Codes) -> None:
    """Apply the columns that say that a game was tied, was not played, or is not to be rated.

    `written` is the score that the result or the two scores give, whoever is named as the winner.
    """
    marked = {status: np.zeros(len(score), bool) for status in ("tied", "forfeit", "unrated")}
    for name in (name for name, role in table.roles.items() if role in STATUS_ROLES):
        statuses = _statuses(table, name)
        for status, rows in marked.items():
            rows |= statuses == status
    if "played" in columns:
        marked["forfeit"] |= ~columns.pop("played")
    if any(rows.any() for rows in marked.values()):
        tied = marked["tied"] & np.isin(outcome, (PLAYED, BLANK))
        problem = msg("the game is marked as a draw, but its result has a winner. Correct one of the two.")
        table.refuse(tied & (np.abs(written - 0.5) == 0.5), problem)
        score[tied], outcome[tied] = 0.5, PLAYED
        outcome[marked["forfeit"] & (outcome == PLAYED)] = FORFEIT
        outcome[marked["unrated"] & (outcome == PLAYED)] = NOT_RATED
        outcome[marked["unrated"] & (outcome == BLANK)] = PENDING
    if "unplayed" in columns:
        stated = pd.Index(UNPLAYED).get_indexer(columns["unplayed"])
        outcome[stated >= 0] = stated[stated >= 0]


def _statuses(table: Table, name: str) -> Texts:
    """Return what one such column says of each game: "tied", "forfeit", "unrated", or something else.

    In a column that says "rated" and never "not rated", an empty cell is the other answer.
    """
    role = table.roles[name]
    codes, texts = table.distinct_texts(name)

    def parse(text: str) -> str:
        if (status := parse_status(text)) or role == "status":
            return status
        is_no = text in "-–—" or (text.lower() in "xх" and not {"✓", "✔", "+"}.isdisjoint(texts))
        is_yes = not is_no and (is_tick(text) or parse_flag(text))
        table.context_dependent |= is_tick(text)
        return role if is_yes else "unrated" if role == "rated" else ""

    statuses = table.parse_texts(codes, texts, parse, "")
    if role == "rated" and "unrated" not in statuses and "rated" in statuses:
        statuses = [status or "unrated" for status in statuses]
    rows: Texts = np.array(statuses, object)[codes]
    table.context_dependent |= role == "rated" and not all(np.array(texts, object)[codes])
    return rows


def _refuse_unknown_winners(table: Table, winner: "pd.Categorical[str]", outcome: Codes) -> None:
    unknown = (outcome == BLANK) & (winner.codes >= 0)
    for code in np.unique(winner.codes[unknown])[:1000]:
        problem = msg(
            'the winner "{name}" is neither player. Correct the name.', name=truncate(winner.categories[code])
        )
        table.refuse(unknown & (winner.codes == code), problem)
        outcome[unknown & (winner.codes == code)] = PENDING
