"""Installs ratingkit into .venv if need be, and opens the workbench.

python start.py        the workbench, with the code hidden
python start.py lab    JupyterLab
python start.py test   the tests
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

HERE = Path(__file__).resolve().parent
ENVIRONMENT = HERE / ".venv"
PYTHON = str(ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python"))


def install(extras: str) -> None:
    """Install again only if the requirements have changed, or the folder has moved."""
    wanted = hashlib.sha256((HERE / "pyproject.toml").read_bytes() + os.fsencode(HERE)).hexdigest()
    mark = ENVIRONMENT / f"installed{extras}"
    if mark.exists() and mark.read_text() == wanted and Path(PYTHON).exists():
        return
    print("Installing. The first time, this takes a few minutes.", flush=True)
    venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    if subprocess.call(
        [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "-e", f".{extras}"], cwd=HERE
    ):
        sys.exit("The installation failed. Check the internet connection, and run this again.")
    mark.write_text(wanted)


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("ratingkit needs Python 3.11 or later: https://www.python.org/downloads/")
    command = arguments.pop(0) if arguments[:1] in (["app"], ["lab"], ["test"]) else "app"
    install("[test]" if command == "test" else "")
    try:
        if command == "test":
            return subprocess.call([PYTHON, "-m", "pytest", "-n", "2", "--dist", "loadscope", *arguments], cwd=HERE)
        return subprocess.call([PYTHON, "-m", "ratingkit", command, *arguments])
    except KeyboardInterrupt:
        return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
