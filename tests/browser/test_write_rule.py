"""A commissioner writes a rule in a real browser."""

from ratingkit.history import Upload
from ratingkit.register.registers import Registers


def test_a_typed_line_is_mended_matches_and_is_adopted(visit, tmp_path):
    visitor = visit("app")
    club = Registers(tmp_path / "workspace").start("Club")
    club.add(Upload("games.csv", b"date,player1,player2,result,weight\n2026-03-14,Anna,Boris,1,3\n"))
    (tmp_path / "official.csv").write_text("player,rating\nAnna,1530\nBoris,1470\n")
    page = visitor.open("Write a rule", ".rk-explanation")
    visitor.click("Official list")
    visitor.sees("Drop the official list here")
    page.locator(".rk-main .rk-drop input").set_input_files(tmp_path / "official.csv")
    visitor.click("Yes, add it")
    visitor.sees("These formulas match 0 of 2")
    visitor.click("The list")
    change = page.locator(".rk-formula textarea").nth(1)
    change.fill("k * wieght * (score - expected)")
    visitor.sees('Did you mean "weight"')
    change.fill("k * weight * (score - expected)")
    visitor.sees("These formulas match 2 of 2")
    visitor.sees("20 × 3 × (1 − 0.5) = 30")
    visitor.type("Name of the rules", "Weighted")
    visitor.click("Save or adopt")
    visitor.click("Adopt")
    visitor.sees("Current rules are now: Weighted")
    assert club.rules["change"] == "k * weight * (score - expected)"
