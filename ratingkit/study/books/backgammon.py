"""The year-end decay that awaits players whose ratings are not yet confirmed."""

from datetime import date
from typing import TypedDict

import pandas as pd

from ratingkit.days import day_date
from ratingkit.engine.run import Run, replay
from ratingkit.study.result import Study
from ratingkit.text.language import counted, msg


class DecayFacts(TypedDict):
    """The `facts` of `coming_decay`."""

    run: Run
    """The replay up to 31 December."""


class ComingDecay(Study):
    """The study that `coming_decay` returns."""

    facts: DecayFacts


def coming_decay(run: Run) -> ComingDecay:
    """List who will lose points on 31 December if nobody plays again, the largest loss first."""
    run.schedule.require_dates()
    today = day_date(run.day_number)
    end = date(today.year, 12, 31)
    later = replay(run.history.until(today), run.book, end)
    lines = later.ledger[(later.ledger["kind"] == "decay") & (later.ledger["date"] == pd.Timestamp(end))]
    table = lines.astype({"list": "str", "player": "str"}).merge(later.ratings[["list", "player", "reliability"]])
    table = table.assign(before=table["rating"] - table["change"], after=table["rating"])
    table = table.sort_values(["change", "before"], ascending=[True, False], ignore_index=True)
    finding = counted(
        "{n:,} rating will fall on {day}, by {total} points in all.",
        "{n:,} ratings will fall on {day}, by {total} points in all.",
        len(table),
        day=end,
        total=-table["change"].sum(),
    )
    columns = ["list", "player", "reliability", "before", "change", "after"]
    return ComingDecay(msg("Whose rating will drop on 31 December"), finding, table[columns], facts={"run": later})
