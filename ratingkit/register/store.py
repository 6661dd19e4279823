"""A register's folder: its state, changed whole and under a lock, and its reading, made once."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from ratingkit.errors import InputError, not_opened
from ratingkit.history import History
from ratingkit.register.kept import keep_reading, kept_reading, reading_key
from ratingkit.register.released import first_state
from ratingkit.register.results import Reading, read_results
from ratingkit.register.state import INNER, State, load_state, save_state, state_path
from ratingkit.storage import folder_at
from ratingkit.text.language import msg

LONGEST_WAIT_SECONDS = 120


class Store:
    """The state is read anew at every use, since each open page has a process of its own."""

    writable = True

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._read: tuple[str, Reading] | None = None
        if not state_path(folder).exists():
            with self._locked():
                if not state_path(folder).exists():
                    save_state(folder, first_state(folder))

    def state(self) -> State:
        return load_state(self.folder)

    @contextmanager
    def editing(self) -> Iterator[State]:
        """The state, which is saved afterwards unless there was an error."""
        with self._locked():
            state = self.state()
            untouched = state.model_copy(deep=True)
            yield state
            if state != untouched:
                save_state(self.folder, state)

    def reading(self, state: State | None = None) -> Reading:
        state = state or self.state()
        key = reading_key(self.folder, state)
        if self._read is None or self._read[0] != key:
            self._read = key, kept_reading(self.folder, key, lambda: read_results(self.folder, state, {}))
        return self._read[1]

    def remember(self, state: State, reading: Reading) -> None:
        self._read = reading_key(self.folder, state), reading
        keep_reading(self.folder, *self._read)

    def refuse_if_read_only(self) -> None:
        """A folder can be written to."""

    @contextmanager
    def _locked(self) -> Iterator[None]:
        self.refuse_if_read_only()
        lock = FileLock(folder_at(self.folder / INNER) / ".lock", timeout=LONGEST_WAIT_SECONDS)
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


class Exhibit(Store):
    """A history that has no folder, such as a sample's. It can be looked at, and nothing else."""

    writable = False

    def __init__(self, history: History) -> None:
        self.folder, self.history = Path(), history

    def state(self) -> State:
        return State()

    def reading(self, state: State | None = None) -> Reading:
        return Reading.of(self.history)

    def refuse_if_read_only(self) -> None:
        if self.history.invented:
            raise InputError(msg("This is an invented sample, which cannot be changed. Start a register of your own."))
        raise InputError(msg("These results are in no register, so nothing can be kept. Add them to one."))
