"""Fixes from later releases that a register has not applied yet. They are only offered, as they may move ratings."""

from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from ratingkit.approvals.changes import rating_differences
from ratingkit.approvals.games import games_that_differ
from ratingkit.engine.run import replay
from ratingkit.register.corrections import location_of, same_players, turn_of
from ratingkit.register.rereading import outdated_files, with_files_reread
from ratingkit.register.results import Reading, read_results
from ratingkit.register.rules import parse_book, rules_in_force
from ratingkit.register.state import Correction, RegisterState
from ratingkit.register.versions import rematch_correction
from ratingkit.revisions import REVISION
from ratingkit.rules.reading import has_been_corrected
from ratingkit.rules.upgrades import at_latest_revision, in_written_order
from ratingkit.text.language import Message, first_few, msg

_BOOK_FIXES = {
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
    """A pending fix. `moved` has list, player, before, after and change, for everybody whose rating it would move."""

    reasons: list[Message]
    moved: pd.DataFrame
    games: pd.DataFrame
    """The games that would be dropped, changed or added."""


def fix_reasons(state: RegisterState) -> list[Message]:
    """Describe what there is to fix. The list is empty if the register is up to date."""
    return list(dict.fromkeys(_reasons(state)))


def _reasons(state: RegisterState) -> Iterator[Message]:
    """Yield a description of each fix that the register's books or corrections predate, perhaps more than once."""
    for text in _active_book_texts(state):
        book = parse_book(text)
        if book.revision == REVISION:
            continue
        if in_written_order(text) != text:
            yield msg(
                "An earlier version of ratingkit stored the lines of your rules in the wrong order. "
                "So a column of your results is used in place of one of the lines. "
                "Your approved ratings were calculated in that way."
            )
        elif has_been_corrected(book):
            yield _BOOK_FIXES[book.name]
        elif book.has_formulas:
            yield msg(
                "This version of ratingkit calculates formulas as a spreadsheet does. "
                "A total that lands exactly on a limit now reaches it, and dates are compared as dates."
            )
        if book.has_dated_start:
            yield msg(
                "In this version of ratingkit, a newcomer starts under the rules that were in force at their first "
                "game."
            )
    if names := [file.name for file in outdated_files(state)]:
        yield msg(
            "This version of ratingkit reads these files differently, or has a question about them: {files}. "
            "If it has a question, the file counts as before until you read it again and answer.",
            files=first_few(names),
        )
    for correction in (correction for correction in state.corrections if correction.revision < REVISION):
        if correction.told.after is None:
            yield msg(
                "In this version of ratingkit, a starting rating that is written beside a game still counts if that "
                "game is cancelled."
            )
        else:
            yield msg("In this version of ratingkit, a correction stays with its game even if the row is moved.")


def _active_book_texts(state: RegisterState) -> list[str]:
    """Return the stored texts of the rules in force and of the proposals that are not removed."""
    proposals = (proposal.book for proposal in state.proposals if not proposal.removed)
    return [*(adoption.book for adoption in state.active_adoptions[-1:]), *proposals]


def changes_an_edition(state: RegisterState) -> bool:
    """Whether the fix would change a shipped book's rules, which matters even if nobody moves yet."""
    return any(has_been_corrected(parse_book(text)) for text in _active_book_texts(state))


def fixed_state(state: RegisterState, reading: Reading) -> RegisterState:
    """Return a copy of the state with its rules and corrections fixed, and with its last adoption rewritten."""
    state = state.model_copy(deep=True, update={"fix_declined": False})
    for adoption in state.active_adoptions[-1:]:
        adoption.book = at_latest_revision(adoption.book)
    for proposal in (proposal for proposal in state.proposals if not proposal.removed):
        proposal.book, proposal.base = at_latest_revision(proposal.book), at_latest_revision(proposal.base)
    for position, correction in enumerate(state.corrections):
        if correction.revision < REVISION and not correction.withdrawn and not state.is_overruled(correction):
            _bind_to_its_game(correction, position, reading)
        correction.revision = REVISION
    return state


def _bind_to_its_game(correction: Correction, position: int, reading: Reading) -> None:
    """Tie an old correction to its game instead of its row, since rows may have been moved by hand."""
    history = reading.uncorrected
    digests = reading.digests
    if located := reading.located.get(position):
        current = location_of(history, digests, located.row, located.after)
        stored_names = (location.names for location in correction.locations if location.file == current.file)
        if located.revived or any(all(same_players(history, names, current.names)) for names in stored_names):
            correction.turn = turn_of(history, located.row)
            return
        correction.locations = [location for location in correction.locations if location.file != current.file]
    rematch_correction(correction, reading)


def pending_fix(folder: Path, state: RegisterState, reading: Reading, day: date | None) -> Fix:
    """Return what there is to fix, with the games that would change and the ratings that would move on a day's list."""
    new = with_files_reread(folder, fixed_state(state, reading))
    is_same = (new.corrections, new.files) == (state.corrections, state.files)
    history = reading.history if is_same else read_results(folder, new, {}).history
    before = replay(reading.history, rules_in_force(state), day)
    moved = rating_differences(before.ratings, replay(history, rules_in_force(new), day))
    return Fix(fix_reasons(state), moved, games_that_differ(reading.history.games, history.games))
