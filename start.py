"""Installs ratingkit into .venv if need be, and opens the workbench.

python start.py        the workbench, with the code hidden
python start.py lab    JupyterLab
python start.py test   the tests
"""

# An old Python has to get as far as the message about its version.
from __future__ import annotations

import ctypes
import hashlib
import os
import re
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
    r"NewConnectionError|ProxyError|SSLError|timed out|Max retries": "Check the internet connection, and try again.",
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
    if sys.platform == "win32":
        try:
            ctypes.WinDLL("msvcp140.dll")
        except OSError:
            return "Install Microsoft's Visual C++ runtime first: https://aka.ms/vs/17/release/vc_redist.x64.exe"
    return None


def cause_of(output: str) -> str:
    """Why an installation failed, from what pip printed."""
    return next((cause for words, cause in CAUSES.items() if re.search(words, output)), "The lines above say why.")


def is_done(step: str, inputs: str) -> bool:
    mark = ENVIRONMENT / step
    return mark.exists() and mark.read_text() == digest(inputs)


def mark_done(step: str, inputs: str) -> None:
    (ENVIRONMENT / step).write_text(digest(inputs))


def digest(inputs: str) -> str:
    return hashlib.sha256(os.fsencode(inputs)).hexdigest()


def make_environment() -> None:
    """Only for another Python, or in another folder: Windows cannot replace a program that is running."""
    made_for = f"{sys.version} {sys.base_prefix} {HERE}"
    if Path(sys.prefix) != ENVIRONMENT and not (is_done("made", made_for) and Path(PYTHON).exists()):
        venv.create(ENVIRONMENT, with_pip=True, clear=True, symlinks=os.name != "nt")
        mark_done("made", made_for)


def install(extras: str) -> None:
    """Install again only if the requirements have changed."""
    requirements = (HERE / "pyproject.toml").read_text("utf-8")
    if is_done(f"installed{extras}", requirements):
        return
    print("Installing. The first time, this takes a few minutes.", flush=True)
    command = [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--prefer-binary"]
    pip = subprocess.run(
        [*command, "-e", f".{extras}"], cwd=HERE, stderr=subprocess.PIPE, errors="replace", check=False
    )
    # Python 3.11 reads this file in the system's code page, where a Cyrillic path kills it. A relative one is ASCII.
    for pointer in ENVIRONMENT.glob("[Ll]ib/**/site-packages/_*ratingkit.pth"):
        pointer.write_text(os.path.relpath(HERE, pointer.parent))
    if pip.returncode:
        sys.exit(f"{pip.stderr}\nThe installation failed. {cause_of(pip.stderr)}")
    mark_done(f"installed{extras}", requirements)


def compile_loops() -> None:
    """Once for each version of the code, so that no page waits for it."""
    sources = str([(path.name, path.stat().st_mtime) for path in sorted((HERE / "ratingkit").rglob("*.py"))])
    if not is_done("compiled", sources):
        print("Preparing the calculations for this computer. This takes a minute or two, once.", flush=True)
        if subprocess.call([PYTHON, "-c", "from ratingkit.study.samples import precompile; precompile()"]) == 0:
            mark_done("compiled", sources)


def main(arguments: list[str]) -> int:
    problem = obstacle()
    if problem:
        sys.exit(problem)
    command = arguments.pop(0) if arguments[:1] in (["app"], ["lab"], ["test"]) else "app"
    try:
        make_environment()
        install("[test]" if command == "test" else "")
        if command == "test":
            return subprocess.call([PYTHON, "-m", "pytest", "-n", "2", "--dist", "loadscope", *arguments], cwd=HERE)
        compile_loops()
        return subprocess.call([PYTHON, "-m", "ratingkit", command, *arguments])
    except OSError as error:
        sys.exit(f"{error}\nratingkit could not be started. {cause_of(str(error))}")
    except KeyboardInterrupt:
        return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
