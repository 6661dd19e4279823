"""From an alarm to its reform, in a real browser."""

from playwright.sync_api import expect


def test_an_alarm_goes_to_try_a_reform_with_one_click(visit, tmp_path):
    visitor = visit("app")
    page = visitor.open("Is our rating healthy", ".rk-check")
    visitor.club.select_option(label="Invented: a chess club with strong juniors")
    juniors = page.locator(".rk-check", has_text="Juniors play").first
    expect(juniors).to_contain_text("points better than their ratings")
    expect(juniors).to_contain_text("for juniors would have")
    visitor.settle()
    assert visitor.barriers() == []

    for name in ("By year", "See the test", "See the ranges", "Download the report"):
        visitor.tab_to(link := visitor.button(name))
        page.keyboard.press("Enter")
        visitor.settle()
        expect(link).to_be_focused()
    expect(page.locator(".rk-checks .rk-chart")).to_have_count(1)
    expect(page.locator(".rk-twins .rk-result")).to_have_count(2)
    assert visitor.barriers() == []
    assert visitor.download("PDF", tmp_path).read_bytes().startswith(b"%PDF")

    juniors.get_by_role("button", name="Try this change").click()
    visitor.arrive("Try a reform")
    visitor.sees("K for juniors: none →")
    visitor.sees("The top ten")
    visitor.settle()
    # The whole card is the button, and not its title alone.
    page.locator(".rk-card-tabs > .rk-card", has_text="Problems").click()
    expect(page.locator(".rk-rows tbody tr", has_text="Juniors")).to_contain_text("Eased, but not solved")
    assert visitor.errors == []
