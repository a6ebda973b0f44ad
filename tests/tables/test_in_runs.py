import json

import openpyxl
import pytest
from typer.testing import CliRunner

from sheaf.cli.app import build
from sheaf.errors import SheafError
from sheaf.records.record import Record
from sheaf.records.schema import Column, Schema
from sheaf.records.value import Kind, Value

WRITE = {"id": "write", "type": "write_table"}
NOTE = (
    "Invoice\n\nInvoice number: {0}\n\nInvoice date: 2026-03-04\n\n"
    "Project code: PX-{0}\n\nTotal: $10.00\n"
)


def test_a_records_file_run_twice_adds_no_rows_and_keeps_equal_ones(workspace, tmp_path):
    (tmp_path / "r.csv").write_text("n,a\n1,x\n1,x\n2,y\n")
    for label in ("first", "second"):
        mark = {"id": "s", "type": "set", "config": {"values": {"label": label}}, "next": "write"}
        workspace.run({"name": "t", "nodes": [mark, WRITE]}, records=tmp_path / "r.csv")
    rows = workspace.tables.page("t").rows
    assert [(r.cells["n"].data, r.cells["label"].data) for r in rows] == [
        (n, "second") for n in "112"
    ]


def test_an_ask_column_fills_present_and_later_rows(workspace, tmp_path):
    inbox, tables = tmp_path / "inbox", workspace.tables
    inbox.mkdir()
    (inbox / "a.txt").write_text(NOTE.format(1001))
    workspace.run("invoice", inbox)
    tables.ask("invoice", "Project code", "the project's code").wait()
    (inbox / "b.txt").write_text(NOTE.format(1002))
    workspace.run("invoice", inbox)
    cells = [row.cells["Project code"] for row in tables.page("invoice").rows]
    assert [cell.data for cell in cells] == ["PX-1001", "PX-1002"]
    assert cells[0].evidence.page == 1


def test_the_runs_output_shows_edits_and_a_row_typed_for_a_failed_file(workspace, tmp_path):
    inbox, tables = tmp_path / "inbox", workspace.tables
    inbox.mkdir()
    (inbox / "a.txt").write_text(NOTE.format(1001))
    (inbox / "b.pdf").write_bytes(b"%PDF-1.4 torn")
    first, failed = workspace.run("invoice", inbox).records()
    tables.set("invoice", tables.rows_of(first.source.file_id)[0].row, "total_amount", "11")
    tables.set(
        "invoice", tables.row_for_file("invoice", failed.source.file_id), "total_amount", "5"
    )
    workspace.run("invoice", inbox).export(tmp_path / "o.jsonl")
    rows = [json.loads(line) for line in (tmp_path / "o.jsonl").read_text("utf-8").splitlines()]
    assert [row["fields"]["total_amount"] for row in rows] == ["11", "5"]
    assert (failed.status, rows[1]["status"]) == ("failed", "done")


def test_balances_are_exported_and_follow_corrections(workspace, tmp_path):
    def slip(direction, quantity):
        item = {"sku": Value("A1", Kind.IDENTIFIER), "quantity": Value(quantity, Kind.NUMBER)}
        return Record({"direction": Value(direction, Kind.TEXT)}, (item,))

    schema = Schema((Column("direction"),), (Column("sku"), Column("quantity", Kind.NUMBER)))
    balance = {"by": ["sku"], "of": "quantity", "direction": "direction"}
    flow = {"name": "t", "nodes": [WRITE | {"config": {"balance": balance}}]}
    slips = [slip("in", "10"), slip("out", "3.5"), slip(None, "1")]
    workspace.run(flow, records=slips, schema=schema).export(tmp_path / "o.xlsx")
    row = openpyxl.load_workbook(tmp_path / "o.xlsx")["Balances"][2]
    assert [cell.value for cell in row[:4]] == ["A1", 10, 3.5, 6.5] and row[3].comment
    workspace.tables.set("t", workspace.tables.row_ids("t")[2], "direction", "out")
    assert workspace.tables.balances("t").rows[0]["@balance"] == Value("5.5", Kind.NUMBER)


def test_the_export_node_replaces_only_what_it_wrote(workspace, tmp_path):
    def export(path, n):
        workspace.run(
            {"nodes": [{"id": "e", "type": "export", "config": {"path": str(path)}}]},
            records=[{"n": n}],
        )

    (tmp_path / "mine.csv").write_text("precious")
    with pytest.raises(SheafError, match="no workflow wrote it"):
        export(tmp_path / "mine.csv", 1)
    for n in (1, 2):
        export(tmp_path / "o.csv", n)
    assert (tmp_path / "o.csv").read_text("utf-8-sig").split() == ["n", "2"]
    assert (tmp_path / "mine.csv").read_text() == "precious"


def test_the_command_line_imports_changes_and_exports(tmp_path, monkeypatch):
    def sheaf(line, status=0):
        result = CliRunner().invoke(app, line.split())
        assert result.exit_code == status, result.output
        return result.output

    app = build()
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.csv").write_text("who;net\nb;1,5\na;2\na;4\n")
    sheaf("table import a.csv --name t")
    sheaf("table column t gross --formula net*2")
    sheaf("table set t 1 net 3")
    assert sheaf("table totals t --by who").split()[-8:] == [
        "a",
        "2",
        "6",
        "12",
        "b",
        "1",
        "3",
        "6",
    ]
    assert "edit" in sheaf("table undo t")
    assert json.loads(sheaf("table show t --where net>=2 --json"))["total"] == 2
    sheaf("table export t o.xlsx -c gross=Brutto --sort -net")
    sheaf("convert o.xlsx o.csv")
    assert (tmp_path / "o.csv").read_text("utf-8-sig").split() == ["Brutto", "8", "4", "3"]
    for line in ("delete t 1", "delete t", "restore t"):
        sheaf(f"table {line}")
    assert "1 / 1" in sheaf("table show t --deleted")
    sheaf("table restore t 1")
    assert "3 / 3" in sheaf("table show t")
    assert "no column" in sheaf("table show t --sort nope", status=2)


def test_old_values_keep_their_kind_when_a_column_changes_its_own(workspace, tmp_path):
    for text in ("n,a\nsoon,x\n", "n,a\n5,y\n"):
        (tmp_path / "r.csv").write_text(text)
        workspace.run({"name": "t", "nodes": [WRITE]}, records=tmp_path / "r.csv")
    assert [record.fields["n"].typed for record in workspace.tables.records("t")] == ["soon", 5]


def test_a_skipped_document_is_read_once_a_person_overrules_it(workspace, tmp_path):
    note = "Curriculum Vitae\n\nEducation\n\nWork experience\n\nTotal: $10.00\n"
    (tmp_path / "a.txt").write_text(note)
    [record] = workspace.run("invoice", tmp_path / "a.txt").records()
    [row] = workspace.tables.rows_of(record.source.file_id)
    assert row.status == "skipped"
    workspace.tables.set_status("invoice", [row.row], "done")
    [record] = workspace.run("invoice", tmp_path / "a.txt").records()
    assert (record.status, record.fields["total_amount"].data) == ("review", "10.00")


def test_a_table_on_a_page_opens_as_a_table(workspace):
    page = b"<table><tr><th>Item<th>Price<tr><td>Pen<td>1,200.50<tr><td>Ink<td>3</table>"
    [file] = workspace.documents.put("list.html", page)
    [table] = workspace.tables.import_recovered(file.id, 1).tables
    assert workspace.tables.totals(table.id).groups[0].sums == {"Price": "1203.50"}
