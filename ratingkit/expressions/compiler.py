"""The compiler, which checks a book's lines and turns them into the steps of a `Program`."""

from collections.abc import Iterator
from functools import lru_cache, reduce
from typing import NamedTuple

from ratingkit.errors import InputError, suggestion
from ratingkit.expressions import names
from ratingkit.expressions.functions import FUNCTIONS, function_hint, function_name
from ratingkit.expressions.names import BOOLEANS, BUILT_IN, GAME_NAMES, PERIOD_NAMES, canonical
from ratingkit.expressions.program import (
    ADJUSTMENT,
    GAME,
    PERIOD,
    RESULTS,
    ColumnReference,
    Declaration,
    Program,
    ProgramLine,
    Step,
    dependencies,
    source_column,
)
from ratingkit.expressions.syntax import FormulaError, Node, error_at, fold_text, parse
from ratingkit.formulas import SIGMA, TABLES
from ratingkit.revisions import FIRST_REVISION
from ratingkit.text.language import Message, msg

MAX_PROGRAM_LENGTH = 20_000
_DEFAULT_SCALES = {"LOGISTIC": 400.0, "NORMAL": SIGMA}


class _Operand(NamedTuple):
    """A compiled expression: its step as a number and its step as a text. A cell can be read as either."""

    number: int | None = None
    text: int | None = None

    @property
    def text_or_number(self) -> int:
        """The step of the text if there is one, and else that of the number."""
        return next(step for step in reversed(self) if step is not None)


class _Context(NamedTuple):
    """The context of a subexpression. `conditions` are the steps that guard the branches leading to it."""

    in_game: bool
    optional: bool = False
    summed: bool = False
    unknown: int | None = None
    conditions: tuple[int, ...] = ()
    equated: tuple[Node, ...] = ()


@lru_cache(256)
def compile_program(sources: tuple[Declaration, ...], revision: int) -> Program:
    """Compile these values, tables and lines, or raise an error for the first mistake in them."""
    if sum(len(source.text) for source in sources) > MAX_PROGRAM_LENGTH:
        raise InputError(
            msg("All the formulas together can have up to {limit:,} characters.", limit=MAX_PROGRAM_LENGTH)
        )
    return _Compiler(sources, revision).compile()


def compile_adjustment(name: str, formula: str, revision: int) -> Program:
    """Compile the one line of a rule that runs at the end of a month or year. All its names are columns."""
    return compile_program((Declaration(name, name, ADJUSTMENT, formula),), revision)


class _Compiler:
    """A single-use compiler. The `compile_*` methods take syntax nodes, and the `emit*` methods add steps."""

    def __init__(self, sources: tuple[Declaration, ...], revision: int) -> None:
        self.sources = sources
        self.revision = revision
        self.steps: dict[Step, int] = {}
        self.declarations = {
            canonical(source.name): source for source in sources if source.section in ("values", "tables")
        }
        self.compiled_lines: dict[tuple[str, str], tuple[Declaration, _Operand]] = {}
        self.column_references: list[ColumnReference] = []
        self.used: set[Declaration] = set()
        self.date_columns: set[str] = set()
        self.figures: list[tuple[Node, _Operand]] = []

    def compile(self) -> Program:
        """Compile every line, section by section, and note which steps are needed and which declarations are not."""
        outputs, implicit = [], []
        for section in (GAME, PERIOD, ADJUSTMENT):
            for source in (line for line in self.sources if line.section == section):
                self.source = source
                name = canonical(source.name)
                tree = parse(source.name, source.text)
                context = _Context(in_game=section == GAME)
                self.figures = []
                is_number = (section, name) in RESULTS or section == ADJUSTMENT
                operand = (
                    _Operand(self.compile_number(tree, context)) if is_number else self.compile_node(tree, context)
                )
                self.compiled_lines[section, name] = self.source, operand
                # As a text, a cell can only be blank: whether it is a number matters where it is used as one.
                outputs.append((self.source, operand.text_or_number, self.figures))
        if (PERIOD, "new_rating") in self.compiled_lines:  # what a period adds is counted from the rating
            implicit.append(self.emit("built-in", what="rating"))
        steps = tuple(self.steps)
        live = dependencies(steps, [*implicit, *(step for _, step, _ in outputs)])
        lines = [
            ProgramLine(source, step, tuple(_live_figures(figures, set(live)))) for source, step, figures in outputs
        ]
        self.used.update(self.compiled_lines[result][0] for result in RESULTS if result in self.compiled_lines)
        unused = tuple(source for source in self.sources if source not in self.used)
        return Program(
            self.sources,
            steps,
            live,
            tuple(lines),
            tuple(self.column_references),
            unused,
            self.revision,
            frozenset(self.date_columns),
        )

    def emit(self, operation: str, *operands: int, what: str | float = "", is_text: bool = False) -> int:
        """Add a step unless an identical one exists, and return its index."""
        return self.steps.setdefault(Step(operation, operands, what, is_text), len(self.steps))

    def emit_constant(self, number: float) -> int:
        return self.emit("constant", what=float(number))

    def error(self, node: Node, problem: Message) -> FormulaError:
        return error_at(self.source.name, self.source.text, node.start, problem)

    def compile_number(self, node: Node, context: _Context) -> int:
        """Compile an expression that has to be a number, and return its step."""
        if (step := self.compile_node(node, context).number) is None:
            raise self.error(node, msg("this is a text, and a number is needed here."))
        return step

    def compile_node(self, node: Node, context: _Context) -> _Operand:
        """Emit the steps of an expression, and return those that hold its value as a number or as a text."""
        match node.kind:
            case "number":
                return _Operand(self.emit_constant(float(node.text)))
            case "text":
                return _Operand(text=self.emit("constant", what=node.text, is_text=True))
            case "brackets":
                return self.compile_node(node.parts[0], context)
            case "signed":
                operand = self.compile_number(node.parts[0], context)
                return _Operand(self.emit("negative", operand) if node.text == "-" else operand)
            case "chain":
                step = self.compile_number(node.parts[0], context)
                for operator, part in zip(node.text, node.parts[1:], strict=True):
                    step = self.emit(operator, step, self.compile_number(part, context))
                return _Operand(step)
            case "comparison":
                return _Operand(self.compile_comparison(node, context))
            case "call":
                return self.compile_call(node, context)
        reference = self.resolve_name(node, context) if node.kind == "name" else self.emit_column(node, context)
        return self.record_figure(node, context, reference)

    def record_figure(self, node: Node, context: _Context, operand: _Operand) -> _Operand:
        """Record a node whose value an explanation shows, unless it is inside SUM, MEAN or SOLVE. Return `operand`."""
        if not context.summed and context.unknown is None:
            self.figures.append((node, operand))
        return operand

    def compile_comparison(self, node: Node, context: _Context) -> int:
        """Compile a comparison.

        Cells are tested for equality as texts, which for numbers comes to the same, and ordered as numbers.
        """
        is_equality = node.text in ("=", "<>")
        context = context._replace(equated=node.parts if is_equality else ())
        left, right = self.normalise_literals(*(self.compile_node(part, context) for part in node.parts))
        if left.text is not None and right.text is not None and self.revision > FIRST_REVISION:
            first_text = self.coerce_date(node.parts[0], left.text, right.text, is_equality)
            second_text = self.coerce_date(node.parts[1], right.text, left.text, is_equality)
            left, right = left._replace(text=first_text), right._replace(text=second_text)
        candidates = [(left.number, right.number), (left.text, right.text)]
        for first, second in reversed(candidates) if is_equality else candidates:
            if first is not None and second is not None:
                return self.emit(node.text, first, second)
        raise self.error(node, msg("a text cannot be compared with a number."))

    def coerce_date(self, node: Node, step: int, other: int, is_equality: bool) -> int:
        """Make a text literal a date if it is compared with the game's date, or is ordered and written as one."""
        steps = tuple(self.steps)
        text = str(steps[step].what)
        column = source_column(steps, other)
        if steps[step].operation != "constant" or (is_equality and not names.is_date_column(column)):
            return step
        day = names.iso_date(text) if not text.isdigit() else None
        if day is None and (names.is_date_column(column) or names.looks_like_date(text)):
            raise self.error(
                node,
                msg(
                    '"{text}" is not a date. Check the day and the month. A date looks like 14.03.2026 or 2026-03-14.',
                    text=text,
                ),
            )
        if day is None:
            return step
        self.date_columns.add(column)
        return self.emit("constant", what=day, is_text=True)

    def normalise_literals(self, first: _Operand, second: _Operand) -> tuple[_Operand, _Operand]:
        """Spell a text literal as the cells of the column that it meets are: a round "Финал" becomes "final"."""
        if first.text is None or second.text is None:
            return first, second
        steps = tuple(self.steps)

        def normalise(step: int, other: int) -> int:
            if steps[step].operation != "constant":
                return step
            text = names.normalise_cell(str(steps[step].what), source_column(steps, other), self.revision)
            return self.emit("constant", what=text, is_text=True)

        return (
            first._replace(text=normalise(first.text, second.text)),
            second._replace(text=normalise(second.text, first.text)),
        )

    def resolve_name(self, node: Node, context: _Context) -> _Operand:
        """Resolve a name as a truth value, the unknown x, an earlier line, a built-in, a value, or else a column."""
        name, section = canonical(node.text), self.source.section
        if name in BOOLEANS:
            return _Operand(self.emit_constant(BOOLEANS[name]))
        if name == "x" and context.unknown is not None:
            return _Operand(context.unknown)
        if section == ADJUSTMENT:
            return self.emit_column(node, context)
        for visible in (GAME, PERIOD) if context.in_game else (PERIOD,):
            if (visible, name) in self.compiled_lines:
                source, operand = self.compiled_lines[visible, name]
                self.used.add(source)
                return operand
        if not context.in_game and (name in GAME_NAMES or (GAME, name) in self.compiled_lines):
            raise self.error(node, per_game_name_message(node.text))
        if section == GAME and name in PERIOD_NAMES:
            raise self.error(
                node,
                msg(
                    "{name} can be used only in a line for the whole period, not in one for each game.", name=node.text
                ),
            )
        if name in BUILT_IN:
            return self.emit_built_in(name, context)
        if name not in self.declarations:
            return self.emit_column(node, context)
        return self.emit_value(node, self.declarations[name])

    def emit_value(self, node: Node, declaration: Declaration) -> _Operand:
        """Emit a reference to one of the book's values. A table cannot be used as one."""
        if declaration.section == "tables":
            raise self.error(node, msg("{name} is a table. Use it as in LOOKUP(rating, {name}).", name=node.text))
        self.used.add(declaration)
        return _Operand(self.emit("value", what=declaration.key))

    def emit_built_in(self, name: str, context: _Context) -> _Operand:
        if name == "gap":
            return _Operand(
                self.emit("-", self.emit("built-in", what="side_rating"), self.emit("built-in", what="opponent"))
            )
        return _Operand(self.mark_optional(self.emit("value" if name == "passes" else "built-in", what=name), context))

    def emit_column(self, node: Node, context: _Context) -> _Operand:
        self.column_references.append(
            ColumnReference(self.source, node, context.optional, context.in_game, node in context.equated)
        )
        number, text = (self.emit("column", what=fold_text(node.text), is_text=is_text) for is_text in (False, True))
        return _Operand(self.mark_optional(number, context), self.mark_optional(text, context, is_text=True))

    def mark_optional(self, step: int, context: _Context, is_text: bool = False) -> int:
        """Mark a step that may be blank. A spreadsheet has to be told, since it takes an empty cell for 0."""
        return self.emit("may be blank", step, is_text=is_text) if context.optional else step

    def compile_call(self, node: Node, context: _Context) -> _Operand:
        """Check a function's name and its number of arguments, and emit the steps of the call."""
        name = function_name(node.text)
        if name not in FUNCTIONS:
            hint = function_hint(node.text)
            raise self.error(node, msg("there is no function {name}. {hint}", name=node.text, hint=hint))
        if not FUNCTIONS[name].min_arguments <= len(node.parts) <= FUNCTIONS[name].max_arguments:
            problem = msg(
                "{name} has too many or too few arguments. Write it as in {example}.",
                name=node.text,
                example=FUNCTIONS[name].example,
            )
            raise self.error(node, problem)
        if name in ("IF", "IFBLANK"):
            return self.compile_conditional(name, node, context)
        if name == "LOOKUP":
            step = self.compile_lookup(*node.parts, context=context)
            return self.record_figure(node, context, _Operand(self.mark_optional(step, context)))
        if name in ("SUM", "MEAN", "SOLVE"):
            if self.source.section != PERIOD:
                raise self.error(
                    node,
                    msg(
                        "{name} can be used only in a line for the whole period, not in one for each game.",
                        name=node.text,
                    ),
                )
            step = (
                self.compile_solve(node, context)
                if name == "SOLVE"
                else self.compile_aggregate(name, node.parts[0], context)
            )
            return self.record_figure(node, context, _Operand(self.mark_optional(step, context)))
        return _Operand(self.emit_function(name, [self.compile_number(part, context) for part in node.parts]))

    def emit_function(self, name: str, operands: list[int]) -> int:
        """Emit a call on compiled operands, expanding a function that the machine lacks into simpler operations."""
        zero, one = self.emit_constant(0), self.emit_constant(1)
        match name:
            case "AND":
                return reduce(lambda rest, operand: self.emit("IF", operand, rest, zero), reversed(operands), one)
            case "OR":
                return reduce(lambda rest, operand: self.emit("IF", operand, one, rest), reversed(operands), zero)
            case "NOT":
                return self.emit("=", operands[0], zero)
            case "MIN" | "MAX":
                return reduce(lambda so_far, operand: self.emit(name, so_far, operand), operands)
            case "CLAMP":
                return self.emit("MIN", self.emit("MAX", *operands[:2]), operands[2])
            case "SIGN":
                return self.emit("-", self.emit(">", *operands, zero), self.emit("<", *operands, zero))
            case "MOD":
                quotient = self.emit("INT", self.emit("/", *operands))
                return self.emit("-", operands[0], self.emit("*", operands[1], quotient))
        return self.emit_primitive(name, operands)

    def emit_primitive(self, name: str, operands: list[int]) -> int:
        """Emit a function that is a single operation of the machine, filling in its default arguments."""
        match name:
            case "LOGISTIC" | "NORMAL" if len(operands) == 1:
                return self.emit(name, *operands, self.emit_constant(_DEFAULT_SCALES[name]))
            case "ROUND" | "TRUNC" if len(operands) == 2:
                return self.emit(f"{name} to digits", *operands)
            case "ROUNDUP" if len(operands) == 1:
                return self.emit(name, *operands, self.emit_constant(0))
            case "ROUNDDOWN":
                return self.emit_primitive("TRUNC", operands)
            case "POWER":
                return self.emit("^", *operands)
        return self.emit(name, *operands)

    def compile_conditional(self, name: str, node: Node, context: _Context) -> _Operand:
        """Compile IF or IFBLANK."""
        if name == "IF":
            condition = [self.compile_number(node.parts[0], context)]
            guards = condition[0], self.emit_function("NOT", condition)
            scopes = [context._replace(conditions=(*context.conditions, guard)) for guard in guards]
        else:
            condition, scopes = [], [context._replace(optional=True)] * 2
        first, second = self.normalise_literals(*map(self.compile_node, node.parts[-2:], scopes))
        number, text = (
            None if one is None or other is None else self.emit(name, *condition, one, other, is_text=is_text)
            for one, other, is_text in zip(first, second, (False, True), strict=True)
        )
        if number is None and text is None:
            raise self.error(
                node, msg("one answer is a text and the other is a number. Make both texts, or both numbers.")
            )
        return _Operand(number, text)

    def compile_lookup(self, key: Node, table: Node, *, context: _Context) -> int:
        """Emit a `LOOKUP` in a printed table or in one of the book's, and return its step."""
        if table.kind == "text" and fold_text(table.text) in TABLES:
            return self.emit("percent", self.compile_number(key, context), what=fold_text(table.text))
        source = self.declarations.get(canonical(table.text)) if table.kind in ("name", "text") else None
        if source is None or source.section != "tables":
            hint = suggestion(
                table.text, [*(other.name for other in self.sources if other.section == "tables"), *TABLES]
            )
            problem = msg("a table's name is needed here, in quotes if it is a built-in one. {hint}", hint=hint)
            raise self.error(table, problem)
        self.used.add(source)
        if source.text != "row":
            return self.emit(source.text, self.compile_number(key, context), what=source.key)
        return self.emit("row", self.compile_node(key, context).text_or_number, what=source.key)

    def compile_aggregate(self, name: str, term: Node, context: _Context) -> int:
        """Compile SUM or MEAN over a player's games in the period."""
        total = self.emit("SUM", self.compile_number(term, context._replace(in_game=True, summed=True)))
        return total if name == "SUM" else self.emit("/", total, self.emit("built-in", what="played"))

    def compile_solve(self, node: Node, context: _Context) -> int:
        """Compile SOLVE. Every step that depends on x lies between x and SOLVE, which reruns those steps."""
        if context.summed or context.unknown is not None:
            raise self.error(
                node, msg("{name} cannot stand inside this function. Move it to a line of its own.", name=node.text)
            )
        low, high = (self.compile_number(part, context) for part in node.parts[1:])
        enabled = self.emit_function("AND", list(context.conditions))
        guess = self.emit("built-in", what="rating")
        unknown = self.emit("x", what=len(self.steps))
        expression = self.compile_number(node.parts[0], context._replace(unknown=unknown))
        if unknown not in dependencies(tuple(self.steps), [expression]):
            raise self.error(node.parts[0], msg("this expression has no x to solve for."))
        return self.emit("SOLVE", expression, unknown, low, high, guess, enabled)


def per_game_name_message(name: str) -> Message:
    """Return the message for a per-game name that is used in a period's line."""
    return msg("{name} belongs to one game. In a period, write SUM({name}) or MEAN({name}).", name=name)


def _live_figures(figures: list[tuple[Node, _Operand]], live: set[int]) -> Iterator[tuple[Node, int]]:
    """Yield each node with its first live step, skipping the nodes that have none."""
    for node, operand in figures:
        yield from [(node, step) for step in operand if step in live][:1]
