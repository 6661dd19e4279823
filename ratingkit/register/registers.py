"""The registers of a workspace, and the earlier work in it that belongs to none."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ratingkit.approvals.approval import Approval, verify
from ratingkit.approvals.dossier import Dossier, Pin
from ratingkit.approvals.record import Record, read_records
from ratingkit.approvals.status import APPROVED_FOLDER, KnownApprovals
from ratingkit.errors import InputError
from ratingkit.folders import REGISTER_SUBFOLDER, free_path, numbered_name, state_path
from ratingkit.history import Upload
from ratingkit.io.sheets import load_file
from ratingkit.register import backup, chain
from ratingkit.register.copies import top_level_files
from ratingkit.register.pins import Document
from ratingkit.register.register import Register
from ratingkit.register.rules import Proposal
from ratingkit.rules import load_rules
from ratingkit.rules.reform import rebased
from ratingkit.storage import PathLike
from ratingkit.text.language import Message, msg


class LegacyWork(NamedTuple):
    """Approvals, reforms and pins that belong to no register. They stay visible, and can be attached to one."""

    approvals: dict[Path, Record]
    reforms: list[Path]
    dossiers: list[Dossier]


class Registers(NamedTuple):
    """The registers of a workspace: each folder in `results`, and `results` itself if it has files of its own."""

    workspace: Path

    @property
    def folders(self) -> list[Path]:
        root = self.workspace / "results"
        subfolders = (path for path in root.glob("*") if path.is_dir() and not path.name.startswith("."))
        folders = sorted(
            (path for path in subfolders if path.name not in ("removed", REGISTER_SUBFOLDER)),
            key=lambda path: path.name,
        )
        return [root, *folders] if state_path(root).exists() or top_level_files(root) else folders

    @property
    def registers(self) -> list[Register]:
        """The registers that can be opened. Any other raises its error when it is opened by itself."""
        registers = []
        for folder in self.folders:
            with suppress(InputError):
                registers.append(Register(folder))
        return registers

    def start(self, name: str) -> Register:
        """Create a register, under a name that no other has."""
        name = self._validate_name(name, None)
        register = Register(self._free_folder(name))
        register.rename(name)
        return register

    def restore(self, file: Upload) -> Register:
        """Restore a register from a backup. If its name is taken it gets a number, so nothing is overwritten."""
        taken = {str(register.name).casefold() for register in self.registers}
        register = Register.from_backup(file, self._free_folder(backup.name_in(file)))
        register.rename(numbered_name(str(register.name), lambda name: name.casefold() in taken))
        register.put_away(False)
        return register

    def _free_folder(self, name: str) -> Path:
        reserved = name.casefold() in ("removed", REGISTER_SUBFOLDER)
        return free_path(self.workspace / "results", f"{name} (1)" if reserved else name)

    def rename(self, register: Register, name: str) -> None:
        register.rename(self._validate_name(name, register.folder))

    def _validate_name(self, name: str, folder: Path | None) -> str:
        """Return the trimmed name, and raise if it is empty or belongs to a register outside `folder`."""
        name = name.strip()
        if not name:
            raise InputError(msg("Type a name for the club."))
        if any(str(other.name).casefold() == name.casefold() and other.folder != folder for other in self.registers):
            raise InputError(
                msg(
                    "There is already a club called {name}. Choose it, bring it back, or type another name.",
                    name=name,
                )
            )
        return name

    def _marks(self, record: Record, fingerprint: str) -> tuple[Message, ...]:
        """Return the warnings that an approval, or one that it rests on, was annulled or replaced in this workspace."""
        folders = [self.workspace / "approved", *(folder / APPROVED_FOLDER for folder in self.folders)]
        return KnownApprovals.in_folders(folders).warnings_for(record, fingerprint)

    def warnings_for(self, path: Path) -> tuple[Message, ...]:
        """Return the warnings of annulment or replacement for the approval in a file."""
        return next((self._marks(record, fingerprint) for _, fingerprint, record in read_records([path])), ())

    def verify(self, file: PathLike | Upload, fingerprint: str | None = None) -> Approval:
        """Verify an approval, and add what the workspace knows of its replacement or annulment."""
        approval = verify(file, fingerprint)
        marks = dict.fromkeys([*self._marks(approval.record, approval.fingerprint), *approval.marks])
        return replace(approval, marks=tuple(marks))

    @property
    def loose_pins(self) -> Dossier:
        """The dossier for pins made outside any register: on a sample, or in a lesson."""
        return Dossier(self.workspace / "dossiers" / "dossier")

    @property
    def earlier_work(self) -> LegacyWork:
        """The workspace's approvals, reforms and pins that belong to no register."""
        approvals = list(read_records(sorted((self.workspace / "approved").glob("*.zip"))))
        registers = self.registers if approvals else []  # every page asks, and reading each club's chain is slow
        attached = {approval.fingerprint for register in registers for approval in register.chain.approvals}
        folders = sorted({path.parent for pattern in _PIN_PATTERNS for path in self.workspace.glob(pattern)})
        return LegacyWork(
            {path: record for path, fingerprint, record in approvals if fingerprint not in attached},
            sorted((self.workspace / "reforms").glob("*.toml")),
            [Dossier(folder) for folder in folders],
        )


_PIN_PATTERNS = ("dossiers/*/????????-??????-*.json", "*/????????-??????-*.json")


def attach_approval(register: Register, path: Path) -> None:
    """Put an earlier approval into a register's chain. The next list follows it, if its day is the latest."""
    with register.store.editing() as state:
        chain.store_approval(register.folder, state, load_file(path))


def detach_approval(register: Register, path: Path) -> None:
    """Take an attached approval out of the chain again, unless a list of the register's own follows it."""
    with register.store.editing() as state:
        approvals = register.chain.approvals
        records = [approval.record for approval in approvals if not approval.link.attached]
        for link in (approval.link for approval in approvals if approval.path == path and approval.link.attached):
            if any(link.fingerprint in (record.previous, record.replaces) for record in records):
                raise InputError(msg("A later approval of this club follows this one, so it cannot be removed."))
            state.approvals.remove(link)


def attach_reform(register: Register, path: Path) -> Proposal:
    """Save a reform's file as a proposal, by applying its changes to the register's rules in force."""
    return register.save_proposal(rebased(load_rules(path), register.rules))


def attach_pin(register: Register, pin: Pin, document: Document = None) -> Pin:
    return register.pins(document).take(pin)
