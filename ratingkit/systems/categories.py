"""An event's category, looked up in a table of the book."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ratingkit.history.events import codes_of
from ratingkit.history.vocabulary import squeezed
from ratingkit.kernel import Floats
from ratingkit.language import msg
from ratingkit.systems.engine import Engine


def by_category(engine: Engine, key: str, also: Mapping[str, str], *, in_names: bool = False) -> Floats:
    """Each event's figure in the table `key`, or NaN. `also` gives other names of its categories.

    With `in_names`, an event with no category has the one whose other name is part of its own.
    """
    history, events = engine.history, engine.history.events.table
    meant = {squeezed(name): category for name, category in also.items()}
    stated = [squeezed(name) for name in events["category"].cat.categories]
    codes = codes_of(events, "category")

    def from_names() -> Any:
        names = map(squeezed, events["event"].cat.categories)
        found = [next((at for at, word in enumerate(meant) if word in name), -1) for name in names]
        return np.array([*found, -1])[codes_of(events, "event")]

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
