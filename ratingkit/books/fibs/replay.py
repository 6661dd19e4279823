"""The usual backgammon rating, as the First Internet Backgammon Server computes it."""

from typing import NamedTuple

import numpy as np

from ratingkit import formulas
from ratingkit.engine import journal as lines
from ratingkit.engine.compiled import Compiled, in_force
from ratingkit.engine.engine import Engine
from ratingkit.engine.journal import Journal, mark, place_of, record, settle
from ratingkit.engine.schedule import Pairings
from ratingkit.engine.sides import or_printed
from ratingkit.history.results import PLAYED
from ratingkit.kernel import Floats, Rules, kernel, loop


class Match(NamedTuple):
    own: float
    opponent: float
    length: float
    expected: float
    score: float
    experience: float
    boost: float
    k: float


@kernel
def boost(rules: Rules, experience: float) -> float:
    """A newcomer's multiplier, which falls to 1 with the lengths of the matches played."""
    return float(max(1.0, rules.boost_start - experience / rules.boost_step)) if rules.boost else 1.0


@loop
def _match_by_match(
    book: Compiled, pairings: Pairings, length: Floats, rating: Floats, games: Floats, experience: Floats,
    journal: Journal, start: int, end: int,
) -> None:  # fmt: skip
    for row in range(start, end):
        if pairings.outcome[row] != PLAYED:
            mark(journal, row, lines.UNPLAYED, np.nan)
            continue
        rules, result, root = in_force(book, pairings.day[row]), pairings.result[row], np.sqrt(length[row])
        first = or_printed(rules, pairings.printed1, row, rating[pairings.first[row]])
        second = or_printed(rules, pairings.printed2, row, rating[pairings.second[row]])
        chance = formulas.logistic((first - second) * root, rules.scale)
        mark(journal, row, lines.RATED, chance)
        place = place_of(pairings.day[row], row, rules)
        for seat, own, other, score, expected in (
            (pairings.first[row], first, second, result, chance),
            (pairings.second[row], second, first, 1 - result, 1 - chance),
        ):
            match = Match(
                own, other, length[row], expected, score, experience[seat], boost(rules, experience[seat]), rules.k
            )
            change = formulas.elo_change(rules.k * root * match.boost, score, expected)
            record(journal, place, seat, lines.GAME, change, match)
            settle(journal, place, seat, rating, change, formulas.UNROUNDED)
            experience[seat] += length[row]
            games[seat] += 1


class Fibs(Engine):
    def prepare(self) -> None:
        self.length = self.kept("lengths", self._lengths)
        given = self.schedule.given("experience")
        self.experience = np.where(np.isnan(given), self.games, given)

    def advance(self, moment: int) -> None:
        state = self.rating, self.games, self.experience
        _match_by_match(
            self.compiled, self.pairings, self.length, *state, self.journal, *self.stretch(self.rows_until(moment))
        )

    def columns(self) -> dict[str, Floats]:
        return {"experience": self.experience}

    def _lengths(self) -> Floats:
        """The given length, else the winner's score, else 1. Built in place, since temporaries outcost the replay."""
        games = self.history.games
        length = np.zeros(len(games))
        for name in games.columns.intersection(["score1", "score2"]):
            np.fmax(length, games[name].to_numpy(float), out=length)
        length[length <= 0] = 1
        if "length" in games:
            given = games["length"].to_numpy(float)
            np.copyto(length, given, where=given > 0)
        return length


ENGINE = Fibs
