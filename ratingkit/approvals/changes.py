"""A list against an earlier approved one."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from functools import cached_property

import numpy as np
import pandas as pd

from ratingkit.approvals.parts import TOLERANCE, read_part
from ratingkit.approvals.record import Record, record_of
from ratingkit.engine.matching import join_lists, match_rows
from ratingkit.engine.run import Run, replayed
from ratingkit.history.origins import OpenedApproval
from ratingkit.io import approval_files
from ratingkit.kernel import Floats
from ratingkit.rules import RuleBook, read_stored_rules

SUMMARY = (approval_files.MANIFEST, approval_files.RECORD, "list.csv", "book.toml")
"""The parts of an approval that the next list's changes are worked out from."""


@dataclass(frozen=True)
class Earlier:
    """An approval whose parts match their hashes. Its figures are taken as they were signed."""

    opened: OpenedApproval
    """It needs only the parts that are in `SUMMARY`."""
    open_whole: Callable[[], OpenedApproval | None] | None = None
    """If it has only those: gives all the parts, or None if the approval's file is lost."""

    @property
    def whole(self) -> OpenedApproval | None:
        return self.open_whole() if self.open_whole else self.opened

    @property
    def given(self) -> set[str]:
        """The SHA-256 of each file of results that it, or a list before it, holds."""
        digests = approval_files.stated_digests(self.opened.parts[approval_files.MANIFEST])
        return {*self.record.given, *(digest for name, digest in digests.items() if name.startswith("given/"))}

    @property
    def fingerprint(self) -> str:
        return approval_files.fingerprint_of(self.opened.parts)

    @cached_property
    def record(self) -> Record:
        return record_of(self.opened.parts, self.opened.name)

    @property
    def on(self) -> date | None:
        return self.record.day

    @cached_property
    def book(self) -> RuleBook:
        return read_stored_rules(self.opened.parts["book.toml"], self.opened.name)

    @cached_property
    def ratings(self) -> pd.DataFrame:
        return read_part(self.opened.parts, "list.csv").astype({"rating": float})


def last_approved(run: Run) -> Earlier | None:
    """The approved list that the run's history carries on from, if any."""
    approvals = map(Earlier, reversed(run.history.approvals))
    return next((approval for approval in approvals if approval.record.is_list), None)


def as_of(run: Run, day: date | None) -> Run:
    """The same results and rules, on an earlier list's day."""
    return replayed(run.history, run.book, day, adjusted=run.adjusted)


def changes_since(run: Run, last: Earlier | None) -> pd.DataFrame:
    """The list with `previous`, `correction` and `change`, which add up to the rating.

    A correction is what late or corrected results, or other rules, do on or before the last approved day.
    A newcomer's start stands as `previous`, and so does the first rating of one who had none.
    """
    table = run.ratings[["list", "rank", "player", "rating"]].copy()
    start = run.ratings["start"].to_numpy()
    previous = _looked_up(last.ratings, run, start) if last else start
    then = _looked_up(as_of(run, last.on).ratings, run, start) if last and last.on and run.on else previous
    newly_rated = np.isnan(then) & table["rating"].notna().to_numpy()
    if newly_rated.any():
        then = np.where(newly_rated, _first_ratings(run, last.on if last else None), then)
    previous = np.where(np.isnan(previous), then, previous)
    correction = np.where(np.abs(then - previous) > TOLERANCE, then - previous, 0)
    return table.assign(previous=previous, correction=correction, change=table["rating"] - then)


def difference(run: Run, approved: Earlier) -> pd.DataFrame:
    """The players whose ratings differ from an approved list's, with those who are on only one of the two."""
    return moved_between(approved.ratings, run)


def moved_between(ratings: pd.DataFrame, run: Run) -> pd.DataFrame:
    """List, player, before, after and change, for all whose rating in a run is not the one in a list."""
    table = join_lists(ratings.filter(["list", "player", "id", "rating"]), run)[["list", "player", "before", "after"]]
    table = table.sort_values(["list", "player"], ignore_index=True)
    same = np.isclose(table["before"], table["after"], rtol=0, atol=TOLERANCE, equal_nan=True)
    return table.assign(change=table["after"] - table["before"])[~same]


def leavers(ratings: pd.DataFrame, run: Run) -> pd.DataFrame:
    """The rows of an earlier list that have no row of their own in a run. `merged` names who has taken one over."""
    found = match_rows(ratings, run)
    gone = found[~found["kept"]]
    merged = run.ratings["player"].array.take(gone["row"].to_numpy(), allow_fill=True)
    return ratings.loc[gone.index, ["list", "player", "rating"]].assign(merged=merged)


def _looked_up(ratings: pd.DataFrame, run: Run, otherwise: Floats) -> Floats:
    """The rating that an earlier list gives each row of a run's."""
    found, figures = match_rows(ratings, run), otherwise.copy()
    figures[found["row"][found["kept"]]] = ratings["rating"][found["kept"]]
    return figures


def _first_ratings(run: Run, since: date | None) -> Floats:
    """For each row of the list, its rating after its first movement since a day."""
    ledger = run.ledger
    moved = ledger[(ledger["change"] != 0) & (ledger["date"] > pd.Timestamp(since) if since else True)]
    first = moved.drop_duplicates(["list", "player"]).astype({"list": "str", "player": "str"})
    figures = run.ratings[["list", "player"]].merge(first, how="left")["rating"]
    return figures.fillna(run.ratings["rating"]).to_numpy(np.float64)
