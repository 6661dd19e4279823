"""Elo's loops: game by game, or period by period. `fshr` is built on them."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ratingkit.books.elo.clauses import OF_TEAM, USUAL, Game, K, by_margin, change_of, forecast, k_factor, new_season
from ratingkit.books.elo.keys import SHARE, Rules
from ratingkit.days import day_of, period_of
from ratingkit.engine import journal as lines
from ratingkit.engine.compiled import Compiled, in_force
from ratingkit.engine.engine import Engine, Spans
from ratingkit.engine.groups import (
    OPEN,
    Agenda,
    Groups,
    entries_of,
    periods_of,
    positions_of,
)
from ratingkit.engine.journal import (
    Journal,
    Place,
    mark,
    mark_ratings,
    null_journal,
    place_of,
    record,
    round_and_apply,
    set_rating,
)
from ratingkit.engine.lists import refuse_match_scores
from ratingkit.engine.schedule import Pairings, float_column, member, side_of, side_size, without_teams
from ratingkit.engine.sides import pay_share, printed_or, side_rating
from ratingkit.history.events import codes_of
from ratingkit.history.outcomes import PLAYED
from ratingkit.kernel import Flags, Floats, Ints, Records, column, contiguous, kernel, loop, records
from ratingkit.text.language import msg


class RowInputs(NamedTuple):
    """Optional columns of the games and players. An empty array means that no rule reads that column."""

    neutral: Flags
    score1: Floats
    score2: Floats
    season: Ints
    too_fast: Flags
    year: Ints
    born: Floats
    """The year of birth, by seat."""


class Season:
    """A player's last game: its season and row, and whether a decision has set their rating since."""

    number: int
    row: int
    decided: bool


class State(NamedTuple):
    """What the loops update for each seat: its rating, its count of games, and the season of its last game."""

    rating: Floats
    games: Floats
    seasons: Records[Season]


class Opening:
    """A player's rating and number of games at the start of a period."""

    rating: float
    games: float


class Periods(NamedTuple):
    """The rating periods. The last four fields are scratch arrays by seat, used while a period is being closed."""

    groups: Groups
    first_day: Ints
    last_day: Ints
    agenda: Agenda
    openings: Records[Opening]
    opening_rating: Floats
    opening_games: Floats
    change: Floats
    games_played: Floats


@kernel
def _age(inputs: RowInputs, row: int, seat: int) -> float:
    """Return the year of a game less a player's year of birth, or NaN if either is unknown."""
    return inputs.year[row] - inputs.born[seat] if len(inputs.born) else np.nan


@kernel
def _side_k(
    book: Compiled, rules: Rules, pairings: Pairings, inputs: RowInputs,
    row: int, side: int, rating_used: float, rating: Floats, games: Floats,
) -> K:  # fmt: skip
    """Return a player's K, or the mean K of a team's members."""
    if side >= 0:
        return k_factor(book, rules, rating_used, games[side], _age(inputs, row, side))
    total, case = 0.0, USUAL
    for position in range(side_size(pairings, side)):
        seat = member(pairings, side, position)
        k = k_factor(book, rules, rating[seat], games[seat], _age(inputs, row, seat))
        total += k.value
        case = case if k.case == USUAL else OF_TEAM
    return K(total / side_size(pairings, side), case)


@kernel
def _game_working(
    book: Compiled,
    rules: Rules,
    pairings: Pairings,
    inputs: RowInputs,
    journal: Journal,
    row: int,
    rating: Floats,
    games: Floats,
) -> tuple[Game, Game]:
    """Return both sides' working for one game, from these ratings and game counts, and record its forecast."""
    first, second = side_of(pairings, pairings.first, row), side_of(pairings, pairings.second, row)
    rating1 = printed_or(rules, pairings.printed1, row, side_rating(rules, pairings, first, rating))
    rating2 = printed_or(rules, pairings.printed2, row, side_rating(rules, pairings, second, rating))
    advantage = 0.0 if len(inputs.neutral) and inputs.neutral[row] else rules.advantage
    gap, expected = forecast(book, rules, rating1, rating2, advantage)
    mark(journal, row, lines.RATED, expected)
    mark_ratings(journal, row, rating1, rating2)
    score, factor = pairings.result[row], 1.0
    if rules.margin:
        score, factor = by_margin(rules, score, inputs.score1[row], inputs.score2[row], gap)
    k1 = _side_k(book, rules, pairings, inputs, row, first, rating1, rating, games)
    k2 = _side_k(book, rules, pairings, inputs, row, second, rating2, rating, games)
    size1, size2 = float(side_size(pairings, first)), float(side_size(pairings, second))
    return (
        Game(rating1, rating2, advantage, gap, expected, score, k1.value, k1.case, factor, size1),
        Game(rating2, rating1, -advantage, -gap, 1 - expected, 1 - score, k2.value, k2.case, factor, size2),
    )


@kernel
def _check_rated(pairings: Pairings, inputs: RowInputs, journal: Journal, row: int) -> bool:
    """Return whether a game is rated. If it is not, record the reason in the journal."""
    if pairings.outcome[row] != PLAYED or (len(inputs.too_fast) and inputs.too_fast[row]):
        mark(journal, row, lines.TOO_FAST if pairings.outcome[row] == PLAYED else lines.UNPLAYED, np.nan)
        return False
    return True


@kernel
def _start_new_season(
    rules: Rules, pairings: Pairings, inputs: RowInputs, state: State, journal: Journal, place: Place, since: int
) -> None:
    """Move each player's rating toward the mean, if this game is their first of a new season.

    Only players whose last game came before the row `since` are considered.
    """
    row = place.row
    for side in (pairings.first[row], pairings.second[row]):
        for position in range(side_size(pairings, side) if pairings.outcome[row] == PLAYED else 0):
            seat = member(pairings, side, position)
            last = state.seasons[seat]
            if last.row < since:
                if (
                    last.row != lines.NO_ROW
                    and last.number != inputs.season[row]
                    and rules.season_return
                    and not last.decided
                ):
                    set_rating(journal, place, seat, lines.SEASON, state.rating, new_season(rules, state.rating[seat]))
                last.number, last.row, last.decided = inputs.season[row], row, False


@kernel
def _apply_floor(rules: Rules, state: State, journal: Journal, place: Place, seat: int) -> None:
    if state.rating[seat] < rules.floor:
        set_rating(journal, place, seat, lines.FLOOR, state.rating, rules.floor)


@kernel
def _update_side(
    rules: Rules, pairings: Pairings, state: State, journal: Journal, place: Place, side: int, game: Game
) -> None:
    """Apply a game's change to each member of one side, and then the floor."""
    change, size = change_of(game), side_size(pairings, side)
    for position in range(size):
        seat = member(pairings, side, position)
        pay_share(journal, place, rules, seat, state.rating, state.games, change, size, position, game)
        _apply_floor(rules, state, journal, place, seat)


@kernel
def _rate_game(
    book: Compiled, rules: Rules, pairings: Pairings, inputs: RowInputs, state: State, journal: Journal, row: int
) -> None:
    if _check_rated(pairings, inputs, journal, row):
        place = place_of(pairings.day[row], row, rules)
        if len(inputs.season):
            _start_new_season(rules, pairings, inputs, state, journal, place, row)
        first, second = _game_working(book, rules, pairings, inputs, journal, row, state.rating, state.games)
        _update_side(rules, pairings, state, journal, place, side_of(pairings, pairings.first, row), first)
        _update_side(rules, pairings, state, journal, place, side_of(pairings, pairings.second, row), second)


@kernel
def _can_use_fast_path(pairings: Pairings, inputs: RowInputs, journal: Journal) -> bool:
    """Return whether there are no teams or juniors and nothing to record, so that half of the work can be dropped."""
    is_recorded = len(journal.wanted) or len(journal.status) or len(journal.peak)
    return not (is_recorded or len(pairings.team_seats) or len(inputs.born))


@kernel
def _plain(inputs: RowInputs) -> RowInputs:
    """Return the inputs with no seasons and no years of birth, so that the compiler can drop the code for them."""
    neutral, score1, score2, season, too_fast, year, born = inputs
    return RowInputs(neutral, score1, score2, season[:0], too_fast, year, born[:0])


@loop
def _rate_games(
    book: Compiled, pairings: Pairings, inputs: RowInputs, state: State, journal: Journal, start: int, end: int
) -> None:
    """Rate a range of rows one by one, on a faster path with no seasons, juniors or teams and nothing to record."""
    if len(inputs.season) or not _can_use_fast_path(pairings, inputs, journal):
        for row in range(start, end):
            _rate_game(book, in_force(book, pairings.day[row]), pairings, inputs, state, journal, row)
        return
    singles, plain, silent = without_teams(pairings), _plain(inputs), null_journal(journal)
    for row in range(max(start, 0), end):
        _rate_game(book, in_force(book, pairings.day[row]), singles, plain, state, silent, row)


@kernel
def _accumulate_side(
    pairings: Pairings, periods: Periods, journal: Journal, place: Place, side: int, game: Game
) -> None:
    """Add each member's share of a game's change to their total for the period."""
    change = change_of(game) / game.members
    for position in range(side_size(pairings, side)):
        seat = member(pairings, side, position)
        record(journal, place, seat, lines.GAME, change, game)
        periods.change[seat] += change
        periods.games_played[seat] += 1


@kernel
def _close_period(
    book: Compiled, pairings: Pairings, inputs: RowInputs, state: State, journal: Journal, periods: Periods, group: int
) -> None:
    """Rate a period's games from its opening ratings, then apply each player's total change."""
    rules: Rules = in_force(book, periods.first_day[group])
    groups, day = periods.groups, periods.last_day[group]
    for entry in entries_of(groups, group):
        seat, opening = groups.seats[entry], periods.openings[entry]
        periods.opening_rating[seat], periods.opening_games[seat] = opening.rating, opening.games
        periods.change[seat] = periods.games_played[seat] = 0.0
    for index in positions_of(groups, group):
        row = groups.rows[index]
        if _check_rated(pairings, inputs, journal, row):
            first, second = _game_working(
                book, rules, pairings, inputs, journal, row, periods.opening_rating, periods.opening_games
            )
            place = place_of(day, row, rules)
            _accumulate_side(pairings, periods, journal, place, side_of(pairings, pairings.first, row), first)
            _accumulate_side(pairings, periods, journal, place, side_of(pairings, pairings.second, row), second)
    place = place_of(day, groups.last_row[group], rules)
    for entry in entries_of(groups, group):
        seat = groups.seats[entry]
        if periods.games_played[seat]:
            state.games[seat] += periods.games_played[seat]
            round_and_apply(journal, place, seat, state.rating, periods.change[seat], rules.rounding)
            _apply_floor(rules, state, journal, place, seat)


@loop
def _rate_periods(
    book: Compiled, pairings: Pairings, inputs: RowInputs, state: State, journal: Journal,
    periods: Periods, start: int, end: int, on: int,
) -> None:  # fmt: skip
    """Open and close the periods of the agenda from `start` up to `end`, skipping those that end after day `on`."""
    groups, agenda = periods.groups, periods.agenda
    for step in range(start, end):
        group = agenda.item[step]
        opens = agenda.action[step] == OPEN
        if periods.last_day[group] > on:
            continue
        if len(inputs.season):
            rules: Rules = in_force(book, periods.first_day[group])
            for index in positions_of(groups, group):
                place = place_of(day_of(agenda.moment[step]), groups.rows[index], rules)
                _start_new_season(
                    rules, pairings, inputs, state, journal, place, groups.first_row[group] if opens else place.row
                )
        if opens:
            for entry in entries_of(groups, group):
                seat, opening = groups.seats[entry], periods.openings[entry]
                opening.rating, opening.games = state.rating[seat], state.games[seat]
        elif _can_use_fast_path(pairings, inputs, journal):
            _close_period(book, without_teams(pairings), _plain(inputs), state, null_journal(journal), periods, group)
        else:
            _close_period(book, pairings, inputs, state, journal, periods, group)


class EloEngine(Engine):
    """Elo's replay, which applies changes after each game, or after each event or period."""

    rates_teams = True

    def prepare(self) -> None:
        """Mark who is not a new player, read the optional columns, and group the games if they are rated by period."""
        seats, editions = len(self.schedule), self.compiled.editions
        self.games_to_establish = float(editions["new_games"][~np.isnan(editions["k_new"])].max(initial=0))
        rated_without_games = ~np.isnan(self.initial_rating) & np.isnan(self.schedule.listed_values("games"))
        self.establish(rated_without_games | (self.schedule.listed_values("established") == 1), self.games_to_establish)
        self.state = State(self.rating, self.games, records(Season, seats, row=lines.NO_ROW))
        self.inputs = self._row_inputs()
        self.gives_advantage = bool(editions["advantage"].any())
        self.period = self.book["period"]
        if self.period != "game":
            if self.period != "event":
                self.schedule.require_dates()
            groups, first, last, agenda = self.cached(self.period, lambda: periods_of(self.schedule, self.period))
            self.spans = Spans(self.pairings.day[groups.first_row], last)
            self.periods = Periods(
                groups, first, last, agenda, records(Opening, len(groups.seats)), *np.zeros((4, seats))
            )

    def advance(self, moment: int) -> None:
        """Rate the games, or open and close the periods, that are due by a moment."""
        arguments = self.compiled, self.pairings, self.inputs, self.state, self.journal
        if self.period == "game":
            _rate_games(*arguments, *self.take_range(self.rows_until(moment)))
        else:
            _rate_periods(*arguments, self.periods, *self.take_range(self.periods.agenda.until(moment)), self.on)

    def on_decision(self, day: int, seats: Ints, listed: pd.DataFrame) -> None:
        """Exempt these ratings from a season's return at their next game, and establish those yet to play."""
        column(self.state.seasons, "decided")[seats] = True
        self.establish(seats[self.schedule.first_day[seats] >= day], self.games_to_establish)

    def columns(self) -> dict[str, Flags]:
        return {"established": self.games >= self.games_to_establish} if self.games_to_establish else {}

    def _row_inputs(self) -> RowInputs:
        """Read and validate the optional columns that the rules need."""
        history, games, editions = self.history, self.history.games, self.compiled.editions
        score1 = score2 = np.zeros(0)
        if editions["margin"].any():
            score1, score2 = float_column(games, "score1"), float_column(games, "score2")
            margin = np.where(self.pairings.outcome == PLAYED, self.in_force(self.pairings.day).margin, 0)
            history.refuse(
                (margin > 0) & np.isnan(score1 + score2),
                msg(
                    "these rules use the winning margin, so they need both sides' scores. "
                    "Add the columns score1 and score2."
                ),
            )
            history.refuse(
                (margin == SHARE) & ((score1 < 0) | (score2 < 0)),
                msg("these rules use each side's share of the score, so a score cannot be negative."),
            )
        season = np.zeros(0, np.int32)
        if editions["season_return"].any():
            season = codes_of(games, "season")
            history.refuse(
                season < 0,
                msg("these rules move ratings each new season, and this game has no season. Add a season column."),
            )
        too_fast = np.zeros(0, bool)
        if "blitz_over" in self.book.rules:
            refuse_match_scores(history, self.book)
            too_fast = self.schedule.lists.minutes <= self.book["blitz_over"]
        neutral = contiguous(games.get("neutral", []), np.bool_)
        return RowInputs(neutral, score1, score2, season, too_fast, *self._years_and_births())

    def _years_and_births(self) -> tuple[Ints, Floats]:
        """Return each game's year and each seat's year of birth, if juniors have a K. Note any lack of them."""
        if not np.isnan(self.compiled.editions["k_junior"]).all():
            born = float_column(self.history.people, "birth_year")[self.schedule.seat_player]
            if self.history.dated and not np.isnan(born).all():
                return self.cached(
                    "years", lambda: contiguous(1970 + period_of(self.pairings.day, "year"), np.int32)
                ), born
            self.remarks.append(
                msg("Nobody gets the junior K, since no player has a year of birth. Add that column to your players.")
                if self.history.dated
                else msg("Nobody gets the junior K, since the games have no dates to tell ages by. Add a date column.")
            )
        return np.zeros(0, np.int32), np.zeros(0)
