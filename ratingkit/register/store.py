"""Access to a register's folder: its state, which is changed whole under a lock, and its cached reading."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from ratingkit.errors import InputError, open_error
from ratingkit.folders import REGISTER_SUBFOLDER, state_path
from ratingkit.history import History
from ratingkit.register.cache import cache_reading, cached_reading, reading_key
from ratingkit.register.copies import repair_copies
from ratingkit.register.memo import memoized, not_memoizing
from ratingkit.register.migration import from_format_1
from ratingkit.register.released import first_state
from ratingkit.register.rereading import update_unchanged_files
from ratingkit.register.results import Reading, read_results
from ratingkit.register.snapshots import (
    DamagedState,
    EarlierFormat,
    archive_state_file,
    last_good_state,
    later_snapshot,
    read_state,
    save_state,
)
from ratingkit.register.state import FORMAT, RegisterState
from ratingkit.storage import ensure_folder
from ratingkit.text.language import Message, msg

LONGEST_WAIT_SECONDS = 120


class Store:
    """Loads and saves the state of one register, and caches the reading of its files.

    The state is read again at every use, or for every drawing of a page, since each page has a process of its own.
    """

    writable = True

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._cached: tuple[str, Reading] | None = None
        self._lock: BaseFileLock | None = None
        if not state_path(folder).exists():
            with self.locked():
                if not state_path(folder).exists() and last_good_state(folder) is None:
                    save_state(folder, first_state(folder))

    @memoized
    def state(self) -> RegisterState:
        """Return the state, which may be shared and must not be changed."""
        return self.fresh_state()

    def fresh_state(self) -> RegisterState:
        """Read the state, migrated if its format is old. If the file cannot be read, return the last good state."""
        try:
            state = read_state(state_path(self.folder))
        except (DamagedState, EarlierFormat, FileNotFoundError) as error:
            if not (self.folder / REGISTER_SUBFOLDER).is_dir() and isinstance(error, OSError):
                raise open_error(self.folder, error) from None
            with self.locked():
                return self._repair_state()
        except OSError as error:  # another program has it open for a moment, so nothing is written
            return self._last_good_or_raise(open_error(state_path(self.folder), error))
        if state.format < FORMAT:
            with suppress(InputError), self.locked():  # in a folder that cannot be written to, it reads as it is
                return self._repair_state()
        return state

    def _repair_state(self) -> RegisterState:
        """Migrate or recover the state file, and return the state. The caller holds the lock."""
        path = state_path(self.folder)
        try:
            state = read_state(path)  # another page may have been first
            if state.format == FORMAT:
                return state
            update_unchanged_files(self.folder, state)
            return self._save_migrated(state, state.format)
        except EarlierFormat as outdated:
            return self._save_migrated(from_format_1(self.folder, outdated.fields), 1)
        except DamagedState as error:
            state = self._last_good_or_raise(error)
        except OSError as error:
            state = self._last_good_or_raise(open_error(path, error))
        logging.getLogger("ratingkit").warning(_recovery_warning(state))
        with suppress(InputError):  # it opens all the same, and is repaired the next time
            archive_state_file(self.folder, "damaged")
            save_state(self.folder, state)
            return read_state(path)
        return state

    def _save_migrated(self, state: RegisterState, old_format: int) -> RegisterState:
        """Save a migrated state, and keep the old file among the snapshots."""
        archive_state_file(self.folder, f"format {old_format}")
        save_state(self.folder, state)
        return read_state(state_path(self.folder))

    def _last_good_or_raise(self, error: InputError) -> RegisterState:
        if state := last_good_state(self.folder):
            return state
        raise error from None

    @contextmanager
    def editing(self) -> Iterator[RegisterState]:
        """Lock the register and yield its state, then save any change unless there was an error."""
        with self.locked():
            state = self.fresh_state()
            original = state.model_copy(deep=True)
            yield state
            if state != original:
                save_state(self.folder, state.model_copy(update={"recovered": None}))

    def reading(self, state: RegisterState | None = None) -> Reading:
        """Return the files of a state, by default the saved one, read as one history. The result is cached."""
        state = state or self.state()
        key = reading_key(self.folder, state)
        if self._cached is None or self._cached[0] != key:
            self._cached = key, cached_reading(self.folder, key, lambda: read_results(self.folder, state, {}))
        return self._cached[1]

    def set_reading(self, state: RegisterState, reading: Reading) -> None:
        """Cache a reading that has already been made for this state."""
        self._cached = reading_key(self.folder, state), reading
        cache_reading(self.folder, *self._cached)

    def warnings(self) -> Iterator[Message]:
        """Yield the problems with the state and with the copies of the files, repairing copies where possible."""
        state = self.state()
        if state.recovered:
            yield _recovery_warning(state)
        elif (later := later_snapshot(self.folder, state)) and self.fresh_state() == state:
            yield msg(
                "The club's records have been replaced by an older copy, so your latest changes are missing. "
                "To get them back, copy {later} over {file} before you change anything.",
                later=later.relative_to(self.folder),
                file=state_path(Path()),
            )
        yield from repair_copies(self.folder, state.current_files)

    def refuse_if_read_only(self) -> None:
        """Do nothing, since a folder is writable. `MemoryStore` raises here."""

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Hold the register's lock, so that no other process can change it."""
        self.refuse_if_read_only()
        self._lock = lock = self._lock or FileLock(
            ensure_folder(self.folder / REGISTER_SUBFOLDER) / ".lock", LONGEST_WAIT_SECONDS
        )
        try:
            lock.acquire()
        except Timeout:
            raise InputError(msg("Another page is still changing this club. Try again in a moment.")) from None
        except OSError as error:
            raise open_error(self.folder, error) from None
        try:
            with not_memoizing():
                yield
        finally:
            lock.release()


def _recovery_warning(state: RegisterState) -> Message:
    return msg(
        "The club's records could not be read, so the last good copy was opened. It was saved on {day}. "
        "Check that your latest change is there.",
        day=state.recovered,
    )


class MemoryStore(Store):
    """A read-only store for a history that has no folder, such as a sample's."""

    writable = False

    def __init__(self, history: History) -> None:
        self.folder = Path()
        self.history = history

    def fresh_state(self) -> RegisterState:
        return RegisterState()

    def reading(self, state: RegisterState | None = None) -> Reading:
        return Reading.from_history(self.history)

    def refuse_if_read_only(self) -> None:
        if self.history.invented:
            raise InputError(msg("This is an invented sample, which cannot be changed. Start a club of your own."))
        raise InputError(msg("These results belong to no club, so nothing can be kept. Add them to one."))
