"""Find one game, and correct or void it."""

from collections.abc import Iterator
from functools import partial

from ratingkit.approvals.causes import describe_correction, describe_game
from ratingkit.errors import InputError
from ratingkit.register.corrections import GameQuery
from ratingkit.register.listing import MOST_GAMES, games_of, query_for_row
from ratingkit.register.register import Register
from ratingkit.text.language import Message, msg, say
from ratingkit.workbench.widgets.club import ClubPanel
from ratingkit.workbench.widgets.controls import choice, latest, text
from ratingkit.workbench.widgets.elements import Content, Element
from ratingkit.workbench.widgets.keeping.names import player_box
from ratingkit.workbench.widgets.layout import box, button, column, hint, item, row, titled, words
from ratingkit.workbench.widgets.parts import Row, table

_TYPED = "typed"


def games_tab(panel: ClubPanel) -> Iterator[Content]:
    """Describe the corrections that were made, and the games, of which one can be picked."""
    register, screen = panel.register, panel.screen.under("games")
    given = register.store.reading().uncorrected
    made = latest(screen, range(len(register.corrections)), partial(_correction, register))
    yield titled(say("Games corrected or cancelled"), made)
    boxes = player_box(screen, "player", say("Player"), given), player_box(screen, "opponent", say("Opponent"), given)
    yield row(boxes), hint(say("Click a game to correct or cancel it."))
    names = [name.value for name in boxes if name.value]
    games = panel.cached(("games", register.history, names), lambda: games_of(register, names))

    def pick(game: Row) -> None:
        screen.set("picked", (query_for_row(given, int(game["index"])), game["result"]))

    picked = screen.get("picked", None)
    yield column(box("card", _form(panel, *picked)) if picked else None), table(games, 8, pick)
    yield hint(
        say("These are the latest games. Type a player's name to see earlier ones.") if len(games) == MOST_GAMES else ""
    )


def _form(panel: ClubPanel, game: GameQuery, shown_result: str) -> Iterator[Content]:
    first, second = game.names
    described = describe_game(game.when.day, game.when.event, first, second)
    typed = panel.draft.under("correction").under(game)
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
    result = choice(typed, "result", say("The right result"), results)
    score = text(typed, "score", say("The score"), placeholder="7:5")
    reason = text(typed, "reason", say("Reason"), placeholder=say("for example, the appeal's number"))

    def save(right: str | None) -> Message:
        day, event, of_round = game.when
        where = {"round": of_round, "event": event}
        panel.register.correct(first, second, day, result=right, reason=reason.value, number=game.number, **where)
        typed.clear()
        panel.screen.under("games").forget("picked")
        return msg("Saved. The list already counts it, and the next approval will record it.")

    def correct() -> Message:
        if not (right := score.value if result.value == _TYPED else result.value):
            raise InputError(msg("Choose the right result first."))
        return save(right)

    yield words(f"{described}: {shown_result}", "heading")
    yield row(result, score if result.value == _TYPED else None), reason
    yield row(button(say("Correct the result"), correct, "main"), button(say("Cancel the game"), partial(save, None)))


def _correction(register: Register, position: int) -> Element:
    correction = register.corrections[position]
    told = describe_correction(correction.told)
    if correction.withdrawn:
        again = button(say("Bring back"), partial(register.withdraw, position, withdrawn=False))
        return item(say("Undone: {correction}", correction=told), again)
    if position not in register.store.reading().located:
        return item(say("Not used, since the file has a new version: {correction}", correction=told))
    return item(told, button(say("Undo"), partial(register.withdraw, position)))
