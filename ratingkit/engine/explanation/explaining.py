"""A player's rating, step by step, so that it can be checked with a pencil."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from html import escape
from typing import NamedTuple

import numpy as np
import pandas as pd

from ratingkit.days import ALWAYS, day_number, parse_day
from ratingkit.engine import journal
from ratingkit.engine.explanation.steps import (
    HeadingAndSteps,
    JournalLine,
    Part,
    WorkingStep,
    arithmetic,
    common_steps,
    join_parts,
    rating_step,
)
from ratingkit.engine.explanation.unrated import reasons_of
from ratingkit.engine.ledger import JournalLines
from ratingkit.engine.recording import Recording
from ratingkit.engine.systems import Reason, System
from ratingkit.errors import InputError, suggestion
from ratingkit.formulas import TOLERANCE
from ratingkit.history.events import group_rows
from ratingkit.history.names import name_keys
from ratingkit.history.vocabulary import list_name
from ratingkit.rules import RuleBook
from ratingkit.text.headings import WORDS
from ratingkit.text.language import Text, format_argument, msg, say

_CELL = "text-align:left;padding:1px 12px 1px 0"
_ROW = (
    f'<tr><td class="rk-label" style="{_CELL};white-space:nowrap">{{}}</td><td style="{_CELL}">{{}}</td>'
    f'<td class="rk-source" style="{_CELL}">{{}}</td></tr>'
)
_NOTE = "<details><summary>{}</summary>{}</details>"


class Block(NamedTuple):
    """One section of an explanation: a heading in parts, its steps, and the days and events that it belongs to."""

    heading: list[Part]
    steps: list[WorkingStep]
    days: tuple[int, ...] = ()
    events: tuple[str, ...] = ()


@dataclass(frozen=True, repr=False)
class Explanation:
    """A player's rating, step by step. `str()` gives it as text, and a notebook shows it as a table."""

    title: Text
    blocks: list[Block]
    book: RuleBook

    def parts(self) -> tuple[list[tuple[str, list[tuple[str, str, str]]]], list[str]]:
        """Each block's heading and rows (label, value, source), and the numbered assumptions that the sources cite."""
        assumptions = self.book.assumptions
        cited: dict[str, int] = {}
        parts = []
        for block in self.blocks:
            rows = []
            for label, value, keys in block.steps:
                clauses = dict.fromkeys(self.book.rules[key].clause for key in keys if key in self.book.rules)
                numbers = {
                    cited.setdefault(str(assumptions[key]), len(cited) + 1) for key in keys if key in assumptions
                }
                source = [*filter(None, clauses), *(f"[{number}]" for number in sorted(numbers))]
                rows.append((str(label), str(value), " ".join(source)))
            parts.append((" · ".join(format_argument(part) for part in block.heading if part), rows))
        return parts, [f"[{number}] {text}" for text, number in cited.items()]

    def __str__(self) -> str:
        parts, assumptions = self.parts()
        lines = [str(self.title)]
        for heading, rows in parts:
            lines += ["", heading, *(f"  {label:22} {value}    {source}".rstrip() for label, value, source in rows)]
        return "\n".join([*lines, *(["", say("Assumptions"), *assumptions] if assumptions else [])])

    __repr__ = __str__

    def _repr_html_(self) -> str:
        parts, assumptions = self.parts()
        notes = {mark: text for mark, _, text in (assumption.partition(" ") for assumption in assumptions)}

        def source_html(source: str) -> str:
            clauses = " ".join(word for word in source.split() if word not in notes)
            cited = " ".join(notes[word] for word in source.split() if word in notes)
            return escape(clauses) + (_NOTE.format(escape(say("Why?")), escape(cited)) if cited else "")

        rows = "".join(
            f'<tr><th colspan="3" style="text-align:left;padding:8px 0 2px">{escape(heading)}</th></tr>'
            + "".join(_ROW.format(escape(label), escape(value), source_html(source)) for label, value, source in steps)
            for heading, steps in parts
        )
        body = f"<b>{escape(str(self.title))}</b><table>{rows}</table>"
        return f'<div class="tex2jax_ignore rk-explanation">{body}</div>'


class Selection(NamedTuple):
    """The part of a player's history to explain: one event, period or list, or only the `last` few rating changes."""

    event: str | None = None
    period: object = None
    list: str | None = None
    last: int | None = None


def explain(run: Recording, player: str, selection: Selection) -> Explanation:
    """Build the explanation for `Run.explain`."""
    engine, schedule = run._engine, run._engine.schedule
    person = run.history.find(player)
    name = run.history.people["player"].iloc[person]
    seats = np.flatnonzero((schedule.seat_player == person) & (engine.entered <= engine.on))
    if selection.list is not None:
        seats = seats[np.array(schedule.lists.names)[schedule.seat_list[seats]] == list_name(selection.list)]
    if not len(seats):
        raise InputError(msg('"{name}" is not on this list.', name=name))
    lines = run.lines(seats, working=True)
    blocks: list[Block] = []
    for seat in seats.tolist():
        unrated = reasons_of(engine, run.marks.status, schedule.rows_of(seat))
        blocks += _seat_blocks(run, seat, lines.only(lines.seat == seat), unrated, selection)
    return Explanation(arithmetic("{name} · {book}", name=name, book=run.book.label), blocks, run.book)


def explain_seats(run: Recording, seats: Iterable[int]) -> Iterator[list[Block]]:
    """Yield the whole explanation of each of many seats, from one replay."""
    lines = run.lines(working=True)
    order, starts = group_rows(lines.seat, len(run.schedule))
    unrated: dict[int, dict[int, Reason]] = defaultdict(dict)
    for row, reason in reasons_of(run._engine, run.marks.status).items():
        for seat in run.schedule.seats_in(row):
            unrated[seat][row] = reason
    for seat in seats:
        yield _seat_blocks(run, seat, lines.only(order[starts[seat] : starts[seat + 1]]), unrated[seat], Selection())


def _seat_blocks(
    run: Recording, seat: int, lines: JournalLines, unrated: Mapping[int, Reason], selection: Selection
) -> list[Block]:
    """Return the blocks of one player on one list. `unrated` says why each game that did not count did not."""
    engine, (event, period, _, last) = run._engine, selection
    groups = _group_lines(run, lines)
    is_truncated = last is not None and len(groups) > last
    blocks = [block for group in groups[-(last or 0) :] for block in _group_blocks(run.system, group)]
    first_day = blocks[0].days[0] if is_truncated else ALWAYS
    blocks += [block for block in _unrated_blocks(run, seat, unrated) if block.days[0] >= first_day]
    blocks.sort(key=lambda block: block.days[0])
    is_whole = event is None and period is None
    blocks = blocks if is_whole else _filter_blocks(blocks, event, period, engine.name(seat))
    list_key = run.schedule.lists.names[run.schedule.seat_list[seat]]
    list_label = WORDS.get(list_key, list_key)
    if is_truncated:
        blocks.insert(0, Block([msg("Earlier games are not shown here. The report has them.")], []))
    elif is_whole:
        keys = ("start",) if np.isnan(engine.initial_rating[seat]) else ()
        start = WorkingStep(msg("Rating"), arithmetic("{rating}", rating=engine.start[seat]), keys)
        blocks.insert(0, Block([msg("At the start"), list_label], [start]))
    if is_whole:
        template = "{total}({part})" if engine.rating_label else "{total}"
        final = WorkingStep(msg("Rating"), arithmetic(template, total=run.state.total[seat], part=engine.rating[seat]))
        blocks.append(Block([msg("On the list"), list_label, run.on], [final]))
    return blocks


def line_steps(run: Recording, lines: JournalLines) -> Iterator[HeadingAndSteps]:
    """Yield the heading and the steps of each of these lines, which have to include their working."""
    return (_steps_of(run.system, line) for line in _journal_lines(run, lines))


def _journal_lines(run: Recording, lines: JournalLines) -> Iterator[JournalLine]:
    for day, seat, kind, row, edition, working in zip(*(field.tolist() for field in lines), strict=True):
        yield JournalLine(run._engine, day, seat, kind, row, edition, working)


def _steps_of(system: System, line: JournalLine) -> HeadingAndSteps:
    if line.kind in system.wordings:
        return system.wordings[line.kind].steps(line)
    return _total_steps(line) if line.kind == journal.ROUNDING else common_steps(line)


def _group_lines(run: Recording, lines: JournalLines) -> list[list[JournalLine]]:
    """Group one seat's lines: a period's games with the line that adds them up, and any other line alone."""
    groups: list[list[JournalLine]] = []
    for line in _journal_lines(run, lines):
        games: list[JournalLine] = []
        while line.kind == journal.ROUNDING and groups and groups[-1][-1].kind <= journal.EVENT:
            games += groups.pop()
        groups.append([*reversed(games), line])
    return groups


def _group_blocks(system: System, lines: list[JournalLine]) -> list[Block]:
    """The blocks that explain one group of lines."""
    line = lines[-1]
    if line.kind != journal.ROUNDING:
        return [_line_block(system, line)]
    blocks = [_line_block(system, game) for game in lines[:-1]]
    if len(blocks) > 1 or system.own_list_days:
        heading, steps = _steps_of(system, line)
        days = tuple(day for block in blocks for day in block.days)
        events = tuple(event for block in blocks for event in block.events)
        return [*blocks, Block(heading, steps, (line.day, *days), events)]
    steps = blocks[0].steps
    if line.kind in system.wordings:
        steps += _steps_of(system, line)[1]
    else:  # one change needs no total, only its rounding
        rounded, keys = _rounding_note(line)
        if rounded:
            steps[-1] = WorkingStep(steps[-1].label, join_parts(steps[-1].value, rounded), steps[-1].keys + keys)
        steps.append(_total_rating_step(line))
    return blocks


def _rounding_note(line: JournalLine) -> tuple[Text, tuple[str, ...]]:
    """The text "rounded to …" and the key that it cites, or nothing if rounding changed nothing."""
    if abs(line.change) <= TOLERANCE:
        return "", ()
    return msg("rounded to {change:+}", change=line.working(journal.Total).rounded), ("rounding",)


def _total_steps(line: JournalLine) -> HeadingAndSteps:
    """The default heading and steps of a line that adds up a period's changes."""
    total = line.working(journal.Total)
    rounded, keys = _rounding_note(line)
    keys += () if line.rules.get("period") == "game" else ("period", "closing_days")
    return [line.date, msg("Total")], [
        WorkingStep(msg("Change"), join_parts(arithmetic("{raw:+}", raw=total.raw), rounded), keys),
        _total_rating_step(line),
    ]


def _total_rating_step(line: JournalLine) -> WorkingStep:
    total = line.working(journal.Total)
    return rating_step(total.before, total.before + total.rounded, line.engine.rating_label)


def _line_block(system: System, line: JournalLine) -> Block:
    heading, steps = _steps_of(system, line)
    of_game = line.kind in (journal.GAME, journal.EVENT, journal.POOL) and line.row >= 0
    days = (line.day, int(line.engine.pairings.day[line.row])) if of_game else (line.day,)
    return Block(heading, steps, days, tuple(part for part in heading if isinstance(part, str)))


def _unrated_blocks(run: Recording, seat: int, reasons: Mapping[int, Reason]) -> Iterator[Block]:
    """Yield a block for each of a seat's games that was not rated."""
    engine, days = run._engine, run._engine.pairings.day
    for row, reason in reasons.items():
        line = JournalLine(engine, int(days[row]), seat, journal.GAME, row, 0, [])
        step = WorkingStep(msg("Not rated"), reason.text, reason.keys)
        if reason.step:
            first, second, score = run.ratings_used[0][row], run.ratings_used[1][row], engine.pairings.result[row]
            step = reason.step(first, second, score) if line.side == "1" else reason.step(second, first, 1 - score)
        day, event, opponent, _ = line.game_heading()
        yield Block([day, event, opponent], [step], (line.day,), (str(event),) if event else ())


def _filter_blocks(blocks: list[Block], event: str | None, period: object, player: str) -> list[Block]:
    """Return the blocks of the event and the period, if these are given."""
    if event is not None:
        names = sorted({name for block in blocks for name in block.events})
        keys = name_keys([event, *names]).to_pylist()
        matching = {name for name, key in zip(names, keys[1:], strict=True) if key == keys[0]}
        if not matching:
            raise InputError(
                msg(
                    '{player} did not play in the event "{name}". {hint}',
                    player=player,
                    name=event,
                    hint=suggestion(event, names),
                )
            )
        blocks = [block for block in blocks if matching & set(block.events)]
    if period is not None:
        if re.fullmatch(r"[1-8]\d{3}(-(0[1-9]|1[0-2]))?", str(period)):
            span = pd.Period(str(period))
            first, end = day_number(span.start_time), day_number(span.end_time)
        else:
            first = end = day_number(parse_day(str(period)))
        blocks = [block for block in blocks if any(first <= day <= end for day in block.days)]
    return blocks
