"""Rule books as data: their rules, editions and reforms."""

from ratingkit.rules.book import RuleBook
from ratingkit.rules.reading import BOOKS, REFORMS, load_rules, read_rules, read_stored_rules, verified_toml
from ratingkit.rules.rule import Rule, by_titles, format_value
from ratingkit.rules.rule_set import Conversion
from ratingkit.rules.russian import russian_book
from ratingkit.rules.writing import reform_text

__all__ = [
    "BOOKS",
    "REFORMS",
    "Conversion",
    "Rule",
    "RuleBook",
    "by_titles",
    "format_value",
    "load_rules",
    "read_rules",
    "read_stored_rules",
    "reform_text",
    "russian_book",
    "verified_toml",
]
