"""Rule books as data: their rules, editions and reforms."""

from ratingkit.rules.book import Conversion, RuleBook
from ratingkit.rules.rule import Rule, shown
from ratingkit.rules.stored import BOOKS, REFORMS, load_rules, read_rules, reform_text

__all__ = ["BOOKS", "REFORMS", "Conversion", "Rule", "RuleBook", "load_rules", "read_rules", "reform_text", "shown"]
