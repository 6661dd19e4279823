"""Which register the pages show: one of the workspace's own, or a sample. It is all that they remember."""

from contextlib import suppress
from pathlib import Path

from ratingkit.errors import InputError
from ratingkit.register.register import ReadOnlyRegister, Register
from ratingkit.register.registers import Registers
from ratingkit.rules import BOOKS
from ratingkit.study.samples import SAMPLES, sample
from ratingkit.text.language import Text, msg
from ratingkit.workbench.workspace import Workspace

OWN = "results/"
"""How the key of a register begins. Any other key is a sample's name."""


def key_of(workspace: Workspace, folder: Path) -> str:
    return OWN if folder == workspace.folder / "results" else OWN + folder.name


def name_of(register: Register) -> Text:
    """The folder `results` itself has no name until it is given one."""
    return msg("Your results") if register.name == register.folder.name == "results" else register.name


def own_registers(workspace: Workspace) -> dict[str, Text]:
    """The name of each register that is not put away. One that does not open says why when it is chosen."""
    names: dict[str, Text] = {}
    for folder in Registers(workspace.folder).folders:
        try:
            register = Register(folder)
            if not register.is_put_away:
                names[key_of(workspace, folder)] = name_of(register)
        except InputError:
            names[key_of(workspace, folder)] = folder.name
    return names


def register_at(workspace: Workspace, key: str) -> Register:
    """A sample is shown under its own book."""
    if key in SAMPLES:
        return ReadOnlyRegister(sample(key), key if key in BOOKS else "elo", SAMPLES[key])
    return Register(workspace.folder / key)


def chosen_key(workspace: Workspace) -> str | None:
    """What was chosen last, if it is still there. Until something is chosen, the first register."""
    key, own = workspace.settings.get("results", ""), own_registers(workspace)
    return key if key in own or key in SAMPLES else next(iter(own), None)


def chosen_register(workspace: Workspace | None = None) -> Register | None:
    """The user's own register that is chosen. None while a sample is, or if it does not open."""
    workspace = workspace or Workspace.at()
    with suppress(InputError):
        if (key := chosen_key(workspace)) and key.startswith(OWN):
            return register_at(workspace, key)
    return None
