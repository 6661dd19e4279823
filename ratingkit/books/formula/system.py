"""Describes a formula book to the shared code."""

from functools import cache

from ratingkit.books.formula import wording
from ratingkit.books.formula.cells import CellFormulas
from ratingkit.books.formula.columns import TOTALS, headings_of, intermediate_headings
from ratingkit.books.formula.engine import FormulaEngine
from ratingkit.engine import journal
from ratingkit.engine.explanation.cells import SheetLine
from ratingkit.engine.systems import RemedyKeys, System, Template, Wording
from ratingkit.engine.user_columns import header_of
from ratingkit.expressions.names import without_opponent_prefix
from ratingkit.expressions.program import GAME, UNUSED
from ratingkit.expressions.syntax import fold_text
from ratingkit.history.vocabulary import BLACK_PLAYER, COLUMNS
from ratingkit.rules import RuleBook
from ratingkit.text.language import msg

_SOURCE_COLUMNS = {
    **dict.fromkeys(("scored", "conceded", "margin"), Template(["score1", "score2"])),
    **dict.fromkeys(("age", "opponent_age"), Template(players=["birth_year"])),
    **dict.fromkeys(("games", "opponent_games"), Template(players=["games"])),
    **dict.fromkeys(("peak", "opponent_peak"), Template(players=["peak"])),
}
"""The input columns that each built-in name is computed from."""
_NOT_CARRIED = msg(
    "A rating list does not hold assumed games, or the date of a player's last game. "
    "To carry on exactly, start from an approval's ZIP file instead."
)


def system(book: RuleBook) -> System:
    """Return a formula book's engine and explanations, with the columns that its lines read and produce."""
    program = book.program(book.timeline[-1].values)
    game, period = headings_of(book)
    editions = {id(values): values for _, values in book.timeline}
    formulas_of = cache(lambda edition: CellFormulas(book, editions[edition]))

    def game_cells(line: SheetLine) -> dict[str, str]:
        formulas = formulas_of(id(line.rules))
        return formulas.cells(formulas.game, line)

    def period_cells(line: SheetLine) -> dict[str, str]:
        formulas = formulas_of(id(line.rules))
        return formulas.cells(formulas.period, line)

    templates = [_SOURCE_COLUMNS[name] for name in _SOURCE_COLUMNS if program.uses(name)]
    game_columns = [name for template in templates for name in template.games]
    player_columns = [name for template in templates for name in template.players]
    also_reads = []
    for reference in (reference for _, values in book.timeline for reference in book.program(values).column_references):
        column = without_opponent_prefix(fold_text(reference.node.text)) or reference.node.text
        (game_columns if reference.in_game and column == reference.node.text else player_columns).append(column)
        also_reads += [column + "1", column + "2", header_of(column, COLUMNS["players"].values(), "players") or column]
    game_columns = [
        name for name in game_columns if not header_of(name, ("date", "event", BLACK_PLAYER, *player_columns), "games")
    ]
    value_keys = {fold_text(source.name): source.key for source in program.sources if source.section == "values"}
    return System(
        FormulaEngine,
        {
            journal.GAME: Wording(wording.game_steps, game, game_cells),
            journal.ROUNDING: Wording(wording.period_steps, [*TOTALS, *period], period_cells),
        },
        sheet=list(dict.fromkeys([*game, *period])),
        intermediate=["gap", BLACK_PLAYER, *intermediate_headings(book)],
        template=Template(list(dict.fromkeys(game_columns)), list(dict.fromkeys(player_columns))),
        also_reads=also_reads,
        sample="football" if "score1" in game_columns or "importance" in game_columns else "club",
        forecasts=program.step_of_line(GAME, "expected") != UNUSED,
        k_key=value_keys.get("k"),
        remedy_keys=RemedyKeys(advantage=value_keys.get("advantage", value_keys.get("home"))),
        whole_events=book["period"] == "event",
        not_carried=_NOT_CARRIED if program.uses("games", "opponent_games", "idle", "opponent_idle") else None,
    )
