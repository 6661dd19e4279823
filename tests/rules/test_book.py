"""Books as data: amending, dating, converting, saving."""

import pytest
from pytest import approx

import ratingkit as rk
from ratingkit.rules import by_titles, format_value
from tests.making import history, rated, samples

ELO = rk.load_rules("elo")
GAMES = "date,player1,player2,result\n2025-12-31,A,B,1\n2026-01-01,C,D,1"


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ({"kk": 1}, 'Did you mean "k"'),
        ({"k": -1}, "at least 0"),
        ({"k": "many"}, "number"),
        ({"k": float("nan")}, "number"),
        ({"k": None}, "switched off"),
        ({"period": "mnth"}, 'Did you mean "month"'),
        ({"k_bands": [[1200, 30], [1000, 40]]}, "rise"),
        ({"k_bands": [[1000, 40]], "k": 30}, "k_bands"),
        ({"sigma": 300}, "expectation"),
        ({"period": "month", "effective": "2026-01-01"}, "cannot change on a date"),
        ({"expectation": [[0, 50], [10, 40]]}, "cannot fall"),
        ({"expectation": lambda gap: gap}, "add up to 1"),
        ({"k": 30, "effective": "soon"}, "not a date"),
    ],
)
def test_nonsense_is_refused(values, words):
    with pytest.raises(rk.InputError, match=words):
        ELO.amend(**values)


def test_a_value_past_the_slider_is_accepted():
    assert ELO.amend(k=500)["k"] == 500


def test_an_amendment_holds_from_its_day():
    assert rated(GAMES, ELO.amend("2026-01-01", k=40)) == {"C": 1520, "A": 1510, "B": 1490, "D": 1480}
    assert (
        rk.load_rules("fide")
        .amend("2023-01-01", floor=1200)
        .values_on(rk.load_rules("fide")["conversion_date"])["floor"]
        == 1200
    )


@pytest.mark.parametrize(
    ("conversion", "b"),
    [({"shift": 10}, 1500), ({"factor": 0.5, "shift": 100}, 845), ({"below": 1500, "share": 0.4}, 1494)],
)
def test_a_conversion_touches_those_who_are_listed(conversion, b):
    found = rated(GAMES, ELO.convert("2026-01-01", **conversion))
    assert (found["B"], found["D"]) == approx((b, 1490))


@pytest.mark.parametrize("book", rk.BOOKS)
def test_every_book_takes_a_conversion_and_a_rule_of_ones_own(book):
    read, rules = rk.sample(samples()[book]), rk.load_rules(book)
    day = rk.replay(read, rules).on
    reform = rules.convert(day, shift=7).adjust("Bonus", lambda table: 1, every="month")
    ledger = rk.replay(read, reform).ledger
    assert set(ledger["change"][(ledger["kind"] == "conversion") & (ledger["date"].dt.date == day)].round(6)) == {7}
    assert set(ledger["change"][ledger["kind"] == "Bonus"].round(6)) == {1}


def test_a_rule_of_ones_own_gets_the_periods_table_once():
    seen = []

    def bonus(table):
        seen.append(table)
        return 5 * (table.points >= 1)

    run = rk.replay(history(GAMES), ELO.adjust("Bonus", bonus), on="2026-12-31")
    assert run.ledger.query("kind == 'Bonus'")[["player", "change"]].to_numpy().tolist() == [["A", 5], ["C", 5]]
    assert "Bonus" in str(run.explain("A"))
    assert [table[["games", "change"]].to_numpy().tolist() for table in seen] == [
        [[1, 10], [1, -10]],
        [[0, 0], [0, 0], [1, 10], [1, -10]],
    ]


def test_a_reform_file_is_a_small_diff_that_reads_back(tmp_path):
    reform = (
        ELO.amend("2027-01-01", k=30, cap=None, k_new=40).convert("2027-01-01", shift=5).titled("Faster", "Because")
    )
    text = reform.save(tmp_path / "r.toml").read_text()
    again = rk.load_rules(tmp_path / "r.toml")
    assert text.startswith("format = 1") and len(text) < 300
    assert (again.amendments, again.conversions, str(again.label)) == (reform.amendments, reform.conversions, "Faster")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('format = 4\nbase = "elo"', "Install the newer"),
        ('base = "elo"\nk = 3', r"under \[set\]"),
        ('base = "elo"\n[set]\nkay = 3', "no rule"),
        ("base = ", "not a file of rules"),
        pytest.param("base = " + "9" * 5000, "not a file of rules", id="digits"),
        ('base = "elo"\n[[adjustments]]\nname = "Bonus"', '"Bonus" is written in Python'),
    ],
)
def test_a_faulty_reform_file(tmp_path, text, words):
    (tmp_path / "r.toml").write_text(text)
    with pytest.raises(rk.InputError, match=words):
        rk.replay(history(GAMES), tmp_path / "r.toml")


def test_the_ready_reforms_of_fide_lead_to_its_editions():
    read = rk.sample("fide")
    standard = read.only((read.games["time_control"] == "90+30").to_numpy()).until("2025-08-31")
    assert rk.replay(standard, "fide-2024").ratings.equals(rk.replay(standard, "fide").ratings)
    assert rk.load_rules("fide-2025").timeline[-1].values == rk.load_rules("fide@2025-10-01").timeline[-1].values
    assert len(rk.REFORMS) == 7 and all(len(rk.load_rules(name).differences()) for name in rk.REFORMS)


@pytest.mark.parametrize("book", rk.BOOKS)
def test_every_rule_has_a_source_and_a_control(book):
    for rule in rk.load_rules(book).rules.values():
        assert rule.label and (rule.clause or rule.assumption), rule.key
        assert rule.range or rule.kind not in ("number", "whole"), rule.key


def test_a_decision_is_a_line_and_a_note():
    run = rk.replay(history(GAMES, "player,rating,date\nA,1700,2026-02-01"), "elo")
    assert run.ledger.iloc[-1][["kind", "change"]].tolist() == ["decision", 190]
    assert str(run.on) == "2026-02-01" and "from 1510 to 1700" in run.notes[0]


def test_lists_are_separate_and_a_rating_needs_its_list():
    games = "list,player1,player2,result\nlong,A,B,1\nshort,A,B,0"
    assert rk.replay(history(games), "elo").ratings.query("player == 'A'")["rating"].tolist() == [1510, 1490]
    with pytest.raises(rk.InputError, match="Write its list"):
        rated(games, players="player,rating\nA,1600")
    assert rk.replay(history(GAMES, "player,list,rating\nA,long,1500"), "elo").ratings["list"].unique().tolist() == [
        "long"
    ]


def test_a_made_title_is_in_words_and_follows_the_content():
    book = ELO.amend(k=30).amend(k=32, rounding="toward-zero").amend("2027-01-01", k_bands=[[0, 40], [2000, 20]])
    assert (
        str(book.label) == "Elo: K = 32, Rounding: drop the fraction (8.9 → 8), K by rating changed from 1 January 2027"
    )


@pytest.mark.parametrize(
    "changed",
    [
        lambda book: book.amend(k=40),
        lambda book: book.convert("2027-01-01", shift=5),
        lambda book: book.adjust("B", "1"),
    ],
)
def test_a_title_is_not_kept_for_other_rules(changed):
    assert "Faster" not in str(changed(ELO.amend(k=30).titled("Faster")).label)


def test_a_later_amendment_replaces_earlier_ones_from_its_day():
    book = ELO.amend(k=37).amend("2027-01-01", k=30, cap=400).amend("2026-01-01", k=45)
    assert [(values["k"], values["cap"]) for _, values in book.timeline] == [(37, None), (45, None), (45, 400)]
    assert [dict(values) for _, values in book.changes] == [{"k": 37}, {"k": 45}, {"cap": 400}]
    assert "30" not in str(book.label)


def test_a_page_gets_errors_without_keys_or_brackets():
    with by_titles(), pytest.raises(rk.InputError, match=r"^“K by rating” cannot be 1200, 30; 1000, 40. The first"):
        ELO.amend(k_bands=[["1200", "30"], ["1000", "40"]])
    with by_titles(), pytest.raises(rk.InputError, match=r"^“K” has no effect while “K by rating” is 40 from 0."):
        ELO.amend(k_bands=[[0, 40]], k=30)


def test_a_small_value_keeps_its_digits():
    assert str(format_value(0.00000739)) == "0.00000739"


@pytest.mark.parametrize(
    ("book", "values", "label"),
    [
        ("elo", {"k_bands": [[0, 40], [2000, 20]]}, "Elo: K by rating changed"),
        ("elo", {"expectation": [[0, 50], [100, 75]]}, "Elo: Expected score changed"),
        ("elo", {"expectation": lambda gap: 0.5}, "Elo: Expected score changed"),
        ("elo", {"expectation": "normal"}, "Elo: Expected score: the bell curve"),
        ("formula", {"change": "2 * k * (score - expected)"}, "Plain Elo, in formulas: a new formula for “change”"),
    ],
)
def test_a_label_spells_out_no_table_and_no_formula(book, values, label):
    assert str(rk.load_rules(book).amend(**values).label) == label
