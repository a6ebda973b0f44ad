import json

import pytest

from sheaf.records.record import Status

TEMPLATE = {
    "template_name": "fees",
    "fields": [
        {"name": "Fee", "type": "number"},
        {"name": "Postage", "type": "number"},
        {"name": "Total", "type": "number"},
        {"name": "Double", "type": "number", "derive": "Total * 2"},
    ],
    "checks": [{"check": "sum", "of": ["Fee", "Postage"], "equals": ["Total"]}],
}


@pytest.fixture
def row(workspace, tmp_path):
    note = tmp_path / "note.txt"
    note.write_text("Fee: 100.00\nPostage: 13.00\nTotal: 118.00\n", encoding="utf-8")
    workspace.templates.save(TEMPLATE)
    workspace.run("fees", [note], table="fees")
    return lambda: workspace.tables.page("fees").rows[0]


def test_a_correction_lifts_the_sums_flag_from_the_other_cells_until_undone(workspace, row):
    assert row().cells["Fee"].flag.code == "check.sum"
    workspace.tables.set("fees", row().id, "Total", "113.00")
    assert (row().status, row().cells["Double"].data) == (Status.DONE, "226.00")
    workspace.tables.undo("fees")
    assert (row().status, row().cells["Double"].data) == (Status.REVIEW, "236.00")
    assert row().cells["Fee"].flag.code == "check.sum"


def test_an_edit_that_still_does_not_add_up_keeps_the_flag_with_the_new_figures(workspace, row):
    workspace.tables.set("fees", row().id, "Total", "114.00")
    assert "114.00" in row().cells["Fee"].flag.en


def test_a_result_row_says_why_a_field_is_flagged_while_it_is(workspace, row, tmp_path):
    def exported():
        workspace.tables.export("fees", tmp_path / "fees.jsonl")
        return json.loads((tmp_path / "fees.jsonl").read_text(encoding="utf-8"))

    assert exported()["flags"]["Fee"] == row().cells["Fee"].flag.en
    workspace.tables.set("fees", row().id, "Total", "113.00")
    assert "flags" not in exported()


def test_a_flag_stays_if_the_total_that_raised_it_is_no_column(workspace, tmp_path):
    note = tmp_path / "count.csv"
    note.write_text("Store:,North\nAll parts:,9\n\nPart,Count\nBolt,3\nNut,4\n", encoding="utf-8")
    counts = {
        "template_name": "counts",
        "fields": [
            {"name": "Store", "type": "string"},
            {"name": "All parts", "type": "number", "helper": True},
        ],
        "items": [{"name": "Part", "type": "string"}, {"name": "Count", "type": "number"}],
        "checks": [{"check": "sum", "of": ["items.Count"], "equals": ["All parts"]}],
    }
    workspace.templates.save(counts)
    workspace.run("counts", [note], table="counts")
    workspace.tables.set("counts", workspace.tables.row_ids("counts")[0], "Store", "South")
    flags = [item.cells["Count"].flag for item in workspace.tables.page("counts.items").rows]
    assert "check.items" in [flag and flag.code for flag in flags]
