"""Explanations and spreadsheet formulas for duels, round robins, prizes and the reform."""

from ratingkit.books.league.clauses import Duel, RoundRobin, Transfer
from ratingkit.books.league.prizes import AWARDED, CARRIED, WON, Prize
from ratingkit.days import day_date
from ratingkit.engine.explanation.cells import CHANGE, SheetLine, expectation_cell, gap_cell
from ratingkit.engine.explanation.steps import (
    HeadingAndSteps,
    JournalLine,
    WorkingStep,
    arithmetic,
    change_step,
    conversion,
    expectation_step,
    games_text,
    gap_step,
    join_parts,
    multiplying_out,
    printed_step,
)
from ratingkit.engine.journal import OPENS_DAY
from ratingkit.history import History
from ratingkit.text.headings import WORDS
from ratingkit.text.language import Text, msg


def duel_steps(line: JournalLine) -> HeadingAndSteps:
    duel = line.working(Duel)
    keys = ("k",) if line.cell("played") else ("k", "notice_hours")
    (expected,) = multiplying_out(
        line.change, lambda share: duel.k * (duel.score - share) / duel.members, duel.expected
    )
    return line.game_heading(), [
        *printed_step(line, duel.rating, duel.opponent),
        gap_step(duel.rating, duel.opponent, duel.gap),
        expectation_step(line, duel.gap, expected),
        change_step(line, duel.k, duel.score, expected, duel.members, keys),
    ]


def duel_cells(line: SheetLine) -> dict[str, str]:
    return {**gap_cell(line), **expectation_cell(line), "change": CHANGE + "/{members}"}


def round_robin_steps(line: JournalLine) -> HeadingAndSteps:
    event = line.working(RoundRobin)
    score = arithmetic("{points} / {games}", points=event.points, games=event.games)
    (expected,) = multiplying_out(
        line.change, lambda share: event.k * (event.points / event.games - share), event.expected
    )
    return [line.date, line.cell("event"), join_parts(WORDS["round-robin"], games_text(event.games))], [
        WorkingStep(msg("Participants' average"), arithmetic("{average}", average=event.average)),
        gap_step(event.rating, event.average, event.gap),
        expectation_step(line, event.gap, expected, "round_robin_expectation"),
        change_step(line, event.k, score, expected, keys=("k", "round_robin")),
    ]


def round_robin_cells(line: SheetLine) -> dict[str, str]:
    expected = expectation_cell(line, "round_robin_expectation")
    return {**gap_cell(line), **expected, "change": "{k}*({score}/{games}-{expected})"}


def prize_source(history: History, source: float, row: int) -> Text | None:
    """The event that a prize was won in, or the reason for an award."""
    if source == CARRIED:
        return msg("kept from before the conversion")
    names = history.awards.get("reason") if source == AWARDED else history.games["event"]
    if names is not None and isinstance(name := names.iloc[row], str):
        return name
    return msg("an award") if source == AWARDED else None


def prize_steps(line: JournalLine) -> HeadingAndSteps:
    """Explain a prize: where it came from, how many points it gives, and when it expires."""
    prize = line.working(Prize)
    points = WorkingStep(msg("Prize points"), arithmetic("{change:+}", change=line.change))
    if prize.source == WON:
        value = msg(
            "round {round} of {final} passed: {base} × {growth}^{power} = {change:+}",
            growth=line.rules["prize_growth"],
            power=min(prize.round, prize.final - 1),
            change=line.change,
            **prize._asdict(),
        )
        points = WorkingStep(msg("Prize points"), value, ("prize_bases", "bracket"))
    expiry = WorkingStep(msg("Expires on"), arithmetic("{day}", day=day_date(prize.expires)), ("prize_years",))
    return [line.date, msg("Prize"), prize_source(line.engine.history, prize.source, line.row)], [points, expiry]


def expiry_steps(line: JournalLine) -> HeadingAndSteps:
    prize = line.working(Prize)
    value = msg("{change:+}, held since {day}", change=line.change, day=day_date(prize.earned))
    step = WorkingStep(msg("Prize points"), value, ("carry" if prize.source == CARRIED else "prize_years",))
    return [line.date, msg("Prize expires"), prize_source(line.engine.history, prize.source, line.row)], [step]


def reform_steps(line: JournalLine) -> HeadingAndSteps:
    """Explain how the reform split an old rating into Elo and prize points, or else an ordinary conversion."""
    if line.row != OPENS_DAY:  # a conversion that a reform of the book added
        return conversion(line)
    reform = line.working(Transfer)
    values = {**reform._asdict(), "base": line.rules["reform_base"], "divisor": line.rules["reform_divisor"]}
    steps = [
        WorkingStep(
            msg("Elo"),
            arithmetic("{base} + ({old_rating} − {base}) / {divisor} → {elo}", **values),
            ("reform_divisor",),
        ),
        WorkingStep(
            msg("Prize points"), arithmetic("{old_rating} − {elo} − {old_prizes} = {prize}", **values), ("reform_date",)
        ),
        WorkingStep(msg("Rating"), arithmetic("{old_rating} → {new}({elo})", new=reform.elo + reform.prize, **values)),
    ]
    if reform.awarded:
        steps.append(WorkingStep(msg("Of these, awards"), arithmetic("{awarded}", **values)))
    return [line.date, msg("Conversion")], steps
