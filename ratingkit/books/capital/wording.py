"""Explanations and spreadsheet formulas for a game and for a rescaling."""

from ratingkit.books.capital.clauses import Game, Rescaling
from ratingkit.engine.explanation.cells import SheetLine
from ratingkit.engine.explanation.steps import (
    HeadingAndSteps,
    JournalLine,
    WorkingStep,
    arithmetic,
    multiplying_out,
    rating_step,
)
from ratingkit.text.language import msg


def game_steps(line: JournalLine) -> HeadingAndSteps:
    game = line.working(Game)
    template, steps = "({own_capital} − {other_capital})", []
    if game.scaled:
        template += " / ({own_capital} + {other_capital}) × {largest}"
        steps.append(WorkingStep(msg("Largest game so far"), arithmetic("{largest}", largest=game.largest)))
    if game.factor != 1:
        template = "{factor} × " + template
    change = WorkingStep(msg("Change"), arithmetic(template + " = {change:+}", **game._asdict()), ("scaled", "factor"))
    return line.game_heading(), [*steps, change, rating_step(game.before, game.before + game.change)]


def game_cells(line: SheetLine) -> dict[str, str]:
    change = "{factor}*({own_capital}-{other_capital})"
    return {"change": change + "/({own_capital}+{other_capital})*{largest}" if line.rules["scaled"] else change}


def rescaling_steps(line: JournalLine) -> HeadingAndSteps:
    scaling = line.working(Rescaling)
    (shares,) = multiplying_out(scaling.change, lambda shares: shares * (scaling.new - scaling.old), scaling.shares)
    scaling = scaling._replace(shares=shares)
    return [line.date, msg("Earlier games rescaled")], [
        rating_step(scaling.old, scaling.new, msg("Largest game so far")),
        WorkingStep(
            msg("Change"), arithmetic("{shares} × ({new} − {old}) = {change:+}", **scaling._asdict()), ("scaled",)
        ),
        rating_step(scaling.before, scaling.before + scaling.change),
    ]
