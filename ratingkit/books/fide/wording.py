"""Explanations and spreadsheet formulas for games, pools and first ratings, and the reasons a game is not rated."""

from collections.abc import Mapping
from math import isnan

from ratingkit.books.fide import clauses, monthly
from ratingkit.engine import journal
from ratingkit.engine.explanation.cells import CHANGE, SheetLine, expectation_cell, gap_cell
from ratingkit.engine.explanation.steps import (
    HeadingAndSteps,
    JournalLine,
    WorkingStep,
    arithmetic,
    change_step,
    expectation_step,
    games_text,
    gap_step,
    join_parts,
    multiplying_out,
    printed_step,
    transition_steps,
)
from ratingkit.engine.systems import Reason
from ratingkit.expressions.program import Value
from ratingkit.text.language import Message, counted, msg


def game_steps(line: JournalLine) -> HeadingAndSteps:
    """Explain one side's change in a game: the gap, the expected score, and why K is what it is."""
    game = line.working(clauses.Game)
    reason, keys = {
        clauses.TOP: (msg("{k}, as a top player", k=game.full_k), ("k_top", "top_from")),
        clauses.JUNIOR: (msg("{k}, as a junior", k=game.full_k), ("k_junior", "k")),
        clauses.NEW: (msg("{k}, as a newcomer", k=game.full_k), ("k_new", "k")),
        clauses.USUAL: (arithmetic("{k}", k=game.full_k), ("k", "new_games", "junior_age")),
    }[int(game.case)]
    if game.k != game.full_k:
        reason = join_parts(
            reason,
            msg(
                "lowered to {limit} / {games}, rounded down to {k}",
                limit=line.rules["k_limit"],
                games=game.games,
                k=game.k,
            ),
        )
    k, expected = multiplying_out(line.change, lambda k, expected: k * (game.score - expected), game.k, game.expected)
    return line.game_heading(), [
        *printed_step(line, game.rating, game.opponent),
        gap_step(game.rating, game.opponent, game.gap),
        expectation_step(line, game.gap, expected),
        WorkingStep("K", reason, keys),
        change_step(line, k, game.score, expected, keys=()),
    ]


def game_cells(line: SheetLine) -> dict[str, str]:
    return {**gap_cell(line), **expectation_cell(line), "change": CHANGE}


def pool_steps(line: JournalLine) -> HeadingAndSteps:
    event = line.working(monthly.PoolAddition)
    value = msg(
        "{points} of {games}, against an average of {average}", average=event.opponents / event.games, **event._asdict()
    )
    outcome = msg("not counted: a first event with no points") if event.dropped else msg("kept for a first rating")
    step = WorkingStep(msg("Against rated players"), join_parts(value, outcome), ("pool_lists", "first_event"))
    return [line.date, line.cell("event"), msg("Toward a first rating")], [step]


def first_rating_steps(line: JournalLine) -> HeadingAndSteps:
    """Explain a first rating from the opponents' average and the score, and say if it is under the floor."""
    first, rules = line.working(clauses.FirstRating), line.rules
    values = {**first._asdict(), "added": rules["first_opponent"], "halves": first.draws / 2}
    average = "({opponents} + {draws} × {added}) / ({games} + {draws})" if first.draws else "{opponents} / {games}"
    score = "({points} + {halves}) / ({games} + {draws})" if first.draws else "{points} / {games}"
    steps = [
        WorkingStep(msg("Opponents' average"), arithmetic(average + " = {average}", **values), ("first_draws",)),
        WorkingStep(msg("Score"), arithmetic(score + " → {percent}%", **values)),
        WorkingStep(
            msg("Difference"), arithmetic("{dp:+}", **values), ("first_step" if first.by_steps else "dp_table",)
        ),
        WorkingStep(msg("Rating"), arithmetic("{average} {dp:+} → {rating}", **values), ("first_limit",)),
    ]
    if not line.change:
        steps.append(
            WorkingStep(msg("Not published"), msg("below the lowest rating, {floor}", floor=rules["floor"]), ("floor",))
        )
    return [line.date, msg("First rating"), games_text(first.games)], steps


def why_unrated(rules: Mapping[str, Value], workings: Mapping[int, list[float]]) -> Message:
    """Say why a player's only event gave no first rating: it is too low, or has no points, or too few games."""
    if figures := workings.get(journal.FIRST_RATING):
        rating = figures[clauses.FirstRating._fields.index("rating")]
        return msg("It would be {rating}, and the lowest rating is {floor}.", rating=rating, floor=rules["floor"])
    dropped, games, *_ = workings.get(journal.POOL, (0, 0))
    if dropped:
        return msg("A first event with no points against rated opponents does not count.")
    return counted(
        "It takes {n} game against rated opponents. Played so far: {games}.",
        "It takes {n} games against rated opponents. Played so far: {games}.",
        rules["first_games"],
        games=games,
    )


def loss_steps(line: JournalLine) -> HeadingAndSteps:
    """Explain the loss of a rating that fell under the floor."""
    return transition_steps(
        line, msg("Below {floor}, so the player becomes unrated", floor=line.rules["floor"]), "floor"
    )


def entry_steps(line: JournalLine) -> HeadingAndSteps:
    if line.working(monthly.ListEntry).from_standard:
        return transition_steps(line, msg("Enters the list with their standard rating"), "quick_entry")
    return transition_steps(line, msg("Enters the list"), "start")


def _one_rating_step(rating: float, opponent: float, score: float) -> WorkingStep:
    """Explain, for one of its players, a game in which only one of them had a rating."""
    if isnan(rating):
        value = msg("{score} against a rating of {rating}", score=score, rating=opponent)
        return WorkingStep(msg("Played while unrated"), value, ("first_games",))
    return WorkingStep(msg("Not rated"), msg("the opponent had no rating"))


REASONS = {
    monthly.TOO_SHORT: Reason(
        msg("the time control is too short for players of this rating"), ("long_minutes",), noted=True
    ),
    monthly.LOPSIDED: Reason(msg("the gap is too wide for a game of a top player"), ("lopsided_gap",), noted=True),
    monthly.UNRATED_MATCH: Reason(msg("a match with an unrated player"), ("rated_matches_only",), noted=True),
    monthly.TOO_LATE: Reason(msg("the event was reported too late"), ("report_lists",), noted=True),
    monthly.NO_RATINGS: Reason(msg("neither player had a rating")),
    monthly.ONE_RATING: Reason(
        msg("one player had no rating, so it counts only for that player"), step=_one_rating_step
    ),
}
