"""`start.py`, and a first month as it goes on any system. `.ci/run` repeats this file under Windows."""

import ast
import ctypes
import os
import platform
import re
import sys
import sysconfig
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path
from urllib.request import urlopen

import pytest

import ratingkit as rk
import start
from ratingkit.storage import save
from tests.browsing import served
from tests.strings import ROOT

MARCH = "Дата;Белые;Чёрные;Результат\r\n14.03.2026;Орлова;Соколов;1-0\r\n"


@pytest.mark.parametrize(
    ("printed", "cause"),
    [
        ("Retrying after NewConnectionError\nERROR: No matching distribution found for numba", "internet"),
        ("broken by 'NameResolutionError(...)'\nERROR: No matching distribution found for numba", "internet"),
        ("ERROR: ResolutionImpossible: for help visit", "no build for this Python"),
        ("ERROR: No matching distribution found for numba>=0.62", "no build for this Python"),
        ("OSError: [Errno 2]\nHINT: this system does not have Windows Long Path support enabled", "too long"),
        ("OSError: [WinError 32] The process cannot access the file", "in use"),
        ("OSError: [Errno 28] No space left on device", "disk is full"),
        ("Something else", "lines above"),
    ],
)
def test_a_failed_installation_says_its_cause(printed, cause):
    assert cause in start.cause_of(printed)


def no_library(_):
    raise OSError


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ([(sys, "version_info", (3, 8))], "3.11 or later"),
        ([(sys, "maxsize", 2**31 - 1)], "32-bit"),
        ([(sysconfig, "get_platform", lambda: "win-arm64")], "ARM"),
        ([(sys, "platform", "win32"), (ctypes, "WinDLL", no_library)], "Visual C++"),
        ([(sys, "platform", "darwin"), (platform, "mac_ver", lambda: ("11.7.10",))], "macOS 12"),
        (
            [(sys, "platform", "darwin"), (platform, "machine", lambda: "x86_64"), (sys, "version_info", (3, 14))],
            "Intel",
        ),
    ],
)
def test_what_cannot_work_is_said_before_installing(changes, words, monkeypatch):
    assert start.obstacle() is None
    with monkeypatch.context() as patch:
        for change in changes:
            patch.setattr(*change, raising=False)
        problem = start.obstacle()
    assert words in problem


def test_an_old_python_reads_the_script():
    tree = ast.parse((ROOT / "start.py").read_text("utf-8"), feature_version=(3, 7))
    assert ast.unparse(tree.body[1]) == "from __future__ import annotations"


def give_pip(_, context):
    """Stands in for installing pip, which takes seconds."""
    next(Path(context.env_dir).glob("[Ll]ib/**/site-packages")).joinpath("pip.py").touch()


@pytest.fixture
def installs(tmp_path, monkeypatch):
    """An environment with one library in it, and a list of the times that pip is run there."""
    runs = []
    monkeypatch.setattr(start, "PYTHON", str(tmp_path / Path(start.PYTHON).relative_to(start.ENVIRONMENT)))
    monkeypatch.setattr(start, "ENVIRONMENT", tmp_path)
    monkeypatch.setattr(start, "run_pip", runs.append)
    monkeypatch.setattr(start.venv.EnvBuilder, "_setup_pip", give_pip)
    start.install("")
    (tmp_path / "library").touch()
    return runs


def test_an_environment_whose_python_was_replaced_by_a_patch_needs_no_download(installs, tmp_path):
    Path(start.PYTHON).unlink()
    assert not start.works()
    start.install("")
    assert start.works()
    assert (tmp_path / "library").exists()
    assert installs == [""]


def test_an_environment_that_has_lost_pip_is_completed(installs, tmp_path):
    next(tmp_path.rglob("pip.py")).unlink()
    assert not start.works()
    start.install("")
    assert start.works()


def test_an_environment_of_another_python_is_kept_until_something_has_to_be_installed(installs, tmp_path):
    settings = tmp_path / "pyvenv.cfg"
    settings.write_text(re.sub(r"version = \d+\.\d+", "version = 3.9", settings.read_text("utf-8")), "utf-8")
    start.install("")
    assert (tmp_path / "library").exists()
    start.install("[test]")
    assert not (tmp_path / "library").exists()
    assert installs == ["", "[test]"]


@pytest.mark.skipif(os.name == "nt", reason="Windows has no signal that a process can be stopped with")
def test_stopping_the_script_stops_the_server(tmp_path):
    script = "import start, sys; start.PYTHON, start.install = sys.executable, len; sys.exit(start.main(sys.argv[1:]))"
    with served("app", tmp_path, command=(sys.executable, "-c", script), cwd=ROOT) as address:
        pass
    with pytest.raises(OSError, match="refused"):
        urlopen(address, timeout=30)


def names_in(requirements):
    return {re.sub(r"[_.]", "-", re.match(r"[\w.-]+", line)[0]).lower() for line in requirements if line[0].isalnum()}


def test_every_imported_library_is_declared_and_has_a_tested_version():
    nodes = [node for path in (ROOT / "ratingkit").rglob("*.py") for node in ast.walk(ast.parse(path.read_bytes()))]
    modules = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    modules |= {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    packages = {module.partition(".")[0] for module in modules} - {*sys.stdlib_module_names, "ratingkit"}
    distributions = packages_distributions()
    declared = names_in(tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"])
    assert names_in(distributions[package][0] for package in packages) - declared == set()
    assert declared - names_in((ROOT / "constraints.txt").read_text("utf-8").splitlines()) == set()


def test_a_file_that_another_program_holds_for_a_moment_is_saved(tmp_path, monkeypatch):
    refusals, replace = [PermissionError(13, "in use")] * 2, Path.replace

    def held(source, target):
        if refusals:
            raise refusals.pop()
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", held)
    assert save(tmp_path / "register.json", b"new").read_bytes() == b"new"


def test_a_month_in_a_cyrillic_folder(tmp_path):
    (path := tmp_path / "Март.csv").write_bytes(MARCH.encode("cp1251"))
    register = rk.Register(tmp_path / "Клуб «Ладья»")
    register.add(path)
    approval = register.approve("Комиссия", decision="1/26")
    assert approval.result.ratings[["player", "rating"]].to_numpy().tolist() == [["Орлова", 1510], ["Соколов", 1490]]
    for kind in ("pdf", "docx", "xlsx", "html"):
        assert rk.report(approval.path, tmp_path / f"Список.{kind}", lang="ru").stat().st_size > 1000
    with (register.folder / "Март.csv").open("rb"):  # as Excel holds it
        register.remove("Март.csv")
    assert register.files == []


def test_an_approval_made_on_linux_verifies():
    assert len(rk.verify(ROOT / "tests/approvals/format-1/elo.zip").result.ratings)


def test_the_app_starts_and_stops(tmp_path):
    with (
        served("app", tmp_path / "Рабочая папка") as address,
        urlopen(address.replace("voila/render/Start.ipynb", "")) as page,
    ):
        assert page.status == 200
    # Wine sometimes goes on holding the socket of a process that has died. Nobody answers there.
    with pytest.raises(OSError, match=r"refused|10061|timed out"):
        urlopen(address, timeout=30)
