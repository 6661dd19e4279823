"""Describes Glicko-2 to the shared code."""

from ratingkit.books.glicko2 import replay, wording
from ratingkit.engine import journal
from ratingkit.engine.systems import System, Template, Wording, rename_fields
from ratingkit.rules import RuleBook


def system(book: RuleBook) -> System:
    return System(
        replay.Glicko2Engine,
        {
            journal.EVENT: Wording(
                wording.month_steps,
                rename_fields(replay.Month._fields, rating="own", points="score", surprise="surplus"),
            )
        },
        sheet=("own", "games", "expected", "score", "surplus", "new_rd"),
        template=Template(players=["rd", "volatility"]),
    )
