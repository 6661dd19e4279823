"""Describes FIDE's rating to the shared code."""

from ratingkit.books.fide import clauses, monthly, replay, wording
from ratingkit.engine import journal
from ratingkit.engine.systems import RemedyKeys, System, Template, Wording, rename_fields
from ratingkit.rules import RuleBook
from ratingkit.text.language import msg


def system(book: RuleBook) -> System:
    """Return the engine, explanations and spreadsheet columns of FIDE's book."""
    return System(
        replay.FideEngine,
        {
            journal.GAME: Wording(
                wording.game_steps,
                rename_fields(clauses.Game._fields, rating="own", opponent="against"),
                wording.game_cells,
            ),
            journal.POOL: Wording(wording.pool_steps, monthly.PoolAddition._fields),
            journal.FIRST_RATING: Wording(wording.first_rating_steps, clauses.FirstRating._fields),
            journal.UNRATED: Wording(wording.loss_steps),
            journal.ENTRY: Wording(wording.entry_steps, monthly.ListEntry._fields),
        },
        sheet=("own", "against", "gap", "games", "expected", "score", "k"),
        intermediate=("gap", "games"),
        reasons=wording.REASONS,
        template=Template(["round", "time_control", "id1", "id2"], ["id", "list", "games", "peak", "birth_year"]),
        also_reads=("reported", "k"),
        sample="fide",
        k_key="k_scale",
        remedy_keys=RemedyKeys(junior_k="k_junior", newcomer_k="k_new"),
        whole_events=True,
        own_list_days=True,
        why_unrated=wording.why_unrated,
        not_carried=msg(
            "A rating list does not hold games toward a first rating. "
            "To carry on exactly, start from an approval's ZIP file instead."
        ),
    )
