"""Checks a book's lines, and compiles them into the steps of a `Program`."""

from collections.abc import Iterator
from functools import lru_cache, reduce
from typing import NamedTuple

from ratingkit.errors import InputError, suggestion
from ratingkit.expressions import names
from ratingkit.expressions.functions import FUNCTIONS, function_hint, function_name
from ratingkit.expressions.names import BUILT_IN, OF_A_GAME, OF_A_PERIOD, TRUTHS, canonical
from ratingkit.expressions.program import (
    ADJUSTMENT,
    GAME,
    PERIOD,
    RESULTS,
    Mention,
    Program,
    ProgramLine,
    Source,
    Step,
    column_behind,
    needed,
)
from ratingkit.expressions.syntax import FormulaError, Node, error_at, folded, parse
from ratingkit.formulas import SIGMA, TABLES
from ratingkit.revisions import FIRST_REVISION
from ratingkit.text.language import Message, msg

MOST_TEXT = 20_000
_SCALES = {"LOGISTIC": 400.0, "NORMAL": SIGMA}


class _Operand(NamedTuple):
    """The steps that give something as a number and as a text. A cell can be read as either."""

    number: int | None = None
    text: int | None = None


class _Context(NamedTuple):
    """Where in a line a part stands. `conditions` are those of the branches that lead to it."""

    in_game: bool
    optional: bool = False
    summed: bool = False
    unknown: int | None = None
    conditions: tuple[int, ...] = ()
    equated: tuple[Node, ...] = ()


@lru_cache(256)
def compile_program(sources: tuple[Source, ...], revision: int) -> Program:
    """The steps of these values, tables and lines, or the first mistake in them."""
    if sum(len(source.text) for source in sources) > MOST_TEXT:
        raise InputError(msg("The lines of a book can have up to {limit:,} characters in all.", limit=MOST_TEXT))
    return _Compiler(sources, revision).program()


def compile_adjustment(name: str, formula: str, revision: int) -> Program:
    """The one line of a rule that runs at the end of a month or year. All its names are columns."""
    return compile_program((Source(name, name, ADJUSTMENT, formula),), revision)


class _Compiler:
    def __init__(self, sources: tuple[Source, ...], revision: int) -> None:
        self.sources, self.revision = sources, revision
        self.steps: dict[Step, int] = {}
        self.given = {canonical(own.name): own for own in sources if own.section in ("values", "tables")}
        self.above: dict[tuple[str, str], tuple[Source, _Operand]] = {}
        self.mentions: list[Mention] = []
        self.used: set[Source] = set()
        self.dated: set[str] = set()
        self.figures: list[tuple[Node, _Operand]] = []

    def program(self) -> Program:
        written, needs = [], []
        for section in (GAME, PERIOD, ADJUSTMENT):
            for source in (own for own in self.sources if own.section == section):
                self.source = source
                name, tree = canonical(self.source.name), parse(self.source.name, self.source.text)
                scope, self.figures = _Context(in_game=section == GAME), []
                is_number = (section, name) in RESULTS or section == ADJUSTMENT
                reading = _Operand(self.number(tree, scope)) if is_number else self.read(tree, scope)
                self.above[section, name] = self.source, reading
                # As a text, a cell can only be blank: whether it is a number matters where it is used as one.
                written.append((self.source, next(at for at in reversed(reading) if at is not None), self.figures))
        if (PERIOD, "new_rating") in self.above:  # what a period adds is counted from the rating
            needs.append(self.step("built-in", what="rating"))
        steps = tuple(self.steps)
        live = needed(steps, [*needs, *(step for _, step, _ in written)])
        lines = [ProgramLine(source, step, tuple(_chosen(figures, set(live)))) for source, step, figures in written]
        self.used.update(self.above[result][0] for result in RESULTS if result in self.above)
        unused = tuple(own for own in self.sources if own not in self.used)
        return Program(
            self.sources, steps, live, tuple(lines), tuple(self.mentions), unused, self.revision, frozenset(self.dated)
        )

    def step(self, operation: str, *operands: int, what: str | float = "", is_text: bool = False) -> int:
        return self.steps.setdefault(Step(operation, operands, what, is_text), len(self.steps))

    def constant(self, number: float) -> int:
        return self.step("constant", what=float(number))

    def fault(self, node: Node, problem: Message) -> FormulaError:
        return error_at(self.source.name, self.source.text, node.start, problem)

    def number(self, node: Node, scope: _Context) -> int:
        if (step := self.read(node, scope).number) is None:
            raise self.fault(node, msg("this is a text, and a number is needed here."))
        return step

    def read(self, node: Node, scope: _Context) -> _Operand:
        match node.kind:
            case "number":
                return _Operand(self.constant(float(node.text)))
            case "text":
                return _Operand(text=self.step("constant", what=node.text, is_text=True))
            case "brackets":
                return self.read(node.parts[0], scope)
            case "signed":
                operand = self.number(node.parts[0], scope)
                return _Operand(self.step("negative", operand) if node.text == "-" else operand)
            case "chain":
                step = self.number(node.parts[0], scope)
                for sign, part in zip(node.text, node.parts[1:], strict=True):
                    step = self.step(sign, step, self.number(part, scope))
                return _Operand(step)
            case "comparison":
                return _Operand(self.comparison(node, scope))
            case "call":
                return self.call(node, scope)
        return self.shown(node, scope, self.name(node, scope) if node.kind == "name" else self.column(node, scope))

    def shown(self, node: Node, scope: _Context, reading: _Operand) -> _Operand:
        if not scope.summed and scope.unknown is None:
            self.figures.append((node, reading))
        return reading

    def comparison(self, node: Node, scope: _Context) -> int:
        """Two cells are equal as texts, which for numbers comes to the same. They are ordered as numbers."""
        equates = node.text in ("=", "<>")
        scope = scope._replace(equated=node.parts if equates else ())
        left, right = self.alike(*(self.read(part, scope) for part in node.parts))
        if left.text is not None and right.text is not None and self.revision > FIRST_REVISION:
            first_text = self.as_date(node.parts[0], left.text, right.text, equates)
            second_text = self.as_date(node.parts[1], right.text, left.text, equates)
            left, right = left._replace(text=first_text), right._replace(text=second_text)
        readings = [(left.number, right.number), (left.text, right.text)]
        for first, second in reversed(readings) if equates else readings:
            if first is not None and second is not None:
                return self.step(node.text, first, second)
        raise self.fault(node, msg("a text cannot be compared with a number."))

    def as_date(self, node: Node, step: int, other: int, equates: bool) -> int:
        """A text in quotes is a date if it meets the game's date, or if it is ordered and is written as one."""
        steps = tuple(self.steps)
        text, column = str(steps[step].what), column_behind(steps, other)
        if steps[step].operation != "constant" or (equates and not names.is_date_column(column)):
            return step
        day = names.iso_date(text) if not text.isdigit() else None
        if day is None and (names.is_date_column(column) or names.looks_like_date(text)):
            raise self.fault(node, msg('"{text}" is not a date. Write it as 2026-03-14.', text=text))
        if day is None:
            return step
        self.dated.add(column)
        return self.step("constant", what=day, is_text=True)

    def alike(self, first: _Operand, second: _Operand) -> tuple[_Operand, _Operand]:
        """A text in quotes that meets a column is spelt as the column's cells are: a round "Финал" is "final"."""
        if first.text is None or second.text is None:
            return first, second
        steps = tuple(self.steps)

        def respelt(own: int, other: int) -> int:
            if steps[own].operation != "constant":
                return own
            text = names.as_read(str(steps[own].what), column_behind(steps, other), self.revision)
            return self.step("constant", what=text, is_text=True)

        return (
            first._replace(text=respelt(first.text, second.text)),
            second._replace(text=respelt(second.text, first.text)),
        )

    def name(self, node: Node, scope: _Context) -> _Operand:
        name, section = canonical(node.text), self.source.section
        if name in TRUTHS:
            return _Operand(self.constant(TRUTHS[name]))
        if name == "x" and scope.unknown is not None:
            return _Operand(scope.unknown)
        if section == ADJUSTMENT:
            return self.column(node, scope)
        for own in (GAME, PERIOD) if scope.in_game else (PERIOD,):
            if (own, name) in self.above:
                source, reading = self.above[own, name]
                self.used.add(source)
                return reading
        if not scope.in_game and (name in OF_A_GAME or (GAME, name) in self.above):
            raise self.fault(node, of_one_game(node.text))
        if section == GAME and name in OF_A_PERIOD:
            raise self.fault(node, msg("{name} can only be used in the lines of a period.", name=node.text))
        if name in BUILT_IN:
            return self.built_in(name, scope)
        if name not in self.given:
            return self.column(node, scope)
        if self.given[name].section == "tables":
            raise self.fault(node, msg("{name} is a table. Use it as in LOOKUP(rating, {name}).", name=node.text))
        self.used.add(self.given[name])
        return _Operand(self.step("value", what=self.given[name].key))

    def built_in(self, name: str, scope: _Context) -> _Operand:
        if name == "gap":
            return _Operand(self.step("-", self.step("built-in", what="own"), self.step("built-in", what="opponent")))
        return _Operand(self.excused(self.step("value" if name == "passes" else "built-in", what=name), scope))

    def column(self, node: Node, scope: _Context) -> _Operand:
        self.mentions.append(Mention(self.source, node, scope.optional, scope.in_game, node in scope.equated))
        number, text = (self.step("column", what=folded(node.text), is_text=is_text) for is_text in (False, True))
        return _Operand(self.excused(number, scope), self.excused(text, scope, is_text=True))

    def excused(self, step: int, scope: _Context, is_text: bool = False) -> int:
        """A spreadsheet takes an empty cell for 0, so it has to be told where one may be blank."""
        return self.step("may be blank", step, is_text=is_text) if scope.optional else step

    def call(self, node: Node, scope: _Context) -> _Operand:
        name = function_name(node.text)
        if name not in FUNCTIONS:
            hint = function_hint(node.text)
            raise self.fault(node, msg("there is no function {name}. {hint}", name=node.text, hint=hint))
        if not FUNCTIONS[name].fewest <= len(node.parts) <= FUNCTIONS[name].most:
            problem = msg(
                "{name} has too many or too few arguments. Write it as in {example}.",
                name=node.text,
                example=FUNCTIONS[name].example,
            )
            raise self.fault(node, problem)
        if name in ("IF", "IFBLANK"):
            return self.choice(name, node, scope)
        if name == "LOOKUP":
            return self.shown(node, scope, _Operand(self.excused(self.lookup(*node.parts, scope=scope), scope)))
        if name in ("SUM", "MEAN", "SOLVE"):
            if self.source.section != PERIOD:
                raise self.fault(node, msg("{name} can only be used in the lines of a period.", name=node.text))
            step = self.solve(node, scope) if name == "SOLVE" else self.total(name, node.parts[0], scope)
            return self.shown(node, scope, _Operand(self.excused(step, scope)))
        return _Operand(self.function(name, [self.number(part, scope) for part in node.parts]))

    def function(self, name: str, operands: list[int]) -> int:
        zero, one = self.constant(0), self.constant(1)
        match name:
            case "AND":
                return reduce(lambda rest, own: self.step("IF", own, rest, zero), reversed(operands), one)
            case "OR":
                return reduce(lambda rest, own: self.step("IF", own, one, rest), reversed(operands), zero)
            case "NOT":
                return self.step("=", operands[0], zero)
            case "MIN" | "MAX":
                return reduce(lambda so_far, own: self.step(name, so_far, own), operands)
            case "CLAMP":
                return self.step("MIN", self.step("MAX", *operands[:2]), operands[2])
            case "LOGISTIC" | "NORMAL" if len(operands) == 1:
                return self.step(name, *operands, self.constant(_SCALES[name]))
            case "ROUND" | "TRUNC" if len(operands) == 2:
                return self.step(f"{name} to digits", *operands)
            case "ROUNDUP" if len(operands) == 1:
                return self.step(name, *operands, zero)
            case "ROUNDDOWN":
                return self.function("TRUNC", operands)
            case "POWER":
                return self.step("^", *operands)
            case "SIGN":
                return self.step("-", self.step(">", *operands, zero), self.step("<", *operands, zero))
            case "MOD":
                times = self.step("INT", self.step("/", *operands))
                return self.step("-", operands[0], self.step("*", operands[1], times))
        return self.step(name, *operands)

    def choice(self, name: str, node: Node, scope: _Context) -> _Operand:
        if name == "IF":
            condition = [self.number(node.parts[0], scope)]
            ways = condition[0], self.function("NOT", condition)
            scopes = [scope._replace(conditions=(*scope.conditions, way)) for way in ways]
        else:
            condition, scopes = [], [scope._replace(optional=True)] * 2
        first, second = self.alike(*map(self.read, node.parts[-2:], scopes))
        number, text = (
            None if one is None or other is None else self.step(name, *condition, one, other, is_text=is_text)
            for one, other, is_text in zip(first, second, (False, True), strict=True)
        )
        if number is None and text is None:
            raise self.fault(node, msg("one way gives a text and the other a number. Make them alike."))
        return _Operand(number, text)

    def lookup(self, sought: Node, table: Node, *, scope: _Context) -> int:
        if table.kind == "text" and folded(table.text) in TABLES:
            return self.step("percent", self.number(sought, scope), what=folded(table.text))
        source = self.given.get(canonical(table.text)) if table.kind in ("name", "text") else None
        if source is None or source.section != "tables":
            hint = suggestion(table.text, [*(own.name for own in self.sources if own.section == "tables"), *TABLES])
            problem = msg("a table's name is needed here, in quotes if it is a printed one. {hint}", hint=hint)
            raise self.fault(table, problem)
        self.used.add(source)
        if source.text != "row":
            return self.step(source.text, self.number(sought, scope), what=source.key)
        reading = self.read(sought, scope)
        return self.step("row", next(at for at in reversed(reading) if at is not None), what=source.key)

    def total(self, name: str, term: Node, scope: _Context) -> int:
        total = self.step("SUM", self.number(term, scope._replace(in_game=True, summed=True)))
        return total if name == "SUM" else self.step("/", total, self.step("built-in", what="played"))

    def solve(self, node: Node, scope: _Context) -> int:
        """All that depends on x lies between its step and that of SOLVE, which works those steps again and again."""
        if scope.summed or scope.unknown is not None:
            raise self.fault(node, msg("{name} cannot stand inside this function. Give it a line.", name=node.text))
        low, high = (self.number(part, scope) for part in node.parts[1:])
        wanted, near = self.function("AND", list(scope.conditions)), self.step("built-in", what="rating")
        unknown = self.step("x", what=len(self.steps))
        expression = self.number(node.parts[0], scope._replace(unknown=unknown))
        if unknown not in needed(tuple(self.steps), [expression]):
            raise self.fault(node.parts[0], msg("this expression has no x to solve for."))
        return self.step("SOLVE", expression, unknown, low, high, near, wanted)


def of_one_game(name: str) -> Message:
    return msg("{name} belongs to one game. In a period, write SUM({name}) or MEAN({name}).", name=name)


def _chosen(figures: list[tuple[Node, _Operand]], live: set[int]) -> Iterator[tuple[Node, int]]:
    for node, reading in figures:
        yield from [(node, step) for step in reading if step in live][:1]
