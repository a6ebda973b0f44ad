import zipfile
from pathlib import Path

import pytest

import sheaf

ARCHIVES = sorted((Path(__file__).parent.parent / "fixtures").glob("workspace-*.zip"))


def test_there_is_a_workspace_of_this_version():
    assert f"workspace-{sheaf.__version__}.zip" in [path.name for path in ARCHIVES]


@pytest.mark.parametrize("archive", ARCHIVES, ids=lambda path: path.stem)
def test_a_released_workspace_opens_whole(archive, tmp_path):
    with zipfile.ZipFile(archive) as packed:
        packed.extractall(tmp_path)
    with sheaf.Workspace(tmp_path) as workspace:
        files = {file.name: file for file in workspace.documents.tree().files}
        assert (len(files), files["三月/empty.pdf"].state) == (5, "failed")
        assert workspace.documents.image(files["三月/us-goods.pdf"].id, 1).startswith(b"\x89PNG")
        assert [hit.file for hit in workspace.search("Falkenrieth", limit=1)] == [
            "三月/de-letter.pdf"
        ]
        assert workspace.templates.get("回单").fields[0].name == "金额"
        assert [layout.fields for layout in workspace.templates.layouts()] == [
            {"invoice_number": 1}
        ]
        assert len(workspace.workflows.versions("label")) == 2
        assert len(workspace.triggers.all()) == 1
        assert workspace.settings.variables == {"company": "青禾"}
        assert workspace.runs.get(1).summary.items["failed"] == 1
        assert workspace.runs.get(1).steps(node="parse")

        def numbers():
            records = workspace.tables.records("invoice")
            return [r.fields["invoice_number"].data for r in records if r.status != "failed"]

        assert numbers() == ["RE-2025-7523", "INV-1297/A", "11641"]
        first = next(iter(workspace.tables.records("invoice")))
        assert first.items
        assert first.fields["total_amount"].evidence.page == 1

        invoices = [file.id for name, file in files.items() if name.endswith(".pdf")]
        workspace.run("invoice", records=workspace.documents.records(invoices))
        assert numbers() == ["RE-2025-7523", "INV-1297/A", "11641"]
        workspace.tables.undo("invoice")
        assert numbers()[1] == "INV-1297"
