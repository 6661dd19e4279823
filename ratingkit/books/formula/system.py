"""What shared code is told of a formula book."""

from functools import cache

from ratingkit.books.formula import wording
from ratingkit.books.formula.cells import CellFormulas
from ratingkit.books.formula.columns import TOTALS, headings_of, intermediate_headings
from ratingkit.books.formula.engine import FormulaEngine
from ratingkit.engine import journal
from ratingkit.engine.explanation.cells import SheetLine
from ratingkit.engine.systems import System, Template, Wording
from ratingkit.engine.user_columns import header_of
from ratingkit.expressions.names import without_opponent_prefix
from ratingkit.expressions.program import GAME, UNUSED
from ratingkit.expressions.syntax import folded
from ratingkit.history.vocabulary import BLACK_PLAYER, COLUMNS
from ratingkit.rules import RuleBook
from ratingkit.text.language import msg

_TAKEN_FROM = {
    **dict.fromkeys(("scored", "conceded", "margin"), Template(["score1", "score2"])),
    **dict.fromkeys(("age", "opponent_age"), Template(players=["birth_year"])),
    **dict.fromkeys(("games", "opponent_games"), Template(players=["games"])),
    **dict.fromkeys(("peak", "opponent_peak"), Template(players=["peak"])),
}
"""The columns behind the built-in names."""
_NOT_CARRIED = msg(
    "A list cannot carry assumed games, or the day of a player's last game. "
    "To go on exactly, add results to an approval."
)


def system(book: RuleBook) -> System:
    program, (game, period) = book.program(book.timeline[-1].values), headings_of(book)
    editions = {id(values): values for _, values in book.timeline}
    sheet = cache(lambda edition: CellFormulas(book, editions[edition]))

    def game_cells(line: SheetLine) -> dict[str, str]:
        return (own := sheet(id(line.rules))).cells(own.game, line)

    def period_cells(line: SheetLine) -> dict[str, str]:
        return (own := sheet(id(line.rules))).cells(own.period, line)

    used = [_TAKEN_FROM[name] for name in _TAKEN_FROM if program.uses(name)]
    of_games = [name for own in used for name in own.games]
    of_players = [name for own in used for name in own.players]
    read = []
    for mention in (mention for _, values in book.timeline for mention in book.program(values).mentions):
        own = without_opponent_prefix(folded(mention.node.text)) or mention.node.text
        (of_games if mention.in_game and own == mention.node.text else of_players).append(own)
        read += [own + "1", own + "2", header_of(own, COLUMNS["players"].values(), "players") or own]
    of_games = [name for name in of_games if name not in ("date", "event", BLACK_PLAYER, *of_players)]
    return System(
        FormulaEngine,
        {
            journal.GAME: Wording(wording.game_steps, game, game_cells),
            journal.ROUNDING: Wording(wording.period_steps, [*TOTALS, *period], period_cells),
        },
        sheet=list(dict.fromkeys([*game, *period])),
        intermediate=["gap", BLACK_PLAYER, *intermediate_headings(book)],
        template=Template(list(dict.fromkeys(of_games)), list(dict.fromkeys(of_players))),
        also_reads=read,
        sample="football" if "score1" in of_games or "importance" in of_games else "club",
        forecasts=program.result(GAME, "expected") != UNUSED,
        k_key=next((own.key for own in program.sources if own.section == "values" and folded(own.name) == "k"), None),
        whole_events=book["period"] == "event",
        not_carried=_NOT_CARRIED if program.uses("games", "opponent_games", "idle", "opponent_idle") else None,
    )
