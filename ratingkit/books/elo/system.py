"""Describes Elo, and the books that extend it, to the shared code."""

from statistics import median

from ratingkit.books.elo import clauses, replay, sweep, wording
from ratingkit.engine import journal
from ratingkit.engine.systems import RemedyKeys, Sweep, System, Template, Wording, rename_fields
from ratingkit.rules import RuleBook


def system(book: RuleBook) -> System:
    """Return the engine, explanations and spreadsheet columns of Elo, or of a book that extends it."""
    chess = "blitz_over" in book.rules
    usual_k = book["k"] if book["k_bands"] is None else median(k for _, k in book["k_bands"])
    return System(
        replay.EloEngine,
        {
            journal.GAME: Wording(
                wording.game_steps,
                rename_fields(clauses.Game._fields, rating="own", opponent="against"),
                wording.game_cells,
            ),
            journal.FLOOR: Wording(wording.floor_steps),
            journal.SEASON: Wording(wording.season_steps),
        },
        sheet=("own", "against", "advantage", "gap", "expected", "score", "k", "factor", "members"),
        multipliers=("factor", "members"),
        template=Template(
            ["round", "list"] if chess else ["score1", "score2"], ["list" if chess else "games", "birth_year"]
        ),
        sample="fshr" if chess else "club",
        k_key="k" if book["k_bands"] is None else "k_scale",
        remedy_keys=RemedyKeys("advantage", "k_junior", "k_new", "season_return", "season_mean", usual_k),
        whole_events=book["period"] == "event",
        sweep=Sweep(sweep.can_sweep, sweep.error_sums),
    )
