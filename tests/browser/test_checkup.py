"""From an alarm to its reform, in a real browser."""


def test_an_alarm_goes_to_try_a_reform_with_one_click(visit, tmp_path):
    visitor = visit("app")
    visitor.open("Is our rating healthy", ".rk-answer")
    visitor.club.select_option(label="Invented: a children's chess school")
    visitor.sees("Juniors are underrated")
    visitor.click("Print a draft")
    assert visitor.download("PDF", tmp_path).read_bytes().startswith(b"%PDF")
    visitor.click("Try it as a reform")
    visitor.arrive("Try a reform")
    visitor.click("All the answers")
    visitor.sees("Who gains and who loses?")
    visitor.sees("It raises")
