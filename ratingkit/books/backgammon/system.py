"""Describes the backgammon federation's rating to the shared code."""

from ratingkit.books.backgammon import clauses, replay, wording
from ratingkit.engine import journal
from ratingkit.engine.systems import System, Template, Wording, rename_fields
from ratingkit.rules import RuleBook
from ratingkit.text.language import msg


def system(book: RuleBook) -> System:
    """Return the backgammon book's engine, explanations and spreadsheet columns."""
    event = rename_fields(clauses.EventChange._fields, rating="own", average="against", points="score")
    return System(
        replay.BackgammonEngine,
        {
            journal.EVENT: Wording(wording.event_steps, event, wording.event_cells),
            journal.DECAY: Wording(wording.decay_steps, clauses.Decay._fields),
        },
        sheet=("own", "against", "gap", "games", "participants", "cycles", "share", "expected", "score", "k"),
        template=Template(games=["round", "format", "category", "list"], players=["list"]),
        sample="backgammon",
        k_key="k",
        whole_events=True,
        not_carried=msg(
            "A rating list does not hold reliability points. "
            "To carry on exactly, start from an approval's ZIP file instead."
        ),
    )
