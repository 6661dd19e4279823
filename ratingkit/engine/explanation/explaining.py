"""A player's rating, step by step, so that it can be checked with a pencil."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from ratingkit.days import day_date, day_number, parse_day
from ratingkit.engine import journal
from ratingkit.engine.explanation.books import WORDINGS, conversion, plain_step
from ratingkit.engine.explanation.steps import Line, Step, figures, joined, rating_step
from ratingkit.engine.explanation.unrated import unrated_games
from ratingkit.errors import InputError, suggestion
from ratingkit.history.names import name_keys
from ratingkit.history.vocabulary import list_name
from ratingkit.rules import RuleBook
from ratingkit.text.headings import WORDS
from ratingkit.text.language import Text, msg, say, word

if TYPE_CHECKING:
    from ratingkit.engine.run import Run


class Block(NamedTuple):
    """A heading in parts, and steps. `days` and `events` are those that it belongs to."""

    heading: list[Any]
    steps: list[Step]
    days: tuple[int, ...] = ()
    events: tuple[Any, ...] = ()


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
    run: "Run", player: str, event: str | None, period: object, only_list: str | None, last: int | None = None
) -> Explanation:
    engine, schedule = run.engine, run.engine.schedule
    person = run.history.find(player)
    name = run.history.people["player"].iloc[person]
    seats = np.flatnonzero((schedule.seat_player == person) & (engine.entered <= engine.on))
    if only_list is not None:
        seats = seats[np.array(schedule.lists.names)[schedule.seat_list[seats]] == list_name(only_list)]
    if not len(seats):
        raise InputError(msg('"{name}" is not on this list.', name=name))
    found, totals = run.lines(seats, working=True), engine.totals(engine.on)
    timeline = run.book.timeline
    blocks: list[Block] = []
    for seat in seats.tolist():
        rows = np.flatnonzero(found.seat == seat)
        own = [
            Line(
                engine,
                int(found.day[at]),
                seat,
                int(found.kind[at]),
                int(found.row[at]),
                timeline[found.edition[at]].values,
                found.figures[at].tolist(),
            )
            for at in rows
        ]
        runs = _stretches(own)
        cut = last is not None and len(runs) > last
        worded = [block for lines in (runs[-last:] if last else runs) for block in _worded(lines)]
        worded = _chosen([*worded, *_unrated(run, seat, worded[0].days[0] if cut else None)], event, period, name)
        on_list = WORDS.get(own_list := schedule.lists.names[schedule.seat_list[seat]], own_list)
        start = Step(
            msg("Rating"),
            figures("{rating}", rating=engine.start[seat]),
            ("start",) * bool(np.isnan(engine.brought[seat])),
        )
        final = figures("{rating}", rating=totals[seat])
        if run.book.system == "league":
            final = figures("{rating}({elo})", rating=totals[seat], elo=engine.rating[seat])
        whole = event is None and period is None
        blocks += [Block([msg("At the start"), on_list], [start])] * (whole and not cut)
        blocks += [Block([msg("Earlier lines are not shown here. The report has them.")], [])] * cut
        blocks += worded
        blocks += [Block([msg("On the list"), on_list, run.on], [Step(msg("Rating"), final)])] * whole
    return Explanation(figures("{name} · {book}", name=name, book=run.book.label), blocks, run.book)


def _stretches(lines: list[Line]) -> list[list[Line]]:
    """The lines in runs: the games of one period with the line that adds them up, or one other line."""
    runs: list[list[Line]] = []
    for line in lines:
        open_run = runs and runs[-1][-1].kind <= journal.EVENT and line.kind <= journal.ROUNDING
        if open_run and line.engine.book.system != "capital":
            runs[-1].append(line)
        else:
            runs.append([line])
    return runs


def _worded(lines: list[Line]) -> Iterator[Block]:
    system = lines[0].engine.book.system
    blocks = []
    for line in lines:
        if line.kind != journal.ROUNDING:
            wording = WORDINGS[system].get(line.kind, conversion if line.kind == journal.CONVERSION else plain_step)
            of_game = line.kind <= journal.EVENT or line.kind == journal.POOL
            heading, steps = wording(line)
            own_day = [int(line.engine.pairings.day[line.row])] if of_game else []
            blocks.append(
                Block(heading, steps, (line.day, *own_day), tuple(part for part in heading if isinstance(part, str)))
            )
    if (line := lines[-1]).kind == journal.ROUNDING:
        total = line.working(journal.Total)
        rounded = msg("rounded to {change:+}", change=total.rounded) if abs(line.change) > 1e-9 else None
        keys = ("rounding",) * bool(rounded)
        rating = rating_step(total.before, total.before + total.rounded, msg("Elo") if system == "league" else "")
        if len(blocks) == 1 and system != "fide":
            label, value, own_keys = blocks[0].steps.pop()
            blocks[0].steps.extend([Step(label, joined(value, rounded), own_keys + keys), rating])
        else:
            change = Step(
                msg("Change"),
                joined(figures("{change:+}", change=total.raw), rounded),
                (*keys, "period", "closing_days"),
            )
            days = tuple(day for block in blocks for day in block.days)
            events = tuple(event for block in blocks for event in block.events)
            blocks.append(Block([line.date, msg("Total")], [change, rating], (line.day, *days), events))
    yield from blocks


def _unrated(run: "Run", seat: int, since: int | None) -> Iterator[Block]:
    pairings = run.engine.pairings
    teams = -1 - np.searchsorted(pairings.team_starts, np.flatnonzero(pairings.team_seats == seat), "right")
    own = (pairings.first == seat) | (pairings.second == seat)
    if len(teams):
        own |= np.isin(pairings.first, teams) | np.isin(pairings.second, teams)
    table = unrated_games(run.engine, run.marks.status, own & (since is None or pairings.day >= since))
    for row, game in zip(table.index, table.to_dict("records"), strict=True):
        day, event = int(pairings.day[row]), game["event"] if pd.notna(game["event"]) else None
        names = " – ".join(name for name in (game["player1"], game["player2"]) if pd.notna(name))
        heading = [day_date(day) if run.history.dated else None, event, names]
        yield Block(heading, [Step(msg("Not rated"), game["reason"])], (day,), (event,) if event else ())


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
