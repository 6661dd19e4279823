"""The explanation and spreadsheet formulas for a match."""

from ratingkit.books.fibs.clauses import Match
from ratingkit.engine.explanation.cells import CHANGE, SheetLine, gap_cell
from ratingkit.engine.explanation.steps import (
    HeadingAndSteps,
    JournalLine,
    WorkingStep,
    arithmetic,
    change_step,
    gap_step,
    multiplying_out,
    printed_step,
)
from ratingkit.text.headings import register_headings
from ratingkit.text.language import msg

register_headings(boost=msg("Multiplier"))


def match_steps(line: JournalLine) -> HeadingAndSteps:
    """Explain a player's change in a match: the gap, the chance of winning, and the newcomer's multiplier."""
    match = line.working(Match)
    boost, expected = multiplying_out(
        line.change,
        lambda boost, expected: match.k * match.length**0.5 * boost * (match.score - expected),
        *(match.boost, match.expected),
    )
    values = {
        **match._asdict(),
        "boost": boost,
        "expected": expected,
        "against": -match.gap,
        "scale": line.rules["scale"],
    }
    return line.game_heading(), [
        *printed_step(line, match.rating, match.opponent),
        gap_step(match.rating, match.opponent, match.gap),
        WorkingStep(
            msg("Expected"),
            arithmetic("1 / (1 + 10^({against} × √{length} / {scale})) = {expected}", **values),
            ("scale",),
        ),
        WorkingStep(
            msg("Multiplier"), msg("{boost}, at an experience of {experience}", **values), ("boost", "earlier_only")
        ),
        change_step(line, arithmetic("{k} × √{length} × {boost}", **values), match.score, expected),
    ]


def match_cells(line: SheetLine) -> dict[str, str]:
    expected = f"1/(1+10^(-{{gap}}*SQRT({{length}})/{line.rules['scale']}))"
    return {**gap_cell(line), "expected": expected, "change": CHANGE + "*SQRT({length})*{boost}"}
