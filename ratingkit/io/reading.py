"""`read_history`: tables gathered, checked, joined and put in order."""

import dataclasses
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import product

import numpy as np
import pandas as pd

from ratingkit.errors import InputError, not_among
from ratingkit.history.cells import recoded
from ratingkit.history.events import SPLITS, codes_of, played_late
from ratingkit.history.model import History
from ratingkit.history.names import name_keys, table_aliases
from ratingkit.history.origins import Account, Origin, fresh
from ratingkit.history.outcomes import BYE, PENDING, PLAYED, UNPLAYED
from ratingkit.io import validation
from ratingkit.io.duplicates import Files, settle_versions
from ratingkit.io.headers import Columns, mapped
from ratingkit.io.people import name_people
from ratingkit.io.sheets import check_games
from ratingkit.io.sources import Loader, Source
from ratingkit.io.stack import Stack, stacked
from ratingkit.io.table import KINDS, BadRows, Table, listed_faults
from ratingkit.text.language import Message, counted, msg

_FIRST = ("date", "event", "player1", "player2", "result", "played")
_NEEDED = {
    "games": {"date": "M", "event": "O", "player1": "O", "player2": "O", "result": "f", "unplayed": "f"},
    "players": {"player": "O"},
    "people": {"player": "O"},
    "awards": {"date": "M", "player": "O", "points": "f"},
    "events": {"event": "O"},
}
"""The columns that the rest of the package counts on."""


def read_history(
    source: Source | None,
    players: Source | None = None,
    awards: Source | None = None,
    events: Source | None = None,
    *,
    encoding: str | None = None,
    columns: Columns | None = None,
    split: str | None = None,
    skip_bad_rows: bool = False,
    day_first: bool | None = None,
    aliases: Mapping[str, str] | None = None,
    replace: Files = False,
    separate: Files = False,
) -> History:
    """Read results from a file, a folder, an approval, pasted text, a DataFrame, or a list of these.

    `columns` maps headers or positions to known columns, and `aliases` maps a name to the one meant.
    Where two files report the same games, `replace` keeps the later one's and `separate` keeps both. Each is true,
    or the names of the later files.

    >>> read_history("white,black,result\\nOrlova,Sokol,1-0")
    <History: 1 game, 2 players>
    """
    if split is not None and split not in SPLITS:
        raise not_among("split", split, SPLITS)
    found = Loader(Origin("", encoding, day_first, skip_bad_rows), mapped(columns))
    for given, kind in ((source, None), (players, "players"), (awards, "awards"), (events, "events")):
        found.add(given, kind)
    found.open_approvals()
    if not found.tables:
        raise InputError(msg("There are no results to read. Give a file of games."), *found.notes)
    check_games(sum(len(table.frame) for table in found.tables if table.kind == "games"))
    of_kind = {kind: [table for table in found.tables if table.kind == kind] for kind in KINDS}
    of_kind["people"] = [
        Table("players", table.place, table.people, origin=table.origin)
        for table in found.tables
        if table.people is not None
    ]
    stacks = {kind: stacked(own, _NEEDED[kind]) for kind, own in of_kind.items()}
    tables = [*found.tables, *of_kind["people"]]
    notes = [*found.notes, *(note for table in tables for note in table.notes)]
    games, aliases = stacks["games"], {**found.record.get("aliases", {}), **(aliases or {})}
    _fill_from_events(games, stacks["events"], of_kind["games"], notes)
    games.drop(~games.good, "skipped")
    pending = (games.frame["unplayed"] == PENDING).to_numpy()
    if pending.any():
        notes.append(counted("{n:,} game is not played yet.", "{n:,} games are not played yet.", pending.sum()))
    games.drop(pending, "pending")
    notes += _byes(games)
    for column in ("list", "event", "category"):
        _merge_spellings([stack.frame for stack in stacks.values() if column in stack.frame], column)
    _refuse_undated(games)
    merged = {**table_aliases(stacks["players"].frame), **aliases}
    validation.refuse_far_dates(games)
    validation.refuse_far_ratings(stacks)
    validation.refuse_crossed_ids(stacks, merged)
    people, teams = name_people(stacks, merged, notes)
    validation.refuse_stand_ins(games)
    _check_players(stacks["players"], stacks["awards"])
    if faults := [fault for table in tables if not table.origin.skip_bad_rows for fault in table.faults]:
        error = BadRows(*listed_faults(faults))
        error.files = tuple({t.origin.name: 0 for t in tables if t.faults and not t.origin.skip_bad_rows})
        raise error
    skipped = listed_faults([fault for table in tables for fault in table.faults])
    notes += [msg("Skipped: {fault}", fault=fault) for fault in skipped]
    for stack in stacks.values():
        stack.drop(~stack.good, "skipped")
    if len(games.tables) > 1 and len(games.frame):
        settle_versions(games, replace, separate, notes)
    games.sort("date")
    _mark_postponed(games)
    return History(
        _finished(games.frame),
        people,
        stacks["players"].frame,
        stacks["awards"].frame,
        teams,
        {kind: stacks[kind].places for kind in ("games", "players", "awards")},
        split or found.record.get("split"),
        tuple(notes),
        tuple(found.files),
        tuple(found.approvals),
        tuple(found.record.get("own_rules", ())),
        aliases,
        accounts=_accounts(found.origins, stacks),
        paths=tuple(found.paths),
    )


def _accounts(origins: list[Origin], stacks: Mapping[str, Stack]) -> tuple[Account, ...]:
    kept, left = defaultdict[Origin, Counter[str]](Counter), defaultdict[Origin, Counter[str]](Counter)
    for kind in KINDS:
        stack = stacks[kind]
        for at, count in enumerate(stack.sizes()):
            kept[stack.tables[at].origin][kind] += count
            left[stack.tables[at].origin]["passed"] += stack.tables[at].passed
            left[stack.tables[at].origin].update({reason: rows[at] for reason, rows in stack.left.items()})
    return tuple(
        Account(
            origin.name,
            ("approval",) if origin.stored else tuple(kept[origin]),
            dict(kept[origin]),
            *(left[origin][reason] for reason in ("skipped", "pending", "replaced", "passed")),
        )
        for origin in origins
    )


def _byes(games: Stack) -> Iterator[Message]:
    counts = np.bincount(games.places.file[games.frame["unplayed"] == BYE])
    for at in np.flatnonzero(counts):
        remark = counted(
            "{n:,} row has one player, and is a bye.", "{n:,} rows have one player, and are byes.", counts[at]
        )
        yield Message("{place}: {remark}", {"place": games.places.files[at], "remark": remark})


def _mark_postponed(games: Stack) -> None:
    """The mark is kept with the games, so that an approval's events stay as they were when it was made."""
    frame = games.frame
    if "round" in frame and frame["date"].notna().all() and (late := played_late(frame) & fresh(games.places)).any():
        frame["played_late"] = late | frame.get("played_late", False)


def _merge_spellings(frames: list[pd.DataFrame], column: str) -> None:
    """Names of a list or an event that differ only as a player's may are one, in their first spelling."""
    names = [frame[column].cat.categories for frame in frames]
    if not sum(map(len, names)):
        return
    every = names[0].append(names[1:])
    same, distinct = pd.factorize(pd.Series(name_keys(every.array), dtype="str"))
    if len(distinct) < len(every):
        first = every[np.unique(same, return_index=True)[1][same]]
        for frame, end, own in zip(frames, np.cumsum([*map(len, names)]), names, strict=True):
            frame[column] = recoded(codes_of(frame, column), [*first[end - len(own) : end], None])


def _fill_from_events(games: Stack, events: Stack, tables: list[Table], notes: list[Message]) -> None:
    """What a game lacks comes from the row that names its event, its sheet or its file."""
    frame, given = games.frame, events.frame
    if not len(given):
        return
    keys = pd.Index(name_keys(given["event"].astype("str").array).to_pandas())
    events.refuse(keys.isna(), msg("there is no name. Write it, or delete the row."))
    events.refuse(keys.duplicated() & ~given.duplicated(), msg("this event has a row already. Keep one."))
    position = {key: row for row, key in reversed(list(enumerate(keys))) if events.good[row]}

    def row_of(names: Iterable[str]) -> list[int]:
        return [position.get(key, -1) for key in name_keys(list(names)).to_pylist()]

    by_name = np.array([*row_of(frame["event"].cat.categories), -1])[codes_of(frame, "event")]
    by_file = np.array([next((row for row in row_of(t.names) if row >= 0), -1) for t in tables], int)
    sources = by_name, by_file[games.places.file]
    for source, column in product(sources, given.columns):
        values = pd.Series(given[column].array.take(source, allow_fill=True))
        if column == "date":
            titled = np.array([table.titled for table in tables], bool)[games.places.file]
            frame[column] = frame[column].mask(frame[column].isna() | (titled & values.notna()), values)
        elif column in frame and values.dtype == "category":
            both = frame[column].astype("str").fillna(values.astype("str"))
            frame[column] = recoded(np.arange(len(both)), both)
        else:
            frame[column] = frame[column].fillna(values) if column in frame else values
    if len(unused := given["event"].iloc[np.setdiff1d(list(position.values()), sources)]):
        notes.append(msg("The events table names events that have no games: {names}.", names=list(unused[:10])))


def _refuse_undated(games: Stack) -> None:
    undated = games.frame["date"].isna().to_numpy()
    if undated.any() and not undated.all():
        report = codes_of(games.frame, "event_file")
        opening = undated & ~pd.Series(report).duplicated().to_numpy() & (report >= 0)
        games.refuse(opening, msg("this event has no date, though others have one. Give it in the events table."))
        games.good &= ~(undated & np.isin(report, report[opening]))
        games.refuse(
            undated, msg("there is no date, though other games have one. Write it, here or in the events table.")
        )


def _check_players(players: Stack, awards: Stack) -> None:
    for stack in (players, awards):
        if len(stack.frame):
            stack.refuse(stack.frame["player"].isna(), msg("there is no name. Write it, or delete the row."))
    if len(awards.frame):
        awards.refuse(awards.frame[["date", "points"]].isna().any(axis=1), msg("an award needs a date and points."))
        files = pd.Series(awards.places.file).groupby([awards.frame[name] for name in ("date", "player", "points")])
        awards.refuse(
            files.transform("min") < awards.places.file, msg("an earlier file has this award too. Give it once.")
        )
    frame = players.frame
    if figures := [name for name in ("rating", "elo", "old_rating") if name in frame]:
        keys = [name for name in ("player", "list", "date") if name in frame]
        rated = frame[frame[figures].notna().any(axis=1)].drop_duplicates([*keys, *figures])
        twice = frame.index.isin(rated.index[rated.duplicated(keys)])
        for code in frame["id"][twice].dropna().unique()[:1000] if "id" in frame else ():
            problem = msg("the id {id} is listed twice, with two ratings. Keep one row.", id=code)
            players.refuse(twice & (frame["id"] == code), problem)
        players.refuse(twice, msg("this player has another rating in an earlier row. Keep one, or give each an id."))


def _finished(games: pd.DataFrame) -> pd.DataFrame:
    outcome = games["unplayed"].to_numpy(np.int8)
    games["played"] = outcome == PLAYED
    games["unplayed"] = pd.Categorical.from_codes(outcome, pd.Index(UNPLAYED), validate=False)
    if "round" in games and (names := games["round"].cat.categories).str.fullmatch(r"\d{1,6}").all():
        games["round"] = names.astype("Int64").array.take(codes_of(games, "round"), allow_fill=True)
    rest = [name for name in games if name not in _FIRST and (name != "unplayed" or not games["played"].all())]
    return games[[*_FIRST, *rest]]


def empty_history() -> History:
    """A history with no games and no players."""
    nothing = read_history(pd.DataFrame(columns=["player1", "player2", "result"]))
    return dataclasses.replace(nothing, remarks=(), accounts=())


def as_history(given: History | Source) -> History:
    """A History as it is, and anything else read."""
    return given if isinstance(given, History) else read_history(given)
