"""The check-up: is our rating healthy?"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from ratingkit.days import Day
from ratingkit.engine.run import Book, Run, replay_with
from ratingkit.history import History
from ratingkit.rules import RuleBook
from ratingkit.study import diagnosis
from ratingkit.study.diagnosis import draw_drift, draw_symptom
from ratingkit.study.games import WARM_UP, Games, Window, played_games, scored_games
from ratingkit.study.inquiry import Inquiry, chart_of
from ratingkit.study.intervals import MIN_GAMES
from ratingkit.study.islands import islands_of, recent_duels
from ratingkit.study.quality import SETTLING, describe_error_change, error_change
from ratingkit.study.remedies import Remedy, remedy, scaled_k
from ratingkit.study.result import Estimate, Study, sentences
from ratingkit.study.symptoms import Drift, Pool, Surprise, judged
from ratingkit.study.twin import IN_SECTIONS, twin_count
from ratingkit.study.work import Progress
from ratingkit.text.language import Message, counted, msg

QUESTIONS = {
    "gaps": msg("Do favourites score what the gap promises?"),
    "juniors": msg("Are juniors rated fairly?"),
    "newcomers": msg("Are newcomers rated fairly?"),
    "groups": msg("Is any region, club or other group out of line?"),
    "drift": msg("Do established adults gain or lose year by year?"),
    "k": msg("Would another K forecast better?"),
    "islands": msg("Do some players hardly meet the rest?"),
}
TOPICS = {
    "gaps": msg("rating gaps"),
    "juniors": msg("juniors"),
    "newcomers": msg("newcomers"),
    "groups": msg("groups"),
    "drift": msg("drift"),
    "k": msg("K"),
    "islands": msg("islands"),
}
UNITS = {
    "gaps": msg("share of a gap"),
    "juniors": msg("rating points"),
    "newcomers": msg("rating points"),
    "groups": msg("rating points"),
    "drift": msg("points a year"),
    "k": msg("% of the forecasts' error"),
    "islands": msg("% of games"),
}
VERDICTS = {
    "alarm": msg("Alarm"),
    "slight": msg("Clear, but small"),
    "quiet": msg("No clear sign"),
    "unknown": msg("Cannot tell"),
}
K_FACTORS, K_MATTERS = (0.5, 0.7, 1.4, 2), 2
"""The multiples of K that are tried, and the fall of the forecasts' error, in percent, that is an alarm."""
TOO_FEW = msg("We cannot tell: there are too few games of this kind.")
_UNDATED = msg("We cannot tell: the games have no dates.")
_KEPT: WeakKeyDictionary[Run, dict[Window, dict[str, Study]]] = WeakKeyDictionary()
"""A slider tries many reforms against one run of the current rules."""


@dataclass(frozen=True, eq=False, repr=False)
class Checkup(Inquiry):
    """The answers to seven questions about the health of one run. `checkup` makes one.

    Attributes:
        table: A row for each question, with `alarm`, the size of the effect and a sentence.
        answers: Each question's `Study`, with its chart.
        alarms: The questions that raise an alarm.
        reforms: A reformed book to try for each alarm. `remedies` also has the advice in words.
        list, since, until, warm_up: Which games to look at: see "Which games" in docs/studies.md.

    >>> import ratingkit as rk
    >>> rk.checkup(rk.sample("hand"), "elo").alarms
    ()
    """

    def examined(self, progress: Progress | None = None) -> dict[str, Study]:
        kept = _KEPT.setdefault(self.runs[0], {})
        if self.window not in kept:
            found = dict(_answers(self.runs[0], self.window, progress))
            kept[self.window] = {question: found[question] for question in QUESTIONS}
        return kept[self.window]

    @property
    def answers(self) -> Mapping[str, Study]:
        return self.examined()

    @property
    def verdicts(self) -> dict[str, str]:
        """For each question, one of `VERDICTS`."""
        return {question: answer.facts["verdict"] for question, answer in self.answers.items()}

    def heading(self, question: str) -> str:
        """A question with its verdict, unless the answer opens by saying that there is none."""
        answer = self.answers[question]
        return f"{answer.title} — {VERDICTS[self.verdicts[question]]}" if answer.clear else str(answer.title)

    @property
    def by_urgency(self) -> dict[str, str]:
        """The verdicts, with the alarms first and what cannot be told last."""
        return dict(sorted(self.verdicts.items(), key=lambda pair: [*VERDICTS].index(pair[1])))

    @property
    def alarms(self) -> tuple[str, ...]:
        return tuple(question for question, verdict in self.verdicts.items() if verdict == "alarm")

    @property
    def remedies(self) -> dict[str, Remedy]:
        """What to try for each alarm, and for `k` wherever another is clearly better."""
        return {name: answer.facts["remedy"] for name, answer in self.answers.items() if answer.facts.get("remedy")}

    @property
    def reforms(self) -> dict[str, RuleBook]:
        return {question: offered.reform for question, offered in self.remedies.items()}

    @property
    def twins(self) -> int:
        """How many times the healthy twin was replayed."""
        return twin_count(self.runs[0]) * any("twin" in answer.table for answer in self.answers.values())

    @property
    def table(self) -> pd.DataFrame:
        table = super().table
        table.insert(1, "alarm", table["question"].isin(self.alarms))
        table.insert(len(table.columns) - 1, "unit", pd.Series([*UNITS.values()]))
        return table

    @cached_property
    def overview(self) -> Study:
        answers, verdicts = self.answers, self.verdicts
        table = pd.DataFrame(
            [(QUESTIONS[name], VERDICTS[verdicts[name]], answers[name].finding) for name in QUESTIONS],
            columns=["question", "verdict", "finding"],
            dtype=object,
        )
        unknown = [TOPICS[name] for name, verdict in verdicts.items() if verdict == "unknown"]
        alarms = [TOPICS[name] for name in self.alarms]
        if alarms:
            lead = counted(
                "There is {n} alarm: {topics}.", "There are {n} alarms: {topics}.", len(alarms), topics=alarms
            )
        else:
            lead = msg("There is no alarm.")
        games = played_games(self.runs, self.window)
        unanswered = msg("These results cannot tell about: {topics}.", topics=unknown) if unknown else None
        finding = sentences(
            lead if len(unknown) < len(QUESTIONS) else None, unanswered, SETTLING if games.settling else None
        )
        charted = [answers[name] for name in (*self.alarms, *QUESTIONS) if answers[name].draw]
        draw = chart_of(charted[0]) if charted else None
        return games.with_scope(Study(msg("Is our rating healthy?"), finding, table, draw=draw, clear=bool(alarms)))


def checkup(
    history: History, book: Book, *, list: str | None = None, since: Day | None = None, until: Day | None = None,
    warm_up: float = WARM_UP, progress: Progress | None = None,
) -> Checkup:  # fmt: skip
    """Check whether a rating is healthy. `docs/checkup.md` describes the questions and the method.

    Args:
        history: The results.
        book: The rules.
        list, since, until, warm_up: Which games to look at: see "Which games" in docs/studies.md.
        progress: Called with (done, total). It may raise `Cancelled` to stop the work.

    Returns:
        A `Checkup`, whose `table` has a row for each question, with `alarm`, its size and a sentence.

    >>> import ratingkit as rk
    >>> checkup(rk.sample("hand"), "elo").table["question"].tolist()
    ['gaps', 'juniors', 'newcomers', 'groups', 'drift', 'k', 'islands']
    """
    found = Checkup(
        (replay_with(history, book, None, marks=True, ratings=True),),
        list=list,
        since=since,
        until=until,
        warm_up=warm_up,
    )
    found.examined(progress)
    return found


def _answers(run: Run, window: Window, progress: Progress | None) -> Iterator[tuple[str, Study]]:
    played, scored = played_games([run], window), scored_games([run], window)
    yield "islands", _islands(recent_duels(played))
    if not run.system.forecasts:
        reason = msg("We cannot tell: these rules make no forecasts.")
        yield from ((question, _unknown(question, played, reason)) for question in QUESTIONS if question != "islands")
        return
    yield "k", _k(scored)
    pool, symptoms = Pool(scored), dict[str, Surprise | Drift]()
    for question, symptom in _symptoms(pool):
        if isinstance(symptom, Message):
            yield question, _unknown(question, pool.games, symptom)
        else:
            symptoms[question] = symptom
    for question, table in judged(run, symptoms, progress).items():
        yield question, _against_twins(question, table, symptoms[question], pool)


def _symptoms(pool: Pool) -> Iterator[tuple[str, Surprise | Drift | Message]]:
    """What to measure for each question, or why there is nothing."""
    history, found = pool.run.history, {"newcomers": pool.newcomers()}
    if pool.in_sections:
        yield "gaps", IN_SECTIONS
    else:
        found["gaps"] = pool.gaps()
    if "birth_year" not in history.people:
        yield "juniors", msg("We cannot tell: the players table gives no years of birth.")
    elif not history.dated:
        yield "juniors", _UNDATED
    else:
        found["juniors"] = pool.juniors()
    if len(pool.columns.columns):
        found["groups"] = pool.groups()
    else:
        yield "groups", msg("We cannot tell: the players table has no column such as a region or a club.")
    for question, symptom in found.items():
        yield question, symptom if len(symptom.row) >= MIN_GAMES else TOO_FEW
    yield "drift", (pool.drift() or TOO_FEW) if history.dated else _UNDATED


def _unknown(question: str, games: Games, reason: Message) -> Study:
    return Study(QUESTIONS[question], reason, pd.DataFrame(), facts={"verdict": "unknown"}, scope=games.scope)


def _answer(
    question: str, games: Games, finding: Message, table: pd.DataFrame, row: "pd.Series[float]", **facts: object
) -> Study:
    """`row` is the one that the finding quotes."""
    verdict = "alarm" if row["alarm"] else "slight" if row["clear"] else "quiet"
    if row["alarm"] and "remedy" not in facts:
        facts["remedy"] = remedy(question, row, games)
    return Study(
        QUESTIONS[question],
        finding,
        table,
        draw=draw_drift if question == "drift" else partial(draw_symptom, question=question),
        facts={"verdict": verdict, "quoted": row.name, **facts},
        clear=bool(row["clear"]),
        scope=games.scope,
        estimate=Estimate(row["size"], row["low"], row["high"]),
    )


def _against_twins(question: str, table: pd.DataFrame, symptom: Surprise | Drift, pool: Pool) -> Study:
    if table.empty:
        return _unknown(question, pool.games, TOO_FEW)
    striking = (table["size"] - table["twin"]).abs() / (table["high"] - table["low"])
    if question == "gaps":  # one level is quoted only if it shows more than all of them together
        striking.iloc[0] = np.inf
    row = table.iloc[np.lexsort((striking, table["clear"], table["alarm"]))[-1]]
    if isinstance(symptom, Drift):
        finding, path = diagnosis.of_drift(row, symptom, pool), diagnosis.drift_path(symptom)
        return _answer(question, pool.games, finding, table, row, path=path)
    finding = diagnosis.of_gaps(row) if question == "gaps" else diagnosis.of_players(question, row, len(table))
    return _answer(question, pool.games, finding, table, row)


def _islands(games: Games) -> Study:
    table, members = islands_of(games) if len(games) >= MIN_GAMES else (pd.DataFrame(), None)
    if table.empty:
        return _unknown("islands", games, TOO_FEW)
    return _answer("islands", games, diagnosis.of_islands(table), table, table.iloc[0], members=members)


def _k(games: Games) -> Study:
    """The earlier games choose among a few other Ks, and the latest judge the choice."""
    run = games.runs[0]
    if not scaled_k(run.book, 1):
        return _unknown("k", games, msg("We cannot tell: these rules have no K."))
    if min(games.late.sum(), (~games.late).sum()) < MIN_GAMES:
        return _unknown("k", games, TOO_FEW)
    rows, earlier = [], []
    for factor in K_FACTORS:
        book = run.book.amend(None, **scaled_k(run.book, factor))
        # An approval holds only the lines of users' own rules, so every K is tried with those of the real run.
        other = replay_with(run.history, book, run.on, marks=True, adjusted=run.adjusted)
        change = error_change(replace(games, rows=games.rows & ~np.isnan(other.marks.forecast)), run, other)
        rows.append((msg("K × {factor}", factor=factor), int(games.late.sum()), *change.late))
        earlier.append(change.early.value)
    table, best = pd.DataFrame(rows, columns=["group", "games", "size", "low", "high"]), int(np.argmin(earlier))
    table["clear"] = (table.index == best) & (earlier[best] < 0) & (table["high"] < 0)
    table["alarm"] = table["clear"] & (table["size"] < -K_MATTERS)
    if np.isnan((row := table.iloc[best])["low"]):
        return _unknown("k", games, TOO_FEW)
    factor, offered = K_FACTORS[best], None
    finding = msg(
        "With {k}, the best other K on the earlier games, on the latest 30% {change}.",
        k=row["group"],
        change=describe_error_change(Estimate(row["size"], row["low"], row["high"])),
    )
    if row["clear"]:
        advice = msg("Multiply K by {factor}.", factor=factor)
        offered = Remedy(run.book.amend(None, **scaled_k(run.book, factor)), advice)
        if factor < 1:
            caveat = msg("This is advice: steady strengths always favour a small K.")
            finding = sentences(msg("A smaller K would have forecast better."), finding, caveat)
        else:
            caveat = msg("This is advice: a large K gains while ratings settle, and makes them jump more.")
            finding = sentences(msg("A larger K would have forecast better."), finding, caveat)
    else:
        finding = sentences(msg("There is no clear sign that another K is better."), finding)
    return _answer(
        "k", games, finding, table.drop(columns=["clear", "alarm"]).assign(early=earlier), row, remedy=offered
    )
