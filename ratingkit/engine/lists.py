"""Which rating list each game belongs to."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ratingkit.history import History
from ratingkit.history.events import codes_of
from ratingkit.history.outcomes import PLAYED
from ratingkit.history.time_controls import control_minutes
from ratingkit.history.vocabulary import CHESS
from ratingkit.kernel import Floats, Ints
from ratingkit.rules import RuleBook
from ratingkit.text.language import Message, counted, msg

_CLOCK_KEYS = ("rapid_over", "standard_from")


class Lists(NamedTuple):
    """The names of the rating lists, and each row's list as an index into them."""

    names: tuple[str, ...]
    of_row: Ints
    minutes: Floats
    """The minutes of each row whose time control chose its list, else NaN. Empty if there is no such row."""
    overruled: Floats
    """The minutes of each row whose list is stated, and so overrules its time control."""


def lists_key(book: RuleBook) -> tuple[float, ...]:
    """The book's time-control limits, which are all that the lists depend on. They serve as a cache key."""
    return tuple(book[key] for key in _CLOCK_KEYS if book.has(key))


def assign_lists(history: History, book: RuleBook) -> Lists:
    """Assign each game to a list: the one stated, else the one for its time control, else a default."""
    games, listed = history.games, history.listed
    list_codes = codes_of(games, "list")
    names = list(games["list"].cat.categories) if "list" in games else []
    players_lists = list(listed["list"].dropna().unique()) if "list" in listed else []
    limits = lists_key(book)
    minutes = overruled = np.zeros(0)
    if limits and "time_control" in games:
        controls = games["time_control"].cat
        minutes = np.array([*map(control_minutes, controls.categories), np.nan])[controls.codes]
        unreadable = (list_codes < 0) & (controls.codes.to_numpy() >= 0) & np.isnan(minutes)
        if unreadable.any():
            text = games["time_control"].iloc[np.argmax(unreadable)]
            problem = msg(
                'the time control "{text}" cannot be read. Add a list column that says standard, rapid or blitz.',
                text=text,
            )
            history.refuse(unreadable, problem)
        minutes, overruled = np.where(list_codes < 0, minutes, np.nan), np.where(list_codes < 0, np.nan, minutes)
        names += [name for name in CHESS if name not in names]
        standard, rapid, blitz = map(names.index, CHESS)
        by_clock = np.select([minutes >= limits[1], minutes > limits[0]], [standard, rapid], blitz)
        list_codes = np.where(np.isnan(minutes), list_codes, by_clock)
    nameless = "list" not in games and not len(minutes)
    if nameless or (list_codes < 0).any() or not len(list_codes):
        if (list_codes >= 0).any() and not limits:
            history.refuse(list_codes < 0, msg("this game has no list, though other games have one. Write its list."))
        if len(players_lists) == 1 and (list_codes < 0).all():
            name = players_lists[0]
        elif limits or CHESS[0] in players_lists:
            name = CHESS[0]
        else:
            name = ""
            if players_lists:
                problem = msg("this game has no list, and the table of players has several. Write its list.")
                history.refuse(list_codes < 0, problem)
        if name not in names:
            names.append(name)
        if nameless and len(players_lists) < 2:
            return Lists((name,), np.zeros(len(list_codes), np.int32), minutes, overruled)
        list_codes = np.where(list_codes < 0, names.index(name), list_codes)
    used = np.bincount(list_codes, minlength=len(names)) > 0 if len(list_codes) else np.array(names) == name
    with_games = [
        name
        for name, has_games in zip(names, used, strict=True)
        if has_games and (len(list_codes) or not players_lists)
    ]
    ordered = sorted({*with_games, *players_lists}, key=lambda name: (CHESS.index(name) if name in CHESS else 3, name))
    position = np.array([ordered.index(name) if name in ordered else -1 for name in names], np.int32)
    return Lists(tuple(ordered), position[list_codes], minutes, overruled)


def refuse_match_scores(history: History, book: RuleBook) -> None:
    if "match_score" in history.games:
        problem = msg(
            "the rules “{book}” rate single games, and this is the score of a match. Write a row for each game.",
            book=book.title,
        )
        history.refuse(history.games["match_score"].to_numpy(), problem)


def overruled_clocks(history: History, book: RuleBook, lists: Lists, rows: int) -> Iterator[Message]:
    """Yield a remark if any of the first `rows` games is listed as rapid or blitz but is too fast for that list."""
    if len(lists.overruled):
        limits = dict(zip(CHESS[1:], (book["rapid_over"], book["blitz_over"]), strict=True))
        limit = np.array([limits.get(name) for name in lists.names], np.float64)[lists.of_row]
        if games := int(((lists.overruled <= limit) & (history.outcomes == PLAYED))[:rows].sum()):
            yield counted(
                "{n:,} game counts on the list that is given for it, though its time control is too fast for that.",
                "{n:,} games count on the list that is given for them, though their time control is too fast for that.",
                games,
            )


def doubtful_lists(history: History, book: RuleBook) -> Iterator[Message]:
    """Yield a remark on events that default to the standard list, though their names suggest rapid or blitz."""
    if lists_key(book):
        events, games = history.games["event"].cat.categories, history.games
        quick = np.flatnonzero(events.str.contains("rapid|blitz|рапид|блиц|быстр", case=False))
        unspecified = (codes_of(games, "list") < 0) & (codes_of(games, "time_control") < 0)
        if len(quick) and len(names := events[np.intersect1d(quick, codes_of(games, "event")[unspecified])]):
            yield msg(
                "These events sound like rapid or blitz, but have no list or time control: {names}. "
                "Fill in their list under “Events”, or in the file.",
                names=list(names[:5]),
            )
