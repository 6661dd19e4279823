"""The explanation of a month. Volatility is found by iteration, so spreadsheets get values and no formulas."""

from ratingkit.books.glicko2.clauses import UNIT
from ratingkit.books.glicko2.replay import Month
from ratingkit.engine.explanation.steps import HeadingAndSteps, JournalLine, WorkingStep, arithmetic, games_text
from ratingkit.text.headings import register_headings
from ratingkit.text.language import msg

register_headings(surplus=msg("Points above expected, weighted"), new_rd=msg("New uncertainty (RD)"))


def month_steps(line: JournalLine) -> HeadingAndSteps:
    month = line.working(Month)
    values = {**month._asdict(), "unit": UNIT, "change": line.change}
    return [line.date, games_text(month.games)], [
        WorkingStep(msg("Points"), msg("{points}, where {expected} were expected", **values)),
        WorkingStep(msg("Points above expected, weighted"), arithmetic("Σ g × (s − E) = {surprise:+}", **values)),
        WorkingStep(msg("Volatility"), arithmetic("{volatility:.5f}", **values), ("tau",)),
        WorkingStep("RD", arithmetic("{rd} → {new_rd}", **values), ("rd",)),
        WorkingStep(msg("Change"), arithmetic("{new_rd}² / {unit} × {surprise} = {change:+}", **values)),
    ]
