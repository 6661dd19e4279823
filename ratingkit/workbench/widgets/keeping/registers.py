"""Registers are started, renamed, put away and brought back."""

from collections.abc import Iterator
from datetime import date
from functools import partial

import ipywidgets as w

from ratingkit.engine.systems import system_of
from ratingkit.folders import file_name
from ratingkit.history import Upload
from ratingkit.register.backup import backup_bytes
from ratingkit.register.register import Register
from ratingkit.register.registers import Registers
from ratingkit.rules import RuleBook
from ratingkit.text.language import Message, Text, msg, say
from ratingkit.workbench.chosen import name_of
from ratingkit.workbench.widgets.controls import fold, hint, row, styled, text
from ratingkit.workbench.widgets.keeping.section import Host, Section, item, titled, words
from ratingkit.workbench.widgets.parts import Download, FileDrop
from ratingkit.workbench.widgets.rules import RuleControls


class RegistersTab(Section):
    def parts(self, register: Register) -> Iterator[w.Widget]:
        if register.writable:
            name = text(say("Its name"), str(name_of(register)))
            rename = self.act(say("Rename"), lambda: self._rename(register, name.value))
            away = self.act(say("Put away"), partial(self._put_away, register))
            folder = hint(say("All that it holds is in the folder {folder}.", folder=register.folder))
            yield from titled(say("This register"), [row(name, rename, away), folder])
        yield from titled(say("Backup"), self._backups(register))
        yield from new_register(self)
        away = (hidden for hidden in Registers(self.host.workspace.folder).registers if hidden.is_put_away)
        lines = (
            item(name_of(hidden), self.act(say("Bring back"), partial(self._bring_back, hidden))) for hidden in away
        )
        yield from titled(say("Registers that were put away"), lines)

    def _backups(self, register: Register) -> Iterator[w.Widget]:
        def make() -> tuple[str, bytes]:
            return f"{file_name(f'{name_of(register)} {date.today()}')}.zip", backup_bytes(register.store)

        yield hint(say("A backup is one file with all of a register. Keep it elsewhere, or give it to your successor."))
        if register.writable:
            yield row(Download(say("Download a backup"), make, self.notice.guard))
        yield FileDrop(
            say("Drop a backup here to restore it"),
            lambda uploads: self.do(partial(restore, self.host, uploads[0])),
            self.notice.guard,
        )

    def _rename(self, register: Register, name: str) -> None:
        Registers(self.host.workspace.folder).rename(register, name)
        self.host.select(register)

    def _put_away(self, register: Register) -> Message:
        register.put_away()
        self.host.select(None)
        return msg(
            "“{name}” is put away. Nothing was deleted, and you can bring it back below.", name=name_of(register)
        )

    def _bring_back(self, register: Register) -> None:
        register.put_away(False)
        self.host.select(register)


class Unconfirmed(Section):
    """The question of a register that came from an earlier version, until it is answered."""

    def parts(self, register: Register) -> Iterator[w.Widget]:
        if register.confirmed:
            return
        rules, reason = register.rules, say("Confirmed when the workspace was upgraded")
        question = say(
            "An earlier version of ratingkit kept one choice of rules for all your results, which may have been only "
            "a trial. It was: {rules}. Are these the rules of “{name}”?",
            rules=_spelt_out(rules),
            name=name_of(register),
        )

        def others() -> Iterator[w.Widget]:
            controls = RuleControls(rules.unamended.name)
            yield styled(controls, "narrow")
            yield row(self.act(say("Adopt these instead"), lambda: _adopt(register, controls, reason), primary=True))

        confirm = self.act(say("Yes, confirm these rules"), partial(register.adopt, rules, reason), primary=True)
        yield styled(w.VBox([words(question, "asked"), row(confirm), fold(say("No, choose others"), others)]), "card")


def new_register(section: Section) -> Iterator[w.Widget]:
    """A name and the rules, which are the new register's first adoption."""
    host, name = section.host, text(say("Name of the new register"), placeholder=say("Chess club"))
    controls = RuleControls("elo" if host.register.writable else host.register.rules.unamended.name)

    def start() -> Message:
        book = controls.book
        register = Registers(host.workspace.folder).start(name.value)
        register.adopt(book, say("The register was started with these rules"))
        host.select(register)
        return msg("“{name}” is started.", name=register.name)

    about = hint(say("A register keeps the results, the rules and the approved lists of one club or federation."))
    form = [
        about,
        styled(w.VBox([name, controls]), "narrow"),
        row(section.act(say("Start the register"), start, primary=True)),
    ]
    yield from titled(say("Start a new register"), form)


def restore(host: Host, file: Upload) -> Message:
    register = Registers(host.workspace.folder).restore(file)
    host.select(register)
    return msg("“{name}” is restored, with all its results, rules and approvals.", name=register.name)


def _spelt_out(rules: RuleBook) -> Text:
    """By what they hold and not by their title, and with K even where it is the book's own."""
    label, k = rules.titled("").label, system_of(rules).k_key
    if k is None or rules.amendments or rules[k] is None:
        return label
    return Message("{label} ({k})", {"label": label, "k": rules.rules[k].setting(rules[k])})


def _adopt(register: Register, controls: RuleControls, reason: str) -> None:
    register.adopt(controls.book, reason)
