import json
from datetime import date

import openpyxl
import pytest

from sheaf.errors import SheafError
from sheaf.records.schema import Column
from sheaf.tables.importing.records import read_records
from sheaf.tables.importing.shaping import Options
from sheaf.tables.importing.sheets import convert
from sheaf.tables.sheet import Sheet
from sheaf.tables.transfer import import_sheet

CLEAN = "编号,name,amount,day\n001,张三,1234.5,2026-03-25\n010,李四,-3,2026-04-03\n"
ROWS = [
    {"编号": "001", "name": "张三", "amount": "1234.5", "day": "2026-03-25"},
    {"编号": "010", "name": "李四", "amount": "-3", "day": "2026-04-03"},
]
HTML = (
    "<table><tr><td colspan=4><b>March</b><tr><th>编号<th>name<th>amount<th>day<tr><td>001"
    "<td>\n  张三 <td>1,234.5<td>3/25/2026<tr><td>010<td>李四&nbsp;<td>(3)<td>4/3/2026</table>"
)


def read(path, content=None):
    if content is not None:
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return [{name: v.data for name, v in r.fields.items()} for r in read_records(path)[1]]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("bom.csv", CLEAN.encode("utf-8-sig")),
        ("gbk.csv", CLEAN.encode("gbk")),
        ("unicode.txt", CLEAN.replace(",", "\t").encode("utf-16")),
        ("mac.csv", CLEAN.replace("\n", "\r")),
        ("padded.csv", CLEAN.replace(",", " , ")),
        ("titled.csv", f"Sales, March\nExported: 2026-04-01\n\n{CLEAN},,,\nTotal,,1231.5,\n"),
        ("empty columns.csv", "".join(f",{line},,\n" for line in CLEAN.splitlines())),
        ("declared.csv", "sep=|\n" + CLEAN.replace(",", "|")),
        ("units.csv", CLEAN.replace("day\n", "day\n,,(元),\n")),
        ("serial.csv", CLEAN.replace("2026-03-25", "46106").replace("2026-04-03", "20260403")),
        ("fenced.csv", f"```csv\n{CLEAN}```\n"),
        ("bank.csv", CLEAN.replace("001", '="001"')),
        ("de.csv", "编号;name;amount;day\n001;张三;1.234,5;25.03.2026\n010;李四;-3;03.04.2026"),
        ("erp.xls", HTML.encode("gbk")),
        ("page.html", HTML),
        (
            "notes.md",
            "# T\n\n编号|name|amount|day\n-|-|-|-\n"
            "001|**张三**|1234.5|2026/3/25\n010|李四|-3|2026/4/3",
        ),
        ("array.json", json.dumps(ROWS, indent=2)),
    ],
)
def test_files_as_people_save_them_read_as_the_clean_one(tmp_path, name, content):
    assert read(tmp_path / name, content) == ROWS


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "a,day\nx,03/04/2026\n", "row 2.*03/04/2026.*two ways"),
        ("a.csv", "a;sum\nx;1.234\n", "1.234.*two ways"),
        ("a.csv", "a,b\n1,2\nSmith, John,3\n", "row 3 has 3 cells"),
        ("a.csv", 'a,b\n1,"open\n2,3\n', "line 2 is never closed"),
        ("a.csv", "1,2\n3,4\n", "names its columns"),
        ("a.csv", "", "holds no table"),
        ("a.jsonl", '{"a": 1}\n{"a": \n', "not a JSON object"),
        ("a.jsonl", "[" * 100_000, "not a JSON object"),
        ("a.xlsx", b"PK\x03\x04broken", "damaged"),
        ("a.pdf", b"%PDF-1.4", "not in a table format"),
        ("a.html", "<table><tr><td colspan=99999999>x", "too large"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_an_ambiguous_or_broken_file_is_refused_with_its_cause(tmp_path, name, content, cause):
    with pytest.raises(SheafError, match=cause):
        read(tmp_path / name, content)


def test_one_column_is_not_split_at_its_commas(tmp_path):
    assert read(tmp_path / "a.csv", "sum\n1,5\n2,25\n") == [{"sum": "1.5"}, {"sum": "2.25"}]


def test_values_that_a_spreadsheet_spoiled_are_flagged(tmp_path):
    (tmp_path / "a.csv").write_text("no,sum\n2.6312E+19,1\n00123456,2\n00123457,soon\n0012,N/A\n")
    records = list(read_records(tmp_path / "a.csv")[1])
    assert [record.review for record in records] == [["no"], [], ["sum"], []]
    assert records[3].fields["sum"].data is None


def test_mixed_currencies_and_times_stay_as_written(tmp_path):
    rows = read(tmp_path / "a.csv", "sum,at\n$5,2026-03-04 10:30\n€5,2026-03-04 11:00\n")
    assert rows[1] == {"sum": "€5", "at": "2026-03-04 11:00"}


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return book


def test_a_workbook_is_read_as_excel_shows_it(tmp_path):
    rows = [
        [],
        [None, "code", "sum", "day"],
        [None, 12, 0.1 + 0.2, date(2026, 3, 4)],
        [None, 7, "=C3"],
    ]
    book = workbook(tmp_path / "a.xlsx", Cover=[["Read me"], ["March"]], Data=rows)
    book["Data"]["B3"].number_format = "00000"
    book.save(tmp_path / "a.xlsx")
    assert read(tmp_path / "a.xlsx")[0] == {"code": "00012", "sum": "0.3", "day": "2026-03-04"}
    assert list(read_records(tmp_path / "a.xlsx")[1])[1].review == ["sum"]


def test_a_stray_cell_in_the_far_corner_is_refused_at_once(tmp_path):
    book = workbook(tmp_path / "a.xlsx", Data=[["a", "b"], [1, 2]])
    book["Data"]["XFD1048576"] = "x"
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(SheafError, match="stray cells"):
        read(tmp_path / "a.xlsx")


def test_several_sheets_are_never_silently_dropped(tmp_path, tables):
    path = tmp_path / "a.xlsx"
    workbook(path, March=[["a", "b"], [1, 2]], April=[["a", "b"], [3, 4]])
    with pytest.raises(SheafError, match="March, April"):
        read(path)
    assert read(tmp_path / "a.xlsx#April") == [{"a": "3", "b": "4"}]
    assert "April" in convert(path, tmp_path / "o.csv", Options())[0].en
    assert [table.name for table in tables.import_file(path).tables] == ["a - March", "a - April"]


def test_spans_become_real_merges_and_name_their_columns(tmp_path, tables):
    page = tmp_path / "a.html"
    page.write_text(
        "<table><tr><th rowspan=2>Region<th colspan=2>Sales<tr><th>Q1<th>Q2"
        "<tr><td rowspan=2>North<td>1<td>2<tr><td colspan=2>3</table>"
    )
    convert(page, tmp_path / "a.xlsx", Options())
    sheet = openpyxl.load_workbook(tmp_path / "a.xlsx").active
    assert set(map(str, sheet.merged_cells)) == {"A1:A2", "B1:C1", "A3:A4", "B4:C4"}
    assert read(tmp_path / "a.xlsx")[1] == {
        "Region": "North",
        "Q1": "3",
        "Q2": None,
    }
    [table] = tables.import_file(page).tables
    assert [(m.row, m.col, m.rowspan) for m in tables.page(table.id).merges] == [
        (0, 0, 2),
        (1, 1, 1),
    ]


def test_convert_keeps_an_ambiguous_column_as_text_unless_told(tmp_path):
    (tmp_path / "a.csv").write_text("a,day\nx,03/04/2026\n")
    [notice] = convert(tmp_path / "a.csv", tmp_path / "o.jsonl", Options())
    assert "--dates" in notice.en and read(tmp_path / "o.jsonl")[0]["day"] == "03/04/2026"
    convert(tmp_path / "a.csv", tmp_path / "o.jsonl", Options(dates="mdy"))
    assert read(tmp_path / "o.jsonl")[0]["day"] == "2026-03-04"


def test_a_table_says_that_it_is_incomplete_until_its_last_row_is_in(workspace):
    catalog, seen = workspace.services.tables.catalog, []

    def lines():
        seen.extend(table.name for table in catalog.all())
        yield ["x"]

    import_sheet(workspace.services.database, "stock", Sheet("", [Column("a")], lines(), ["a"]))
    assert [name[:11] for name in seen] == ["[incomplete"]
    assert [table.name for table in catalog.all()] == ["stock"]


def test_a_table_as_wide_as_excel_allows_is_read_whole(tmp_path):
    names = [f"c{number}" for number in range(16_384)]
    (tmp_path / "a.csv").write_text(f"{','.join(names)}\n{'1,' * 16_383}2\n", encoding="utf-8")
    [record] = read_records(tmp_path / "a.csv")[1]
    assert (list(record.fields), record.fields[names[-1]].data) == (names, "2")
