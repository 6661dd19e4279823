"""FIDE's loop: events take their start list's ratings, and each month's list rates those that have ended."""

from math import isnan
from typing import NamedTuple

import numpy as np

from ratingkit.books.fide import clauses
from ratingkit.books.fide.clauses import PooledResults
from ratingkit.books.fide.keys import Rules
from ratingkit.days import ALWAYS, day_of
from ratingkit.engine import journal as lines
from ratingkit.engine.compiled import Compiled, in_force
from ratingkit.engine.groups import ENTER, OPEN, Agenda, Groups, entries_of, game_at, positions_of
from ratingkit.engine.journal import Journal, Place, apply_change, mark, mark_ratings, place_of, record, set_rating
from ratingkit.engine.schedule import Pairings
from ratingkit.engine.sides import printed_or
from ratingkit.history.outcomes import PLAYED
from ratingkit.kernel import Floats, Ints, Records, kernel, loop

TOO_SHORT, LOPSIDED, UNRATED_MATCH, TOO_LATE, NO_RATINGS, ONE_RATING = range(
    lines.FIRST_SYSTEM_REASON, lines.FIRST_SYSTEM_REASON + 6
)
NO_POOL_EVENT = -1


class PoolAddition(NamedTuple):
    """The working of an event that is added to an unrated player's pool, or dropped from it."""

    dropped: float
    games: float
    points: float
    opponents: float


class ListEntry(NamedTuple):
    """The working of a player's entry to a list with their standard rating or the book's start."""

    before: float
    after: float
    from_standard: float


class EventRecord:
    """An event. A `plain` one is standard, on time, not a match and has no time controls: every played game counts."""

    first_day: int
    year: int
    standard: bool
    match: bool
    late: bool
    plain: bool


class Calendar(NamedTuple):
    """The events and the lists that rate them. `list_starts` is where each list begins in `events_by_list`."""

    groups: Groups
    events: Records[EventRecord]
    minutes: Floats
    overruled: Floats
    events_by_list: Ints
    list_starts: Ints
    month: Ints
    entrants: Ints
    agenda: Agenda


class Player:
    """A player's state on one list.

    `games` and `changes` are those on the list that is closing. `entry_rating` is the rating that they will enter
    with. `violated_floor` is the floor that their starting rating was under, or 0.
    """

    changes: float
    games: int
    last_game: int
    peak: float
    born: float
    entry_rating: float
    violated_floor: float
    widest_gap: float
    widest_row: int
    standard_seat: int
    newest_pooled: int


class StartListEntry:
    """A player on an event's start list: their rating, and which case of K applies (8.3.3)."""

    rating: float
    case: int


class PoolEvent:
    """One event in an unrated player's pool. `earlier` is the index of their previous one."""

    games: float
    points: float
    opponents: float
    month: int
    earlier: int


class Counts:
    """Counters: pool events in use, games in `pending`, and games that 1.1 would not rate but for their stated list."""

    pooled: int
    pending: int
    short_games: int


class State(NamedTuple):
    """The replay's state. `pending` has each unrated seat's results in the event that is being rated."""

    rating: Floats
    games: Floats
    assumed: Floats
    start: Floats
    players: Records[Player]
    entries: Records[StartListEntry]
    pending: Records[PoolEvent]
    pooled: Records[PoolEvent]
    counts: Records[Counts]


class Side(NamedTuple):
    """One player's view of a game."""

    seat: int
    case: int
    rating: float
    opponent: float
    score: float


class NewList(NamedTuple):
    """The list that is being published: its day, and the year of the list before it."""

    day: int
    latest_year: int


class Pairing(NamedTuple):
    """A game as both players see it, with its row and its `status`: `RATED`, or the reason that it is not."""

    row: int
    status: int
    white: Side
    black: Side


@kernel
def _set_first_rating(state: State, seat: int, rating: float) -> None:
    """Give an unrated player a rating, and empty their pool."""
    player = state.players[seat]
    state.rating[seat] = rating
    player.peak = np.fmax(player.peak, rating)
    player.newest_pooled = NO_POOL_EVENT


@kernel
def _k_case(rules: Rules, state: State, seat: int, year: int) -> int:
    return clauses.k_case(rules, state.players[seat].peak, year - state.players[seat].born, state.games[seat])


@kernel
def _admit(rules: Rules, state: State, journal: Journal, place: Place, seat: int) -> None:
    """Enter an unrated player: in rapid or blitz with their standard rating, or else with the book's start, if any."""
    standard_seat = state.players[seat].standard_seat
    from_standard = standard_seat >= 0 and not isnan(state.rating[standard_seat])
    rating = state.rating[standard_seat] if from_standard else rules.start
    if not isnan(rating):
        record(journal, place, seat, lines.ENTRY, rating, ListEntry(np.nan, rating, 1.0 if from_standard else 0.0))
        _set_first_rating(state, seat, rating)
        state.games[seat] = state.assumed[seat] = 0


@kernel
def _open_event(rules: Rules, calendar: Calendar, state: State, journal: Journal, number: int) -> None:
    """Fill an event's start list with each player's rating and case of K."""
    groups, event = calendar.groups, calendar.events[number]
    for entry_index in entries_of(groups, number):
        seat, entry = groups.seats[entry_index], state.entries[entry_index]
        rating, player = state.rating[seat], state.players[seat]
        if isnan(rating):
            _admit(rules, state, journal, place_of(event.first_day, groups.first_row[number], rules), seat)
        elif clauses.is_under_floor(rules, rating) and rating == state.start[seat] and player.last_game == ALWAYS:
            player.violated_floor = rules.floor
        entry.rating, entry.case = state.rating[seat], _k_case(rules, state, seat, event.year)


@kernel
def _game_status(rules: Rules, event: EventRecord, first: float, second: float, minutes: float) -> int:
    """Return `RATED`, or the reason why a played game is not rated."""
    if event.late:
        return TOO_LATE
    if minutes <= rules.blitz_over:
        return lines.TOO_FAST
    if event.standard and not isnan(minutes) and clauses.is_too_short(rules, first, second, minutes):
        return TOO_SHORT
    if not event.standard and clauses.is_lopsided(rules, first, second, event.first_day):
        return LOPSIDED
    if event.match and clauses.is_unrated_match(rules, first, second):
        return UNRATED_MATCH
    return lines.RATED


@kernel
def _pairing_at(
    rules: Rules, pairings: Pairings, calendar: Calendar, state: State, event: EventRecord, index: int
) -> Pairing:
    """Return the game at an index into the events' rows, with its players' ratings from the start list."""
    row, entry1, entry2 = game_at(calendar.groups, index)
    player1, player2 = state.entries[entry1], state.entries[entry2]
    result = pairings.result[row]
    first = printed_or(rules, pairings.printed1, row, player1.rating)
    second = printed_or(rules, pairings.printed2, row, player2.rating)
    status = lines.RATED if pairings.outcome[row] == PLAYED else lines.UNPLAYED
    if status == lines.RATED and not event.plain:
        status = _game_status(rules, event, first, second, calendar.minutes[row] if len(calendar.minutes) else np.nan)
    white = Side(max(pairings.first[row], 0), player1.case, first, second, result)
    black = Side(max(pairings.second[row], 0), player2.case, second, first, 1 - result)
    return Pairing(row, status, white, black)


@kernel
def _count_games(rules: Rules, pairings: Pairings, calendar: Calendar, state: State, number: int) -> None:
    """Add an event's games against rated opponents to each player's n, and note the day of their last."""
    event = calendar.events[number]
    for index in positions_of(calendar.groups, number):
        row, status, white, black = _pairing_at(rules, pairings, calendar, state, event, index)
        if status == lines.RATED:
            day = pairings.day[row]
            _count_side(state, white, day)
            _count_side(state, black, day)


@kernel
def _count_side(state: State, side: Side, day: int) -> None:
    if not isnan(side.opponent):
        player = state.players[side.seat]
        player.games += 1
        player.last_game = max(player.last_game, day)


@kernel
def _find_widest_gaps(rules: Rules, pairings: Pairings, calendar: Calendar, state: State, number: int) -> None:
    """Find the game of an event in which each player outrates the opponent by the most (8.3.1, until 2024)."""
    for index in entries_of(calendar.groups, number):
        state.players[calendar.groups.seats[index]].widest_gap = 0.0
    for index in positions_of(calendar.groups, number):
        game = _pairing_at(rules, pairings, calendar, state, calendar.events[number], index)
        if game.status == lines.RATED:
            _update_widest_gap(state, game.white, game.row)
            _update_widest_gap(state, game.black, game.row)


@kernel
def _update_widest_gap(state: State, side: Side, row: int) -> None:
    player = state.players[side.seat]
    gap = (state.rating[side.seat] if isnan(side.rating) else side.rating) - side.opponent
    if gap > player.widest_gap:
        player.widest_gap, player.widest_row = gap, row


@kernel
def _rate_side(
    book: Compiled, rules: Rules, state: State, journal: Journal, place: Place, side: Side, standard: bool, year: int
) -> float:
    """Rate one side of a game against a rated opponent, or keep it for the pool. Return the expected score or NaN."""
    seat, case, rating, opponent, score = side
    if isnan(opponent):
        return np.nan
    player = state.players[seat]
    if isnan(state.rating[seat]):
        pending = state.pending[seat]
        pending.games += 1
        pending.points += score
        pending.opponents += opponent
        state.counts[0].pending += 1
        return np.nan
    if isnan(rating):  # 8.2.4: rated since the event began, so the latest rating and K are used
        rating, case = state.rating[seat], _k_case(rules, state, seat, year)
    gap = clauses.counted_gap(rules, rating, opponent, standard, player.widest_row == place.row)
    k = clauses.k_factor(rules, case, float(player.games))
    game = clauses.rate_game(book, rules, rating, opponent, gap, score, k)
    record(journal, place, seat, lines.GAME, game.change, game)
    player.changes += game.change
    return game.expected


@kernel
def _rate_event(
    book: Compiled,
    pairings: Pairings,
    calendar: Calendar,
    state: State,
    journal: Journal,
    number: int,
    new_list: NewList,
) -> None:
    """Rate both sides of an event's games toward a new list, and record each game's status and forecast."""
    groups, event = calendar.groups, calendar.events[number]
    rules: Rules = in_force(book, event.first_day)
    if rules.cap_once:
        _find_widest_gaps(rules, pairings, calendar, state, number)
    for index in positions_of(groups, number):
        row, status, white, black = _pairing_at(rules, pairings, calendar, state, event, index)
        first, second, forecast = white.rating, black.rating, np.nan
        if status == lines.RATED:
            place = place_of(new_list.day, row, rules)
            _rate_side(book, rules, state, journal, place, black, event.standard, new_list.latest_year)
            forecast = _rate_side(book, rules, state, journal, place, white, event.standard, new_list.latest_year)
            if isnan(first + second):
                status = NO_RATINGS if isnan(first) and isnan(second) else ONE_RATING
                forecast = np.nan
            if len(calendar.overruled) and event.standard:
                state.counts[0].short_games += clauses.is_too_short(rules, first, second, calendar.overruled[row])
            mark_ratings(journal, row, first, second)
        mark(journal, row, status, forecast)


@kernel
def _pooled_results(rules: Rules, state: State, seat: int, month: int) -> PooledResults:
    """Return the sum of a player's pooled events that still count on this month's list."""
    pool = PooledResults(0.0, 0.0, 0.0)
    index = state.players[seat].newest_pooled
    while index != NO_POOL_EVENT and clauses.is_in_pool(rules, state.pooled[index].month, month):
        event = state.pooled[index]
        pool = PooledResults(pool.games + event.games, pool.points + event.points, pool.opponents + event.opponents)
        index = event.earlier
    return pool


@kernel
def _add_to_pool(rules: Rules, state: State, journal: Journal, place: Place, seat: int, month: int) -> None:
    """Move a player's pending event into their pool, unless 8.2.1 drops it."""
    pending, player, counts = state.pending[seat], state.players[seat], state.counts[0]
    if not pending.games:
        return
    event = PooledResults(pending.games, pending.points, pending.opponents)
    dropped = clauses.is_dropped(event, _pooled_results(rules, state, seat, month))
    working = PoolAddition(1.0 if dropped else 0.0, event.games, event.points, event.opponents)
    record(journal, place, seat, lines.POOL, 0.0, working)
    if not dropped:
        stored = state.pooled[counts.pooled]
        stored.games, stored.points, stored.opponents = event
        stored.month, stored.earlier = month, player.newest_pooled
        player.newest_pooled = counts.pooled
        counts.pooled += 1
    pending.games = pending.points = pending.opponents = 0.0


@kernel
def _publish(book: Compiled, rules: Rules, state: State, journal: Journal, place: Place, seat: int, month: int) -> None:
    """Update one player on the new list: apply their change, remove their rating, or give them a first one."""
    player = state.players[seat]
    if not isnan(state.rating[seat]):
        change = clauses.list_change(rules, state.rating[seat], player.changes)
        apply_change(journal, place, seat, state.rating, change, rules.rounding)
        state.games[seat] += player.games
        player.peak = max(state.rating[seat], player.peak)
        if clauses.is_under_floor(rules, state.rating[seat]):
            set_rating(journal, place, seat, lines.UNRATED, state.rating, np.nan)
            state.games[seat], state.assumed[seat], player.peak = 0, 0, np.nan
    elif player.newest_pooled != NO_POOL_EVENT and state.pooled[player.newest_pooled].month == month:
        pool = _pooled_results(rules, state, seat, month)
        if clauses.is_enough(rules, pool):
            first = clauses.first_rating(book, rules, pool)
            published = not clauses.is_under_floor(rules, first.rating)
            record(journal, place, seat, lines.FIRST_RATING, first.rating if published else 0.0, first)
            if published:
                _set_first_rating(state, seat, first.rating)
                state.games[seat], state.assumed[seat] = pool.games, 0
    player.games, player.changes = 0, 0.0


@kernel
def _close_list(
    book: Compiled, pairings: Pairings, calendar: Calendar, state: State, journal: Journal, list_index: int, day: int
) -> None:
    """Rate a month's events and publish its list.

    Events are rated by the edition of their first day, and the list closes by that of the day before it.
    """
    rules: Rules = in_force(book, day - 1)
    groups, month = calendar.groups, calendar.month[list_index]
    events = calendar.events_by_list[calendar.list_starts[list_index] : calendar.list_starts[list_index + 1]]
    new_list = NewList(day, 1970 + (month - 1) // 12)
    for number in events:
        _count_games(in_force(book, calendar.events[number].first_day), pairings, calendar, state, number)
    for number in events:
        if len(journal.wanted) or len(journal.status):
            _rate_event(book, pairings, calendar, state, journal, number, new_list)
        else:  # the same call with a silent journal, so that the compiler drops the recording code
            _rate_event(book, pairings, calendar, state, lines.null_journal(journal), number, new_list)
        if state.counts[0].pending:
            state.counts[0].pending = 0
            place = place_of(day, groups.last_row[number], rules)
            for entry_index in entries_of(groups, number):
                _add_to_pool(rules, state, journal, place, groups.seats[entry_index], month)
    place = place_of(day, lines.NO_ROW, rules)
    for number in events:
        for entry_index in entries_of(groups, number):
            if state.players[groups.seats[entry_index]].games:
                _publish(book, rules, state, journal, place, groups.seats[entry_index], month)


@loop
def rate_lists(
    book: Compiled, pairings: Pairings, calendar: Calendar, state: State, journal: Journal, start: int, end: int
) -> None:
    """Run the agenda from `start` up to `end`: enter players, open events and close lists."""
    agenda = calendar.agenda
    for step in range(start, end):
        item, day = agenda.item[step], day_of(agenda.moment[step])
        if agenda.action[step] == ENTER:
            seat = calendar.entrants[item]
            if isnan(state.rating[seat]) and not isnan(state.players[seat].entry_rating):
                state.start[seat] = state.players[seat].entry_rating
                _set_first_rating(state, seat, state.start[seat])
        elif agenda.action[step] == OPEN:
            _open_event(in_force(book, day), calendar, state, journal, item)
        else:
            _close_list(book, pairings, calendar, state, journal, item, day)


@loop
def fill_current_ks(book: Compiled, state: State, day: int, year: int, ks: Floats) -> None:
    """Fill `ks` with each seat's K on a day, or NaN for an unrated player."""
    rules: Rules = in_force(book, day)
    for seat in range(len(ks)):
        k = clauses.k_factor(rules, _k_case(rules, state, seat, year), 0.0)
        ks[seat] = np.nan if isnan(state.rating[seat]) else k.full
