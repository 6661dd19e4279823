"""An online league's rating: Elo plus prize points."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from ratingkit.books.league.games import State, row_by_row
from ratingkit.books.league.prizes import Purse
from ratingkit.days import day_date
from ratingkit.engine.engine import Engine, Stop
from ratingkit.engine.groups import Groups, grouped, refuse_unclear
from ratingkit.engine.schedule import figures_of
from ratingkit.history.events import ROUND_ROBIN, codes_of, numbered
from ratingkit.kernel import Floats, Ints
from ratingkit.text.language import Message, msg


class League(Engine):
    """`rating` holds E. Prizes never enter an expectation, so they are worked out apart."""

    rates_teams = True

    def prepare(self) -> None:
        self.group, self.groups = self.kept("round robins", self._round_robins)
        self.notice = self.kept("notice", partial(figures_of, self.history.games, "notice_hours"))
        self.state = State(self.rating, self.games, *np.zeros((3, len(self.groups.seats))))
        self.purse = Purse(self)

    def advance(self, moment: int) -> None:
        shared = self.compiled, self.pairings, self.notice, self.group, self.groups, self.state, self.journal
        row_by_row(*shared, *self.stretch(self.rows_until(moment)))

    def stops(self) -> Iterator[Stop]:
        yield Stop(2 * self.on + 1, self.purse.write)

    def default_day(self) -> int:
        days = self.purse.days()
        known = len(self.pairings.day) or self.decisions or not days
        return max([*days, *([super().default_day()] if known else [])])

    def stated(self, column: Callable[[str], Floats]) -> Floats:
        """§1: E is the `elo` column, and a lone rating is E."""
        return np.where(np.isnan(column("elo")), column("rating") - np.nan_to_num(column("prize")), column("elo"))

    def totals(self, day: int) -> Floats:
        return self.rating + self.purse.held(day)

    def columns(self) -> dict[str, Any]:
        return {"elo": self.rating, "prize": self.purse.held(self.on)}

    def closing_remarks(self) -> Iterator[Message]:
        yield from super().closing_remarks()
        yield from self.unfinished(self.pairings.day[self.groups.first_row], self.pairings.day[self.groups.last_row])
        if (day := self.purse.next_expiry(self.on)) is not None:
            yield msg("Prize points next expire on {day}.", day=day_date(day))

    def _round_robins(self) -> tuple[Ints, Groups]:
        index, events = self.history.events
        whole = codes_of(events, "format") == ROUND_ROBIN
        refuse_unclear(self.history, whole)
        group = np.full(len(index), -1, np.int32)
        group[whole[index]] = numbered(index[whole[index]])
        return group, grouped(self.schedule, group)


ENGINE = League
