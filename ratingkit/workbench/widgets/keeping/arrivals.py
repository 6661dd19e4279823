"""Files that were dropped or pasted. Each is looked at, and nothing is kept until the user says so.

They are taken one at a time, since each is looked at against those that were kept before it.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from ratingkit.engine.run import replay
from ratingkit.errors import InputError, Question
from ratingkit.history import Upload
from ratingkit.history.notes import merge_candidates
from ratingkit.io.formats.foreign import NotATable
from ratingkit.io.table import BadRows
from ratingkit.register.backup import is_backup
from ratingkit.register.intake import Choices, Preview
from ratingkit.study.corrections import corrections
from ratingkit.text.language import Message, counted, msg, say
from ratingkit.workbench.chosen import name_of, register_names
from ratingkit.workbench.widgets.club import Arrival, ClubPanel
from ratingkit.workbench.widgets.controls import FEW, dropdown, fold
from ratingkit.workbench.widgets.elements import Content, Element
from ratingkit.workbench.widgets.keeping.events import details_of_file
from ratingkit.workbench.widgets.keeping.names import merge_offer
from ratingkit.workbench.widgets.keeping.reading import file_choices, remedies, unread_columns
from ratingkit.workbench.widgets.keeping.registers import new_club, restore
from ratingkit.workbench.widgets.layout import box, button, column, hint, row, titled, words
from ratingkit.workbench.widgets.parts import table


def arrival_card(panel: ClubPanel, arrival: Arrival) -> Element:
    """Describe what a file would do, and the buttons that keep it or not."""
    if isinstance(arrival.given, Upload) and is_backup(arrival.given):
        content = _backup(panel, arrival, arrival.given)
    else:
        content = iter(_Looking(panel, arrival)) if panel.register.writable else _where_to(panel)
    return box("arrival card", content, key=arrival)


def namesakes(panel: ClubPanel) -> Iterator[Content]:
    """Ask about the similar names that the last files brought, until they are merged or declared different."""
    found: list[tuple[str, str]] = panel.screen.get("namesakes", [])
    if pairs := [pair for pair in found if set(pair).isdisjoint(panel.register.merges)]:
        yield words(say("Is each of these pairs one player?"), "asked")
        yield (merge_offer(panel.register, *pair) for pair in pairs[:FEW])
        yield row(button(say("No, they are different people"), partial(panel.screen.forget, "namesakes")))


def _pass_button(panel: ClubPanel, arrival: Arrival) -> Element:
    def pass_over() -> Message:
        panel.arrivals.remove(arrival)
        return msg("{file} was not added.", file=arrival.name)

    return button(say("Do not add"), pass_over)


def _backup(panel: ClubPanel, arrival: Arrival, file: Upload) -> Iterator[Content]:
    def restore_it() -> Message:
        done = restore(panel, file)
        panel.arrivals.remove(arrival)
        return done

    yield words(say("{file} is a backup of a whole club.", file=file.name), "headline")
    yield hint(say("It is restored as a club of its own. None of yours is changed."))
    yield row(button(say("Restore it"), restore_it, "main"), _pass_button(panel, arrival))


def _where_to(panel: ClubPanel) -> Iterator[Content]:
    visit = panel.visit
    clubs = [
        button(name, partial(panel.select, visit.register_at(key)))
        for key, name in register_names(visit.workspace).items()
    ]
    yield words(say("Whose results are these?"), "headline")
    yield hint(", ".join(arrival.name for arrival in panel.arrivals[:FEW])), row(clubs)
    yield titled(say("Or start another club"), new_club(panel)) if clubs else new_club(panel)
    yield row(button(say("Do not add"), panel.arrivals.clear, "link"))


class _Looking:
    """One file against the club as it stands. What is answered about it holds only for this club."""

    def __init__(self, panel: ClubPanel, arrival: Arrival) -> None:
        self.panel = panel
        self.arrival = arrival
        self.register = panel.register
        self.seen = self.register.store.state()
        self.screen = panel.screen.under(f"arrival {arrival.number}")
        self.choices = arrival.choices | self.screen.get("answered", Choices())

    def __iter__(self) -> Iterator[Content]:
        title = say("{file}: not kept yet in “{register}”", file=self.arrival.name, register=name_of(self.register))
        yield words(title, "headline")
        passing, preview = _pass_button(self.panel, self.arrival), None
        try:
            preview = self.panel.cached((self.arrival, self.choices, self.register, self.seen), self._look)
            yield column(self._preview(preview))
        except NotATable as error:
            yield words(error, "error"), row(passing)
            return
        except InputError as error:
            yield column(self._obstacle(error))
        again = button(say("Answer differently"), self.screen.clear) if "answered" in self.screen else None
        yield row(self._keep_buttons() if preview and not preview.known else None, passing, again)
        yield fold(self.screen, say("Read this file differently"), partial(self._options, preview))
        if later := [other.name for other in self.panel.arrivals[1:]]:
            yield hint(say("Files after this one ({n}): {names}.", n=len(later), names=later[:FEW]))

    def _look(self) -> Preview:
        return self.register.look(self.arrival.given, **self.choices)

    def _obstacle(self, error: InputError) -> Iterator[Content]:
        yield words(error.asked, "asked") if isinstance(error, Question) else words(error, "error")
        yield remedies(self.screen, error, {**self.register.columns, **self.choices.get("columns", {})}, self._choose)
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
        return fold(self.screen, say("Give an event's date, list or format"), form, opened=bool(given))

    def _preview(self, preview: Preview) -> Iterator[Content]:
        history = preview.reading.history
        yield words(preview.finding, "finding")
        if dropped := int((preview.games["status"] == "dropped").sum()):
            loss = counted(
                "{n:,} game that counts now will no longer count. It is at the top of the table.",
                "{n:,} games that count now will no longer count. They are at the top of the table.",
                dropped,
            )
            yield words(loss, "asked")
        if len(preview.games):
            yield table(preview.games, 6)
        elif preview.official is not None:
            yield table(preview.official.listed, 6)
        elif "players" in preview.taken_for:
            yield table(history.listed[(history.file_names("players") == preview.file.name).to_numpy()], 6)
        yield map(hint, preview.notes[:FEW])
        try:
            replay(history, self.register.rules)
        except InputError as error:
            yield words(say("With this file, the rules in force give no list. {problem}", problem=error), "error")
        if len(preview.games) and len(preview.before.games):
            moves = partial(self.panel.part, "who moves", partial(self._who_moves, preview))
            yield fold(self.screen, say("Whose ratings it moves"), moves)
        if self.choices.get("events") or (len(preview.games) and not history.dated):
            yield self._details()

    def _who_moves(self, preview: Preview) -> Content:
        study = corrections(preview.before, preview.reading.history, self.register.rules)
        return words(study.finding), table(study.table, 6)

    def _keep_buttons(self) -> Iterator[Element]:
        yield button(say("Keep"), self._keep, "main", about=self.seen)
        if self.panel.arrivals[1:]:
            label = say("Keep it, and the next files while they only add games")
            yield button(label, partial(self._keep, more=True), about=self.seen)

    def _options(self, preview: Preview | None) -> Iterator[Content]:
        yield file_choices(self.choices, self._choose)
        if names := {file.name: file.name for file in self.seen.replaceable_files}:
            older = self.choices.get("replaces")
            label = say("It is the new version of")
            yield row(dropdown(label, {None: "—", **names}, older, lambda name: self._choose({"replaces": name})))
        for kind in ("games", "players"):
            if preview and kind in preview.taken_for:
                yield unread_columns(self.screen, preview.reading.history, kind, self._choose)

    def _choose(self, choices: Choices) -> None:
        columns = {**self.choices.get("columns", {}), **choices.get("columns", {})}
        self.screen.set("answered", self.choices | choices | Choices(columns=columns))

    def _keep(self, more: bool = False) -> Message:
        if self.register.store.state() != self.seen:
            return msg("The club has changed meanwhile, so nothing was kept. Look again at what this file does.")
        kept = [self._add()]
        while more and self.panel.arrivals and (following := _Looking(self.panel, self.panel.arrivals[0]))._only_adds():
            kept.append(following._add())
        names = list(dict.fromkeys(preview.file.name for preview in kept))
        known = set(merge_candidates(kept[0].before))
        new = [pair for pair in merge_candidates(kept[-1].reading.history) if pair not in known]
        self.panel.screen.set("namesakes", [*self.panel.screen.get("namesakes", []), *new])
        return msg("Kept: {files}. The club now has {summary}.", files=names, summary=self.register.history.summary)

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
        return preview.known or (preview.taken_for == ("games",) and bool((preview.games["status"] == "added").all()))
