"""The textbook rating, with the keys from which a commission builds its own. `fshr` is built on it."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from ratingkit import formulas
from ratingkit.engine import journal as lines
from ratingkit.engine.compiled import Compiled, band, expectation, in_force
from ratingkit.engine.engine import Engine
from ratingkit.engine.groups import OPEN, Agenda, Groups, by_calendar, event_agenda, grouped, refuse_unclear
from ratingkit.engine.journal import Journal, Place, mark, move, place_of, record, settle, silenced
from ratingkit.engine.lists import refuse_match_scores
from ratingkit.engine.schedule import Pairings, figures_of, member, side_of, side_size, without_teams
from ratingkit.engine.sides import or_printed, pay_share, side_rating
from ratingkit.history.events import codes_of, numbered
from ratingkit.history.results import PLAYED
from ratingkit.kernel import Flags, Floats, Ints, Rules, kernel, loop, plain
from ratingkit.text.language import Message, msg

SHARE, LOG = 1, 2


class Game(NamedTuple):
    """One side's working."""

    own: float
    opponent: float
    advantage: float
    gap: float
    expected: float
    score: float
    k: float
    factor: float
    members: float


class Sheet(NamedTuple):
    """What else is known of each row. A column that no rule reads has no length."""

    neutral: Flags
    score1: Floats
    score2: Floats
    season: Ints
    too_fast: Flags


class State(NamedTuple):
    rating: Floats
    games: Floats
    season: Ints
    season_row: Ints
    decided: Flags


class Periods(NamedTuple):
    """The opening rating and games of each entry; and of each seat, while its group closes."""

    groups: Groups
    first_day: Ints
    last_day: Ints
    opening: Any
    used: Floats
    experience: Floats
    total: Floats


@kernel
def k_factor(book: Compiled, rules: Rules, rating: float, games: float) -> float:
    """A new player's K, or else that of the rating's band, or else everybody's."""
    if not np.isnan(rules.k_new) and games < rules.new_games:
        return float(rules.k_new * rules.k_scale)
    return float((rules.k if np.isnan(rules.k_bands) else band(book, rules.k_bands, rating)) * rules.k_scale)


@kernel
def _side_k(
    book: Compiled, rules: Rules, pairings: Pairings, side: int, used: float, rating: Floats, games: Floats
) -> float:
    if side >= 0:
        return k_factor(book, rules, used, games[side])
    total = 0.0
    for position in range(side_size(pairings, side)):
        seat = member(pairings, side, position)
        total += k_factor(book, rules, rating[seat], games[seat])
    return total / side_size(pairings, side)


@kernel
def play(
    book: Compiled, rules: Rules, pairings: Pairings, sheet: Sheet, row: int, rating: Floats, games: Floats
) -> tuple[Game, Game]:
    """Both sides' working for one game, from these ratings and counts of games."""
    first, second = side_of(pairings, pairings.first, row), side_of(pairings, pairings.second, row)
    own = or_printed(rules, pairings.printed1, row, side_rating(rules, pairings, first, rating))
    other = or_printed(rules, pairings.printed2, row, side_rating(rules, pairings, second, rating))
    advantage = 0.0 if len(sheet.neutral) and sheet.neutral[row] else rules.advantage
    gap = formulas.capped(own - other + advantage, rules.cap)
    expected = expectation(book, rules, rules.expectation, gap)
    score, factor = pairings.result[row], 1.0
    if rules.margin == SHARE:
        score = formulas.score_share(sheet.score1[row], sheet.score2[row])
    elif rules.margin == LOG:
        margin = sheet.score1[row] - sheet.score2[row]
        factor = formulas.margin_factor(margin, gap if margin > 0 else -gap, rules.margin_base, rules.margin_slope)
    k1 = _side_k(book, rules, pairings, first, own, rating, games)
    k2 = _side_k(book, rules, pairings, second, other, rating, games)
    return (
        Game(own, other, advantage, gap, expected, score, k1, factor, float(side_size(pairings, first))),
        Game(other, own, -advantage, -gap, 1 - expected, 1 - score, k2, factor, float(side_size(pairings, second))),
    )


@kernel
def _is_rated(pairings: Pairings, sheet: Sheet, journal: Journal, row: int) -> bool:
    if pairings.outcome[row] != PLAYED or (len(sheet.too_fast) and sheet.too_fast[row]):
        mark(journal, row, lines.TOO_FAST if pairings.outcome[row] == PLAYED else lines.UNPLAYED, np.nan)
        return False
    return True


@kernel
def _turn_season(
    rules: Rules, pairings: Pairings, sheet: Sheet, state: State, journal: Journal, place: Place, since: int
) -> None:
    """Move the players of a game that opens a new season for them toward the mean.

    Only those whose last game came before the row `since` are looked at.
    """
    row = place.row
    for side in (pairings.first[row], pairings.second[row]):
        for position in range(side_size(pairings, side) if pairings.outcome[row] == PLAYED else 0):
            seat = member(pairings, side, position)
            if state.season_row[seat] < since:
                turned = state.season_row[seat] >= 0 and state.season[seat] != sheet.season[row]
                if turned and rules.season_return and not state.decided[seat]:
                    mean = rules.start if np.isnan(rules.season_mean) else rules.season_mean
                    change = formulas.round_by(rules.season_return * (mean - state.rating[seat]), rules.rounding)
                    move(journal, place, seat, lines.SEASON, state.rating, state.rating[seat] + change)
                state.season[seat], state.season_row[seat], state.decided[seat] = sheet.season[row], row, False


@kernel
def _hold_floor(rules: Rules, state: State, journal: Journal, place: Place, seat: int) -> None:
    if state.rating[seat] < rules.floor:
        move(journal, place, seat, lines.FLOOR, state.rating, rules.floor)


@kernel
def _pay_side(
    rules: Rules, pairings: Pairings, state: State, journal: Journal, place: Place, side: int, game: Game
) -> None:
    change = formulas.elo_change(game.k * game.factor, game.score, game.expected)
    size = side_size(pairings, side)
    for position in range(size):
        seat = member(pairings, side, position)
        pay_share(journal, place, rules, seat, state.rating, state.games, change, size, position, game)
        _hold_floor(rules, state, journal, place, seat)


@kernel
def _rate_game(
    book: Compiled, rules: Rules, pairings: Pairings, sheet: Sheet, state: State, journal: Journal, row: int
) -> None:
    if _is_rated(pairings, sheet, journal, row):
        place = place_of(pairings.day[row], row, rules)
        if len(sheet.season):
            _turn_season(rules, pairings, sheet, state, journal, place, row)
        first, second = play(book, rules, pairings, sheet, row, state.rating, state.games)
        mark(journal, row, lines.RATED, first.expected)
        _pay_side(rules, pairings, state, journal, place, side_of(pairings, pairings.first, row), first)
        _pay_side(rules, pairings, state, journal, place, side_of(pairings, pairings.second, row), second)


@loop
def _game_by_game(
    book: Compiled, pairings: Pairings, sheet: Sheet, state: State, journal: Journal, start: int, end: int
) -> None:
    if len(journal.wanted) or len(journal.status) or len(pairings.team_seats) or len(sheet.season):
        for row in range(start, end):
            _rate_game(book, in_force(book, pairings.day[row]), pairings, sheet, state, journal, row)
        return
    # The same rules again. Told that there is nothing to write and no team, the compiler drops half the work.
    singles, silent = without_teams(pairings), silenced(journal)
    seasonless = Sheet(sheet.neutral, sheet.score1, sheet.score2, sheet.season[:0], sheet.too_fast)
    for row in range(max(start, 0), end):
        _rate_game(book, in_force(book, pairings.day[row]), singles, seasonless, state, silent, row)


@kernel
def _add_side(
    pairings: Pairings, state: State, periods: Periods, journal: Journal, place: Place, side: int, game: Game
) -> None:
    change = formulas.elo_change(game.k * game.factor, game.score, game.expected) / game.members
    for position in range(side_size(pairings, side)):
        seat = member(pairings, side, position)
        record(journal, place, seat, lines.GAME, change, game)
        periods.total[seat] += change
        state.games[seat] += 1


@loop
def _period_by_period(
    book: Compiled, pairings: Pairings, sheet: Sheet, state: State, journal: Journal,
    periods: Periods, agenda: Agenda, start: int, end: int, on: int,
) -> None:  # fmt: skip
    groups = periods.groups
    for at in range(start, end):
        group = agenda.item[at]
        if periods.last_day[group] > on:
            continue
        rules = in_force(book, periods.first_day[group])
        rows = range(groups.row_starts[group], groups.row_starts[group + 1])
        entries = range(groups.entry_starts[group], groups.entry_starts[group + 1])
        day = agenda.moment[at] // 2
        for position in rows if len(sheet.season) else range(rows.start, rows.start):
            row = groups.rows[position]
            since = groups.first_row[group] if agenda.action[at] == OPEN else row
            _turn_season(rules, pairings, sheet, state, journal, place_of(day, row, rules), since)
        if agenda.action[at] == OPEN:
            for entry in entries:
                seat = groups.seats[entry]
                periods.opening[entry, 0], periods.opening[entry, 1] = state.rating[seat], state.games[seat]
            continue
        for entry in entries:
            seat = groups.seats[entry]
            periods.used[seat], periods.experience[seat] = periods.opening[entry, 0], periods.opening[entry, 1]
            periods.total[seat], periods.opening[entry, 1] = 0.0, state.games[seat]
        for position in rows:
            row = groups.rows[position]
            if _is_rated(pairings, sheet, journal, row):
                first, second = play(book, rules, pairings, sheet, row, periods.used, periods.experience)
                mark(journal, row, lines.RATED, first.expected)
                _add_side(pairings, state, periods, journal, place_of(day, row, rules), pairings.first[row], first)
                _add_side(pairings, state, periods, journal, place_of(day, row, rules), pairings.second[row], second)
        place = place_of(day, groups.last_row[group], rules)
        for entry in entries:
            seat = groups.seats[entry]
            if state.games[seat] > periods.opening[entry, 1]:
                settle(journal, place, seat, state.rating, periods.total[seat], rules.rounding)
                _hold_floor(rules, state, journal, place, seat)


class Elo(Engine):
    rates_teams = True

    def prepare(self) -> None:
        editions, seats = self.compiled.editions, len(self.schedule)
        self.seasoned = float(np.max(editions["new_games"] * ~np.isnan(editions["k_new"])))
        uncounted = ~np.isnan(self.brought) & np.isnan(self.schedule.given("games"))
        self._establish(np.flatnonzero(uncounted | (self.schedule.given("established") == 1)))
        unseen = np.full((2, seats), -1, np.int32)
        self.state = State(self.rating, self.games, unseen[0], unseen[1], np.zeros(seats, bool))
        self.sheet = self._sheet()
        self.period = self.book["period"]
        if self.period != "game":
            groups, first, last, self.agenda = self.kept(self.period, self._periods)
            opening = np.empty((len(groups.seats), 2))
            self.periods = Periods(groups, first, last, opening, *np.zeros((3, seats)))

    def advance(self, moment: int) -> None:
        shared = self.compiled, self.pairings, self.sheet, self.state, self.journal
        if self.period == "game":
            _game_by_game(*shared, *self.stretch(self.rows_until(moment)))
        else:
            _period_by_period(*shared, self.periods, self.agenda, *self.stretch(self.agenda.until(moment)), self.on)

    def last_day(self) -> int:
        return super().last_day() if self.period == "game" else int(self.periods.last_day.max())

    def on_decision(self, day: int, seats: Any, listed: Any) -> None:
        self.state.decided[seats] = True
        self._establish(seats[self.schedule.first_day[seats] >= day])

    def columns(self) -> dict[str, Any]:
        return {"established": self.games >= self.seasoned} if self.seasoned else {}

    def _establish(self, seats: Any) -> None:
        lacking = np.maximum(self.seasoned - self.games[seats], 0)
        self.games[seats] += lacking
        self.assumed[seats] += lacking

    def closing_remarks(self) -> Iterator[Message]:
        yield from super().closing_remarks()
        if self.period != "game":
            yield from self.unfinished(self.pairings.day[self.periods.groups.first_row], self.periods.last_day)

    def _sheet(self) -> Sheet:
        history, games, editions = self.history, self.history.games, self.compiled.editions
        score1 = score2 = np.zeros(0)
        if editions["margin"].any():
            score1, score2 = figures_of(games, "score1"), figures_of(games, "score2")
            margin = (self.pairings.outcome == PLAYED) * self.in_force(self.pairings.day)["margin"]
            history.refuse(
                (margin > 0) & np.isnan(score1 + score2), msg("margin needs both scores. Give score1 and score2.")
            )
            history.refuse((margin == SHARE) & ((score1 < 0) | (score2 < 0)), msg("a share needs scores of 0 or more."))
        season = np.zeros(0, np.int32)
        if editions["season_return"].any():
            season = codes_of(games, "season")
            history.refuse(season < 0, msg("season_return needs each game's season. Add a season column."))
        too_fast = np.zeros(0, bool)
        if "blitz_over" in self.book.rules:
            refuse_match_scores(history, self.book)
            too_fast = self.schedule.lists.minutes <= self.book["blitz_over"]
        neutral = plain(games.get("neutral", []), np.bool_)
        return Sheet(neutral, score1, score2, season, too_fast)

    def _periods(self) -> tuple[Groups, Ints, Ints, Agenda]:
        days = self.pairings.day
        if self.period == "event":
            refuse_unclear(self.history)
            groups = grouped(self.schedule, numbered(self.history.events.of_row, self.schedule.lists.of_row))
            return groups, days[groups.first_row], days[groups.last_row], event_agenda(groups, days)
        self.need_dates()
        return by_calendar(self.schedule, self.period)


ENGINE = Elo
