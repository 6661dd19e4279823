"""Rules that were stored in an earlier release's words open in today's, in both languages."""

import pytest

import ratingkit as rk
from ratingkit.rules import read_rules
from ratingkit.rules.former_wording import rewordings
from ratingkit.text.language import Message, speaking
from tests.strings import ROOT, strings_of

APPROVALS = sorted(
    path
    for folder in ("tests/approvals/format-1", "tests/approvals/format-3", "tests/register/release-0.2")
    for path in (ROOT / folder).rglob("*.zip")
)


def test_each_former_text_leads_to_one_that_a_book_has_today():
    shipped = {text for path in (ROOT / "ratingkit").rglob("*.toml") for text in strings_of(path)}
    for texts in rewordings().values():
        assert set(texts.values()) - shipped == set()
        assert set(texts) & shipped == set()


@pytest.mark.parametrize("approval", APPROVALS, ids=lambda path: path.stem)
def test_the_rules_of_an_old_approval_are_shown_in_russian(approval):
    book = rk.load_rules(approval)
    rules = [rule for rule in book.rules.values() if not rule.section]
    texts = {*(rule.label for rule in rules), *(rule.assumption for rule in rules), *book.readings.values()} - {"", "K"}
    with speaking("ru"):
        assert {text for text in texts if str(Message(text)) == text} == set()


def test_a_formula_keeps_its_own_label_and_gets_todays_for_a_shipped_one():
    text = """
        base = "formula"
        [game]
        surplus = { value = "score - 0.5", label = "Score less expected" }
        change = { value = "20 * surplus", label = "Margin of victory" }
    """
    book = read_rules(text.encode(), "rules.toml")
    assert book.rule("surplus").label == "Score minus expected score"
    assert book.rule("change").label == "Margin of victory"
