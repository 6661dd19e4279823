"""A PDF with many rows sets them as lines of text."""

import io
import re

import pypdf
import pytest

from ratingkit.approvals.findings.blocks import Paragraph, ReportTable, TextTable
from ratingkit.errors import InputError
from ratingkit.reports import pdf
from ratingkit.reports.document import Document

NAMES = ["Ёлкин Иван", "#strong[x] $x_1$", "=1+1 <b>", "Zoë d'Arc"]
ROWS = [[str(n), NAMES[n % 4], f"{n * 7.3:.1f}", f"{n % 9 - 4:+}"] for n in range(1, 601)]


def pages(rows):
    grid = TextTable(headings=["Place", "Player", "Rating", "Change"], figures=[True, False, True, True], rows=rows)
    blocks = [ReportTable(grid), *(Paragraph(f"Afterword {n}") for n in range(80))]
    read = pypdf.PdfReader(io.BytesIO(pdf.write(Document("List", "Stamp", False, blocks))))
    return [[" ".join(line.split()) for line in page.extract_text().splitlines()] for page in read.pages]


def test_rows_come_out_in_order_as_typed_under_headings_on_each_of_their_pages():
    found = pages(ROWS)
    assert [line for page in found for line in page if line[:1].isdigit()] == [" ".join(row) for row in ROWS]
    for page in found:
        assert ("Place Player Rating Change" in page) == any(line[:1].isdigit() for line in page)
    assert "Place Player Rating Change" not in found[-1]


def test_each_row_is_under_its_own_subheading_on_its_page():
    rows = [row for start in range(0, 600, 25) for row in ([f"From {start}"], *ROWS[start : start + 25])]
    for page in pages(rows):
        starts = []
        for line in page:
            if line.startswith("From"):
                starts.append(int(line.split()[1]))
            elif line[:1].isdigit():
                assert starts[-1] < int(line.split()[0]) <= starts[-1] + 25


def test_a_long_cell_wraps_in_its_column_and_loses_nothing():
    words = [f"слово{letter}" for letter in "абвгдежзиклмнопрстуфхцчш"]
    first = pages([["1", " ".join(words) + "\x01", "1500.0", "+1"], *ROWS])[0]
    assert re.findall(r"слово\w", " ".join(first)) == words
    assert any(re.fullmatch(r"1 словоа .* 1500\.0 \+1", line) and "словош" not in line for line in first)


@pytest.mark.parametrize("rows", [1, 600])
def test_a_letter_that_no_font_has_is_an_error(rows):
    with pytest.raises(InputError, match="Install a font"):
        pages([["1", "\U0010fffc", "1500.0", "+1"], *ROWS[:rows]])


@pytest.mark.parametrize("name", ["דוד כהן", "محمد علي"])
def test_a_name_written_from_right_to_left_leaves_the_figures_in_their_order(name):
    first = " ".join(pages([[name], ["1", name, "1234.5", "+77"], *ROWS])[0])
    assert "1234.5 +77" in first


def test_too_many_rows_are_refused():
    with pytest.raises(InputError, match="at most 70,000 rows"):
        pages(ROWS * 117)
