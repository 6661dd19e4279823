"""The sections that the proposal and the health report share: charts, figures with their ranges, method and limits."""

from collections.abc import Iterator, Mapping

import numpy as np

from ratingkit.approvals.draft import Draft, runs_of
from ratingkit.approvals.findings import sections
from ratingkit.approvals.findings.blocks import Block, Heading, Paragraph, Picture
from ratingkit.study import charts
from ratingkit.study.inquiry import Inquiry
from ratingkit.study.result import Estimate, Spec, Study, describe_list
from ratingkit.study.verdicts import QUESTIONS, method
from ratingkit.text.language import Text, format_argument, say


def chart_blocks(study: Study) -> list[Block]:
    """Return a study's chart, unless it has none or it would show a single dot."""
    chart = charts.chart_spec(study) if charts.has_chart(study) else None
    return [Picture(chart)] if chart and any(map(_is_series, chart["data"])) else []


def _is_series(trace: Spec) -> bool:
    """Return whether a trace has several points. A dashed line is only there to compare others with."""
    is_dashed = trace.get("line", {}).get("dash", "solid") != "solid"
    return not is_dashed and sum(value is not None for value in trace["y"]) > 1


def with_range(question: str, figure: Estimate) -> str:
    """Word one of the check-up's figures with its likely range.

    >>> with_range("juniors", Estimate(98.2, -3.4, 199.8))
    '+98 (from −3 to +200)'
    """
    if np.isnan(figure.low):
        return "—"
    sign = "" if question == "islands" else "+"
    value, low, high = (format_argument(round(part, QUESTIONS[question].decimals), sign) for part in figure)
    return say("{value} (from {low} to {high})", value=value, low=low, high=high)


def method_section(inquiry: Inquiry, studies: Mapping[Text, Study]) -> Iterator[Block]:
    """Yield the section on which games each of these studies looked at, and on how a figure is judged."""
    yield Heading(say("Method"))
    topics: dict[str, list[Text]] = {}
    for topic, study in studies.items():
        if study.scope and study.scope.games:
            topics.setdefault(str(study.scope.games_text), []).append(topic)
    if inquiry.scope and inquiry.scope.list:
        yield Paragraph(str(describe_list(inquiry.scope.list)))
    for games, names in topics.items():
        looked_at = say("Checked on {games}.", games=games)
        yield Paragraph(f"{format_argument(names)}. {looked_at}" if len(topics) > 1 else looked_at)
    yield Paragraph(
        say(
            "Every game is rated again from the results. "
            "The first {share:.0f}% of games are not judged, since ratings need time to settle. "
            "The prediction error measures how far the results were from the scores expected before each game. "
            "Statisticians call it the log loss. "
            "A difference in predictions is reported only if chance would give it less than once in 20 times.",
            share=100 * inquiry.warm_up,
        )
    )
    yield from (Paragraph(str(text)) for text in method())


def closing_sections(draft: Draft, limit: str, names: bool) -> Iterator[Block]:
    """Yield the limits, with one more of the paper's own, and then the rules, the assumptions and the signatures."""
    runs = runs_of(draft.result)
    yield Heading(say("What these results cannot show"))
    yield Paragraph(
        say(
            "Results show only who is stronger than whom. "
            "If all ratings fall together, they cannot show whether the players have really grown weaker. "
            "They say nothing about games that were not reported."
        )
    )
    yield Paragraph(limit)
    hidden = [] if names else runs[0].history.people["player"].tolist()
    for note in sections.in_current_language(draft.record.left_out):
        if not any(name in note for name in hidden):
            yield Paragraph(note)
    yield from (*sections.amendments(runs[0].book), *sections.assumptions(runs), *sections.signatures())
