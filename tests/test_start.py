"""`start.py`, and a first month as it goes on any system. `.ci/run` repeats this file under Windows."""

import ast
import ctypes
import sys
import sysconfig
from urllib.request import urlopen

import pytest

import ratingkit as rk
import start
from tests.browsing import served
from tests.strings import ROOT

MARCH = "Дата;Белые;Чёрные;Результат\r\n14.03.2026;Орлова;Соколов;1-0\r\n"


@pytest.mark.parametrize(
    ("printed", "cause"),
    [
        ("Retrying after NewConnectionError\nERROR: No matching distribution found for numba", "internet"),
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


def test_the_environment_is_made_again_only_for_another_python(tmp_path, monkeypatch):
    made = []
    monkeypatch.setattr(start, "ENVIRONMENT", tmp_path)
    monkeypatch.setattr(start.venv, "create", lambda *_, **options: made.append(options["clear"]))
    monkeypatch.setattr(start, "PYTHON", sys.executable)
    start.make_environment(), start.make_environment()
    monkeypatch.setattr(sys, "base_prefix", "another")
    start.make_environment()
    assert made == [True, True]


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
