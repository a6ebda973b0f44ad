import json
import zipfile

import openpyxl
import pytest
from PIL import Image
from reportlab.platypus import SimpleDocTemplate, Table

import sheaf
from tests.support import sheaf_command

ROWS = [
    ["Code", "Sales", ""],
    ["", "Home", "Abroad"],
    ["00123", "1,200.50", "=1+1"],
    ["00456", "(30.00)", "n/a"],
]


def report(path, **options):
    style = [
        ("GRID", (0, 0), (-1, -1), 0.5, "black"),
        ("SPAN", (0, 0), (0, 1)),
        ("SPAN", (1, 0), (2, 0)),
    ]
    path.parent.mkdir(exist_ok=True)
    SimpleDocTemplate(str(path), **options).build([Table(ROWS, style=style)])
    return path


def test_a_bad_file_fails_alone_and_clutter_is_skipped(tmp_path):
    inbox = report(tmp_path / "inbox" / "报告.pdf").parent
    (inbox / "broken.pdf").write_bytes(b"%PDF-1.7 and nothing else")
    (inbox / "Thumbs.db").write_bytes(b"\0")
    result = sheaf_command("parse", inbox, "--out", tmp_path / "out", "--json")
    assert result.returncode == 1
    statuses = {found["file"]: found["status"] for found in json.loads(result.stdout)["documents"]}
    assert statuses == {"broken.pdf": "failed", "Thumbs.db": "skipped", "报告.pdf": "done"}
    assert "broken.pdf" in result.stderr
    (output,) = (tmp_path / "out").iterdir()
    parsed = json.loads(output.read_bytes())
    (table,) = parsed["tables"]
    assert (output.name, table["page"], table["header_rows"]) == ("报告.json", 1, 2)
    assert table["cells"][1].items() >= {"row": 0, "col": 1, "colspan": 2, "text": "Sales"}.items()
    assert parsed["text"].startswith("Code\nSales\nHome")
    assert parsed["pages"][0]["blocks"][0]["lines"][0]["words"][0]["text"] == "Code"


def test_a_missing_path_stops_before_anything_is_written(tmp_path):
    result = sheaf_command("parse", tmp_path / "nowhere", "--out", tmp_path / "out")
    assert (result.returncode, "nowhere" in result.stderr) == (2, True)
    assert not (tmp_path / "out").exists()


def test_no_output_replaces_another_or_an_input(tmp_path):
    (tmp_path / "a.md").write_text("Mine", encoding="utf-8")
    (tmp_path / "A.txt").write_text("Plain", encoding="utf-8")
    with zipfile.ZipFile(tmp_path / "more.zip", "w") as archive:
        archive.writestr("../deep/a.txt", "Packed")
    results = sheaf.parse(tmp_path, tmp_path, "md", jobs=1)
    written = {r.file: (tmp_path / r.output).read_text(encoding="utf-8") for r in results}
    assert written == {"a.md": "Mine\n", "A.txt": "Plain\n", "more.zip/deep/a.txt": "Packed\n"}
    assert (tmp_path / "a.md").read_text(encoding="utf-8") == "Mine"


def test_a_workbook_has_real_merges_numbers_and_no_formulas(tmp_path):
    sheaf.parse(report(tmp_path / "r.pdf"), tmp_path / "out", "xlsx", debug=True, jobs=1)
    (sheet,) = openpyxl.load_workbook(tmp_path / "out" / "r.xlsx")
    assert sorted(map(str, sheet.merged_cells.ranges)) == ["A1:A2", "B1:C1"]
    assert list(sheet.values)[2:] == [("00123", 1200.5, "=1+1"), ("00456", -30, "n/a")]
    assert sheet["C3"].data_type != "f"
    with Image.open(tmp_path / "out" / "r.page-1.png") as picture:
        assert (10, 150, 72) in {colour for _, colour in picture.getcolors(1 << 20)}


def test_a_protected_file_opens_with_its_password(tmp_path):
    path = report(tmp_path / "r.pdf", encrypt="open sesame")
    (refused,) = sheaf.parse(path, tmp_path / "out", jobs=1)
    (opened,) = sheaf.parse(path, tmp_path / "out", password="open sesame", jobs=1)
    assert (refused.status, opened.status, opened.tables) == ("failed", "done", 1)


def test_an_unknown_format_is_refused(tmp_path):
    with pytest.raises(sheaf.SheafError, match="json, md or xlsx"):
        sheaf.parse(tmp_path, tmp_path / "out", "docx")
