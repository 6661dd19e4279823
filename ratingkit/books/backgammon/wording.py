"""Explanations and spreadsheet formulas for an event and for year-end decay."""

from ratingkit.books.backgammon.clauses import Decay, EventChange
from ratingkit.engine.explanation.cells import CHANGE, SheetLine, expectation_cell, gap_cell
from ratingkit.engine.explanation.steps import (
    HeadingAndSteps,
    JournalLine,
    WorkingStep,
    arithmetic,
    change_step,
    expectation_step,
    games_text,
    gap_step,
    join_parts,
    multiplying_out,
    rating_step,
)
from ratingkit.text.headings import WORDS
from ratingkit.text.language import Precise, msg


def event_steps(line: JournalLine) -> HeadingAndSteps:
    """Explain a player's change in an event, from the average rating to the expected points and the change."""
    event = line.working(EventChange)
    shares = event.cycles * event.participants or event.games

    def expected_at(share: float) -> float:
        return Precise(event.expected + shares * (share - event.share))

    (share,) = multiplying_out(line.change, lambda share: event.k * (event.points - expected_at(share)), event.share)
    event = event._replace(share=share, expected=expected_at(share))
    event_of_row, events = line.engine.history.events
    event_format = events["format"].iloc[event_of_row[line.row]]
    keys = ["expectation", "round_robin"] if event_format == "round-robin" else ["expectation"]
    if event.cycles:
        average, template = msg("Participants' average"), "{participants} × {percent}% − {half}"
        template = "{cycles} × (" + template + ")" if event.cycles > 1 else template
    else:
        average, template = msg("Opponents' average"), "{games} × {percent}%"
    expected = arithmetic(template + " = {expected}", percent=Precise(100 * event.share), half=0.5, **event._asdict())
    steps = [
        WorkingStep(average, arithmetic("{average}", average=event.average), ("participants",)),
        gap_step(event.rating, event.average, event.gap),
        expectation_step(line, event.gap, event.share, label=msg("Expected share of the points")),
        WorkingStep(msg("Expected"), expected, tuple(keys)),
    ]
    if event.reliability:
        earned = arithmetic("{points:+}", points=event.reliability)
        steps.append(WorkingStep(msg("Reliability points"), earned, ("reliability_points",)))
    steps.append(change_step(line, event.k, event.points, event.expected))
    return [line.date, line.cell("event"), join_parts(WORDS[event_format], games_text(event.games))], steps


def event_cells(line: SheetLine) -> dict[str, str]:
    expected = "IF({cycles}>0,{cycles}*({participants}*{share}-0.5),{games}*{share})"
    return {**gap_cell(line), **expectation_cell(line, column="share"), "expected": expected, "change": CHANGE}


def decay_steps(line: JournalLine) -> HeadingAndSteps:
    """Explain a year-end decay, from the missing reliability points to the new rating."""
    decay, rules = line.working(Decay), line.rules
    shortfall = arithmetic("{quota} − {earned} = {shortfall}", quota=rules["yearly_quota"], **decay._asdict())
    steps = [
        WorkingStep(msg("Reliability points missing"), shortfall, ("yearly_quota", "reliability_points", "decay_from"))
    ]
    if rules["decay_share"] != 1 or rules["decay_limit"] is not None:
        limit = "∞" if rules["decay_limit"] is None else rules["decay_limit"]
        charged = msg("{share} of it, at most {limit}", share=rules["decay_share"], limit=limit)
        steps.append(WorkingStep(msg("Points lost"), charged, ("decay_share",)))
    change = msg("{change:+}, and never below {floor}", change=line.change, floor=rules["decay_floor"])
    steps += [
        WorkingStep(msg("Change"), change, ("decay_floor",)),
        rating_step(decay.before, decay.before + line.change),
    ]
    return [line.date, msg("Year-end decay")], steps
