import pytest

import ratingkit as rk
from ratingkit.engine import journal
from ratingkit.text.language import speaking
from tests.making import history, samples


def test_every_kind_of_line_is_worded_in_both_languages():
    elo = rk.load_rules("elo").amend(floor=1499, season_return=0.5).convert("2026-01-01", shift=1)
    small = history(
        "date,season,player1,player2,result\n2025-01-01,1,A,B,1\n2026-02-01,2,A,B,1",
        "player,rating,date\nB,1600,2026-03-01",
    )
    low = history("date,player1,player2,result\n2026-01-01,A,B,1", "player,rating\nA,1401\nB,1401")
    runs = [rk.replay(rk.sample(sample), book) for book, sample in samples().items()] + [
        rk.replay(small, elo),
        rk.replay(low, "fide"),
    ]
    worded = set()
    for run in runs:
        lines = run.lines()
        for kind in set(lines.kind):
            explanation = run.explain(run.engine.name(lines.seat[lines.kind == kind][0]))
            with speaking("ru"):
                russian = str(explanation)
            assert russian != str(explanation) and not any(
                flaw in russian + str(explanation) for flaw in ("{", "nan", "None")
            )
            worded.add(journal.KINDS[kind])
    assert worded == set(journal.KINDS)


def test_one_event_or_one_period():
    run = rk.replay(
        history(
            "date,event,player1,player2,result\n2025-01-05,Winter,A,B,1\n2026-07-01,Summer,A,C,1\n2026-07-01,Summer,A,B,+-"
        ),
        "elo",
    )
    for chosen in ({"event": "summer"}, {"period": 2026}, {"period": "2026-07"}, {"period": "01.07.2026"}):
        text = str(run.explain("a", **chosen))
        assert "against C" in text and "a forfeit" in text and "Winter" not in text
    with pytest.raises(rk.InputError, match='Did you mean "Winter"'):
        run.explain("A", event="Wintr")


def test_an_explanation_cites_the_clause_the_row_and_the_assumption():
    text = str(rk.one_event("league", 1700, [1000], [1]).explain("Player"))
    assert "table row 408 and over: 95%    §2 [1]" in text
    assert "[1] The table, not the curve, holds beyond a gap of 554." in text


def test_one_players_journal_holds_only_their_lines():
    assert set(rk.replay(rk.sample("club"), "elo").lines([7]).seat) == {7}


def test_an_unknown_player_gets_a_suggestion_and_markup_stays_text():
    run = rk.replay(history("player1,player2,result\nOrlova,<b>x</b>,1"), "elo")
    assert "&lt;b&gt;x" in run.explain("Orlova")._repr_html_()
    with pytest.raises(rk.InputError, match='Did you mean "Orlova"'):
        run.explain("Orlowa")
