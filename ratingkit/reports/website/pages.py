"""The pages of a list's website: the list, each player and the rules."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from html import escape
from itertools import groupby
from pathlib import Path
from typing import TypeVar

import numpy as np
import pandas as pd

from ratingkit.approvals.causes import describe_correction
from ratingkit.approvals.findings import sections
from ratingkit.approvals.findings.blocks import Block, Heading, Paragraph, ReportTable, TextTable
from ratingkit.approvals.findings.rating_list import changes_sentence, list_title
from ratingkit.engine import journal
from ratingkit.engine.explanation.explaining import explain_seats
from ratingkit.engine.ledger import running_totals
from ratingkit.errors import unknown_choice_error
from ratingkit.expressions.program import Value
from ratingkit.history.events import group_rows
from ratingkit.reports.document import Document
from ratingkit.reports.html import TEMPLATES, render
from ratingkit.reports.rating_list import RatingList
from ratingkit.reports.website import players
from ratingkit.reports.website.names import PublicNames
from ratingkit.rules import RuleBook
from ratingkit.rules.rule import MOST_SPELT_ROWS, Rule
from ratingkit.text.headings import format_table, term
from ratingkit.text.language import Message, format_argument, say

T = TypeVar("T")
_PAGE_BYTES = 400_000
"""A longer list, or a longer explanation, goes on to further pages."""


@dataclass(frozen=True)
class Website:
    """A list's website. `stamp` is its fingerprint or the word DRAFT, and it publishes `columns` too."""

    rating_list: RatingList
    stamp: str
    columns: Sequence[str]

    def files(self) -> Iterator[tuple[str, str]]:
        """Yield each file's path and text."""
        yield "site.css", "".join((TEMPLATES / name).read_text("utf-8") for name in ("report.css", "website/site.css"))
        yield "site.js", Path(__file__).with_name("site.js").read_text("utf-8")
        yield "rules.html", self._page(say("The rules"), [*self._rules()])
        yield from self._list_pages()
        yield from self._player_pages()

    @cached_property
    def _names(self) -> PublicNames:
        return PublicNames(self.rating_list.run)

    @cached_property
    def _table(self) -> pd.DataFrame:
        """The published columns of the list."""
        run, changes = self.rating_list.run, self.rating_list.changes
        moves = changes[[name for name in ("change", "correction") if changes[name].any()]]
        table = pd.concat([run.ratings[["list", "rank", "player", "rating"]], moves, run.ratings["games"]], axis=1)
        people = run.history.people.iloc[run.persons].reset_index(drop=True)
        for column in self.columns:
            if column not in (*people.columns, *run.ratings.columns):
                raise unknown_choice_error("columns", column, [*map(str, people.columns.drop("player"))])
            table[column] = run.ratings[column] if column in run.ratings else people[column]
        return table

    @cached_property
    def _grid(self) -> TextTable:
        headings, figures, rows = format_table(self._table.drop(columns="list"))
        return TextTable.model_construct(headings=headings, figures=figures, rows=rows)

    def _page(self, title: str, blocks: Sequence[Block], **content: object) -> str:
        draft = self.rating_list.draft
        marks = [Paragraph(str(mark), "note") for mark in draft.marks if draft.record.when]
        document = Document(title, self.stamp, not draft.record.when, [*marks, *blocks])
        page = render("website/page.html", document, site=list_title(draft), **content)
        return self._names.applied_to(page)

    def _list_pages(self) -> Iterator[tuple[str, str]]:
        """Yield the list. If it has several pages, each also has its rows as a script, for the search of the others."""
        draft, grid = self.rating_list.draft, self._grid
        blocks = [
            Paragraph(str(draft.record.signature)),
            Paragraph(
                f"{sections.rules_sentence(self.rating_list.run.book)} {changes_sentence(self.rating_list.since)}",
                "small",
            ),
        ]
        codes, lists = pd.factorize(self._table["list"])
        rows = [(int(code), self._row(cells)) for code, cells in zip(codes, grid.rows, strict=True)]
        pages = _paged(rows, (len(html.encode()) for _, html in rows))
        files = ["index.html", *(f"list-{number}.html" for number in range(2, len(pages) + 1))]
        scripts = [f"rows-{number}.js" for number in range(1, len(pages) + 1)] if len(pages) > 1 else []
        for number, page in enumerate(pages):
            bodies = {code: "".join(html for _, html in part) for code, part in groupby(page, lambda row: row[0])}
            tables = [(term(name).capitalize(), bodies.get(code, "")) for code, name in enumerate(lists)]
            yield (
                files[number],
                self._page(
                    list_title(draft), blocks, grid=grid, tables=tables, pages=files, number=number, scripts=scripts
                ),
            )
            if scripts:
                public = {code: self._names.applied_to(body) for code, body in bodies.items()}
                yield scripts[number], f"addRows({number}, {json.dumps(public, ensure_ascii=False)});\n"

    def _row(self, cells: Sequence[str]) -> str:
        rank, player, *others = cells
        link = f'<a href="players/{self._names.addresses[player]}.html">{escape(player)}</a>'
        rest = (
            f"<td{' class=n' * figure}>{escape(cell)}"
            for cell, figure in zip(others, self._grid.figures[2:], strict=True)
        )
        return f"<tr><td class=n>{rank}<td>{link}{''.join(rest)}\n"

    def _player_pages(self) -> Iterator[tuple[str, str]]:
        """Yield each player's pages, with the latest games first."""
        run = self.rating_list.run
        private = run.history.people.columns.difference(["player", *self.columns]).tolist()
        lines = players.Lines(run.book, self._names.addresses, private)
        rows = np.argsort(run.persons, kind="stable").tolist()
        explained = zip(rows, explain_seats(run, run.seats[rows].tolist()), self._charts(rows), strict=True)
        for player, seats in groupby(explained, lambda seat: self._grid.rows[seat[0]][1]):
            summaries, games = [], []
            for row, blocks, chart in seats:
                name = term(self._list_names[row]).capitalize()
                summaries.append(self._summary(row, name) + chart)
                title = say("Games and calculation") + (f": {name}" if name else "")
                games += [f"<h2>{escape(title)}</h2>", *map(lines.html, reversed(blocks))]
            items = [*summaries, *self._corrections.get(player, ()), *games]
            pages = _paged(items, (len(html.encode()) for html in items))
            address = self._names.addresses[player]
            files = [f"{address}.html", *(f"{address}-{number}.html" for number in range(2, len(pages) + 1))]
            for number, page in enumerate(pages):
                content = {"root": "../", "html": "\n".join(page), "pages": files, "number": number}
                yield f"players/{files[number]}", self._page(player, (), **content)

    @cached_property
    def _list_names(self) -> list[str]:
        return self._table["list"].tolist()

    def _summary(self, row: int, list_name: str) -> str:
        """Return a row of the list as labelled figures."""
        cells = [*zip(self._grid.headings, self._grid.rows[row], strict=True)]
        figures = "".join(f"<li>{escape(name)} <b>{escape(cell)}</b>" for name, cell in [cells[0], *cells[2:]] if cell)
        return f"{list_name and f'<h2>{escape(list_name)}</h2>'}<ul>{figures}</ul>"

    def _charts(self, rows: Iterable[int]) -> Iterator[str]:
        """Yield the chart of each of these rows of the list. It leaves out any time without a rating."""
        run = self.rating_list.run
        lines = run.lines()
        ratings = running_totals(run.state.start, lines)[1]
        is_rated = (lines.kind != journal.UNRATED) & (lines.kind != journal.POOL)
        order, starts = group_rows(np.where(is_rated, lines.seat, -1).astype(np.int32), len(run.schedule))
        for seat in run.seats[[*rows]]:
            seat_lines = order[starts[seat] : starts[seat + 1]]
            days, heights = lines.day[seat_lines], ratings[seat_lines]
            if len(seat_lines) and not np.isnan(start := run.state.start[seat]):
                days, heights = np.r_[days[0], days], np.r_[start, heights]
            yield players.chart(days if run.history.dated else None, heights) if len(seat_lines) else ""

    @cached_property
    def _corrections(self) -> dict[str, list[str]]:
        """For each player who has any, the section on their corrected games and on the correction of their rating."""
        draft = self.rating_list.draft
        texts: dict[str, list[str]] = defaultdict(list)
        causes = sections.in_current_language(draft.record.causes)
        corrected = draft.table("corrected.csv")
        for row in () if corrected is None else corrected.to_dict("records"):
            reasons = [
                causes[int(number) - 1] for number in str(row["causes"]).replace(",", " ").split() if number.isdigit()
            ]
            moved = say(
                "The last list's rating of {previous} is corrected by {correction:+}.",
                previous=round(row["previous"], 2),
                correction=round(row["correction"], 2),
            )
            texts[row["player"]] += [moved, *(reasons or [say("An opponent's rating was corrected.")])]
        for game in draft.record.corrections:
            for player in {game.player1, game.player2, *game.player1.split(" + "), *game.player2.split(" + ")}:
                texts[player].append(str(describe_correction(game)))
        heading = f"<h2>{say('Corrections')}</h2>"
        return {
            player: [
                heading,
                *(f"<p>{self._names.without_former_names(escape(text))}</p>" for text in dict.fromkeys(said)),
            ]
            for player, said in texts.items()
        }

    def _rules(self) -> Iterator[Block]:
        """Yield the rules in force on the day of the list, in the words of their book."""
        run = self.rating_list.run
        book = run.book
        yield Paragraph(sections.rules_sentence(book), "lead")
        yield from _rules_in_force(book, run.on)
        yield from (*sections.amendments(book), *sections.written_rules(book), *sections.assumptions([run]))


def _rules_in_force(book: RuleBook, day: date | None) -> Iterator[Block]:
    """Yield each rule that does something with its value, and then the long tables among those values."""
    values = book.values_on(day or date.max)
    rules = [
        rule
        for key, rule in book.rules.items()
        if book.has(key) and not rule.section and _is_on(rule, values[key]) and not book.no_effect_reason(key)
    ]
    rows = [[str(Message(rule.label)), str(rule.shown(values[rule.key])), rule.clause] for rule in rules]
    width = 3 if any(rule.clause for rule in rules) else 2
    yield ReportTable(
        TextTable.of_texts([say("Rule"), say("Value"), say("Clause")][:width], [row[:width] for row in rows])
    )
    for rule in rules:
        table = book.table_of(values[rule.key]) if rule.kind == "curve" else values[rule.key]
        if isinstance(table, tuple) and (len(table) > MOST_SPELT_ROWS or rule.kind == "curve") and rule.columns:
            yield Heading(str(rule.title), 2)
            cells = [[format_argument(cell) for cell in row] for row in table]
            yield ReportTable(TextTable.of_texts([str(Message(name)) for name in rule.columns], cells))


def _is_on(rule: Rule, value: Value) -> bool:
    """Return whether a rule is set. One that its book leaves off is not worth a line, unless a regulation has it."""
    return value is not None and (bool(rule.clause) or value != rule.value or value not in (0, "none"))


def _paged(items: Sequence[T], sizes: Iterable[int]) -> list[list[T]]:
    """Split items into pages of about `_PAGE_BYTES`. There is always one.

    >>> _paged("abc", [300_000, 90_000, 20_000])
    [['a', 'b'], ['c']]
    """
    pages: list[list[T]] = [[]]
    used = 0
    for item, size in zip(items, sizes, strict=True):
        if used and used + size > _PAGE_BYTES:
            pages.append([])
            used = 0
        pages[-1].append(item)
        used += size
    return pages
