"""Stores and loads a register's rules and proposals, and checks whether new rules may be adopted."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from ratingkit.approvals.changes import differences_from_approval, rating_differences
from ratingkit.engine.run import replay
from ratingkit.errors import InputError, Question
from ratingkit.folders import STATE_FILE
from ratingkit.history import History
from ratingkit.register.chain import StoredApproval
from ratingkit.register.state import RegisterState, SavedProposal
from ratingkit.rules import RuleBook, read_stored_rules, verified_toml
from ratingkit.rules.reform import builds_on, is_carried_out, rebased, same_rules
from ratingkit.text.language import counted, msg


class Proposal(NamedTuple):
    """A saved proposal to change the rules. `book` is the rules now in force, with that change applied."""

    id: str
    book: RuleBook
    removed: bool = False


class MovesApproved(InputError):
    """Raised when an adoption would move approved figures. `moved` has each player's rating before and after."""

    moved: pd.DataFrame


@lru_cache(maxsize=64)
def parse_book(text: str) -> RuleBook:
    """Parse a rule book from its stored text."""
    return read_stored_rules(text.encode(), STATE_FILE)


def rules_in_force(state: RegisterState) -> RuleBook:
    return parse_book(_text_in_force(state))


def _text_in_force(state: RegisterState) -> str:
    return state.active_adoptions[-1].book if state.active_adoptions else 'base = "elo"'


def rules_taken_from(folder: Path, state: RegisterState) -> RuleBook:
    """Return the rules in force, tagged so that `refuse_outdated` can tell whether others were adopted since."""
    return _tagged_book(_text_in_force(state), (str(folder.resolve()), len(state.active_adoptions)))


@lru_cache(maxsize=64)
def _tagged_book(text: str, taken_from: tuple[str, int]) -> RuleBook:
    return replace(parse_book(text), taken_from=taken_from)


def book_text(book: RuleBook) -> str:
    """Return a book's text for storage. A book that would not compute when read back is refused."""
    for rule in book.adjustments:
        if not rule.formula:
            raise InputError(
                msg(
                    'The rule "{name}" is written in Python, so a club cannot keep it. Write it as a formula.',
                    name=rule.name,
                )
            )
    return verified_toml(book, pinned=True)


def proposal_of(saved: SavedProposal, in_force: RuleBook) -> Proposal:
    """Return a stored proposal, rebased on the rules in force."""
    return Proposal(saved.id, rebased(parse_book(saved.book), in_force, parse_book(saved.base)), saved.removed)


def rules_to_compare(state: RegisterState, saved: SavedProposal) -> tuple[RuleBook, RuleBook]:
    """Return the rules in force and the proposal as a change to them: today, or else just before it was adopted."""
    in_force = [_rules_after(state, count) for count in range(len(state.active_adoptions) + 1)]
    base = parse_book(saved.base)
    saved_at = max((count for count, book in enumerate(in_force) if book == base), default=len(in_force))
    for before, after in pairwise(in_force[saved_at:]):
        proposed = proposal_of(saved, before).book
        if is_carried_out(proposed, after) and not same_rules(proposed, before):
            return before, proposed
    return in_force[-1], proposal_of(saved, in_force[-1]).book


def _rules_after(state: RegisterState, adoption_count: int) -> RuleBook:
    """Return the rules that were in force after this many adoptions."""
    return rules_in_force(state.model_copy(update={"adoptions": state.active_adoptions[:adoption_count]}))


def refuse_outdated(new: RuleBook, state: RegisterState, folder: Path) -> None:
    """Raise a `Question` if `new` amends older rules of this register, and so would undo a later adoption."""
    source, adoption_count = new.taken_from or ("", 0)
    if source != str(folder.resolve()) or adoption_count == len(state.active_adoptions):
        return
    original = _rules_after(state, adoption_count)
    current = rules_in_force(state)
    if new != original and not builds_on(new, current):
        raise Question(
            msg(
                "Somebody has changed the rules since you began. They are now: {rules}. "
                "Make your change again on top of them, so that theirs is not undone.",
                rules=current.label,
            ),
            answers={msg("Adopt it anyway"): {"confirm": True}},
        )


def _list_under(book: RuleBook, history: History, approval: StoredApproval) -> pd.DataFrame:
    """Compute the list of an approval's day under a book, or return the approved list if that fails."""
    try:
        return replay(history, book, approval.record.day).ratings
    except InputError:
        return approval.summary.ratings


def refuse_moving(history: History, old: RuleBook, new: RuleBook, approved: Sequence[StoredApproval]) -> None:
    """Raise `MovesApproved` if the new rules would move any figure of an approved list away from what was approved."""
    for approval in reversed(approved):
        run = replay(history, new, approval.record.day)
        before = _list_under(old, history, approval)
        if before.equals(run.ratings):  # matching the players takes five times as long as the two replays
            continue
        moved = rating_differences(before, run)
        if len(moved):  # opening an approval takes long
            moved = moved.merge(differences_from_approval(run, approval.summary)[["list", "player"]])
        if len(moved):
            problem = counted(
                "These rules would move {n:,} approved rating.",
                "These rules would move {n:,} approved ratings.",
                len(moved),
            )
            remedy = msg("If you mean to change approved ratings, backdate the rules.")
            if (last := approved[-1].record.day) and new.unamended == old.unamended:  # another book has no first day
                remedy = msg(
                    "Let them begin on {day}. Or backdate them, if you mean to change approved ratings.",
                    day=last + timedelta(1),
                )
            error = MovesApproved(problem, remedy)
            error.moved = moved
            raise error
