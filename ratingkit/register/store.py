"""A register's folder: its state, changed whole and under a lock, and its reading, made once."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from ratingkit.approvals.status import INNER
from ratingkit.errors import InputError, not_opened
from ratingkit.history import History
from ratingkit.register.cache import cache_reading, cached_reading, reading_key
from ratingkit.register.copies import mend_copies
from ratingkit.register.migration import from_format_1
from ratingkit.register.released import first_state
from ratingkit.register.results import Reading, read_results
from ratingkit.register.snapshots import (
    Damaged,
    EarlierFormat,
    keep_aside,
    last_good_state,
    later_snapshot,
    read_state,
    save_state,
)
from ratingkit.register.state import RegisterState, state_path
from ratingkit.storage import folder_at
from ratingkit.text.language import Message, msg

LONGEST_WAIT_SECONDS = 120


class Store:
    """The state is read anew at every use, since each open page has a process of its own."""

    writable = True

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._read: tuple[str, Reading] | None = None
        self._lock: BaseFileLock | None = None
        if not state_path(folder).exists():
            with self.locked():
                if not state_path(folder).exists() and last_good_state(folder) is None:
                    save_state(folder, first_state(folder))

    def state(self) -> RegisterState:
        """The state, migrated if it is of an earlier format. If its file cannot be read, the last good one."""
        try:
            return read_state(state_path(self.folder))
        except (Damaged, EarlierFormat, FileNotFoundError) as fault:
            if not (self.folder / INNER).is_dir() and isinstance(fault, OSError):
                raise not_opened(self.folder, fault) from None
            with self.locked():
                return self._repaired()
        except OSError as error:  # another program has it open for a moment, so nothing is written
            return self._last_good(not_opened(state_path(self.folder), error))

    def _repaired(self) -> RegisterState:
        path = state_path(self.folder)
        try:
            return read_state(path)  # another page may have been first
        except EarlierFormat as earlier:
            state = from_format_1(self.folder, earlier.fields)
            keep_aside(self.folder, "format 1")
            save_state(self.folder, state)
            return read_state(path)
        except Damaged as error:
            state = self._last_good(error)
        except OSError as error:
            state = self._last_good(not_opened(path, error))
        logging.getLogger("ratingkit").warning(_recovery_warning(state))
        with suppress(InputError):  # it opens all the same, and is healed the next time
            keep_aside(self.folder, "damaged")
            save_state(self.folder, state)
            return read_state(path)
        return state

    def _last_good(self, otherwise: InputError) -> RegisterState:
        if state := last_good_state(self.folder):
            return state
        raise otherwise from None

    @contextmanager
    def editing(self) -> Iterator[RegisterState]:
        """The state, which is saved afterwards unless there was an error."""
        with self.locked():
            state = self.state()
            untouched = state.model_copy(deep=True)
            yield state
            if state != untouched:
                save_state(self.folder, state.model_copy(update={"recovered": None}))

    def reading(self, state: RegisterState | None = None) -> Reading:
        state = state or self.state()
        key = reading_key(self.folder, state)
        if self._read is None or self._read[0] != key:
            self._read = key, cached_reading(self.folder, key, lambda: read_results(self.folder, state, {}))
        return self._read[1]

    def remember(self, state: RegisterState, reading: Reading) -> None:
        self._read = reading_key(self.folder, state), reading
        cache_reading(self.folder, *self._read)

    def warnings(self) -> Iterator[Message]:
        """What is amiss with the state, or with the copies of the files. A copy that can be made again is."""
        state = self.state()
        if state.recovered:
            yield _recovery_warning(state)
        elif (later := later_snapshot(self.folder, state)) and self.state() == state:
            yield msg(
                "The register's records have been replaced by an older copy, so your latest changes are missing. "
                "To get them back, copy {later} over {file} before you change anything.",
                later=later.relative_to(self.folder),
                file=state_path(Path()),
            )
        yield from mend_copies(self.folder, state.standing)

    def refuse_if_read_only(self) -> None:
        """A folder can be written to."""

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other pages from changing the register."""
        self.refuse_if_read_only()
        self._lock = lock = self._lock or FileLock(folder_at(self.folder / INNER) / ".lock", LONGEST_WAIT_SECONDS)
        try:
            lock.acquire()
        except Timeout:
            raise InputError(msg("Another page is still changing this register. Try again in a moment.")) from None
        except OSError as error:
            raise not_opened(self.folder, error) from None
        try:
            yield
        finally:
            lock.release()


def _recovery_warning(state: RegisterState) -> Message:
    return msg(
        "The register's records could not be read, so it has opened from its last good copy, saved on {day}. "
        "Check that your latest change is there.",
        day=state.recovered,
    )


class MemoryStore(Store):
    """A history that has no folder, such as a sample's. It can be looked at, and nothing else."""

    writable = False

    def __init__(self, history: History) -> None:
        self.folder, self.history = Path(), history

    def state(self) -> RegisterState:
        return RegisterState()

    def reading(self, state: RegisterState | None = None) -> Reading:
        return Reading.of(self.history)

    def refuse_if_read_only(self) -> None:
        if self.history.invented:
            raise InputError(msg("This is an invented sample, which cannot be changed. Start a register of your own."))
        raise InputError(msg("These results are in no register, so nothing can be kept. Add them to one."))
