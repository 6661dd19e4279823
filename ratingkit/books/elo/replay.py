"""Elo's loops: game by game, or period by period. `fshr` is built on them."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ratingkit.books.elo.clauses import OF_TEAM, USUAL, Game, K, by_margin, change_of, forecast, k_factor, new_season
from ratingkit.books.elo.keys import SHARE, Rules
from ratingkit.days import day_of
from ratingkit.engine import journal as lines
from ratingkit.engine.compiled import Compiled, in_force
from ratingkit.engine.engine import Engine, Spans
from ratingkit.engine.groups import (
    OPEN,
    Agenda,
    Groups,
    entries_of,
    periods_of,
    places_of,
)
from ratingkit.engine.journal import Journal, Place, mark, mark_ratings, move, place_of, record, settle, silenced
from ratingkit.engine.lists import refuse_match_scores
from ratingkit.engine.schedule import Pairings, figures_of, member, side_of, side_size, without_teams
from ratingkit.engine.sides import or_printed, pay_share, side_rating
from ratingkit.history.events import codes_of
from ratingkit.history.outcomes import PLAYED
from ratingkit.kernel import Flags, Floats, Ints, Records, column, kernel, loop, plain, records
from ratingkit.text.language import msg


class RowInputs(NamedTuple):
    """What else is known of each row. A column that no rule reads has no length."""

    neutral: Flags
    score1: Floats
    score2: Floats
    season: Ints
    too_fast: Flags


class Season:
    """The season and the row of a player's last game, and whether a decision has set their rating since."""

    number: int
    row: int
    decided: bool


class State(NamedTuple):
    rating: Floats
    games: Floats
    seasons: Records[Season]


class Opening:
    """What one player brought to one period."""

    rating: float
    games: float


class Periods(NamedTuple):
    """The last four are of each seat, while its period closes: what it brought, its changes and its games."""

    groups: Groups
    first_day: Ints
    last_day: Ints
    agenda: Agenda
    openings: Records[Opening]
    used: Floats
    experience: Floats
    total: Floats
    played: Floats


@kernel
def _side_k(
    book: Compiled, rules: Rules, pairings: Pairings, side: int, used: float, rating: Floats, games: Floats
) -> K:
    if side >= 0:
        return k_factor(book, rules, used, games[side])
    total, case = 0.0, USUAL
    for position in range(side_size(pairings, side)):
        seat = member(pairings, side, position)
        k = k_factor(book, rules, rating[seat], games[seat])
        total, case = total + k.value, case if k.case == USUAL else OF_TEAM
    return K(total / side_size(pairings, side), case)


@kernel
def _play(
    book: Compiled,
    rules: Rules,
    pairings: Pairings,
    sheet: RowInputs,
    journal: Journal,
    row: int,
    rating: Floats,
    games: Floats,
) -> tuple[Game, Game]:
    """Both sides' working for one game, from these ratings and counts of games."""
    first, second = side_of(pairings, pairings.first, row), side_of(pairings, pairings.second, row)
    own = or_printed(rules, pairings.printed1, row, side_rating(rules, pairings, first, rating))
    other = or_printed(rules, pairings.printed2, row, side_rating(rules, pairings, second, rating))
    advantage = 0.0 if len(sheet.neutral) and sheet.neutral[row] else rules.advantage
    gap, expected = forecast(book, rules, own, other, advantage)
    mark(journal, row, lines.RATED, expected)
    mark_ratings(journal, row, own, other)
    score, factor = pairings.result[row], 1.0
    if rules.margin:
        score, factor = by_margin(rules, score, sheet.score1[row], sheet.score2[row], gap)
    k1, size1 = _side_k(book, rules, pairings, first, own, rating, games), float(side_size(pairings, first))
    k2, size2 = _side_k(book, rules, pairings, second, other, rating, games), float(side_size(pairings, second))
    return (
        Game(own, other, advantage, gap, expected, score, k1.value, k1.case, factor, size1),
        Game(other, own, -advantage, -gap, 1 - expected, 1 - score, k2.value, k2.case, factor, size2),
    )


@kernel
def _is_rated(pairings: Pairings, sheet: RowInputs, journal: Journal, row: int) -> bool:
    if pairings.outcome[row] != PLAYED or (len(sheet.too_fast) and sheet.too_fast[row]):
        mark(journal, row, lines.TOO_FAST if pairings.outcome[row] == PLAYED else lines.UNPLAYED, np.nan)
        return False
    return True


@kernel
def _turn_season(
    rules: Rules, pairings: Pairings, sheet: RowInputs, state: State, journal: Journal, place: Place, since: int
) -> None:
    """Move the players of a game that opens a new season for them toward the mean.

    Only those whose last game came before the row `since` are looked at.
    """
    row = place.row
    for side in (pairings.first[row], pairings.second[row]):
        for position in range(side_size(pairings, side) if pairings.outcome[row] == PLAYED else 0):
            seat = member(pairings, side, position)
            last = state.seasons[seat]
            if last.row < since:
                if (
                    last.row != lines.NO_ROW
                    and last.number != sheet.season[row]
                    and rules.season_return
                    and not last.decided
                ):
                    move(journal, place, seat, lines.SEASON, state.rating, new_season(rules, state.rating[seat]))
                last.number, last.row, last.decided = sheet.season[row], row, False


@kernel
def _hold_floor(rules: Rules, state: State, journal: Journal, place: Place, seat: int) -> None:
    if state.rating[seat] < rules.floor:
        move(journal, place, seat, lines.FLOOR, state.rating, rules.floor)


@kernel
def _pay_side(
    rules: Rules, pairings: Pairings, state: State, journal: Journal, place: Place, side: int, game: Game
) -> None:
    change, size = change_of(game), side_size(pairings, side)
    for position in range(size):
        seat = member(pairings, side, position)
        pay_share(journal, place, rules, seat, state.rating, state.games, change, size, position, game)
        _hold_floor(rules, state, journal, place, seat)


@kernel
def _rate_game(
    book: Compiled, rules: Rules, pairings: Pairings, sheet: RowInputs, state: State, journal: Journal, row: int
) -> None:
    if _is_rated(pairings, sheet, journal, row):
        place = place_of(pairings.day[row], row, rules)
        if len(sheet.season):
            _turn_season(rules, pairings, sheet, state, journal, place, row)
        first, second = _play(book, rules, pairings, sheet, journal, row, state.rating, state.games)
        _pay_side(rules, pairings, state, journal, place, side_of(pairings, pairings.first, row), first)
        _pay_side(rules, pairings, state, journal, place, side_of(pairings, pairings.second, row), second)


@kernel
def _is_plain(pairings: Pairings, journal: Journal) -> bool:
    """Whether there is nothing to write and no team. Told so, the compiler drops half the work of the same rules."""
    return not (len(journal.wanted) or len(journal.status) or len(journal.peak) or len(pairings.team_seats))


@loop
def _game_by_game(
    book: Compiled, pairings: Pairings, sheet: RowInputs, state: State, journal: Journal, start: int, end: int
) -> None:
    if len(sheet.season) or not _is_plain(pairings, journal):
        for row in range(start, end):
            _rate_game(book, in_force(book, pairings.day[row]), pairings, sheet, state, journal, row)
        return
    singles, silent = without_teams(pairings), silenced(journal)
    seasonless = RowInputs(sheet.neutral, sheet.score1, sheet.score2, sheet.season[:0], sheet.too_fast)
    for row in range(max(start, 0), end):
        _rate_game(book, in_force(book, pairings.day[row]), singles, seasonless, state, silent, row)


@kernel
def _add_side(pairings: Pairings, periods: Periods, journal: Journal, place: Place, side: int, game: Game) -> None:
    change = change_of(game) / game.members
    for position in range(side_size(pairings, side)):
        seat = member(pairings, side, position)
        record(journal, place, seat, lines.GAME, change, game)
        periods.total[seat] += change
        periods.played[seat] += 1


@kernel
def _close(
    book: Compiled, pairings: Pairings, sheet: RowInputs, state: State, journal: Journal, periods: Periods, group: int
) -> None:
    rules: Rules = in_force(book, periods.first_day[group])
    groups, day = periods.groups, periods.last_day[group]
    for entry in entries_of(groups, group):
        seat, opening = groups.seats[entry], periods.openings[entry]
        periods.used[seat], periods.experience[seat] = opening.rating, opening.games
        periods.total[seat] = periods.played[seat] = 0.0
    for at in places_of(groups, group):
        row = groups.rows[at]
        if _is_rated(pairings, sheet, journal, row):
            first, second = _play(book, rules, pairings, sheet, journal, row, periods.used, periods.experience)
            place = place_of(day, row, rules)
            _add_side(pairings, periods, journal, place, side_of(pairings, pairings.first, row), first)
            _add_side(pairings, periods, journal, place, side_of(pairings, pairings.second, row), second)
    place = place_of(day, groups.last_row[group], rules)
    for entry in entries_of(groups, group):
        seat = groups.seats[entry]
        if periods.played[seat]:
            state.games[seat] += periods.played[seat]
            settle(journal, place, seat, state.rating, periods.total[seat], rules.rounding)
            _hold_floor(rules, state, journal, place, seat)


@loop
def _period_by_period(
    book: Compiled, pairings: Pairings, sheet: RowInputs, state: State, journal: Journal,
    periods: Periods, start: int, end: int, on: int,
) -> None:  # fmt: skip
    groups, agenda = periods.groups, periods.agenda
    for step in range(start, end):
        group, opens = agenda.item[step], agenda.action[step] == OPEN
        if periods.last_day[group] > on:
            continue
        if len(sheet.season):
            rules: Rules = in_force(book, periods.first_day[group])
            for at in places_of(groups, group):
                place = place_of(day_of(agenda.moment[step]), groups.rows[at], rules)
                _turn_season(
                    rules, pairings, sheet, state, journal, place, groups.first_row[group] if opens else place.row
                )
        if opens:
            for entry in entries_of(groups, group):
                seat, opening = groups.seats[entry], periods.openings[entry]
                opening.rating, opening.games = state.rating[seat], state.games[seat]
        elif _is_plain(pairings, journal):
            _close(book, without_teams(pairings), sheet, state, silenced(journal), periods, group)
        else:
            _close(book, pairings, sheet, state, journal, periods, group)


class EloEngine(Engine):
    rates_teams = True

    def prepare(self) -> None:
        seats, editions = len(self.schedule), self.compiled.editions
        self.seasoned = float(editions["new_games"][~np.isnan(editions["k_new"])].max(initial=0))
        uncounted = ~np.isnan(self.brought) & np.isnan(self.schedule.given("games"))
        self.establish(uncounted | (self.schedule.given("established") == 1), self.seasoned)
        self.state = State(self.rating, self.games, records(Season, seats, row=lines.NO_ROW))
        self.sheet, self.period = self._sheet(), self.book["period"]
        if self.period != "game":
            if self.period != "event":
                self.need_dates()
            groups, first, last, agenda = self.kept(self.period, lambda: periods_of(self.schedule, self.period))
            self.spans = Spans(self.pairings.day[groups.first_row], last)
            self.periods = Periods(
                groups, first, last, agenda, records(Opening, len(groups.seats)), *np.zeros((4, seats))
            )

    def advance(self, moment: int) -> None:
        shared = self.compiled, self.pairings, self.sheet, self.state, self.journal
        if self.period == "game":
            _game_by_game(*shared, *self.stretch(self.rows_until(moment)))
        else:
            _period_by_period(*shared, self.periods, *self.stretch(self.periods.agenda.until(moment)), self.on)

    def on_decision(self, day: int, seats: Ints, listed: pd.DataFrame) -> None:
        column(self.state.seasons, "decided")[seats] = True
        self.establish(seats[self.schedule.first_day[seats] >= day], self.seasoned)

    def columns(self) -> dict[str, Any]:
        return {"established": self.games >= self.seasoned} if self.seasoned else {}

    def _sheet(self) -> RowInputs:
        history, games, editions = self.history, self.history.games, self.compiled.editions
        score1 = score2 = np.zeros(0)
        if editions["margin"].any():
            score1, score2 = figures_of(games, "score1"), figures_of(games, "score2")
            margin = np.where(self.pairings.outcome == PLAYED, self.in_force(self.pairings.day).margin, 0)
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
        return RowInputs(neutral, score1, score2, season, too_fast)
