"""The same report in two files: an error, unless the newer is to replace the older or to stand beside it."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from ratingkit.days import day_date, day_numbers
from ratingkit.errors import InputError
from ratingkit.history.cells import Positions, Texts, recoded
from ratingkit.history.differences import compare_games
from ratingkit.history.events import codes_of, find_events, numbered, round_numbers, rows_by
from ratingkit.history.time_controls import speed_of
from ratingkit.io.stack import Stack
from ratingkit.io.vocabulary import list_in
from ratingkit.kernel import Flags
from ratingkit.text.language import Message, first_few, msg, word

Files = bool | Collection[str]
"""All files, or the names of some."""


class SameEventTwice(InputError):
    """Two files that are versions of one report."""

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
    pair: int
    day: int
    round: int
    outcome: int


@dataclass(eq=False)
class Report:
    """What one table has of one event, or of one day's games with no event. `games` leaves out the byes."""

    table: int
    name: str
    listed: str
    speed: str
    """The chess list that its time control or its name suggests."""
    rows: Positions
    games: list[GameKey]
    first: int
    last: int

    def between(self, first: int, last: int) -> list[GameKey]:
        return [game for game in self.games if first <= game.day <= last]


class ReportMatch(NamedTuple):
    old: Report
    new: Report
    whole: bool
    """False where an event only runs on from one file into the next, and both have the days between."""


def settle_versions(stack: Stack, replace: Files, separate: Files, notes: list[Message]) -> None:
    """Compare each table's reports with the earlier tables', and drop or set apart what is there twice."""
    versions = _Versions(stack, notes)
    for older, newer, matches in versions.matches():
        names = {stack.places.origins[newer].name, stack.tables[newer].file}
        if _among(names, separate) or (separate is True and not _among(names, replace)):
            versions.set_apart(matches)
        else:
            versions.replace(older, newer, matches, allowed=replace is True or _among(names, replace))
    if versions.dropped.any():
        stack.drop(versions.dropped, "replaced")


def _among(names: set[str], files: Files) -> bool:
    return not isinstance(files, bool) and not names.isdisjoint([files] if isinstance(files, str) else files or ())


class _Versions:
    def __init__(self, stack: Stack, notes: list[Message]) -> None:
        self.stack, self.games, self.notes = stack, stack.frame, notes
        self.table = stack.places.file
        self.dated = bool(self.games["date"].notna().all())
        self.days = day_numbers(self.games["date"]) if self.dated else np.zeros(len(self.games), np.int32)
        self.dropped = np.zeros(len(self.games), bool)

    def matches(self) -> Iterator[tuple[int, int, list[ReportMatch]]]:
        """Each pair of tables that share a report, the older first, with what they share."""
        earlier: dict[tuple[int, int, int], list[Report]] = defaultdict(list)
        for newer, reports in self._reports().items():
            found: dict[int, list[ReportMatch]] = defaultdict(list)
            keys = {report: _keys(report) for report in reports}
            for new in reports:
                for old in dict.fromkeys(old for key in keys[new] for old in earlier.get(key, ())):
                    if old.first <= new.last and new.first <= old.last and (match := self._match(old, new)):
                        found[old.table].append(match)
            yield from ((older, newer, found[older]) for older in sorted(found))
            gone = {match.old for own in found.values() for match in own if self.dropped[match.old.rows].all()}
            for report in reports:
                for key in keys[report]:
                    earlier[key] = [*(old for old in earlier[key] if old not in gone), report]

    def _reports(self) -> dict[int, list[Report]]:
        """By table, the reports with a pairing that another table may have too."""
        spans = pd.Series(self.days).groupby(self.table).agg(["min", "max"]).sort_values("min")
        if (spans["min"].to_numpy()[1:] > spans["max"].cummax().to_numpy()[:-1]).all():
            return {}
        games = self.games
        first, second, rounds = codes_of(games, "player1"), codes_of(games, "player2"), round_numbers(games)
        pair = numbered(np.minimum(first, second), np.maximum(first, second))
        suspect = self._in_two_tables(numbered(pair, self.days))
        suspect |= self._in_two_tables(numbered(pair, rounds)) & (rounds != 0)
        suspect &= second >= 0
        if not suspect.any():
            return {}
        order = np.argsort(self.days, kind="stable")
        events = find_events(games.iloc[order], self.days[order], rounds[order], None, self.table[order]).of_row
        outcome = [np.where(first < second, games["result"], 1 - games["result"])]
        if "score1" in games and "score2" in games:
            outcome += [np.fmax(games["score1"], games["score2"]), np.fmin(games["score1"], games["score2"])]
        facts = np.stack([pair, self.days, rounds, numbered(*(pd.factorize(own)[0] for own in outcome))], axis=1)
        words = {name: self._words(name) for name in ("event", "list", "time_control")}
        grouped, starts = rows_by(events, int(events.max()) + 1)
        reports = defaultdict(list)
        for event in np.unique(events[suspect[order]]):
            rows = order[grouped[starts[event] : starts[event + 1]]]
            table, (name, listed, control) = int(self.table[rows[0]]), (own[rows[0]] for own in words.values())
            speed = list_in(listed) or speed_of(control) or list_in(name or self.stack.tables[table].file)
            played = list(map(GameKey._make, facts[rows[second[rows] >= 0]].tolist()))
            span = self.days[rows[[0, -1]]].tolist()
            reports[table].append(Report(table, name, listed.removeprefix("standard"), speed, rows, played, *span))
        return dict(sorted(reports.items()))

    def _words(self, column: str) -> Texts:
        names = self.games[column].cat.categories if column in self.games else ()
        return np.array([*names, ""], object)[codes_of(self.games, column)]

    def _in_two_tables(self, key: Positions) -> Flags:
        some = np.zeros(len(key), np.int32)
        some[key] = self.table
        return np.asarray(np.bincount(key, some[key] != self.table)[key] > 0)

    def _match(self, old: Report, new: Report) -> ReportMatch | None:
        same_name = old.name == new.name
        list_added = same_name and old.name and not (old.listed and new.listed)
        if (old.listed != new.listed and not list_added) or len({old.speed, new.speed} - {""}) > 1:
            return None
        if not self.dated:
            if same_name:
                return ReportMatch(old, new, True) if _alike(old.games, new.games, exactly=not old.name) else None
            if _alike(old.games, new.games, exactly=True, renamed=True):
                remark = msg(
                    "{old} and {new} have mostly the same games under different events. "
                    "Both are counted: if they are one event, give one.",
                    old=self.stack.places.files[old.table],
                    new=self.stack.places.files[new.table],
                )
                self.notes += [remark] * (remark not in self.notes[-5:])
            return None
        both = max(old.first, new.first), min(old.last, new.last)
        if old.name and new.name and _alike(old.games, new.games, renamed=not same_name):
            return ReportMatch(old, new, True)
        if (same_name or not (old.name and new.name)) and _alike(
            old.between(*both), new.between(*both), renamed=not same_name
        ):
            return ReportMatch(old, new, False)
        return None

    def set_apart(self, matches: list[ReportMatch]) -> None:
        """Keep a report of the same name from joining the older one as one event."""
        files = self._words("event_file")
        for old, new, _ in matches:
            if new.name and new.name == old.name:
                files[new.rows] = f"{self.stack.tables[new.table].file} ({new.table + 1})"
        if any(files):
            self.games["event_file"] = recoded(np.arange(len(files)), [file or None for file in files])

    def replace(self, older: int, newer: int, matches: list[ReportMatch], *, allowed: bool) -> None:
        parts = list(self._replaced(older, newer, matches))
        old, new = (np.unique(np.concatenate(rows)) for rows in zip(*parts, strict=True))
        short = next(((len(own), len(lost)) for lost, own in parts if 2 * len(own) < len(lost)), None)
        labels = dict.fromkeys(
            match.old.name or match.new.name or (word(day_date(match.old.first)) if self.dated else "…")
            for match in matches
        )
        places, origins = self.stack.places.files, self.stack.places.origins
        names = {"event": first_few(list(labels), 5), "old": places[older], "new": places[newer]}
        differences = compare_games(*(self.games.iloc[rows].drop(columns="event") for rows in (old, new)))
        if allowed and not short:
            self.notes += [msg('"{event}" in {old} was replaced by {new}.', **names), *differences.remarks]
            self.dropped[old] = True
            return
        if short and allowed:
            problem = msg(
                '{new} has under half of the games of "{event}" in {old} that it would replace: {own:,} for {lost:,}. '
                "Give the whole corrected report, or correct the games in the older file.",
                own=short[0],
                lost=short[1],
                **names,
            )
        else:
            problem = msg(
                '{old} and {new} both report "{event}". '
                "Let the newer replace the older, or keep them separate if they are different games.",
                **names,
            )
        error = SameEventTwice(problem)
        error.older, error.newer, error.events = origins[older].name, origins[newer].name, tuple(labels)
        of_older = np.array([origin is origins[older] for origin in origins])[self.table] & ~self.dropped
        error.whole, error.too_few = int(of_older.sum()) == len(old), short is not None
        shown = [name for name in ("date", "event", "round", "player1", "player2", "result") if name in self.games]
        sides = {older: (differences.before, differences.dropped), newer: (differences.changed, differences.added)}
        error.differences = pd.concat(
            [
                self.games.loc[rows.index, shown].assign(file=str(places[table]))
                for table, own in sides.items()
                for rows in own
            ],
            ignore_index=True,
        )
        raise error

    def _replaced(self, older: int, newer: int, matches: list[ReportMatch]) -> Iterator[tuple[Positions, Positions]]:
        """The rows that would go, each time with those that come in their place."""
        by_event: dict[Report | None, list[ReportMatch]] = defaultdict(list)
        for match in matches:
            by_event[match.old if match.old.name else None].append(match)
        unnamed, lists = codes_of(self.games, "event") < 0, codes_of(self.games, "list")
        old: Positions
        for event, own in by_event.items():
            new = np.unique(np.concatenate([match.new.rows for match in own]))
            if event is None and unnamed[new].any():
                new = np.union1d(new, np.flatnonzero(unnamed & (self.table == newer)))
            if event is None:
                covered = np.r_[lists[new], [lists[match.old.rows[0]] for match in own]]
                old = np.flatnonzero(unnamed & (self.table == older) & np.isin(lists, covered))
            else:
                old = event.rows
            if not any(match.whole for match in own):
                old = old[(self.days[old] >= self.days[new].min()) & (self.days[old] <= self.days[new].max())]
            yield old[~self.dropped[old]], new


def _keys(report: Report) -> set[tuple[int, int, int]]:
    by_day = {(game.pair, game.day, 0) for game in report.games}
    return by_day | {(game.pair, 0, game.round) for game in report.games if game.round}


def _alike(old: list[GameKey], new: list[GameKey], *, renamed: bool = False, exactly: bool = False) -> bool:
    """Whether two reports share most of the smaller one's games, and if `renamed` half of the larger one's."""
    by_round = any(game.round for game in old) and any(game.round for game in new)

    def key(game: GameKey) -> tuple[int, int, int, int]:
        turn = game.round if by_round else 0
        return game.pair, turn, 0 if turn else game.day, game.outcome if exactly else 0

    shared = (Counter(map(key, old)) & Counter(map(key, new))).total()
    smaller, larger = sorted((len(old), len(new)))
    return 2 * shared > smaller and (not renamed or 2 * shared >= larger)
