"""Filter (cut) a rating list by the columns of the players table: the juniors, the women, one region."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from ratingkit.engine.run import Run
from ratingkit.errors import InputError, unknown_choice_error
from ratingkit.history.names import name_keys
from ratingkit.kernel import Flags
from ratingkit.text.headings import heading, register_headings
from ratingkit.text.language import Message, counted, first_few, format_argument, msg

ListFilter = Mapping[str, object]
"""A filter: for each column, the value or the list of values to keep. `age` is the greatest age in the list's year."""

register_headings(age=msg("Age"), overall=msg("Place among all"))


def filter_choices(run: Run) -> dict[str, list[str]]:
    """Return the columns that a list can be filtered by, each with its values. `age` takes a number instead."""
    people = run.history.people.drop(columns=["player", "id"], errors="ignore")
    cuts = {str(name): sorted(set(_texts(column.dropna()))) for name, column in people.items()}
    if "birth_year" in people and run.on:
        cuts.setdefault("age", [])
    return cuts


def filter_list(table: pd.DataFrame, run: Run, where: ListFilter | None) -> pd.DataFrame:
    """Return the rows of a run's list that match `where`, with their `place` among them and `overall` rank."""
    if not where:
        return table
    matches = np.logical_and.reduce([_matching_players(run, column, wanted) for column, wanted in where.items()])
    table = table.iloc[np.flatnonzero(matches[run.persons])].copy()
    table.insert(1, "place", table.groupby("list")["rank"].rank(method="min").astype("Int64"))
    return table.rename(columns={"rank": "overall"})


def blank_cell_remarks(run: Run, where: ListFilter | None) -> list[Message]:
    """Return remarks on the players whom a filter leaves out only because their cell is blank."""
    if not where:
        return []
    people = run.history.people
    remarks = []
    matches = {column: _matching_players(run, column, wanted) for column, wanted in where.items()}
    blank = {column: people[column if column in people else "birth_year"].isna().to_numpy() for column in where}
    listed = np.isin(np.arange(len(people)), run.persons)
    may_belong = np.logical_and.reduce([listed, *(matches[column] | blank[column] for column in where)])
    for column in where:
        names = people["player"][may_belong & blank[column]].tolist()
        if names and column in people:
            remarks.append(
                counted(
                    "{n:,} player has nothing under “{column}”, and is left out: {names}.",
                    "{n:,} players have nothing under “{column}”, and are left out: {names}.",
                    len(names),
                    column=heading(column),
                    names=first_few(names),
                )
            )
        elif names:
            remarks.append(
                counted(
                    "{n:,} player has no year of birth, and is left out: {names}.",
                    "{n:,} players have no year of birth, and are left out: {names}.",
                    len(names),
                    names=first_few(names),
                )
            )
    return remarks


def describe_filter(where: ListFilter) -> Message:
    """Describe a filter in words, for a title."""
    parts = [
        Message("{column}: {value}", {"column": heading(column), "value": wanted})
        if column != "age" or isinstance(wanted, str | list)
        else msg("aged {age} or under", age=wanted)
        for column, wanted in where.items()
    ]
    return Message("{parts}", {"parts": parts})


def _matching_players(run: Run, column: str, wanted: object) -> Flags:
    """Return a mask of the history's people who match one column of a filter."""
    people = run.history.people
    cuts = filter_choices(run)
    if column not in cuts:
        raise (
            unknown_choice_error("where", column, cuts)
            if cuts
            else InputError(msg("To show only some players, add a column such as region to your players."))
        )
    if column not in people and run.on:
        if not isinstance(wanted, int | float):
            raise InputError(msg("Type the greatest age in years."))
        return (run.on.year - people["birth_year"] <= wanted).to_numpy()
    values = _texts(wanted if isinstance(wanted, list | tuple) else [wanted])
    known = name_keys(cuts[column]).to_pylist()
    keys = name_keys(values).to_pylist()
    for value, key in zip(values, keys, strict=True):
        if key not in known:
            raise unknown_choice_error(heading(column), value, cuts[column])
    return np.isin(name_keys(_texts(people[column])).to_pylist(), keys)


def _texts(column: Iterable[object]) -> list[str]:
    return [format_argument(value) for value in column]
