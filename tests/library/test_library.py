import os
import sys
import zipfile

import pytest

from sheaf.errors import SheafError
from sheaf.records.record import Source
from tests.pages import invoice_page, pdf


def take(workspace, *paths):
    return [record.source for record in workspace.services.library.take(paths)]


def write(path, data=b"text"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return path


def test_files_come_in_natural_order_named_from_the_given_folder(workspace, tmp_path):
    for name in ("scan10.txt", "scan2.txt", "三月/a b.txt", ".git/config"):
        write(tmp_path / "in" / name)
    found = take(workspace, tmp_path / "in", tmp_path / "in" / "scan2.txt")
    assert [source.file for source in found] == ["scan2.txt", "scan10.txt", "三月/a b.txt"]


def test_two_folders_keep_their_files_apart(workspace, tmp_path):
    write(tmp_path / "jan" / "a.txt")
    write(tmp_path / "feb" / "a.txt")
    first, second = take(workspace, tmp_path / "jan", tmp_path / "feb")
    assert (first.file, second.file) == ("jan/a.txt", "feb/a.txt")
    assert first.file_id != second.file_id


def test_a_file_keeps_its_id_when_it_changes_or_moves(workspace, tmp_path):
    path = write(tmp_path / "in" / "a.txt", b"one")
    [first] = take(workspace, path)
    [changed] = take(workspace, write(path, b"two"))
    [moved] = take(workspace, path.rename(tmp_path / "in" / "b.txt"))
    assert first.file_id == changed.file_id == moved.file_id
    assert first.content != changed.content
    assert workspace.services.library.original(first.content).read_bytes() == b"one"


def test_an_upload_never_replaces_another_of_its_name(workspace):
    [first] = workspace.documents.put("../scan.txt", b"March")
    [second] = workspace.documents.put("scan.txt", b"April")
    assert (first.name, second.name) == ("scan.txt", "scan.txt")
    assert [workspace.documents.original(f.id) for f in (first, second)] == [b"March", b"April"]


def test_an_archive_gives_its_members(workspace, tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("发票/one.txt", "one")
        archive.writestr("two.txt", "two")
    found = take(workspace, tmp_path / "a.zip")
    assert {(s.file, s.part) for s in found} == {("a.zip", "发票/one.txt"), ("a.zip", "two.txt")}


def test_the_workspace_is_not_read_as_input(workspace, tmp_path):
    write(tmp_path / "a.txt")
    assert [source.file for source in take(workspace, tmp_path)] == ["a.txt"]


def test_a_missing_path_is_refused_at_once(workspace, tmp_path):
    with pytest.raises(SheafError, match="nowhere"):
        workspace.services.library.take([tmp_path / "nowhere"])


@pytest.mark.skipif(sys.platform != "linux", reason="needs pipes, links and any bytes in a name")
def test_pipes_loops_and_odd_names_each_get_a_status(workspace, tmp_path):
    folder = write(tmp_path / "in" / os.fsdecode(b"\xb7\xa2.txt")).parent
    os.mkfifo(folder / "pipe.pdf")
    (folder / "loop").symlink_to(folder)
    (folder / "broken.pdf").symlink_to(folder / "gone")
    found = {r.source.file: r.verdict for r in workspace.services.library.take([folder])}
    assert found == {"broken.pdf": "failed", "pipe.pdf": "skipped", "\\xb7\\xa2.txt": None}


def test_folders_are_renamed_and_binned_with_their_files(workspace):
    documents = workspace.documents
    [inside] = documents.put("a/b/one.txt", b"one")
    documents.put("ab/two.txt", b"two")
    documents.files.rename_folder("a", "c/d")
    assert [file.name for file in documents.tree().files] == ["ab/two.txt", "c/d/b/one.txt"]
    documents.files.bin_folder("c")
    assert [file.id for file in documents.tree(binned=True).files] == [inside.id]
    documents.restore([inside.id])
    assert len(documents.tree().files) == 2


def test_text_is_found_boxed_and_corrected(workspace):
    documents = workspace.documents
    [file] = documents.put("a.pdf", pdf(invoice_page()))
    [place] = documents.find(file.id, "inv-1001")
    assert documents.evidence(file.id, 1, place.box).text == "INV-1001"
    x, y = place.box.x0 + 2, place.box.top + 2
    assert documents.evidence(file.id, 1, (x, y, x, y)).text == "INV-1001"
    assert documents.image(file.id, 1).startswith(b"\x89PNG")

    workspace.run("invoice", records=documents.records([file.id]))
    line = [x.text for x in documents.page(file.id, 1).lines].index("Invoice number: INV-1001")
    documents.correct_text(file.id, 1, line, "Invoice number: INV-7007")
    [row] = workspace.run("invoice", records=documents.records([file.id])).records()
    assert row.fields["invoice_number"].data == "INV-7007"


def test_only_a_note_can_be_rewritten(workspace):
    note = workspace.documents.write_note("plan", "# One")
    again = workspace.documents.write_note("plan", "# Two", note.id)
    assert (again.id, workspace.documents.document(note.id).text) == (note.id, "Two")
    [other] = workspace.documents.put("a.md", b"# Theirs")
    with pytest.raises(SheafError, match="Only notes"):
        workspace.documents.write_note("a", "mine", other.id)


@pytest.mark.parametrize("member", [None, "a, b.pdf"])
@pytest.mark.parametrize("pages", [None, (3, 3), (2, 14)])
def test_a_part_is_read_back(member, pages):
    assert Source.parse_part(Source("f", member=member, pages=pages).part) == (member, pages)
