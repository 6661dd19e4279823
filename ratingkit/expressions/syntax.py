"""A formula's text, read into a tree. `docs/books/formula.md` describes the language."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from ratingkit.errors import InputError
from ratingkit.expressions.functions import ANY_NUMBER, FUNCTIONS, Function, function_name
from ratingkit.history.cells import short
from ratingkit.text.language import Message, msg

LONGEST, DEEPEST = 2000, 40
WORD = r"[^\W\d]\w*"
COMPARISONS = ("=", "<>", "<", "<=", ">", ">=")
_LISTS_IN_SPREADSHEETS = ("SUM", "MEAN")
"""Ours take one argument, but whoever writes SUM(1,2) may mean two."""
_SIGNS = {"−": "-", "–": "-", "×": "*", "·": "*", "÷": "/", "≤": "<=", "≥": ">=", "≠": "<>"}
_TEXT = r""""(?:[^"]|"")*"|'(?:[^']|'')*'|«[^»]*»|“[^”]*”"""
_COLUMN = r"\[[^\[\]]+\]"
_TOKEN = (
    r"(?P<number>(?:[0-9]+(?:{point}[0-9]+|\.)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)"
    rf"|(?P<name>{WORD})|(?P<text>{_TEXT})|(?P<column>{_COLUMN})|(?P<sign><>|<=|>=|\S)"
)


class FormulaError(InputError):
    """A fault in one line or value of a book, which a page can show at the one that has this name."""

    def __init__(self, line: str, problem: Message) -> None:
        super().__init__(problem)
        self.line, self.args = line, (line, problem)


class Node(NamedTuple):
    """A token, or a part of the tree. A `chain` has its signs in `text`: a + b − c is one node, with "+-"."""

    kind: str
    text: str
    start: int
    end: int
    parts: tuple["Node", ...] = ()


def folded(text: str) -> str:
    """A name or a text as it is compared: in any letter case, with any spaces."""
    return " ".join(unicodedata.normalize("NFC", text).casefold().replace("ё", "е").split())


def error_at(line: str, text: str, place: int, problem: Message) -> FormulaError:
    """The error that points at a place in a line."""
    near = msg('at "{text}"', text=short(rest[:24])) if (rest := text[place:].strip()) else msg("at the end")
    where = {"line": line, "place": place + 1, "near": near, "problem": problem}
    return FormulaError(line, msg('Line "{line}", character {place}, {near}: {problem}', **where))


@lru_cache(1024)
def parse(line: str, text: str) -> Node:
    """The tree of the line that has this name and text."""
    if len(text) > LONGEST:
        problem = msg("a line can have up to {limit:,} characters. Split it into several.", limit=LONGEST)
        raise error_at(line, text, LONGEST, problem)
    return _Parser(line, text).whole()


def walk(node: Node) -> Iterator[Node]:
    """A node and all its parts, in the order in which they are written."""
    yield node
    for part in node.parts:
        yield from walk(part)


def refuse_unclear_powers(line: str, text: str) -> None:
    """Ask for brackets in -x^2 and in a^b^c, which a spreadsheet reads otherwise than a formula does."""
    for node in walk(parse(line, text)):
        if node.kind == "signed" and node.text == "-" and _is_power(node.parts[0]):
            problem = msg("a minus before a power can be read in two ways. Write -(x^2) or (-x)^2.")
            raise error_at(line, text, node.start, problem)
        if _is_power(node) and _is_power(_unsigned(node.parts[1])):
            problem = msg("a power of a power can be read in two ways. Write (a^b)^c or a^(b^c).")
            raise error_at(line, text, node.start, problem)


def _is_power(node: Node) -> bool:
    return node.kind == "chain" and node.text == "^"


def _unsigned(node: Node) -> Node:
    return _unsigned(node.parts[0]) if node.kind == "signed" else node


def _has_spare_argument(function: Function, arguments: Sequence[Node]) -> bool:
    """Whether a call would still make sense if one of its commas were decimal."""
    if len(arguments) == 2 and arguments[1].kind == "number" and arguments[1].text == "0":
        return False  # nobody writes 25,0 for 25
    if len(arguments) == 2 and function.most == ANY_NUMBER:  # nobody takes the greatest of one expression
        return all(argument.kind == "number" for argument in arguments)
    return len(arguments) > function.fewest


class _Parser:
    """Each method reads one level of precedence, from the loosest to the tightest."""

    def __init__(self, line: str, text: str) -> None:
        self.line, self.text, self.depth = line, text, 0
        self.separator = ";" if ";" in re.sub(f"{_TEXT}|{_COLUMN}", "", text) else ","
        found = re.finditer(_TOKEN.format(point="[.,]" if self.separator == ";" else r"\."), text)
        tokens = [Node(str(token.lastgroup), _SIGNS.get(token[0], token[0]), *token.span()) for token in found]
        self.ahead = [Node("end", "", len(text), len(text)), *reversed(tokens)]
        self.digit_commas = {
            comma.start: (before, after)
            for before, comma, after in zip(tokens, tokens[1:], tokens[2:], strict=False)
            if re.fullmatch("[0-9]+,[0-9]+", text[before.start : after.end])
        }
        """The commas that could be decimal, by their places, each with the whole numbers on its two sides."""
        self.in_arguments = False
        """Whether the nearest open bracket is that of a function which takes several arguments."""

    def whole(self) -> Node:
        self.take("=")
        tree = self.comparison()
        if self.ahead[-1].kind != "end":
            raise self.unexpected(msg("a sign such as + or * is missing here, or there is a bracket too many."))
        return tree

    def comparison(self) -> Node:
        left = self.terms()
        if not (sign := self.take(*COMPARISONS)):
            return left
        right = self.terms()
        if second := self.take(*COMPARISONS):
            raise self.fault(second, msg("compare two things at a time, as in AND(a < b, b < c)."))
        return Node("comparison", sign.text, left.start, right.end, (left, right))

    def terms(self) -> Node:
        return self.chain(self.factors, "+", "-")

    def factors(self) -> Node:
        return self.chain(self.signed, "*", "/")

    def chain(self, operand: Callable[[], Node], *signs: str) -> Node:
        parts, between = [operand()], ""
        while sign := self.take(*signs):
            parts.append(operand())
            between += sign.text
        return Node("chain", between, parts[0].start, parts[-1].end, tuple(parts)) if between else parts[0]

    def signed(self) -> Node:
        if self.depth > DEEPEST:
            problem = msg("a line can be nested up to {limit} deep. Split it into several.", limit=DEEPEST)
            raise self.fault(self.ahead[-1], problem)
        self.depth += 1
        if sign := self.take("+", "-"):
            operand = self.signed()
            tree = Node("signed", sign.text, sign.start, operand.end, (operand,))
        else:
            tree = self.operand()
            if self.take("^"):
                power = self.signed()
                tree = Node("chain", "^", tree.start, power.end, (tree, power))
        self.depth -= 1
        return tree

    def operand(self) -> Node:
        if opening := self.take("("):
            inner = self.bracketed(several=False)
            return Node("brackets", "", opening.start, self.closing().end, (inner,))
        if self.ahead[-1].kind in ("sign", "end"):
            raise self.unexpected(msg("a number, a name or an opening bracket is missing here."))
        token = self.ahead.pop()
        if token.kind == "number":
            return self.number(token)
        if token.kind != "name":
            quote = token.text[0]
            return token._replace(text=token.text[1:-1].replace(2 * quote, quote))
        return self.call(token) if self.take("(") else token

    def bracketed(self, several: bool) -> Node:
        """An expression in brackets, which may be one of `several` arguments there."""
        outer, self.in_arguments = self.in_arguments, several
        inner = self.comparison()
        self.in_arguments = outer
        return inner

    def call(self, name: Node) -> Node:
        function = FUNCTIONS.get(function_name(name.text))
        several = function is None or function.most > 1 or function_name(name.text) in _LISTS_IN_SPREADSHEETS
        arguments = [self.bracketed(several)]
        while self.take(self.separator):
            arguments.append(self.bracketed(several))
        if function and _has_spare_argument(function, arguments):
            for argument, _ in pairwise(arguments):
                if argument.end in self.digit_commas:
                    raise self.one_number_or_two(argument.end)
        return Node("call", name.text, name.start, self.closing().end, tuple(arguments))

    def number(self, token: Node) -> Node:
        if token.end in self.digit_commas and not self.in_arguments:
            fraction = self.digit_commas[token.end][1]
            if len(fraction.text) == 3 and len(token.text) <= 3 and int(token.text):
                problem = msg(
                    '"{a},{b}" can be read in two ways. Write {a}{b} or {a}.{b}.', a=token.text, b=fraction.text
                )
                raise self.fault(token, problem)
            del self.ahead[-2:]
            token = token._replace(text=f"{token.text}.{fraction.text}", end=fraction.end)
        text = token.text.replace(",", ".")
        if not math.isfinite(float(text)):
            raise self.fault(token, msg("this number is too large."))
        return token._replace(text=text)

    def one_number_or_two(self, comma: int) -> FormulaError:
        before, after = self.digit_commas[comma]
        problem = msg(
            'is "{a},{b}" one number or two? For one, write {a}.{b}. For two, put a space after the comma.',
            a=before.text,
            b=after.text,
        )
        return self.fault(before, problem)

    def closing(self) -> Node:
        if bracket := self.take(")"):
            return bracket
        raise self.unexpected(msg("a closing bracket, or a sign such as + or *, is missing here."))

    def take(self, *signs: str) -> Node | None:
        return self.ahead.pop() if self.ahead[-1].kind == "sign" and self.ahead[-1].text in signs else None

    def unexpected(self, problem: Message) -> FormulaError:
        token = self.ahead[-1]
        if token.kind == "sign" and token.text in "\"'«“[":
            problem = msg("{sign} is not closed.", sign=token.text)
        elif token.kind == "name" and function_name(token.text) in ("AND", "OR"):
            example = FUNCTIONS[function_name(token.text)].example
            problem = msg("{name} goes before its conditions, as in {example}.", name=token.text, example=example)
        elif token.kind == "name" and re.search(rf"[=>]\s*{WORD}\s+$", self.text[: token.start]):
            problem = msg("{problem} If these words are a text, put them in quotes.", problem=problem)
        elif token.text == "," and self.separator == ";":
            problem = msg('this line has ";" between arguments, so a comma can only be decimal. Write ";" here.')
        elif token.kind == "sign" and token.text not in (*COMPARISONS, *"+-*/^(),;"):
            problem = msg('"{sign}" has no meaning in a formula.', sign=token.text)
        return self.fault(token, problem)

    def fault(self, token: Node, problem: Message) -> FormulaError:
        return error_at(self.line, self.text, token.start, problem)
