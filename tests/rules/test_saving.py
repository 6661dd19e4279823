"""Any book that is saved reads back equal, and gives the same list."""

import random
from dataclasses import replace

import pytest

import ratingkit as rk
from ratingkit.rules import read_rules, reading, reform_text
from ratingkit.rules.sections import refuse_reordering, with_entries
from ratingkit.text.language import speaking
from tests.expressions.writing import book, ratings
from tests.making import history

GAMES = history(
    [
        "date,event,player1,player2,result,a,b,c,d",
        *(
            f"2026-{n:02}-14,{'Cup' if n % 3 else '1'},P{n % 3},P{(n + 1) % 3},{n % 2},70,80,90,99"
            for n in range(1, 13)
        ),
    ]
)
"""Its columns have the names of the random lines, so a line that is out of place changes the list."""
WORDS = ["Бонус", 'a "b" {c}', "x = 1\n[y]", "§3", "'"]


class RandomBooks:
    def __init__(self, seed):
        self.random = random.Random(seed)

    def described(self, value):
        fields = self.random.sample(["label", "clause", "assumption"], self.random.choice([0, 0, 1, 3]))
        return {"value": value, **{field: self.random.choice(WORDS) for field in fields}} if fields else value

    def lines(self, names, known, last):
        """Each uses the one above it."""
        lines = {}
        for name in self.random.sample(names, self.random.randint(0, len(names))):
            lines[name] = self.described(f"{known} / 2 + {self.random.randint(0, 3)}")
            known = name
        return lines | {name: self.described(formula.format(known)) for name, formula in last.items()}

    def sections(self):
        values = {name: self.described(self.random.choice([0, 2, 0.125])) for name in ("v", "start", "min_games")}
        tables = {"t": [[0, 1], [1500, 2]], "u": {"1": 2, "Cup": 3, "*": 1}, "w": "fide-table"}
        tables = {name: self.described(tables[name]) for name in self.random.sample(list(tables), 3)}
        first = "(score * LOOKUP(rating, t) * LOOKUP(event, u) - LOOKUP(gap, w) + v + start + min_games)"
        return {
            "values": dict(self.random.sample(list(values.items()), 3)),
            "tables": tables,
            "game": self.lines(list("acd"), first, {"change": "{} / 3"}),
            "period": self.lines(list("aef"), "SUM(change)", {"new_rating": "rating + {}"}),
        }

    def day(self):
        return self.random.choice([None, f"2026-{self.random.randint(1, 12):02}-01"])

    def rewritten(self, rules):
        """With other lines in place of the random ones, unless their order contradicts an earlier edition's."""
        sections = self.sections()
        for rule in rules.formula_rules:
            if rule.name in "acdef":
                sections[rule.section].setdefault(rule.name, None)
        try:
            refuse_reordering(rules, with_entries(rules, sections)[0])
        except rk.InputError:
            return rules
        return rules.rewrite(self.day(), **sections)

    def amended(self, rules):
        number = self.random.randint(1, 9)
        steps = [
            lambda: rules.amend(self.day(), inactive_months=number),
            lambda: rules.adjust(self.random.choice(WORDS[:2]), f"games * {number}", "month", self.day()),
            lambda: rules.convert("2026-06-01", shift=number),
        ]
        if rules.formula_rules:
            changeable = [
                rule.key for rule in rules.formula_rules if rule.section == "values" and rules[rule.key] is not None
            ]
            steps += [
                lambda: self.rewritten(rules),
                lambda: rules.amend(self.day(), **{self.random.choice(changeable): number}),
                lambda: rules.rewrite(self.day(), game={"z": self.described(str(number)), "change": "z * score"}),
            ]
        return self.random.choice(steps)()

    def book(self):
        base = self.random.choice(
            ["own", "own", "own", "formula", "us-chess", "us-chess@2024-01-01", "elo", "fide@2024-03-01"]
        )
        rules = book(**self.sections(), length="month") if base == "own" else rk.load_rules(base)
        rules = rules.amend(start=1500) if base.startswith("fide") else rules
        for _ in range(self.random.randint(0, 4)):
            rules = self.amended(rules)
        return rules.titled(*self.random.choices(["", *WORDS], k=2))


@pytest.mark.parametrize("seed", range(60))
def test_a_random_book_reads_back_equal_and_gives_the_same_list(seed, tmp_path):
    rules = RandomBooks(seed).book()
    register = rk.Register(tmp_path / "club")
    with speaking("ru" if seed % 2 else "en"):
        register.save_proposal(rules)
        register.adopt(rules)
        copies = [rk.load_rules(rules.save(tmp_path / "a.toml")), rk.Register(register.folder).rules]
    copies.append(read_rules(reform_text(rules, whole=True).encode(), "book.toml"))
    for copy in copies:
        assert copy == rules
        assert [rule.name for rule in copy.formula_rules] == [rule.name for rule in rules.formula_rules]
        assert rk.replay(GAMES, copy).ratings.equals(rk.replay(GAMES, rules).ratings)


def test_a_line_with_a_label_stays_above_a_plain_one(tmp_path):
    rules = rk.load_rules("formula").rewrite(game={"surprise": "score - expected", "change": "60 * surprise"})
    again = rk.load_rules(rules.save(tmp_path / "a.toml"))
    assert ratings(again, "player1,player2,result,expected\nA,B,1,0.1")["A"] == 1530


def test_books_whose_lines_differ_in_order_are_not_equal():
    assert book({"a": "1", "b": "a", "change": "b"}) != book({"b": "a", "a": "1", "change": "b"})


def test_rules_that_would_read_back_otherwise_replace_nothing(tmp_path, monkeypatch):
    path, register = rk.load_rules("elo").amend(k=30).save(tmp_path / "a.toml"), rk.Register(tmp_path / "club")
    monkeypatch.setattr(reading, "reform_text", lambda book, **options: reform_text(replace(book, amendments=())))
    rules = rk.load_rules("elo").amend(k=40)
    for keep in (lambda: rules.save(path), lambda: register.adopt(rules), lambda: register.save_proposal(rules)):
        with pytest.raises(rk.InputError, match="could not be saved"):
            keep()
    assert rk.load_rules(path)["k"] == 30
    assert (register.adoptions, register.proposals) == ([], [])


def test_a_change_from_a_day_cannot_move_a_line_that_earlier_lists_use():
    rules = book({"a": "1", "b": "a", "change": "b"})
    with pytest.raises(rk.InputError, match='"b" uses "a"'):
        rules.rewrite("2026-06-01", game={"b": "2", "a": "b", "change": "a"})
    assert ratings(rules.rewrite(game={"b": "2", "a": "b", "change": "a"}))["A"] == 1502


def test_a_game_line_that_is_added_beside_a_period_line_of_its_name_reads_back(tmp_path):
    rules = book("1", {"a": "100", "new_rating": "rating + a + SUM(change)"}).rewrite(game={"a": "2", "change": "a"})
    again = rk.load_rules(rules.save(tmp_path / "a.toml"))
    assert again == rules
    assert ratings(again)["A"] == 1602


@pytest.mark.parametrize("name", rk.REFORMS)
def test_a_ready_reform_that_is_saved_in_russian_reads_back_equal(name, tmp_path):
    with speaking("ru"):
        assert rk.load_rules(rk.load_rules(name).save(tmp_path / "a.toml")) == rk.load_rules(name)
