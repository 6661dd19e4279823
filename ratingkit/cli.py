"""The commands. They only parse and call."""

import atexit
import gc
import io
import logging
import sys
from collections.abc import Callable
from functools import wraps
from inspect import Parameter, signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

import ratingkit as rk
from ratingkit.errors import InputError
from ratingkit.text.language import LANGUAGES, msg, say, set_language

if TYPE_CHECKING:
    from ratingkit.engine.run import Run
    from ratingkit.history import History

app = typer.Typer(
    help="A workbench for people who run Elo-style ratings.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)


def _language(given: str | None) -> str | None:
    if given is not None:
        if given not in LANGUAGES:
            raise typer.BadParameter(" or ".join(LANGUAGES))
        set_language(given)
    return given


Lang = Annotated[str | None, Option(help="en or ru. The default is the system's.", callback=_language, is_eager=True)]
Folder = Annotated[Path | None, Argument(help="The workspace. The default is ratingkit-workspace in your home folder.")]
Browser = Annotated[bool, Option(help="Open the browser.")]
Port = Annotated[int, Option(min=0, max=65535, help="If it is busy, the next free one is taken.")]


def _tell(*notes: object) -> None:
    for note in notes:
        print(note, file=sys.stderr)


def _given(supplier: Callable[..., Any]) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Replaces a function's first parameter by the supplier's options, so that commands share them."""

    def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
        shared, own = signature(supplier).parameters, [*signature(function).parameters.values()][1:]

        @wraps(function)
        def supplied(**given: Any) -> Any:
            return function(supplier(**{name: given.pop(name) for name in shared}), **given)

        parameters = [p.replace(kind=Parameter.KEYWORD_ONLY) for p in (*own, *shared.values())]
        supplied.__signature__ = signature(function).replace(parameters=parameters)  # type: ignore[attr-defined]
        supplied.__annotations__ = {p.name: p.annotation for p in parameters}
        return supplied

    return decorate


def _pairs(given: list[str] | None) -> dict[str, str]:
    for text in given or ():
        if "=" not in text:
            raise InputError(msg('"{text}" needs an equals sign, as in k=32.', text=text))
    return {key.strip(): value.strip() for key, _, value in (text.partition("=") for text in given or ())}


def _history(
    files: Annotated[list[Path], Argument(help="Results: tables, TRF, PGN, crosstables, folders, an approval.")],
    players: Annotated[Path | None, Option(help="Starting ratings and decisions.")] = None,
    awards: Annotated[Path | None, Option(help="Prize points outside knockouts.")] = None,
    events: Annotated[Path | None, Option(help="Dates, lists, formats and categories that the files lack.")] = None,
    split: Annotated[str | None, Option(help="Where an event starts again: day, month or never.")] = None,
    encoding: Annotated[str | None, Option(help="Such as cp1251.")] = None,
    column: Annotated[
        list[str] | None, Option(metavar="HEADER=COLUMN", help="What a header, or a position from 0, holds.")
    ] = None,
    alias: Annotated[list[str] | None, Option(metavar="NAME=NAME", help="The first name means the second.")] = None,
    day_first: Annotated[bool | None, Option("--day-first/--month-first", help="How to read 01/02/2026.")] = None,
    skip_bad_rows: Annotated[bool, Option("--skip-bad-rows", help="Go on without them, and list them.")] = False,
    replace: Annotated[
        bool, Option("--replace", help="A later file's report of an event replaces an earlier one's.")
    ] = False,
    lang: Lang = None,
) -> "History":
    columns = {int(key) if key.isdecimal() else key: name for key, name in _pairs(column).items()}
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
        aliases=_pairs(alias),
        replace=replace,
    )
    _tell(*history.notes)
    return history


@_given(_history)
def _run(
    history: "History",
    rules: Annotated[str, Option(help="A book's name, NAME@DATE, a reform's file, or an approval.")],
    amend: Annotated[list[str] | None, Option("--set", metavar="KEY=VALUE", help="Amend a rule.")] = None,
    on: Annotated[str | None, Option(metavar="DATE", help="The day of the list.")] = None,
) -> "Run":
    run: Run = rk.replay(history, rk.load_rules(rules).amend(**_pairs(amend)), on)
    _tell(*run.notes)
    return run


@app.command()
def lab(folder: Folder = None, lang: Lang = None, browser: Browser = True, port: Port = 8888) -> None:
    """Open JupyterLab on a workspace."""
    from ratingkit.workbench.servers import serve

    serve("lab", folder, lang, browser, port)


@app.command("app")
def voila(folder: Folder = None, lang: Lang = None, browser: Browser = True, port: Port = 8866) -> None:
    """Open the same notebooks with the code hidden."""
    from ratingkit.workbench.servers import serve

    serve("app", folder, lang, browser, port)


@app.command()
@_given(_run)
def rate(
    run: "Run",
    csv: Annotated[bool, Option("--csv", help="Print CSV at full precision.")] = False,
    out: Annotated[Path | None, Option(help="Write the list as .csv or .xlsx.")] = None,
) -> None:
    """Compute the rating list."""
    from ratingkit.history.notes import NOT_CARRIED
    from ratingkit.history.writers.tables import csv_bytes, write_table
    from ratingkit.text.headings import cells

    if out:
        write_table(run.ratings, out)
        _tell(*[NOT_CARRIED] * (run.book.system in ("fide", "backgammon")))
    if csv or out:
        _tell(run.title)
        sys.stdout.write(csv_bytes(run.ratings, for_excel=False).decode() if csv else "")
        return
    headings, figures, rows = cells(run.ratings.drop(columns="start"))
    widths = [max(map(len, column)) for column in zip(headings, *rows, strict=True)]
    layout = "  ".join(f"{{:{'>' if figure else '<'}{width}}}" for figure, width in zip(figures, widths, strict=True))
    print(run.title, *(layout.format(*row).rstrip() for row in (headings, *rows)), sep="\n")


@app.command()
@_given(_run)
def explain(
    run: "Run",
    player: Annotated[str, Argument(help="A name or an id.")],
    event: Annotated[str | None, Option(help="Only this event.")] = None,
    period: Annotated[str | None, Option(help="Only this year, month (2026-03) or day.")] = None,
) -> None:
    """Show how a player's rating came about."""
    print(run.explain(player, event=event, period=period))


@app.command()
@_given(_history)
def convert(history: "History", out: Annotated[Path, Option(help="A .csv, .xlsx or .trf file.")]) -> None:
    """Write results in another format."""
    history.save(out)
    if out.suffix.lower() == ".csv" and len(history.games) and len(history.listed) + len(history.awards):
        _tell(say("A CSV holds only the games. Write .xlsx to keep the players and awards too."))


@app.command()
@_given(_run)
def approve(
    run: "Run",
    by: Annotated[str, Option(help="Who approves it.")],
    out: Annotated[Path, Option(help="A new .zip file.")],
    note: Annotated[str, Option(help="A remark for the report.")] = "",
    decision: Annotated[str, Option(help="The decision's number.")] = "",
    dossier: Annotated[Path | None, Option(help="A folder of pins to include.")] = None,
    replaces: Annotated[Path | None, Option(help="The approval that this one corrects.")] = None,
) -> None:
    """Freeze the calculation into a file that anyone can check."""
    approval = rk.approve(run, by, out, dossier, note=note, decision=decision, replaces=replaces)
    print(say("Fingerprint: {fingerprint}", fingerprint=approval.fingerprint))


@app.command()
def verify(
    approval: Path, fingerprint: Annotated[str | None, Option(help="From the signed paper.")] = None, lang: Lang = None
) -> None:
    """Check an approval's hashes, and compute its lists again."""
    print(rk.verify(approval, fingerprint))


@app.command()
def report(
    approval: Path, out: Annotated[Path, Option(help="A .pdf, .docx, .xlsx or .html file.")], lang: Lang = None
) -> None:
    """Write an approval's report."""
    rk.report(approval, out)


def main() -> None:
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
        _tell(error)
        sys.exit(1)
    except MemoryError:
        _tell(say("There is not enough memory for this. Close other programs, or give fewer games."))
        sys.exit(1)
