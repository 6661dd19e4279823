"""A commission goes from a best K to adopted rules, in Chromium."""

from datetime import date

from playwright.sync_api import expect

import ratingkit as rk
from ratingkit.register.registers import Registers

K = "K: the most that one game can move a rating"


def test_a_best_k_is_tried_saved_pinned_reopened_and_adopted(visit, tmp_path):
    club = Registers(tmp_path / "workspace").start("Club")
    club.add(rk.sample("hand").save(tmp_path / "march.csv"))
    club.adopt(rk.load_rules("elo").amend(k=37))
    club.approve(by="Commission", on="2026-03-31")
    user = visit("app")
    page = user.open("Choose K")
    card = page.locator(".rk-figure-card", has_text="Best on the earlier games")
    best = card.locator("b").inner_text().removeprefix("K = ")
    user.click("See who would gain")
    user.sees(f"K: 37 → {best}")
    expect(page.locator(".rk-card-tabs .rk-large")).to_have_count(4)

    user.type(K, "42,5")
    user.sees("K: 37 → 42.5")
    user.type("In force from", "15.03.2026")
    user.click("Convert all ratings once")
    user.type("Add to every rating", "0,5")
    user.sees("shifted by +0.5")
    user.click("Save as a proposal")
    expect(page.get_by_role("button", name="Save the proposal")).to_be_in_viewport()
    user.type("Title", "Faster")
    page.get_by_role("button", name="Save the proposal").dblclick()
    expect(page.get_by_text("Saved: “Faster”")).to_be_in_viewport()
    user.click("Who gains")
    user.click("Add to the report")
    user.button("Add").dblclick()
    expect(page.get_by_text("Added.")).to_be_in_viewport(ratio=1)
    [proposal] = club.proposals
    assert (len(club.pins(proposal).pins), club.rules["k"]) == (1, 37)

    page.reload()
    expect(user.box("In force from")).to_have_value("2026-03-15")
    expect(user.box("Add to every rating")).to_have_value("0.5")
    expect(user.box(K)).to_have_value("42.5")
    user.click("All rules")
    user.click("Adopt these rules")
    expect(user.box("Adopt from")).to_have_value("2026-04-01")
    user.type("Adopt from", "2026-03-15")
    user.click("Adopt")
    user.sees("would move 4 approved ratings")
    user.type("Adopt from", "2026-04-01")
    user.click("Adopt")
    user.sees("Adopted.")
    april = date(2026, 4, 1)
    assert club.rules == rk.load_rules("elo").amend(k=37).amend(april, k=42.5).convert(april, shift=0.5)
