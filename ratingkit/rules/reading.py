"""Books and reforms, read from TOML files. `docs/rules.md` describes the format."""

import tomllib
from collections.abc import Mapping
from dataclasses import replace
from datetime import date
from functools import cache
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic_core import ErrorDetails

from ratingkit.days import parse_day
from ratingkit.errors import InputError, not_opened, suggestion
from ratingkit.expressions.program import Value
from ratingkit.formulas import TABLES, printed_table
from ratingkit.revisions import FIRST_REVISION, REVISION
from ratingkit.rules import sections
from ratingkit.rules.book import RuleBook
from ratingkit.rules.rule import Rule
from ratingkit.rules.rule_set import Amendment
from ratingkit.rules.upgrades import has_old_layout, in_written_order
from ratingkit.rules.writing import FORMAT, reform_text
from ratingkit.storage import PathLike, check_format, save
from ratingkit.text.language import Message, english, msg

LARGEST_FILE = 5_000_000
_FOLDER = Path(__file__).parent.with_name("books")
_BOOK_FILES = {path.parent.name: path for path in _FOLDER.glob("*/book.toml")}
_BOOK_FILES |= {path.stem: path for path in _FOLDER.glob("*.toml")}
BOOKS = tuple(sorted(_BOOK_FILES))
REFORMS = {path.stem: path for path in sorted(Path(__file__).with_name("reforms").glob("*.toml"))}
CLUB = Path(__file__).with_name("club.toml")
"""An invented club's formula book, to start one's own from."""
LADDER = Path(__file__).with_name("ladder.toml")
"""Another, in which a game's points come from a table."""
_NOT_SAVED = msg("These rules would not read back as they are written, so they were not saved.")


class _Model(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)


class _ChangeModel(_Model):
    effective: date | None = None
    set: dict[str, object] = {}
    values: dict[str, object] = {}
    tables: dict[str, object] = {}
    game: dict[str, object] = {}
    period: dict[str, object] = {}

    @property
    def written(self) -> sections.Written:
        """An empty [game] counts, so that a file which has lost its lines is not taken for plain Elo."""
        given = {section: getattr(self, section) for section in sections.SECTIONS if section in self.model_fields_set}
        return {section: own for section, own in given.items() if own or section == "game"}


class _ConversionModel(_Model):
    day: date
    shift: float = 0
    factor: float = 1
    below: float = 0
    share: float = 0


class _AdjustmentModel(_Model):
    name: str
    formula: str | None = None
    every: str = "year"
    effective: date | None = None


class _RuleModel(_Model):
    value: object
    label: str | None = None
    clause: str | None = None
    assumption: str | None = None


class _BookModel(_Model):
    title: str
    about: str = ""
    rules: dict[str, _RuleModel] = {}
    assumptions: dict[str, str] = {}
    tables: dict[str, list[tuple[float, float]]] = {}
    editions: list[_ChangeModel] = []


class _FileModel(_ChangeModel):
    format: int = FORMAT
    revision: int = Field(REVISION, ge=FIRST_REVISION, le=REVISION)
    base: str
    title: str = ""
    reason: str = ""
    about: str = ""
    assumptions: dict[str, str] = {}
    fitted_until: date | None = None
    amendments: list[_ChangeModel] = []
    conversions: list[_ConversionModel] = []
    adjustments: list[_AdjustmentModel] = []
    book: _BookModel | None = None


class SimulationNeeds(_Model):
    """Words for the names of each format's events, and the categories of events with prizes."""

    name_endings: dict[str, str] = {}
    prize_categories: list[str] = []


def load_rules(name: PathLike | RuleBook) -> RuleBook:
    """A shipped book or reform by name, an edition (`fide@2024-03-01`), a `.toml` file, or an approval's book.

    >>> load_rules("elo")["k"]
    20
    """
    if isinstance(name, RuleBook):
        return name
    path = REFORMS.get(str(name), Path(name))
    if path.suffix.lower() == ".zip":
        from ratingkit.io.approval_files import book_text  # the core loads no reader until one is needed

        return read_stored_rules(book_text(path), path.name)
    if path.suffix.lower() != ".toml":
        return _named(str(name))
    try:
        with path.open("rb") as file:
            return read_rules(file.read(LARGEST_FILE + 1), path.name)
    except OSError as error:
        raise not_opened(path, error) from None


def save_rules(book: RuleBook, path: PathLike) -> Path:
    if Path(path).suffix.lower() != ".toml":
        raise InputError(msg("{file}: the name of a reform's file ends in .toml.", file=path))
    return save(path, checked_text(book).encode())


def checked_text(book: RuleBook, *, pinned: bool = False) -> str:
    """A book as TOML, once that is seen to read back equal. Of a rule in Python, a file keeps only the name."""
    text = reform_text(book, pinned=pinned)
    try:
        found = read_rules(text.encode(errors="replace"), "…")
    except InputError as error:
        raise InputError(_NOT_SAVED, *error.problems) from None
    adjustments = tuple(rule._replace(function=rule.formula or None) for rule in book.adjustments)
    if _as_worded(found) != _as_worded(replace(book, adjustments=adjustments)):
        raise InputError(_NOT_SAVED)
    return text


def _as_worded(book: RuleBook) -> RuleBook:
    """A title or a reason that was made from figures is saved in the language of the moment."""
    return book.titled(str(book.reform_title), str(book.reason))


def read_stored_rules(content: bytes, file: str) -> RuleBook:
    """The book of an approval or a register. One that states no revision is of the first."""
    return read_stored_books({file: content})[0]


def read_stored_books(files: Mapping[str, bytes]) -> list[RuleBook]:
    """The same of books that were compared. If no revision touches any of them, they are of the latest."""
    books = [read_rules(content, file, FIRST_REVISION) for file, content in files.items()]
    if any(book.depends_on_revision for book in books):
        return books
    return [replace(book, revision=REVISION) for book in books]


def read_rules(content: bytes, file: str, revision: int = REVISION) -> RuleBook:
    """The book that a reform's file describes, under this revision unless it states another."""
    if len(content) > LARGEST_FILE:
        raise InputError(msg("{file} is over the limit of 5 MB for a rule book.", file=file))
    try:
        fields = tomllib.loads(text := content.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise InputError(msg("{file} is not UTF-8 text. Save it again as UTF-8.", file=file)) from None
    except (ValueError, RecursionError) as error:  # ValueError is also a number of thousands of digits
        raise InputError(msg("{file} is not valid TOML: {cause}", file=file, cause=str(error))) from None
    check_format(file, fields.get("format", FORMAT), FORMAT)
    try:
        reform = _FileModel.model_validate({"revision": revision, **fields})
    except ValidationError as error:
        raise InputError(*(_misshapen(file, fault) for fault in error.errors())) from None
    try:
        if revision > FIRST_REVISION and has_old_layout(text, fields):
            reform = _FileModel.model_validate(tomllib.loads(in_written_order(text)))
        return _reformed(reform)
    except InputError as error:
        placed = (Message("{file}: {problem}", {"file": file, "problem": p}) for p in error.problems)
        raise InputError(*placed) from None


def _named(given: str, revision: int = REVISION) -> RuleBook:
    name, dated, day = (part.strip() for part in given.lower().partition("@"))
    if name not in BOOKS:
        raise InputError(msg('There is no rule book "{name}". {hint}', name=name, hint=suggestion(name, BOOKS)))
    book = _shipped(name, revision)
    return _edition(book, parse_day(day)) if dated else book


def _edition(book: RuleBook, day: date) -> RuleBook:
    """One day's rules for the whole history, with no one-off conversions."""
    if book.begins and day < book.begins:
        names = [f"{book.name}@{edition.effective}" for edition in book.editions]
        problem = msg("{book} begins on {day}. Choose from: {names}.", book=book.name, day=book.begins, names=names)
        raise InputError(problem)
    values = book.values_on(day)
    rules = {k: r.model_copy(update={"value": None if r.once else values[k]}) for k, r in book.rules.items()}
    title = msg("{book} as on {day}", book=book.title, day=day)
    return replace(book, name=f"{book.name}@{day}", title=title, rules=rules, editions=())


@cache
def _fields(path: Path) -> dict[str, Value]:
    return tomllib.loads(path.read_text("utf-8"))


@cache
def simulation_needs() -> SimulationNeeds:
    """What the books ask of a simulated history, each in the `simulated.toml` of its folder."""
    files = [_fields(path) for path in sorted(_FOLDER.glob("*/simulated.toml"))]
    return SimulationNeeds(**{key: value for fields in files for key, value in fields.items()})


def has_been_corrected(book: RuleBook) -> bool:
    """Whether a book stands on a shipped one that has been corrected since the book's revision."""
    return book.name in BOOKS and _book_file(book.name, book.revision) != _BOOK_FILES[book.name]


def _book_file(name: str, revision: int) -> Path:
    """The file of a shipped book. One that has been corrected since a revision is kept as it was then."""
    earlier = _FOLDER / f"revision-{revision}" / f"{name}.toml"
    return earlier if earlier.is_file() else _BOOK_FILES[name]


@cache
def _shipped(name: str, revision: int) -> RuleBook:
    """A rule starts from the one of its key in the book that is extended, or else in `common.toml`."""
    fields = dict(_fields(_book_file(name, revision)))
    editions = [_ChangeModel(**edition) for edition in fields.pop("editions", [])]
    if "base" in fields:  # a formula book, in the form in which a user writes one
        book = replace(_reformed(_FileModel(revision=revision, **fields)), name=name, restated=False)
        return _with_editions(book, editions)
    parent = _shipped(fields["extends"], revision) if "extends" in fields else None
    common = _fields(Path(__file__).with_name("common.toml"))
    rules = dict(parent.rules) if parent else {}
    for key, own in fields["rules"].items():
        described = {**(dict(rules[key]) if key in rules else common.get(key, {})), **own, "key": key}
        if "file" in described:
            described["value"] = printed_table(described.pop("file"))
        rule = Rule(**described)
        rules[key] = rule.model_copy(update={"value": rule.checked(rule.value)})
    readings = {key: reading["assumption"] for key, reading in fields.get("assumptions", {}).items()}
    book = RuleBook(
        name=name,
        system=parent.system if parent else name,
        title=Message(fields["title"]),
        about=Message(fields["about"]),
        rules=rules,
        readings={**(parent.readings if parent else {}), **readings},
        tables={table: printed_table(file) for table, file in TABLES.items()},
        revision=revision,
    )
    if written := {str(section): fields[section] for section in sections.SECTIONS if section in fields}:
        book = replace(sections.defined(book, written), restated=False)
    return _with_editions(book, editions)


def _with_editions(book: RuleBook, changes: list[_ChangeModel]) -> RuleBook:
    editions = (
        Amendment(change.effective, {key: book.rule(key).checked(value) for key, value in change.set.items()})
        for change in sorted(changes, key=lambda change: change.effective or date.min)
    )
    return replace(book, editions=tuple(editions))


def _reformed(reform: _FileModel) -> RuleBook:
    base = _named(reform.base, reform.revision)
    book, title = base, reform.title
    first = _ChangeModel(effective=reform.effective, set=reform.set)
    if reform.written:
        sections.refuse_unwritten(book)
    if reform.book:
        book = _restated(sections.defined(book, reform.written) if reform.written else book, reform.book)
        book = replace(book, restated=book != base)
    elif reform.written and book.name == book.system:
        book, title = _own_book(book, reform), ""
        first = first if reform.effective else _ChangeModel()
    else:
        first = reform
    for change in (first, *reform.amendments):
        book = _amended(book, change)
    for conversion in reform.conversions:
        book = book.convert(**dict(conversion))
    for own in reform.adjustments:
        book = book.adjust(own.name, own.formula, own.every, own.effective)
    book = replace(sections.with_added_tables(book), fitted_until=reform.fitted_until)
    return book.titled(Message(title) if title else "", Message(reform.reason) if reform.reason else "")


def _own_book(system: RuleBook, reform: _FileModel) -> RuleBook:
    """A file of formulas on the bare system is a book of its own, and its undated settings are part of it."""
    book = sections.defined(system, reform.written)
    settings = {} if reform.effective else _amended(book, _ChangeModel(set=reform.set)).timeline[0].values
    return replace(
        book,
        title=Message(reform.title) if reform.title else msg("A rule of your own"),
        about=Message(reform.about),
        rules={
            key: rule.model_copy(update={"value": settings.get(key, rule.value)}) for key, rule in book.rules.items()
        },
        readings={**book.readings, **reform.assumptions},
    )


def _amended(book: RuleBook, change: _ChangeModel) -> RuleBook:
    book, values = sections.with_entries(book, change.written) if change.written else (book, {})
    values |= {book.rule(key).key: value for key, value in change.set.items()}
    return book.amend(change.effective, **values)


def _restated(book: RuleBook, whole: _BookModel) -> RuleBook:
    """Values and wording come from the file. What kind of value a key takes belongs to the system."""
    rules = {key: rule.before_added() for key, rule in book.rules.items() if key not in whole.rules}
    rules = {**book.rules, **rules} if whole.rules else dict(book.rules)
    for key, stated in whole.rules.items():
        rule = book.rule(key)
        rules[key] = rule.model_copy(
            update={**{field: own for field, own in stated if own}, "value": rule.checked(stated.value)}
        )
    curve = Rule(key="tables", label="", value=None, kind="curve", columns=("gap_from", "percent"), most=100)
    tables = {**book.tables, **{name: curve.checked(rows) for name, rows in whole.tables.items()}}
    title = book.title if whole.title == english(book.title) else Message(whole.title)
    readings = {**book.readings, **whole.assumptions}
    book = replace(book, title=title, about=Message(whole.about), rules=rules, readings=readings, tables=tables)
    return _with_editions(book, whole.editions)


def _misshapen(file: str, fault: ErrorDetails) -> Message:
    place = ".".join(map(str, fault["loc"]))
    if fault["type"] == "extra_forbidden":
        return msg('{file}: "{place}" is not a field of a reform. Rules go under [set].', file=file, place=place)
    if fault["type"] == "missing":
        return msg('{file}: "{place}" is missing.', file=file, place=place)
    return msg('{file}: "{place}" is not as a reform has it: {cause}.', file=file, place=place, cause=fault["msg"])
