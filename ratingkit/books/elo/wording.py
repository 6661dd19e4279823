"""Explanations and spreadsheet formulas for a game, the rating floor and a new season."""

from ratingkit.books.elo.clauses import BY_RATING, JUNIOR, NEW, OF_TEAM, USUAL, Game
from ratingkit.engine.explanation.cells import CHANGE, SheetLine, expectation_cell, gap_cell
from ratingkit.engine.explanation.steps import (
    HeadingAndSteps,
    JournalLine,
    WorkingStep,
    arithmetic,
    change_step,
    expectation_step,
    gap_step,
    join_parts,
    multiplying_out,
    printed_step,
    transition_steps,
)
from ratingkit.text.language import msg


def game_steps(line: JournalLine) -> HeadingAndSteps:
    """Explain one side's change in a game: the gap, the expected score, and any special K or margin."""
    game, margin = line.working(Game), line.rules["margin"]
    k, factor, score, expected = multiplying_out(
        line.change,
        lambda k, factor, score, expected: k * factor * (score - expected) / game.members,
        *(game.k, game.factor, game.score, game.expected),
    )
    steps = [
        *printed_step(line, game.rating, game.opponent),
        gap_step(game.rating, game.opponent, game.gap, game.advantage),
        expectation_step(line, game.gap, expected),
    ]
    if game.k_case != USUAL:
        reason, keys = {
            JUNIOR: (msg("{k}, as a junior", k=k), ("k_junior", "junior_age")),
            NEW: (msg("{k}, as a newcomer", k=k), ("k_new", "new_games")),
            BY_RATING: (msg("{k}, by the rating", k=k), ("k_bands",)),
            OF_TEAM: (msg("{k}, the average of the team's members", k=k), ("team_rating",)),
        }[game.k_case]
        steps.append(WorkingStep("K", reason, keys))
    if margin != "none":
        scores = arithmetic("{a}:{b}", a=line.cell("score1"), b=line.cell("score2"))
        share = msg("a share of {score}", score=score)
        multiplier = msg("K is multiplied by {factor}", factor=factor)
        effect = join_parts(scores, multiplier if margin == "log" else share)
        steps.append(WorkingStep(msg("Margin"), effect, ("margin", "margin_base", "margin_slope")))
    full_k = k if game.factor == 1 else arithmetic("{k} × {factor}", k=k, factor=factor)
    steps.append(change_step(line, full_k, score, expected, game.members, ("k",) if game.k_case == USUAL else ()))
    return line.game_heading(), steps


def game_cells(line: SheetLine) -> dict[str, str]:
    return {**gap_cell(line), **expectation_cell(line), "change": CHANGE + "*{factor}/{members}"}


def floor_steps(line: JournalLine) -> HeadingAndSteps:
    return transition_steps(line, msg("Raised to the lowest possible rating"), "floor")


def season_steps(line: JournalLine) -> HeadingAndSteps:
    reason = msg(
        "New season: {share} of the way back to {mean}",
        share=line.rules["season_return"],
        mean=line.rules["start"] if line.rules["season_mean"] is None else line.rules["season_mean"],
    )
    return transition_steps(line, reason, "season_return", "season_mean")
