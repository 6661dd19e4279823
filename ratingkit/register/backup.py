"""Backs up a whole register as one zip of its folder, and restores a register from such a zip."""

import io
import secrets
import shutil
import zipfile
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from ratingkit.errors import InputError, open_error
from ratingkit.folders import REGISTER_SUBFOLDER, is_register_state, stored_name
from ratingkit.history import Upload
from ratingkit.io import sheets
from ratingkit.register.chain import chain_of
from ratingkit.register.copies import repair_copies, top_level_files
from ratingkit.register.store import Store
from ratingkit.storage import ensure_folder, is_clutter
from ratingkit.text.language import msg

Backup = Path | Upload


def is_backup(file: Backup) -> bool:
    try:
        with _open(file) as archive:
            return any(map(is_register_state, archive.namelist()))
    except InputError:
        return False


def backup_bytes(store: Store) -> bytes:
    """Return a zip of the register and the files waiting in its folder, under a top folder of the same name."""
    folder = store.folder
    buffer = io.BytesIO()
    with store.locked(), zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        state = store.state()
        if problems := repair_copies(folder, state.current_files):
            raise InputError(*problems)
        approvals = (approval.path for approval in chain_of(folder, state).approvals if approval.path)
        for path in dict.fromkeys([*_files_to_back_up(folder), *approvals]):
            method = zipfile.ZIP_STORED if path.suffix in (".zip", ".xlsx") else zipfile.ZIP_DEFLATED
            try:
                archive.write(path, Path(folder.name, path.relative_to(folder)), method)
            except OSError as error:
                raise open_error(path, error) from None
    return buffer.getvalue()


def name_in(backup: Backup) -> str:
    """The name of the folder that a backup was made of."""
    with _open(backup) as archive:
        return _root(archive, backup.name).name or PurePosixPath(backup.name).stem


def restore(backup: Backup, folder: Path) -> None:
    """Unpack a backup, or any zip of a register's folder, into a folder that is missing or empty. All or nothing."""
    if folder.exists() and (not folder.is_dir() or not all(map(is_clutter, folder.iterdir()))):
        raise InputError(msg("{folder} is not empty. Restore the backup into a new folder.", folder=folder))
    # Not a temporary folder of the system's, whose files Windows would leave to their owner alone.
    unpacked = ensure_folder(folder.parent / f".{secrets.token_hex(8)}.part")
    try:
        _unpack(backup, unpacked)
        with Store(unpacked).editing() as state:
            if not state.name and (name := name_in(backup)) != folder.name:
                state.name = name
        # The state comes last, so that nobody opens a register that is half there.
        for path in sorted(unpacked.iterdir(), key=lambda path: path.name == REGISTER_SUBFOLDER):
            path.rename(ensure_folder(folder) / path.name)
    except OSError as error:
        raise open_error(folder, error) from None
    finally:
        shutil.rmtree(unpacked, ignore_errors=True)


def _files_to_back_up(folder: Path) -> Iterator[Path]:
    yield from (path for path in top_level_files(folder) if not is_backup(path))
    yield from (
        path for path in sorted((folder / REGISTER_SUBFOLDER).rglob("*")) if path.is_file() and not is_clutter(path)
    )


def _unpack(backup: Backup, folder: Path) -> None:
    with _open(backup) as archive:
        root = _root(archive, backup.name)
        if sum(member.file_size for member in archive.infolist()) > shutil.disk_usage(folder.parent).free:
            raise InputError(msg("There is no room on the disk to unpack {file}.", file=backup.name))
        for name, member in sheets.zip_members(archive, backup.name).items():
            if PurePosixPath(name).is_relative_to(root) and not is_clutter(name):
                # Whatever names a zip has, each becomes a plain name under the folder.
                path = folder.joinpath(*map(stored_name, PurePosixPath(name).relative_to(root).parts))
                ensure_folder(path.parent)
                path.write_bytes(sheets.read_member(archive, member, backup.name))


def _root(archive: zipfile.ZipFile, file: str) -> PurePosixPath:
    """Return the folder within a zip that holds the register, and raise unless there is exactly one."""
    states = [PurePosixPath(name) for name in sheets.zip_members(archive, file) if is_register_state(name)]
    if not states:
        raise InputError(msg("{file} is not a club's backup, or it is damaged.", file=file))
    if len(states) > 1:
        raise InputError(
            msg("{file} holds several clubs. Unpack it into the folder “results” of your workspace.", file=file)
        )
    return states[0].parent.parent


def _open(file: Backup) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(file if isinstance(file, Path) else io.BytesIO(file.content))
    except OSError as error:
        raise open_error(file.name, error) from None
    except sheets.DAMAGED_ZIP:
        raise sheets.damaged_file_error(file.name) from None
