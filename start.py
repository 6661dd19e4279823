"""Installs ratingkit into .venv if need be, and opens the workbench.

python start.py          the workbench, with the code hidden
python start.py lab      JupyterLab
python start.py test     the tests
python start.py refresh  moves constraints.txt to the latest versions, which then have to be tested
"""

# An old Python has to get as far as the message about its version.
from __future__ import annotations

import ctypes
import hashlib
import os
import platform
import re
import signal
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

HERE = Path(__file__).resolve().parent
ENVIRONMENT = HERE / ".venv"
PYTHON = str(ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python"))
DOWNLOADS = "https://www.python.org/downloads/"
CAUSES = {
    r"Errno 28|No space left|WinError 112": "The disk is full. ratingkit needs about 2 GB.",
    r"Long Path|WinError 206|name too long": "The path is too long for Windows. Move this folder, as to C:\\ratingkit.",
    r"WinError (32|5)\b|Permission denied": "A file is in use or protected. Close every ratingkit window first.",
    r"(Connection|Resolution|Proxy|SSL)Error|timed out|Retrying": "Check the internet connection, and try again.",
    r"No matching distribution|ResolutionImpossible|subprocess-exited-with-error": (
        f"A library has no build for this Python on this computer. Try Python 3.13: {DOWNLOADS}"
    ),
}
"""What pip's words mean. A lost connection also ends in "No matching distribution", so it comes first."""


def obstacle() -> str | None:
    """Why ratingkit cannot run with this Python, as far as that is known before installing."""
    if sys.version_info < (3, 11):  # noqa: UP036
        return f"ratingkit needs Python 3.11 or later: {DOWNLOADS}"
    if sys.maxsize < 2**32:
        return f"This Python is 32-bit, and ratingkit needs a 64-bit one: {DOWNLOADS}"
    if sysconfig.get_platform() == "win-arm64":
        return f'The libraries have no builds for ARM. Install the "Windows installer (64-bit)" instead: {DOWNLOADS}'
    # Some builds of Python call every later macOS 10.16.
    if sys.platform == "darwin" and re.match(r"11\b|10\.(?!16)", platform.mac_ver()[0]):
        return "ratingkit needs macOS 12 or later."
    if sys.platform == "darwin" and platform.machine() == "x86_64" and sys.version_info >= (3, 14):
        return f"On a Mac with an Intel processor, ratingkit needs Python 3.11, 3.12 or 3.13: {DOWNLOADS}"
    if sys.platform == "win32":
        try:
            ctypes.WinDLL("msvcp140.dll")
        except OSError:
            return "Install Microsoft's Visual C++ runtime first: https://aka.ms/vs/17/release/vc_redist.x64.exe"
    return None


def cause_of(output: str) -> str:
    """Why an installation failed, from what pip printed."""
    return next((cause for words, cause in CAUSES.items() if re.search(words, output)), "The lines above say why.")


def works() -> bool:
    """Whether the environment's Python runs and finds its libraries. Updating Python can end either."""
    try:
        return subprocess.call([PYTHON, "-c", "import pip"], stderr=subprocess.DEVNULL) == 0
    except OSError:
        return False


def make_environment() -> None:
    """Make the environment for this Python. One for another patch of the same version keeps its libraries."""
    settings = ENVIRONMENT / "pyvenv.cfg"
    version = "version = {}.{}.".format(*sys.version_info)
    is_same_version = settings.exists() and version in settings.read_text("utf-8")
    # Windows cannot replace a program that is running, so one that works is left alone.
    if is_same_version and works():
        return
    for link in ENVIRONMENT.glob("bin/python*"):
        link.unlink()
    venv.create(ENVIRONMENT, with_pip=True, clear=not is_same_version, symlinks=os.name != "nt")


def install(extras: str) -> None:
    """Install the tested versions, unless they are installed and work. That is so offline too, and for a new Python."""
    mark = ENVIRONMENT / f"installed{extras}"
    requirements = [(HERE / name).read_bytes() for name in ("pyproject.toml", "constraints.txt")]
    digest = hashlib.sha256(b"".join([os.fsencode(HERE), *requirements])).hexdigest()

    def is_installed() -> bool:
        return mark.exists() and mark.read_text() == digest

    if not (is_installed() and works()):
        make_environment()
    if not is_installed():
        run_pip(extras)
        mark.write_text(digest)


def run_pip(extras: str) -> None:
    print("Installing. The first time, this takes a few minutes.", flush=True)
    command = [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "-c", "constraints.txt"]
    # Building a library from its source fails slowly on most computers. One library of the tests has no other form.
    command.append("--prefer-binary" if extras else "--only-binary=:all:")
    pip = subprocess.run(
        [*command, "-e", f".{extras}"], cwd=HERE, stderr=subprocess.PIPE, errors="replace", check=False
    )
    # Python 3.11 reads this file in the system's code page, where a Cyrillic path kills it. A relative one is ASCII.
    for pointer in ENVIRONMENT.glob("[Ll]ib/**/site-packages/_*ratingkit.pth"):
        pointer.write_text(os.path.relpath(HERE, pointer.parent))
    if pip.returncode:
        sys.exit(f"{pip.stderr}\nThe installation failed. {cause_of(pip.stderr)}")


def hand_over(*arguments: str) -> int:
    """Run a module in the environment. Where it can take over this process, a signal to the one reaches the other."""
    command = [PYTHON, "-m", *arguments]
    if os.name != "nt":
        os.execv(PYTHON, command)
    signal.signal(signal.SIGINT, lambda *_: None)  # the module gets Ctrl+C too, and needs time to stop
    return subprocess.call(command)


def main(arguments: list[str]) -> int:
    problem = obstacle()
    if problem:
        sys.exit(problem)
    command = arguments.pop(0) if arguments[:1] in (["app"], ["lab"], ["test"], ["refresh"]) else "app"
    try:
        if command == "refresh":
            make_environment()
            os.chdir(HERE)
            subprocess.call([PYTHON, "-m", "pip", "install", "--quiet", "--upgrade", "uv"])
            return hand_over("uv", "pip", "compile", "pyproject.toml", "--upgrade", "--quiet", "-o", "constraints.txt")
        install("[test]" if command == "test" else "")
        if command == "test":
            os.chdir(HERE)
            return hand_over("pytest", "-n", "2", "--dist", "loadscope", "--no-loadscope-reorder", *arguments)
        subprocess.call([PYTHON, "-m", "ratingkit.workbench.warm_up"])
        return hand_over("ratingkit", command, *arguments)
    except OSError as error:
        sys.exit(f"{error}\nratingkit could not be started. {cause_of(str(error))}")
    except KeyboardInterrupt:
        return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
