"""Match the rows of another rating list to those of a run's list."""

import numpy as np
import pandas as pd

from ratingkit.engine.run import Run


def match_rows(ratings: pd.DataFrame, run: Run) -> pd.DataFrame:
    """For each row of `ratings`, its position in `run.ratings` as `row`, or −1 if it has none.

    Players who were merged share a row. `kept` marks the one who continues in it, and is false where there is no row.
    `person` and `by_merge` are those of `History.match_players`.
    """
    matches = run.history.match_players(ratings["player"], ratings.get("id"))
    rows = pd.MultiIndex.from_arrays([run.ratings["list"], run.persons])
    lists = _our_list_names(ratings["list"], run)
    matches["row"] = rows.get_indexer(pd.MultiIndex.from_arrays([lists, matches["person"]]))
    is_repeat = matches.sort_values("by_merge", kind="stable")["row"].duplicated()
    matches["kept"] = ~is_repeat & (matches["row"] >= 0)
    return matches


def join_lists(ratings: pd.DataFrame, run: Run) -> pd.DataFrame:
    """Another rating list beside a run's, with a row for each player who is on either, under the run's names.

    It has the columns of `ratings`, whose rating is `before`. The run gives `after`, `rank_after`, and `row`: the
    position in its list, or −1. `merged` is true for a player whose row another has taken over.
    """
    matches = match_rows(ratings, run)
    same_person = matches["person"].mask(matches["by_merge"], -1).to_numpy()
    names = pd.Series(run.history.people["player"].array.take(same_person, allow_fill=True), ratings.index)
    before = ratings.rename(columns={"rating": "before"}).assign(
        list=_our_list_names(ratings["list"], run),
        player=names.fillna(ratings["player"]),
        row=matches["row"].where(matches["kept"], -1),
        merged=(matches["row"] >= 0) & ~matches["kept"],
    )
    after = run.ratings[["list", "player", "rating", "rank"]].rename(columns={"rating": "after", "rank": "rank_after"})
    table = before.merge(after.assign(row=np.arange(len(after))), how="outer", on="row", suffixes=("_before", ""))
    for column in ("list", "player"):
        table[column] = table[column].fillna(table.pop(f"{column}_before"))
    return table


def _our_list_names(theirs: "pd.Series[str]", run: Run) -> "pd.Series[str]":
    """Return the run's name for each row's list. A sole list is the same list, even if it was renamed or unnamed."""
    ours = run.ratings["list"]
    if theirs.nunique() == ours.nunique() == 1 and (len(run.schedule.lists.names) == 1 or theirs.iloc[0] == ""):
        return pd.Series(ours.iloc[0], theirs.index)
    return theirs
