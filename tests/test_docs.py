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


def test_the_generated_keys_are_current():
    script = runpy.run_path(ROOT / "docs/keys.py")
    generated = script["pages"]()
    assert set(generated) == {page for page in PAGES if script["MARK"] in page.read_text("utf-8")}
    stale = [page.name for page, text in generated.items() if page.read_text("utf-8") != text]
    assert stale == [], "run python docs/keys.py"


@pytest.mark.parametrize("name", rk.BOOKS)
def test_every_key_and_assumption_of_a_book_is_documented(name):
    book = rk.load_rules(name)
    pages = {f"books/{name}.md", f"books/{book.system}.md", "rules.md"}
    text = "".join((ROOT / "docs" / page).read_text("utf-8") for page in pages)
    assumptions = [*(rule.assumption for rule in book.rules.values()), *book.readings.values()]
    assert [key for key in book.rules if f"`{key}`" not in text] == []
    assert [assumption for assumption in assumptions if assumption not in text] == [], "run python docs/keys.py"


def test_the_examples_in_docstrings():
    names = [
        module.name for module in pkgutil.walk_packages(rk.__path__, "ratingkit.") if "__main__" not in module.name
    ]
    results = [doctest.testmod(import_module(name)) for name in names]
    assert sum(result.failed for result in results) == 0 < sum(result.attempted for result in results)
