"""Describes FIBS to the shared code."""

from ratingkit.books.fibs import clauses, replay, wording
from ratingkit.engine import journal
from ratingkit.engine.systems import System, Template, Wording, rename_fields
from ratingkit.rules import RuleBook


def system(book: RuleBook) -> System:
    match = rename_fields(clauses.Match._fields, rating="own", opponent="against")
    return System(
        replay.FibsEngine,
        {journal.GAME: Wording(wording.match_steps, match, wording.match_cells)},
        sheet=("own", "against", "length", "gap", "expected", "score", "k", "boost"),
        multipliers=("boost",),
        template=Template(games=["length"], players=["experience"]),
        sample="backgammon",
        k_key="k",
    )
