"""The loading panel: what was understood, and the choices that an untidy file needs."""

from collections.abc import Iterator
from functools import partial
from html import escape
from typing import TYPE_CHECKING, Any

import ipywidgets as w

from ratingkit.engine.templates import template
from ratingkit.errors import InputError
from ratingkit.history import History, Upload
from ratingkit.history.headers import UnknownColumns, column_names, mapped
from ratingkit.history.notes import near_misses
from ratingkit.history.table import BadRows
from ratingkit.history.twice import SameEventTwice
from ratingkit.history.vocabulary import COLUMNS, FORMATS
from ratingkit.text.headings import heading, term
from ratingkit.text.language import say
from ratingkit.workbench.result_sets import ResultSet
from ratingkit.workbench.widgets.controls import Notice, button, choice, fold, hint, paragraph, row, styled, text
from ratingkit.workbench.widgets.parts import Download, Grid, Table
from ratingkit.workbench.widgets.rules import book_names

if TYPE_CHECKING:
    from ratingkit.workbench.widgets.results import Results

_OF_EVENTS = ("event", "date", "list", "format", "category")
_INTERNAL = ("played", "unplayed", "match_score", "event_file", "birth_year1", "birth_year2")
FEW, MOST_EVENTS = 8, 200


class Loading(w.VBox):  # type: ignore[misc]
    def __init__(self, results: "Results") -> None:
        self.results, self.notice, self.found = results, Notice(), w.VBox()
        self.more = [
            fold(say("Paste from a spreadsheet"), self._paste),
            fold(say("Start another set of results"), self._another),
            fold(say("Blank templates"), self._templates),
        ]
        super().__init__([self.found, self.notice, *self.more])

    def describe(self, found: History | InputError) -> None:
        own = self.results.set
        parts = [*self._files(own)] if own else []
        if isinstance(found, History):
            notes = "".join(f"<li>{escape(note)}</li>" for note in found.notes[:50])
            names = say("Players: {names}", names=[*found.people["player"][:FEW], *["…"] * (len(found.people) > FEW)])
            parts.append(
                w.HTML(
                    paragraph(found.summary, "done") + paragraph(names, "quiet") + f'<ul class="rk-quiet">{notes}</ul>'
                )
            )
            if own:
                parts += [
                    *self._near_misses(own, found),
                    fold(say("Merge two names"), partial(self._merge, own, found)),
                ]
                parts.append(
                    fold(say("Each event's date, list, format and category"), partial(self._events, own, found))
                )
        elif own and own.files:
            parts += [w.HTML(paragraph(found, "error")), *self._remedies(own, found)]
        if own:
            parts.append(fold(say("Encoding, dates and columns"), partial(self._options, own, found)))
        self.found.children = parts

    def _choose(self, own: ResultSet, **choices: Any) -> None:
        own.choose(**choices)
        self.results.changed()

    def _saved(self, own: ResultSet, key: str, control: Any) -> Any:
        def keep(_: object) -> None:
            self.notice.guard(lambda: self._choose(own, **{key: None if control.value == "" else control.value}))

        control.observe(keep, "value")
        return control

    def _files(self, own: ResultSet) -> Iterator[Any]:
        roles = {
            "games": say("Results, or recognise"),
            "players": say("Players"),
            "awards": say("Awards"),
            "events": say("Events"),
        }

        def cast(name: str, change: Any) -> None:
            self.notice.guard(lambda: self._choose(own, roles={**own.choices.get("roles", {}), name: change["new"]}))

        def remove(name: str) -> None:
            own.remove(name)
            self.results.changed()

        def line(name: str) -> Any:
            role = choice("", roles, own.choices.get("roles", {}).get(name))
            role.observe(partial(cast, name), "value")
            return row(
                role, button(say("Remove"), partial(remove, name), self.notice), w.HTML(f"<b>{escape(name)}</b>")
            )

        names = [path.name for path in own.files]
        if names[:-FEW]:
            yield fold(say("Earlier files: {n}", n=len(names) - FEW), lambda: map(line, names[:-FEW]))
        yield from map(line, names[-FEW:])

    def _remedies(self, own: ResultSet, error: InputError) -> Iterator[Any]:
        if isinstance(error, UnknownColumns):
            yield from self._columns(own, error.headers, error.kind)
        elif isinstance(error, BadRows):
            yield row(
                button(say("Go on without these rows"), partial(self._choose, own, skip_bad_rows=True), self.notice)
            )
            yield fold(say("Each event's date, list, format and category"), partial(self._events, own, None))
        elif isinstance(error, SameEventTwice):
            table = Table()
            table.show(error.differences)
            replace = [*own.choices.get("replace", ()), error.newer]
            yield from (hint(say("The rows that differ: {n}", n=len(error.differences))), table)
            yield row(
                button(say("Replace the older"), partial(self._choose, own, replace=replace), self.notice, primary=True)
            )

    def _columns(self, own: ResultSet, headers: tuple[str, ...], kind: str) -> Iterator[Any]:
        saved = own.choices.get("columns", {})
        known = {
            "": "—",
            **{name: heading(name) for name in dict.fromkeys(COLUMNS[kind].values()) if name not in _INTERNAL},
        }
        guessed = column_names(headers, kind, mapped(saved))
        picks = [choice("", known, name) for name in guessed]
        headless = w.Checkbox(description=say("This row is a game, not a header"), indent=False)

        def apply() -> None:
            chosen = zip(range(len(headers)), headers, picks, guessed, strict=True)
            mapping = {
                f"#{at}" if headless.value else header: pick.value
                for at, header, pick, was in chosen
                if headless.value or (header and pick.value != was)
            }
            self._choose(own, columns={**saved, **mapping})

        yield hint(say("Say what each column holds."))
        yield row(
            *(
                w.VBox([w.HTML(f"<b>{escape(header)}</b>"), styled(pick, "column")])
                for header, pick in zip(headers, picks, strict=True)
                if header
            )
        )
        yield row(button(say("Use these columns"), apply, self.notice, primary=True), headless)

    def _near_misses(self, own: ResultSet, history: History) -> Iterator[Any]:
        for short, full in near_misses(history)[:FEW]:
            yield row(
                button(say("Merge"), partial(self._alias, own, short, full), self.notice),
                w.HTML(escape(f"{short} → {full}")),
            )

    def _alias(self, own: ResultSet, name: str, meant: str) -> None:
        self._choose(own, aliases={**own.choices.get("aliases", {}), name: meant})

    def _merge(self, own: ResultSet, history: History) -> Iterator[Any]:
        names = history.people["player"]
        first, second = (
            styled(w.Combobox(options=names[:3000].tolist(), description=label), "stacked")
            for label in (say("This name"), say("means this player"))
        )
        yield row(
            first,
            second,
            button(
                say("Merge"),
                lambda: self._alias(own, *(names.iloc[history.find(box.value)] for box in (first, second))),
                self.notice,
            ),
        )

    def _events(self, own: ResultSet, history: History | None) -> Iterator[Any]:
        saved = {line["event"]: line for line in own.choices.get("events", ())}
        names = history.games["event"].dropna().unique()[-MOST_EVENTS:].tolist() if history else []
        names = list(dict.fromkeys([*(names or [path.stem for path in own.files]), *saved]))
        formats = [["", ""], *([term(name), name] for name in FORMATS)]
        grid = Grid(
            [heading(name) for name in _OF_EVENTS],
            [[name, *(saved.get(name, {}).get(c, "") for c in _OF_EVENTS[1:])] for name in names],
            fixed=1,
            options={"3": formats},
        )

        def apply() -> None:
            lines = saved | {cells[0]: dict(zip(_OF_EVENTS, cells, strict=True)) for cells in grid.value}
            self._choose(own, events=[line for line in lines.values() if any(line[name] for name in _OF_EVENTS[1:])])

        yield from (
            hint(say("What you type here fills in what the files lack.")),
            grid,
            row(button(say("Save"), apply, self.notice, primary=True)),
        )

    def _options(self, own: ResultSet, found: History | InputError) -> Iterator[Any]:
        choices, automatic = own.choices, {"": say("automatic")}
        encodings = {
            "utf-8": "UTF-8",
            "cp1251": "Windows-1251",
            "cp1252": "Windows-1252",
            "cp1250": "Windows-1250",
            "utf-16": "UTF-16",
            "cp866": "DOS 866",
            "koi8-r": "KOI8-R",
        }
        controls = {
            "encoding": choice(say("Encoding"), automatic | encodings, choices.get("encoding")),
            "day_first": choice(
                say("01/02/2026 is"),
                automatic | {True: say("1 February"), False: say("2 January")},
                choices.get("day_first"),
            ),
            "split": choice(
                say("An event starts again"),
                automatic | {"day": say("each day"), "month": say("each month"), "never": say("never")},
                choices.get("split"),
            ),
            "skip_bad_rows": w.Checkbox(
                choices.get("skip_bad_rows", False), description=say("Skip bad rows"), indent=False
            ),
        }
        yield row(*(self._saved(own, key, control) for key, control in controls.items()))
        if isinstance(found, History) and (
            unknown := tuple(name for name in found.games.columns if name not in COLUMNS["games"].values())
        ):
            yield from self._columns(own, unknown, "games")
        for key, label in (("columns", say("Forget the columns")), ("aliases", say("Forget the merged names"))):
            if choices.get(key):
                yield row(
                    button(label, partial(self._choose, own, **{key: {}}), self.notice),
                    hint("; ".join(f"{a} → {b}" for a, b in choices[key].items())),
                )

    def _paste(self) -> Iterator[Any]:
        area = styled(
            w.Textarea(rows=5, placeholder=say("Copy the cells with their header, and paste them here.")), "wide"
        )

        def add() -> None:
            self.results.add([Upload("pasted.txt", area.value.encode("utf-8-sig"))])
            area.value = ""

        yield from (area, row(button(say("Add"), add, self.notice, primary=True)))

    def _another(self) -> Iterator[Any]:
        name = text(say("Its name"))
        yield row(name, button(say("Add"), lambda: self.results.start_set(name.value, []), self.notice))

    def _templates(self) -> Iterator[Any]:
        def make(name: str) -> tuple[str, bytes]:
            return f"{name}.xlsx", template(name)

        yield row(
            *(
                Download(str(title), partial(make, name), self.notice.guard)
                for name, title in book_names(reforms=False).items()
            )
        )
