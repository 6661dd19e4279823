"""Describes the capital difference to the shared code."""

from ratingkit.books.capital import clauses, replay, scores, wording
from ratingkit.engine import journal
from ratingkit.engine.systems import Reason, System, Template, Wording
from ratingkit.rules import RuleBook
from ratingkit.text.language import msg


def system(book: RuleBook) -> System:
    """Return the capital book's engine, explanations and spreadsheet columns."""
    return System(
        replay.CapitalEngine,
        {
            journal.GAME: Wording(wording.game_steps, clauses.Game._fields, wording.game_cells),
            journal.RESCALING: Wording(wording.rescaling_steps, clauses.Rescaling._fields),
        },
        sheet=("own_capital", "other_capital", "largest", "factor"),
        multipliers=("factor",),
        reasons={replay.NO_CAPITAL: Reason(msg("neither player had any capital"))},
        template=Template(games=["round", "capital1", "capital2"]),
        sample="capital",
        forecasts=False,
        scores=scores.scores,
    )
