"""An event's category, looked up in a table of the book."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from ratingkit.engine.engine import Engine
from ratingkit.history.events import codes_of
from ratingkit.history.names import name_keys
from ratingkit.history.vocabulary import squeezed
from ratingkit.kernel import Floats
from ratingkit.text.language import msg


def by_category(engine: Engine, key: str, also: Mapping[str, str], *, in_names: bool = False) -> Floats:
    """Each event's figure in the table `key`, or NaN. `also` gives other names of its categories.

    With `in_names`, an event with no category has the one whose other name is part of its own.
    """
    history, events = engine.history, engine.history.events.table
    meant = {squeezed(name): category for name, category in also.items()}
    stated = [squeezed(name) for name in events["category"].cat.categories]
    codes = codes_of(events, "category")

    def from_names() -> Any:
        names = pd.Series(
            pc.replace_substring_regex(name_keys(events["event"].cat.categories.array), r"[^\pL\pN]+", ""), dtype="str"
        )
        found = np.select([names.str.contains(word, regex=False) for word in meant], list(range(len(meant))), -1)
        return np.append(found, -1)[codes_of(events, "event")]

    if in_names:
        named = engine.kept("named categories", from_names)
        codes = np.where((codes < 0) & (named >= 0), len(stated) + named, codes)
    words = [*stated, *meant]
    first_rows = events["first_row"].to_numpy()
    tables = [{squeezed(name): figure for name, figure in values[key]} for _, values in engine.book.timeline]
    for table in tables:
        table |= {squeezed(meant[word]): table[word] for word in meant if word in table}
    figures = np.array([[*(t.get(squeezed(meant.get(w, w)), np.nan) for w in words), np.nan] for t in tables])
    found: Floats = figures[np.asarray(engine.in_force(history.days[first_rows])["edition"], int), codes]
    unknown = np.isnan(found) & (codes >= 0) & (codes < len(stated))
    if unknown.any():
        problem = msg(
            'the category "{name}" is not known. Choose from: {names}.',
            name=events["category"].iloc[np.argmax(unknown)],
            names=[*(name for name, _ in engine.book[key]), *also],
        )
        history.refuse(np.bincount(first_rows[unknown & (codes == codes[np.argmax(unknown)])]), problem)
    return found
