"""The rules in force: what may be adopted, and a proposal as a change to them."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from functools import lru_cache
from typing import NamedTuple, TypeVar

import pandas as pd

from ratingkit.engine.run import replay
from ratingkit.errors import InputError
from ratingkit.history import History
from ratingkit.papers.changes import difference, moved_between
from ratingkit.register.chain import Approved
from ratingkit.register.state import INNER, SavedProposal
from ratingkit.rules import RuleBook, read_rules, reform_text
from ratingkit.rules.provisions import in_succession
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
    return read_rules(text.encode(), f"{INNER}/register.json")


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
    return reform_text(book)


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


def refuse_moving(history: History, old: RuleBook, new: RuleBook, approved: Sequence[Approved]) -> None:
    """Raises if the new rules take any figure of an approved list away from what was approved."""
    for paper in reversed(approved):
        run = replay(history, new, paper.record.day)
        moved = moved_between(replay(history, old, paper.record.day).ratings, run)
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
