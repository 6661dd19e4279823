"""The clubs that a page can show: the workspace's registers and the samples, each by a key."""

from contextlib import suppress
from pathlib import Path

from ratingkit.errors import InputError
from ratingkit.register.register import ReadOnlyRegister, Register
from ratingkit.register.registers import Registers
from ratingkit.rules import BOOKS
from ratingkit.study.samples import SAMPLES, sample
from ratingkit.text.language import Text, msg
from ratingkit.workbench.workspace import Workspace

REGISTER_PREFIX = "results/"
"""The prefix of a register's key. Any other key is a sample's name."""
NO_CLUB = ""
"""The key that stands for no club, as before the first is started. Each page then shows a sample that suits it."""


def key_of(workspace: Workspace, folder: Path) -> str:
    """Return the key by which the settings refer to the register in a folder."""
    return REGISTER_PREFIX if folder == workspace.folder / "results" else REGISTER_PREFIX + folder.name


def name_of(register: Register) -> Text:
    """Return a register's name for display. The folder `results` itself gets a default until it is named."""
    return msg("Your results") if register.name == register.folder.name == "results" else register.name


def register_names(workspace: Workspace, shown: str = NO_CLUB) -> dict[str, Text]:
    """Return the registers' names by key, without those put away unless one is `shown`.

    One that fails to open reports why when it is chosen.
    """
    names: dict[str, Text] = {}
    for folder in Registers(workspace.folder).folders:
        try:
            register = Register(folder)
            if not register.is_put_away or key_of(workspace, folder) == shown:
                names[key_of(workspace, folder)] = name_of(register)
        except InputError:
            names[key_of(workspace, folder)] = folder.name
    return names


def register_at(workspace: Workspace, key: str) -> Register:
    """Open the register with this key. A sample becomes a read-only register under its own book."""
    if key in SAMPLES:
        return ReadOnlyRegister(sample(key), key if key in BOOKS else "elo", SAMPLES[key])
    return Register(workspace.folder / key)


def is_known(workspace: Workspace, key: str) -> bool:
    """Return whether a key, as from an address, is that of a register or a sample, or is `NO_CLUB`."""
    return key in (NO_CLUB, *SAMPLES, *(key_of(workspace, folder) for folder in Registers(workspace.folder).folders))


def chosen_key(workspace: Workspace) -> str:
    """Return the key that was chosen last, if it still exists, and otherwise the first register's."""
    key = NO_CLUB
    with suppress(InputError):  # each panel reports damaged settings when it opens
        key = workspace.settings.get("results", NO_CLUB)
    registers = register_names(workspace)
    return key if key in registers or key in SAMPLES else next(iter(registers), NO_CLUB)


def club_choices(workspace: Workspace, shown: str) -> dict[str, Text]:
    """Return the name of each club and sample by its key. The one that is shown is there even if it is gone."""
    names = register_names(workspace, shown)
    if shown.startswith(REGISTER_PREFIX):
        names.setdefault(shown, shown.removeprefix(REGISTER_PREFIX))
    return {**names, NO_CLUB: msg("A new club…") if names else msg("No club yet"), **SAMPLES}
