"""An approval's zip, opened: its parts are checked by their hashes, and its tables read back."""

import hashlib
import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ratingkit.errors import InputError
from ratingkit.history.origins import Upload
from ratingkit.history.vocabulary import COLUMNS
from ratingkit.io import headers, sheets
from ratingkit.io.table import Table
from ratingkit.storage import check_format
from ratingkit.text.language import msg

FORMAT = 2
MANIFEST = "manifest.txt"
RECORD = "approval.json"
NEEDED = (RECORD, "book.toml", "list.csv", "ledger.csv", "read/games.csv")


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def fingerprint_of(parts: Mapping[str, bytes]) -> str:
    return digest(parts[MANIFEST])


def manifest_of(parts: Mapping[str, bytes]) -> bytes:
    """Names and hashes, as `sha256sum` writes and checks them."""
    return _listed(_digests(parts))


def _digests(parts: Mapping[str, bytes]) -> dict[str, str]:
    return {name: digest(parts[name]) for name in sorted(parts) if name != MANIFEST}


def _listed(digests: Mapping[str, str]) -> bytes:
    return "".join(f"{hashed}  {name}\n" for name, hashed in digests.items()).encode()


def stated_digests(manifest: bytes) -> dict[str, str]:
    """The hash that a manifest gives for each part."""
    return {name: hashed for hashed, name in re.findall(r"(\w+)  (.+)\n", manifest.decode(errors="replace"))}


def open_approval(upload: Upload) -> dict[str, bytes]:
    """Every part by name, in memory, once each has the hash that the manifest gives it."""
    archive = sheets.open_zip(upload)
    names = [member.filename for member in archive.infolist() if not member.is_dir()]
    parts = {name: sheets.unzipped(archive, name, upload.name) for name in names}
    if MANIFEST not in parts:
        raise InputError(msg("{file} is not an approval: it has no manifest.", file=upload.name))
    if RECORD in parts:
        record_of(parts, upload.name)
    stated = stated_digests(parts[MANIFEST])
    found = _digests(parts)
    changed = [
        name
        for name in sorted({*stated, *parts, *NEEDED} - {MANIFEST})
        if name not in parts or stated.get(name) != found[name]
    ]
    changed += [name for name in parts if names.count(name) > 1]
    if changed or parts[MANIFEST] != _listed(found):
        problem = msg(
            "{file} has been changed since it was approved: {parts} does not match the manifest.",
            file=upload.name,
            parts=changed[:5] or [MANIFEST],
        )
        raise InputError(problem)
    return parts


def book_text(path: Path) -> bytes:
    """The TOML of the rules that an approval was made with."""
    return open_approval(sheets.load(path))["book.toml"]


def links_of(upload: Upload) -> tuple[str, set[str]]:
    """An approval's fingerprint, and those of the approvals that it says it continues or replaces."""
    archive = sheets.open_zip(upload)
    parts = {name: sheets.unzipped(archive, name, upload.name) for name in {MANIFEST, RECORD} & {*archive.namelist()}}
    record = record_of(parts, upload.name) if RECORD in parts else {}
    return fingerprint_of(parts), {str(record.get(link)) for link in ("previous", "replaces")}


def record_of(parts: Mapping[str, bytes], file: str) -> dict[str, Any]:
    try:
        record = dict(json.loads(parts[RECORD]))
    except (ValueError, TypeError, RecursionError):
        raise sheets.damaged(file) from None
    check_format(file, record.get("format"), FORMAT)
    return record


def tables_of(parts: Mapping[str, bytes], file: str) -> list[Table]:
    """The tables as they were read. Their columns have their own names, so nothing is guessed again."""
    tables = []
    for kind in ("games", "players", "awards"):
        if content := parts.get(f"read/{kind}.csv"):
            sheet = sheets.text_sheet(file, content, ",")
            names = [name if name in COLUMNS[kind].values() else "" for name in (sheet.rows or [[]])[0]]
            if not {"games": {"player1", "player2", "result"}}.get(kind, {"player"}) <= set(names):
                raise sheets.damaged(file)
            tables.append(headers.sheet_table(sheet, headers.Header(kind, 0, names, stored=True)))
    if tables and (content := parts.get("read/people.csv")):
        tables[0].people = tables_of({"read/players.csv": content}, file)[0].frame
    return tables
