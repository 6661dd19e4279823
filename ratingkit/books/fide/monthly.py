"""FIDE's loop: events take their start list's ratings, and each month's list rates those that have ended."""

from typing import Any, NamedTuple

import numpy as np

from ratingkit import formulas
from ratingkit.books.fide.clauses import counted_gap, first_rating, game_status, k_class, k_of_class, limited_k
from ratingkit.days import ALWAYS
from ratingkit.engine import journal as lines
from ratingkit.engine.compiled import Compiled, expectation, in_force
from ratingkit.engine.groups import ENTER, OPEN, Agenda, Groups
from ratingkit.engine.journal import Journal, Place, mark, move, place_of, record, settle
from ratingkit.engine.schedule import Pairings
from ratingkit.engine.sides import or_printed
from ratingkit.history.results import PLAYED
from ratingkit.kernel import Codes, Flags, Floats, Ints, Rules, kernel, loop

MONTH, GAMES, POINTS, OPPONENTS, EARLIER = range(5)
POOLED, DROPPED = range(2)


class Game(NamedTuple):
    own: float
    opponent: float
    gap: float
    expected: float
    score: float
    case: float
    full_k: float
    games: float
    k: float


class Pooled(NamedTuple):
    """An unrated player's event, `POOLED` or `DROPPED`."""

    fate: float
    games: float
    points: float
    opponents: float


class Calendar(NamedTuple):
    """The events, and the lists that rate them. Months count from 1970."""

    groups: Groups
    first_day: Ints
    year: Ints
    standard: Flags
    minutes: Floats
    events: Ints
    event_starts: Ints
    month: Ints
    entrants: Ints


class Players(NamedTuple):
    rating: Floats
    games: Floats
    peak: Floats
    born: Floats
    start: Floats
    waiting: Floats
    """The rating that a player will enter with."""
    standard_seat: Ints
    last_game: Ints
    newest_part: Ints
    too_low: Floats


class Desk(NamedTuple):
    """Of each entry: `used` and `case`. Of each seat, while a list closes: the rest. `pools` has a row an event."""

    used: Floats
    case: Codes
    rated: Ints
    total: Floats
    widest: Any
    tally: Any
    pools: Any
    parts: Ints


@kernel
def _enter(players: Players, seat: int, rating: float) -> None:
    players.rating[seat], players.newest_part[seat] = rating, -1
    players.peak[seat] = np.fmax(players.peak[seat], rating)


@kernel
def _open(rules: Rules, calendar: Calendar, players: Players, desk: Desk, journal: Journal, event: int) -> None:
    groups = calendar.groups
    for entry in range(groups.entry_starts[event], groups.entry_starts[event + 1]):
        seat = groups.seats[entry]
        if np.isnan(players.rating[seat]):
            other = players.standard_seat[seat]
            brought = players.rating[other] if other >= 0 and not np.isnan(players.rating[other]) else rules.start
            if not np.isnan(brought):
                place = place_of(calendar.first_day[event], groups.first_row[event], rules)
                move(journal, place, seat, lines.ENTRY, players.rating, brought)
                _enter(players, seat, brought)
                players.games[seat] = 0
        elif (
            players.rating[seat] < rules.floor
            and players.rating[seat] == players.start[seat]
            and players.last_game[seat] == ALWAYS
        ):
            players.too_low[seat] = rules.floor
        desk.used[entry] = players.rating[seat]
        desk.case[entry] = k_class(
            rules, players.peak[seat], calendar.year[event] - players.born[seat], players.games[seat]
        )


@kernel
def _ratings(
    rules: Rules, pairings: Pairings, calendar: Calendar, desk: Desk, event: int, at: int
) -> tuple[int, float, float]:
    """Whether the game at a place counts, and its players' ratings on the start list."""
    groups = calendar.groups
    row = groups.rows[at]
    if pairings.outcome[row] != PLAYED:
        return lines.UNPLAYED, np.nan, np.nan
    first = or_printed(rules, pairings.printed1, row, desk.used[groups.entry1[at]])
    second = or_printed(rules, pairings.printed2, row, desk.used[groups.entry2[at]])
    minutes = calendar.minutes[row] if len(calendar.minutes) else np.nan
    return (
        game_status(rules, first, second, minutes, calendar.standard[event], calendar.first_day[event]),
        first,
        second,
    )


@kernel
def _count(rules: Rules, pairings: Pairings, calendar: Calendar, desk: Desk, event: int) -> None:
    """Adds an event's games against rated opponents to each player's n."""
    groups = calendar.groups
    for at in range(groups.row_starts[event], groups.row_starts[event + 1]):
        status, first, second = _ratings(rules, pairings, calendar, desk, event, at)
        if status == lines.RATED:
            desk.rated[pairings.first[groups.rows[at]]] += not np.isnan(second)
            desk.rated[pairings.second[groups.rows[at]]] += not np.isnan(first)


@kernel
def _find_widest(
    rules: Rules, pairings: Pairings, calendar: Calendar, players: Players, desk: Desk, event: int
) -> None:
    groups = calendar.groups
    for entry in range(groups.entry_starts[event], groups.entry_starts[event + 1]):
        desk.widest[groups.seats[entry], 0] = 0.0
    for at in range(groups.row_starts[event], groups.row_starts[event + 1]):
        status, first, second = _ratings(rules, pairings, calendar, desk, event, at)
        row = groups.rows[at]
        for seat, own, other in ((pairings.first[row], first, second), (pairings.second[row], second, first)):
            if status == lines.RATED:
                gap = (players.rating[seat] if np.isnan(own) else own) - other
                if gap > desk.widest[seat, 0]:
                    desk.widest[seat, 0], desk.widest[seat, 1] = gap, row


@kernel
def _rate_side(
    book: Compiled, rules: Rules, players: Players, desk: Desk, journal: Journal, place: Place,
    seat: int, case: int, own: float, opponent: float, score: float, standard: bool, year: int,
) -> float:  # fmt: skip
    """Rates one side of a game against a rated opponent (8.3), or keeps it for the pool. Gives its expectation."""
    if np.isnan(players.rating[seat]):
        desk.tally[seat, GAMES] += 1
        desk.tally[seat, POINTS] += score
        desk.tally[seat, OPPONENTS] += opponent
        return np.nan
    if np.isnan(own):  # 8.2.4
        own, case = (
            players.rating[seat],
            k_class(rules, players.peak[seat], year - players.born[seat], players.games[seat]),
        )
    gap = counted_gap(rules, own, opponent, standard, rules.cap_once != 0 and desk.widest[seat, 1] == place.row)
    expected, full_k, games = (
        expectation(book, rules, rules.expectation, gap),
        k_of_class(rules, case),
        float(desk.rated[seat]),
    )
    game = Game(own, opponent, gap, expected, score, float(case), full_k, games, limited_k(rules, full_k, games))
    change = formulas.elo_change(game.k, score, expected)
    record(journal, place, seat, lines.GAME, change, game)
    desk.total[seat] += change
    return expected


@kernel
def _pool(closing: Rules, players: Players, desk: Desk, seat: int, month: int) -> tuple[float, float, float]:
    """The games, points and opponents' ratings that a player has on the newest lists (7.1.4)."""
    games, points, opponents, part = 0.0, 0.0, 0.0, int(players.newest_part[seat])
    while part >= 0 and desk.pools[part, MONTH] > month - closing.pool_lists:
        games, points = games + desk.pools[part, GAMES], points + desk.pools[part, POINTS]
        opponents, part = opponents + desk.pools[part, OPPONENTS], int(desk.pools[part, EARLIER])
    return games, points, opponents


@kernel
def _add_to_pool(
    closing: Rules, players: Players, desk: Desk, journal: Journal, place: Place, seat: int, month: int
) -> None:
    """A first event with no points is dropped (8.2.1)."""
    games, points, opponents = desk.tally[seat, GAMES], desk.tally[seat, POINTS], desk.tally[seat, OPPONENTS]
    dropped = points == 0 and _pool(closing, players, desk, seat, month)[0] == 0
    record(journal, place, seat, lines.POOL, 0.0, Pooled(1.0 * dropped, games, points, opponents))
    if not dropped:
        part = desk.parts[0]
        desk.tally[seat, MONTH], desk.tally[seat, EARLIER] = month, players.newest_part[seat]
        for column in range(EARLIER + 1):
            desk.pools[part, column] = desk.tally[seat, column]
        players.newest_part[seat], desk.parts[0] = part, part + 1
    desk.tally[seat, GAMES] = desk.tally[seat, POINTS] = desk.tally[seat, OPPONENTS] = 0.0


@kernel
def _rate_event(
    book: Compiled, closing: Rules, pairings: Pairings, calendar: Calendar, players: Players, desk: Desk,
    journal: Journal, event: int, month: int, day: int,
) -> None:  # fmt: skip
    groups, rules = calendar.groups, in_force(book, calendar.first_day[event])
    standard, year = calendar.standard[event], 1970 + (month - 1) // 12
    if rules.cap_once:
        _find_widest(rules, pairings, calendar, players, desk, event)
    pooled = False
    for at in range(groups.row_starts[event], groups.row_starts[event + 1]):
        row, forecast = groups.rows[at], np.nan
        status, first, second = _ratings(rules, pairings, calendar, desk, event, at)
        if status == lines.RATED:
            place, result = place_of(day, row, rules), pairings.result[row]
            for seat, entry, own, other, score in (
                (pairings.second[row], groups.entry2[at], second, first, 1 - result),
                (pairings.first[row], groups.entry1[at], first, second, result),
            ):
                if not np.isnan(other):
                    case = int(desk.case[entry])
                    forecast = _rate_side(
                        book, rules, players, desk, journal, place, seat, case, own, other, score, standard, year
                    )
                    pooled |= np.isnan(forecast)
                    players.last_game[seat] = max(players.last_game[seat], pairings.day[row])
            if np.isnan(first + second):
                status, forecast = (
                    lines.NO_RATINGS if np.isnan(first) and np.isnan(second) else lines.ONE_RATING,
                    np.nan,
                )
        mark(journal, row, status, forecast)
    for entry in range(groups.entry_starts[event], groups.entry_starts[event + 1] if pooled else 0):
        if desk.tally[groups.seats[entry], GAMES]:
            place = place_of(day, groups.last_row[event], closing)
            _add_to_pool(closing, players, desk, journal, place, groups.seats[entry], month)


@kernel
def _publish(
    book: Compiled, closing: Rules, players: Players, desk: Desk, journal: Journal, place: Place, seat: int, month: int
) -> None:
    """One player's line on the new list: a change (8.3.4), the loss of a rating (7.2.1), or a first one (8.2)."""
    if not np.isnan(players.rating[seat]):
        settle(journal, place, seat, players.rating, desk.total[seat], closing.rounding)
        players.games[seat] += desk.rated[seat]
        players.peak[seat] = np.fmax(players.peak[seat], players.rating[seat])
        if players.rating[seat] < closing.floor:
            move(journal, place, seat, lines.UNRATED, players.rating, np.nan)
            players.games[seat], players.peak[seat] = 0, np.nan
    elif players.newest_part[seat] >= 0 and desk.pools[players.newest_part[seat], MONTH] == month:
        games, points, opponents = _pool(closing, players, desk, seat, month)
        if games >= closing.first_games:
            first = first_rating(book, closing, games, points, opponents)
            published = not first.rating < closing.floor
            record(journal, place, seat, lines.FIRST_RATING, first.rating if published else 0.0, first)
            if published:
                _enter(players, seat, first.rating)
                players.games[seat] = games
    desk.rated[seat], desk.total[seat] = 0, 0.0


@loop
def list_by_list(
    book: Compiled, pairings: Pairings, calendar: Calendar, players: Players, desk: Desk, journal: Journal,
    agenda: Agenda, start: int, end: int,
) -> None:  # fmt: skip
    groups = calendar.groups
    for at in range(start, end):
        item, day = agenda.item[at], agenda.moment[at] // 2
        if agenda.action[at] == ENTER:
            seat = calendar.entrants[item]
            if np.isnan(players.rating[seat]) and not np.isnan(players.waiting[seat]):
                players.start[seat] = players.waiting[seat]
                _enter(players, seat, players.waiting[seat])
        elif agenda.action[at] == OPEN:
            _open(in_force(book, day), calendar, players, desk, journal, item)
        else:
            closing, month = in_force(book, day - 1), calendar.month[item]
            events = calendar.events[calendar.event_starts[item] : calendar.event_starts[item + 1]]
            for event in events:
                _count(in_force(book, calendar.first_day[event]), pairings, calendar, desk, event)
            for event in events:
                _rate_event(book, closing, pairings, calendar, players, desk, journal, event, month, day)
            for event in events:
                for entry in range(groups.entry_starts[event], groups.entry_starts[event + 1]):
                    if desk.rated[groups.seats[entry]]:
                        _publish(
                            book,
                            closing,
                            players,
                            desk,
                            journal,
                            place_of(day, -1, closing),
                            groups.seats[entry],
                            month,
                        )


@loop
def current_ks(book: Compiled, players: Players, day: int, year: int, ks: Floats) -> None:
    rules = in_force(book, day)
    for seat in range(len(ks)):
        case = k_class(rules, players.peak[seat], year - players.born[seat], players.games[seat])
        ks[seat] = np.nan if np.isnan(players.rating[seat]) else k_of_class(rules, case)
