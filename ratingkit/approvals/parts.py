"""Store a run as the files (parts) of an approval, compute it again from them, and check the stored figures."""

import io
from collections.abc import Collection, Mapping
from datetime import date
from typing import Any, cast

import numpy as np
import pandas as pd

from ratingkit.approvals.record import Record
from ratingkit.days import day_date, day_numbers
from ratingkit.engine.adjustments import Adjusted
from ratingkit.engine.run import Run, replay_with
from ratingkit.engine.schedule import schedule_of
from ratingkit.errors import InputError
from ratingkit.history import History
from ratingkit.history.cells import factorize
from ratingkit.history.events import group_rows
from ratingkit.io.sheets import damaged_file_error, unescape_cell
from ratingkit.io.writers.tables import csv_bytes
from ratingkit.kernel import Ints
from ratingkit.rules import RuleBook, reform_text
from ratingkit.rules.reading import read_stored_books
from ratingkit.text.language import msg, speaking

TOLERANCE = 1e-6
"""The last bit of `exp` differs between machines."""
_REQUIRED_COLUMNS = {
    "list.csv": {"list", "player", "rating", "rank"},
    "ledger.csv": {"date", "list", "player", "kind", "change"},
}
_TEXT_COLUMNS = ("date", "list", "player", "kind", "event", "opponent", "id", "rule", "causes", "merged")


def folder_of(number: int) -> str:
    """Return the folder of a run's files: none for the current rules (0), and one for each reform."""
    return f"reform-{number}/" if number else ""


def tables_of(run: Run, after: date | None) -> dict[str, pd.DataFrame]:
    """Return the list, and the ledger after a day, by file name.

    The ledger is sorted by day, list and name, so that its order does not depend on how the files were given.
    """
    ledger = run.ledger[run.ledger["date"] > pd.Timestamp(after)] if after else run.ledger
    order = np.arange(len(ledger), dtype=np.int32)
    for name in ("player", "list", "date"):  # each pass keeps the order of the one before
        ranks = _ranks(ledger[name])
        order = order[group_rows(ranks[order], int(ranks.max(initial=0)) + 1)[0]]
    return {"list.csv": run.ratings, "ledger.csv": ledger.take(order)}


def _ranks(column: "pd.Series[Any]") -> Ints:
    """Return each cell's rank among the column's distinct values. A missing value, such as no date, comes first."""
    codes, distinct = factorize(column)
    return np.append(distinct.argsort().argsort() + 1, 0).astype(np.int32)[codes]


def files_of_run(run: Run, ledger_after: date | None) -> dict[str, bytes]:
    """Return the files that store a run: its book, list and ledger, and the lines of any Python rules."""
    with speaking("en"):
        files = {"book.toml": reform_text(run.book, whole=True).encode()}
    files |= {name: csv_bytes(table) for name, table in tables_of(run, ledger_after).items()}
    if _has_python_rules(run.book):
        schedule = run.schedule
        names = run.history.people["player"].array
        rows = [
            (
                rule,
                pd.Timestamp(day_date(day)),
                schedule.lists.names[schedule.seat_list[seat]],
                names[schedule.seat_player[seat]],
                change,
            )
            for (rule, day), (seats, changes) in run.adjusted.items()
            for seat, change in zip(seats, changes, strict=True)
        ]
        files["own-rules.csv"] = csv_bytes(pd.DataFrame(rows, columns=["rule", "date", "list", "player", "change"]))
    return files


def _has_python_rules(book: RuleBook) -> bool:
    return any(not rule.formula for rule in book.adjustments)


def read_part(parts: Mapping[str, bytes], name: str, text_columns: Collection[str] = _TEXT_COLUMNS) -> pd.DataFrame:
    """Read one of an approval's CSV files, keeping `text_columns` as text."""
    try:
        table = pd.read_csv(
            io.BytesIO(parts[name]),
            dtype=dict.fromkeys(text_columns, "str"),
            keep_default_na=False,
            na_values=[""],
            encoding="utf-8-sig",
            low_memory=False,
        )
    except (KeyError, ValueError):
        raise damaged_file_error(name) from None
    for column in set(text_columns) & set(table.columns):
        codes, distinct = pd.factorize(table[column])
        table[column] = pd.array([*map(unescape_cell, distinct.tolist()), ""], "str").take(codes)
    return table


def read_books(parts: Mapping[str, bytes], reforms: int) -> list[RuleBook]:
    """Read an approval's rule books: the current rules, and then each reform."""
    files = {}
    for name in (folder_of(number) + "book.toml" for number in range(max(reforms, 0) + 1)):
        if name not in parts:
            raise damaged_file_error(name)
        files[name] = parts[name]
    return read_stored_books(files)


def run_from(parts: Mapping[str, bytes], folder: str, book: RuleBook, history: History, on: str | None) -> Run:
    """Compute a stored run again. The lines of a user's Python rule are data: no code is stored, and none is run."""
    adjusted: Adjusted = {}
    if _has_python_rules(book):
        lines = read_part(parts, folder + "own-rules.csv")
        schedule = schedule_of(history, book)
        try:
            list_index = pd.Index(schedule.lists.names).get_indexer(pd.Index(lines["list"]))
            person = pd.Index(history.people["player"]).get_indexer(pd.Index(lines["player"]))
            lines["seat"] = schedule.keys.get_indexer(pd.Index(list_index * len(history.people) + person))
            for key, group in lines.groupby(["rule", day_numbers(pd.to_datetime(lines["date"]))]):
                adjusted[cast(tuple[str, int], key)] = group["seat"].to_numpy(), group["change"].to_numpy(float)
        except (KeyError, ValueError):
            raise damaged_file_error(folder + "own-rules.csv") from None
    return replay_with(history, book, on, adjusted=adjusted)


def same_figures(run: Run, other: Run) -> bool:
    return run.ratings.equals(other.ratings) and run.ledger.equals(other.ledger)


def check_figures(parts: Mapping[str, bytes], folder: str, run: Run, record: Record) -> None:
    """Raise an `InputError` at the first stored figure that differs from the computed one."""
    tables = tables_of(run, record.ledger_after)
    if record.version == "0.1.0" and run.book["start"] is None:  # its lists counted the games assumed for the rated
        tables["list.csv"] = run.ratings.assign(games=run.state.games[run.seats])
    for name, computed in tables.items():
        if parts.get(folder + name) == csv_bytes(computed):  # writing takes a third of the time of reading back
            continue
        text_columns = [str(column) for column, cells in computed.items() if cells.dtype.kind not in "iuf"]
        file = folder + name
        stored = read_part(parts, file, text_columns)
        if not _REQUIRED_COLUMNS[name] <= set(stored.columns) <= set(computed.columns):
            raise damaged_file_error(file)
        rows = min(len(stored), len(computed))
        mismatches = []
        for column in stored.columns:
            expected = computed[column].iloc[:rows].reset_index(drop=True)
            actual = stored[column].iloc[:rows]
            if expected.dtype.kind in "iuf":
                numbers = pd.to_numeric(actual, errors="coerce")
                numbers = numbers.mask(numbers.isna() & actual.notna(), np.inf)  # text must not pass for a blank
                same = np.isclose(
                    numbers.to_numpy(float),
                    expected.to_numpy(float, na_value=np.nan),
                    rtol=1e-13,
                    atol=TOLERANCE,
                    equal_nan=True,
                )
            else:
                codes, distinct = pd.factorize(expected)
                expected = pd.Series(pd.array([*distinct.astype("str"), ""], "str").take(codes))
                same = (expected == actual.astype("str")).to_numpy()
            if not same.all():
                row = int(np.argmin(same))
                mismatches.append((row, column, actual.iloc[row], expected.iloc[row]))
        if mismatches:
            row, column, actual, expected = min(mismatches, key=lambda mismatch: mismatch[0])
            problem = msg(
                '{file}, row {row} ({player}): "{column}" is {stored} in the file, but the calculation gives '
                "{computed}.",
                file=file,
                row=row + 2,
                player=stored["player"].iloc[row],
                column=column,
                stored=str(actual),
                computed=str(expected),
            )
            raise InputError(problem)
        if len(stored) != len(computed):
            raise InputError(
                msg(
                    "{file} has {stored} rows, but the calculation gives {computed}.",
                    file=file,
                    stored=len(stored),
                    computed=len(computed),
                )
            )
