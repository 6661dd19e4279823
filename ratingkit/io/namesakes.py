"""Namesakes in a list with no ids, whom only their dates of birth tell apart."""

import re

import pandas as pd

from ratingkit.history.cells import cell_text
from ratingkit.history.dates import date_candidates
from ratingkit.history.names import name_keys
from ratingkit.io.table import Table


def tell_namesakes_apart(table: Table) -> None:
    """Add the year of birth to each name that people with different dates of birth share, or the day if need be."""
    frame = table.frame
    if table.origin.legacy or "birth_year" not in frame:
        return
    rows = pd.DataFrame({name: frame[name].array for name in ("player", "birth_year", "id") if name in frame})
    rows = rows[rows["id"].isna() | (rows["id"] == "")] if "id" in rows else rows
    rows = rows.assign(key=pd.array(name_keys(rows["player"].astype("str").array), "str"))
    distinct = rows.drop_duplicates(["key", "birth_year"])
    rows = rows[rows["key"].isin(distinct["key"][distinct["key"].duplicated()].dropna())]
    if rows.empty:
        return
    names = frame["player"].to_numpy(object, copy=True)
    for _, namesakes in rows.groupby("key"):
        for row, birth in zip(namesakes.index, _births(list(map(cell_text, namesakes["birth_year"]))), strict=True):
            names[row] = f"{cell_text(names[row])} ({birth})" if birth else names[row]
            table.context_dependent |= bool(birth)
    table.frame = frame.assign(player=names)


def _births(texts: list[str]) -> list[str]:
    """Return each date of birth as briefly as tells them apart, or "" for all if they may be one person's."""
    years = [year[0] if (year := re.search(r"(?<!\d)(1[89]|20)\d\d(?!\d)", text)) else "" for text in texts]
    days = [str(min(date_candidates(text).values(), default=""))[:10] for text in texts]
    if all(days) and len(set(days)) > len(set(years)):
        return days
    return years if len(set(years) - {""}) > 1 else [""] * len(texts)
