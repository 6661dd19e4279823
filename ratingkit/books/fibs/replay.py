"""The loop of FIBS: match by match."""

from typing import NamedTuple

import numpy as np

from ratingkit.books.fibs.clauses import chance, rate_match
from ratingkit.books.fibs.keys import Rules
from ratingkit.engine.compiled import Compiled, in_force
from ratingkit.engine.engine import Engine
from ratingkit.engine.journal import (
    GAME,
    RATED,
    UNPLAYED,
    Journal,
    mark,
    mark_ratings,
    place_of,
    record,
    round_and_apply,
)
from ratingkit.engine.schedule import Pairings
from ratingkit.engine.sides import printed_or
from ratingkit.formulas import UNROUNDED
from ratingkit.history.outcomes import PLAYED
from ratingkit.kernel import Floats, loop


class State(NamedTuple):
    """What the loop updates for each seat: its rating, its count of matches, and the sum of their lengths."""

    rating: Floats
    games: Floats
    experience: Floats


@loop
def _rate_matches(
    book: Compiled, pairings: Pairings, lengths: Floats, state: State, journal: Journal, start: int, end: int
) -> None:
    """Rate a range of rows in order, changing both players' ratings and experience after each match."""
    for row in range(start, end):
        if pairings.outcome[row] != PLAYED:
            mark(journal, row, UNPLAYED, np.nan)
            continue
        rules: Rules = in_force(book, pairings.day[row])
        first = printed_or(rules, pairings.printed1, row, state.rating[pairings.first[row]])
        second = printed_or(rules, pairings.printed2, row, state.rating[pairings.second[row]])
        forecast = chance(rules, first, second, lengths[row])
        result = pairings.result[row]
        mark(journal, row, RATED, forecast)
        mark_ratings(journal, row, first, second)
        place = place_of(pairings.day[row], row, rules)
        for seat, rating, opponent, score, expected in (
            (pairings.first[row], first, second, result, forecast),
            (pairings.second[row], second, first, 1 - result, 1 - forecast),
        ):
            match = rate_match(rules, rating, opponent, lengths[row], expected, score, state.experience[seat])
            record(journal, place, seat, GAME, match.change, match)
            round_and_apply(journal, place, seat, state.rating, match.change, UNROUNDED)
            state.experience[seat] += match.length
            state.games[seat] += 1


class FibsEngine(Engine):
    """The replay of FIBS, which rates match by match and keeps each player's experience."""

    def prepare(self) -> None:
        """Read the matches' lengths, and start each player at their listed experience, or else their listed games."""
        self.lengths = self.cached("lengths", self._lengths)
        experience = self.schedule.listed_values("experience")
        self.state = State(self.rating, self.games, np.where(np.isnan(experience), self.games, experience))

    def advance(self, moment: int) -> None:
        """Rate the matches that have been played by a moment."""
        rows = self.take_range(self.rows_until(moment))
        _rate_matches(self.compiled, self.pairings, self.lengths, self.state, self.journal, *rows)

    def columns(self) -> dict[str, Floats]:
        return {"experience": self.state.experience}

    def _lengths(self) -> Floats:
        """Return each match's length: the `length` column, else the winner's score, else 1.

        The array is built in place, since temporary arrays would cost more than the replay.
        """
        games = self.history.games
        length = np.zeros(len(games))
        for name in games.columns.intersection(["score1", "score2"]):
            np.fmax(length, games[name].to_numpy(float), out=length)
        length[length <= 0] = 1
        if "length" in games:
            stated_length = games["length"].to_numpy(float)
            np.copyto(length, stated_length, where=stated_length > 0)
        return length
