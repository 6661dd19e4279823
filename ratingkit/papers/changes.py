"""A list against an earlier approved one."""

from datetime import date
from typing import NamedTuple

import pandas as pd

from ratingkit.days import parse_day
from ratingkit.engine.run import Run, replay
from ratingkit.history import frozen
from ratingkit.papers.parts import read_part
from ratingkit.study.comparison import has_moved


class Earlier(NamedTuple):
    fingerprint: str
    on: date | None
    ratings: pd.DataFrame


def earlier(approval: frozen.Opened) -> Earlier:
    name, parts = approval
    on = frozen.record_of(parts, name).get("on")
    return Earlier(frozen.digest(parts[frozen.MANIFEST]), parse_day(on) if on else None, read_part(parts, "list.csv"))


def last_approved(run: Run) -> Earlier | None:
    """The approval that the run's history carries on from, if any."""
    return earlier(run.history.approvals[-1]) if run.history.approvals else None


def changes_since(run: Run, last: Earlier | None) -> pd.DataFrame:
    """The list with `previous`, `correction` and `change`, which add up to the rating.

    A correction is what late or corrected results, or other rules, do to the figure that was already approved.
    """
    table = run.ratings[["list", "rank", "player", "rating"]].copy()
    if last is None:
        return table.assign(change=table["rating"] - run.ratings["start"])

    def matched(ratings: pd.DataFrame) -> "pd.Series[float]":
        if ratings["list"].nunique() == table["list"].nunique() == 1:  # one list, which two books may name differently
            ratings = ratings.drop(columns="list")
        return table[["list", "player"]].merge(ratings, how="left")["rating"]

    table["previous"] = matched(last.ratings[["list", "player", "rating"]])
    then = (
        matched(replay(run.history, run.book, last.on).ratings[["list", "player", "rating"]])
        if last.on and run.on
        else table["previous"]
    )
    correction = (then.fillna(0) - table["previous"].fillna(0)).where(table["previous"].notna(), 0)
    table["correction"] = correction.where(correction.abs() > 1e-6, 0)
    table["change"] = table["rating"] - then.where(table["previous"].notna()).fillna(run.ratings["start"])
    return table


def difference(run: Run, replaced: Earlier) -> pd.DataFrame:
    """The players whose ratings differ from those of the approval that is replaced."""
    before, after = (
        ratings[["list", "player", "rating"]].rename(columns={"rating": name})
        for name, ratings in (("before", replaced.ratings), ("after", run.ratings))
    )
    table = before.merge(after, how="outer")
    table["change"] = table["after"] - table["before"]
    moved: pd.DataFrame = table[has_moved(table)]
    return moved
