"""Which of the check-up's problems a reform solves, leaves or causes."""

from collections import Counter
from typing import NamedTuple

import numpy as np
import pandas as pd

from ratingkit.study.examination import Examination
from ratingkit.study.quality import better_or_worse
from ratingkit.study.remedies import MOST_LEFT
from ratingkit.study.result import Estimate, Study, sentences
from ratingkit.study.verdicts import QUESTIONS, VERDICTS
from ratingkit.study.wording import TOO_FEW, points, topic_of
from ratingkit.text.headings import register_headings
from ratingkit.text.language import Message, Text, counted, msg

OUTCOMES = {
    "solved": msg("Solved"),
    "eased": msg("Eased, but not solved"),
    "left": msg("Not solved"),
    "caused": msg("A new problem"),
}
WORDED_COLUMNS = ["question", "outcome", "today", "reformed"]

register_headings(
    outcome=msg("Outcome"), today=msg("Today"), reformed=msg("With the change"), size_before=msg("Size today")
)


class Problem(NamedTuple):
    """One of the check-up's questions, with its figure under both books. `outcome` is a key of `OUTCOMES`, or empty."""

    question: str
    topic: Text
    outcome: str
    today: Estimate
    reformed: Estimate

    @property
    def in_words(self) -> tuple[Message, Message]:
        """The two figures as phrases."""
        return _in_words(self.question, self.today), _in_words(self.question, self.reformed)

    @property
    def sentence(self) -> Message:
        today, reformed = self.in_words
        figures = msg("Today: {a}. With the change: {b}.", a=today, b=reformed)
        return Message("{a}. {b}. {c}", {"a": self.topic, "b": OUTCOMES[self.outcome], "c": figures})


def problems_under(before: Examination, after: Examination, title: Message) -> Study:
    """Set two examinations of the same games side by side.

    `facts` counts the problems with each of `OUTCOMES`, and has each row of the table among its `problems`.
    """
    problems = [
        problem
        for problem in (_problem(question, before, after) for question in QUESTIONS)
        if problem.outcome
        or (problem.question not in ("k", "islands") and not np.isnan(problem.today.value + problem.reformed.value))
    ]
    problems.sort(key=lambda problem: (not problem.outcome, problem.outcome not in ("solved", "eased")))
    counts = Counter({outcome: sum(problem.outcome == outcome for problem in problems) for outcome in OUTCOMES})
    rows = [
        (
            problem.topic,
            OUTCOMES.get(problem.outcome, VERDICTS[after.reading(problem.question).verdict]),
            *problem.in_words,
            problem.today.value,
            *problem.reformed,
        )
        for problem in problems
    ]
    summary = _summary(counts) if rows else TOO_FEW
    return Study(
        title,
        sentences(summary, *(problem.sentence for problem in problems if problem.outcome)),
        pd.DataFrame(rows, columns=[*WORDED_COLUMNS, "size_before", "size", "low", "high"]),
        facts={**counts, "summary": summary, "problems": problems},
        clear=any(counts[outcome] for outcome in ("solved", "eased", "caused")),
    )


def _problem(question: str, before: Examination, after: Examination) -> Problem:
    was, now = (examination.reading(question).verdict for examination in (before, after))
    # Of groups, both figures are those of the one that has the problem.
    quoting = after if now == "alarm" and was != "alarm" else before
    old, new = (examination.size_like(question, quoting) for examination in (before, after))
    # A problem that is merely no longer beyond chance is not solved.
    lingers = was == "alarm" and now in ("fine", "few") and _is_over_the_line(question, new)
    outcome = _outcome(was == "alarm", now == "alarm" or lingers, old, new)
    return Problem(question, _topic(question, quoting), outcome, old, new)


def _topic(question: str, examination: Examination) -> Text:
    row = examination.reading(question).row
    if question == "groups" and row is not None:
        return msg("The group “{group}”", group=examination.groups["group"][row])
    return topic_of(question, examination.run.history)


def _is_over_the_line(question: str, figure: Estimate) -> bool:
    return question not in ("k", "islands") and abs(figure.value) > QUESTIONS[question].matters


def _outcome(was_problem: bool, is_problem: bool, old: Estimate, new: Estimate) -> str:
    """Return a key of `OUTCOMES`, or nothing. A figure that hardly changes crosses the line only by chance."""
    is_smaller = abs(new.value) <= MOST_LEFT * abs(old.value)
    # Both come from the same games, so their difference is known much better than either.
    is_alike = not is_smaller and abs(new.value - old.value) < (old.high - old.low) / 4
    if not was_problem:
        return "caused" if is_problem and not is_alike else ""
    if is_problem:
        return "eased" if is_smaller else "left"
    return "left" if is_alike or np.isnan(new.value) else "solved"


def _summary(counts: Counter[str]) -> Message:
    today = counts["solved"] + counts["eased"] + counts["left"]
    if not today:
        solves = msg("The check-up finds no problem in the current rules.")
    elif counts["eased"] and not counts["solved"]:
        solves = msg("It eases {eased} of today's {n} problems, and solves none.", eased=counts["eased"], n=today)
        solves = msg("It eases today's problem, but does not solve it.") if today == 1 else solves
    elif today == 1:
        solves = msg("It solves today's problem.") if counts["solved"] else msg("It does not solve today's problem.")
    elif counts["solved"] == today:
        solves = msg("It solves all of today's problems.")
    elif counts["solved"]:
        solves = msg("It solves {solved} of today's {n} problems.", solved=counts["solved"], n=today)
    else:
        solves = msg("It solves none of today's {n} problems.", n=today)
    causes = counted("It causes {n} new problem.", "It causes {n} new problems.", counts["caused"])
    eases = msg("It eases {n} more.", n=counts["eased"]) if counts["eased"] and counts["solved"] else None
    return sentences(solves, eases, causes if counts["caused"] else msg("It causes no new problem."))


def _in_words(question: str, figure: Estimate) -> Message:
    """Return a question's figure as a phrase."""
    size = figure.value
    if np.isnan(size):
        return msg("cannot tell")
    if question == "gaps":
        return msg("a gap of 100 points is really worth {n:.0f}", n=max(100 * (1 + size), 0))
    if question == "k":
        return msg("another K is {change}", change=better_or_worse(size)) if figure.high < 0 else msg("no better K")
    if question == "islands":
        return msg("{n:.1f}% of games against the rest", n=size)
    if not round(size):
        return msg("no rise or fall") if question == "drift" else msg("rated correctly")
    if question == "drift":
        return msg("a rise of {n} a year", n=points(size)) if size > 0 else msg("a fall of {n} a year", n=points(size))
    if question == "advantage":
        return (
            msg("the rules allow {n} too little", n=points(size))
            if size > 0
            else msg("the rules allow {n} too much", n=points(size))
        )
    return msg("underrated by {n}", n=points(size)) if size > 0 else msg("overrated by {n}", n=points(size))
