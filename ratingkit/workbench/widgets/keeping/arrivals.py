"""Files that were dropped or pasted. Each is looked at, and nothing is kept until the user says so."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import ipywidgets as w

from ratingkit.engine.run import replay
from ratingkit.errors import InputError, Question
from ratingkit.history import Upload
from ratingkit.history.notes import merge_candidates
from ratingkit.io.formats.foreign import NotATable
from ratingkit.io.table import BadRows
from ratingkit.register.backup import is_backup
from ratingkit.register.intake import Choices, Preview
from ratingkit.register.register import Register
from ratingkit.register.state import RegisterState
from ratingkit.study.corrections import corrections
from ratingkit.text.language import Message, counted, msg, say
from ratingkit.workbench.chosen import name_of, register_at, register_names
from ratingkit.workbench.widgets.controls import Notice, choice, fold, hint, row, styled
from ratingkit.workbench.widgets.keeping.events import details_of_file
from ratingkit.workbench.widgets.keeping.names import merge_offer
from ratingkit.workbench.widgets.keeping.reading import file_choices, remedies, unread_columns
from ratingkit.workbench.widgets.keeping.registers import new_register, restore
from ratingkit.workbench.widgets.keeping.section import FEW, Host, Section, table_of, words


@dataclass(eq=False)
class Arrival:
    """A file or a pasted text, with the answers given about it since it came or was last begun again."""

    given: Upload | str
    first: Choices
    answered: Choices = field(default_factory=lambda: Choices())

    @property
    def name(self) -> str:
        return self.given.name if isinstance(self.given, Upload) else say("Pasted table")

    @property
    def choices(self) -> Choices:
        return self.first | self.answered

    def forget(self) -> None:
        self.answered = {}


class Arrivals(Section):
    """One file at a time, since each is looked at against those that were kept before it."""

    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self.queue: list[Arrival] = []
        self._namesakes: list[tuple[str, str]] = []

    def take(self, uploads: Sequence[Upload | str], choices: Choices) -> None:
        self.queue += [
            Arrival(upload, choices) for upload in uploads if all(upload != other.given for other in self.queue)
        ]
        self.refresh()

    def forget(self, paths: Sequence[Path]) -> None:
        self.queue = [
            arrival for arrival in self.queue if not (isinstance(arrival.given, Upload) and arrival.given.path in paths)
        ]

    def begin_again(self) -> None:
        """What was answered was about another register."""
        self._namesakes = []
        for arrival in self.queue:
            arrival.forget()

    def parts(self, register: Register) -> Iterator[w.Widget]:
        if self.queue:
            yield styled(w.VBox(list(self._card(register, self.queue[0]))), "card", "arrival")
        elif pairs := [pair for pair in self._namesakes if set(pair).isdisjoint(register.merges)]:
            yield words(say("Is each of these pairs one player?"), "asked")
            yield from (merge_offer(self, register, *pair) for pair in pairs[:FEW])
            yield row(self.act(say("No, they are different people"), self._namesakes.clear))

    def _card(self, register: Register, arrival: Arrival) -> Iterator[w.Widget]:
        if isinstance(arrival.given, Upload) and is_backup(arrival.given):
            return self._backup(arrival, arrival.given)
        return self._looked_at(register, arrival) if register.writable else self._where_to()

    def _backup(self, arrival: Arrival, file: Upload) -> Iterator[w.Widget]:
        def restore_once() -> Message | None:
            if arrival not in self.queue:
                return None
            done = restore(self.host, file)
            self.queue.remove(arrival)
            return done

        yield words(say("{file} is a backup of a whole register.", file=file.name), "asked")
        yield hint(say("It is restored as a register of its own. None of yours is changed."))
        restoring = self.act(say("Restore it"), restore_once, primary=True)
        yield row(restoring, self.act(say("Do not add"), partial(self._pass, arrival)))

    def _where_to(self) -> Iterator[w.Widget]:
        names, workspace = [arrival.name for arrival in self.queue[:FEW]], self.host.workspace
        yield words(say("A sample takes no files. Which register is this for: {files}?", files=names), "asked")
        yield row(
            *(
                self.act(name, partial(lambda key: self.host.select(register_at(workspace, key)), key))
                for key, name in register_names(workspace).items()
            )
        )
        yield from new_register(self)
        yield row(self.act(say("Do not add"), self.queue.clear))

    def _looked_at(self, register: Register, arrival: Arrival) -> Iterator[w.Widget]:
        choose, seen = partial(self._choose, arrival), register.store.state()
        title = say("{file}: not kept yet in “{register}”", file=arrival.name, register=name_of(register))
        yield words(title, "heading")
        buttons, preview = [self.act(say("Do not add"), partial(self._pass, arrival))], None
        try:
            preview = register.look(arrival.given, **arrival.choices)
        except InputError as error:
            yield words(error.asked, "asked") if isinstance(error, Question) else words(error, "error")
            if isinstance(error, NotATable):
                yield row(*buttons)
                return
            yield from remedies(error, {**register.columns, **arrival.choices.get("columns", {})}, choose)
            if isinstance(error, BadRows):
                yield self._details(register, arrival)
        if preview:
            yield from self._preview(register, preview)
            if arrival.choices.get("events") or (len(preview.games) and not preview.reading.history.dated):
                yield self._details(register, arrival)
            buttons[:0] = self._keeping(register, arrival, preview, seen)
        if arrival.answered:
            buttons.append(self.act(say("Answer differently"), arrival.forget))
        yield row(*buttons)
        yield fold(say("Read this file differently"), lambda: self._options(register, arrival, preview))
        if later := [other.name for other in self.queue[1:]]:
            yield hint(say("Files after this one ({n}): {names}.", n=len(later), names=later[:FEW]))

    def _details(self, register: Register, arrival: Arrival) -> w.Widget:
        given = arrival.choices.get("events", ())
        known = [*register.event_details, *given]
        form = partial(
            details_of_file, arrival.name, known, lambda typed: self._choose(arrival, {"events": typed or given})
        )
        return fold(say("Give an event's date, list or format"), form, opened=bool(given))

    def _preview(self, register: Register, preview: Preview) -> Iterator[w.Widget]:
        yield words(preview.finding, "finding")
        if dropped := int((preview.games["status"] == "dropped").sum()):
            loss = counted(
                "{n:,} game that counts now will no longer count. It is at the top of the table.",
                "{n:,} games that count now will no longer count. They are at the top of the table.",
                dropped,
            )
            yield words(loss, "asked")
        if len(preview.games):
            yield table_of(preview.games, 6)
        elif preview.official is not None:
            yield table_of(preview.official.listed, 6)
        elif "players" in preview.taken_for:
            history = preview.reading.history
            yield table_of(history.listed[(history.file_names("players") == preview.file.name).to_numpy()], 6)
        yield from map(hint, preview.notes[:FEW])
        try:
            replay(preview.reading.history, register.rules)
        except InputError as error:
            yield words(say("With this file, the rules in force give no list. {problem}", problem=error), "error")
        if len(preview.games) and len(preview.before.games):
            yield fold(say("Whose ratings it moves"), lambda: _who_moves(register, preview))

    def _keeping(
        self, register: Register, arrival: Arrival, preview: Preview, seen: RegisterState
    ) -> Iterator[w.Widget]:
        if preview.known:
            return
        yield self.act(say("Keep"), partial(self._keep, register, arrival, seen), primary=True)
        if self.queue[1:]:
            label = say("Keep it, and the next files while they only add games")
            yield self.act(label, partial(self._keep, register, arrival, seen, more=True))

    def _options(self, register: Register, arrival: Arrival, preview: Preview | None) -> Iterator[w.Widget]:
        choose = partial(self._choose, arrival)
        yield file_choices(arrival.choices, choose)
        if names := {file.name: file.name for file in register.store.state().replaceable_files}:
            older = choice(say("It is the new version of"), {"": "—", **names}, arrival.choices.get("replaces"))
            older.observe(lambda _: choose({"replaces": older.value or None}), "value")
            yield older
        for kind in {"games", "players"} & set(preview.taken_for if preview else ()):
            yield from unread_columns(preview.reading.history, kind, choose) if preview else ()

    def _choose(self, arrival: Arrival, choices: Choices) -> None:
        columns = {**arrival.choices.get("columns", {}), **choices.get("columns", {})}
        arrival.answered |= choices | Choices(columns=columns)
        self.refresh()

    def _pass(self, arrival: Arrival) -> Message:
        self.queue = [other for other in self.queue if other is not arrival]
        return msg("{file} was not added.", file=arrival.name)

    def _keep(self, register: Register, arrival: Arrival, seen: RegisterState, more: bool = False) -> Message | None:
        if arrival not in self.queue:
            return None
        if register.store.state() != seen:
            return msg("The register has changed meanwhile, so nothing was kept. Look again at what this file does.")
        kept = [self._add(register, arrival)]
        while more and self.queue and _only_adds(register, self.queue[0]):
            kept.append(self._add(register, self.queue[0]))
        names = list(dict.fromkeys(preview.file.name for preview in kept))
        known = set(merge_candidates(kept[0].before))
        self._namesakes += [pair for pair in merge_candidates(kept[-1].reading.history) if pair not in known]
        return msg("Kept: {files}. The register now has {summary}.", files=names, summary=register.history.summary)

    def _add(self, register: Register, arrival: Arrival) -> Preview:
        choices = arrival.choices
        if choices.get("kind") == "official" and not choices.get("day"):
            with suppress(InputError):  # results that give no list have no day to offer
                choices["day"] = register.next_day
        preview = register.add(arrival.given, **choices)
        self.queue.remove(arrival)
        return preview


def _only_adds(register: Register, arrival: Arrival) -> bool:
    try:
        preview = register.look(arrival.given, **arrival.choices)
    except InputError:
        return False
    return preview.known or (preview.taken_for == ("games",) and bool((preview.games["status"] == "added").all()))


def _who_moves(register: Register, preview: Preview) -> list[w.Widget]:
    notice = Notice()
    study = notice.guard(lambda: corrections(preview.before, preview.reading.history, register.rules))
    return [words(study.finding), table_of(study.table, 6)] if study else [notice]
