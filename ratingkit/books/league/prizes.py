"""Prize points: earned in knockouts, awarded, or carried through the reform. All of them expire (§3, §4)."""

from typing import NamedTuple

import numpy as np

from ratingkit import formulas
from ratingkit.books.league import clauses
from ratingkit.books.league.knockouts import MAX_ROUNDS, Passes, passes_of
from ratingkit.days import day_date, day_number, day_numbers, months_later
from ratingkit.engine import journal as lines
from ratingkit.engine.categories import by_category
from ratingkit.engine.engine import Engine
from ratingkit.engine.schedule import float_column
from ratingkit.errors import InputError
from ratingkit.formulas import Figures
from ratingkit.history.events import KNOCKOUT, SWISS, codes_of
from ratingkit.kernel import Flags, Floats, Ints
from ratingkit.text.language import msg

CATEGORIES = {"ТФ": "tf", "ТМ": "tm", "ТБШ": "tbsh"}
WON, AWARDED, CARRIED = range(3)


class Prize(NamedTuple):
    """The working of a prize, and of its expiry. `source` is `WON`, `AWARDED` or `CARRIED`."""

    source: float
    earned: Figures
    expires: Figures
    base: Figures = 0
    round: Figures = 0
    final: Figures = 0


class PrizeBatch(NamedTuple):
    """Prizes from one source, as parallel arrays. Each counts from its `day`."""

    seat: Ints
    row: Ints
    day: Ints
    points: Floats
    working: Prize

    def held_on(self, day: int) -> Flags:
        held: Flags = (self.day <= day) & (self.working.expires > day)
        return held


class PrizeLedger:
    """All the prize points of a replay, with the days on which they are earned and expire."""

    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.converted_seats = np.flatnonzero(~np.isnan(engine.schedule.listed_values("old_rating"))).astype(np.int32)
        self.reform_day = day_number(engine.book["reform_date"])
        self.awards = self._load_awards()
        self.batches = [self._knockout_prizes(), self.awards]
        if len(self.converted_seats):
            self._apply_reform()
        if any(len(batch.seat) for batch in self.batches):
            engine.schedule.require_dates()
        self._check_listed_prizes()

    def held(self, day: int) -> Floats:
        """Return every seat's P at the end of a day."""
        total = np.zeros(len(self.engine.schedule))
        for batch in self.batches:
            total += np.bincount(batch.seat, np.where(batch.held_on(day), batch.points, 0), len(total))
        return total

    def effective_days(self) -> list[int]:
        """Return the days that a list has to reach in order to count every award and the reform."""
        days: list[int] = self.awards.day.tolist()
        return [*days, self.reform_day] if len(self.converted_seats) else days

    def expiries(self, day: int, seat: int | None = None) -> dict[int, float]:
        """Return the points held on a day, by one seat or by all, keyed by the day on which they expire."""
        held = [
            (batch, batch.held_on(day) & (batch.points != 0) & (seat is None or batch.seat == seat))
            for batch in self.batches
        ]
        expires = np.concatenate([batch.working.expires[mask] for batch, mask in held])
        days, day_index = np.unique(expires, return_inverse=True)
        points = np.bincount(day_index, np.concatenate([batch.points[mask] for batch, mask in held]))
        return dict(zip(days.tolist(), points.tolist(), strict=True))

    def write_journal(self) -> None:
        """Record the reform, the prizes and their expiries, up to the day of the list."""
        engine = self.engine
        if not len(engine.journal.wanted):
            return
        if len(self.converted_seats) and self.reform_day <= engine.on:
            reform = self.reform
            change = reform.elo + reform.prize - reform.awarded - reform.old_rating
            place = self.reform_day, lines.OPENS_DAY, engine.in_force(self.reform_day)["edition"]
            lines.record_many(engine.journal, place, self.converted_seats, lines.CONVERSION, change, reform)
        for batch in self.batches:
            for kind, days, sign in ((lines.PRIZE, batch.day, 1), (lines.EXPIRY, batch.working.expires, -1)):
                due = (
                    (days <= engine.on)
                    & (batch.points != 0)
                    & (kind == lines.EXPIRY or batch.working.source != CARRIED)
                )
                working = [np.broadcast_to(figures, due.shape)[due] for figures in batch.working]
                place = days[due], batch.row[due], engine.in_force(batch.day[due])["edition"]
                lines.record_many(engine.journal, place, batch.seat[due], kind, sign * batch.points[due], working)

    def _expiry_days(self, days: Ints) -> Figures:
        span = np.arange(days.min(initial=0), days.max(initial=0) + 1)
        return clauses.expiry_date(self.engine.in_force(span), span)[days - span[0]]

    def _knockout_prizes(self) -> PrizeBatch:
        engine = self.engine
        event_of_row, events = engine.history.events
        bases = by_category(engine, "prize_bases", CATEGORIES)
        passes: Passes = engine.cached("passes", self._passes)
        days, event = engine.pairings.day[passes.row], event_of_row[passes.row]
        rules = engine.in_force(engine.pairings.day[events["first_row"].to_numpy()][event])
        points = clauses.prize_points(rules, bases[event], passes.round, passes.final)
        working = Prize(WON, days, self._expiry_days(days), bases[event], passes.round, passes.final)
        return PrizeBatch(passes.seat, passes.row, days, points, working)

    def _passes(self) -> Passes:
        """Return the rounds passed in knockouts that have a category. Each of their games needs a round."""
        history = self.engine.history
        event_of_row, events = history.events
        formats = codes_of(events, "format")
        knockout = (formats == KNOCKOUT) | ((formats == SWISS) & ~events["format_given"].to_numpy())
        rows = (knockout & (codes_of(events, "category") >= 0))[event_of_row]
        problem = msg(
            "to earn prizes, a knockout needs each game's round. Write a number up to 30, or 1/4, 1/2 or final."
        )
        history.refuse(rows & ((history.rounds == 0) | (history.rounds > MAX_ROUNDS)), problem)
        return passes_of(self.engine.schedule, np.flatnonzero(rows).astype(np.int32))

    def _load_awards(self) -> PrizeBatch:
        """Return the prizes of the awards table, and enter each player on the list by their first award."""
        engine = self.engine
        seats, days = engine.schedule.award_seats, day_numbers(engine.history.awards["date"])
        if len(seats):
            engine.entered = engine.entered.copy()
            np.minimum.at(engine.entered, seats, days)
            engine.start[:] = engine.rating[:] = engine.starts()
        points = float_column(engine.history.awards, "points")
        working = Prize(AWARDED, days, self._expiry_days(days))
        return PrizeBatch(seats, np.arange(len(seats), dtype=np.int32), days.copy(), points, working)

    def _apply_reform(self) -> None:
        """Convert the old ratings. The part of P that no award accounts for has no dates, and is carried over."""
        engine, seats, day = self.engine, self.converted_seats, self.reform_day
        first = engine.pairings.day[:1]
        if len(first) and not day <= first[0] <= months_later(day, 12):
            problem = msg(
                "Old ratings are converted on {reform}, but the first game is on {first}. Correct the rule {rule}.",
                reform=day_date(day),
                first=day_date(first[0]),
                rule=engine.book.rule("reform_date").mention,
            )
            raise InputError(problem)
        listed = engine.history.listed
        has_both = ~np.isnan(
            float_column(listed, "old_rating") + engine.listed_ratings(lambda name: float_column(listed, name))
        )
        engine.history.refuse(has_both, msg("there is both a rating and an old rating. Keep one."), "players")
        old, old_prizes = (
            engine.schedule.listed_values("old_rating")[seats],
            engine.schedule.listed_values("old_prizes")[seats],
        )
        awards = self.awards
        earlier = np.isin(awards.seat, seats) & (awards.day < day)
        awards.day[earlier] = day
        self.awards = awards = awards._replace(
            points=np.where(earlier & (awards.working.expires < day), 0, awards.points)
        )
        awarded = np.bincount(awards.seat, np.where(earlier, awards.points, 0), len(engine.schedule))[seats]
        self.reform = clauses.reform(engine.in_force(day), old, np.nan_to_num(old_prizes), awarded)
        carried = self.reform.prize - awarded
        parts = 12 if engine.book["carry"] == "monthly" else 1
        shares = formulas.team_share(np.trunc(carried)[:, None], parts, np.arange(parts))
        shares[:, -1] += carried - np.trunc(carried)
        expires = np.tile(months_later(np.full(parts, day), np.arange(13 - parts, 13)), len(seats))
        no_rows = np.full(len(expires), lines.NO_ROW)
        self.batches[1:] = (
            awards,
            PrizeBatch(
                seats.repeat(parts), no_rows, np.full(len(expires), day), shares.ravel(), Prize(CARRIED, day, expires)
            ),
        )
        engine.start[seats], engine.rating[seats] = old, self.reform.elo
        engine.entered = engine.entered.copy()
        engine.entered[seats] = day

    def _check_listed_prizes(self) -> None:
        """Reject a P in the players table that the awards do not account for, since it has no dates (§1)."""
        engine, awards = self.engine, self.awards
        listed = engine.history.listed
        prize = float_column(listed, "prize")
        prize = np.nan_to_num(
            np.where(np.isnan(prize), float_column(listed, "rating") - float_column(listed, "elo"), prize)
        )
        for row in np.flatnonzero(prize):
            seat = engine.schedule.listed_seats[row]
            if engine.schedule.decided[row]:
                held = self.held(day_number(listed["date"].iloc[int(row)]))[[seat]]
            else:
                first_day = engine.pairings.day[0] if len(engine.pairings.day) else np.inf
                mask = (awards.seat == seat) & (awards.day <= first_day)
                days = np.r_[awards.day[mask], awards.working.expires[mask]][:, None]
                held = ((awards.day[mask] <= days) & (awards.working.expires[mask] > days)) @ awards.points[mask]
            if np.isclose(held, prize[row]).any():
                prize[row] = 0
        problem = msg(
            "these prize points have no dates, so they cannot expire. List them in a table of awards, with their dates."
        )
        engine.history.refuse(prize != 0, problem, "players")
