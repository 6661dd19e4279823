"""What a later release has corrected, and a register has not taken yet. It is offered, since it may move ratings."""

from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from ratingkit.approvals.changes import moved_between
from ratingkit.engine.run import replay
from ratingkit.register.corrections import location_of, same_players, turn_of
from ratingkit.register.results import Reading, read_results
from ratingkit.register.rules import book_of, rules_in_force
from ratingkit.register.state import Correction, RegisterState
from ratingkit.register.versions import find_again
from ratingkit.revisions import REVISION
from ratingkit.rules.reading import has_been_corrected
from ratingkit.rules.upgrades import at_latest_revision, in_written_order
from ratingkit.text.language import Message, msg

_BOOKS = {
    "us-chess": msg(
        "We have corrected our rule book for US Chess. The bonus threshold is now 14 until February 2023, then 12, "
        "and 10 from 2025. A newcomer starts at 1300, and a provisional rating is at most 2700."
    ),
    "world-football": msg(
        "We have corrected our rule book for world football. It now knows the Nations Leagues, the continental "
        "qualifiers and the regional cups by name, and gives them their full weight."
    ),
    "european-go": msg(
        "We have corrected our rule book for European go. The handicap now goes to the player in the column headed "
        "Black, and no rating falls below −900."
    ),
}


class Fix(NamedTuple):
    """What accepting would do. `moved` has list, player, before, after and change, for all whose rating it moves."""

    reasons: list[Message]
    moved: pd.DataFrame


def fix_reasons(state: RegisterState) -> list[Message]:
    """What there is to fix, in words. Nothing, in a register that is up to date."""
    return list(dict.fromkeys(_reasons(state)))


def _reasons(state: RegisterState) -> Iterator[Message]:
    for text in _live_texts(state):
        book = book_of(text)
        if book.revision == REVISION:
            continue
        if in_written_order(text) != text:
            yield msg(
                "An earlier ratingkit stored the lines of your rules in the wrong order, so that a column of your "
                "results is used in place of a line. Approved ratings rest on that order."
            )
        elif has_been_corrected(book):
            yield _BOOKS[book.name]
        elif book.has_formulas:
            yield msg(
                "This version of ratingkit works out formulas as a spreadsheet does. A total that lands just on a "
                "threshold now reaches it, and dates are compared as dates."
            )
        if book.has_dated_start:
            yield msg("In this version of ratingkit, a newcomer starts under the rules of the day of their first game.")
    for correction in (correction for correction in state.corrections if correction.revision < REVISION):
        if correction.told.after is None:
            yield msg("In this version of ratingkit, a rating printed in a voided game is still a player's start.")
        else:
            yield msg("In this version of ratingkit, a correction stays with its game, wherever that row goes.")


def _live_texts(state: RegisterState) -> list[str]:
    proposals = (proposal.book for proposal in state.proposals if not proposal.removed)
    return [*(adoption.book for adoption in state.adopted[-1:]), *proposals]


def changes_an_edition(state: RegisterState) -> bool:
    """Whether the fix would put other rules in place of a shipped book's, which matters even if nobody moves yet."""
    return any(has_been_corrected(book_of(text)) for text in _live_texts(state))


def fixed(state: RegisterState, reading: Reading) -> RegisterState:
    """The state with every fix, and with its last adoption rewritten."""
    state = state.model_copy(deep=True, update={"fix_declined": False})
    for adoption in state.adopted[-1:]:
        adoption.book = at_latest_revision(adoption.book)
    for proposal in (proposal for proposal in state.proposals if not proposal.removed):
        proposal.book, proposal.base = at_latest_revision(proposal.book), at_latest_revision(proposal.base)
    for position, correction in enumerate(state.corrections):
        if correction.revision < REVISION and not correction.withdrawn and not state.is_overruled(correction):
            _bind_to_its_game(correction, position, reading)
        correction.revision = REVISION
    return state


def _bind_to_its_game(correction: Correction, position: int, reading: Reading) -> None:
    """Rows may have been moved by hand while a correction went by its row."""
    given, digests = reading.given, reading.digests
    if located := reading.located.get(position):
        here = location_of(given, digests, located.row, located.after)
        meant = (location.names for location in correction.locations if location.file == here.file)
        if located.revived or any(all(same_players(given, names, here.names)) for names in meant):
            correction.turn = turn_of(given, located.row)
            return
        correction.locations = [location for location in correction.locations if location.file != here.file]
    find_again(correction, reading)


def moved_by_fix(folder: Path, state: RegisterState, reading: Reading, day: date | None) -> pd.DataFrame:
    """Whose ratings the fix would move on the list of a day."""
    new = fixed(state, reading)
    history = reading.history if new.corrections == state.corrections else read_results(folder, new, {}).history
    before = replay(reading.history, rules_in_force(state), day)
    return moved_between(before.ratings, replay(history, rules_in_force(new), day))
