"""Books and reforms, read from TOML files. `docs/rules.md` describes the format."""

import tomllib
from collections.abc import Mapping
from dataclasses import replace
from datetime import date
from functools import cache
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError
from pydantic_core import ErrorDetails

from ratingkit.days import parse_day
from ratingkit.errors import InputError, open_error, suggestion
from ratingkit.expressions.program import Value
from ratingkit.formulas import TABLES, printed_table
from ratingkit.revisions import FIRST_REVISION, REVISION
from ratingkit.rules import sections
from ratingkit.rules.book import RuleBook
from ratingkit.rules.former_wording import current_wording
from ratingkit.rules.rule import Rule
from ratingkit.rules.rule_set import Amendment
from ratingkit.rules.upgrades import has_old_layout, in_written_order
from ratingkit.rules.writing import FORMAT, reform_text
from ratingkit.storage import PathLike, check_format, save
from ratingkit.text.language import Message, english, msg

MAX_FILE_BYTES = 5_000_000
_FOLDER = Path(__file__).parent.with_name("books")
_BOOK_FILES = {path.parent.name: path for path in _FOLDER.glob("*/book.toml")}
_BOOK_FILES |= {path.stem: path for path in _FOLDER.glob("*.toml")}
BOOKS = tuple(sorted(_BOOK_FILES))
"""The names of the shipped rule books, which `load_rules` accepts."""
REFORMS = {path.stem: path for path in sorted(Path(__file__).with_name("reforms").glob("*.toml"))}
"""The file of each shipped reform, by the name that `load_rules` accepts."""
CLUB = Path(__file__).with_name("club.toml")
"""An invented club's formula book, as a starting point for a user's own."""
LADDER = Path(__file__).with_name("ladder.toml")
"""An example formula book in which a game's points come from a table."""
_NOT_SAVED = msg("These rules could not be saved exactly, so they were not saved.")
_Wording = Annotated[str, AfterValidator(current_wording)]


class _Model(BaseModel):
    """The base of the models of a rules file, which refuse unknown keys."""

    model_config = ConfigDict(extra="forbid", defer_build=True)


class _ChangeModel(_Model):
    """An amendment or an edition as a file stores it."""

    effective: date | None = None
    set: dict[str, object] = {}
    values: dict[str, object] = {}
    tables: dict[str, object] = {}
    game: dict[str, object] = {}
    period: dict[str, object] = {}

    @property
    def formula_sections(self) -> sections.Sections:
        """The formula sections given. An empty [game] counts, so a file without its lines is not read as plain Elo."""
        present = {section: getattr(self, section) for section in sections.SECTIONS if section in self.model_fields_set}
        return {section: entries for section, entries in present.items() if entries or section == "game"}


class _ConversionModel(_Model):
    """A one-off conversion of all ratings, as a file stores it under [[conversions]]."""

    day: date
    shift: float = 0
    factor: float = 1
    below: float = 0
    share: float = 0


class _AdjustmentModel(_Model):
    """A periodic adjustment of ratings, as a file stores it under [[adjustments]]."""

    name: str
    formula: str | None = None
    every: str = "year"
    effective: date | None = None


class _RuleModel(_Model):
    """One rule of a stored book: its value, and any wording that is stored with it."""

    value: object
    label: _Wording | None = None
    clause: str | None = None
    assumption: _Wording | None = None


class _BookModel(_Model):
    """A whole book as a file stores it, under [book]."""

    title: str
    about: _Wording = ""
    rules: dict[str, _RuleModel] = {}
    assumptions: dict[str, _Wording] = {}
    tables: dict[str, list[tuple[float, float]]] = {}
    editions: list[_ChangeModel] = []


class _FileModel(_ChangeModel):
    """A reform file. Its top level is also its first change."""

    format: int = FORMAT
    revision: int = Field(REVISION, ge=FIRST_REVISION, le=REVISION)
    base: str
    title: str = ""
    reason: _Wording = ""
    about: _Wording = ""
    assumptions: dict[str, _Wording] = {}
    fitted_until: date | None = None
    amendments: list[_ChangeModel] = []
    conversions: list[_ConversionModel] = []
    adjustments: list[_AdjustmentModel] = []
    book: _BookModel | None = None


class SimulationNeeds(_Model):
    """What books need in a simulated history: event-name endings by format, and the categories with prizes."""

    name_endings: dict[str, str] = {}
    prize_categories: list[str] = []


def load_rules(name: PathLike | RuleBook) -> RuleBook:
    """Load a rule book.

    Args:
        name: A name from `BOOKS` or `REFORMS`, an edition such as "fide@2024-03-01", a reform's `.toml` file,
            or an approval's `.zip` file. A `RuleBook` is returned as it is.

    Returns:
        The book.

    >>> load_rules("elo")["k"]
    20
    >>> load_rules("softer-decay")["yearly_quota"]
    100
    """
    if isinstance(name, RuleBook):
        return name
    path = REFORMS.get(str(name), Path(name))
    if path.suffix.lower() == ".zip":
        from ratingkit.io.approval_files import read_book_toml  # the core loads no reader until one is needed

        return read_stored_rules(read_book_toml(path), path.name)
    if path.suffix.lower() != ".toml":
        return _load_named(str(name))
    try:
        with path.open("rb") as file:
            return read_rules(file.read(MAX_FILE_BYTES + 1), path.name)
    except OSError as error:
        raise open_error(path, error) from None


def save_rules(book: RuleBook, path: PathLike) -> Path:
    if Path(path).suffix.lower() != ".toml":
        raise InputError(msg("{file}: the name of a file of rules has to end in .toml.", file=path))
    return save(path, verified_toml(book).encode())


def verified_toml(book: RuleBook, *, pinned: bool = False) -> str:
    """A book as TOML, verified to read back equal. Of a rule in Python, a file keeps only the name."""
    text = reform_text(book, pinned=pinned)
    try:
        reloaded = read_rules(text.encode(errors="replace"), "…")
    except InputError as error:
        raise InputError(_NOT_SAVED, *error.problems) from None
    adjustments = tuple(rule._replace(function=rule.formula or None) for rule in book.adjustments)
    if _with_plain_title(reloaded) != _with_plain_title(replace(book, adjustments=adjustments)):
        raise InputError(_NOT_SAVED)
    return text


def _with_plain_title(book: RuleBook) -> RuleBook:
    """The book with its title and reason as plain text in the current language, which is how they are saved."""
    return book.titled(str(book.reform_title), str(book.reason))


def read_stored_rules(content: bytes, file: str) -> RuleBook:
    """Read the book of an approval or a register. If it states no revision, it has the first."""
    return read_stored_books({file: content})[0]


def read_stored_books(files: Mapping[str, bytes]) -> list[RuleBook]:
    """Read stored books that were compared. If none depends on its revision, all get the latest."""
    books = [read_rules(content, file, FIRST_REVISION) for file, content in files.items()]
    if any(book.depends_on_revision for book in books):
        return books
    return [replace(book, revision=REVISION) for book in books]


def read_rules(content: bytes, file: str, revision: int = REVISION) -> RuleBook:
    """Parse a reform file into a book. `revision` applies unless the file states another."""
    if len(content) > MAX_FILE_BYTES:
        raise InputError(msg("{file} is over the limit of 5 MB for a rule book.", file=file))
    try:
        fields = tomllib.loads(text := content.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise InputError(msg("{file} is not UTF-8 text. Save it again as UTF-8.", file=file)) from None
    except (ValueError, RecursionError) as error:  # ValueError is also a number of thousands of digits
        raise InputError(
            msg("{file} is not a file of rules, or it has a mistake: {cause}", file=file, cause=str(error))
        ) from None
    check_format(file, fields.get("format", FORMAT), FORMAT)
    try:
        reform = _FileModel.model_validate({"revision": revision, **fields})
    except ValidationError as error:
        raise InputError(*(_validation_message(file, fault) for fault in error.errors())) from None
    try:
        if revision > FIRST_REVISION and has_old_layout(text, fields):
            reform = _FileModel.model_validate(tomllib.loads(in_written_order(text)))
        return _build_book(reform)
    except InputError as error:
        problems = (Message("{file}: {problem}", {"file": file, "problem": problem}) for problem in error.problems)
        raise InputError(*problems) from None


def _load_named(reference: str, revision: int = REVISION) -> RuleBook:
    """Load a shipped book by its name, which may end in "@" and a date to choose an edition."""
    name, dated, day = (part.strip() for part in reference.lower().partition("@"))
    if name not in BOOKS:
        raise InputError(msg('There is no rule book "{name}". {hint}', name=name, hint=suggestion(name, BOOKS)))
    book = _load_shipped(name, revision)
    return _edition_on(book, parse_day(day)) if dated else book


def _edition_on(book: RuleBook, day: date) -> RuleBook:
    """A book that applies one day's rules to the whole history, with no one-off conversions."""
    if book.begins and day < book.begins:
        names = [f"{book.name}@{edition.effective}" for edition in book.editions]
        problem = msg("{book} begins on {day}. Choose from: {names}.", book=book.name, day=book.begins, names=names)
        raise InputError(problem)
    values = book.values_on(day)
    rules = {
        key: rule.model_copy(update={"value": None if rule.once else values[key]}) for key, rule in book.rules.items()
    }
    title = msg("{book} as on {day}", book=book.title, day=day)
    return replace(book, name=f"{book.name}@{day}", title=title, rules=rules, editions=())


@cache
def _read_toml(path: Path) -> dict[str, Value]:
    return tomllib.loads(path.read_text("utf-8"))


@cache
def simulation_needs() -> SimulationNeeds:
    """Collect what the books need in a simulated history, from the `simulated.toml` in each folder."""
    files = [_read_toml(path) for path in sorted(_FOLDER.glob("*/simulated.toml"))]
    return SimulationNeeds(**{key: value for fields in files for key, value in fields.items()})


def has_been_corrected(book: RuleBook) -> bool:
    """Whether a book is based on a shipped one that has been corrected since the book's revision."""
    return book.name in BOOKS and _book_file(book.name, book.revision) != _BOOK_FILES[book.name]


def _book_file(name: str, revision: int) -> Path:
    """The file of a shipped book. One that has been corrected since a revision is kept as it was then."""
    earlier = _FOLDER / f"revision-{revision}" / f"{name}.toml"
    return earlier if earlier.is_file() else _BOOK_FILES[name]


@cache
def _load_shipped(name: str, revision: int) -> RuleBook:
    """Load a shipped book. Each rule inherits from its key in the book that is extended, or else in `common.toml`."""
    fields = dict(_read_toml(_book_file(name, revision)))
    editions = [_ChangeModel(**edition) for edition in fields.pop("editions", [])]
    if "base" in fields:  # a formula book, in the form in which a user writes one
        book = replace(_build_book(_FileModel(revision=revision, **fields)), name=name, restated=False)
        return _with_editions(book, editions)
    parent = _load_shipped(fields["extends"], revision) if "extends" in fields else None
    common = _read_toml(Path(__file__).with_name("common.toml"))
    rules = dict(parent.rules) if parent else {}
    for key, overrides in fields["rules"].items():
        description = {**(dict(rules[key]) if key in rules else common.get(key, {})), **overrides, "key": key}
        if "file" in description:
            description["value"] = printed_table(description.pop("file"))
        rule = Rule(**description)
        rules[key] = rule.model_copy(update={"value": rule.validate_value(rule.value)})
    readings = {key: reading["assumption"] for key, reading in fields.get("assumptions", {}).items()}
    book = RuleBook(
        name=name,
        system=parent.system if parent else name,
        title=Message(fields["title"]),
        about=Message(fields["about"]),
        rules=rules,
        readings={**(parent.readings if parent else {}), **readings},
        tables={table: printed_table(file) for table, file in TABLES.items()},
        national_ratings=fields.get("national_ratings", parent.national_ratings if parent else True),
        revision=revision,
    )
    if entries := {str(section): fields[section] for section in sections.SECTIONS if section in fields}:
        book = replace(sections.replace_entries(book, entries), restated=False)
    return _with_editions(book, editions)


def _with_editions(book: RuleBook, changes: list[_ChangeModel]) -> RuleBook:
    editions = (
        Amendment(change.effective, {key: book.rule(key).validate_value(value) for key, value in change.set.items()})
        for change in sorted(changes, key=lambda change: change.effective or date.min)
    )
    return replace(book, editions=tuple(editions))


def _build_book(reform: _FileModel) -> RuleBook:
    """Build the book that a validated reform file describes."""
    base = _load_named(reform.base, reform.revision)
    book = base
    title = reform.title
    first = _ChangeModel(effective=reform.effective, set=reform.set)
    if reform.formula_sections:
        sections.require_formula_book(book)
    if reform.book:
        book = _apply_stored_book(
            sections.replace_entries(book, reform.formula_sections) if reform.formula_sections else book, reform.book
        )
        book = replace(book, restated=book != base)
    elif reform.formula_sections and book.name == book.system:
        book = _build_standalone(book, reform)
        title = ""
        first = first if reform.effective else _ChangeModel()
    else:
        first = reform
    for change in (first, *reform.amendments):
        book = _apply_change(book, change)
    for conversion in reform.conversions:
        book = book.convert(**dict(conversion))
    for adjustment in reform.adjustments:
        book = book.adjust(adjustment.name, adjustment.formula, adjustment.every, adjustment.effective)
    book = replace(sections.with_added_tables(book), fitted_until=reform.fitted_until)
    return book.titled(Message(title) if title else "", Message(reform.reason) if reform.reason else "")


def _build_standalone(system: RuleBook, reform: _FileModel) -> RuleBook:
    """Build a standalone book from a file of formulas on the bare system. Its undated settings become part of it."""
    book = sections.replace_entries(system, reform.formula_sections)
    settings = {} if reform.effective else _apply_change(book, _ChangeModel(set=reform.set)).timeline[0].values
    return replace(
        book,
        title=Message(reform.title) if reform.title else msg("A rule of your own"),
        about=Message(reform.about),
        rules={
            key: rule.model_copy(update={"value": settings.get(key, rule.value)}) for key, rule in book.rules.items()
        },
        readings={**book.readings, **reform.assumptions},
    )


def _apply_change(book: RuleBook, change: _ChangeModel) -> RuleBook:
    book, values = sections.with_entries(book, change.formula_sections) if change.formula_sections else (book, {})
    values |= {book.rule(key).key: value for key, value in change.set.items()}
    return book.amend(change.effective, **values)


def _apply_stored_book(book: RuleBook, stored: _BookModel) -> RuleBook:
    """Replace a book's values and wording with those of a file's [book]. Each rule keeps the system's kind of value."""
    rules = {key: rule.with_former_value() for key, rule in book.rules.items() if key not in stored.rules}
    rules = {**book.rules, **rules} if stored.rules else dict(book.rules)
    for key, stored_rule in stored.rules.items():
        rule = book.rule(key)
        rules[key] = rule.model_copy(
            update={
                **{field: value for field, value in stored_rule if value},
                "value": rule.validate_value(stored_rule.value),
            }
        )
    curve = Rule(key="tables", label="", value=None, kind="curve", columns=("gap_from", "percent"), most=100)
    tables = {**book.tables, **{name: curve.validate_value(rows) for name, rows in stored.tables.items()}}
    title = book.title if stored.title == english(book.title) else Message(stored.title)
    readings = {**book.readings, **stored.assumptions}
    book = replace(book, title=title, about=Message(stored.about), rules=rules, readings=readings, tables=tables)
    return _with_editions(book, stored.editions)


def _validation_message(file: str, fault: ErrorDetails) -> Message:
    """The message for a field of a reform file that failed validation."""
    place = ".".join(map(str, fault["loc"]))
    if fault["type"] == "extra_forbidden":
        return msg(
            '{file}: "{place}" does not belong in a file of rules. Rules go under [set].', file=file, place=place
        )
    if fault["type"] == "missing":
        return msg('{file}: "{place}" is missing.', file=file, place=place)
    return msg('{file}: "{place}" is not written correctly: {cause}.', file=file, place=place, cause=fault["msg"])
