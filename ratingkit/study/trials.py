"""Books tried on many simulated histories, against the truth."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ratingkit.days import day_date, day_numbers, period_of, period_start
from ratingkit.engine.run import Book, replay
from ratingkit.engine.systems import system_of
from ratingkit.errors import InputError
from ratingkit.history import History
from ratingkit.kernel import Flags, Floats
from ratingkit.rules import RuleBook, load_rules
from ratingkit.study.balance import movements, ratings_on
from ratingkit.study.drawings import draw_groups
from ratingkit.study.games import distinct_labels
from ratingkit.study.intervals import CHANCE, Numbers, clustered_mean
from ratingkit.study.quality import reform_day
from ratingkit.study.result import Estimate, HasOverview, Scope, Spec, Study, sentences
from ratingkit.study.scales import stretch_of
from ratingkit.study.simulation import BEGIN, MEAN, Truth, simulate
from ratingkit.study.traces import band, by_book, figure, line
from ratingkit.study.work import Progress, each
from ratingkit.text.headings import heading
from ratingkit.text.language import Message, Text, counted, msg

_STEP, _MOST_GAMES, _FEWEST_PLAYERS, MOST_RUNS = 10, 120, 10, 10_000
_ROLES = {"farmer": msg("farming weak opponents"), "sitter": msg("sitting on a rating")}


@dataclass(frozen=True, repr=False)
class Trial(HasOverview):
    """Four studies. Each gives the median of the runs, and the band that holds 80% of them.

    With a reform, the `estimate` of `error` and of `drift` is what it changes by the end, on the same histories.
    """

    error: Study
    drift: Study
    settling: Study
    abuse: Study

    @property
    def overview(self) -> Study:
        return self.error

    def __repr__(self) -> str:
        return "\n".join(study.finding for study in (self.error, self.drift, self.settling, self.abuse))


class _Measure(NamedTuple):
    """One figure of one run under one book, `at` a year, a number of games, or the number of an abuse."""

    seed: int
    book: int
    measure: str
    at: float
    value: float


class _Entrant(NamedTuple):
    """A book, and how many of its points make one point of true strength, on either side of the rating `centre`."""

    book: RuleBook
    stretch: float
    centre: float


def trial(
    *books: Book, runs: int = 20, seed: int = 1, executor: Executor | None = None, progress: Progress | None = None,
    **population: Any,
) -> Trial:  # fmt: skip
    """Replay `runs` simulated histories under each book. `population` is as `simulate` takes it.

    Unless `begin` is given, the calendar starts on the day of a dated reform.
    """
    loaded = [load_rules(book) for book in books or ["elo"]]
    if not all(system_of(book).forecasts or book.written for book in loaded):
        raise InputError(msg("A trial needs rules whose ratings measure strength, and these make no forecasts."))
    if not isinstance(runs, int) or not 1 <= runs <= MOST_RUNS:
        raise InputError(msg("A trial needs 1 to {most:,} runs.", most=MOST_RUNS))
    begins = _first_reform_day(loaded)
    remarks: list[Message] = []
    if begins and "begin" not in population:
        remarks.append(msg("The reform starts with the simulation, on {day}.", day=begins))
    population.setdefault("begin", begins or _after_every_change(loaded))
    population.setdefault("prizes", all(system_of(book).prizes for book in loaded))
    if all(book["start"] is not None for book in loaded):
        population.setdefault("mean", loaded[0]["start"])
    pilot = simulate(seed=seed, **population)
    entrants = [_Entrant(book, stretch_of(replay(pilot, book)), population.get("mean", MEAN)) for book in loaded]
    if any(entrant.stretch != 1 for entrant in entrants):
        remarks.append(msg("Ratings on another scale are converted to that of the true strengths."))
    if not all(system_of(book).forecasts for book in loaded):
        remarks.append(msg("Rules with no expected score are taken to be on the usual scale of Elo."))
    task = partial(_one_run, entrants, partial(simulate, **population))
    found = pd.DataFrame([row for rows in each(task, range(seed, seed + runs), executor, progress) for row in rows])
    games = found["value"][found["measure"] == "games"]
    if len(games) == len(found):
        raise InputError(msg("Too few players ever get a rating. Simulate more players, years or events."))
    labels, ends = distinct_labels(loaded), _quarter_ends(pilot)
    results = counted("{n:,} simulated history", "{n:,} simulated histories", runs)
    scope = Scope(results, tuple(labels), "", day_date(pilot.days[0]), day_date(ends[-1]), int(games.sum()))
    return _Measurements(found, labels, runs, len(ends) / 4, scope, remarks).trial()


def _first_reform_day(books: Sequence[RuleBook]) -> date | None:
    pairs = [(books[0], book) for book in books[1:]] or [(books[0].unamended, books[0])]
    return min(filter(None, (reform_day(old, new) for old, new in pairs)), default=None)


def _after_every_change(books: Sequence[RuleBook]) -> date:
    """A first day on which each book's latest rules are in force."""
    days = [book.timeline[-1].effective for book in books]
    days += [rule.effective for book in books for rule in book.adjustments]
    return max([BEGIN, *filter(None, days)])


def _quarter_ends(history: History) -> Numbers:
    assert history.truth is not None
    first, last = period_of(day_numbers([history.truth["joined"].min(), history.truth.attrs["end"]]), "month")
    return period_start(np.arange(first + 3, last + 1, 3), "month") - 1


def _one_run(entrants: Sequence[_Entrant], simulated: Callable[..., History], seed: int) -> list[_Measure]:
    history = simulated(seed=seed)
    return [_Measure(seed, 0, "games", 0, len(history.games))] + [
        _Measure(seed, number, *figures)
        for number, entrant in enumerate(entrants)
        for figures in _measures(history, entrant)
    ]


def _errors(history: History, entrant: _Entrant, truth: Truth) -> Iterator[tuple[int, Floats]]:
    """At the end of each quarter: how far each rating is above the true strength, on the truth's scale."""
    ends, centre = _quarter_ends(history), entrant.centre
    if entrant.stretch != 1 and "rating" in history.listed:
        starts = centre + entrant.stretch * (history.listed["rating"] - centre)
        history = replace(history, listed=history.listed.assign(rating=starts))
    run = replay(history, entrant.book, day_date(ends[-1]))
    for day, (_, rating) in zip(ends.tolist(), ratings_on(run, movements(run), ends), strict=True):
        rating = np.where(run.state.entered <= day, centre + (rating - centre) / entrant.stretch, np.nan)
        yield day, rating - truth.strength_on(day)


def _measures(history: History, entrant: _Entrant) -> Iterator[tuple[str, float, float]]:
    """Each quarter: the error of active players around their mean error, which is the drift."""
    assert history.truth is not None
    truth = Truth.of(history.truth.set_index("player").loc[history.people["player"]])
    honest, founder = ~np.isin(truth.role, [*_ROLES]), truth.joined == truth.joined.min()
    fewest = np.clip((honest & founder).sum() // 2, 2, _FEWEST_PLAYERS)
    sides = np.c_[history.games["player1"].cat.codes, history.games["player2"].cat.codes]
    newcomers, gains = list[tuple[Numbers, Floats]](), list[tuple[str, float, float]]()
    for quarter, (day, off) in enumerate(_errors(history, entrant, truth), 1):
        active = honest & (truth.joined <= day) & (truth.stopped > day) & ~np.isnan(off)
        if active.sum() >= fewest:
            drift, new = off[active].mean(), active & ~founder
            yield "drift", quarter / 4, drift
            yield "error", quarter / 4, np.abs(off[active] - drift).mean()
            games = np.bincount(sides[: np.searchsorted(history.days, day, "right")].ravel(), minlength=len(off))
            newcomers.append((games[new] // _STEP, np.abs(off[new] - drift)))
            gains = [*_gains(truth, off, active)]
    if newcomers:
        steps, errors = map(np.concatenate, zip(*newcomers, strict=True))
        for step in np.unique(steps[steps <= _MOST_GAMES // _STEP]):
            yield "settling", step * _STEP, errors[steps == step].mean()
    yield from gains


def _gains(truth: Truth, off: Floats, active: Flags) -> Iterator[tuple[str, float, float]]:
    """The abusers come from the strongest third, so they are measured against its honest adults."""
    strongest = np.argsort(-np.where(truth.role == "regular", truth.first_strength, -np.inf)[active])
    peers = off[active][strongest[: max(1, active.sum() // 3)]].mean()
    for number, role in enumerate(_ROLES):
        if len(own := off[(truth.role == role) & ~np.isnan(off)]):
            yield "gain", number, own.mean() - peers


@dataclass
class _Measurements:
    """The measures of all runs, put into words."""

    found: pd.DataFrame
    labels: Sequence[Text]
    runs: int
    years: float
    scope: Scope
    remarks: Sequence[Message]

    def trial(self) -> Trial:
        error = self._over_time(
            "error",
            msg("How far are ratings from true strength?"),
            lambda values: msg("At the end, a rating is typically off by {values}.", values=values),
        )
        drift = self._over_time(
            "drift",
            msg("Do ratings drift from the truth?"),
            lambda values: msg("By the end, ratings have drifted by {values}.", values=values),
        )
        return Trial(error, drift, self._settling(), self._abuse())

    def _bands(self, measure: str, along: str, name: str) -> pd.DataFrame:
        """By book's number: the median of the runs, and the band that holds 80% of them."""
        values = self.found[self.found["measure"] == measure].groupby(["book", "at"])["value"]
        table = pd.DataFrame({name: values.median(), "low": values.quantile(0.1), "high": values.quantile(0.9)})
        if along == "year":
            table = table[2 * values.count() >= self.runs]
        return table.rename_axis(["book", along]).reset_index()

    def _finished(self, study: Study) -> Study:
        """A study with the books' labels in place of their numbers, and with the remarks and the scope."""
        table = study.table.assign(book=[self.labels[number] for number in study.table["book"]])
        return replace(study, finding=sentences(study.finding.source, *self.remarks), table=table, scope=self.scope)

    def _named(self, value: object, book: int, spec: str = "") -> Message:
        return Message(f"{{value:{spec}}} ({{book}})", {"value": value, "book": self.labels[book]})

    def _over_time(self, measure: str, title: Message, wording: Callable[[list[Message]], Message]) -> Study:
        table = self._bands(measure, "year", measure)
        last = table[table["year"] == self.years]
        if last.empty:
            finding = msg(
                "The pool has run out: after {years:.1f} years, too few players are left to measure. "
                "Add newcomers, or let fewer leave.",
                years=np.max(table["year"].to_numpy(), initial=0),
            )
            return self._finished(Study(title, finding, table, draw=_chart))
        spec = "+z.0f" if measure == "drift" else ".0f"
        levels = wording(
            [self._named(value, book, spec) for book, value in zip(last["book"], last[measure], strict=True)]
        )
        final = self.found[(self.found["measure"] == measure) & (self.found["at"] == self.years)]
        by_run = final.pivot_table(index="seed", columns="book", values="value").reindex(
            columns=range(len(self.labels))
        )
        changes = [self._mean(by_run[book] - by_run[0]) for book in range(1, len(self.labels))]
        estimate = changes[0] if changes else self._mean(by_run[0])
        finding = sentences(levels, *map(_change, changes, self.labels[1:]))
        clear = any(change.clear for change in changes or [estimate])
        return self._finished(Study(title, finding, table, draw=_chart, clear=clear, estimate=estimate))

    def _mean(self, by_run: "pd.Series[float]") -> Estimate:
        values = np.asarray(by_run.dropna(), np.float64)
        return clustered_mean(values, np.arange(len(values)), CHANCE / max(1, len(self.labels) - 1))

    def _settling(self) -> Study:
        table, error = self._bands("settling", "games", "error"), self._bands("error", "year", "error")
        settled = []
        for book in table["book"].unique():
            usual, own = error[error["book"] == book]["error"].iloc[-1:].sum(), table[table["book"] == book]
            games = own["games"][own["error"] <= 1.25 * usual]
            settled.append(self._named(games.min() if len(games) else msg("over {n}", n=own["games"].max()), book))
        finding = msg("Games until a newcomer's error is within a quarter of everybody's: {values}.", values=settled)
        if not settled:
            finding = msg("There are no newcomers in this population.")
        title = msg("How fast does a newcomer settle?")
        return self._finished(Study(title, finding, table, draw=_chart, clear=bool(settled)))

    def _abuse(self) -> Study:
        table = self._bands("gain", "group", "gain")
        gains = self.found[self.found["measure"] == "gain"].groupby(["book", "at"])["value"]
        clear = any(self._mean(by_run).low > 0 for _, by_run in gains)
        table["group"] = table["group"].map(dict(enumerate(_ROLES.values())))
        abuses = [
            Message("{what} {gain}", {"what": what, "gain": self._named(gain, book, "+z.0f")})
            for book, what, gain in zip(table["book"], table["group"], table["gain"], strict=True)
        ]
        finding = sentences(
            None if clear else msg("There is no clear sign that abuse pays."),
            msg("Points gained over honest players: {values}.", values=abuses),
        )
        if not abuses:
            finding = msg("Nobody abuses the rules in this population.")
        draw = partial(draw_groups, value="gain")
        return self._finished(Study(msg("Can the rules be abused?"), finding, table, draw=draw, clear=clear))


def _change(change: Estimate, label: Text) -> Message:
    if np.isnan(change.low):
        return msg("There are too few runs to tell whether “{book}” differs.", book=label)
    figures = msg("{value:+.1f} points ({low:+.1f} to {high:+.1f})", **change._asdict())
    if change.clear:
        return msg("Run for run, “{book}” changes that by {figures}.", book=label, figures=figures)
    return msg("Run for run, “{book}” makes no clear difference: {figures}.", book=label, figures=figures)


def _chart(study: Study) -> Spec:
    along, value = study.table.columns[1:3]
    traces = []
    for name, colour, part in by_book(study.table):
        traces += [band(part[along], part["low"], part["high"], colour), line(part[along], part[value], name, colour)]
    return figure(study.title, traces, heading(along), msg("{measure}, points", measure=heading(value)))
