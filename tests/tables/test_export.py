import csv
import json
import shutil
import subprocess
from datetime import datetime
from decimal import Decimal

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from sheaf.errors import Message, SheafError
from sheaf.records.record import Record, Source, Status
from sheaf.records.schema import Column
from sheaf.records.value import Kind
from sheaf.tables.export.records import export_records
from sheaf.tables.export.sheets import write_sheets
from sheaf.tables.export.xlsx import write_xlsx
from sheaf.tables.importing.records import read_labels, read_records
from sheaf.tables.importing.shaping import Options
from sheaf.tables.importing.sheets import read_sheets
from sheaf.tables.query import Sort, View
from sheaf.tables.sheet import Merge, Sheet, flattened
from tests.support import missing

LONG = "26312000000123456789"
PIECES = [*"|\n\"',;\t\\*_`<>&[]=+-@# a发é😀", "=1+1", "<b>", "<br>", "&amp;", "_x000D_", "\r\n"]
TEXTS = st.none() | st.lists(st.sampled_from(PIECES), min_size=1, max_size=5).map("".join)
NUMBERS = st.decimals(-(10**9), 10**9, places=2).map(lambda number: format(number + 0, "f"))
DAYS = st.dates().filter(lambda day: day.year >= 1000).map(str)
COLUMNS = [
    Column("id", Kind.IDENTIFIER),
    Column("a", Kind.TEXT),
    Column("b", Kind.TEXT),
    Column("sum", Kind.NUMBER),
    Column("day", Kind.DATE),
]


@st.composite
def sheets(draw):
    line = st.tuples(st.sampled_from([LONG, "00123456"]), TEXTS, TEXTS, NUMBERS, DAYS).map(list)
    rows = draw(st.lists(line, min_size=1, max_size=6))
    merges, top = [], 0
    while top < len(rows):
        height, width = draw(st.integers(1, len(rows) - top)), draw(st.integers(1, 2))
        if height * width > 1 and draw(st.booleans()):
            merges.append(Merge(top + 1, 1, height, width))
            first = rows[top][1]
            for row in rows[top : top + height]:
                row[1 : 1 + width] = [None] * width
            rows[top][1] = first
        top += height
    return Sheet("t", COLUMNS, rows, [column.name for column in COLUMNS], merges)


def comparable(rows):
    return [[*row[:3], Decimal(row[3]), row[4]] for row in rows]


@pytest.mark.parametrize("suffix", ["xlsx", "html", "csv", "md", "jsonl"])
@given(sheet=sheets())
def test_random_tables_survive_a_round_trip(tmp_path, suffix, sheet):
    path = tmp_path / f"t.{suffix}"
    write_sheets([sheet], path)
    [found] = read_sheets(path.read_bytes(), path.name, Options(tidy=False))
    spans = suffix in ("xlsx", "html")
    assert list(found.sheet.headings) == sheet.headings
    assert sorted(found.sheet.merges) == (sheet.merges if spans else [])
    assert comparable(found.sheet.rows) == comparable(sheet.rows if spans else flattened(sheet))


@pytest.fixture
def results(books):
    failed = Record(
        source=Source("bad.pdf", 9, "x"),
        verdict=Status.FAILED,
        reason=Message("x", "Torn.", "残缺。"),
    )
    first = books.bill(
        1, number=LONG, seller="=1+1", total="-1226.00", doubt=["day"], items=[("纸|\n<b>", "2")]
    )
    return books.write(first, books.bill(2, "c1"), books.bill(3, number="00123456"), failed)


def test_a_result_row_has_the_published_form(results, books, tmp_path):
    part = replace(results[2], source=Source("a.zip", 3, "c", "in.pdf", (2, 3)))
    export_records([*results, part], books.schema, tmp_path / "o.jsonl")
    rows = [json.loads(line) for line in (tmp_path / "o.jsonl").read_text("utf-8").splitlines()]
    assert list(rows[0]) == [
        "file",
        "status",
        "reason",
        "fields",
        "items",
        "review",
        "flags",
        "evidence",
    ]
    assert [row["status"] for row in rows] == ["review", "duplicate", "done", "failed", "done"]
    assert rows[0]["fields"]["original"] is None and rows[0]["review"] == ["day"]
    evidence = {"page": 1, "box": [1, 2, 3, 4], "text": "-1226.00", "method": "reader"}
    assert rows[0]["evidence"]["total"] == evidence
    assert (rows[3]["reason"], rows[4]["part"]) == ("Torn.", "in.pdf, pages 2-3")


def test_the_workbook_suits_an_accountant(results, books, tmp_path):
    export_records(iter(results), books.schema, tmp_path / "o.xlsx", "zh")
    book = openpyxl.load_workbook(tmp_path / "o.xlsx")
    assert book.sheetnames == ["汇总", "明细", "重复", "未录入的文件"]
    sheet = book["汇总"]
    assert [cell.value for cell in sheet[2][:5]] == [
        "1.pdf",
        LONG,
        "=1+1",
        datetime(2026, 3, 4),
        -1226,
    ]
    assert (sheet["B1"].value, sheet.freeze_panes, sheet.max_row) == ("号码", "A2", 3)
    assert (sheet["C2"].data_type, sheet["E2"].number_format) == ("s", "#,##0.00")
    assert sheet["D2"].comment.text == "字迹模糊。" and sheet["D2"].fill != sheet["D3"].fill
    assert sheet.column_dimensions["B"].width > len(LONG)
    assert [cell.value for cell in book["未录入的文件"][2]] == ["bad.pdf", "失败", "残缺。"]


def office(path, kind, folder):
    program = shutil.which("soffice") or missing("LibreOffice is not installed")
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    command = [program, profile, "--headless", "--convert-to", kind, "--outdir", folder, path]
    subprocess.run(command, check=True, capture_output=True)


def test_libreoffice_reads_the_same_values(results, books, tables, tmp_path):
    tables.merge_equal("bills", "currency")
    tables.export("bills", tmp_path / "o.xlsx", language="en")
    office(tmp_path / "o.xlsx", "xls", tmp_path / "office")
    [ours, theirs] = [
        [
            (list(s.sheet.rows), s.sheet.merges)
            for s in read_sheets(p.read_bytes(), p.name, Options(verbatim=True))
        ]
        for p in (tmp_path / "o.xlsx", tmp_path / "office/o.xls")
    ]
    assert theirs == ours
    assert theirs[0][0][0][:5] == ["1.pdf", LONG, "=1+1", "2026-03-04", "-1226"]
    assert theirs[0][1] == [Merge(1, 5, 2, 1)]


def test_csv_opens_in_excel_and_runs_nothing(results, books, tmp_path):
    export_records(results, books.schema, tmp_path / "o.csv", "zh")
    text = (tmp_path / "o.csv").read_text("utf-8")
    rows = list(csv.reader(text.splitlines()))
    assert rows[0][0] == "\ufeff文件" and len(rows) == 5
    assert rows[1][2:5] == ["'=1+1", "2026-03-04", "-1226.00"]


def test_a_long_table_continues_on_new_sheets_and_is_read_back_whole(tmp_path):
    rows = [[str(n), "x"] for n in range(7)]
    sheet = Sheet(
        "t",
        [Column("n", Kind.NUMBER), Column("a", Kind.TEXT)],
        rows,
        ["n", "a"],
        [Merge(2, 1, 4, 1)],
    )
    write_xlsx([sheet], tmp_path / "t.xlsx", "en", max_rows=4)
    book = openpyxl.load_workbook(tmp_path / "t.xlsx")
    assert [(s.title, s["A1"].value, str(s.merged_cells)) for s in book] == [
        ("t", "n", "B3:B4"),
        ("t (2)", "n", "B2:B3"),
        ("t (3)", "n", ""),
    ]
    assert [r.fields["n"].data for r in read_records(tmp_path / "t.xlsx")[1]] == list("0123456")


def test_a_merge_of_different_values_shows_them_all(tmp_path):
    sheet = Sheet("t", COLUMNS[1:3], [["x", "y"], ["z", None]], ["a", "b"], [Merge(1, 0, 2, 2)])
    for name in ("t.html", "t.xlsx"):
        write_sheets([sheet], tmp_path / name)
    write_sheets([sheet], tmp_path / "flat.html", flatten=True)
    assert 'rowspan="2" colspan="2">x<br>y<br>z<' in (tmp_path / "t.html").read_text("utf-8")
    assert "span" not in (tmp_path / "flat.html").read_text("utf-8")
    assert openpyxl.load_workbook(tmp_path / "t.xlsx").active["A2"].comment.text.endswith("z")


def test_what_excel_cannot_hold_is_text_or_is_marked(tmp_path):
    write_sheets(
        [Sheet("a/b", COLUMNS, [["1", "x" * 40_000, "\0", "1234567890.1234567", "1850-01-01"]])],
        tmp_path / "t.xlsx",
    )
    row = openpyxl.load_workbook(tmp_path / "t.xlsx")["a b"][1]
    assert len(row[1].value) == 32_767 and "cut" in row[1].comment.text
    assert [cell.value for cell in row[3:]] == ["1234567890.1234567", "1850-01-01"]


def test_an_open_or_failed_export_leaves_the_old_file(results, books, tmp_path):
    def faulty():
        yield results[0]
        raise SheafError("x", "The disk vanished.")

    folder = tmp_path / "out"
    folder.mkdir()
    for name in ("o.xlsx", "~$o.xlsx", "o.jsonl"):
        (folder / name).write_text("old")
    with pytest.raises(SheafError, match="open in another program"):
        export_records(results, books.schema, folder / "o.xlsx")
    with pytest.raises(SheafError, match="vanished"):
        export_records(faulty(), books.schema, folder / "o.jsonl")
    assert [path.read_text() for path in folder.iterdir()] == ["old"] * 3


def test_a_saved_choice_sets_columns_order_and_headings(results, tables, tmp_path):
    tables.save_export("bills", "bank", {"Total": "Betrag", "@file": None})
    view = View((Sort("total", descending=True),))
    tables.export("bills", tmp_path / "o.csv", view, saved="bank")
    assert (tmp_path / "o.csv").read_text("utf-8-sig").split() == [
        "Betrag,File",
        "10.00,3.pdf",
        "-1226.00,1.pdf",
    ]


@pytest.mark.parametrize("language", ["en", "zh"])
def test_a_corrected_export_gives_labels_by_field_name(results, books, tables, tmp_path, language):
    path = tmp_path / "o.xlsx"
    tables.rename_column("bills", "seller", "Lieferant")
    tables.export("bills", path, language=language)
    book = openpyxl.load_workbook(path)
    book.active["E2"], book.active["D3"] = 12.5, "5 March 2026"
    book.active["C2"] = "Bolt"
    book.active.insert_rows(1)
    book.active["A1"] = "March"
    book.save(path)
    first, second = read_labels(path, books.schema)
    assert (first.file, first.fields["total"], first.fields["seller"]) == ("1.pdf", "12.5", "Bolt")
    assert (second.fields["number"], second.fields["day"]) == ("00123456", "2026-03-05")
