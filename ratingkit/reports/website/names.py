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
    """Namesakes, whom the history tells apart by their ids or births, are numbered in the order in which they came.

    An address depends only on the name and that number, so it stays the same from list to list.
    """

    def __init__(self, run: Run) -> None:
        table = run.history.people.reindex(columns=["player", "id", "birth_year"])
        bare = [*map(_bare_name, table["player"], table["id"])]
        table["key"] = name_keys(bare).to_pylist()
        table["number"] = table.groupby("key").cumcount() + 1
        is_shared = table["key"].duplicated(keep=False)
        listed = table.iloc[np.unique(run.persons)]
        self.addresses: dict[str, str] = dict(
            zip(listed["player"], map(_address, listed["key"], listed["number"]), strict=True)
        )
        """For each player on the list, the name of their page, without its suffix."""
        self._by_ending: dict[str, dict[str, str]] = defaultdict(dict)
        for player, name, shared in zip(table.to_dict("records"), bare, is_shared, strict=True):
            known = player["player"]
            # "Dynamo (1923)" is a name like any other, unless that is its year of birth.
            if known != name and not shared and not _gives_away(known, player["id"], player["birth_year"]):
                name = known
            for ending in _BRACKETED.findall(escape(known))[-1:]:
                self._by_ending[ending][escape(known)] = escape(f"{name} ({player['number']})" if shared else name)

    def applied_to(self, page: str) -> str:
        """Return a page of HTML with every namesake under their public name, wherever they are mentioned."""
        if not self._by_ending:
            return page
        page = page.replace("&#39;", "&#x27;").replace("&#34;", "&quot;")  # Jinja escapes quotes in another way
        endings = self._by_ending.keys() & _BRACKETED.findall(page)
        names = {known: name for ending in endings for known, name in self._by_ending[ending].items() if known in page}
        mentions = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
        return re.sub(mentions, lambda mention: names[mention[0]], page) if names else page

    def without_former_names(self, html: str) -> str:
        """Drop whatever could be the id or the birth of someone whom the results no longer have, as after a merge."""

        def kept(ending: re.Match[str]) -> str:
            is_known = any(html[: ending.end()].endswith(known) for known in self._by_ending.get(ending[0], ()))
            return ending[0] if is_known or " " in ending[0][1:] else ""

        return _BRACKETED.sub(kept, html)


def _bare_name(name: str, player_id: object) -> str:
    """Return a name without the id or the year that follows it.

    >>> _bare_name("Orlova (A17)", "A17"), _bare_name("Orlova (1990)", None), _bare_name("Orlova (junior)", None)
    ('Orlova', 'Orlova', 'Orlova (junior)')
    """
    name = name.partition(f" ({player_id})")[0]
    return born[1] if (born := WITH_BIRTH.fullmatch(name)) else name


def _gives_away(name: str, player_id: object, birth_year: float) -> bool:
    return f" ({player_id})" in name or (pd.notna(birth_year) and f" ({birth_year:.0f}" in name)


def _address(key: str, number: int) -> str:
    return hashlib.sha256(f"{number} {key}".encode()).hexdigest()[:12]
