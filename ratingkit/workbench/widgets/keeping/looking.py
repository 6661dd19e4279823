"""The preview of one file: how it was read, what it changes, and the buttons that keep it or not."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import TypeVar

from ratingkit.engine.run import replay
from ratingkit.errors import InputError, Question
from ratingkit.history.layout import Layout
from ratingkit.history.notes import merge_candidates
from ratingkit.io.finder import LaidOut
from ratingkit.io.formats.foreign import NotATable
from ratingkit.io.headers import UnknownColumns
from ratingkit.io.reading import UNUSED_COLUMNS
from ratingkit.io.table import BadRows
from ratingkit.register.intake import Choices, laid_out
from ratingkit.register.preview import Preview
from ratingkit.study.corrections import corrections
from ratingkit.text.language import Message, counted, current_language, msg, say
from ratingkit.workbench.chosen import name_of
from ratingkit.workbench.widgets.club import Arrival, ClubPanel
from ratingkit.workbench.widgets.controls import FEW, Sections, dropdown, fold, folds
from ratingkit.workbench.widgets.elements import Content, Element
from ratingkit.workbench.widgets.keeping.columns import columns_card
from ratingkit.workbench.widgets.keeping.events import details_of_file
from ratingkit.workbench.widgets.keeping.reading import conventions, file_choices, remedies
from ratingkit.workbench.widgets.keeping.summary import changes, changes_table, read_back
from ratingkit.workbench.widgets.layout import box, button, column, hint, row, words
from ratingkit.workbench.widgets.panel import describe_error
from ratingkit.workbench.widgets.parts import table

T = TypeVar("T")


def cancel_button(panel: ClubPanel, arrival: Arrival) -> Element:
    def pass_over() -> Message:
        panel.arrivals.remove(arrival)
        return msg("Nothing was changed.")

    return button(say("Cancel"), pass_over)


class Looking:
    """One file against the club as it stands. What is answered about it holds only for this club."""

    def __init__(self, panel: ClubPanel, arrival: Arrival) -> None:
        self.panel = panel
        self.arrival = arrival
        self.register = panel.register
        self.seen = self.register.store.state()
        self.screen = panel.screen.under(f"arrival {arrival.number}")
        self.choices = arrival.choices | self.screen.get("answered", Choices())

    def __iter__(self) -> Iterator[Content]:
        cancel = cancel_button(self.panel, self.arrival)
        preview, error = None, None
        try:
            preview = self._cached("preview", self._look)
        except InputError as problem:
            error = problem
        if isinstance(error, NotATable) or (preview and not preview.taken_for):
            yield words(say("{file} is not added.", file=self.arrival.name), "headline")
            yield words(preview.finding, "asked") if preview else words(error, "error"), row(cancel)
            return
        headline = msg("Is this how {file} should be read?", file=self.arrival.name)
        yield words(headline if preview else say("{file} needs your help.", file=self.arrival.name), "headline")
        yield column(self._preview(preview) if preview else None, self._obstacle(error) if error else None)
        is_new = self._is_reread or not all(map(self._is_remembered, self.layouts))
        shows_columns = "layouts" in self.choices or (is_new and not isinstance(error, Question))
        yield column(self._columns() if shows_columns else None)
        keep = self._keep_buttons(preview) if preview and not preview.known else None
        again = button(say("Start again"), self.screen.clear, "link") if "answered" in self.screen else None
        yield box("row level", keep, cancel, again, hint(say("Club: {name}", name=name_of(self.register))))
        yield folds(self.screen, "more", self._more(preview, with_columns=not shows_columns))
        if later := [other.name for other in self.panel.arrivals[1:]]:
            yield hint(say("Files after this one ({n}): {names}.", n=len(later), names=later[:FEW]))

    def _cached(self, name: object, make: Callable[[], T]) -> T:
        """Return what was worked out for this file, with these choices, in the club as it stands."""
        return self.panel.cached((name, self.arrival, self.choices, self.register, self.seen), make)

    @property
    def tables(self) -> list[LaidOut]:
        """The file's tables: one for each set of headings."""
        return self._cached("tables", self._tables)

    @property
    def layouts(self) -> list[Layout]:
        return [table.layout for table in self.tables]

    @property
    def _is_reread(self) -> bool:
        """Whether it is a kept file, which the user has asked to read differently."""
        return "replaces" in self.arrival.choices

    def _tables(self) -> list[LaidOut]:
        with suppress(InputError):  # `_look` fails in the same way, and says why
            tables = laid_out(self.register.folder, self.register.store.fresh_state(), self.arrival.given, self.choices)
            return list({table.layout.headings: table for table in reversed(tables)}.values())[::-1]
        return []

    def _is_remembered(self, layout: Layout) -> bool:
        known = self.seen.remembered_layouts
        return any(other.roles == layout.roles and other.has_headings(layout.headings) for other in known)

    def _columns(self) -> Iterator[Element]:
        for sheet in self.tables[:FEW]:
            yield columns_card(sheet, partial(self._lay_out, sheet.layout), is_alone=len(self.tables) == 1)

    def _lay_out(self, old: Layout, new: Layout) -> None:
        others = (
            layout for layout in self.choices.get("layouts", ()) if not layout.has_headings(old.headings) and layout.row
        )
        self.screen.set(f"layout {old.headings}", old)
        # Going back to an earlier row of headings brings back what was chosen for it.
        layout = new if new.row == old.row else self.screen.get(f"layout {new.headings}", new)
        self._choose({"layouts": [layout, *others]})

    def _reverse_button(self) -> Element | None:
        """Describe the button that gives every game to the other side, unless a column names each winner."""
        games = [layout for layout in self.layouts if layout.kind == "games"]
        if not games or any({"player1", "winner"} <= set(layout.roles) for layout in games):
            return None
        layouts = [layout.reversed() if layout in games else layout for layout in self.layouts]
        return button(say("The winners are the wrong way round"), partial(self._choose, {"layouts": layouts}), "link")

    def _more(self, preview: Preview | None, with_columns: bool) -> Sections:
        """Return the folds under the buttons."""
        sections: dict[str, Callable[[], Content]] = {}
        if with_columns and self.tables:
            sections[say("Columns")] = self._columns
        if preview and len(preview.games):
            sections[say("All its games")] = lambda: table(preview.games, 6)
            if len(preview.before.games):
                sections[say("Whose ratings it changes")] = partial(
                    self.panel.part, "who moves", partial(self._who_moves, preview)
                )
        return sections | {say("Other settings"): partial(self._options, preview)}

    def _look(self) -> Preview:
        return self.register.look(self.arrival.given, **self.choices)

    def _obstacle(self, error: InputError) -> Iterator[Content]:
        is_question = isinstance(error, Question | UnknownColumns)
        yield words(describe_error(error), "asked" if is_question else "error"), remedies(error, self._choose)
        if isinstance(error, UnknownColumns) and not self.choices.get("kind"):
            as_list = partial(self._choose, {"kind": "players", "layouts": []})
            yield button(say("It is a list of players, and not of games"), as_list, "link")
        if isinstance(error, BadRows):
            yield self._details()

    def _details(self) -> Element:
        given = self.choices.get("events", ())
        known = [*self.register.event_details, *given]
        form = partial(
            details_of_file,
            self.screen,
            self.arrival.name,
            known,
            lambda typed: self._choose({"events": typed or given}),
        )
        return fold(self.screen, say("Fill in an event's date, list or format"), form, opened=bool(given))

    def _preview(self, preview: Preview) -> Iterator[Content]:
        history = preview.reading.history
        effect = partial(changes, preview, self.register)
        lines = None if preview.official else self._cached(("changes", current_language()), effect)
        cards = (
            box("card", read_back(preview), self._reverse_button()),
            box("card", changes_table(lines) if lines else None),
        )
        yield box("twins", cards)
        if dropped := int((preview.games["status"] == "dropped").sum()):
            loss = counted(
                "{n:,} game that counts now will no longer count. It is at the top of this table.",
                "{n:,} games that count now will no longer count. They are at the top of this table.",
                dropped,
            )
            yield words(loss, "asked"), table(preview.games, 6)
        on_the_card = {str(remark) for remark in history.remarks if remark.template == UNUSED_COLUMNS.template}
        yield (hint(note) for note in preview.notes[:FEW] if note not in on_the_card)
        try:
            replay(history, self.register.rules)
        except InputError as error:
            yield words(
                say(
                    "With this file, the list cannot be calculated under the current rules. {problem}",
                    problem=describe_error(error),
                ),
                "error",
            )
        if self.choices.get("events") or (len(preview.games) and not history.dated):
            yield self._details()

    def _who_moves(self, preview: Preview) -> Content:
        study = corrections(preview.before, preview.reading.history, self.register.rules)
        return words(study.finding), table(study.table, 6)

    def _keep_buttons(self, preview: Preview) -> Iterator[Element]:
        label = say("Yes, add these games") if len(preview.rows) and not preview.official else say("Yes, add it")
        yield button(say("Yes, read it this way") if self._is_reread else label, self._keep, "main", about=self.seen)
        if self.panel.arrivals[1:]:
            label = say("Also add the next files that are like this one")
            yield button(label, partial(self._keep, more=True), about=self.seen)

    def _options(self, preview: Preview | None) -> Iterator[Content]:
        yield file_choices(self.choices, self._choose)
        if not self._is_reread and (names := {file.name: file.name for file in self.seen.replaceable_files}):
            older = self.choices.get("replaces")
            label = say("It is the new version of")
            yield row(dropdown(label, {None: "—", **names}, older, lambda name: self._choose({"replaces": name})))
        assumed = {key: value for layout in self.layouts for key, value in layout.assume.items()}
        if preview and preview.reading.history.teams:
            assumed.setdefault("pairs", "players")
        if preview and "not rated" in set(preview.reading.uncorrected.games.get("unplayed", ())) and not self.tables:
            assumed.setdefault("arbiter", "unrated")
        yield conventions(assumed | dict(self.choices.get("assume", {})), self._choose)

    def _choose(self, choices: Choices) -> None:
        assume = {**self.choices.get("assume", {}), **choices.get("assume", {})}
        self.screen.set("answered", self.choices | choices | Choices(assume=assume))

    def _keep(self, more: bool = False) -> Message:
        if self.register.store.state() != self.seen:
            return msg("The club has changed meanwhile, so nothing was added. Look again at what this file does.")
        kept = [self._add()]
        while more and self.panel.arrivals and (following := Looking(self.panel, self.panel.arrivals[0]))._only_adds():
            kept.append(following._add())
        names = list(dict.fromkeys(preview.file.name for preview in kept))
        known = set(merge_candidates(kept[0].before))
        new = [pair for pair in merge_candidates(kept[-1].reading.history) if pair not in known]
        self.panel.screen.set("namesakes", [*self.panel.screen.get("namesakes", []), *new])
        return msg("Added: {files}. The club now has {summary}.", files=names, summary=self.register.history.summary)

    def _add(self) -> Preview:
        choices = self.choices.copy()
        if choices.get("kind") == "official" and not choices.get("day"):
            with suppress(InputError):  # results that give no list have no day to offer
                choices["day"] = self.register.next_day
        preview = self.register.add(self.arrival.given, **choices)
        self.panel.arrivals.remove(self.arrival)
        if isinstance(self.arrival.given, str):
            self.arrival.draft.forget("pasted")
            self.arrival.draft.save()
        return preview

    def _only_adds(self) -> bool:
        try:
            preview = self._look()
        except InputError:
            return False
        only_adds = preview.taken_for == ("games",) and bool((preview.games["status"] == "added").all())
        return preview.known or (only_adds and all(map(self._is_remembered, preview.layouts)))
