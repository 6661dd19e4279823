"""The explanation of a month. Volatility is found by iteration, so spreadsheets get values and no formulas."""

from ratingkit.books.glicko2.clauses import UNIT
from ratingkit.books.glicko2.replay import Month
from ratingkit.engine.explanation.steps import JournalLine, Worded, WorkingStep, figures, games_counted
from ratingkit.text.language import msg


def month_steps(line: JournalLine) -> Worded:
    month = line.working(Month)
    values = {**month._asdict(), "unit": UNIT, "change": line.change}
    return [line.date, games_counted(month.games)], [
        WorkingStep(msg("Points"), msg("{points}, where {expected} were expected", **values)),
        WorkingStep(msg("Weighted surplus"), figures("Σ g × (s − E) = {surprise:+}", **values)),
        WorkingStep(msg("Volatility"), figures("{volatility:.5f}", **values), ("tau",)),
        WorkingStep("RD", figures("{rd} → {new_rd}", **values), ("rd",)),
        WorkingStep(msg("Change"), figures("{new_rd}² / {unit} × {surprise} = {change:+}", **values)),
    ]
