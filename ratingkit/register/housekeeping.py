"""A register's name and backup, and its warnings about what is wrong or left out."""

from collections.abc import Collection
from datetime import date
from pathlib import Path

from ratingkit.approvals.status import conflict_warnings
from ratingkit.errors import InputError
from ratingkit.folders import REGISTER_SUBFOLDER
from ratingkit.io.writers.tables import wrong_suffix_error
from ratingkit.register import backup
from ratingkit.register.fixes import fix_reasons
from ratingkit.register.pins import PinsMixin
from ratingkit.register.results import left_out_notes
from ratingkit.storage import PathLike, save
from ratingkit.text.language import Message, Text, counted, msg


class HousekeepingMixin(PinsMixin):
    """The part of `Register` that looks after the register as a whole."""

    def backup(self, path: PathLike) -> Path:
        """Write the whole register to one zip file.

        Args:
            path: The `.zip` file to write. An existing file is overwritten only if it is a backup too.

        Returns:
            The path of the backup.
        """
        if Path(path).suffix.lower() != ".zip":
            raise wrong_suffix_error(path, [".zip"])
        if Path(path).resolve().is_relative_to((self.folder / REGISTER_SUBFOLDER).resolve()):
            raise InputError(msg("A backup cannot be saved among the club's own files. Choose another folder."))
        return save(path, backup.backup_bytes(self.store), replace=backup.is_backup(Path(path)))

    @property
    def writable(self) -> bool:
        """Whether the register can be changed, which one that is only held in memory cannot."""
        return self.store.writable

    @property
    def folder(self) -> Path:
        """The folder that holds the register's files."""
        return self.store.folder

    @property
    def name(self) -> Text:
        """The register's name, by default that of its folder."""
        return self.store.state().name or self.folder.name

    def rename(self, name: str) -> None:
        """Rename the register. Its folder keeps its name, so that open pages can still find it."""
        if not name.strip():
            raise InputError(msg("Type a name for the club."))
        with self.store.editing() as state:
            state.name = name.strip()

    @property
    def is_put_away(self) -> bool:
        """Whether the register is hidden from the pages' list of registers."""
        return self.store.state().put_away

    def put_away(self, away: bool = True) -> None:
        """Hide the register from the pages' list of registers, or show it again. Nothing is deleted."""
        with self.store.editing() as state:
            state.put_away = away

    @property
    def warnings(self) -> list[Message]:
        """Problems with the register itself: a recovered or duplicated state file, a lost approval, a pending fix."""
        state = self.store.state()
        fixes = [] if state.fix_declined else fix_reasons(state)
        return [
            *self._conflict_warnings,
            *(self.store.warnings() if self.writable else ()),
            *self.chain.warnings,
            *fixes,
        ]

    @property
    def _conflict_warnings(self) -> tuple[Message, ...]:
        """Warnings about second copies of the state file, such as a cloud drive leaves."""
        return conflict_warnings(self.folder / REGISTER_SUBFOLDER) if self.writable else ()

    def left_out(self, unfinished: Collection[str] = ()) -> list[Message]:
        """Describe what no list counts. A run's `notes` add what its day leaves out.

        Args:
            unfinished: Events to report as waiting for a later list.

        Returns:
            Messages about skipped rows, unplayed and voided games and files not yet added, then the `warnings`.
        """
        return [*self.not_counted(None, unfinished), *self.warnings]

    def not_counted(self, day: date | None, unfinished: Collection[str] = ()) -> list[Message]:
        """Describe what is in the results or the folder but does not count in the list of a day."""
        notes = list(left_out_notes(self.store.reading(), day))
        if waiting := [path.name for path in self.waiting]:
            notes.append(
                counted(
                    "{n:,} file in the club's folder is new or changed, and does not count until you add it: {names}.",
                    "{n:,} files in the club's folder are new or changed, and do not count until you add them: "
                    "{names}.",
                    len(waiting),
                    names=waiting[:10],
                )
            )
        if unfinished:
            notes.append(
                counted(
                    "{n:,} event is not over, and waits for a later list: {names}.",
                    "{n:,} events are not over, and wait for a later list: {names}.",
                    len(unfinished),
                    names=list(unfinished),
                )
            )
        return notes
