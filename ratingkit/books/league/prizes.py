"""Prize points: earned in knockouts, awarded, or carried through the reform, and each gone in time (§3, §4)."""

from typing import NamedTuple

import numpy as np

from ratingkit import formulas
from ratingkit.books.league import clauses
from ratingkit.books.league.knockouts import MOST_ROUNDS, Passes, passes_of
from ratingkit.days import day_date, day_number, day_numbers, months_later
from ratingkit.engine import journal as lines
from ratingkit.engine.categories import by_category
from ratingkit.engine.engine import Engine
from ratingkit.engine.schedule import figures_of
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
    gone: Figures
    base: Figures = 0
    round: Figures = 0
    final: Figures = 0


class Lot(NamedTuple):
    """Prizes from one source. They count from `day`."""

    seat: Ints
    row: Ints
    day: Ints
    points: Floats
    working: Prize

    def held_on(self, day: int) -> Flags:
        held: Flags = (self.day <= day) & (self.working.gone > day)
        return held


class PrizeLedger:
    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.reformed = np.flatnonzero(~np.isnan(engine.schedule.given("old_rating"))).astype(np.int32)
        self.reform_day = day_number(engine.book["reform_date"])
        self.awards = self._awarded()
        self.lots = [self._won(), self.awards]
        if len(self.reformed):
            self._reform()
        if any(len(lot.seat) for lot in self.lots):
            engine.need_dates()
        self._check_stated()

    def held(self, day: int) -> Floats:
        """Every seat's P at the end of a day."""
        total = np.zeros(len(self.engine.schedule))
        for lot in self.lots:
            total += np.bincount(lot.seat, np.where(lot.held_on(day), lot.points, 0), len(total))
        return total

    def days(self) -> list[int]:
        """Days that a list has to reach, to count every award and the reform."""
        days: list[int] = self.awards.day.tolist()
        return [*days, self.reform_day] if len(self.reformed) else days

    def expiries(self, day: int, seat: int | None = None) -> dict[int, float]:
        """The points held on a day, by one seat or by all, under each day on which some of them expire."""
        held = [(lot, lot.held_on(day) & (lot.points != 0) & (seat is None or lot.seat == seat)) for lot in self.lots]
        days, number = np.unique(np.concatenate([lot.working.gone[own] for lot, own in held]), return_inverse=True)
        points = np.bincount(number, np.concatenate([lot.points[own] for lot, own in held]))
        return dict(zip(days.tolist(), points.tolist(), strict=True))

    def write(self) -> None:
        engine = self.engine
        if not len(engine.journal.wanted):
            return
        if len(self.reformed) and self.reform_day <= engine.on:
            reform = self.reform
            change = reform.elo + reform.prize - reform.awarded - reform.old_rating
            place = self.reform_day, lines.OPENS_DAY, engine.in_force(self.reform_day)["edition"]
            lines.post(engine.journal, place, self.reformed, lines.CONVERSION, change, reform)
        for lot in self.lots:
            for kind, days, sign in ((lines.PRIZE, lot.day, 1), (lines.EXPIRY, lot.working.gone, -1)):
                due = (days <= engine.on) & (lot.points != 0) & (kind == lines.EXPIRY or lot.working.source != CARRIED)
                working = [np.broadcast_to(figures, due.shape)[due] for figures in lot.working]
                place = days[due], lot.row[due], engine.in_force(lot.day[due])["edition"]
                lines.post(engine.journal, place, lot.seat[due], kind, sign * lot.points[due], working)

    def _gone(self, days: Ints) -> Figures:
        span = np.arange(days.min(initial=0), days.max(initial=0) + 1)
        return clauses.expiry_date(self.engine.in_force(span), span)[days - span[0]]

    def _won(self) -> Lot:
        engine = self.engine
        index, events = engine.history.events
        bases = by_category(engine, "prize_bases", CATEGORIES)
        passes: Passes = engine.kept("passes", self._passes)
        days, event = engine.pairings.day[passes.row], index[passes.row]
        rules = engine.in_force(engine.pairings.day[events["first_row"].to_numpy()][event])
        points = clauses.prize_points(rules, bases[event], passes.round, passes.final)
        working = Prize(WON, days, self._gone(days), bases[event], passes.round, passes.final)
        return Lot(passes.seat, passes.row, days, points, working)

    def _passes(self) -> Passes:
        history = self.engine.history
        index, events = history.events
        formats = codes_of(events, "format")
        knockout = (formats == KNOCKOUT) | ((formats == SWISS) & ~events["format_given"].to_numpy())
        rows = (knockout & (codes_of(events, "category") >= 0))[index]
        problem = msg("a knockout with a category needs each game's round: a number up to 30, or 1/4, 1/2, final.")
        history.refuse(rows & ((history.rounds == 0) | (history.rounds > MOST_ROUNDS)), problem)
        return passes_of(self.engine.schedule, np.flatnonzero(rows).astype(np.int32))

    def _awarded(self) -> Lot:
        engine = self.engine
        seats, days = engine.schedule.award_seats, day_numbers(engine.history.awards["date"])
        if len(seats):
            engine.entered = engine.entered.copy()
            np.minimum.at(engine.entered, seats, days)
            engine.start[:] = engine.rating[:] = engine.starts()
        points = figures_of(engine.history.awards, "points")
        return Lot(
            seats, np.arange(len(seats), dtype=np.int32), days.copy(), points, Prize(AWARDED, days, self._gone(days))
        )

    def _reform(self) -> None:
        """Convert the old ratings. Of their P, what no award accounts for is carried, and has no dates."""
        engine, seats, day = self.engine, self.reformed, self.reform_day
        first = engine.pairings.day[:1]
        if len(first) and not day <= first[0] <= months_later(day, 12):
            problem = msg(
                "Old ratings are converted on {reform}, but the first game is on {first}. "
                "Set reform_date to the day of your reform.",
                reform=day_date(day),
                first=day_date(first[0]),
            )
            raise InputError(problem)
        listed = engine.history.listed
        both = ~np.isnan(figures_of(listed, "old_rating") + engine.stated(lambda name: figures_of(listed, name)))
        engine.history.refuse(both, msg("there is both a rating and an old rating. Keep one."), "players")
        old, old_prizes = engine.schedule.given("old_rating")[seats], engine.schedule.given("old_prizes")[seats]
        awards = self.awards
        earlier = np.isin(awards.seat, seats) & (awards.day < day)
        awards.day[earlier] = day
        self.awards = awards = awards._replace(points=np.where(earlier & (awards.working.gone < day), 0, awards.points))
        awarded = np.bincount(awards.seat, np.where(earlier, awards.points, 0), len(engine.schedule))[seats]
        self.reform = clauses.reform(engine.in_force(day), old, np.nan_to_num(old_prizes), awarded)
        rest = self.reform.prize - awarded
        parts = 12 if engine.book["carry"] == "monthly" else 1
        shares = formulas.team_share(np.trunc(rest)[:, None], parts, np.arange(parts))
        shares[:, -1] += rest - np.trunc(rest)
        gone = np.tile(months_later(np.full(parts, day), np.arange(13 - parts, 13)), len(seats))
        none = np.full(len(gone), lines.NO_ROW)
        self.lots[1:] = (
            awards,
            Lot(seats.repeat(parts), none, np.full(len(gone), day), shares.ravel(), Prize(CARRIED, day, gone)),
        )
        engine.start[seats], engine.rating[seats] = old, self.reform.elo
        engine.entered = engine.entered.copy()
        engine.entered[seats] = day

    def _check_stated(self) -> None:
        """A P in the players table has no dates, so awards have to account for it (§1)."""
        engine, awards = self.engine, self.awards
        listed = engine.history.listed
        prize = figures_of(listed, "prize")
        prize = np.nan_to_num(
            np.where(np.isnan(prize), figures_of(listed, "rating") - figures_of(listed, "elo"), prize)
        )
        for row in np.flatnonzero(prize):
            seat = engine.schedule.listed_seats[row]
            if engine.schedule.decided[row]:
                held = self.held(day_number(listed["date"].iloc[int(row)]))[[seat]]
            else:
                own = (awards.seat == seat) & (
                    awards.day <= (engine.pairings.day[0] if len(engine.pairings.day) else np.inf)
                )
                days = np.r_[awards.day[own], awards.working.gone[own]][:, None]
                held = ((awards.day[own] <= days) & (awards.working.gone[own] > days)) @ awards.points[own]
            if np.isclose(held, prize[row]).any():
                prize[row] = 0
        problem = msg("prize points expire by their dates, and these have none. List them in the awards table.")
        engine.history.refuse(prize != 0, problem, "players")
