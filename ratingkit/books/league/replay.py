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
from ratingkit.engine.groups import NO_GROUP, Groups, build_groups, check_events, entries_of, positions_of
from ratingkit.engine.journal import EVENT, RATED, Journal, mark, mark_ratings, place_of, record, round_and_apply
from ratingkit.engine.schedule import Pairings, float_column, member, side_size
from ratingkit.engine.sides import pay_share, printed_or, side_rating
from ratingkit.engine.tally import Tally, count_game, field_of, new_tally, take_entry, take_ratings
from ratingkit.history.events import ROUND_ROBIN, codes_of, group_ids
from ratingkit.kernel import Floats, Ints, kernel, loop
from ratingkit.text.language import Message, msg


class State(NamedTuple):
    """The replay's state: each seat's E and games, each row's hours of notice and round robin, and their tally."""

    rating: Floats
    games: Floats
    notice: Floats
    group: Ints
    tally: Tally


@kernel
def _rate_duel_row(book: Compiled, rules: Rules, pairings: Pairings, state: State, journal: Journal, row: int) -> None:
    """Rate one row as a duel, sharing each side's change among its members, or record why it is not rated."""
    status = game_status(rules, pairings.outcome[row], state.notice[row])
    if status != RATED:
        mark(journal, row, status, np.nan)
        return
    first, second = pairings.first[row], pairings.second[row]
    place = place_of(pairings.day[row], row, rules)
    rating1 = printed_or(rules, pairings.printed1, row, side_rating(rules, pairings, first, state.rating))
    rating2 = printed_or(rules, pairings.printed2, row, side_rating(rules, pairings, second, state.rating))
    duel = rate_duel(book, rules, rating1, rating2, pairings.result[row], float(side_size(pairings, first)))
    mark(journal, row, RATED, duel.expected)
    mark_ratings(journal, row, rating1, rating2)
    for side, working in ((first, duel), (second, opposite(duel, float(side_size(pairings, second))))):
        size = side_size(pairings, side)
        for position in range(size):
            seat = member(pairings, side, position)
            pay_share(journal, place, rules, seat, state.rating, state.games, working.change, size, position, working)


@kernel
def _close_round_robin(
    book: Compiled, rules: Rules, pairings: Pairings, state: State, journal: Journal, event: int
) -> None:
    """Tally a round robin's games, then apply each participant's change."""
    tally, groups = state.tally, state.tally.groups
    for index in positions_of(groups, event):
        row, forecast = groups.rows[index], np.nan
        status = game_status(rules, pairings.outcome[row], state.notice[row])
        if status == RATED:
            first, second = count_game(tally, event, index, pairings.result[row])
            if len(journal.status):
                forecast = expectation(book, rules, rules.round_robin_expectation, first - second)
                mark_ratings(journal, row, first, second)
        mark(journal, row, status, forecast)
    field = field_of(tally, event)
    place = place_of(pairings.day[groups.last_row[event]], groups.last_row[event], rules)
    for entry in entries_of(groups, event):
        seat, player = groups.seats[entry], take_entry(tally, event, entry)
        if player.games:
            working = rate_round_robin(book, rules, player, field)
            record(journal, place, seat, EVENT, working.change, working)
            round_and_apply(journal, place, seat, state.rating, working.change, rules.rounding)
            state.games[seat] += player.games


@loop
def _rate_rows(book: Compiled, pairings: Pairings, state: State, journal: Journal, start: int, end: int) -> None:
    groups = state.tally.groups
    for row in range(start, end):
        event = state.group[row]
        if event == NO_GROUP:
            _rate_duel_row(book, in_force(book, pairings.day[row]), pairings, state, journal, row)
            continue
        rules: Rules = in_force(book, pairings.day[groups.first_row[event]])
        if row == groups.first_row[event]:
            take_ratings(rules, pairings, state.tally, event, state.rating)
        if row == groups.last_row[event]:
            _close_round_robin(book, rules, pairings, state, journal, event)


class LeagueEngine(Engine):
    """The league's replay. `rating` holds E. Prizes never affect an expected score, so they are computed separately."""

    rates_teams = True
    rating_label = msg("Elo")

    def prepare(self) -> None:
        """Find the round robins, read the no-shows' notice, and work out the prizes."""
        group, groups = self.cached("round robins", self._round_robins)
        notice = self.cached("notice", partial(float_column, self.history.games, "notice_hours"))
        self.spans = Spans(self.pairings.day[groups.first_row], self.pairings.day[groups.last_row])
        self.state = State(self.rating, self.games, notice, group, new_tally(groups))
        self.prize_ledger = PrizeLedger(self)

    def advance(self, moment: int) -> None:
        _rate_rows(self.compiled, self.pairings, self.state, self.journal, *self.take_range(self.rows_until(moment)))

    def stops(self) -> Iterator[Stop]:
        """Yield one stop at the end of the list's day, to write the reform and the prizes into the journal."""
        yield Stop(end_of(self.on), self.prize_ledger.write_journal)

    def default_day(self) -> int:
        """The first day that counts every game and decision, and also every award and the reform."""
        days = self.prize_ledger.effective_days()
        use_base_default = len(self.pairings.day) or self.decisions or not days
        return max([*days, *([super().default_day()] if use_base_default else [])])

    def listed_ratings(self, column: Callable[[str], Floats]) -> Floats:
        """§1: E is the `elo` column, and a lone rating is E."""
        return np.where(np.isnan(column("elo")), column("rating") - np.nan_to_num(column("prize")), column("elo"))

    def totals(self, day: int) -> Floats:
        """Each seat's Elo plus the prize points that it holds on a day (§1)."""
        totals: Floats = total(self.rating, self.prize_ledger.held(day))
        return totals

    def columns(self) -> dict[str, Floats]:
        return {"elo": self.rating, "prize": self.prize_ledger.held(self.on)}

    def closing_remarks(self) -> Iterator[Message]:
        if due := self.prize_ledger.expiries(self.on):
            yield msg("Prize points next expire on {day}.", day=day_date(min(due)))

    def _round_robins(self) -> tuple[Ints, Groups]:
        """Return each row's round robin, or `NO_GROUP`, and the rows grouped by it."""
        event_of_row, events = self.history.events
        is_round_robin = codes_of(events, "format") == ROUND_ROBIN
        check_events(self.history, is_round_robin)
        group = np.full(len(event_of_row), NO_GROUP, np.int32)
        group[is_round_robin[event_of_row]] = group_ids(event_of_row[is_round_robin[event_of_row]])
        return group, build_groups(self.schedule, group)
