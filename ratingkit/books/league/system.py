"""Describes the online league's rating to the shared code."""

from typing import cast

from ratingkit.books.league import clauses, prizes, replay, wording
from ratingkit.books.league.prizes import PrizeLedger
from ratingkit.engine import journal
from ratingkit.engine.recording import Recording
from ratingkit.engine.systems import Reason, System, Template, Wording, rename_fields
from ratingkit.rules import RuleBook
from ratingkit.text.language import msg


def system(book: RuleBook) -> System:
    """Return the league's engine, explanations and spreadsheet columns."""
    duel = rename_fields(clauses.Duel._fields, rating="own", opponent="against")
    round_robin = rename_fields(clauses.RoundRobin._fields, rating="own", average="against", points="score")
    return System(
        replay.LeagueEngine,
        {
            journal.GAME: Wording(wording.duel_steps, duel, wording.duel_cells),
            journal.EVENT: Wording(wording.round_robin_steps, round_robin, wording.round_robin_cells),
            journal.PRIZE: Wording(wording.prize_steps, prizes.Prize._fields),
            journal.EXPIRY: Wording(wording.expiry_steps, prizes.Prize._fields),
            journal.CONVERSION: Wording(wording.reform_steps, clauses.Transfer._fields),
        },
        sheet=("own", "against", "gap", "games", "expected", "score", "k", "members"),
        multipliers=("games", "members"),
        reasons={clauses.NOTICE: Reason(msg("a no-show who gave notice in time"), ("notice_hours",))},
        template=Template(games=["round", "format", "category", "notice_hours"], players=["old_rating", "old_prizes"]),
        sample="league",
        k_key="k",
        whole_events=True,
        prizes=True,
    )


def prize_ledger(run: Recording) -> PrizeLedger:
    """The prize points of a run under the league's rules."""
    return cast(replay.LeagueEngine, run._engine).prize_ledger
