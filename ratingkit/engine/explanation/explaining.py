"""A player's rating, step by step, so that it can be checked with a pencil."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape
from typing import NamedTuple

import numpy as np
import pandas as pd

from ratingkit.days import day_number, parse_day
from ratingkit.engine import journal
from ratingkit.engine.explanation.steps import (
    JournalLine,
    Part,
    Worded,
    WorkingStep,
    common_line,
    figures,
    joined,
    rating_step,
)
from ratingkit.engine.explanation.unrated import reasons_of
from ratingkit.engine.ledger import JournalLines
from ratingkit.engine.recording import Recording
from ratingkit.engine.systems import System
from ratingkit.errors import InputError, suggestion
from ratingkit.formulas import TOLERANCE
from ratingkit.history.names import name_keys
from ratingkit.history.vocabulary import list_name
from ratingkit.rules import RuleBook
from ratingkit.text.headings import WORDS
from ratingkit.text.language import Text, msg, say, word


class Block(NamedTuple):
    """A heading in parts, and steps. `days` and `events` are those that it belongs to."""

    heading: list[Part]
    steps: list[WorkingStep]
    days: tuple[int, ...] = ()
    events: tuple[str, ...] = ()


@dataclass(frozen=True, repr=False)
class Explanation:
    """`str()` gives it as text, and a notebook shows it as a table."""

    title: Text
    blocks: list[Block]
    book: RuleBook

    def parts(self) -> tuple[list[tuple[str, list[tuple[str, str, str]]]], list[str]]:
        """Each block's heading and rows (label, value, source), and the assumptions that the sources number."""
        known, cited = self.book.assumptions, dict[str, int]()
        parts = []
        for block in self.blocks:
            rows = []
            for label, value, keys in block.steps:
                clauses = dict.fromkeys(self.book.rules[key].clause for key in keys if key in self.book.rules)
                marks = {cited.setdefault(str(known[key]), len(cited) + 1) for key in keys if key in known}
                source = [*filter(None, clauses), *(f"[{mark}]" for mark in sorted(marks))]
                rows.append((str(label), str(value), " ".join(source)))
            parts.append((" · ".join(word(part) for part in block.heading if part), rows))
        return parts, [f"[{mark}] {text}" for text, mark in cited.items()]

    def __str__(self) -> str:
        parts, assumptions = self.parts()
        lines = [str(self.title)]
        for heading, rows in parts:
            lines += ["", heading, *(f"  {label:22} {value}    {source}".rstrip() for label, value, source in rows)]
        return "\n".join([*lines, *(["", say("Assumptions"), *assumptions] if assumptions else [])])

    __repr__ = __str__

    def _repr_html_(self) -> str:
        parts, assumptions = self.parts()
        cell = '<td style="text-align:left;padding:1px 12px 1px 0;{}">{}</td>'
        styles = ("opacity:.75;white-space:nowrap", "", "opacity:.6;white-space:nowrap")
        rows = "".join(
            f'<tr><th colspan="3" style="text-align:left;padding:8px 0 2px">{escape(heading)}</th></tr>'
            + "".join("<tr>" + "".join(map(cell.format, styles, map(escape, row))) + "</tr>" for row in steps)
            for heading, steps in parts
        )
        notes = "<br>".join(map(escape, [say("Assumptions"), *assumptions] if assumptions else []))
        body = f"<b>{escape(str(self.title))}</b><table>{rows}</table><p><small>{notes}</small></p>"
        return f'<div class="tex2jax_ignore rk-explanation">{body}</div>'


def explain(
    run: Recording, player: str, event: str | None, period: object, only_list: str | None, last: int | None = None
) -> Explanation:
    engine, schedule = run._engine, run._engine.schedule
    person = run.history.find(player)
    name = run.history.people["player"].iloc[person]
    seats = np.flatnonzero((schedule.seat_player == person) & (engine.entered <= engine.on))
    if only_list is not None:
        seats = seats[np.array(schedule.lists.names)[schedule.seat_list[seats]] == list_name(only_list)]
    if not len(seats):
        raise InputError(msg('"{name}" is not on this list.', name=name))
    found, totals = run.lines(seats, working=True), engine.totals(engine.on)
    blocks: list[Block] = []
    for seat in seats.tolist():
        stretches = _stretches(run, found.only(found.seat == seat))
        cut = last is not None and len(stretches) > last
        worded = [block for lines in stretches[-(last or 0) :] for block in _worded(run.system, lines)]
        worded = _chosen([*worded, *_unrated(run, seat, worded[0].days[0] if cut else None)], event, period, name)
        on_list = WORDS.get(own_list := schedule.lists.names[schedule.seat_list[seat]], own_list)
        whole = event is None and period is None
        if cut:
            blocks.append(Block([msg("Earlier lines are not shown here. The report has them.")], []))
        elif whole:
            keys = ("start",) if np.isnan(engine.brought[seat]) else ()
            start = WorkingStep(msg("Rating"), figures("{rating}", rating=engine.start[seat]), keys)
            blocks.append(Block([msg("At the start"), on_list], [start]))
        blocks += worded
        if whole:
            template = "{total}({part})" if engine.played_part else "{total}"
            final = WorkingStep(msg("Rating"), figures(template, total=totals[seat], part=engine.rating[seat]))
            blocks.append(Block([msg("On the list"), on_list, run.on], [final]))
    return Explanation(figures("{name} · {book}", name=name, book=run.book.label), blocks, run.book)


def _stretches(run: Recording, found: JournalLines) -> list[list[JournalLine]]:
    """One seat's lines in runs: the games of one period with the line that adds them up, or one other line."""
    stretches: list[list[JournalLine]] = []
    for day, seat, kind, row, edition, working in zip(*(field.tolist() for field in found), strict=True):
        games: list[JournalLine] = []
        while kind == journal.ROUNDING and stretches and stretches[-1][-1].kind <= journal.EVENT:
            games += stretches.pop()
        line = JournalLine(run._engine, day, seat, kind, row, run.book.timeline[edition].values, working)
        stretches.append([*reversed(games), line])
    return stretches


def _worded(system: System, lines: list[JournalLine]) -> list[Block]:
    line = lines[-1]
    if line.kind != journal.ROUNDING:
        return [_block(system, line)]
    blocks = [_block(system, game) for game in lines[:-1]]
    heading, steps = (system.wordings[line.kind].steps if line.kind in system.wordings else _total)(line)
    if len(blocks) > 1 or system.own_list_days:
        days = tuple(day for block in blocks for day in block.days)
        events = tuple(event for block in blocks for event in block.events)
        return [*blocks, Block(heading, steps, (line.day, *days), events)]
    if line.kind not in system.wordings:  # one change needs no total, only its rounding
        label, value, keys = blocks[0].steps.pop()
        rounded, own_keys = _rounded(line)
        steps[0] = WorkingStep(label, joined(value, rounded), keys + own_keys)
    return [blocks[0]._replace(steps=blocks[0].steps + steps)]


def _rounded(line: JournalLine) -> tuple[Text, tuple[str, ...]]:
    if abs(line.change) <= TOLERANCE:
        return "", ()
    return msg("rounded to {change:+}", change=line.working(journal.Total).rounded), ("rounding",)


def _total(line: JournalLine) -> Worded:
    total, (rounded, keys) = line.working(journal.Total), _rounded(line)
    return [line.date, msg("Total")], [
        WorkingStep(
            msg("Change"), joined(figures("{raw:+}", raw=total.raw), rounded), (*keys, "period", "closing_days")
        ),
        rating_step(total.before, total.before + total.rounded, line.engine.played_part),
    ]


def _block(system: System, line: JournalLine) -> Block:
    heading, steps = (system.wordings[line.kind].steps if line.kind in system.wordings else common_line)(line)
    of_game = line.kind in (journal.GAME, journal.EVENT, journal.POOL) and line.row >= 0
    days = (line.day, int(line.engine.pairings.day[line.row])) if of_game else (line.day,)
    return Block(heading, steps, days, tuple(part for part in heading if isinstance(part, str)))


def _unrated(run: Recording, seat: int, since: int | None) -> Iterator[Block]:
    engine, days = run._engine, run._engine.pairings.day
    own = engine.schedule.rows_of(seat) & (since is None or days >= since)
    for row, reason in reasons_of(engine, run.marks.status, own).items():
        line = JournalLine(engine, int(days[row]), seat, journal.GAME, row, {}, [])
        step = WorkingStep(msg("Not rated"), reason.text, reason.keys)
        if reason.step:
            first, second, score = run.used[0][row], run.used[1][row], engine.pairings.result[row]
            step = reason.step(first, second, score) if line.side == "1" else reason.step(second, first, 1 - score)
        day, event, opponent, _ = line.game_heading()
        yield Block([day, event, opponent], [step], (line.day,), (str(event),) if event else ())


def _chosen(blocks: list[Block], event: str | None, period: object, player: str) -> list[Block]:
    blocks.sort(key=lambda block: block.days[0])
    if event is not None:
        names = sorted({name for block in blocks for name in block.events})
        keys = name_keys([event, *names]).to_pylist()
        meant = {name for name, key in zip(names, keys[1:], strict=True) if key == keys[0]}
        if not meant:
            raise InputError(
                msg(
                    '{player} has nothing in the event "{name}". {hint}',
                    player=player,
                    name=event,
                    hint=suggestion(event, names),
                )
            )
        blocks = [block for block in blocks if meant & set(block.events)]
    if period is not None:
        if re.fullmatch(r"[1-8]\d{3}(-(0[1-9]|1[0-2]))?", str(period)):
            span = pd.Period(str(period))
            first, end = day_number(span.start_time), day_number(span.end_time)
        else:
            first = end = day_number(parse_day(str(period)))
        blocks = [block for block in blocks if any(first <= day <= end for day in block.days)]
    return blocks
