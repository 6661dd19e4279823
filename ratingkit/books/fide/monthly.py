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
from ratingkit.engine.groups import ENTER, OPEN, Agenda, Groups, entries_of, game_at, places_of
from ratingkit.engine.journal import Journal, Place, mark, mark_ratings, move, pay, place_of, record
from ratingkit.engine.schedule import Pairings
from ratingkit.engine.sides import or_printed
from ratingkit.history.outcomes import PLAYED
from ratingkit.kernel import Floats, Ints, Records, kernel, loop

TOO_SHORT, LOPSIDED, UNRATED_MATCH, TOO_LATE, NO_RATINGS, ONE_RATING = range(lines.OWN_REASON, lines.OWN_REASON + 6)
NO_PART = -1


class Pooled(NamedTuple):
    dropped: float
    games: float
    points: float
    opponents: float


class Entered(NamedTuple):
    before: float
    after: float
    from_standard: float


class EventRecord:
    """A `plain` one is standard, in time, no match and without time controls, so that every played game counts."""

    first_day: int
    year: int
    standard: bool
    match: bool
    late: bool
    plain: bool


class Calendar(NamedTuple):
    """The events, and the lists that rate them: `on_lists` has the events list by list, from `list_starts`."""

    groups: Groups
    events: Records[EventRecord]
    minutes: Floats
    overruled: Floats
    on_lists: Ints
    list_starts: Ints
    month: Ints
    entrants: Ints
    agenda: Agenda


class Player:
    """`games` and `changes` are those on the list that is closing. `waiting` is the rating that one will enter with."""

    changes: float
    games: int
    last_game: int
    peak: float
    born: float
    waiting: float
    too_low: float
    widest_gap: float
    widest_row: int
    standard_seat: int
    newest_part: int


class Starter:
    """A player on an event's start list."""

    rating: float
    case: int


class Part:
    """One event in an unrated player's pool."""

    games: float
    points: float
    opponents: float
    month: int
    earlier: int


class Counts:
    """The parts in use, the games in `pending`, and the games that 1.1 would not rate but for their given list."""

    parts: int
    pending: int
    short_games: int


class State(NamedTuple):
    """`pending` has each seat's part of the event that is being rated."""

    rating: Floats
    games: Floats
    assumed: Floats
    start: Floats
    players: Records[Player]
    entries: Records[Starter]
    pending: Records[Part]
    parts: Records[Part]
    counts: Records[Counts]


class Side(NamedTuple):
    seat: int
    case: int
    own: float
    opponent: float
    score: float


class Closing(NamedTuple):
    """The day of a new list, and the year of the one before it."""

    day: int
    latest_year: int


class Pairing(NamedTuple):
    row: int
    status: int
    white: Side
    black: Side


@kernel
def _enter(state: State, seat: int, rating: float) -> None:
    player = state.players[seat]
    state.rating[seat], player.peak, player.newest_part = rating, np.fmax(player.peak, rating), NO_PART


@kernel
def _case(rules: Rules, state: State, seat: int, year: int) -> int:
    return clauses.k_case(rules, state.players[seat].peak, year - state.players[seat].born, state.games[seat])


@kernel
def _admit(rules: Rules, state: State, journal: Journal, place: Place, seat: int) -> None:
    """An unrated player enters rapid or blitz with their standard rating, or else with the book's start, if any."""
    other = state.players[seat].standard_seat
    from_standard = other >= 0 and not isnan(state.rating[other])
    rating = state.rating[other] if from_standard else rules.start
    if not isnan(rating):
        record(journal, place, seat, lines.ENTRY, rating, Entered(np.nan, rating, 1.0 if from_standard else 0.0))
        _enter(state, seat, rating)
        state.games[seat] = state.assumed[seat] = 0


@kernel
def _open(rules: Rules, calendar: Calendar, state: State, journal: Journal, number: int) -> None:
    groups, event = calendar.groups, calendar.events[number]
    for at in entries_of(groups, number):
        seat, entry = groups.seats[at], state.entries[at]
        rating, player = state.rating[seat], state.players[seat]
        if isnan(rating):
            _admit(rules, state, journal, place_of(event.first_day, groups.first_row[number], rules), seat)
        elif clauses.is_under_floor(rules, rating) and rating == state.start[seat] and player.last_game == ALWAYS:
            player.too_low = rules.floor
        entry.rating, entry.case = state.rating[seat], _case(rules, state, seat, event.year)


@kernel
def _status(rules: Rules, event: EventRecord, first: float, second: float, minutes: float) -> int:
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
def _game(rules: Rules, pairings: Pairings, calendar: Calendar, state: State, event: EventRecord, at: int) -> Pairing:
    """The game at a place, with its players as the start list has them."""
    row, entry1, entry2 = game_at(calendar.groups, at)
    one, two, result = state.entries[entry1], state.entries[entry2], pairings.result[row]
    first = or_printed(rules, pairings.printed1, row, one.rating)
    second = or_printed(rules, pairings.printed2, row, two.rating)
    status = lines.RATED if pairings.outcome[row] == PLAYED else lines.UNPLAYED
    if status == lines.RATED and not event.plain:
        status = _status(rules, event, first, second, calendar.minutes[row] if len(calendar.minutes) else np.nan)
    white = Side(max(pairings.first[row], 0), one.case, first, second, result)
    return Pairing(row, status, white, Side(max(pairings.second[row], 0), two.case, second, first, 1 - result))


@kernel
def _count(rules: Rules, pairings: Pairings, calendar: Calendar, state: State, number: int) -> None:
    """Add an event's games against rated opponents to each player's n, and note the day of their last."""
    event = calendar.events[number]
    for at in places_of(calendar.groups, number):
        row, status, white, black = _game(rules, pairings, calendar, state, event, at)
        if status == lines.RATED:
            day = pairings.day[row]
            _count_side(state, white, day)
            _count_side(state, black, day)


@kernel
def _count_side(state: State, side: Side, day: int) -> None:
    if not isnan(side.opponent):
        player = state.players[side.seat]
        player.games, player.last_game = player.games + 1, max(player.last_game, day)


@kernel
def _find_widest(rules: Rules, pairings: Pairings, calendar: Calendar, state: State, number: int) -> None:
    for at in entries_of(calendar.groups, number):
        state.players[calendar.groups.seats[at]].widest_gap = 0.0
    for at in places_of(calendar.groups, number):
        game = _game(rules, pairings, calendar, state, calendar.events[number], at)
        if game.status == lines.RATED:
            _widen(state, game.white, game.row)
            _widen(state, game.black, game.row)


@kernel
def _widen(state: State, side: Side, row: int) -> None:
    player, gap = state.players[side.seat], (state.rating[side.seat] if isnan(side.own) else side.own) - side.opponent
    if gap > player.widest_gap:
        player.widest_gap, player.widest_row = gap, row


@kernel
def _rate_side(
    book: Compiled, rules: Rules, state: State, journal: Journal, place: Place, side: Side, standard: bool, year: int
) -> float:
    """Rate one side of a game against a rated opponent, or keep it for the pool. Gives the expected score."""
    seat, case, own, opponent, score = side
    if isnan(opponent):
        return np.nan
    player = state.players[seat]
    if isnan(state.rating[seat]):
        part = state.pending[seat]
        part.games, part.points, part.opponents = part.games + 1, part.points + score, part.opponents + opponent
        state.counts[0].pending += 1
        return np.nan
    if isnan(own):  # 8.2.4: rated since the event began, so the latest rating and K are used
        own, case = state.rating[seat], _case(rules, state, seat, year)
    gap = clauses.counted_gap(rules, own, opponent, standard, player.widest_row == place.row)
    game = clauses.rate_game(book, rules, own, opponent, gap, score, clauses.k_factor(rules, case, float(player.games)))
    record(journal, place, seat, lines.GAME, game.change, game)
    player.changes += game.change
    return game.expected


@kernel
def _rate_event(
    book: Compiled, pairings: Pairings, calendar: Calendar, state: State, journal: Journal, number: int, new: Closing
) -> None:
    groups, event = calendar.groups, calendar.events[number]
    rules: Rules = in_force(book, event.first_day)
    if rules.cap_once:
        _find_widest(rules, pairings, calendar, state, number)
    for at in places_of(groups, number):
        row, status, white, black = _game(rules, pairings, calendar, state, event, at)
        first, second, forecast = white.own, black.own, np.nan
        if status == lines.RATED:
            place = place_of(new.day, row, rules)
            _rate_side(book, rules, state, journal, place, black, event.standard, new.latest_year)
            forecast = _rate_side(book, rules, state, journal, place, white, event.standard, new.latest_year)
            if isnan(first + second):
                status, forecast = NO_RATINGS if isnan(first) and isnan(second) else ONE_RATING, np.nan
            if len(calendar.overruled) and event.standard:
                state.counts[0].short_games += clauses.is_too_short(rules, first, second, calendar.overruled[row])
            mark_ratings(journal, row, first, second)
        mark(journal, row, status, forecast)


@kernel
def _pool(rules: Rules, state: State, seat: int, month: int) -> PooledResults:
    pool, at = PooledResults(0.0, 0.0, 0.0), state.players[seat].newest_part
    while at != NO_PART and clauses.is_in_pool(rules, state.parts[at].month, month):
        part = state.parts[at]
        pool = PooledResults(pool.games + part.games, pool.points + part.points, pool.opponents + part.opponents)
        at = part.earlier
    return pool


@kernel
def _add_to_pool(rules: Rules, state: State, journal: Journal, place: Place, seat: int, month: int) -> None:
    pending, player, counts = state.pending[seat], state.players[seat], state.counts[0]
    if not pending.games:
        return
    event = PooledResults(pending.games, pending.points, pending.opponents)
    dropped = clauses.is_dropped(event, _pool(rules, state, seat, month))
    working = Pooled(1.0 if dropped else 0.0, event.games, event.points, event.opponents)
    record(journal, place, seat, lines.POOL, 0.0, working)
    if not dropped:
        part = state.parts[counts.parts]
        part.games, part.points, part.opponents = event
        part.month, part.earlier = month, player.newest_part
        player.newest_part, counts.parts = counts.parts, counts.parts + 1
    pending.games = pending.points = pending.opponents = 0.0


@kernel
def _publish(book: Compiled, rules: Rules, state: State, journal: Journal, place: Place, seat: int, month: int) -> None:
    """One player's line on the new list: a change, the loss of a rating, or a first one."""
    player = state.players[seat]
    if not isnan(state.rating[seat]):
        change = clauses.list_change(rules, state.rating[seat], player.changes)
        pay(journal, place, seat, state.rating, change, rules.rounding)
        state.games[seat] += player.games
        player.peak = max(state.rating[seat], player.peak)
        if clauses.is_under_floor(rules, state.rating[seat]):
            move(journal, place, seat, lines.UNRATED, state.rating, np.nan)
            state.games[seat], state.assumed[seat], player.peak = 0, 0, np.nan
    elif player.newest_part != NO_PART and state.parts[player.newest_part].month == month:
        pool = _pool(rules, state, seat, month)
        if clauses.is_enough(rules, pool):
            first = clauses.first_rating(book, rules, pool)
            published = not clauses.is_under_floor(rules, first.rating)
            record(journal, place, seat, lines.FIRST_RATING, first.rating if published else 0.0, first)
            if published:
                _enter(state, seat, first.rating)
                state.games[seat], state.assumed[seat] = pool.games, 0
    player.games, player.changes = 0, 0.0


@kernel
def _close_list(
    book: Compiled, pairings: Pairings, calendar: Calendar, state: State, journal: Journal, item: int, day: int
) -> None:
    """Events are rated by the edition of their first day, and the list closes by that of the day before it."""
    closing: Rules = in_force(book, day - 1)
    groups, month = calendar.groups, calendar.month[item]
    events = calendar.on_lists[calendar.list_starts[item] : calendar.list_starts[item + 1]]
    new = Closing(day, 1970 + (month - 1) // 12)
    for number in events:
        _count(in_force(book, calendar.events[number].first_day), pairings, calendar, state, number)
    for number in events:
        if len(journal.wanted) or len(journal.status):
            _rate_event(book, pairings, calendar, state, journal, number, new)
        else:  # the same, where the compiler can drop all writing
            _rate_event(book, pairings, calendar, state, lines.silenced(journal), number, new)
        if state.counts[0].pending:
            state.counts[0].pending = 0
            place = place_of(day, groups.last_row[number], closing)
            for at in entries_of(groups, number):
                _add_to_pool(closing, state, journal, place, groups.seats[at], month)
    place = place_of(day, lines.NO_ROW, closing)
    for number in events:
        for at in entries_of(groups, number):
            if state.players[groups.seats[at]].games:
                _publish(book, closing, state, journal, place, groups.seats[at], month)


@loop
def list_by_list(
    book: Compiled, pairings: Pairings, calendar: Calendar, state: State, journal: Journal, start: int, end: int
) -> None:
    agenda = calendar.agenda
    for step in range(start, end):
        item, day = agenda.item[step], day_of(agenda.moment[step])
        if agenda.action[step] == ENTER:
            seat = calendar.entrants[item]
            if isnan(state.rating[seat]) and not isnan(state.players[seat].waiting):
                state.start[seat] = state.players[seat].waiting
                _enter(state, seat, state.start[seat])
        elif agenda.action[step] == OPEN:
            _open(in_force(book, day), calendar, state, journal, item)
        else:
            _close_list(book, pairings, calendar, state, journal, item, day)


@loop
def current_ks(book: Compiled, state: State, day: int, year: int, ks: Floats) -> None:
    rules: Rules = in_force(book, day)
    for seat in range(len(ks)):
        k = clauses.k_factor(rules, _case(rules, state, seat, year), 0.0)
        ks[seat] = np.nan if isnan(state.rating[seat]) else k.full
