import re
from datetime import date

import pytest

import ratingkit as rk
from ratingkit.engine import journal
from ratingkit.text.language import Message, speaking
from tests.making import history, run_of, samples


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
            explanation = run.explain(run.schedule.player_name(lines.seat[lines.kind == kind][0]))
            with speaking("ru"):
                russian = str(explanation)
            assert russian != str(explanation) and not any(
                flaw in russian + str(explanation) for flaw in ("{", "nan", "None")
            )
            worded.add(journal.KINDS[kind])
    assert worded == set(journal.KINDS)


def words(run, player="A", **chosen):
    """An explanation's headings and steps, without their sources."""
    parts = run.explain(player, **chosen).parts()[0]
    return [text for heading, rows in parts for text in (heading, *(f"{label}: {value}" for label, value, _ in rows))]


HEAD = "date,event,player1,player2,result"
ONE = f"{HEAD};2026-03-14,Cup,A,B,1"
FIVE = ";".join(
    [HEAD, *(f"2026-03-14,Cup,A,{name},{score}" for name, score in zip("BCDEF", (1, 1, 0, 0, 1), strict=True))]
)
FIVE_RATED = "player,rating;B,1902;C,1877;D,1884;E,2012;F,1832"
BRACKET = "date,event,category,round,player1,player2,result;" + ";".join(
    f"2004-03-{day},Cup,tm,{game},1" for day, game in (("10", "1,A,B"), ("10", "1,C,D"), ("11", "2,A,C"))
)
# Each case is a run, and lines that follow each other in A's explanation. All figures were worked by hand.
WORDED = {
    "elo: a game": (
        lambda: run_of("elo", ONE, "player,rating;A,1800;B,2000"),
        """At the start | Rating: 1800 | 14 March 2026 · Cup · against B | Gap: 1800 − 2000 = −200
        | Expected: 1 / (1 + 10^(200 / 400)) = 0.240253 | Change: 20 × (1 − 0.240253) = +15.1949
        | Rating: 1800 → 1815.1949 | On the list · 14 March 2026 | Rating: 1815.1949""",
    ),
    "elo: advantage, cap and rounding": (
        lambda: run_of("elo", ONE, "player,rating;A,2000;B,1600", advantage=50, cap=400, rounding="half-away"),
        """Gap: 2000 − 1600 +50 (advantage) = +450, counted as +400 | Expected: 1 / (1 + 10^(−400 / 400)) = 0.90909
        | Change: 20 × (1 − 0.90909) = +1.8182, rounded to +2 | Rating: 2000 → 2002""",
    ),
    "elo: a band's K that equals a new player's": (
        lambda: run_of("elo", ONE, "player,rating,games;A,1500,500", k_new=40, k_bands=[[0, 40], [2000, 20]]),
        "K: 40, by the rating | Change: 40 × (1 − 0.5) = +20",
    ),
    "elo: a new player": (
        lambda: run_of("elo", ONE, k_new=40, k_bands=[[0, 40], [2000, 20]]),
        "K: 40, as a newcomer | Change: 40 × (1 − 0.5) = +20",
    ),
    "elo: the usual K that equals a new player's": (
        lambda: run_of("elo", ONE, "player,rating,games;A,1500,500", k_new=20),
        "Expected: 1 / (1 + 10^(0 / 400)) = 0.5 | Change: 20 × (1 − 0.5) = +10",
    ),
    "elo: a team of a new and an old player": (
        lambda: run_of("elo", f"{HEAD},format;2026-03-14,Cup,A + C,B + D,1,team", "player,rating;C,1500", k_new=40),
        "K: 30, the average of the team's members | Change: 30 × (1 − 0.5) / 2 = +7.5",
    ),
    "elo: a share of the goals": (
        lambda: run_of("elo", "player1,player2,score1,score2;A,B,3,1", margin="share"),
        "Margin: 3:1, a share of 0.75 | Change: 20 × (0.75 − 0.5) = +5",
    ),
    "elo: a month's total": (
        lambda: run_of("elo", ONE + ";2026-03-15,Cup,A,C,1", period="month"),
        "31 March 2026 · Total | Change: +20 | Rating: 1500 → 1520",
    ),
    "elo: the floor": (
        lambda: run_of("elo", ONE.replace("A,B", "B,A"), floor=1495),
        "Rating: 1500 → 1490 | 14 March 2026 · Raised to the lowest possible rating | Rating: 1490 → 1495",
    ),
    "elo: a season": (
        lambda: run_of("elo", f"{HEAD},season;2025-03-14,Cup,A,B,1,1;2026-03-14,Cup,A,B,1,2", season_return=0.5),
        "14 March 2026 · New season: 0.5 of the way back to 1500 | Rating: 1510 → 1505",
    ),
    "a decision": (
        lambda: run_of("elo", ONE, "player,rating,date;A,1700,2026-04-01"),
        "1 April 2026 · Decision of the commission | Rating: 1510 → 1700",
    ),
    "a conversion": (
        lambda: rk.replay(history(ONE.split(";")), rk.load_rules("elo").convert("2026-04-01", shift=7), "2026-04-01"),
        "Rating: 1510 → 1517 | On the list · 1 April 2026",
    ),
    "a rule of one's own": (
        lambda: rk.replay(history(ONE.split(";")), rk.load_rules("elo").adjust("Gift", lambda _: 3), "2026-12-31"),
        "31 December 2026 · Gift | Rating: 1510 → 1513",
    ),
    "a forfeit": (
        lambda: run_of("elo", ONE[:-1] + "+-"),
        "14 March 2026 · Cup · against B | Not rated: it was a forfeit",
    ),
    "league: a duel": (
        lambda: run_of("league", ONE, "player,rating;A,1160;B,1089"),
        "Change: 20 × (1 − 0.6) = +8 | Elo: 1160 → 1168 | On the list · 14 March 2026 | Rating: 1168(1168)",
    ),
    "league: a round robin": (
        lambda: run_of(
            "league", f"{HEAD},format;" + ";".join(f"2026-03-14,Cup,{p},1,round-robin" for p in ("A,B", "A,C", "B,C"))
        ),
        """14 March 2026 · Cup · round robin, 2 games | Participants' average: 1000 | Gap: 1000 − 1000 = 0
        | Expected: Φ(0 / 282.8427) = 0.5 | Change: 20 × (2 / 2 − 0.5) = +10 | Elo: 1000 → 1010""",
    ),
    "league: a prize": (
        lambda: run_of("league", BRACKET),
        "10 March 2004 · Prize · Cup | Prize points: round 1 of 2 passed: 2 × 2^1 = +4 | Expires on: 10 March 2005",
    ),
    "league: an expiry": (
        lambda: run_of("league", BRACKET, on="2005-03-10"),
        "10 March 2005 · Prize expires · Cup | Prize points: −4, held since 10 March 2004",
    ),
    "league: the reform": (
        lambda: run_of("league", f"{HEAD};2004-03-14,Cup,B,C,1", "player,old_rating,old_prizes;A,1959,169"),
        """1 January 2004 · Conversion | Elo: 1000 + (1959 − 1000) / 6 → 1160 | Prize points: 1959 − 1160 − 169 = 630
        | Rating: 1959 → 1790(1160)""",
    ),
    "backgammon: the regulation's example": (
        lambda: run_of(
            "backgammon",
            ";".join([HEAD, *(f"2026-03-14,Кубок России,A,P{n},{s}" for n, s in enumerate([1] * 6 + [0.5, 0, 0]))]),
            ";".join(["player,rating;A,2337", *(f"P{n},2312" for n in range(9))]),
        ),
        """14 March 2026 · Кубок России · Swiss, 9 games | Opponents' average: 2312 | Gap: 2337 − 2312 = +25
        | Expected share of the points: table row 18–25: 53% | Expected: 9 × 53% = 4.77 | Reliability points: +60
        | Change: 10 × (6.5 − 4.77) = +17.3, rounded to +17 | Rating: 2337 → 2354""",
    ),
    "backgammon: decay": (
        lambda: run_of(
            "backgammon", ONE.replace("Cup", "Кубок России"), "player,rating;A,1700;B,1700", on="2026-12-31"
        ),
        """31 December 2026 · Year-end decay | Reliability points missing: 150 − 60 = 90
        | Change: −90, and never below 1500
        | Rating: 1705 → 1615""",
    ),
    "capital: a game and a rescaling": (
        lambda: run_of("capital", "player1,player2,capital1,capital2;A,B,300,100;A,B,900,1100"),
        """against B | Largest game so far: 400 | Change: (300 − 100) / (300 + 100) × 400 = +200 | Rating: 0 → 200
        | Earlier games rescaled | Largest game so far: 400 → 2000 | Change: 0.5 × (2000 − 400) = +800
        | Rating: 200 → 1000""",
    ),
    "fide: a game and its list": (
        lambda: run_of("fide", ONE, "player,rating;A,2700;B,2200"),
        """Gap: 2700 − 2200 = +500 | Expected: table row 485–517: 96% | K: 10, as a top player
        | Change: 10 × (1 − 0.96) = +0.4 | 1 April 2026 · Total | Change: +0.4, rounded to 0 | Rating: 2700 → 2700""",
    ),
    "fide: each game toward a first rating": (
        lambda: run_of("fide", FIVE, FIVE_RATED),
        """14 March 2026 · Cup · against B | Played while unrated: 1 against a rating of 1902
        | 14 March 2026 · Cup · against C | Played while unrated: 1 against a rating of 1877""",
    ),
    "fide: a pool and a first rating": (
        lambda: run_of("fide", FIVE, FIVE_RATED),
        """1 April 2026 · Cup · Toward a first rating
        | Against rated players: 3 of 5, against an average of 1901.4, kept for a first rating
        | 1 April 2026 · First rating · 5 games | Opponents' average: (9507 + 2 × 1800) / (5 + 2) = 1872.4286
        | Score: (3 + 1) / (5 + 2) → 57% | Difference: +50 | Rating: 1872.4286 +50 → 1922""",
    ),
    "fide: an unrated opponent": (
        lambda: run_of("fide", ONE, "player,rating;A,1900"),
        "14 March 2026 · Cup · against B | Not rated: the opponent had no rating",
    ),
    "fide: under the floor": (
        lambda: run_of("fide", ONE.replace("A,B", "B,A"), "player,rating;A,1405;B,1405"),
        "Rating: 1405 → 1395 | 1 April 2026 · Below 1400, so the player becomes unrated | Rating: 1395 → —",
    ),
    "fide: into rapid": (
        lambda: run_of(
            "fide", f"{HEAD},list;2026-03-14,Cup,A,B,1,rapid", "player,rating,list;A,1900,standard;B,1900,rapid"
        ),
        "14 March 2026 · Enters the list with their standard rating | Rating: — → 1900",
    ),
    "fibs: a newcomer's match": (
        lambda: run_of("fibs", f"{HEAD},length;2026-03-14,Cup,A,B,1,7"),
        """Expected: 1 / (1 + 10^(0 × √7 / 2000)) = 0.5 | Multiplier: 5, at an experience of 0
        | Change: 4 × √7 × 5 × (1 − 0.5) = +26.4575""",
    ),
    "glicko2: a draw of equals": (
        lambda: run_of("glicko2", ONE[:-1] + "0.5"),
        """31 March 2026 · 1 game | Points: 0.5, where 0.5 were expected
        | Points above expected, weighted: Σ g × (s − E) = 0
        | Volatility: 0.06000""",
    ),
}


@pytest.mark.parametrize("case", WORDED)
def test_the_words_of_a_line(case):
    make, expected = WORDED[case]
    assert " ".join(expected.split()) + " |" in " | ".join(words(make())) + " |"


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
    assert "[1] The table of stakes is used at every gap, though beyond 554 the curve would give another stake." in text


def test_one_players_journal_holds_only_their_lines():
    assert set(rk.replay(rk.sample("club"), "elo").lines([7]).seat) == {7}


@pytest.mark.parametrize(("kind", "as_swiss"), [("match", False), ("knockout", False), ("round-robin", True)])
def test_a_backgammon_event_is_called_by_its_own_format(kind, as_swiss):
    games = f"date,event,player1,player2,result,format;2026-03-14,Cup,A,B,1,{kind};2026-03-14,Cup,A,C,1,{kind}"
    text = str(run_of("backgammon", games).explain("A"))
    assert f"Cup · {kind.replace('-', ' ')}, 2 games" in text and "2 × 50% = 1" in text
    assert ("the event is rated as a Swiss" in text) == as_swiss


def test_an_unknown_player_gets_a_suggestion_and_markup_stays_text():
    run = rk.replay(history("player1,player2,result\nOrlova,<b>x</b>,1"), "elo")
    assert "&lt;b&gt;x" in run.explain("Orlova")._repr_html_()
    with pytest.raises(rk.InputError, match='Did you mean "Orlova"'):
        run.explain("Orlowa")


def test_a_sentence_that_ends_with_initials_or_a_russian_date_has_one_point():
    assert str(Message("{name}. See {path}.", {"name": "Иванов И. И.", "path": "../a"})) == "Иванов И. И. See ../a."
    with speaking("ru"):
        assert str(Message("{day}.", {"day": date(2026, 3, 14)})) == "14 марта 2026 г."


def test_an_assumption_opens_beside_its_step():
    lines = {"change": {"value": "10 * score", "clause": "§2 <a>", "assumption": "A win is worth <10> [1]."}}
    working = rk.working_of(rk.one_event(rk.load_rules("formula").rewrite(game=lines), 1500, [1500], [1]))
    page = working._repr_html_()
    note = "<summary>Why?</summary>A win is worth &lt;10&gt; [1].</details></td>"
    assert re.search(f'class="rk-source"[^>]*>§2 &lt;a&gt;<details[^>]*>{re.escape(note)}', page)
    assert page.startswith('<div class="tex2jax_ignore rk-explanation"><b>The rating goes from 1500 to 1510')
    assert page.endswith("</table></div>")
    assert 'class="rk-label"' in page
    assert "opacity" not in page
    assert "[2] A win is worth <10> [1]." in str(working)
