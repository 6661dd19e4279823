"""Compose a reform proposal, whose first page is enough to vote on."""

from collections.abc import Iterator
from itertools import zip_longest

import numpy as np
import pandas as pd

from ratingkit.approvals.draft import Draft
from ratingkit.approvals.findings import sections
from ratingkit.approvals.findings.blocks import (
    PAGE_BREAK,
    Block,
    Heading,
    Paper,
    Paragraph,
    ReportTable,
    TextTable,
    table_blocks,
)
from ratingkit.approvals.findings.evidence import chart_blocks, closing_sections, method_section, with_range
from ratingkit.rules import RuleBook, format_value
from ratingkit.study.assessment import Assessment, describe_share
from ratingkit.study.comparison import ActiveComparison, Comparison
from ratingkit.study.gains import has_moved
from ratingkit.study.problems import OUTCOMES, Problem
from ratingkit.study.quality import LEAST_CHANGE, better_or_worse, quoted_change
from ratingkit.study.result import Study, sentences
from ratingkit.study.verdicts import QUESTIONS
from ratingkit.study.winners import TOP
from ratingkit.text.language import Text, counted, format_argument, msg, say

MAX_MOVERS = 100
MAX_CHANGES = 4
MAX_VALUE_LENGTH = 70
_FORECAST_COLUMNS = ["games", "error_change", "low", "high", "early", "late"]


def compose(draft: Draft, result: Assessment | Comparison, names: bool) -> Paper:
    """Return the proposal. A comparison has a first page for each of its reforms."""
    reforms = _assessments(result)
    blocks = [*sections.opening(draft)]
    for reform in reforms:
        if len(reforms) > 1:
            blocks.append(Heading(str(reform.runs[1].book.label)))
        blocks += [*_front_page(reform, names), PAGE_BREAK]
    for reform in reforms:
        blocks += _evidence(reform, f": {reform.runs[1].book.label}" if len(reforms) > 1 else "")
    topics: dict[Text, Study] = {msg("Predictions"): reforms[0].forecasts, msg("Problems"): reforms[0].alarms}
    limit = say(
        "The games were played under the current rules. Under others, people may choose other events and "
        "opponents. A reform that was chosen by looking at these same games may do less well on later ones."
    )
    blocks += [*sections.pinned(draft.pins), *method_section(reforms[0], topics)]
    blocks += closing_sections(draft, limit, names)
    if names:
        blocks += _annex(ActiveComparison(result.runs, result.warm_up, result.list, result.since, result.until))
    subject = msg("Reform proposal: {books}", books=[run.book.label for run in result.runs[1:]])
    return Paper(title=sections.title_of(draft, subject), blocks=[*blocks])


def _assessments(result: Assessment | Comparison) -> list[Assessment]:
    """Return an assessment of each reform. They are kept, since a paper is composed in several versions."""
    if isinstance(result, Assessment):
        return [result]
    current, *reforms = result.runs
    window = {name: getattr(result, name) for name in ("list", "since", "until", "warm_up")}
    return current.cached(result, lambda: [Assessment((current, run), **window) for run in reforms])


def _front_page(reform: Assessment, names: bool) -> Iterator[Block]:
    """Yield the problem, the change and its effect, the top ten, the other answers and the recommendation."""
    old, new = (run.book for run in reform.runs)
    problems: list[Problem] = reform.alarms.facts.get("problems", [])
    yield Heading(say("The problem"), 2)
    yield Paragraph(str(_describe_problem(reform, problems)), "lead")
    if reason := str(new.reason):
        yield Paragraph(reason, "note")
    yield Heading(say("The change"), 2)
    yield Paragraph(_describe_change(old, new), "lead")
    yield Heading(say("What it would have done"), 2)
    yield Paragraph(str(reform.alarms.facts.get("summary", reform.verdict)))
    rows = [
        [str(problem.topic), *map(str, problem.in_words), str(OUTCOMES[problem.outcome])]
        for problem in problems
        if problem.outcome
    ]
    if rows:
        yield ReportTable(
            TextTable.of_texts([say("Problem"), say("Today"), say("With the change"), say("Outcome")], rows)
        )
    yield Heading(say("The top ten"), 2)
    yield _top_ten(reform.active.players) if names and len(reform.top.table) else Paragraph(str(reform.top.finding))
    if not reform.is_untried:
        yield Heading(say("More about its effects"), 2)
        answers = reform.changes.facts["moves"], _describe_predictions(reform), reform.inflation.finding
        yield Paragraph("\n".join(f"• {answer}" for answer in answers))
    yield Heading(say("The commissioner's recommendation"), 2)
    yield Paragraph(reform.recommendation or say("No recommendation has been given."), "note")


def _describe_problem(reform: Assessment, problems: list[Problem]) -> Text:
    """Say which problems the reform solves or eases, or else which there are. A better K is a remedy, not a problem."""
    today = reform.checkups[0]
    mended = [
        problem.question for problem in problems if problem.outcome in ("solved", "eased") and problem.question != "k"
    ]
    answers = [today.answers[question].facts["answer"] for question in mended or today.alarms]
    return sentences(*answers) if answers else today.headline


def _describe_change(old: RuleBook, new: RuleBook) -> str:
    """Say in one sentence what the reform changes."""
    if old.system != new.system:
        return say("To replace “{old}” by “{new}”. {about}", old=old.label, new=new.label, about=new.about)
    changes = new.differences(old)
    if changes.empty:
        return say("The proposed rules are the same as the current ones.")
    days = set(changes["effective"])
    parts = [
        _one_change(new, key, label, before, after) + (f" ({format_argument(day)})" if day and len(days) > 1 else "")
        for key, label, before, after, day in changes.head(MAX_CHANGES).itertuples(index=False)
    ]
    if (more := len(changes) - MAX_CHANGES) > 0:
        parts.append(str(counted("{n} more change, on the next page", "{n} more changes, on the next page", more)))
    if len(days) > 1:
        return say("To change these rules: {changes}.", changes="; ".join(parts))
    if day := days.pop():
        return say("To change the rules from {day}: {changes}.", day=day, changes="; ".join(parts))
    return say("To change these rules, and rate all past results again: {changes}.", changes="; ".join(parts))


def _one_change(book: RuleBook, key: str, label: Text, before: str, after: str) -> str:
    if key in book.rules and max(len(before), len(after)) > MAX_VALUE_LENGTH:
        change = say("new values")
    elif before == str(format_value(None)):
        change = after
    else:
        change = say("{new} in place of {old}", new=after, old=before)
    return f"{book.rules[key].title if key in book.rules else label}: {change}"


def _top_ten(players: pd.DataFrame) -> ReportTable:
    """Return the first places of today's list, beside those under the reform."""
    sides = []
    for side in ("before", "after"):
        top = players.dropna(subset=[side, f"rank_{side}"]).sort_values(f"rank_{side}", kind="stable").head(TOP)
        sides.append(
            [
                [str(rank), player, format_argument(round(rating))]
                for rank, player, rating in top[[f"rank_{side}", "player", side]].to_numpy()
            ]
        )
    rows = [[*before, *after] for before, after in zip_longest(*sides, fillvalue=["", "", ""])]
    headings = [say("Place"), say("Today"), say("Rating"), say("Place"), say("With the change"), say("Rating")]
    return ReportTable(TextTable.of_texts(headings, rows, figures=(0, 2, 3, 5)))


def _describe_predictions(reform: Assessment) -> Text:
    """Say in a line whether the reform predicts better."""
    change = quoted_change(reform.forecasts)
    if not change.clear or abs(change.value) < LEAST_CHANGE:
        return reform.verdict
    figure = better_or_worse(change.value)
    if change != reform.forecasts.facts["recent"]:
        return msg("It would have predicted these games {better}.", better=figure)
    return sentences(
        msg("It would have predicted recent games {better}.", better=figure),
        msg("The reform takes {share}.", share=describe_share(reform.share)) if reform.share else None,
    )


def _evidence(reform: Assessment, heading_suffix: str) -> Iterator[Block]:
    """Yield the old rules beside the new, and then each answer in full, with its ranges and its chart."""
    old, new = (run.book for run in reform.runs)
    if old.system == new.system and len(differences := new.differences(old)):
        yield Heading(say("Old rule beside new") + heading_suffix)
        yield from table_blocks(sections.format_differences(differences))
    if reform.is_untried:
        return
    yield Heading(say("The evidence") + heading_suffix)
    yield from _answer(reform.changes, *chart_blocks(reform.changes))
    errors = reform.forecasts.table.filter(_FORECAST_COLUMNS)[1:]
    yield from _answer(
        reform.forecasts, *table_blocks(errors) if errors.filter(["error_change"]).any(axis=None) else ()
    )
    rows = [
        [
            str(problem.topic),
            *(with_range(problem.question, figure) for figure in (problem.today, problem.reformed)),
            str(QUESTIONS[problem.question].unit),
        ]
        for problem in reform.alarms.facts.get("problems", ())
    ]
    if rows:
        yield Heading(say("The check-up's figures, with their likely ranges"), 2)
        yield ReportTable(
            TextTable.of_texts([say("Question"), say("Today"), say("With the change"), say("Unit")], rows)
        )
    if chart := chart_blocks(reform.inflation):
        yield from (Heading(say("The average rating over the years"), 2), *chart)


def _answer(study: Study, *blocks: Block) -> Iterator[Block]:
    yield from (Heading(str(study.title), 2), Paragraph(str(study.finding)), *blocks)


def _annex(comparison: Comparison) -> Iterator[Block]:
    """Yield the annex of the active players whose ratings change the most, if any change."""
    moved = comparison.players[has_moved(comparison.players)]
    if moved.empty:
        return
    yield PAGE_BREAK
    yield Heading(say("Annex: active players whose ratings change"))
    if len(moved) > MAX_MOVERS:
        yield Paragraph(say("The {shown:,} largest changes of {all:,}.", shown=MAX_MOVERS, all=len(moved)), "small")
        size = moved["change" if comparison.same_scale else "rank_change"].astype(float).abs().fillna(np.inf)
        moved = moved.loc[size.nlargest(MAX_MOVERS).index].sort_index()
    yield from table_blocks(moved.drop(columns="rank_change").round(1), "players")
