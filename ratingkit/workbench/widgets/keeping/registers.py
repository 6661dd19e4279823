"""Clubs are started, renamed, backed up, put away and brought back."""

from collections.abc import Iterator
from datetime import date
from functools import partial

from ratingkit.engine.systems import system_of
from ratingkit.folders import file_name
from ratingkit.history import Upload
from ratingkit.register.backup import backup_bytes
from ratingkit.register.register import Register
from ratingkit.register.registers import Registers
from ratingkit.rules import RuleBook, load_rules
from ratingkit.text.language import Message, Text, msg, say
from ratingkit.workbench.chosen import chosen_key, name_of
from ratingkit.workbench.widgets.club import ClubPanel
from ratingkit.workbench.widgets.controls import fold, text
from ratingkit.workbench.widgets.elements import Content, Element
from ratingkit.workbench.widgets.layout import box, button, form_row, hint, item, row, titled, words
from ratingkit.workbench.widgets.parts import download, file_drop
from ratingkit.workbench.widgets.rules import book_control


def club_tab(panel: ClubPanel) -> Iterator[Content]:
    """Describe the club's name and backup, and the ways to another club."""
    register = panel.register
    name = text(panel.draft, "club name", say("The club's name"), str(name_of(register)))

    def rename() -> None:
        _registers(panel).rename(register, name.value)
        panel.draft.forget("club name")

    def put_away() -> Message:
        register.put_away()
        panel.visit.choose(chosen_key(panel.visit.workspace))
        return msg(
            "“{name}” is in the archive. Nothing was deleted, and it can be brought back.", name=name_of(register)
        )

    def backup() -> tuple[str, bytes]:
        return f"{file_name(f'{name_of(register)} {date.today()}')}.zip", backup_bytes(register.store)

    yield form_row(name, button(say("Rename"), rename), button(say("Move to the archive"), put_away))
    yield hint(say("All of this club's files are in the folder {folder}.", folder=register.folder))
    about = hint(
        say(
            "A backup is one file that holds the whole club. Keep it on another computer, or give it to your successor."
        )
    )
    restoring = file_drop(say("Drop a backup here to restore it"), lambda uploads: restore(panel, uploads[0]))
    yield titled(say("Backup"), [about, row(download(say("Download a backup"), backup)), restoring])
    yield fold(panel.screen, say("Start another club"), partial(new_club, panel)), clubs_put_away(panel)


def clubs_put_away(panel: ClubPanel) -> Element:
    """Describe the clubs that were put away, if there are any."""

    def bring_back(register: Register) -> None:
        register.put_away(False)
        panel.select(register)

    away = (register for register in _registers(panel).registers if register.is_put_away)
    lines = (item(name_of(register), button(say("Bring back"), partial(bring_back, register))) for register in away)
    return titled(say("Clubs in the archive"), lines)


def unconfirmed_rules(panel: ClubPanel) -> Element | None:
    """Describe the question of a register that came from an earlier version, until it is answered."""
    register = panel.register
    if register.confirmed:
        return None
    rules, reason = register.rules, say("Confirmed when the workspace was upgraded")
    question = say(
        "An earlier version of ratingkit kept one set of rules for all your results, and you may only have been "
        "trying it out. It was: {rules}. Are these the rules of “{name}”?",
        rules=_spelt_out(rules),
        name=name_of(register),
    )

    def others() -> Content:
        book = book_control(panel, panel.draft.under("confirmed rules"), rules.unamended)
        return box("narrow", book), row(button(say("Adopt these instead"), lambda: register.adopt(book.value, reason)))

    confirm = button(say("Yes, confirm these rules"), partial(register.adopt, rules, reason), "main")
    return box("card", words(question, "asked"), row(confirm), fold(panel.screen, say("No, choose others"), others))


def new_club(panel: ClubPanel) -> Element:
    """Describe a form for a name and the rules, which are the new club's first adoption."""
    typed = panel.draft.under("new club")
    name = text(typed, "name", say("The name of the club or federation"), placeholder=say("Chess club"))
    book = book_control(
        panel, typed.under("rules"), load_rules("elo") if panel.register.writable else panel.rules.unamended
    )

    def start() -> Message:
        rules = book.value
        register = _registers(panel).start(name.value)
        register.adopt(rules, say("The club was started with these rules"))
        typed.clear()
        shown = panel.visit.club
        panel.select(register)
        if len(_registers(panel).folders) == 1:  # what a newcomer has written so far was meant for her club
            panel.visit.copy_drafts(shown, panel.visit.club)
            panel.visit.draft_path(panel.draft_name, panel.visit.club).unlink(missing_ok=True)
        return msg("The club “{name}” is ready.", name=register.name)

    return box("narrow", name, book, row(button(say("Start the club"), start, "main")))


def restore(panel: ClubPanel, file: Upload) -> Message:
    """Restore a backup as a club of its own, and show it."""
    register = _registers(panel).restore(file)
    panel.select(register)
    return msg("“{name}” is restored, with all its results, rules and approvals.", name=register.name)


def _registers(panel: ClubPanel) -> Registers:
    return Registers(panel.visit.workspace.folder)


def _spelt_out(rules: RuleBook) -> Text:
    """Name rules by what they hold and not by their title, and with K even where it is the book's own."""
    label, k = rules.titled("").label, system_of(rules).k_key
    if k is None or rules.amendments or rules[k] is None:
        return label
    return Message("{label} ({k})", {"label": label, "k": rules.rules[k].setting(rules[k])})
