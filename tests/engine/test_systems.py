"""A system is its folder: nothing else knows it by name, and a new one needs nothing else."""

import ast
import os
import re
import shutil
import subprocess
import sys
from importlib import import_module
from typing import get_type_hints

import pytest

import ratingkit as rk
from tests.strings import ROOT

PACKAGE = ROOT / "ratingkit"
OWN_PAGES = {"workbench/widgets/panels/books.py", "workbench/widgets/panels/write_rule.py"}
"""The pages that are about one book."""


def naming_a_book(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom | ast.Import) and "ratingkit.books" in ast.unparse(node):
            yield node
        elif isinstance(node, ast.Compare) and re.search(r"\.system\b|book\.name\b", ast.unparse(node)):
            yield from (
                child for child in ast.walk(node) if isinstance(child, ast.Constant) and child.value in rk.BOOKS
            )


def test_shared_code_knows_no_book_by_name():
    paths = {path.relative_to(PACKAGE).as_posix(): path for path in PACKAGE.rglob("*.py")}
    shared = [name for name in paths if not name.startswith(("books/", "study/books/")) and name not in OWN_PAGES]
    assert [f"{name}:{node.lineno}" for name in shared for node in naming_a_book(paths[name])] == []


def test_only_the_core_touches_a_runs_engine():
    folders = {
        path.relative_to(PACKAGE).parts[0] for path in PACKAGE.rglob("*.py") if "._engine" in path.read_text("utf-8")
    }
    assert folders == {"engine", "books"}


@pytest.mark.parametrize("name", [path.parent.name for path in PACKAGE.glob("books/*/keys.py")])
def test_the_typed_keys_are_the_books(name):
    typed = get_type_hints(import_module(f"ratingkit.books.{name}.keys").Rules)
    assert set(typed) - set(rk.load_rules(name).rules) == {"edition", "from_day"}


def python(code, folder, **environment):
    environment = {**os.environ, "PYTHONPATH": str(folder), **environment}
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=folder, env=environment, capture_output=True, encoding="utf-8"
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_architecture_pages_example_is_a_whole_system(tmp_path):
    shutil.copytree(PACKAGE, tmp_path / "ratingkit", ignore=shutil.ignore_patterns("__pycache__"))
    (tmp_path / "ratingkit/books/tithe").mkdir()
    page = (ROOT / "docs/architecture.md").read_text("utf-8")
    for name, text in re.findall(r"```\w+ (books/tithe/\S+)\n(.*?)```", page, re.DOTALL):
        (tmp_path / "ratingkit" / name).write_text(text, "utf-8")
    code = """
import openpyxl, ratingkit as rk
run = rk.replay(rk.read_history("winner,loser\\nA,B\\nB,A"), rk.load_rules("tithe").amend(share=0.2))
print(run.ratings["rating"].tolist(), run.ledger["change"].tolist(), run.explain("B"))
rk.report(run, "list.xlsx")
print([cell.value for row in openpyxl.load_workbook("list.xlsx")["Calculation"] for cell in row])
"""
    shown = python(code, tmp_path, PYTHONUTF8="1", NUMBA_CACHE_DIR=str(tmp_path / "cache"))
    # A takes 200 of B's 1000, and then B takes 240 of A's 1200.
    assert "[1040.0, 960.0] [200.0, -200.0, 240.0, -240.0]" in shown
    assert "0.2 × 1200 = +240    §1" in shown and re.search(r"'=\w2\*\w2'", shown)


def test_a_damaged_cache_heals_itself(tmp_path):
    (tmp_path / "looping.py").write_text("from ratingkit.kernel import loop\n@loop\ndef twice(x):\n    return 2 * x\n")
    code = "from looping import twice; print(twice(21), sum(twice.stats.cache_hits.values()))"

    def answer():
        return python(code, tmp_path, PYTHONPATH=str(ROOT), NUMBA_CACHE_DIR=str(tmp_path / "cache")).split()

    assert answer() == ["42", "0"]
    for pattern, damaged in (("*.nbi", lambda old: old[:20]), ("*.nbc", lambda old: old[:500] + bytes(99) + old[599:])):
        (path,) = (tmp_path / "cache").rglob(pattern)
        path.write_bytes(damaged(path.read_bytes()))
        assert answer() == ["42", "0"]
    assert answer() == ["42", "1"]


def test_loops_run_without_a_cache_if_numba_has_changed(tmp_path):
    (tmp_path / "looping.py").write_text("from ratingkit.kernel import loop\n@loop\ndef twice(x):\n    return 2 * x\n")
    code = "import numba.core.caching as c; del c.CompileResultCacheImpl; from looping import twice; print(twice(21))"
    assert python(code, tmp_path, PYTHONPATH=str(ROOT)).split() == ["42"]
