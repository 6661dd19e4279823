"""What we write opens rightly, and never takes the place of what was read."""

import io
import zipfile
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

import ratingkit as rk
from ratingkit.history import Upload
from ratingkit.io.writers.tables import export_displayed_table
from ratingkit.io.writers.trf import trf_text
from ratingkit.storage import save
from ratingkit.text.headings import format_table
from ratingkit.text.language import speaking
from tests.io.test_tables import CLEAN, text
from tests.making import history, pairings


def test_a_history_is_never_saved_over_a_file_that_it_was_read_from(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in").mkdir()
    Path("in/g.csv").write_bytes(text().encode())
    for read in (rk.read_history("in/g.csv"), rk.read_history("in").until("2026-03-14")):
        with pytest.raises(rk.InputError, match="one of your source files"):
            read.save(tmp_path / "in" / ".." / "in" / "g.csv")
    assert Path("in/g.csv").read_bytes() == text().encode()


def test_a_save_that_fails_says_why_and_leaves_nothing(tmp_path, monkeypatch):
    with pytest.raises(rk.InputError, match="could not be saved"):
        save(save(tmp_path / "file", b"") / "list.csv", b"x")

    def refused(*_):
        raise PermissionError(13, "Access is denied")

    monkeypatch.setattr(Path, "replace", refused)
    with pytest.raises(rk.InputError, match="Access is denied"):
        save(tmp_path / "approval.zip", b"x", replace=False)
    assert [path.name for path in tmp_path.iterdir()] == ["file"]


def test_a_russian_csv_has_semicolons_and_reads_back(tmp_path):
    with speaking("ru"):
        path = rk.read_history(text()).save(tmp_path / "games.csv")
    assert "Лебедев Иван;Орлова Анна;0,5" in path.read_text("utf-8")
    assert pairings(rk.read_history(path)) == CLEAN


def test_a_list_is_shown_alike_on_a_page_in_xlsx_and_in_csv():
    table = pd.DataFrame({"player": ["A", "B"], "rating": [1771.2832448619326, 1500.06], "log_loss": [0.61401, 0.7]})
    assert format_table(table)[2][0] == ["A", "1771.3", "0.6140"]
    assert export_displayed_table(table, "csv").decode().splitlines()[1:] == ["A,1771.3,0.6140", "B,1500.1,0.7"]
    sheet = openpyxl.load_workbook(io.BytesIO(export_displayed_table(table, "xlsx"))).active
    assert [cell.number_format for cell in sheet[2][1:]] == ["0.0", "0.0000"]
    assert sheet["B2"].value == pytest.approx(1771.2832448619326, abs=1e-9)


def test_the_columns_that_a_russian_error_asks_for_are_read():
    with speaking("ru"), pytest.raises(rk.InputError, match=r"Игрок 1, Игрок 2, [Рр]езультат"):
        history("Кто;С кем;Как\nA;B;1")
    assert len(history("Игрок 1;Игрок 2;результат\nA;B;1").games) == 1


def test_a_trf_has_what_fide_requires(caplog):
    games, players = "date,event,white,black,result\n2026-03-07,Cup,A,B,1", "ФИО,Пол,Рейтинг\nA,Ж,1800\nB,male,1700"
    events = "event,Город,federation,Chief arbiter\nCup,Тверь,RUS,Зимина\n"
    written = trf_text(history(games, players, events=events))
    for trf in (written, trf_text(rk.read_history(written))):
        assert {"022 Тверь", "032 RUS", "102 Зимина"} <= set(trf.splitlines())
        assert [line[9] for line in trf.splitlines() if line.startswith("001")] == ["w", "m"]
    assert not caplog.records
    assert "022 " in trf_text(history(games)).splitlines() and "chief arbiter" in caplog.text


def test_a_russian_word_file_says_so_and_is_not_in_compatibility_mode(tmp_path):
    path = rk.report(rk.replay(rk.read_history(text()), "elo"), tmp_path / "list.docx", lang="ru")
    with zipfile.ZipFile(io.BytesIO(path.read_bytes())) as word:
        styles, settings = (word.read(f"word/{name}.xml").decode() for name in ("styles", "settings"))
    assert '<w:lang w:val="ru-RU"' in styles and 'w:val="en-US"' not in styles + settings
    assert '"compatibilityMode" w:uri="http://schemas.microsoft.com/office/word" w:val="15"' in settings


@pytest.mark.parametrize("language", ["en", "ru"])
@pytest.mark.parametrize(
    "title",
    [
        None,
        "Rating list on 14 March 2026: Elo, K = 32 · aged 14 or under",
        "Рейтинг-лист на 14.03.2026, игрок, рейтинг",
        "Rating",
        "=1+1",
    ],
)
def test_a_downloaded_list_has_its_title_and_is_read_back(language, title):
    with speaking(language):
        run = rk.replay(rk.read_history("date,white,black,result\n2026-03-14,Orlova,Sokol,1-0"), "elo")
        title = title or str(run.title)
        content = export_displayed_table(run.ratings, "xlsx", title)
        assert export_displayed_table(run.ratings, "csv", title) == export_displayed_table(run.ratings, "csv")
        listed = rk.read_history(None, players=Upload("list.xlsx", content)).listed
        untitled = Upload("list.xlsx", export_displayed_table(run.ratings, "xlsx"))
        assert listed.equals(rk.read_history(None, players=untitled).listed)
        assert (
            rk.reconcile(run.history, "elo", Upload("list.xlsx", content)).finding
            == rk.reconcile(run.history, "elo", untitled).finding
        )
    sheet = openpyxl.load_workbook(io.BytesIO(content)).active
    assert (sheet["A1"].value, sheet["A1"].data_type, sheet["A1"].font.b, sheet.freeze_panes) == (
        title,
        "s",
        True,
        "A3",
    )
    assert listed[["player", "rating"]].to_numpy().tolist() == [["Orlova", 1510], ["Sokol", 1490]]
