"""Detect one report in two files: an error, unless the user chose to replace the older or to keep both."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from ratingkit.days import day_date, day_numbers
from ratingkit.errors import InputError
from ratingkit.history.cells import Positions, Texts, recode
from ratingkit.history.differences import compare_games
from ratingkit.history.events import codes_of, find_events, group_ids, group_rows, round_numbers
from ratingkit.history.time_controls import speed_of
from ratingkit.io.stack import Stack
from ratingkit.io.vocabulary import list_in_title
from ratingkit.kernel import Flags
from ratingkit.text.language import Message, first_few, format_argument, msg

Files = bool | Collection[str]
"""True for all files, or the names of some."""


class DuplicateEventError(InputError):
    """An error for two files that are versions of one report."""

    older: str = ""
    newer: str = ""
    events: tuple[str, ...] = ()
    """The older file's events that were matched. Rows with no event are named by their day."""
    whole: bool = False
    """Whether replacing would leave none of the older file's games."""
    too_few: bool = False
    """Whether the newer has under half of the games that it would replace, so that it cannot."""
    differences: pd.DataFrame
    """The rows that only one of the two has."""


class GameKey(NamedTuple):
    """The integer codes by which games are compared across files."""

    pair: int
    day: int
    round: int
    outcome: int


@dataclass(eq=False)
class Report:
    """One table's rows for one event, or for one day's games with no event.

    `games` leaves out the byes. `first` and `last` are day numbers.
    """

    table: int
    name: str
    list_name: str
    speed: str
    """The chess list that its time control or its name suggests."""
    rows: Positions
    games: list[GameKey]
    first: int
    last: int

    def games_between(self, first: int, last: int) -> list[GameKey]:
        return [game for game in self.games if first <= game.day <= last]


class ReportMatch(NamedTuple):
    """Two reports that share their games."""

    old: Report
    new: Report
    whole: bool
    """False if the event only continues from one file into the next, and the two overlap on some days."""


def resolve_duplicates(stack: Stack, replace: Files, separate: Files, notes: list[Message]) -> None:
    """Find reports that repeat an earlier table's, and replace or separate them as the user chose.

    Raise `DuplicateEventError` if the user chose neither.
    """
    resolver = _DuplicateResolver(stack, notes)
    for older, newer, matches in resolver.matches():
        names = {stack.places.origins[newer].name, stack.tables[newer].file}
        if _lists_any(names, separate) or (separate is True and not _lists_any(names, replace)):
            resolver.separate(matches)
        else:
            resolver.replace(older, newer, matches, allowed=replace is True or _lists_any(names, replace))
    if resolver.dropped.any():
        stack.drop(resolver.dropped, "replaced")


def _lists_any(names: set[str], files: Files) -> bool:
    """Whether `files` lists any of these names. True and False list none."""
    return not isinstance(files, bool) and not names.isdisjoint([files] if isinstance(files, str) else files or ())


class _DuplicateResolver:
    """Finds the reports that tables share, and tracks the rows that newer versions replace."""

    def __init__(self, stack: Stack, notes: list[Message]) -> None:
        self.stack = stack
        self.games = stack.frame
        self.notes = notes
        self.table = stack.places.file
        self.dated = bool(self.games["date"].notna().all())
        self.days = day_numbers(self.games["date"]) if self.dated else np.zeros(len(self.games), np.int32)
        self.dropped = np.zeros(len(self.games), bool)

    def matches(self) -> Iterator[tuple[int, int, list[ReportMatch]]]:
        """Yield each pair of tables that share a report, the older first, with the matching reports."""
        earlier: dict[tuple[int, int, int], list[Report]] = defaultdict(list)
        for newer, reports in self._reports().items():
            by_table: dict[int, list[ReportMatch]] = defaultdict(list)
            keys = {report: _lookup_keys(report) for report in reports}
            for new in reports:
                for old in dict.fromkeys(old for key in keys[new] for old in earlier.get(key, ())):
                    if old.first <= new.last and new.first <= old.last and (match := self._match(old, new)):
                        by_table[old.table].append(match)
            yield from ((older, newer, by_table[older]) for older in sorted(by_table))
            replaced = {
                match.old for matches in by_table.values() for match in matches if self.dropped[match.old.rows].all()
            }
            for report in reports:
                for key in keys[report]:
                    earlier[key] = [*(old for old in earlier[key] if old not in replaced), report]

    def _reports(self) -> dict[int, list[Report]]:
        """Return, by table, the reports with a pairing that another table may also have."""
        spans = pd.Series(self.days).groupby(self.table).agg(["min", "max"]).sort_values("min")
        if (spans["min"].to_numpy()[1:] > spans["max"].cummax().to_numpy()[:-1]).all():
            return {}
        games = self.games
        first, second = codes_of(games, "player1"), codes_of(games, "player2")
        rounds = round_numbers(games)
        pair = group_ids(np.minimum(first, second), np.maximum(first, second))
        shared = self._in_two_tables(group_ids(pair, self.days))
        shared |= self._in_two_tables(group_ids(pair, rounds)) & (rounds != 0)
        shared &= second >= 0
        if not shared.any():
            return {}
        order = np.argsort(self.days, kind="stable")
        events = find_events(games.iloc[order], self.days[order], rounds[order], None, self.table[order]).of_row
        outcome = [np.where(first < second, games["result"], 1 - games["result"])]
        if "score1" in games and "score2" in games:
            outcome += [np.fmax(games["score1"], games["score2"]), np.fmin(games["score1"], games["score2"])]
        game_keys = np.stack(
            [pair, self.days, rounds, group_ids(*(pd.factorize(values)[0] for values in outcome))], axis=1
        )
        texts = {name: self._texts(name) for name in ("event", "list", "time_control")}
        grouped, starts = group_rows(events, int(events.max()) + 1)
        reports = defaultdict(list)
        for event in np.unique(events[shared[order]]):
            rows = order[grouped[starts[event] : starts[event + 1]]]
            table = int(self.table[rows[0]])
            name, list_name, control = (column[rows[0]] for column in texts.values())
            speed = (
                list_in_title(list_name) or speed_of(control) or list_in_title(name or self.stack.tables[table].file)
            )
            played = list(map(GameKey._make, game_keys[rows[second[rows] >= 0]].tolist()))
            span = self.days[rows[[0, -1]]].tolist()
            reports[table].append(Report(table, name, list_name.removeprefix("standard"), speed, rows, played, *span))
        return dict(sorted(reports.items()))

    def _texts(self, column: str) -> Texts:
        """Return a categorical column as an array of texts, with "" for missing values."""
        names = self.games[column].cat.categories if column in self.games else ()
        return np.array([*names, ""], object)[codes_of(self.games, column)]

    def _in_two_tables(self, key: Positions) -> Flags:
        """Return a mask of the rows whose key occurs in more than one table."""
        table_by_key = np.zeros(len(key), np.int32)
        table_by_key[key] = self.table
        return np.asarray(np.bincount(key, table_by_key[key] != self.table)[key] > 0)

    def _match(self, old: Report, new: Report) -> ReportMatch | None:
        """Return the match if two reports are versions of each other, or else None."""
        same_name = old.name == new.name
        list_added = same_name and old.name and not (old.list_name and new.list_name)
        if (old.list_name != new.list_name and not list_added) or len({old.speed, new.speed} - {""}) > 1:
            return None
        if not self.dated:
            if same_name:
                return (
                    ReportMatch(old, new, True)
                    if _share_most_games(old.games, new.games, same_results=not old.name)
                    else None
                )
            if _share_most_games(old.games, new.games, same_results=True, renamed=True):
                remark = msg(
                    "{old} and {new} have mostly the same games, under different event names. Both are counted. "
                    "If they are one event, remove one of the files.",
                    old=self.stack.places.files[old.table],
                    new=self.stack.places.files[new.table],
                )
                self.notes += [remark] * (remark not in self.notes[-5:])
            return None
        overlap = max(old.first, new.first), min(old.last, new.last)
        if old.name and new.name and _share_most_games(old.games, new.games, renamed=not same_name):
            return ReportMatch(old, new, True)
        if (same_name or not (old.name and new.name)) and _share_most_games(
            old.games_between(*overlap), new.games_between(*overlap), renamed=not same_name
        ):
            return ReportMatch(old, new, False)
        return None

    def separate(self, matches: list[ReportMatch]) -> None:
        """Tag each newer report that has the older one's name, so that the two stay separate events."""
        files = self._texts("event_file")
        for old, new, _ in matches:
            if new.name and new.name == old.name:
                files[new.rows] = f"{self.stack.tables[new.table].file} ({new.table + 1})"
        if any(files):
            self.games["event_file"] = recode(np.arange(len(files)), [file or None for file in files])

    def replace(self, older: int, newer: int, matches: list[ReportMatch], *, allowed: bool) -> None:
        """Mark the older table's matched rows as dropped.

        Raise `DuplicateEventError` if that is not `allowed`, or if the newer table has under half of the games.
        """
        parts = list(self._replacements(older, newer, matches))
        old, new = (np.unique(np.concatenate(rows)) for rows in zip(*parts, strict=True))
        too_few = next(((len(added), len(lost)) for lost, added in parts if 2 * len(added) < len(lost)), None)
        labels = dict.fromkeys(
            match.old.name or match.new.name or (format_argument(day_date(match.old.first)) if self.dated else "…")
            for match in matches
        )
        places, origins = self.stack.places.files, self.stack.places.origins
        names = {"event": first_few(list(labels), 5), "old": places[older], "new": places[newer]}
        differences = compare_games(*(self.games.iloc[rows].drop(columns="event") for rows in (old, new)))
        if allowed and not too_few:
            self.notes += [msg('"{event}" in {old} was replaced by {new}.', **names), *differences.remarks]
            self.dropped[old] = True
            return
        if too_few and allowed:
            problem = msg(
                '{new} would replace "{event}" in {old}, but it has under half as many games: {own:,} in place of '
                "{lost:,}. Add the whole corrected report, or correct the games in the older file.",
                own=too_few[0],
                lost=too_few[1],
                **names,
            )
        else:
            problem = msg(
                '{old} and {new} both report "{event}". '
                "Let the newer replace the older, or keep them separate if they are different games.",
                **names,
            )
        error = DuplicateEventError(problem)
        error.older, error.newer = origins[older].name, origins[newer].name
        error.events = tuple(labels)
        in_older_file = np.array([origin is origins[older] for origin in origins])[self.table] & ~self.dropped
        error.whole = int(in_older_file.sum()) == len(old)
        error.too_few = too_few is not None
        columns = [name for name in ("date", "event", "round", "player1", "player2", "result") if name in self.games]
        sides = {older: (differences.before, differences.dropped), newer: (differences.changed, differences.added)}
        error.differences = pd.concat(
            [
                self.games.loc[rows.index, columns].assign(file=str(places[table]))
                for table, frames in sides.items()
                for rows in frames
            ],
            ignore_index=True,
        )
        raise error

    def _replacements(
        self, older: int, newer: int, matches: list[ReportMatch]
    ) -> Iterator[tuple[Positions, Positions]]:
        """Yield, for each matched event, the rows to drop and the rows that replace them."""
        by_event: dict[Report | None, list[ReportMatch]] = defaultdict(list)
        for match in matches:
            by_event[match.old if match.old.name else None].append(match)
        unnamed = codes_of(self.games, "event") < 0
        lists = codes_of(self.games, "list")
        old: Positions
        for event, event_matches in by_event.items():
            new = np.unique(np.concatenate([match.new.rows for match in event_matches]))
            if event is None and unnamed[new].any():
                new = np.union1d(new, np.flatnonzero(unnamed & (self.table == newer)))
            if event is None:
                covered = np.r_[lists[new], [lists[match.old.rows[0]] for match in event_matches]]
                old = np.flatnonzero(unnamed & (self.table == older) & np.isin(lists, covered))
            else:
                old = event.rows
            if not any(match.whole for match in event_matches):
                old = old[(self.days[old] >= self.days[new].min()) & (self.days[old] <= self.days[new].max())]
            yield old[~self.dropped[old]], new


def _lookup_keys(report: Report) -> set[tuple[int, int, int]]:
    """Return the keys under which a report is indexed: each pairing with its day, and with its round."""
    by_day = {(game.pair, game.day, 0) for game in report.games}
    return by_day | {(game.pair, 0, game.round) for game in report.games if game.round}


def _share_most_games(
    old: list[GameKey], new: list[GameKey], *, renamed: bool = False, same_results: bool = False
) -> bool:
    """Whether two reports share most of the smaller one's games, and if `renamed` half of the larger one's.

    With `same_results`, a game is shared only if its result agrees too.
    """
    by_round = any(game.round for game in old) and any(game.round for game in new)

    def key(game: GameKey) -> tuple[int, int, int, int]:
        round_number = game.round if by_round else 0
        return game.pair, round_number, 0 if round_number else game.day, game.outcome if same_results else 0

    shared = (Counter(map(key, old)) & Counter(map(key, new))).total()
    smaller, larger = sorted((len(old), len(new)))
    return 2 * shared > smaller and (not renamed or 2 * shared >= larger)
