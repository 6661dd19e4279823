import html
import re
import subprocess

import docx
import openpyxl
import pandas as pd
import plotly.graph_objects as go
import pypdf
import pytest
from python_calamine import CalamineWorkbook

import ratingkit as rk
from tests.expressions.writing import book
from tests.making import history, samples

ELO = rk.load_rules("elo")
FORMATS = pytest.mark.parametrize("kind", ["pdf", "docx", "html", "xlsx"])
TRICKY = ["=1+1", "<b>x</b>", "#strong[x]", "$x_1$ {y}"]


def pages(path):
    """A report's text; of a PDF, page by page."""
    if path.suffix == ".pdf":
        return [" ".join(page.extract_text().split()) for page in pypdf.PdfReader(path).pages]
    if path.suffix == ".docx":
        document = docx.Document(path)
        return [
            " ".join(
                [
                    *(node.text or "" for node in document.element.iter("{*}t")),
                    document.sections[0].footer.paragraphs[0].text,
                ]
            )
        ]
    if path.suffix == ".html":
        return [html.unescape(re.sub("<[^>]*>", " ", path.read_text("utf-8")))]
    return [
        " ".join(
            cell.value
            for sheet in openpyxl.load_workbook(path)
            for row in sheet
            for cell in row
            if cell.data_type == "s"
        )
    ]


def tables(path):
    """The tables of a Word file, as rows of texts. A subheading is a row of one cell."""
    return [
        [
            ["".join(text.text or "" for text in cell.iter("{*}t")) for cell in row.iter("{*}tc")]
            for row in table.iter("{*}tr")
        ]
        for table in docx.Document(path).element.iter("{*}tbl")
    ]


@FORMATS
def test_a_proposal_shows_its_pins_in_order_as_a_draft_and_approved(kind, tmp_path):
    comparison = rk.compare(rk.sample("hand"), ELO, ELO.amend(k=32).titled("Faster", "Juniors improve"))
    dossier = rk.Dossier(tmp_path / "dossier")
    table = dossier.pin(comparison.players, "Second note", title="A table")
    dossier.pin(comparison.runs[1].explain("Orlova"), "Third note")
    dossier.move(dossier.pin(rk.chart(comparison), "First note"), 0)
    draft = pages(rk.report(comparison, tmp_path / f"draft.{kind}", dossier))
    approval = rk.approve(comparison, "Commission", tmp_path / "a.zip", dossier)
    dossier.remove(table)
    approved = pages(rk.report(tmp_path / "a.zip", tmp_path / f"final.{kind}"))
    assert all("DRAFT" in page for page in draft)
    assert all(approval.fingerprint in page and "DRAFT" not in page for page in approved)
    for text in (" ".join(draft), " ".join(approved)):
        assert re.search(
            "Juniors improve.*Old rule beside new.*First note.*Second note.*Third note.*Assumptions.*Signatures",
            text,
            re.DOTALL,
        )


@FORMATS
def test_plain_figures_and_tables_are_printed(kind, tmp_path):
    wins = pd.Series([3, 1], pd.Index(["Northern", "Southern"], name="region"), name="wins")
    dossier = rk.Dossier(tmp_path / "dossier")
    figure = dossier.pin(go.Figure(go.Bar(x=["a", "b"], y=[3, 1]), {"title": {"text": "Two bars"}}))
    series = dossier.pin(wins, title="Wins by region")
    dossier.pin(pd.DataFrame({"town": ["Eastern"]}))
    assert figure.shown.chart["data"][0]["y"] == [3, 1]
    assert series.shown.table.rows == [["Northern", "3"], ["Southern", "1"]]
    text = " ".join(pages(rk.report(rk.replay(rk.sample("hand"), ELO), tmp_path / f"r.{kind}", dossier)))
    assert [word for word in ("Two bars", "Wins by region", "Southern", "Eastern") if word not in text] == []


@FORMATS
@pytest.mark.parametrize("lang", ["en", "ru"])
def test_users_text_shows_as_typed(kind, lang, tmp_path):
    run = rk.replay(history(["event;white;black;result", *(f"{name};{name};Ёлкин\x01;1" for name in TRICKY)]), ELO)
    dossier = rk.Dossier(tmp_path / "dossier")
    for name in TRICKY:
        dossier.pin(run, f"{name} noted")
    text = " ".join(pages(rk.report(run, tmp_path / f"r.{kind}", dossier, lang)))
    assert all(f"{name} noted" in text and text.count(name) >= 3 for name in TRICKY)
    assert ("ПРОЕКТ" if lang == "ru" else "DRAFT") in text


def test_an_emoji_does_not_stop_a_pdf(tmp_path):
    dossier = rk.Dossier(tmp_path / "dossier")
    dossier.annotate("Well done 🎉 ✅ 👍🏽 ❤️")
    [text, *_] = pages(rk.report(rk.replay(rk.sample("hand"), ELO), tmp_path / "r.pdf", dossier))
    assert "Well done [party popper] [white heavy check mark] [thumbs up sign] [heavy black heart]" in text


def test_the_html_needs_no_network(tmp_path):
    assert not re.search(
        r"https?:|//cdn", rk.report(rk.replay(rk.sample("hand"), ELO), tmp_path / "r.html").read_text("utf-8")
    )


def stored_values(path, sheet):
    return CalamineWorkbook.from_path(path).get_sheet_by_name(sheet, load_merged_cells=False).to_python()


def test_libreoffice_recalculates_our_figures(program, tmp_path):
    variants = {book: (sample, rk.load_rules(book)) for book, sample in samples().items()}
    variants["teams"] = (
        "league",
        ELO.amend(rounding="half-even", k=25, cap=150, advantage=30, expectation="linear", floor=1450),
    )
    variants["periods"] = "league", ELO.amend(rounding="toward-zero", period="month", expectation="normal")
    runs, formulas = {}, {}
    for name, (sample, rules) in variants.items():
        read = rk.sample(sample)
        runs[name] = rk.replay(read.until(read.games["date"].iloc[:501].max()), rules)
        # openpyxl drops the stored values, so LibreOffice has to compute them.
        workbook = openpyxl.load_workbook(rk.report(runs[name], tmp_path / "stored.xlsx"))
        formulas[name] = stored_values(tmp_path / "stored.xlsx", "Calculation")
        changes = next(column for column in workbook["Calculation"].columns if column[0].value == "Change")
        assert name == "glicko2" or sum(cell.data_type == "f" for cell in changes) > len(changes) / 3
        workbook.save(tmp_path / f"{name}.xlsx")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    files = [tmp_path / f"{name}.xlsx" for name in variants]
    subprocess.run(
        [
            program("soffice", "libreoffice"),
            profile,
            "--headless",
            "--convert-to",
            "xlsx",
            "--outdir",
            tmp_path / "out",
            *files,
        ],
        check=True,
        capture_output=True,
    )
    for name, run in runs.items():
        computed = tmp_path / "out" / f"{name}.xlsx"
        for ours, theirs in zip(formulas[name], stored_values(computed, "Calculation"), strict=True):
            assert [cell for cell in theirs if isinstance(cell, int | float)] == pytest.approx(
                [cell for cell in ours if isinstance(cell, int | float)], abs=1e-6
            ), name
        headings, *rows = stored_values(computed, "The list")
        ratings = [row[headings.index("Rating")] or 0 for row in rows]
        assert ratings == pytest.approx(run.ratings["rating"].fillna(0).tolist(), abs=1e-6), name


@pytest.mark.parametrize("kind", ["pdf", "docx"])
def test_a_worksheet_is_seeded_and_has_its_key(kind, tmp_path):
    first, again, other = (pages(rk.worksheet(tmp_path / f"{n}.{kind}", seed, 4)) for n, seed in enumerate((1, 1, 2)))
    assert first == again != other and "Answer key" in " ".join(first)
    assert kind == "docx" or "Answer key" not in first[0]


def test_a_worksheet_says_how_to_round_and_such_answers_are_right(tmp_path):
    text = pages(rk.worksheet(tmp_path / "sheet.docx", 1, 40))[0]
    assert "Round each expected score to two decimals. Round a change or a new rating to a whole number" in text
    # 10 × (0 − 0.24) = −2.4, and 1450 + 10 × (0.5 − 0.15) = 1453.5.
    assert "2. Answer: −2 (with expected scores rounded to two decimals; the exact figure is −2.4)" in text
    assert "3. Answer: 1454 (with expected scores rounded to two decimals; the exact figure is 1453.49)" in text
    answers = re.findall(r"\d\. Answer: ([−\d.]+)", text)
    assert all(exercise.is_right(answer) for exercise, answer in zip(rk.exercises(1, 40), answers, strict=True))


def test_an_exercises_answer_follows_the_formula():
    question, answer, *_ = exercise = rk.exercises(3)[0]
    rating, other = map(int, re.findall(r"\d{3,}", str(question)))
    assert answer == pytest.approx(1 / (1 + 10 ** ((other - rating) / 400)))
    assert (
        exercise.is_right(f"{answer:.2f}".replace(".", ","))
        and exercise.is_right(f"{answer:.0%}")
        and not exercise.is_right(answer + 0.05)
    )


def test_a_proposal_says_whose_assumption_it_is_where_the_books_differ(tmp_path):
    comparison = rk.compare(rk.sample("hand"), ELO, ELO.amend(k=32).titled("Faster"))
    text = pages(rk.report(comparison, tmp_path / "r.html"))[0]
    assert "Elo: K is 20 for everybody" in text
    assert re.search(r"\d\. A gap of 400", text)


def test_a_printed_sheet_repeats_the_header_of_a_long_table(tmp_path):
    comparison = rk.compare(rk.sample("club"), ELO, ELO.amend(k=32))
    sheet = openpyxl.load_workbook(rk.report(comparison, tmp_path / "r.xlsx"))["Report"]
    assert sheet.cell(int(sheet.print_title_rows.split("$")[-1]), 1).value == "Player"


def printed_working(tmp_path, games, rules):
    """The rows of the last table of a list's report, by heading."""
    path = rk.report(rk.replay(history(games), rules), tmp_path / "r.docx")
    headings, *rows = tables(path)[-1]
    return [dict(zip(headings, row, strict=True)) for row in rows if row[0] == "2026-01-01"]


@pytest.mark.parametrize(
    ("rules", "column", "heading"), [("fibs", "length", "Match length"), ("fifa", "importance", "importance")]
)
def test_the_printed_working_has_what_a_change_is_multiplied_by(tmp_path, rules, column, heading):
    rows = printed_working(tmp_path, f"date,player1,player2,result,{column}\n2026-01-01,A,B,1,25", rules)
    assert [row[heading] for row in rows] == ["25", "25"]


def test_the_printed_working_has_no_figure_that_does_nothing(tmp_path):
    rows = printed_working(tmp_path, "date,player1,player2,result\n2026-01-01,A,B,1", ELO)
    assert list(rows[0]) == [
        "Date",
        "Event and opponent",
        "Own rating",
        "Rating played against",
        "Expected",
        "Score",
        "K",
        "Change",
        "Rating",
    ]


def test_a_working_that_is_too_wide_for_a_page_writes_the_rest_out(tmp_path):
    lines = {f"part_{number}": f"score + {number}" for number in range(1, 21)}
    rules = book({**lines, "change": " + ".join(lines)})
    winner, _ = printed_working(tmp_path, "date,player1,player2,result\n2026-01-01,A,B,1", rules)
    assert len(winner) == 2 + 11 + 2
    figures = winner | dict(re.findall(r"(part_\d+) = (\d+)", winner["Event and opponent"]))
    assert [int(figures[name]) for name in lines] == list(range(2, 22))


def test_a_wide_working_keeps_the_result_and_the_games_own_figures(tmp_path):
    games = "date,player1,player2,result,handicap,black_side,weight\n2026-01-01,A,B,1,3,1,0.75"
    winner, _ = printed_working(tmp_path, games, "european-go")
    assert [float(winner[heading]) for heading in ("Score", "handicap", "weight")] == [1, 3, 0.75]
