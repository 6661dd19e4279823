"""An event's category, looked up in a table of the book."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from numpy.typing import NDArray

from ratingkit.engine.engine import Engine
from ratingkit.history.events import codes_of
from ratingkit.history.names import name_keys
from ratingkit.history.vocabulary import lookup_key
from ratingkit.kernel import Floats
from ratingkit.text.language import msg


def by_category(engine: Engine, key: str, aliases: Mapping[str, str], *, in_names: bool = False) -> Floats:
    """Look up each event's category in the book's table `key`, and return its value or NaN.

    `aliases` maps other names to the table's categories. With `in_names`, an event that has no category takes
    the one whose alias occurs in the event's name.
    """
    history, events = engine.history, engine.history.events.table
    category_of = {lookup_key(name): category for name, category in aliases.items()}
    categories = [lookup_key(name) for name in events["category"].cat.categories]
    codes = codes_of(events, "category")

    def codes_from_names() -> NDArray[np.intp]:
        names = pd.Series(
            pc.replace_substring_regex(name_keys(events["event"].cat.categories.array), r"[^\pL\pN]+", ""), dtype="str"
        )
        matches = np.select(
            [names.str.contains(word, regex=False) for word in category_of], list(range(len(category_of))), -1
        )
        return np.append(matches, -1)[codes_of(events, "event")]

    if in_names:
        name_codes = engine.cached("named categories", codes_from_names)
        codes = np.where((codes < 0) & (name_codes >= 0), len(categories) + name_codes, codes)
    words = [*categories, *category_of]
    first_rows = events["first_row"].to_numpy()
    tables = [{lookup_key(name): figure for name, figure in values[key]} for _, values in engine.book.timeline]
    for table in tables:
        table |= {lookup_key(category_of[word]): table[word] for word in category_of if word in table}
    row_names = [lookup_key(category_of.get(word, word)) for word in words]
    lookup = np.array([[*(table.get(name, np.nan) for name in row_names), np.nan] for table in tables])
    event_values: Floats = lookup[np.asarray(engine.in_force(history.days[first_rows])["edition"], int), codes]
    unknown = np.isnan(event_values) & (codes >= 0) & (codes < len(categories))
    if unknown.any():
        problem = msg(
            'the category "{name}" is not known. Choose from: {names}.',
            name=events["category"].iloc[np.argmax(unknown)],
            names=[*(name for name, _ in engine.book[key]), *aliases],
        )
        history.refuse(np.bincount(first_rows[unknown & (codes == codes[np.argmax(unknown)])]), problem)
    return event_values
