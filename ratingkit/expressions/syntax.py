"""The tokenizer and parser of formulas. `docs/books/formula.md` describes the language."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from ratingkit.errors import InputError
from ratingkit.expressions.functions import FUNCTIONS, VARIADIC, Function, function_name
from ratingkit.history.cells import truncate
from ratingkit.text.language import Message, msg

MAX_LINE_LENGTH = 2000
MAX_DEPTH = 40
WORD = r"[^\W\d]\w*"
COMPARISONS = ("=", "<>", "<", "<=", ">", ">=")
_VARIADIC_IN_SPREADSHEETS = ("SUM", "MEAN")
"""Here these take one argument, but whoever writes SUM(1,2) may mean two."""
_OPERATOR_SYNONYMS = {"−": "-", "–": "-", "×": "*", "·": "*", "÷": "/", "≤": "<=", "≥": ">=", "≠": "<>"}
_TEXT = r""""(?:[^"]|"")*"|'(?:[^']|'')*'|«[^»]*»|“[^”]*”"""
_COLUMN = r"\[[^\[\]]+\]"
_TOKEN = (
    r"(?P<number>(?:[0-9]+(?:{point}[0-9]+|\.)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)"
    rf"|(?P<name>{WORD})|(?P<text>{_TEXT})|(?P<column>{_COLUMN})|(?P<sign><>|<=|>=|\S)"
)


class FormulaError(InputError):
    """An error in one line or value of a book. `line` is its name, so that a page can show the error beside it."""

    def __init__(self, line: str, problem: Message) -> None:
        super().__init__(problem)
        self.line = line
        self.args = (line, problem)


class Node(NamedTuple):
    """A token, or a node of the syntax tree. A `chain` has its operators in `text`: a + b − c is one node, "+-"."""

    kind: str
    text: str
    start: int
    end: int
    parts: tuple["Node", ...] = ()


def fold_text(text: str) -> str:
    """Normalise a name or a text for comparison, ignoring letter case and spacing."""
    return " ".join(unicodedata.normalize("NFC", text).casefold().replace("ё", "е").split())


def error_at(line: str, text: str, place: int, problem: Message) -> FormulaError:
    """Return an error that points at a character position in a line."""
    near = msg('at "{text}"', text=truncate(rest[:24])) if (rest := text[place:].strip()) else msg("at the end")
    where = {"line": line, "place": place + 1, "near": near, "problem": problem}
    return FormulaError(line, msg('Line "{line}", character {place}, {near}: {problem}', **where))


@lru_cache(1024)
def parse(line: str, text: str) -> Node:
    """Parse `text` into a syntax tree. `line` is the name of the line, for error messages."""
    if len(text) > MAX_LINE_LENGTH:
        problem = msg("a line can have up to {limit:,} characters. Split it into several.", limit=MAX_LINE_LENGTH)
        raise error_at(line, text, MAX_LINE_LENGTH, problem)
    return _Parser(line, text).parse_line()


def walk(node: Node) -> Iterator[Node]:
    """Yield a node and all its descendants, in source order."""
    yield node
    for part in node.parts:
        yield from walk(part)


def refuse_unclear_powers(line: str, text: str) -> None:
    """Raise an error that asks for brackets in -x^2 and a^b^c, which a spreadsheet reads differently."""
    for node in walk(parse(line, text)):
        if node.kind == "signed" and node.text == "-" and _is_power(node.parts[0]):
            problem = msg("a minus before a power can be read in two ways. Write -(x^2) or (-x)^2.")
            raise error_at(line, text, node.start, problem)
        if _is_power(node) and _is_power(_strip_signs(node.parts[1])):
            problem = msg("a power of a power can be read in two ways. Write (a^b)^c or a^(b^c).")
            raise error_at(line, text, node.start, problem)


def _is_power(node: Node) -> bool:
    return node.kind == "chain" and node.text == "^"


def _strip_signs(node: Node) -> Node:
    return _strip_signs(node.parts[0]) if node.kind == "signed" else node


def _has_spare_argument(function: Function, arguments: Sequence[Node]) -> bool:
    """Return whether a call would still make sense if one of its commas were a decimal comma."""
    if len(arguments) == 2 and arguments[1].kind == "number" and arguments[1].text == "0":
        return False  # nobody writes 25,0 for 25
    if len(arguments) == 2 and function.max_arguments == VARIADIC:  # nobody takes the greatest of one expression
        return all(argument.kind == "number" for argument in arguments)
    return len(arguments) > function.min_arguments


class _Parser:
    """A recursive-descent parser, with a method for each level of precedence from the loosest to the tightest."""

    def __init__(self, line: str, text: str) -> None:
        """Split the text into tokens. If it separates arguments by semicolons, a comma can be a decimal point."""
        self.line = line
        self.text = text
        self.depth = 0
        self.separator = ";" if ";" in re.sub(f"{_TEXT}|{_COLUMN}", "", text) else ","
        matches = re.finditer(_TOKEN.format(point="[.,]" if self.separator == ";" else r"\."), text)
        tokens = [
            Node(str(token.lastgroup), _OPERATOR_SYNONYMS.get(token[0], token[0]), *token.span()) for token in matches
        ]
        self.remaining = [Node("end", "", len(text), len(text)), *reversed(tokens)]
        """The unread tokens, as a stack with the next one on top."""
        self.digit_commas = {
            comma.start: (before, after)
            for before, comma, after in zip(tokens, tokens[1:], tokens[2:], strict=False)
            if re.fullmatch("[0-9]+,[0-9]+", text[before.start : after.end])
        }
        """The commas that could be decimal, by position, each with the whole numbers on its two sides."""
        self.in_arguments = False
        """Whether the nearest open bracket is that of a function which takes several arguments."""

    def parse_line(self) -> Node:
        self.accept("=")
        tree = self.parse_comparison()
        if self.remaining[-1].kind != "end":
            raise self.unexpected_token_error(
                msg("a sign such as + or * is missing here, or there is a bracket too many.")
            )
        return tree

    def parse_comparison(self) -> Node:
        left = self.parse_sum()
        if not (operator := self.accept(*COMPARISONS)):
            return left
        right = self.parse_sum()
        if second := self.accept(*COMPARISONS):
            raise self.error(second, msg("compare two things at a time, as in AND(a < b, b < c)."))
        return Node("comparison", operator.text, left.start, right.end, (left, right))

    def parse_sum(self) -> Node:
        return self.parse_chain(self.parse_product, "+", "-")

    def parse_product(self) -> Node:
        return self.parse_chain(self.parse_unary, "*", "/")

    def parse_chain(self, parse_operand: Callable[[], Node], *operators: str) -> Node:
        """Parse operands joined by any of these operators into one `chain` node."""
        parts = [parse_operand()]
        symbols = ""
        while operator := self.accept(*operators):
            parts.append(parse_operand())
            symbols += operator.text
        return Node("chain", symbols, parts[0].start, parts[-1].end, tuple(parts)) if symbols else parts[0]

    def parse_unary(self) -> Node:
        """Parse a leading sign or a power."""
        if self.depth > MAX_DEPTH:
            problem = msg(
                "a line can have up to {limit} brackets inside one another. Split it into several.", limit=MAX_DEPTH
            )
            raise self.error(self.remaining[-1], problem)
        self.depth += 1
        if operator := self.accept("+", "-"):
            operand = self.parse_unary()
            tree = Node("signed", operator.text, operator.start, operand.end, (operand,))
        else:
            tree = self.parse_primary()
            if self.accept("^"):
                exponent = self.parse_unary()
                tree = Node("chain", "^", tree.start, exponent.end, (tree, exponent))
        self.depth -= 1
        return tree

    def parse_primary(self) -> Node:
        """Parse a literal, a name, a column, a call or an expression in brackets."""
        if opening := self.accept("("):
            inner = self.parse_bracketed(in_arguments=False)
            return Node("brackets", "", opening.start, self.expect_closing_bracket().end, (inner,))
        if self.remaining[-1].kind in ("sign", "end"):
            raise self.unexpected_token_error(msg("a number, a name or an opening bracket is missing here."))
        token = self.remaining.pop()
        if token.kind == "number":
            return self.parse_number(token)
        if token.kind != "name":
            quote = token.text[0]
            return token._replace(text=token.text[1:-1].replace(2 * quote, quote))
        return self.parse_call(token) if self.accept("(") else token

    def parse_bracketed(self, in_arguments: bool) -> Node:
        """Parse an expression inside brackets. `in_arguments` says whether a comma there can separate arguments."""
        outer, self.in_arguments = self.in_arguments, in_arguments
        inner = self.parse_comparison()
        self.in_arguments = outer
        return inner

    def parse_call(self, name: Node) -> Node:
        """Parse a call's arguments, and refuse a comma that may be decimal if it gives the call a spare argument."""
        function = FUNCTIONS.get(function_name(name.text))
        takes_several = (
            function is None or function.max_arguments > 1 or function_name(name.text) in _VARIADIC_IN_SPREADSHEETS
        )
        arguments = [self.parse_bracketed(takes_several)]
        while self.accept(self.separator):
            arguments.append(self.parse_bracketed(takes_several))
        if function and _has_spare_argument(function, arguments):
            for argument, _ in pairwise(arguments):
                if argument.end in self.digit_commas:
                    raise self.ambiguous_comma_error(argument.end)
        return Node("call", name.text, name.start, self.expect_closing_bracket().end, tuple(arguments))

    def parse_number(self, token: Node) -> Node:
        """Parse a number token, joining it to the digits after a decimal comma."""
        if token.end in self.digit_commas and not self.in_arguments:
            fraction = self.digit_commas[token.end][1]
            if len(fraction.text) == 3 and len(token.text) <= 3 and int(token.text):
                problem = msg(
                    '"{a},{b}" can be read in two ways. Write {a}{b} or {a}.{b}.', a=token.text, b=fraction.text
                )
                raise self.error(token, problem)
            del self.remaining[-2:]
            token = token._replace(text=f"{token.text}.{fraction.text}", end=fraction.end)
        text = token.text.replace(",", ".")
        if not math.isfinite(float(text)):
            raise self.error(token, msg("this number is too large."))
        return token._replace(text=text)

    def ambiguous_comma_error(self, comma: int) -> FormulaError:
        before, after = self.digit_commas[comma]
        problem = msg(
            'is "{a},{b}" one number or two? For one, write {a}.{b}. For two, put a space after the comma.',
            a=before.text,
            b=after.text,
        )
        return self.error(before, problem)

    def expect_closing_bracket(self) -> Node:
        if bracket := self.accept(")"):
            return bracket
        raise self.unexpected_token_error(msg("a closing bracket, or a sign such as + or *, is missing here."))

    def accept(self, *operators: str) -> Node | None:
        """Consume and return the next token if it is one of these operators or punctuation marks."""
        return (
            self.remaining.pop() if self.remaining[-1].kind == "sign" and self.remaining[-1].text in operators else None
        )

    def unexpected_token_error(self, problem: Message) -> FormulaError:
        """Return the error for the next token, with a more specific message than `problem` where there is one."""
        token = self.remaining[-1]
        if token.kind == "sign" and token.text in "\"'«“[":
            problem = msg("{sign} is not closed.", sign=token.text)
        elif token.kind == "name" and function_name(token.text) in ("AND", "OR"):
            example = FUNCTIONS[function_name(token.text)].example
            problem = msg("{name} goes before its conditions, as in {example}.", name=token.text, example=example)
        elif token.kind == "name" and re.search(rf"[=>]\s*{WORD}\s+$", self.text[: token.start]):
            problem = msg("{problem} If these words are a text, put them in quotes.", problem=problem)
        elif token.text == "," and self.separator == ";":
            problem = msg(
                'this line uses ";" between its parts, so a comma can only stand in a number. Write ";" here.'
            )
        elif token.kind == "sign" and token.text not in (*COMPARISONS, *"+-*/^(),;"):
            problem = msg('"{sign}" has no meaning in a formula.', sign=token.text)
        return self.error(token, problem)

    def error(self, token: Node, problem: Message) -> FormulaError:
        return error_at(self.line, self.text, token.start, problem)
