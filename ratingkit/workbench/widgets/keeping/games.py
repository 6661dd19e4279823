"""Find one game, and correct or void it."""

from collections.abc import Iterator
from functools import partial

import ipywidgets as w
import pandas as pd

from ratingkit.approvals.causes import describe_correction, describe_game
from ratingkit.errors import InputError
from ratingkit.history import History
from ratingkit.register.corrections import GameQuery
from ratingkit.register.listing import MOST_GAMES, games_of, query_for_row
from ratingkit.register.register import Register
from ratingkit.text.language import Message, msg, say
from ratingkit.workbench.widgets.controls import choice, hint, row, show, styled, text
from ratingkit.workbench.widgets.keeping.names import player_box
from ratingkit.workbench.widgets.keeping.section import Section, item, latest, not_kept, titled, words
from ratingkit.workbench.widgets.parts import PagedTable

_TYPED = "typed"


class GamesTab(Section):
    def parts(self, register: Register) -> Iterator[w.Widget]:
        made = latest(range(len(register.corrections)), partial(self._correction, register))
        yield from titled(say("Games corrected or voided"), made)
        given, form = register.store.reading().uncorrected, w.VBox()
        more = hint(say("These are the latest games. Name a player to see earlier ones."))
        boxes = [player_box(label, given) for label in (say("Player"), say("Opponent"))]

        def pick(game: "pd.Series[str]") -> None:
            form.children = [styled(w.VBox(list(self._form(register, given, game))), "card")]

        def find() -> None:
            table.show(games_of(register, [box.value for box in boxes if box.value.strip()]))
            form.children = ()
            show(more, len(table.frame) == MOST_GAMES)

        table = PagedTable(pick if register.writable else None, 8)
        for box in boxes:
            box.observe(lambda _: self.notice.guard(find), "value")
        find()
        advice = hint(say("Click a game to correct or void it.")) if register.writable else not_kept(register)
        yield from (row(*boxes), advice, form, table, more)

    def _form(self, register: Register, given: History, game: "pd.Series[str]") -> Iterator[w.Widget]:
        sought = query_for_row(given, int(str(game.name)))
        first, second = sought.names
        results = {
            "": "—",
            "1-0": say("1-0: {player} won", player=first),
            "½-½": say("½-½: a draw"),
            "0-1": say("0-1: {player} won", player=second),
            "+-": say("+-: {player} did not come", player=second),
            "-+": say("-+: {player} did not come", player=first),
            "--": say("--: neither came"),
            _TYPED: say("another score"),
        }
        result, score = choice(say("The right result"), results), text(say("The score"), placeholder="7:5")
        reason = styled(text(say("Reason"), placeholder=say("for example, the appeal's number")), "wide")
        show(score, False)
        result.observe(lambda _: show(score, result.value == _TYPED), "value")

        def correct() -> Message:
            if not (right := score.value.strip() if result.value == _TYPED else result.value):
                raise InputError(msg("Choose the right result first."))
            return _correct(register, sought, right, reason.value)

        yield words(f"{describe_game(sought.when.day, sought.when.event, first, second)}: {game['result']}", "heading")
        yield from (row(result, score), reason)
        yield row(
            self.act(say("Correct the result"), correct, primary=True),
            self.act(say("Void the game"), lambda: _correct(register, sought, None, reason.value)),
        )

    def _correction(self, register: Register, position: int) -> w.Widget:
        correction = register.corrections[position]
        told = describe_correction(correction.told)
        if correction.withdrawn:
            again = self.act(say("Bring back"), partial(register.withdraw, position, withdrawn=False))
            return item(say("Undone: {correction}", correction=told), again)
        if position not in register.store.reading().located:
            return item(say("Set aside by another version of its file: {correction}", correction=told))
        return item(told, self.act(say("Undo"), partial(register.withdraw, position)))


def _correct(register: Register, game: GameQuery, result: str | None, reason: str) -> Message:
    day, event, of_round = game.when
    register.correct(*game.names, day, result=result, reason=reason, round=of_round, event=event, number=game.number)
    return msg("Saved. The list counts it already, and the next approval will record it.")
