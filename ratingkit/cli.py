"""The command line. Each command only parses its arguments and calls the library."""

import atexit
import gc
import io
import logging
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from inspect import Parameter, signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TextIO, cast

import typer
from typer import Argument, Option

import ratingkit as rk
from ratingkit.errors import InputError, Question
from ratingkit.storage import refuse_overwriting
from ratingkit.text.language import LANGUAGES, msg, say, set_language

if TYPE_CHECKING:
    import pandas as pd

    from ratingkit.engine.run import Run
    from ratingkit.history import History
    from ratingkit.study.assessment import Assessment
    from ratingkit.study.checkup import Checkup

app = typer.Typer(
    help="A workbench for people who run Elo-style ratings.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)


def _set_language_option(language: str | None) -> str | None:
    if language is not None:
        if language not in LANGUAGES:
            raise typer.BadParameter(" or ".join(LANGUAGES))
        set_language(language)
    return language


Lang = Annotated[
    str | None, Option(help="en or ru. The default is the system's.", callback=_set_language_option, is_eager=True)
]
Folder = Annotated[Path | None, Argument(help="The workspace. The default is ratingkit-workspace in your home folder.")]
Browser = Annotated[bool, Option(help="Open the browser.")]
Port = Annotated[int, Option(min=0, max=65535, help="If it is busy, the next free one is taken.")]
Rules = Annotated[str, Option(help="A rule book's name, NAME@DATE, a reform's file, or an approval.")]
Amend = Annotated[list[str] | None, Option("--set", metavar="KEY=VALUE", help="Amend a rule.")]
On = Annotated[str | None, Option(metavar="DATE", help="The date of the list.")]
Csv = Annotated[bool, Option("--csv", help="Print CSV at full precision.")]
ReportOut = Annotated[
    Path | None, Option(help="Write the report as .pdf, .docx, .xlsx or .html, or its table as .csv.")
]
Names = Annotated[bool, Option(help="Include the annex that names players.")]
List = Annotated[str | None, Option("--list", help="The list to look at. The default has the most games.")]
Since = Annotated[str | None, Option(metavar="DATE", help="The date of the first games to look at.")]
Until = Annotated[str | None, Option(metavar="DATE", help="The date of the last games to look at.")]
WarmUp = Annotated[float, Option(help="The share of games left unscored at the start.")]
_ROWS_FOR_AN_EXAMPLE = 10_000
_ASCII_SIGNS = str.maketrans(
    {"½": "1/2", "→": "->", "…": "...", "≥": ">=", "≤": "<=", "±": "+/-", "×": "x", "÷": "/", "§": "s. ", "’": "'"}
    | dict.fromkeys("−–—", "-")
    | dict.fromkeys("“”«»", '"')
)


def _show(*lines: object, stream: TextIO | None = None) -> None:
    """Print lines, by default to standard output.

    Windows reads redirected text in its console's code page, so that is used unless the text needs other letters.
    Then it stays in UTF-8.
    """
    stream = stream or sys.stdout
    text = "".join(f"{line}\n" for line in lines)
    if page := None if stream.isatty() else _console_page():
        with suppress(UnicodeEncodeError):
            stream.buffer.write(text.translate(_ASCII_SIGNS).replace("\n", "\r\n").encode(page))
            text = ""
    stream.write(text)
    stream.flush()


def _console_page() -> str | None:
    """Return the encoding of the Windows console, or None if there is none."""
    return os.device_encoding(2) or os.device_encoding(0) if os.name == "nt" else None


def _show_notes(*notes: object) -> None:
    """Print lines to standard error."""
    _show(*notes, stream=sys.stderr)


def _show_table(frame: "pd.DataFrame", *above: object) -> None:
    """Print the lines `above`, and then a table in aligned columns."""
    from ratingkit.text.headings import format_table

    headings, figures, rows = format_table(frame)
    widths = [max(map(len, column)) for column in zip(headings, *rows, strict=True)]
    layout = "  ".join(f"{{:{'>' if figure else '<'}{width}}}" for figure, width in zip(figures, widths, strict=True))
    _show(*above, *(layout.format(*row).rstrip() for row in (headings, *rows) if rows))


def _export_table(frame: "pd.DataFrame", csv: bool, out: Path | None) -> None:
    """Write a table to the file `out`, if there is one, and print it as CSV if `csv` is set."""
    from ratingkit.io.writers.tables import csv_bytes, write_table

    if out:
        write_table(frame, out)
    if csv:
        sys.stdout.write(csv_bytes(frame, for_excel=False).decode())


def _refuse_overwriting_input(arguments: dict[str, Any]) -> None:
    """Refuse an `out` that any other argument names."""
    values = [
        item
        for name, value in arguments.items()
        if name != "out"
        for item in (value if isinstance(value, list) else [value])
    ]
    if arguments.get("out"):
        refuse_overwriting(arguments["out"], [value for value in values if isinstance(value, str | Path)])


def _with_options_of(supplier: Callable[..., "History | Run"]) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Return a decorator that replaces a function's first parameter by the supplier's, so that commands share options.

    The function is then called with the supplier's result as its first argument.
    """

    def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
        """Wrap a command, and give the wrapper the combined signature from which Typer makes its options."""
        shared = signature(supplier).parameters
        remaining = [*signature(function).parameters.values()][1:]

        @wraps(function)
        def wrapper(**arguments: Any) -> Any:
            from ratingkit.history import History

            _refuse_overwriting_input(arguments)
            source = supplier(**{name: arguments.pop(name) for name in shared})
            history = source if isinstance(source, History) else source.history
            # A folder's files are known only once it is read.
            _refuse_overwriting_input({"out": arguments.get("out"), "read": [*history.paths]})
            return function(source, **arguments)

        parameters = [parameter.replace(kind=Parameter.KEYWORD_ONLY) for parameter in (*remaining, *shared.values())]
        wrapper.__signature__ = signature(function).replace(parameters=parameters)  # type: ignore[attr-defined]
        wrapper.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return wrapper

    return decorate


def _parse_pairs(texts: list[str] | None) -> dict[str, str]:
    """Parse the values of a repeated KEY=VALUE option."""
    for text in texts or ():
        if "=" not in text:
            raise InputError(msg('"{text}" needs an equals sign, as in k=32.', text=text))
    return {key.strip(): value.strip() for key, _, value in (text.partition("=") for text in texts or ())}


def _read_history(
    files: Annotated[list[Path], Argument(help="Results: tables, TRF, PGN, crosstables, folders, an approval.")],
    players: Annotated[Path | None, Option(help="Starting ratings and decisions.")] = None,
    awards: Annotated[Path | None, Option(help="Prize points outside knockouts.")] = None,
    events: Annotated[Path | None, Option(help="Dates, lists, formats and categories that the files lack.")] = None,
    split: Annotated[str | None, Option(help="Where an event starts again: day, month or never.")] = None,
    encoding: Annotated[str | None, Option(help="Such as cp1251.")] = None,
    column: Annotated[
        list[str] | None, Option(metavar="HEADING=ROLE", help="What a heading, or a position from 0, holds, or None.")
    ] = None,
    header_row: Annotated[int | None, Option(min=0, help="The row of the headings, or 0 if there are none.")] = None,
    assume: Annotated[list[str] | None, Option(metavar="KEY=VALUE", help="Answer a question about a file.")] = None,
    alias: Annotated[list[str] | None, Option(metavar="NAME=NAME", help="The first name means the second.")] = None,
    day_first: Annotated[bool | None, Option("--day-first/--month-first", help="How to read 01/02/2026.")] = None,
    skip_bad_rows: Annotated[bool, Option("--skip-bad-rows", help="Go on without them, and list them.")] = False,
    replace: Annotated[
        bool, Option("--replace", help="A later file's report of an event replaces an earlier one's.")
    ] = False,
    separate: Annotated[
        bool, Option("--separate", help="Two reports that look like one event are two events: keep both.")
    ] = False,
    lang: Lang = None,
) -> "History":
    """Read the results as the commands' shared options say, and print the notes on them."""
    from ratingkit.history.examples import game_examples
    from ratingkit.history.origins import row_message, unapproved_rows

    roles = {heading: "" if role.lower() == "none" else role for heading, role in _parse_pairs(column).items()}
    columns = {int(heading) if heading.isdecimal() else heading: role for heading, role in roles.items()}
    history: History = rk.read_history(
        files,
        players,
        awards,
        events,
        encoding=encoding,
        columns=columns,
        split=split,
        skip_bad_rows=skip_bad_rows,
        day_first=day_first,
        aliases=_parse_pairs(alias),
        replace=replace,
        separate=separate,
        header_row=header_row,
        assume=_parse_pairs(assume),
    )
    examples = game_examples(history, unapproved_rows(history.places["games"]).nonzero()[0][:_ROWS_FOR_AN_EXAMPLE])
    _show_notes(*(row_message(*example[:3]) for example in examples[:1]), *history.notes)
    return history


@_with_options_of(_read_history)
def _replay(history: "History", rules: Rules, amend: Amend = None, on: On = None) -> "Run":
    run: Run = rk.replay(history, rk.load_rules(rules).amend(**_parse_pairs(amend)), on)
    _show_notes(*run.notes)
    return run


@app.command()
def lab(folder: Folder = None, lang: Lang = None, browser: Browser = True, port: Port = 8888) -> None:
    """Open the workbench in JupyterLab, with its code."""
    from ratingkit.workbench.servers import serve

    serve("lab", folder, lang, browser, port)


@app.command("app")
def voila(folder: Folder = None, lang: Lang = None, browser: Browser = True, port: Port = 8866) -> None:
    """Open the workbench in your browser."""
    from ratingkit.workbench.servers import serve

    serve("app", folder, lang, browser, port)


@app.command()
@_with_options_of(_replay)
def rate(
    run: "Run",
    csv: Csv = False,
    out: Annotated[Path | None, Option(help="Write the list as .csv or .xlsx.")] = None,
) -> None:
    """Compute the rating list."""
    _export_table(run.ratings, csv, out)
    if out and run.system.not_carried:
        _show_notes(run.system.not_carried)
    if csv or out:
        _show_notes(run.title)
    else:
        _show_table(run.ratings.drop(columns="start"), run.title)


def _output_study(
    result: "Checkup | Assessment", table: "pd.DataFrame", csv: bool, out: Path | None, names: bool
) -> None:
    """Write a study's report or table to `out`, by its suffix, and print the study or its table as CSV."""
    as_table = out is not None and out.suffix.lower() == ".csv"
    if out and not as_table:
        rk.report(result, out, names=names)
    _export_table(table, csv, out if as_table else None)
    if not csv:
        _show(result)


@app.command()
@_with_options_of(_read_history)
def checkup(
    history: "History", rules: Rules, amend: Amend = None, csv: Csv = False, out: ReportOut = None, names: Names = True,
    only: List = None, since: Since = None, until: Until = None, warm_up: WarmUp = 0.2,
) -> None:  # fmt: skip
    """Ask whether the rating is healthy."""
    book = rk.load_rules(rules).amend(**_parse_pairs(amend))
    result = rk.checkup(history, book, list=only, since=since, until=until, warm_up=warm_up)
    _output_study(result, result.table, csv, out, names)


@app.command()
@_with_options_of(_read_history)
def compare(
    history: "History",
    rules: Annotated[str, Option(help="The current rules: a name, NAME@DATE, a reform's file or an approval.")],
    reform: Annotated[str | None, Option(help="The proposed rules, named in the same way.")] = None,
    amend: Annotated[list[str] | None, Option("--set", metavar="KEY=VALUE", help="Propose a rule's value.")] = None,
    effective: Annotated[str | None, Option(metavar="DATE", help="The date from which those values hold.")] = None,
    recommend: Annotated[str, Option(help="Your own recommendation, for the proposal.")] = "",
    csv: Csv = False, out: ReportOut = None, names: Names = True,
    only: List = None, since: Since = None, until: Until = None, warm_up: WarmUp = 0.2,
) -> None:  # fmt: skip
    """Assess a reform against the current rules. Its table has each player's rating under both."""
    if not amend and (effective or not reform):
        raise InputError(msg("Say what is proposed: give --set with a rule's new value, or --reform alone."))
    proposed = rk.load_rules(reform or rules).amend(effective, **_parse_pairs(amend))
    result = rk.assess(
        history, rules, proposed, list=only, since=since, until=until, warm_up=warm_up, recommendation=recommend
    )
    _output_study(result, result.comparison.players, csv, out, names)


@app.command()
@_with_options_of(_replay)
def reconcile(
    run: "Run",
    official: Annotated[Path, Option(help="The official list.")],
    csv: Csv = False,
    out: Annotated[Path | None, Option(help="Write both lists side by side, as .csv or .xlsx.")] = None,
    only: Annotated[str | None, Option("--list", help="Which of several lists the official one is.")] = None,
) -> None:
    """Check our list against an official one, and look for the reading of the rules that fits it."""
    result = rk.reconcile(run.history, run.book, official, on=run.on, list=only)
    _export_table(result.table, csv, out)
    if csv:
        _show_notes(result.finding)
    else:
        _show_table(result.table[result.table["status"] != "matches"], run.title, result.finding)


@app.command()
@_with_options_of(_replay)
def explain(
    run: "Run",
    player: Annotated[str, Argument(help="A name or an id.")],
    event: Annotated[str | None, Option(help="Only this event.")] = None,
    period: Annotated[str | None, Option(help="Only this year, month (2026-03) or day.")] = None,
) -> None:
    """Show how a player's rating came about."""
    _show(run.explain(player, event=event, period=period))


@app.command()
@_with_options_of(_read_history)
def convert(history: "History", out: Annotated[Path, Option(help="A .csv, .xlsx or .trf file.")]) -> None:
    """Write results in another format."""
    history.save(out)
    if out.suffix.lower() == ".csv" and len(history.games) and len(history.listed) + len(history.awards):
        _show_notes(say("A CSV holds only the games. Write .xlsx to keep the players and awards too."))


@app.command()
@_with_options_of(_replay)
def approve(
    run: "Run",
    by: Annotated[str, Option(help="Who approves it.")],
    out: Annotated[Path, Option(help="A new .zip file.")],
    note: Annotated[str, Option(help="A remark for the report.")] = "",
    decision: Annotated[str, Option(help="The decision's number.")] = "",
    dossier: Annotated[Path | None, Option(help="A folder of charts, tables and notes to add to the report.")] = None,
    replaces: Annotated[Path | None, Option(help="The approval that this one corrects.")] = None,
) -> None:
    """Freeze the calculation into a file that anyone can check."""
    approval = rk.approve(run, by, out, dossier, note=note, decision=decision, replaces=replaces)
    _show(run.title, say("Fingerprint: {fingerprint}", fingerprint=approval.fingerprint))


@app.command()
def verify(
    approval: Path, fingerprint: Annotated[str | None, Option(help="From the signed report.")] = None, lang: Lang = None
) -> None:
    """Check an approval's hashes, and compute its lists again."""
    _show(rk.verify(approval, fingerprint))


@app.command()
def report(
    approval: Path,
    out: Annotated[Path, Option(help="A .pdf, .docx, .xlsx or .html file.")],
    names: Names = True,
    lang: Lang = None,
) -> None:
    """Write an approval's report."""
    refuse_overwriting(out, [approval])
    rk.report(approval, out, names=names)


@app.command()
def publish(
    approval: Path,
    out: Annotated[Path, Option(help="A folder. An earlier site in it is replaced.")],
    column: Annotated[list[str] | None, Option(help="A column of the players table to publish too.")] = None,
    lang: Lang = None,
) -> None:
    """Write an approved list as a website."""
    _show(rk.publish(approval, out, columns=column or ()))


def _with_options(question: Question) -> str:
    """Return a question about a file, with the options that give each of its answers."""
    lines = [question.asked]
    for answer, arguments in question.answers.items():
        assumed = cast(dict[str, str], arguments.get("assume", {}))
        lines.append(f"  {answer}:" + "".join(f' --assume "{key}={value}"' for key, value in assumed.items()))
    return "\n".join(lines)


def main() -> None:
    """Run the command line, reporting bad input or a lack of memory as a message and exit status 1."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    if not {"lab", "app"} & set(sys.argv[1:2]):
        # A command is short, and collecting garbage among the libraries' objects would take a fifth of its time.
        gc.disable()
        atexit.register(gc.freeze)
    logger = logging.getLogger("ratingkit")
    logger.handlers, logger.level = [logging.StreamHandler()], logging.INFO
    try:
        app()
    except InputError as error:
        _show_notes(_with_options(error) if isinstance(error, Question) else error)
        sys.exit(1)
    except MemoryError:
        _show_notes(say("There is not enough memory for this. Close other programs, or give fewer games."))
        sys.exit(1)
