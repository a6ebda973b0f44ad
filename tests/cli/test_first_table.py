import json
import shutil
import subprocess
import sys
from datetime import datetime

import openpyxl
import pytest
from reportlab.lib.pdfencrypt import StandardEncryption

from sheaf.workspace.documents import sample_folder
from tests.pages import invoice_page, pdf
from tests.support import sheaf_command

HEAVY = {
    "pypdfium2",
    "rapidocr",
    "onnxruntime",
    "cv2",
    "pydantic_ai",
    "fastapi",
    "uvicorn",
    "numpy",
}


def rows_of(path):
    return {row["file"]: row for row in map(json.loads, path.read_text("utf-8").splitlines())}


def test_the_demo_reads_its_samples_and_leaves_the_workspace_alone(tmp_path):
    result = sheaf_command("demo", "-o", tmp_path / "demo.xlsx")
    assert result.returncode == 0, result.stderr
    assert "25332000000993701082" in result.stdout  # From the scan.
    sheet = openpyxl.load_workbook(tmp_path / "demo.xlsx").worksheets[0]
    rows = {row[0]: row for row in sheet.iter_rows(min_row=2, values_only=True)}
    assert set(rows) == {path.name for path in sample_folder("invoice").iterdir()}
    assert {"24332000000257103014", datetime(2024, 6, 15)} <= set(rows["cn-digital.pdf"])
    assert json.loads(sheaf_command("files", "list", "--json").stdout) == []


@pytest.mark.parametrize("job", ["resume", "contract", "stock"])
def test_every_job_runs_on_its_samples(job, tmp_path):
    result = sheaf_command("demo", job, "-o", tmp_path / "demo.jsonl")
    assert result.returncode == 0, result.stderr
    rows = rows_of(tmp_path / "demo.jsonl")
    assert set(rows) == {path.name for path in sample_folder(job).iterdir()}
    assert {row["status"] for row in rows.values()} <= {"done", "review"}


def test_every_file_gets_a_status_and_a_rerun_repeats_nothing(tmp_path):
    folder = tmp_path / "三月 invoices"
    folder.mkdir()
    good = pdf(invoice_page())
    files = {
        "a-good.pdf": good,
        "b-copy.pdf": good,
        "misnamed.jpg": pdf(invoice_page("INV-2002")),
        "empty.pdf": b"",
        "cut.pdf": good[:300],
        "locked.pdf": pdf(invoice_page("INV-3003"), encrypt=StandardEncryption("sesame")),
        "Thumbs.db": b"\0\1",
    }
    for name, data in files.items():
        (folder / name).write_bytes(data)
    shutil.copy(sample_folder("resume") / "andrew-jackson.pdf", folder / "resume.pdf")

    first = sheaf_command("run", "invoice", folder, "-o", tmp_path / "1.jsonl", "--json")
    rows = rows_of(tmp_path / "1.jsonl")
    assert first.returncode == 1
    assert {name: row["status"] for name, row in rows.items()} == {
        "a-good.pdf": "done",
        "b-copy.pdf": "duplicate",
        "misnamed.jpg": "done",
        "empty.pdf": "failed",
        "cut.pdf": "failed",
        "locked.pdf": "failed",
        "Thumbs.db": "skipped",
        "resume.pdf": "skipped",
    }
    assert "a-good.pdf" in rows["b-copy.pdf"]["reason"]
    assert "password" in rows["locked.pdf"]["reason"]
    assert rows["a-good.pdf"]["evidence"]["total_amount"]["text"] == "£240.00"
    assert rows["a-good.pdf"]["fields"]["buyer_tax_id"] is None

    again = sheaf_command("run", "invoice", folder, "-o", tmp_path / "2.jsonl", "--json")
    assert rows_of(tmp_path / "2.jsonl") == rows
    assert json.loads(again.stdout)["steps"]["reused"] >= 6

    sheaf_command("resume", "--password", "sesame", "-o", tmp_path / "3.jsonl")
    assert rows_of(tmp_path / "3.jsonl")["locked.pdf"]["fields"]["invoice_number"] == "INV-3003"


def test_a_run_that_cannot_start_exits_with_2(tmp_path):
    result = sheaf_command("run", "invoice", tmp_path / "nowhere")
    assert (result.returncode, "nowhere" in result.stderr) == (2, True)


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "sheaf", "--help"]
    log = subprocess.run(command, capture_output=True, encoding="utf-8").stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "typer" in imported
    assert imported.isdisjoint(HEAVY | {"sqlite3"})


def test_a_run_with_no_scans_loads_neither_ocr_nor_a_model():
    script = """if True:
        import sheaf, sys
        with sheaf.Workspace() as workspace:
            workspace.run("invoice", sys.argv[1])
            in_worker = workspace.runs.pool.submit(eval, "list(__import__('sys').modules)")
            print(*sys.modules, *in_worker.result())"""
    command = [sys.executable, "-c", script, sample_folder("invoice") / "cn-digital.pdf"]
    imported = set(subprocess.check_output(command, encoding="utf-8").split())
    assert "pypdfium2" in imported
    assert imported.isdisjoint({"rapidocr", "onnxruntime", "pydantic_ai", "fastapi"})
