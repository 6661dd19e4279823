"""The rules in force: what may be adopted, and a proposal as a change to them."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from ratingkit.approvals.changes import difference, moved_between
from ratingkit.approvals.status import STATE_FILE
from ratingkit.engine.run import replay
from ratingkit.errors import InputError, Question
from ratingkit.history import History
from ratingkit.register.chain import Approved
from ratingkit.register.state import RegisterState, SavedProposal
from ratingkit.rules import RuleBook, checked_text, read_stored_rules
from ratingkit.rules.reform import builds_on, rebased
from ratingkit.text.language import counted, msg


class Proposal(NamedTuple):
    """`book` is the rules in force now, with the proposal's change."""

    id: str
    book: RuleBook
    removed: bool = False


class MovesApproved(InputError):
    """An adoption that would move approved figures. `moved` has each player's rating before and after."""

    moved: pd.DataFrame


@lru_cache(maxsize=64)
def book_of(text: str) -> RuleBook:
    return read_stored_rules(text.encode(), STATE_FILE)


def rules_in_force(state: RegisterState) -> RuleBook:
    return book_of(_text_in_force(state))


def _text_in_force(state: RegisterState) -> str:
    return state.adopted[-1].book if state.adopted else 'base = "elo"'


def rules_taken_from(folder: Path, state: RegisterState) -> RuleBook:
    """The rules in force, marked so that a change to them can tell later whether they still are."""
    return _marked(_text_in_force(state), (str(folder.resolve()), len(state.adopted)))


@lru_cache(maxsize=64)
def _marked(text: str, taken_from: tuple[str, int]) -> RuleBook:
    return replace(book_of(text), taken_from=taken_from)


def text_of(book: RuleBook) -> str:
    """A book as the register keeps it. One that would not compute when read back is refused."""
    for rule in book.adjustments:
        if not rule.formula:
            raise InputError(
                msg(
                    'The rule "{name}" is written in Python, which a register cannot keep. Write it as a formula.',
                    name=rule.name,
                )
            )
    return checked_text(book, pinned=True)


def proposal_of(saved: SavedProposal, in_force: RuleBook) -> Proposal:
    return Proposal(saved.id, rebased(book_of(saved.book), in_force, book_of(saved.base)), saved.removed)


def refuse_outdated(new: RuleBook, state: RegisterState, folder: Path) -> None:
    """Asks about a change that was made to this register's rules before a later adoption, which it would undo."""
    source, adoptions = new.taken_from or ("", 0)
    if source != str(folder.resolve()) or adoptions == len(state.adopted):
        return
    then = rules_in_force(state.model_copy(update={"adoptions": state.adopted[:adoptions]}))
    now = rules_in_force(state)
    if new != then and not builds_on(new, now):
        raise Question(
            msg(
                "The rules have changed since you began this change. They are now: {rules}. "
                "Make your change to those, or it will undo what was adopted meanwhile.",
                rules=now.label,
            ),
            answers={msg("Adopt it all the same"): {"confirm": True}},
        )


def _list_under(book: RuleBook, history: History, paper: Approved) -> pd.DataFrame:
    """The list of an approval's day, or the approved one if these rules give none."""
    try:
        return replay(history, book, paper.record.day).ratings
    except InputError:
        return paper.earlier.ratings


def refuse_moving(history: History, old: RuleBook, new: RuleBook, approved: Sequence[Approved]) -> None:
    """Raises if the new rules take any figure of an approved list away from what was approved."""
    for paper in reversed(approved):
        run = replay(history, new, paper.record.day)
        moved = moved_between(_list_under(old, history, paper), run)
        if len(moved):  # opening an approval takes long
            moved = moved.merge(difference(run, paper.earlier)[["list", "player"]])
        if len(moved):
            problem = counted(
                "These rules would move {n:,} approved rating.",
                "These rules would move {n:,} approved ratings.",
                len(moved),
            )
            remedy = msg("Backdate them, if that is meant.")
            if last := approved[-1].record.day:
                remedy = msg("Let them begin on {day}, or backdate them on purpose.", day=last + timedelta(1))
            error = MovesApproved(problem, remedy)
            error.moved = moved
            raise error
