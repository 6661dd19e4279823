"""The docs' examples run, their links lead somewhere, and their generated parts are current."""

import doctest
import pkgutil
import re
import runpy
from importlib import import_module

import pytest

import ratingkit as rk
from tests.strings import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = page.read_text("utf-8")
    for example in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
        exec(example, {})
    for example in re.findall(r"```toml\n(.*?)```", text, re.DOTALL):
        (tmp_path / "reform.toml").write_text(example)
        assert rk.load_rules("reform.toml").amendments
    assert [link for link in re.findall(r"\]\(([^)#:]+)[)#]", text) if not (page.parent / link).exists()] == []


@pytest.mark.parametrize("book", rk.BOOKS)
def test_a_books_keys_are_current(book):
    page = runpy.run_path(ROOT / "docs/keys.py")["page"]
    assert (ROOT / f"docs/books/{book}.md").read_text("utf-8") == page(book), "run python docs/keys.py"


def test_the_examples_in_docstrings():
    names = [
        module.name for module in pkgutil.walk_packages(rk.__path__, "ratingkit.") if "__main__" not in module.name
    ]
    results = [doctest.testmod(import_module(name)) for name in names]
    assert sum(result.failed for result in results) == 0 < sum(result.attempted for result in results)
