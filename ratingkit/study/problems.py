"""Which of the check-up's problems a reform solves, leaves or causes."""

from collections import Counter

import numpy as np
import pandas as pd

from ratingkit.study.examination import Examination
from ratingkit.study.remedies import MOST_LEFT
from ratingkit.study.result import Estimate, Study, sentences
from ratingkit.study.verdicts import QUESTIONS, VERDICTS
from ratingkit.study.wording import topic_of
from ratingkit.text.headings import register_headings
from ratingkit.text.language import Message, Text, counted, msg

OUTCOMES = {
    "solved": msg("Solved"),
    "eased": msg("Eased"),
    "left": msg("Left"),
    "caused": msg("New problem"),
}
_COLUMNS = ["question", "outcome", "verdict_before", "verdict_after", "size_before", "size", "low", "high", "unit"]

register_headings(
    outcome=msg("Outcome"),
    verdict_before=msg("Under the current rules"),
    verdict_after=msg("Under the reform"),
    size_before=msg("Size now"),
)


def problems_under(before: Examination, after: Examination, title: Message) -> Study:
    """Set two examinations of the same games side by side. `facts` counts the problems with each of `OUTCOMES`."""
    rows, details, counts = [], [], Counter(dict.fromkeys(OUTCOMES, 0))
    for question in QUESTIONS:
        was, now = (examination.reading(question).verdict for examination in (before, after))
        # Of groups, both figures are those of the one that has the problem.
        quoting = after if now == "alarm" and was != "alarm" else before
        old, new = (examination.size_like(question, quoting) for examination in (before, after))
        topic = _topic(question, quoting)
        if outcome := _outcome(was == "alarm", now == "alarm", old, new):
            counts[outcome] += 1
            details.append(Message("{a}. {b}", {"a": OUTCOMES[outcome], "b": _figures(question, topic, old, new)}))
        if not (np.isnan(old.value) and np.isnan(new.value)):
            verdicts = OUTCOMES.get(outcome, ""), VERDICTS[was], VERDICTS[now]
            rows.append((topic, *verdicts, old.value, *new, QUESTIONS[question].unit))
    summary = _summary(counts) if rows else msg("There are too few games to tell.")
    return Study(
        title,
        sentences(summary, *details),
        pd.DataFrame(rows, columns=_COLUMNS),
        facts={**counts, "summary": summary},
        clear=any(counts[outcome] for outcome in ("solved", "eased", "caused")),
    )


def _topic(question: str, examination: Examination) -> Text:
    row = examination.reading(question).row
    if question == "groups" and row is not None:
        return msg("The group “{group}”", group=examination.groups["group"][row])
    return topic_of(question, examination.run.history)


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
        solves = msg("Today's rules have no problem to solve.")
    elif today == 1:
        solves = msg("It solves today's problem.") if counts["solved"] else msg("It does not solve today's problem.")
    elif counts["solved"]:
        solves = msg("It solves {solved} of today's {n} problems.", solved=counts["solved"], n=today)
    else:
        solves = msg("It solves none of today's {n} problems.", n=today)
    causes = counted("It causes {n} new problem.", "It causes {n} new problems.", counts["caused"])
    return sentences(solves, causes if counts["caused"] else msg("It causes no new problem."))


def _figures(question: str, topic: Text, old: Estimate, new: Estimate) -> Message:
    """Give a problem's figure before and after."""
    if question == "islands":
        return msg("Some players hardly meet the rest, and no rule can mend that.")
    if np.isnan(old.value + new.value):
        return msg("{topic}: this can be checked under only one of the two rules.", topic=topic)
    if question == "gaps":
        before, after = (max(100 * (1 + figure.value), 0) for figure in (old, new))
        return msg("A gap of 100 points plays like {a:.0f} today, and like {b:.0f} with the change.", a=before, b=after)
    if question == "k":
        before, after = (max(-figure.value, 0) for figure in (old, new))
        return msg("Another K could gain {a:.1f}% today, and {b:.1f}% with the change.", a=before, b=after)
    figures = {"topic": topic, "a": round(old.value), "b": round(new.value)}
    if question == "drift":
        return msg("{topic}: {a:+} points a year today, and {b:+} with the change.", **figures)
    return msg("{topic}: off by {a:+} points today, and by {b:+} with the change.", **figures)
