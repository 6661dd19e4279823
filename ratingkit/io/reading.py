"""`read_history`: load the sources, validate their tables, and combine them into a `History`."""

import dataclasses
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import product

import numpy as np
import pandas as pd

from ratingkit.errors import InputError, unknown_choice_error
from ratingkit.history.cells import recode
from ratingkit.history.events import SPLITS, codes_of
from ratingkit.history.layout import Layout, checked_layouts
from ratingkit.history.model import History
from ratingkit.history.names import name_keys, table_aliases
from ratingkit.history.origins import Account, Origin
from ratingkit.history.outcomes import BYE, PENDING, PLAYED, UNPLAYED
from ratingkit.io import validation
from ratingkit.io.columns import UNEXPLAINED_ZERO
from ratingkit.io.duplicates import Files, resolve_duplicates
from ratingkit.io.order import put_in_order
from ratingkit.io.people import choose_among_namesakes, resolve_people
from ratingkit.io.roles import ColumnMapping, normalise_mapping, with_named_roles
from ratingkit.io.sheets import check_games
from ratingkit.io.sources import Loader, Source
from ratingkit.io.stack import Stack, stack_tables
from ratingkit.io.table import KINDS, BadRows, Table, fault_messages, skipped_notes
from ratingkit.text.language import Message, counted, msg

UNUSED_COLUMNS = msg("{place}: these columns are not used, unless a formula names them: {names}.")
_LEADING_COLUMNS = ("date", "event", "player1", "player2", "result", "played")
_REQUIRED_COLUMNS = {
    "games": {"date": "M", "event": "O", "player1": "O", "player2": "O", "result": "f", "unplayed": "f"},
    "players": {"player": "O"},
    "people": {"player": "O"},
    "awards": {"date": "M", "player": "O", "points": "f"},
    "events": {"event": "O"},
}
"""The columns that the rest of the package relies on, each with its numpy dtype kind."""


def read_history(
    source: Source | None,
    players: Source | None = None,
    awards: Source | None = None,
    events: Source | None = None,
    *,
    encoding: str | None = None,
    columns: ColumnMapping | None = None,
    split: str | None = None,
    skip_bad_rows: bool = False,
    day_first: bool | None = None,
    aliases: Mapping[str, str] | None = None,
    replace: Files = False,
    separate: Files = False,
    header_row: int | None = None,
    layouts: Sequence[Layout] = (),
    assume: Mapping[str, str] | None = None,
) -> History:
    """Read results from a file, a folder, an approval, pasted text, a DataFrame, or a list of these.

    A file's format is detected from its content. docs/files.md lists the formats and the column names.

    Args:
        source: The games. A workbook, folder or zip may also hold the other tables. None if there are no games.
        players: A table of players, with their starting ratings and other details.
        awards: A table of points awarded outside the games.
        events: A table that supplies what the games lack, such as each event's date or time control.
        encoding: The encoding of text files. By default it is detected.
        columns: Maps headings, or positions from 0, to roles. None means that a column is not used.
        split: Where to split games into events: "day", "month" or "never". It replaces the default rules.
        skip_bad_rows: Leave out unreadable rows and list them in the notes, instead of raising an error.
        day_first: Whether 01/02/2026 is 1 February. By default the column's other dates decide.
        aliases: Maps a spelling of a player's name to the name that is meant.
        replace: Where two files report the same games, keep the later file's. True, or the names of the later files.
        separate: Where two files report the same games, keep both. True, or the names of the later files.
        header_row: The row of the headings in `source`, from 1, or 0 if there are none. By default it is found.
        layouts: How to read the tables that have the headings of one of these.
        assume: Answers to the reader's questions, as `Question.answers` has them.

    Returns:
        The history, with its games sorted by date. Its `notes` say what was guessed or left out.

    Raises:
        Question: A file can be read in two ways.

    >>> read_history("white,black,result\\nOrlova,Sokol,1-0")
    <History: 1 game, 2 players>
    """
    if split is not None and split not in SPLITS:
        raise unknown_choice_error("split", split, SPLITS)
    mapping = normalise_mapping(columns)
    layouts = [with_named_roles(layout, mapping) for layout in checked_layouts(layouts)]
    loader = Loader(Origin("", encoding, day_first, skip_bad_rows, mapping, header_row, layouts, assume or {}))
    for kind_source, kind in ((source, None), (players, "players"), (awards, "awards"), (events, "events")):
        loader.add(kind_source, kind)
        if kind_source is not None:
            loader.defaults = dataclasses.replace(loader.defaults, header_row=None)
    loader.open_approvals()
    if not loader.tables:
        raise InputError(msg("There are no results to read. Add a file of games."), *loader.notes)
    check_games(sum(len(table.frame) for table in loader.tables if table.kind == "games"))
    by_kind = {kind: [table for table in loader.tables if table.kind == kind] for kind in KINDS}
    by_kind["people"] = [
        Table("players", table.place, table.people, origin=table.origin)
        for table in loader.tables
        if table.people is not None
    ]
    stacks = {kind: stack_tables(group, _REQUIRED_COLUMNS[kind]) for kind, group in by_kind.items()}
    tables = [*loader.tables, *by_kind["people"]]
    notes = [*loader.notes, *(note for table in tables for note in table.notes)]
    games = stacks["games"]
    aliases = {**loader.record.get("aliases", {}), **(aliases or {})}
    _fill_from_events(games, stacks["events"], by_kind["games"], notes)
    games.drop(~games.good, "skipped")
    pending = (games.frame["unplayed"] == PENDING).to_numpy()
    if pending.any():
        notes.append(counted("{n:,} game is not played yet.", "{n:,} games are not played yet.", pending.sum()))
    games.drop(pending, "pending")
    notes += _bye_notes(games)
    for column in ("list", "event", "category"):
        _merge_spellings([stack.frame for stack in stacks.values() if column in stack.frame], column)
    _refuse_undated(games)
    all_aliases = {**table_aliases(stacks["players"].frame), **aliases}
    choose_among_namesakes(stacks, all_aliases)
    validation.refuse_outlier_dates(games)
    validation.refuse_outlier_ratings(stacks)
    validation.refuse_crossed_ids(stacks, all_aliases)
    people, teams = resolve_people(stacks, all_aliases, notes)
    validation.drop_second_tellings(games)
    validation.refuse_placeholders(games)
    _check_players(stacks["players"], stacks["awards"])
    if faults := [fault for table in tables if not table.origin.skip_bad_rows for fault in table.faults]:
        error = BadRows(*fault_messages(faults))
        error.files = tuple(
            dict.fromkeys(table.origin.name for table in tables if table.faults and not table.origin.skip_bad_rows)
        )
        raise error
    notes += skipped_notes([fault for table in tables for fault in table.faults])
    for stack in stacks.values():
        stack.drop(~stack.good, "skipped")
    if len(games.tables) > 1 and len(games.frame):
        resolve_duplicates(games, replace, separate, notes)
    put_in_order(games)
    notes += _unused_notes(loader.tables)
    zeros = stacks["players"].frame.pop(UNEXPLAINED_ZERO) if UNEXPLAINED_ZERO in stacks["players"].frame else ()
    return History(
        _finalize_games(games.frame),
        people,
        stacks["players"].frame,
        stacks["awards"].frame,
        teams,
        {kind: stacks[kind].places for kind in ("games", "players", "awards")},
        split or loader.record.get("split"),
        tuple(notes),
        tuple(loader.files),
        tuple(loader.approvals),
        tuple(loader.record.get("own_rules", ())),
        aliases,
        accounts=_accounts(loader.origins, stacks),
        paths=tuple(loader.paths),
        zero_rows=tuple(np.flatnonzero(zeros).tolist()),
        first_side=_first_side(games),
    )


def _first_side(games: Stack) -> str:
    """Return what the tables say of the first player, or nothing if one is silent about games that are not neutral."""
    counts = games.sizes()
    if "neutral" in games.frame:
        neutral = games.frame["neutral"].to_numpy(bool)
        counts = np.bincount(games.places.file[~neutral], minlength=len(games.tables)).tolist()
    sides = [
        table.first_side
        for table, count in zip(games.tables, counts, strict=True)
        if table.first_side or (table.has_sides and count)
    ]
    return sides[0] if sides and all(sides) else ""


def _accounts(origins: list[Origin], stacks: Mapping[str, Stack]) -> tuple[Account, ...]:
    """Count the rows of each source that were kept, and those that were left out for each reason."""
    kept = defaultdict[Origin, Counter[str]](Counter)
    dropped = defaultdict[Origin, Counter[str]](Counter)
    layouts = defaultdict[Origin, list[Layout]](list)
    for kind in KINDS:
        stack = stacks[kind]
        for index, (table, count) in enumerate(zip(stack.tables, stack.sizes(), strict=True)):
            kept[table.origin][kind] += count
            dropped[table.origin]["passed"] += table.ignored_rows
            dropped[table.origin].update({reason: rows[index] for reason, rows in stack.dropped.items()})
            if table.layout and not table.origin.legacy and table.layout not in layouts[table.origin]:
                layouts[table.origin].append(table.layout)
    return tuple(
        Account(
            origin.name,
            ("approval",) if origin.stored else tuple(kept[origin]),
            dict(kept[origin]),
            **{reason: dropped[origin][reason] for reason in ("skipped", "pending", "replaced", "passed")},
            layouts=tuple(layouts[origin]),
        )
        for origin in origins
    )


def _bye_notes(games: Stack) -> Iterator[Message]:
    """Yield a note for each table that has byes, with their number."""
    counts = np.bincount(games.places.file[games.frame["unplayed"] == BYE])
    for table in np.flatnonzero(counts):
        remark = counted(
            "{n:,} row has only one player, and counts as a bye.",
            "{n:,} rows have only one player, and count as byes.",
            counts[table],
        )
        yield Message("{place}: {remark}", {"place": games.places.files[table], "remark": remark})


def _unused_notes(tables: list[Table]) -> Iterator[Message]:
    """Yield a note that names the columns with no role, once for each set of them."""
    places = {
        tuple(table.unused): table.place for table in reversed(tables) if table.unused and not table.origin.stored
    }
    for names, place in reversed(places.items()):
        yield dataclasses.replace(UNUSED_COLUMNS, arguments={"place": place, "names": names})


def _merge_spellings(frames: list[pd.DataFrame], column: str) -> None:
    """Give each name in a column its first spelling. Spellings are compared as players' names are."""
    names = [frame[column].cat.categories for frame in frames]
    if not sum(map(len, names)):
        return
    all_names = names[0].append(names[1:])
    codes, distinct = pd.factorize(pd.Series(name_keys(all_names.array), dtype="str"))
    if len(distinct) < len(all_names):
        first = all_names[np.unique(codes, return_index=True)[1][codes]]
        for frame, end, frame_names in zip(frames, np.cumsum([*map(len, names)]), names, strict=True):
            frame[column] = recode(codes_of(frame, column), [*first[end - len(frame_names) : end], None])


def _fill_from_events(games: Stack, events: Stack, tables: list[Table], notes: list[Message]) -> None:
    """Fill each game's missing values from the events table's row for its event, its sheet or its file."""
    frame = games.frame
    event_table = events.frame
    if not len(event_table):
        return
    keys = pd.Index(name_keys(event_table["event"].astype("str").array).to_pandas())
    events.refuse(keys.isna(), msg("there is no name. Write it, or delete the row."))
    events.refuse(keys.duplicated() & ~event_table.duplicated(), msg("this event has a row already. Keep one."))
    row_by_key = {key: row for row, key in reversed(list(enumerate(keys))) if events.good[row]}

    def event_rows(names: Iterable[str]) -> list[int]:
        return [row_by_key.get(key, -1) for key in name_keys(list(names)).to_pylist()]

    by_name = np.array([*event_rows(frame["event"].cat.categories), -1])[codes_of(frame, "event")]
    by_file = np.array([next((row for row in event_rows(table.names) if row >= 0), -1) for table in tables], int)
    sources = by_name, by_file[games.places.file]
    for source, column in product(sources, event_table.columns):
        values = pd.Series(event_table[column].array.take(source, allow_fill=True))
        if column == "date":
            from_title = np.array([table.date_from_title for table in tables], bool)[games.places.file]
            frame[column] = frame[column].mask(frame[column].isna() | (from_title & values.notna()), values)
        elif column in frame and values.dtype == "category":
            filled = frame[column].astype("str").fillna(values.astype("str"))
            frame[column] = recode(np.arange(len(filled)), filled)
        else:
            frame[column] = frame[column].fillna(values) if column in frame else values
    if len(unused := event_table["event"].iloc[np.setdiff1d(list(row_by_key.values()), sources)]):
        notes.append(msg("The table of events names events that have no games: {names}.", names=list(unused[:10])))


def _refuse_undated(games: Stack) -> None:
    """Mark games without a date as bad, unless no game has one. A tournament report gets a single fault."""
    undated = games.frame["date"].isna().to_numpy()
    if undated.any() and not undated.all():
        report = codes_of(games.frame, "event_file")
        first_of_report = undated & ~pd.Series(report).duplicated().to_numpy() & (report >= 0)
        games.refuse(first_of_report, msg("this event has no date, though others have one. Write its date."))
        games.good &= ~(undated & np.isin(report, report[first_of_report]))
        games.refuse(
            undated,
            msg("there is no date, though other games have one. Write it here, or give the whole event a date."),
        )


def _check_players(players: Stack, awards: Stack) -> None:
    """Mark incomplete rows, repeated awards and conflicting ratings as bad."""
    for stack in (players, awards):
        if len(stack.frame):
            stack.refuse(stack.frame["player"].isna(), msg("there is no name. Write it, or delete the row."))
    if len(awards.frame):
        awards.refuse(awards.frame[["date", "points"]].isna().any(axis=1), msg("an award needs a date and points."))
        files = pd.Series(awards.places.file).groupby([awards.frame[name] for name in ("date", "player", "points")])
        awards.refuse(
            files.transform("min") < awards.places.file,
            msg("an earlier file has this award too. Delete one of the two."),
        )
    frame = players.frame
    if rating_columns := [name for name in ("rating", "elo", "old_rating") if name in frame]:
        keys = [name for name in ("player", "list", "date") if name in frame]
        rated = frame[frame[rating_columns].notna().any(axis=1)].drop_duplicates([*keys, *rating_columns])
        conflicting = frame.index.isin(rated.index[rated.duplicated(keys)])
        first_rows = pd.Series(players.places.row).groupby(codes_of(frame, "player")).transform("first")
        for row in np.flatnonzero(conflicting & players.good).tolist():
            problem = msg(
                "{name} has another rating in row {row}. If this is one player, keep one row. "
                "If they are two, give each an ID or a date of birth.",
                name=frame["player"].iloc[row],
                row=first_rows[row],
            )
            players.refuse_row(row, problem)


def _finalize_games(games: pd.DataFrame) -> pd.DataFrame:
    """Return the games with the columns, types and column order of `History.games`."""
    outcome = games["unplayed"].to_numpy(np.int8)
    games["played"] = outcome == PLAYED
    games["unplayed"] = pd.Categorical.from_codes(outcome, pd.Index(UNPLAYED), validate=False)
    if "round" in games and (names := games["round"].cat.categories).str.fullmatch(r"\d{1,6}").all():
        games["round"] = names.astype("Int64").array.take(codes_of(games, "round"), allow_fill=True)
    rest = [
        name for name in games if name not in _LEADING_COLUMNS and (name != "unplayed" or not games["played"].all())
    ]
    return games[[*_LEADING_COLUMNS, *rest]]


def empty_history() -> History:
    """Return a history with no games and no players."""
    history = read_history(pd.DataFrame(columns=["player1", "player2", "result"]))
    return dataclasses.replace(history, remarks=(), accounts=())


def as_history(source: History | Source) -> History:
    """Return a `History` unchanged, and read anything else with `read_history`."""
    return source if isinstance(source, History) else read_history(source)
