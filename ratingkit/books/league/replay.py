"""The league's loop: duels row by row, and each round robin at its last row."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from ratingkit.books.league.clauses import game_status, opposite, rate_duel, rate_round_robin, total
from ratingkit.books.league.keys import Rules
from ratingkit.books.league.prizes import PrizeLedger
from ratingkit.days import day_date, end_of
from ratingkit.engine.compiled import Compiled, expectation, in_force
from ratingkit.engine.engine import Engine, Spans, Stop
from ratingkit.engine.groups import NO_GROUP, Groups, entries_of, grouped, places_of, refuse_unclear
from ratingkit.engine.journal import EVENT, RATED, Journal, mark, mark_ratings, place_of, record, settle
from ratingkit.engine.schedule import Pairings, figures_of, member, side_size
from ratingkit.engine.sides import or_printed, pay_share, side_rating
from ratingkit.engine.tally import Tally, count_game, field_of, new_tally, take_entry, take_ratings
from ratingkit.history.events import ROUND_ROBIN, codes_of, numbered
from ratingkit.kernel import Floats, Ints, kernel, loop
from ratingkit.text.language import Message, msg


class State(NamedTuple):
    """Each seat's E and games, each row's hours of notice and its round robin, and those events' tally."""

    rating: Floats
    games: Floats
    notice: Floats
    group: Ints
    tally: Tally


@kernel
def _duel(book: Compiled, rules: Rules, pairings: Pairings, state: State, journal: Journal, row: int) -> None:
    status = game_status(rules, pairings.outcome[row], state.notice[row])
    if status != RATED:
        mark(journal, row, status, np.nan)
        return
    first, second, place = pairings.first[row], pairings.second[row], place_of(pairings.day[row], row, rules)
    own = or_printed(rules, pairings.printed1, row, side_rating(rules, pairings, first, state.rating))
    other = or_printed(rules, pairings.printed2, row, side_rating(rules, pairings, second, state.rating))
    duel = rate_duel(book, rules, own, other, pairings.result[row], float(side_size(pairings, first)))
    mark(journal, row, RATED, duel.expected)
    mark_ratings(journal, row, own, other)
    for side, working in ((first, duel), (second, opposite(duel, float(side_size(pairings, second))))):
        size = side_size(pairings, side)
        for at in range(size):
            seat = member(pairings, side, at)
            pay_share(journal, place, rules, seat, state.rating, state.games, working.change, size, at, working)


@kernel
def _round_robin(book: Compiled, rules: Rules, pairings: Pairings, state: State, journal: Journal, event: int) -> None:
    tally, groups = state.tally, state.tally.groups
    for at in places_of(groups, event):
        row, forecast = groups.rows[at], np.nan
        status = game_status(rules, pairings.outcome[row], state.notice[row])
        if status == RATED:
            first, second = count_game(tally, event, at, pairings.result[row])
            if len(journal.status):
                forecast = expectation(book, rules, rules.round_robin_expectation, first - second)
                mark_ratings(journal, row, first, second)
        mark(journal, row, status, forecast)
    field, place = field_of(tally, event), place_of(pairings.day[groups.last_row[event]], groups.last_row[event], rules)
    for entry in entries_of(groups, event):
        seat, player = groups.seats[entry], take_entry(tally, event, entry)
        if player.games:
            working = rate_round_robin(book, rules, player, field)
            record(journal, place, seat, EVENT, working.change, working)
            settle(journal, place, seat, state.rating, working.change, rules.rounding)
            state.games[seat] += player.games


@loop
def _row_by_row(book: Compiled, pairings: Pairings, state: State, journal: Journal, start: int, end: int) -> None:
    groups = state.tally.groups
    for row in range(start, end):
        event = state.group[row]
        if event == NO_GROUP:
            _duel(book, in_force(book, pairings.day[row]), pairings, state, journal, row)
            continue
        rules: Rules = in_force(book, pairings.day[groups.first_row[event]])
        if row == groups.first_row[event]:
            take_ratings(rules, pairings, state.tally, event, state.rating)
        if row == groups.last_row[event]:
            _round_robin(book, rules, pairings, state, journal, event)


class LeagueEngine(Engine):
    """`rating` holds E. Prizes never enter an expectation, so they are worked out apart."""

    rates_teams = True
    played_part = msg("Elo")

    def prepare(self) -> None:
        group, groups = self.kept("round robins", self._round_robins)
        notice = self.kept("notice", partial(figures_of, self.history.games, "notice_hours"))
        self.spans = Spans(self.pairings.day[groups.first_row], self.pairings.day[groups.last_row])
        self.state = State(self.rating, self.games, notice, group, new_tally(groups))
        self.purse = PrizeLedger(self)

    def advance(self, moment: int) -> None:
        _row_by_row(self.compiled, self.pairings, self.state, self.journal, *self.stretch(self.rows_until(moment)))

    def stops(self) -> Iterator[Stop]:
        yield Stop(end_of(self.on), self.purse.write)

    def default_day(self) -> int:
        days = self.purse.days()
        known = len(self.pairings.day) or self.decisions or not days
        return max([*days, *([super().default_day()] if known else [])])

    def stated(self, column: Callable[[str], Floats]) -> Floats:
        """§1: E is the `elo` column, and a lone rating is E."""
        return np.where(np.isnan(column("elo")), column("rating") - np.nan_to_num(column("prize")), column("elo"))

    def totals(self, day: int) -> Floats:
        totals: Floats = total(self.rating, self.purse.held(day))
        return totals

    def columns(self) -> dict[str, Floats]:
        return {"elo": self.rating, "prize": self.purse.held(self.on)}

    def closing_remarks(self) -> Iterator[Message]:
        if due := self.purse.expiries(self.on):
            yield msg("Prize points next expire on {day}.", day=day_date(min(due)))

    def _round_robins(self) -> tuple[Ints, Groups]:
        index, events = self.history.events
        whole = codes_of(events, "format") == ROUND_ROBIN
        refuse_unclear(self.history, whole)
        group = np.full(len(index), NO_GROUP, np.int32)
        group[whole[index]] = numbered(index[whole[index]])
        return group, grouped(self.schedule, group)
