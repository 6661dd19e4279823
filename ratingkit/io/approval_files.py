"""Open an approval's zip, verify its parts against the manifest, and read its tables back."""

import hashlib
import json
import re
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypedDict, cast

from ratingkit.errors import InputError
from ratingkit.folders import is_register_state
from ratingkit.history.layout import Layout
from ratingkit.history.origins import Origin, Upload
from ratingkit.history.vocabulary import COLUMNS
from ratingkit.io import rows, sheets
from ratingkit.io.table import Table
from ratingkit.storage import check_format
from ratingkit.text.language import msg

FORMAT = 3
MANIFEST = "manifest.txt"
RECORD = "approval.json"
REQUIRED_PARTS = (RECORD, "book.toml", "list.csv", "ledger.csv", "read/games.csv")
_CHOOSE_APPROVAL = msg("Choose the ZIP file that came with the signed report.")


class RecordFields(TypedDict, total=False):
    """The fields of approval.json that the readers use. `approvals.record.Record` validates the whole file."""

    aliases: dict[str, str]
    split: str | None
    first_side: str
    own_rules: list[str]


def digest(content: bytes) -> str:
    """Return the SHA-256 hash in hexadecimal."""
    return hashlib.sha256(content).hexdigest()


def fingerprint_of(parts: Mapping[str, bytes]) -> str:
    """Return an approval's fingerprint, which is the hash of its manifest."""
    return digest(parts[MANIFEST])


def build_manifest(parts: Mapping[str, bytes]) -> bytes:
    """Build the manifest: the parts' hashes and names, in the format of `sha256sum`."""
    return _format_manifest(_digests(parts))


def _digests(parts: Mapping[str, bytes]) -> dict[str, str]:
    names = sorted(parts.keys() - {MANIFEST})
    with ThreadPoolExecutor() as pool:  # hashing lets other threads run
        return dict(zip(names, pool.map(digest, (parts[name] for name in names)), strict=True))


def _format_manifest(digests: Mapping[str, str]) -> bytes:
    return "".join(f"{hashed}  {name}\n" for name, hashed in digests.items()).encode()


def parse_manifest(manifest: bytes) -> dict[str, str]:
    """Parse a manifest into each part's hash, by name."""
    return {name: hashed for hashed, name in re.findall(r"(\w+)  (.+)\n", manifest.decode(errors="replace"))}


def open_approval(upload: Upload) -> dict[str, bytes]:
    """Return an approval's parts by name. Raise `InputError` unless they all match the manifest."""
    archive = sheets.open_zip(upload)
    names = [member.filename for member in archive.infolist() if not member.is_dir()]
    if MANIFEST not in names and any(map(is_register_state, names)):
        raise InputError(msg("{file} is a backup of a whole club.", file=upload.name), _CHOOSE_APPROVAL)
    parts = {name: sheets.read_member(archive, name, upload.name) for name in names}
    if MANIFEST not in parts:
        raise InputError(msg("{file} is not an approval.", file=upload.name), _CHOOSE_APPROVAL)
    if RECORD in parts:
        read_record_json(parts, upload.name)
    stated = parse_manifest(parts[MANIFEST])
    actual = _digests(parts)
    changed = [
        name
        for name in sorted({*stated, *parts, *REQUIRED_PARTS} - {MANIFEST})
        if name not in parts or stated.get(name) != actual[name]
    ]
    changed += [name for name in parts if names.count(name) > 1]
    if changed or parts[MANIFEST] != _format_manifest(actual):
        problem = msg(
            "{file} has been changed since it was approved. This part differs: {parts}.",
            file=upload.name,
            parts=changed[:5] or [MANIFEST],
        )
        raise InputError(problem)
    return parts


def read_book_toml(path: Path) -> bytes:
    """Return the TOML of the rules that an approval was made with."""
    return open_approval(sheets.load_file(path))["book.toml"]


def read_links(upload: Upload) -> tuple[str, set[str]]:
    """Return an approval's fingerprint, and the fingerprints of the approvals that it continues or replaces."""
    archive = sheets.open_zip(upload)
    parts = {
        name: sheets.read_member(archive, name, upload.name) for name in {MANIFEST, RECORD} & {*archive.namelist()}
    }
    record = read_record_json(parts, upload.name) if RECORD in parts else {}
    return fingerprint_of(parts), {str(record.get(link)) for link in ("previous", "replaces")}


def read_record_json(parts: Mapping[str, bytes], file: str) -> RecordFields:
    """Parse an approval's approval.json, and check its format version."""
    try:
        record = dict(json.loads(parts[RECORD]))
    except (ValueError, TypeError, RecursionError):
        raise sheets.damaged_file_error(file) from None
    check_format(file, record.get("format"), FORMAT)
    return cast(RecordFields, record)


def read_tables(parts: Mapping[str, bytes], file: str, origin: Origin) -> list[Table]:
    """Read back the tables that an approval stores. They have standard column names, so nothing is guessed again."""
    tables = []
    for kind in ("games", "players", "awards"):
        if content := parts.get(f"read/{kind}.csv"):
            sheet = sheets.text_sheet(file, content, ",")
            headings = tuple(" ".join(cell.split()) for cell in (sheet.rows or [[]])[0])
            names = tuple(name if name in COLUMNS[kind].values() else "" for name in headings)
            if not {"games": {"player1", "player2", "result"}}.get(kind, {"player"}) <= set(names):
                raise sheets.damaged_file_error(file)
            layout = Layout(headings, names, 1, kind)
            tables.append(rows.build_table(sheet, layout, rows.body_of(sheet, layout), origin))
    if tables and (content := parts.get("read/people.csv")):
        tables[0].people = read_tables({"read/players.csv": content}, file, origin)[0].frame
    return tables
