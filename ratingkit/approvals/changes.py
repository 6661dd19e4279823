"""Compare a rating list with an earlier approved one."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from functools import cached_property

import numpy as np
import pandas as pd

from ratingkit.approvals.parts import TOLERANCE, read_part
from ratingkit.approvals.record import Record, record_of
from ratingkit.engine.matching import join_lists, match_rows
from ratingkit.engine.run import Run, replay_with
from ratingkit.history.origins import OpenedApproval
from ratingkit.io import approval_files
from ratingkit.kernel import Floats
from ratingkit.rules import RuleBook, read_stored_rules

SUMMARY_PARTS = (approval_files.MANIFEST, approval_files.RECORD, "list.csv", "book.toml")
"""The parts of an approval that the next list's changes are computed from."""


@dataclass(frozen=True)
class EarlierApproval:
    """An earlier approval whose parts match their hashes. Its figures are taken as signed, and not computed again."""

    opened: OpenedApproval
    """Its parts. Only those in `SUMMARY_PARTS` are required."""
    open_whole: Callable[[], OpenedApproval | None] | None = None
    """If `opened` has only those, a function that returns all the parts, or None if the approval's file is lost."""

    @property
    def whole(self) -> OpenedApproval | None:
        """The approval with all its parts, or None if its file is lost."""
        return self.open_whole() if self.open_whole else self.opened

    @property
    def source_digests(self) -> set[str]:
        """The SHA-256 of each file of results that it, or a list before it, holds."""
        digests = approval_files.parse_manifest(self.opened.parts[approval_files.MANIFEST])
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


def last_approved(run: Run) -> EarlierApproval | None:
    """Return the approved list that the run's history continues from, if any."""
    approvals = map(EarlierApproval, reversed(run.history.approvals))
    return next((approval for approval in approvals if approval.record.is_list), None)


def as_of(run: Run, day: date | None) -> Run:
    """Replay the same results and rules up to an earlier list's day."""
    return replay_with(run.history, run.book, day, adjusted=run.adjusted)


def changes_since(run: Run, last: EarlierApproval | None) -> pd.DataFrame:
    """Return the list with the columns `previous`, `correction` and `change`, which add up to the rating.

    A correction is the effect of late or corrected results, or of other rules, on or before the last approved day.
    For a newcomer, `previous` is the starting rating, or the first rating if they started with none.
    """
    table = run.ratings[["list", "rank", "player", "rating"]].copy()
    start = run.ratings["start"].to_numpy()
    previous = _earlier_ratings(last.ratings, run, start) if last else start
    recomputed = _earlier_ratings(as_of(run, last.on).ratings, run, start) if last and last.on and run.on else previous
    newly_rated = np.isnan(recomputed) & table["rating"].notna().to_numpy()
    if newly_rated.any():
        recomputed = np.where(newly_rated, _first_ratings(run, last.on if last else None), recomputed)
    previous = np.where(np.isnan(previous), recomputed, previous)
    correction = np.where(np.abs(recomputed - previous) > TOLERANCE, recomputed - previous, 0)
    return table.assign(previous=previous, correction=correction, change=table["rating"] - recomputed)


def differences_from_approval(run: Run, approved: EarlierApproval) -> pd.DataFrame:
    """Return the players whose ratings differ from an approved list's, or who are on only one of the two lists."""
    return rating_differences(approved.ratings, run)


def rating_differences(ratings: pd.DataFrame, run: Run) -> pd.DataFrame:
    """Return list, player, before, after and change for everyone whose rating in the run differs from `ratings`."""
    table = join_lists(ratings.filter(["list", "player", "id", "rating"]), run)[["list", "player", "before", "after"]]
    table = table.sort_values(["list", "player"], ignore_index=True)
    same = np.isclose(table["before"], table["after"], rtol=0, atol=TOLERANCE, equal_nan=True)
    return table.assign(change=table["after"] - table["before"])[~same]


def leavers(ratings: pd.DataFrame, run: Run) -> pd.DataFrame:
    """Return the rows of an earlier list that have no row of their own in the run.

    The column `merged` names the player into whom each was merged, if any.
    """
    matches = match_rows(ratings, run)
    gone = matches[~matches["kept"]]
    merged = run.ratings["player"].array.take(gone["row"].to_numpy(), allow_fill=True)
    return ratings.loc[gone.index, ["list", "player", "rating"]].assign(merged=merged)


def _earlier_ratings(ratings: pd.DataFrame, run: Run, default: Floats) -> Floats:
    """Return the rating that an earlier list gives each row of the run's list, or else the row's `default`."""
    matches = match_rows(ratings, run)
    figures = default.copy()
    figures[matches["row"][matches["kept"]]] = ratings["rating"][matches["kept"]]
    return figures


def _first_ratings(run: Run, since: date | None) -> Floats:
    """Return, for each row of the list, the rating after its first change since a day."""
    ledger = run.ledger
    moved = ledger[(ledger["change"] != 0) & (ledger["date"] > pd.Timestamp(since) if since else True)]
    first = moved.drop_duplicates(["list", "player"]).astype({"list": "str", "player": "str"})
    figures = run.ratings[["list", "player"]].merge(first, how="left")["rating"]
    return figures.fillna(run.ratings["rating"]).to_numpy(np.float64)
