"""A register's dossiers, one for each document, and which of their pins no longer show what is true."""

from collections.abc import Mapping
from datetime import date
from functools import partial

from ratingkit.approvals.dossier import Basis, Dossier, Pin
from ratingkit.days import Day, parse_day
from ratingkit.engine.run import Run, replay
from ratingkit.errors import InputError
from ratingkit.folders import REGISTER_SUBFOLDER
from ratingkit.io.approval_files import digest
from ratingkit.register import periods
from ratingkit.register.adoptions import Events, RulesMixin
from ratingkit.register.rules import Proposal
from ratingkit.register.state import RegisterState
from ratingkit.rules import reform_text
from ratingkit.text.language import Message, counted, first_few, msg, speaking

Document = Proposal | Day | None
"""The document that a pin belongs to: a proposal, the approved list of a day, or None for the next list."""


class PinsMixin(RulesMixin):
    """The part of `Register` that keeps what has been added to its reports."""

    def pins(self, document: Document = None, unfinished: Events = None) -> Dossier:
        """Return the pins and notes of one document. Once a list is approved, the next one starts with none.

        Args:
            document: A proposal, the day of an approved list, or None for the next list.
            unfinished: The events that the list leaves for a later one, which new pins then do not count.

        Returns:
            The document's dossier.
        """
        self.store.refuse_if_read_only()
        return Dossier(self._dossier(self.store.state(), document).folder, partial(self._basis, document, unfinished))

    def annotate(self, note: str, document: Document = None, *, player: str = "", event: str = "") -> Pin:
        """Add a note about a player, an event or a whole document.

        Args:
            note: The text of the note.
            document: A proposal, the day of an approved list, or None for the next list.
            player: The player whom the note is about, if any.
            event: The event that the note is about, if any.

        Returns:
            The note, as a pin in the document's dossier.
        """
        if not note.strip():
            raise InputError(msg("Type the note first."))
        history = self.history
        player = history.people["player"].iloc[history.find(player)] if player else ""
        return self.pins(document).annotate(note, player=player, event=periods.event_named(history, event))

    def stale_pins(self, document: Document = None, unfinished: Events = None) -> list[Pin]:
        """Return a document's pins that were made before a change of the results or the rules behind them.

        Args:
            document: A proposal, the day of an approved list, or None for the next list.
            unfinished: The events that the list leaves for a later one.

        Returns:
            The pins to make again, to remove, or to `keep` as they are. Games after a pinned list's day change nothing.
        """
        pins = [(pin, pin.basis) for pin in self.pins(document).pins if pin.basis] if self.store.writable else []
        today = {day: self._digest(document, day, unfinished) for day in {basis.day for _, basis in pins}}
        return [pin for pin, basis in pins if basis.ratings != today[basis.day]]

    def _stale_pin_doubts(self, document: Document, unfinished: Events = None) -> list[Message]:
        stale = self.stale_pins(document, unfinished)
        doubt = counted(
            "The games or the rules have changed, so {n} item in the report is out of date: {titles}.",
            "The games or the rules have changed, so {n} items in the report are out of date: {titles}.",
            len(stale),
            titles=first_few([pin.shown.title for pin in stale]),
        )
        return [doubt] if stale else []

    def _basis(self, document: Document, unfinished: Events, result: object) -> Basis:
        """Return what a pin that is made now rests on. A list under the rules in force speaks for itself."""
        if isinstance(document, Proposal):
            return Basis(day=None, ratings=self._digest(document, None, ()))
        if isinstance(result, Run) and result.book == self.rules:
            return Basis(day=result.on, ratings=digest(_figures(result)))
        day = parse_day(document) if document else self.next_day
        return Basis(day=day, ratings=self._digest(document, day, unfinished))

    def _digest(self, document: Document, day: date | None, unfinished: Events) -> str:
        """Hash the list of a day. A proposal rests on all the games and on both books, even one that begins later."""
        if not isinstance(document, Proposal):
            return digest(_figures(self.run(day, unfinished)))
        current, proposed = self.rules_to_compare(document)
        with speaking("en"):
            text = reform_text(proposed.titled(""))
        return digest(_figures(replay(self.history, current)) + text.encode())

    def _dossier(self, state: RegisterState, document: Document) -> Dossier:
        if isinstance(document, Proposal):
            name = f"proposal-{self.proposal(document.id).id}"
        else:
            approved = self.chain.of_day(parse_day(document)) if document else None
            name = approved.link.pins if approved else state.next_pins
        return self._dossier_named(name)

    def _dossier_named(self, name: str) -> Dossier:
        return Dossier(self.store.folder / REGISTER_SUBFOLDER / "pins" / name)

    def _pin_files(self, document: Document) -> Mapping[str, bytes]:
        return self._dossier(self.store.state(), document).files() if self.store.writable else {}


def _figures(run: Run) -> bytes:
    return run.ratings[["list", "player", "rating", "games"]].round(4).to_csv(index=False, lineterminator="\n").encode()
