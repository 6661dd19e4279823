"""The check-up: is our rating healthy?"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import pandas as pd

from ratingkit.days import Day
from ratingkit.engine.run import Book, replay_with
from ratingkit.history import History
from ratingkit.rules import RuleBook
from ratingkit.study import yearly
from ratingkit.study.examination import Examination, examine
from ratingkit.study.games import WARM_UP, Games, played_games
from ratingkit.study.inquiry import Inquiry, chart_of
from ratingkit.study.remedies import NO_REMEDY, Remedy, RemedySearch
from ratingkit.study.result import Study, sentences
from ratingkit.study.verdicts import CLEAR_VERDICTS, QUESTIONS, VERDICTS
from ratingkit.study.wording import describe, topic_of
from ratingkit.study.work import Progress
from ratingkit.text.headings import register_headings
from ratingkit.text.language import Message, Text, counted, msg

register_headings(unit=msg("Unit"), alarm=msg("Problem"))


@dataclass(frozen=True, eq=False, repr=False)
class Checkup(Inquiry):
    """The answers to eight questions about the health of one run. `checkup` makes one.

    Attributes:
        table: A row for each question, with `alarm`, the size of the effect and a sentence.
        answers: Each question's `Study`, with its chart.
        verdicts: Each question's verdict: "alarm", "small", "ageing", "settling", "fine", "few" or "inapplicable".
        alarms: The questions that raise an alarm.
        reforms: For each alarm, a reformed book that would have mended it, if any was found. The one to try first
            comes first. `remedies` also says what each would have done.
        benchmark: How much better a statistical model predicts, or None if there are too few games for one.
        list, since, until, warm_up, advantage: As `checkup` takes them.

    >>> import ratingkit as rk
    >>> rk.checkup(rk.sample("hand"), "elo").alarms
    ()
    """

    @property
    def examination(self) -> Examination:
        return examine(self.runs[0], self.window, self.advantage)

    @cached_property
    def answers(self) -> Mapping[str, Study]:
        return {question: _answer(question, self.examination) for question in QUESTIONS}

    def examined(self, progress: Progress | None) -> "Checkup":
        """Work out the answers, with progress and a way to stop, and return this check-up."""
        self.examination.read_all(progress)
        self.answers  # noqa: B018
        return self

    def work_out(self, progress: Progress) -> None:
        self.examined(progress).search_remedies(progress)
        self.fit_model(progress)

    @property
    def verdicts(self) -> dict[str, str]:
        return {question: self.examination.reading(question).verdict for question in QUESTIONS}

    @property
    def by_urgency(self) -> dict[str, str]:
        """The verdicts, with the problems first and what does not apply last."""
        return dict(sorted(self.verdicts.items(), key=lambda pair: [*VERDICTS].index(pair[1])))

    @property
    def alarms(self) -> tuple[str, ...]:
        return tuple(self.examination.alarms)

    def search_remedies(self, progress: Progress | None = None) -> dict[str, Remedy]:
        """Return `remedies`, with progress and a way to stop."""
        key = "remedies", self.window, self.advantage
        return self.runs[0].cached(key, lambda: RemedySearch(self.examination, progress).remedies())

    @property
    def remedies(self) -> dict[str, Remedy]:
        return self.search_remedies()

    @property
    def reforms(self) -> dict[str, RuleBook]:
        return {question: remedy.reform for question, remedy in self.remedies.items()}

    def advice(self, question: str) -> Message | None:
        """Say what a question's remedy would have done, or that its problem has none. The answer on K has said it."""
        if question in self.remedies:
            return None if question == "k" else self.remedies[question].advice
        return NO_REMEDY if question in self.alarms and question != "islands" else None

    @property
    def first_step(self) -> Message | None:
        """The sentence that names the remedy to try first, where there are several problems."""
        first = next((question for question in self.remedies if question in self.alarms), None)
        if first is None or len(self.alarms) == 1:
            return None
        return msg("Start with “{topic}”.", topic=topic_of(first, self.runs[0].history))

    @property
    def headline(self) -> Message:
        """How many problems there are."""
        verdicts = [verdict for question, verdict in self.verdicts.items() if question != "islands"]
        if self.alarms:
            return counted("One thing needs attention.", "{n} things need attention.", len(self.alarms))
        if not self.runs[0].system.forecasts:
            return msg("These rules make no predictions, so little can be checked.")
        if self.verdicts["gaps"] == "inapplicable":
            return msg("These games are between teams, so little can be checked.")
        if set(verdicts) <= {"few", "inapplicable"}:
            return msg("There are too few games to check the rating yet.")
        if "few" in verdicts:
            return msg("No serious problem was found, but some checks need more games.")
        return msg("Nothing needs attention.")

    def paragraphs(self, names: bool = True) -> Sequence[tuple[Text, Text]]:
        parts: list[tuple[Text, Text]] = [(self.title, sentences(self.headline, self.first_step, str(self.scope)))]
        for question, verdict in self.by_urgency.items():
            answer = self.answers[question]
            parts.append((f"{answer.title} — {VERDICTS[verdict]}", sentences(answer.finding, self.advice(question))))
        if model := self.benchmark:
            parts += [(study.title, study.finding) for study in ([model, model.order] if names else [model])]
        return parts

    @property
    def table(self) -> pd.DataFrame:
        table = super().table
        table.insert(1, "alarm", table["question"].isin(self.alarms))
        table.insert(len(table.columns) - 1, "unit", pd.Series([question.unit for question in QUESTIONS.values()]))
        return table

    @cached_property
    def overview(self) -> Study:
        answers = self.answers
        rows = [
            (answers[name].title.source, VERDICTS[verdict], answers[name].finding)
            for name, verdict in self.by_urgency.items()
        ]
        table = pd.DataFrame(rows, columns=["question", "verdict", "finding"], dtype=object)
        finding = sentences(self.headline, *(answers[question].facts["answer"] for question in self.alarms))
        charted = [answers[name] for name in self.by_urgency if answers[name].draw]
        draw = chart_of(charted[0]) if charted else None
        study = Study(msg("Is our rating healthy?"), finding, table, draw=draw, clear=bool(self.alarms))
        return _games_of("gaps", self.examination).with_scope(study)


def checkup(
    history: History, book: Book, *, list: str | None = None, since: Day | None = None, until: Day | None = None,
    warm_up: float = WARM_UP, advantage: bool | None = None, progress: Progress | None = None,
) -> Checkup:  # fmt: skip
    """Check whether a rating is healthy. `docs/checkup.md` describes the questions and the method.

    Args:
        history: The results.
        book: The rules.
        list, since, until, warm_up: Which games to look at: see "Which games" in docs/studies.md. Without `since`,
            they are those of the last five years.
        advantage: Whether each game's first player has home ground or White. By default the files and the book say.
        progress: Called with (done, total). It may raise `Cancelled` to stop the work.

    Returns:
        A `Checkup`, whose `table` has a row for each question, with `alarm`, its size and a sentence.

    >>> import ratingkit as rk
    >>> checkup(rk.sample("hand"), "elo").table["question"].tolist()
    ['advantage', 'gaps', 'newcomers', 'juniors', 'groups', 'drift', 'k', 'islands']
    """
    run = replay_with(history, book, None, marks=True, ratings=True)
    return Checkup((run,), list=list, since=since, until=until, warm_up=warm_up, advantage=advantage).examined(progress)


def _answer(question: str, examination: Examination) -> Study:
    """Return a question's study. `facts` has its `verdict`, its `answer` without the list's name, and any `members`."""
    verdict, estimate, row = examination.reading(question)
    facts: dict[str, object] = {"verdict": verdict, "answer": (answer := describe(question, examination))}
    table, draw = pd.DataFrame(), None
    if pd.isna(estimate.low):
        pass
    elif question == "drift":
        table = yearly.drift_by_year(examination)
        draw = partial(yearly.draw_drift, examination=examination)
    elif row is None:
        table = yearly.term_by_year(examination, question)
        draw = partial(yearly.draw_years, question=question, years=table)
    elif question == "groups":
        table = examination.groups.sort_values("size", key=lambda size: size.index != row, ignore_index=True)
        years = yearly.group_by_year(examination, row)
        draw = partial(yearly.draw_years, question=question, years=years, name=table["group"][0])
        draw = draw if len(years) else partial(yearly.draw_rows, question=question)
    else:
        table = examination.ks[1] if question == "k" else examination.islands[0].drop(columns=["clear", "alarm"])
        draw = partial(yearly.draw_rows, question=question) if len(table) > 1 or verdict == "alarm" else None
        facts["members"] = examination.islands[1]
    study = Study(
        QUESTIONS[question].title,
        answer,
        table,
        draw=draw if len(table) else None,
        facts=facts,
        clear=verdict in CLEAR_VERDICTS,
        estimate=None if pd.isna(estimate.low) else estimate,
    )
    return _games_of(question, examination).with_scope(study)


def _games_of(question: str, examination: Examination) -> Games:
    """Return the games that a question looks at."""
    games = {"islands": examination.island_games, "k": examination.k_games}.get(question, examination.games)
    return games or played_games([examination.run], examination.window)
