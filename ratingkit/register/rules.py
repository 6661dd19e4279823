"""The rules in force: what may be adopted, and a proposal as a change to them."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, TypeVar

import pandas as pd

from ratingkit.approvals.changes import difference, moved_between
from ratingkit.approvals.status import STATE_FILE
from ratingkit.engine.run import replay
from ratingkit.errors import InputError, Question
from ratingkit.history import History
from ratingkit.register.chain import Approved
from ratingkit.register.state import RegisterState, SavedProposal
from ratingkit.rules import RuleBook, checked_text, read_stored_rules
from ratingkit.rules.rule_set import in_succession
from ratingkit.text.language import counted, msg

T = TypeVar("T")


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
    return Proposal(saved.id, laid_over(book_of(saved.book), book_of(saved.base), in_force), saved.removed)


def rebased(reform: RuleBook, in_force: RuleBook) -> RuleBook:
    """A shipped or saved reform's changes, done to the rules in force."""
    return laid_over(reform, reform.unamended, in_force)


def laid_over(proposed: RuleBook, base: RuleBook, in_force: RuleBook) -> RuleBook:
    """What `proposed` changes in `base`, done to the rules in force. Another book altogether stays as it is."""
    if not proposed.unamended == base.unamended == in_force.unamended:
        return proposed
    adds = _without(*((*own.amendments, *own.conversions, *own.adjustments) for own in (proposed, base)))
    # A reform that was written on the plain book lacks what is in force, and does not mean to take it back.
    takes_back = not adds or not _without(base.amendments, proposed.amendments)
    adjustments = _merged(proposed.adjustments, base.adjustments, in_force.adjustments, takes_back)
    return replace(
        proposed.with_rules_of(in_force),
        amendments=_merged(proposed.amendments, base.amendments, in_force.amendments, takes_back),
        conversions=_merged(proposed.conversions, base.conversions, in_force.conversions, takes_back),
        adjustments=in_succession(adjustments),
        taken_from=in_force.taken_from,
    )


def _merged(proposed: Sequence[T], base: Sequence[T], in_force: Sequence[T], takes_back: bool) -> tuple[T, ...]:
    """What is in force, and then what was proposed and has not been adopted since."""
    kept = _without(in_force, _without(base, proposed)) if takes_back else in_force
    return (*kept, *_without(_without(proposed, base), _without(in_force, base)))


def _without(parts: Sequence[T], others: Sequence[T]) -> list[T]:
    left = list(parts)
    for part in others:
        if part in left:
            left.remove(part)
    return left


def without_repeats(new: RuleBook, in_force: RuleBook) -> RuleBook:
    """The book without the steps that only do once more what the rules in force end with."""
    if new.unamended != in_force.unamended:
        return new
    repeats = [step for step in _without(new.conversions, in_force.conversions) if step in in_force.conversions]
    conversions = tuple(reversed(_without(new.conversions[::-1], repeats)))
    count = len(in_force.amendments)
    kept, added = new.amendments[:count], new.amendments[count:]
    is_repeat = kept == in_force.amendments and added == kept[len(kept) - len(added) :]
    return replace(new, conversions=conversions, amendments=in_force.amendments if is_repeat else new.amendments)


def undoes(new: RuleBook, seen: RuleBook, now: RuleBook) -> bool:
    """Whether a book drops, or sets otherwise, anything that was adopted after its author had `seen` the rules."""
    theirs, mine = (set(book.differences(old)["rule"]) for book, old in ((now, seen), (new, now)))
    return not _builds_on(new, now) or not theirs.isdisjoint(mine)


def _builds_on(new: RuleBook, old: RuleBook) -> bool:
    """Whether a book is another with all its steps, and perhaps with more."""
    steps, present = ((*book.amendments, *book.conversions, *book.adjustments) for book in (old, new))
    return old.unamended == new.unamended and not _without(steps, present)


def refuse_outdated(new: RuleBook, state: RegisterState, folder: Path) -> None:
    """Asks about a change that was made to this register's rules before a later adoption, which it would undo."""
    source, adoptions = new.taken_from or ("", 0)
    if source != str(folder.resolve()) or adoptions == len(state.adopted):
        return
    then = rules_in_force(state.model_copy(update={"adoptions": state.adopted[:adoptions]}))
    now = rules_in_force(state)
    if new != then and not _builds_on(new, now):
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
