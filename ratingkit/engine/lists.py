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
    names: tuple[str, ...]
    of_row: Ints
    minutes: Floats
    """Of each row whose time control chose its list; else NaN. Empty if there is no such row."""
    overruled: Floats
    """The same of each row whose list is given, whatever its time control."""


def lists_key(book: RuleBook) -> tuple[float, ...]:
    """All that the lists depend on in a book."""
    return tuple(book[key] for key in _CLOCK_KEYS if book.has(key))


def assign_lists(history: History, book: RuleBook) -> Lists:
    games, listed = history.games, history.listed
    own = codes_of(games, "list")
    names = list(games["list"].cat.categories) if "list" in games else []
    of_players = list(listed["list"].dropna().unique()) if "list" in listed else []
    clocks = lists_key(book)
    minutes = overruled = np.zeros(0)
    if clocks and "time_control" in games:
        controls = games["time_control"].cat
        minutes = np.array([*map(control_minutes, controls.categories), np.nan])[controls.codes]
        unread = (own < 0) & (controls.codes.to_numpy() >= 0) & np.isnan(minutes)
        if unread.any():
            text = games["time_control"].iloc[np.argmax(unread)]
            problem = msg(
                'the time control "{text}" cannot be read. Give the list: standard, rapid or blitz.', text=text
            )
            history.refuse(unread, problem)
        minutes, overruled = np.where(own < 0, minutes, np.nan), np.where(own < 0, np.nan, minutes)
        names += [name for name in CHESS if name not in names]
        standard, rapid, blitz = map(names.index, CHESS)
        by_clock = np.select([minutes >= clocks[1], minutes > clocks[0]], [standard, rapid], blitz)
        own = np.where(np.isnan(minutes), own, by_clock)
    nameless = "list" not in games and not len(minutes)
    if nameless or (own < 0).any() or not len(own):
        if (own >= 0).any() and not clocks:
            history.refuse(own < 0, msg("there is no list, though other games have one. Write it."))
        if len(of_players) == 1 and (own < 0).all():
            name = of_players[0]
        elif clocks or CHESS[0] in of_players:
            name = CHESS[0]
        else:
            name = ""
            if of_players:
                problem = msg("the game names no list, and the players table has several. Give its list.")
                history.refuse(own < 0, problem)
        if name not in names:
            names.append(name)
        if nameless and len(of_players) < 2:
            return Lists((name,), np.zeros(len(own), np.int32), minutes, overruled)
        own = np.where(own < 0, names.index(name), own)
    used = np.bincount(own, minlength=len(names)) > 0 if len(own) else np.array(names) == name
    kept = [name for name, has_games in zip(names, used, strict=True) if has_games and (len(own) or not of_players)]
    final = sorted({*kept, *of_players}, key=lambda name: (CHESS.index(name) if name in CHESS else 3, name))
    position = np.array([final.index(name) if name in final else -1 for name in names], np.int32)
    return Lists(tuple(final), position[own], minutes, overruled)


def refuse_match_scores(history: History, book: RuleBook) -> None:
    if "match_score" in history.games:
        problem = msg(
            "{book} rates single games, and this is a match score. Write a row for each game.", book=book.name
        )
        history.refuse(history.games["match_score"].to_numpy(), problem)


def overruled_clocks(history: History, book: RuleBook, lists: Lists, rows: int) -> Iterator[Message]:
    """A remark on the games before a row that are listed as rapid or blitz, though they are too fast for that."""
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
    """A remark on events that count as standard for want of a list, though their names suggest another."""
    if lists_key(book):
        events, games = history.games["event"].cat.categories, history.games
        quick = np.flatnonzero(events.str.contains("rapid|blitz|рапид|блиц|быстр", case=False))
        unsaid = (codes_of(games, "list") < 0) & (codes_of(games, "time_control") < 0)
        if len(quick) and len(names := events[np.intersect1d(quick, codes_of(games, "event")[unsaid])]):
            yield msg(
                "These events name no list or time control, though they sound like rapid or blitz: {names}. "
                "Give the list in the events table.",
                names=list(names[:5]),
            )
