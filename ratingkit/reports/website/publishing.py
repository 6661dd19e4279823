"""Write a list's website to a folder, or to a ZIP."""

import io
import re
import zipfile
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Protocol, runtime_checkable

from ratingkit.approvals.approval import Approval
from ratingkit.engine.run import Run
from ratingkit.errors import InputError, open_error
from ratingkit.reports.rating_list import RatingList
from ratingkit.reports.website.pages import Website
from ratingkit.reports.writing import Reportable, checked_language, collecting_rarely, draft_or_approval, stamp_of
from ratingkit.storage import PathLike, ensure_folder, save
from ratingkit.text.language import first_few, msg, speaking

MANIFEST = ".ratingkit-files"
"""The list of the files that were written, which alone may be replaced or removed."""
_OWN_FILE = re.compile(r"(index|rules|list-\d+|players/[0-9a-f]{12}(-\d+)?)\.html|(site|rows-\d+)\.js|site\.css")


@runtime_checkable
class HasLists(Protocol):
    """A register, as far as publishing needs one."""

    @property
    def last_list(self) -> Approval | None: ...


def publish(
    source: HasLists | Reportable, folder: PathLike, lang: str | None = None, columns: Sequence[str] = ()
) -> Path:
    """Write a rating list as a static website: the list, a page for each player, and the rules.

    Publishing again replaces the earlier site, and touches no file that it did not write.

    Args:
        source: A register, whose last approved list is taken; an approval, or its path; or a run, marked as a draft.
        folder: Where to write. It is created if it is missing.
        lang: "en" or "ru". The default is the current language.
        columns: Columns of the players table to publish too, such as "club". By default none is.

    Returns:
        The path of `index.html`.

    >>> import tempfile
    >>> import ratingkit as rk
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     index = rk.publish(rk.replay(rk.sample("hand"), "elo"), folder)
    ...     len(list(index.parent.glob("players/*.html")))
    4
    """
    with speaking(checked_language(lang)), collecting_rarely():
        files = _files(source, columns)
        target = ensure_folder(folder)
        try:
            # The earlier site stays whole until the new one is.
            with TemporaryDirectory(prefix=".", dir=target) as name:
                staging = Path(name)
                (staging / "players").mkdir()
                written = [path for path, text in files if (staging / path).write_bytes(text.encode())]
                _move_into_place(written, staging, target)
        except OSError as error:
            raise open_error(error.filename or target, error) from None
    return target / "index.html"


def website_zip(source: HasLists | Reportable, lang: str | None = None, columns: Sequence[str] = ()) -> bytes:
    """Return a ZIP of what `publish` would write."""
    buffer = io.BytesIO()
    archive = zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED)
    with speaking(checked_language(lang)), collecting_rarely(), archive:
        for path, text in _files(source, columns):
            archive.writestr(path, text)
        archive.writestr(MANIFEST, "\n".join(archive.namelist()))
    return buffer.getvalue()


def _files(source: HasLists | Reportable, columns: Sequence[str]) -> Iterator[tuple[str, str]]:
    listed = source.last_list if isinstance(source, HasLists) else source
    if listed is None:
        raise InputError(msg("There is no approved list to publish. Approve one first."))
    paper = draft_or_approval(listed, None)
    draft = paper.draft if isinstance(paper, Approval) else paper
    if not isinstance(draft.result, Run):
        raise InputError(msg("Only a rating list can be published as a website."))
    names = [columns] if isinstance(columns, str) else columns or ()
    return Website(RatingList(draft, draft.result), stamp_of(paper), names).files()


def _move_into_place(written: Collection[str], staging: Path, target: Path) -> None:
    """Replace the earlier site by the new one, unless that would overwrite a file of someone else's."""
    manifest = target / MANIFEST
    earlier = set(
        filter(_OWN_FILE.fullmatch, manifest.read_text("utf-8", "replace").split() if manifest.exists() else ())
    )
    if foreign := [path for path in written if path not in earlier and (target / path).exists()]:
        raise InputError(
            msg(
                "The website would overwrite these files in {folder}: {names}. Choose another folder.",
                folder=target,
                names=first_few(foreign, 3),
            )
        )
    save(manifest, "\n".join(sorted({*earlier, *written})).encode())
    (target / "players").mkdir(exist_ok=True)
    for path in written:
        (staging / path).replace(target / path)
    for path in earlier.difference(written):
        (target / path).unlink(missing_ok=True)
    save(manifest, "\n".join(sorted(written)).encode())
