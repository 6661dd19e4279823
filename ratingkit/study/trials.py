"""Testing books on many simulated histories, against the players' true strengths."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ratingkit.days import day_date, day_numbers, period_of, period_start
from ratingkit.engine.run import Book, Run, replay
from ratingkit.engine.systems import system_of
from ratingkit.errors import InputError
from ratingkit.expressions.syntax import FormulaError
from ratingkit.history import History
from ratingkit.kernel import Flags, Floats
from ratingkit.rules import RuleBook, load_rules
from ratingkit.study.balance import movements, ratings_on
from ratingkit.study.drawings import draw_groups
from ratingkit.study.games import distinct_labels
from ratingkit.study.intervals import ALPHA, Numbers, clustered_mean
from ratingkit.study.likeness import likeness_of, sample_scores, scores_of
from ratingkit.study.playing import Truth
from ratingkit.study.quality import reform_day
from ratingkit.study.result import Estimate, HasOverview, Scope, Spec, Study, sentences
from ratingkit.study.scales import scale_factor, scale_of
from ratingkit.study.simulation import BEGIN, MEAN, simulate
from ratingkit.study.traces import band, by_book, figure, line
from ratingkit.study.work import Progress, parallel_map
from ratingkit.text.headings import heading
from ratingkit.text.language import Message, Text, counted, msg

_GAMES_PER_BAND = 10
_MAX_GAMES = 120
_MIN_PLAYERS = 10
MAX_RUNS = 10_000
STEADY_ADULTS = msg(
    "The invented adults never change in strength, which favours a small K. Real results may say otherwise."
)
NOT_SIMULATED = msg("Home advantage and one-off conversions are not simulated.")
_ROLES = {"farmer": msg("seeking out weak opponents"), "sitter": msg("not playing, to keep a rating")}


@dataclass(frozen=True, repr=False)
class Trial(HasOverview):
    """The result of `trial`: four studies, each with the mean of the runs and the band that holds 80% of them.

    With a reform, the `estimate` of `error` and of `drift` is what it changes by the end, on the same histories.

    Attributes:
        error: The mean distance of ratings from true strength, once the drift is taken off.
        drift: How far all the ratings together have moved from true strength.
        settling: A newcomer's error, by games played.
        abuse: How overrated farmers and sitters end up, beyond honest players.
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


class _Measurement(NamedTuple):
    """One measured value from one simulated history under one book.

    `at` is a year, a number of games or the index of an abuse, depending on the `measure`.
    """

    seed: int
    book: int
    measure: str
    at: float
    value: float


class _ScaledBook(NamedTuple):
    """A book with its scale: `factor` of its points make one point of true strength, around the rating `centre`."""

    book: RuleBook
    factor: float
    centre: float


def trial(
    *books: Book, like: History | None = None, runs: int = 20, seed: int = 1,
    executor: Executor | None = None, progress: Progress | None = None, **population: Any,
) -> Trial:  # fmt: skip
    """Replay many simulated histories under each book, and measure the ratings against the true strengths.

    Adults keep their strength, which favours a small K. Home ground and one-off conversions are not simulated.

    Args:
        *books: The current rules, then any reforms. The default is "elo".
        like: Real results, to which the pool and its scores are fitted.
        runs: The number of histories to simulate.
        seed: The seed of the first history. The others take the following numbers.
        executor: A `concurrent.futures` executor to do the work, such as a pool of processes.
        progress: Called with (done, total). It may raise `Cancelled` to stop the work.
        **population: The arguments of `simulate`, which come before what is fitted. Unless `begin` is given, it starts
            a month before a dated reform.

    Returns:
        A `Trial` with the studies `error`, `drift`, `settling` and `abuse`.

    >>> trial("elo", runs=2, players=20, years=1).error.table.columns.tolist()
    ['book', 'year', 'error', 'low', 'high']
    """
    loaded = [load_rules(book) for book in books or ["elo"]]
    if not all(system_of(book).forecasts or book.formula_rules for book in loaded):
        raise InputError(
            msg("These rules make no predictions, so their ratings cannot be compared with true strength.")
        )
    if not isinstance(runs, int) or not 1 <= runs <= MAX_RUNS:
        raise InputError(msg("A simulation can be repeated from 1 to {most:,} times.", most=MAX_RUNS))
    begins = _first_reform_day(loaded)
    is_begun_by_reform = begins is not None and "begin" not in population
    # The players come in under the current rules, since a reform might not admit them all.
    begin = begins.replace(day=1) - timedelta(1) if begins else _after_every_change(loaded)
    population = _usual_population(loaded, like) | {"begin": begin} | population
    pilot = simulate(seed=seed, **population)
    pilot_runs = [_pilot_run(pilot, book) for book in loaded]
    scaled_books = [_ScaledBook(run.book, scale_factor(run), population["mean"]) for run in pilot_runs]
    is_partly_left_out = any(book.conversions for book in loaded) or any(scale_of(run).advantage for run in pilot_runs)
    is_converted = any(scaled.factor != 1 for scaled in scaled_books)
    is_scale_known = all(system_of(book).forecasts for book in loaded)
    remarks = [
        STEADY_ADULTS if loaded[1:] else None,
        NOT_SIMULATED if is_partly_left_out else None,
        msg("The simulation starts a month before the reform of {day}.", day=begins) if is_begun_by_reform else None,
        msg("These ratings use another scale, so they are converted before they are compared with true strength.")
        if is_converted
        else None,
        None
        if is_scale_known
        else msg("These rules have no expected score, so their points are taken as ordinary Elo points."),
    ]
    task = partial(_measure_one_history, scaled_books, partial(simulate, **population))
    # Simulating takes many small steps that hold the GIL, so a second thread would only slow it down.
    by_seed = parallel_map(task, range(seed, seed + runs), executor, progress, threads=1)
    measurements = pd.DataFrame([row for rows in by_seed for row in rows])
    games = measurements["value"][measurements["measure"] == "games"]
    if len(games) == len(measurements):
        raise InputError(msg("Too few players ever get a rating. Simulate more players, years or events."))
    labels = distinct_labels(loaded)
    quarter_ends = _quarter_ends(pilot)
    results = counted("{n:,} repeat", "{n:,} repeats", runs)
    scope = Scope(results, tuple(labels), "", day_date(pilot.days[0]), day_date(quarter_ends[-1]), int(games.sum()))
    return _Measurements(measurements, labels, runs, len(quarter_ends) / 4, scope, remarks).trial()


def _pilot_run(pilot: History, book: RuleBook) -> Run:
    """Replay one simulated history. Its list starts true, so a conversion could only spoil it, and is left out."""
    try:
        return replay(pilot, replace(book, conversions=()))
    except FormulaError as error:
        problem = msg("These rules fail on invented games, which have none of the extra columns of your own results.")
        raise InputError(problem, *error.problems) from error


def _usual_population(books: Sequence[RuleBook], like: History | None) -> dict[str, Any]:
    """Return the arguments of `simulate` that suit some books, and the real results if there are any."""
    starts = [book["start"] for book in books]
    usual = {"prizes": all(system_of(book).prizes for book in books), "mean": MEAN if None in starts else starts[0]}
    if like is None:
        return usual | {"scores": sample_scores()}
    run = replay(like, books[0])
    return usual | likeness_of(run)._asdict() | {"scores": scores_of(run)}


def _first_reform_day(books: Sequence[RuleBook]) -> date | None:
    pairs = [(books[0], book) for book in books[1:]] or [(books[0].unamended, books[0])]
    return min(filter(None, (reform_day(old, new) for old, new in pairs)), default=None)


def _after_every_change(books: Sequence[RuleBook]) -> date:
    """Return a starting day on which each book's latest rules are in force."""
    days = [book.timeline[-1].effective for book in books]
    days += [rule.effective for book in books for rule in book.adjustments]
    return max([BEGIN, *filter(None, days)])


def _quarter_ends(history: History) -> Numbers:
    assert history.truth is not None
    first, last = period_of(day_numbers([history.truth["joined"].min(), history.truth.attrs["end"]]), "month")
    return period_start(np.arange(first + 3, last + 1, 3), "month") - 1


def _measure_one_history(
    scaled_books: Sequence[_ScaledBook], make_history: Callable[..., History], seed: int
) -> list[_Measurement]:
    """Simulate one history, and measure it under each book."""
    history = make_history(seed=seed)
    history = replace(history, games=history.games.assign(neutral=True))
    return [_Measurement(seed, 0, "games", 0, len(history.games))] + [
        _Measurement(seed, number, *fields)
        for number, scaled in enumerate(scaled_books)
        for fields in _measure_book(history, scaled)
    ]


def _quarterly_errors(history: History, scaled: _ScaledBook, truth: Truth) -> Iterator[tuple[int, Floats]]:
    """Yield each quarter's last day, and each rating minus the true strength, on the scale of the strengths."""
    ends = _quarter_ends(history)
    centre = scaled.centre
    if scaled.factor != 1 and "rating" in history.listed:
        starts = centre + scaled.factor * (history.listed["rating"] - centre)
        history = replace(history, listed=history.listed.assign(rating=starts))
    run = replay(history, scaled.book, day_date(ends[-1]))
    for day, (_, rating) in zip(ends.tolist(), ratings_on(run, movements(run), ends), strict=True):
        rating = np.where(run.state.entered <= day, centre + (rating - centre) / scaled.factor, np.nan)
        yield day, rating - truth.strength_on(day)


def _measure_book(history: History, scaled: _ScaledBook) -> Iterator[tuple[str, float, float]]:
    """Yield (measure, at, value) for one book on one history.

    Each quarter, the drift is the mean error of active players, and the error is their mean distance from the drift.
    The newcomers' settling and the abusers' gains follow.
    """
    assert history.truth is not None
    truth = Truth.of(history.truth.set_index("player").loc[history.people["player"]])
    honest = ~np.isin(truth.role, [*_ROLES])
    founder = truth.joined == truth.joined.min()
    min_players = np.clip((honest & founder).sum() // 2, 2, _MIN_PLAYERS)
    sides = np.c_[history.games["player1"].cat.codes, history.games["player2"].cat.codes]
    newcomers = list[tuple[Numbers, Floats]]()
    gains = list[tuple[str, float, float]]()
    for quarter, (day, rating_errors) in enumerate(_quarterly_errors(history, scaled, truth), 1):
        active = honest & (truth.joined <= day) & (truth.stopped > day) & ~np.isnan(rating_errors)
        if active.sum() >= min_players:
            drift = rating_errors[active].mean()
            new = active & ~founder
            yield "drift", quarter / 4, drift
            yield "error", quarter / 4, np.abs(rating_errors[active] - drift).mean()
            games = np.bincount(
                sides[: np.searchsorted(history.days, day, "right")].ravel(), minlength=len(rating_errors)
            )
            newcomers.append((games[new] // _GAMES_PER_BAND, np.abs(rating_errors[new] - drift)))
            gains = [*_abuse_gains(truth, rating_errors, active)]
    if newcomers:
        steps, errors = map(np.concatenate, zip(*newcomers, strict=True))
        for step in np.unique(steps[steps <= _MAX_GAMES // _GAMES_PER_BAND]):
            yield "settling", step * _GAMES_PER_BAND, errors[steps == step].mean()
    yield from gains


def _abuse_gains(truth: Truth, rating_errors: Floats, active: Flags) -> Iterator[tuple[str, float, float]]:
    """Yield how overrated each kind of abuser is.

    The abusers come from the strongest third, so they are measured against its honest adults.
    """
    strongest = np.argsort(-np.where(truth.role == "regular", truth.first_strength, -np.inf)[active])
    peer_error = rating_errors[active][strongest[: max(1, active.sum() // 3)]].mean()
    for number, role in enumerate(_ROLES):
        if len(abuser_errors := rating_errors[(truth.role == role) & ~np.isnan(rating_errors)]):
            yield "gain", number, abuser_errors.mean() - peer_error


@dataclass
class _Measurements:
    """The measurements of all the runs, from which the studies of a `Trial` are built."""

    rows: pd.DataFrame
    labels: Sequence[Text]
    runs: int
    years: float
    scope: Scope
    remarks: Sequence[Message | None]

    def trial(self) -> Trial:
        return Trial(
            self._over_time("error", msg("How far are ratings from true strength?")),
            self._over_time("drift", msg("Do all ratings move away from true strength?")),
            self._settling_study(),
            self._abuse_study(),
        )

    def _quantiles(self, measure: str, x_column: str, value_column: str) -> pd.DataFrame:
        """Return the mean of the runs and the band that holds 80% of them, by book number and `x_column`."""
        values = self.rows[self.rows["measure"] == measure].groupby(["book", "at"])["value"]
        table = pd.DataFrame({value_column: values.mean(), "low": values.quantile(0.1), "high": values.quantile(0.9)})
        if x_column == "year":
            table = table[2 * values.count() >= self.runs]
        return table.rename_axis(["book", x_column]).reset_index()

    def _finish(self, study: Study) -> Study:
        """Replace a study's book numbers with labels, and add the scope."""
        table = study.table.assign(book=[self.labels[number] for number in study.table["book"]])
        return replace(study, table=table, scope=self.scope)

    def _with_label(self, value: object, book: int) -> Message:
        """Format a value, followed by its book's label in brackets."""
        return Message("{value} ({book})", {"value": value, "book": self.labels[book]})

    def _over_time(self, measure: str, title: Message) -> Study:
        """Return the study of one measure by year."""
        table = self._quantiles(measure, "year", measure)
        last = table[table["year"] == self.years]
        if last.empty:
            finding = msg(
                "After {years:.1f} years, too few players are left. Add newcomers, or let fewer players leave.",
                years=np.max(table["year"].to_numpy(), initial=0),
            )
            return self._finish(Study(title, finding, table, draw=_chart))
        final = self.rows[(self.rows["measure"] == measure) & (self.rows["at"] == self.years)]
        by_run = final.pivot_table(index="seed", columns="book", values="value").reindex(
            columns=range(len(self.labels))
        )
        changes = [self._mean(by_run[book] - by_run[0]) for book in range(1, len(self.labels))]
        estimate = changes[0] if changes else self._mean(by_run[0])
        figures = dict(zip(last["book"], last[measure].round(), strict=True))
        finding = sentences(
            *(
                sentences(
                    _describe_level(measure, int(points), self.labels[book]),
                    _describe_change(changes[book - 1], points - figures.get(0, np.nan)) if book else None,
                )
                for book, points in figures.items()
            ),
            *self.remarks,
        )
        clear = any(change.clear for change in changes or [estimate])
        return self._finish(Study(title, finding, table, draw=_chart, clear=clear, estimate=estimate))

    def _mean(self, by_run: "pd.Series[float]") -> Estimate:
        """Return the mean over the runs, with an interval that allows for the number of reforms."""
        values = np.asarray(by_run.dropna(), np.float64)
        return clustered_mean(values, np.arange(len(values)), ALPHA / max(1, len(self.labels) - 1))

    def _settling_study(self) -> Study:
        """Find how many games bring a newcomer's error within a quarter of everybody's final error, by book."""
        table = self._quantiles("settling", "games", "error")
        final_error = self._quantiles("error", "year", "error").groupby("book")["error"].last()
        is_settled = table["error"] <= 1.25 * table["book"].map(final_error)
        needed = table[is_settled].groupby("book")["games"].min()
        most = table.groupby("book")["games"].max()
        settled = [self._with_label(needed.get(book, msg("over {n}", n=most[book])), book) for book in most.index]
        finding = msg("Games until a newcomer's rating is nearly as accurate as anybody's: {values}.", values=settled)
        if not settled:
            finding = msg("There are no newcomers among these players.")
        title = msg("How soon is a newcomer's rating right?")
        return self._finish(Study(title, finding, table, draw=_chart, clear=bool(settled)))

    def _abuse_study(self) -> Study:
        """Find how many points each kind of abuse gains over honest players, by book."""
        table = self._quantiles("gain", "group", "gain")
        gains = self.rows[self.rows["measure"] == "gain"].groupby(["book", "at"])["value"]
        clear = any(self._mean(by_run).low > 0 for _, by_run in gains)
        table["group"] = table["group"].map(dict(enumerate(_ROLES.values())))
        abuses = [
            Message("{what}: {gain}", {"what": what, "gain": self._with_label(signed(round(gain)), book)})
            for book, what, gain in zip(table["book"], table["group"], table["gain"], strict=True)
        ]
        finding = sentences(
            None if clear else msg("Gaming the rules does not clearly pay."),
            msg("Points gained over honest players: {values}.", values=abuses),
        )
        if not abuses:
            finding = msg("None of these players games the rules.")
        draw = partial(draw_groups, value="gain")
        return self._finish(Study(msg("Can the rules be gamed?"), finding, table, draw=draw, clear=clear))


def signed(points: int) -> Message:
    """Return whole points with their sign, which zero does not have."""
    return Message("{points:+}" if points else "{points}", {"points": points})


def _describe_level(measure: str, points: int, label: Text) -> Message:
    """Say where the error or the drift ends under one book."""
    if measure == "error":
        return counted(
            "Under “{book}”, a typical rating ends {n} point from the true strength.",
            "Under “{book}”, a typical rating ends {n} points from the true strength.",
            points,
            book=label,
        )
    return msg("Under “{book}”, all ratings together move by {points}.", book=label, points=signed(points))


def _describe_change(change: Estimate, printed_difference: float) -> Message | None:
    """Say whether a reform's figure really differs from that of the current rules, on the same histories."""
    if np.isnan(change.low):
        return msg("There are too few repeats to tell whether that differs.")
    if not printed_difference:
        return None
    return msg("The difference is beyond chance.") if change.clear else msg("The difference may be chance.")


def _chart(study: Study) -> Spec:
    x_column, y_column = study.table.columns[1:3]
    traces = []
    for name, colour, part in by_book(study.table):
        traces += [
            band(part[x_column], part["low"], part["high"], colour),
            line(part[x_column], part[y_column], name, colour),
        ]
    return figure(study.title, traces, heading(x_column), msg("{measure}, points", measure=heading(y_column)))
