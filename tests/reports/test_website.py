"""The website of a list. `tests/browser/test_website.py` uses it in a browser."""

import html
import io
import re
import zipfile

import pytest

import ratingkit as rk
from ratingkit.reports.website import pages
from ratingkit.reports.website.publishing import website_zip
from tests.expressions.writing import book
from tests.making import samples

ELO = rk.load_rules("elo")
MARCH = """date,event,player1,id1,player2,id2,result
2026-03-01,Cup,Ivanov,Z7702,<b>,Z7703,1
2026-03-02,Cup,Ivanov,Z7701,Orlova,Z7704,0.5
"""
APRIL = "date,event,player1,id1,player2,id2,result\n2026-04-01,Open,Ivanov,Z7700,Ivanov,Z7701,1\n"
PLAYERS = """player,id,rating,birth_year,club,email
Ivanov,Z7702,1500,1983,South,
Ivanov,Z7701,1500,1971,North,a@example.org
<b>,Z7703,1500,2009,North,
Orlova,Z7704,1500,1994,South,
"""


def read(path):
    """A page's words."""
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", path.read_text("utf-8"))).split())


def links(page):
    found = re.findall(r'<a href="((?:players/)?[0-9a-f]{12}\.html)">(.*?)</a>', page.read_text("utf-8"))
    return {html.unescape(name): page.parent / address for address, name in found}


def everything(folder):
    """All that a reader could learn: each file's text, without the hashes and the points of the charts."""
    text = " ".join(path.read_text("utf-8") for path in folder.rglob("*.html"))
    return re.sub(r'[0-9a-f]{12,}|points="[^"]*"', "", text)


@pytest.fixture
def club(tmp_path):
    register = rk.Register(tmp_path / "Northern club")
    register.add(PLAYERS)
    register.add(MARCH)
    register.approve("Board", decision="12")
    return register


def test_the_list_has_its_decision_and_a_page_for_each_player(club, tmp_path):
    index = rk.publish(club, tmp_path / "site")
    assert "Northern club · Rating list of 31 March 2026" in read(index)
    assert "Decision no. 12" in read(index)
    assert "1 Ivanov (1) 1510 +10 1 2 Ivanov (2) 1500 0 1 2 Orlova 1500 0 1 4 <b> 1490 −10 1" in read(index)
    for page in (index, *links(index).values()):
        assert club.last_list.fingerprint in read(page)
    page = links(index)["<b>"]
    assert "1 March 2026 · Cup · against Ivanov (1) · lost Gap 1500 − 1500 = 0" in read(page)
    assert "20 × (0 − 0.5) = −10" in read(page)
    assert "<polyline" in page.read_text("utf-8")
    assert links(page) == {"Ivanov (1)": links(index)["Ivanov (1)"]}
    assert "K: the most that one game can move a rating 20" in read(index.with_name("rules.html"))


def test_only_names_ratings_and_games_are_published_unless_more_is_asked_for(club, tmp_path):
    rk.publish(club, tmp_path / "site")
    assert not re.search("Z770|1971|1983|2009|1994|South|example.org", everything(tmp_path / "site"))
    assert {path.suffix for path in (tmp_path / "site").rglob("*.*")} == {".html", ".css", ".js", ""}
    assert "Orlova 1500 0 1 South" in read(rk.publish(club, tmp_path / "site", columns=["club"]))
    assert not re.search("Z770|1994", everything(tmp_path / "site"))
    with pytest.raises(rk.InputError, match="club"):
        rk.publish(club, tmp_path / "site", columns=["clab"])
    assert "South" in read(tmp_path / "site/index.html")


def test_namesakes_with_no_ids_do_not_show_their_births(tmp_path):
    games = "date,player1,player2,result,rating1\n2026-03-01,Ivanov (1983),Ivanov (1971),1,\n"
    games += "2026-04-01,Ivanov (1971),Orlova,1,1700"
    index = rk.publish(rk.replay(rk.read_history(games), ELO), tmp_path)
    assert set(links(index)) == {"Ivanov (1)", "Ivanov (2)", "Orlova"}
    assert "1700 for Ivanov (2)" in read(links(index)["Orlova"])
    assert not re.search("1983|1971", everything(tmp_path))
    assert "DRAFT" in read(index)


def test_a_formula_that_would_show_an_age_is_not_published(tmp_path):
    lines = {"years": "age + 0", "young": "IF(years < 18, 40, 20)", "expected": "LOGISTIC(gap)"}
    rules = book({**lines, "change": "young * (score - expected)"})
    run = rk.replay(rk.read_history([MARCH, PLAYERS]), rules)
    page = read(links(rk.publish(run, tmp_path))["<b>"])
    assert not re.search(r"\b17\b", page)
    assert "uses personal data" in page
    assert "40 × (0 − 0.5) = −20" in page
    assert "17 < 18" in read(links(rk.publish(run, tmp_path, columns=["birth_year"]))["<b>"])


def test_next_month_keeps_every_address_and_gives_the_reasons_for_corrections(club, tmp_path):
    march = links(rk.publish(club, tmp_path / "site"))
    club.add(APRIL)
    club.correct("<b>", "Z7702", result="1-0", reason="The sheet was misread")
    club.approve("Board")
    april = links(rk.publish(club, tmp_path / "site"))
    assert march.items() < april.items()
    assert set(april) - set(march) == {"Ivanov (3)"}
    page = read(april["<b>"])
    assert "rating of 1490 is corrected by +20" in page
    assert page.count("The sheet was misread") == 1
    assert "Z770" not in everything(tmp_path / "site")


def test_quotes_in_a_namesakes_name_hide_nothing_less(tmp_path):
    index = rk.publish(rk.replay(rk.read_history(MARCH.replace("Ivanov", "O'Neil & Co")), ELO), tmp_path)
    assert "O'Neil & Co (2)" in links(index)
    assert "Z770" not in everything(tmp_path)


def test_a_year_that_is_part_of_a_name_stays(tmp_path):
    index = rk.publish(rk.replay(rk.read_history("home,away,result\nDynamo (1923),Torpedo,1"), ELO), tmp_path)
    assert set(links(index)) == {"Dynamo (1923)", "Torpedo"}


def test_a_correction_does_not_show_the_birth_of_a_name_that_is_gone(tmp_path):
    club = rk.Register(tmp_path / "club")
    club.add("date,player1,player2,result\n2026-03-01,Ivanov,Orlova,1\n2026-03-02,Ivanov (1971),Sokol,1")
    club.approve("Board")
    club.merge("Ivanov (1971)", "Ivanov")
    club.add("date,player1,player2,result\n2026-04-01,Sokol,Orlova,1")
    club.approve("Board")
    assert "was merged into Ivanov" in read(links(rk.publish(club, tmp_path / "site"))["Ivanov"])
    assert "1971" not in everything(tmp_path / "site")


def test_a_late_game_does_not_swap_namesakes(tmp_path):
    late = "date,event,player1,id1,player2,id2,result\n2026-02-01,Blitz,Ivanov,Z7701,Orlova,Z7704,1"
    index = rk.publish(rk.replay(rk.read_history([MARCH, late]), ELO), tmp_path)
    assert "against <b>" in read(links(index)["Ivanov (1)"])


def test_an_address_stays_when_a_namesake_arrives(tmp_path):
    alone = rk.read_history("\n".join(MARCH.splitlines()[:2]))
    before = links(rk.publish(rk.replay(alone, ELO), tmp_path))["Ivanov"]
    assert links(rk.publish(rk.replay(rk.read_history(MARCH), ELO), tmp_path))["Ivanov (1)"] == before


def test_publishing_again_replaces_the_site_and_nothing_else(club, tmp_path):
    site = tmp_path / "site"
    earlier = links(rk.publish(rk.replay(rk.sample("hand"), ELO), site))
    own = [site / "news.html", site / "players/photo.jpg", tmp_path / "outside.txt"]
    for path in own:
        path.write_text("mine")
    with (site / ".ratingkit-files").open("a") as manifest:
        manifest.write("\nnews.html\n../outside.txt")
    later = links(rk.publish(club, site))
    assert [path.read_text() for path in own] == ["mine"] * 3
    assert not earlier["Sokolov"].exists()
    assert set((site / "players").iterdir()) == {*later.values(), own[1]}


def test_a_folder_with_an_index_of_its_own_is_left_alone(club, tmp_path):
    (site := tmp_path / "site").mkdir()
    (site / "index.html").write_text("mine")
    with pytest.raises(rk.InputError, match=r"would overwrite .*: index\.html"):
        rk.publish(club, site)
    assert [(path.name, path.read_text()) for path in site.iterdir()] == [("index.html", "mine")]


def test_only_a_list_is_published(tmp_path):
    with pytest.raises(rk.InputError, match="no approved list"):
        rk.publish(rk.Register(tmp_path / "empty"), tmp_path / "site")
    with pytest.raises(rk.InputError, match="Only a rating list"):
        rk.publish(rk.compare(rk.sample("hand"), ELO, ELO.amend(k=30)), tmp_path / "site")
    assert not (tmp_path / "site").exists()


def test_the_command_and_the_zip_give_the_same_site(club, command, tmp_path):
    answer = command("publish", club.last_list.path, "--out", tmp_path / "site", "--lang", "ru", "--column", "club")
    assert (answer.code, answer.out.strip()) == (0, str(tmp_path / "site/index.html"))
    assert "Правила" in read(tmp_path / "site/index.html")
    with zipfile.ZipFile(io.BytesIO(website_zip(club, "ru", ["club"]))) as archive:
        assert all(archive.read(name) == (tmp_path / "site" / name).read_bytes() for name in archive.namelist()[:-1])


def test_long_pages_are_split_and_lose_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(pages, "_PAGE_BYTES", 1500)
    run = rk.replay(rk.sample("football"), ELO)
    index = rk.publish(run, tmp_path)
    listed = {name: page for path in (index, *tmp_path.glob("list-*.html")) for name, page in links(path).items()}
    assert len(links(index)) < len(listed) == len(run.ratings)
    leader = run.ratings.iloc[0]
    parts = [read(page) for page in (tmp_path / "players").glob(f"{listed[leader['player']].stem}*")]
    assert len(parts) > 1
    assert " ".join(parts).count("against") == leader["games"]


@pytest.mark.parametrize("name", rk.BOOKS)
def test_under_every_book_a_page_has_the_players_whole_explanation_and_no_broken_link(name, tmp_path):
    history = rk.sample(samples()[name])
    run = rk.replay(history.until(history.games["date"].iloc[150]), name)
    index = rk.publish(run, tmp_path)
    player = run.ratings.sort_values("games")["player"].iloc[-1]
    page = read(links(index)[player])
    steps = [value for _, rows in run.explain(player).parts()[0] for _, value, _ in rows]
    assert [value for value in steps if " ".join(value.split()) not in page] == []
    for path in tmp_path.rglob("*.html"):
        assert all(
            (path.parent / link).exists()
            for link in re.findall(r'(?:href|src)="(?!data:)(.*?)"', path.read_text("utf-8"))
        )
