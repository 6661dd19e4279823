"""The names and addresses under which players are published. Neither gives away an id or a year of birth."""

import hashlib
import re
from collections import defaultdict
from html import escape

import numpy as np
import pandas as pd

from ratingkit.engine.run import Run
from ratingkit.history.names import name_keys
from ratingkit.io.questions import WITH_BIRTH

_BRACKETED = re.compile(r" \([^()]+\)")


class PublicNames:
    """Namesakes, whom the history tells apart by their ids or births, are numbered in the order of their first games.

    An address depends only on the name and that number, so it stays the same from list to list.
    """

    def __init__(self, run: Run) -> None:
        people = run.history.people
        table = pd.DataFrame({"own": people["player"], "first_game": _first_games(run)})
        ids = people["id"] if "id" in people else [None] * len(people)
        table["name"] = [*map(_bare_name, table["own"], ids)]
        table["key"] = name_keys(table["name"].tolist()).to_pylist()
        namesakes = table.sort_values("first_game", kind="stable").groupby("key")["key"]
        table["number"] = namesakes.cumcount() + 1
        table["name"] += (" (" + table["number"].astype("str") + ")").where(table["key"].duplicated(keep=False), "")
        listed = table.iloc[np.unique(run.persons)]
        self.addresses: dict[str, str] = dict(
            zip(listed["own"], map(_address, listed["key"], listed["number"]), strict=True)
        )
        """For each player on the list, the name of their page, without its suffix."""
        self._by_ending: dict[str, dict[str, str]] = defaultdict(dict)
        for own, name in table.loc[table["own"] != table["name"], ["own", "name"]].map(escape).to_numpy():
            for ending in _BRACKETED.findall(own)[-1:]:
                self._by_ending[ending][own] = name

    def applied_to(self, page: str) -> str:
        """Return a page of HTML with every namesake under their public name, wherever they are mentioned."""
        endings = self._by_ending.keys() & _BRACKETED.findall(page) if self._by_ending else ()
        names = {own: name for ending in endings for own, name in self._by_ending[ending].items() if own in page}
        if not names:
            return page
        mentions = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
        return re.sub(mentions, lambda mention: names[mention[0]], page)


def _bare_name(name: str, player_id: object) -> str:
    """Return a name without the id or the birth that follows it.

    >>> _bare_name("Orlova (A17)", "A17"), _bare_name("Orlova (1990)", None), _bare_name("Orlova (junior)", None)
    ('Orlova', 'Orlova', 'Orlova (junior)')
    """
    name = name.partition(f" ({player_id})")[0]
    return born[1] if (born := WITH_BIRTH.fullmatch(name)) else name


def _first_games(run: Run) -> "pd.Series[float]":
    """Return the row of each player's first game, or NaN."""
    rows = run.schedule.first_row
    has_played = (rows >= 0) & (rows < len(run.history.games))
    first = pd.Series(rows[has_played]).groupby(run.schedule.seat_player[has_played]).min()
    return first.reindex(run.history.people.index).astype(float)


def _address(key: str, number: int) -> str:
    return hashlib.sha256(f"{number} {key}".encode()).hexdigest()[:12]
