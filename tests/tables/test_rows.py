import pytest
from msgspec.structs import replace

from sheaf.errors import Message
from sheaf.records.record import Record, Source, Status
from sheaf.tables.query import View


def unread(file, verdict=Status.FAILED, content=None):
    source = Source(f"{file}.pdf", file, content or f"c{file}")
    return Record(source=source, verdict=verdict, reason=Message("file.bad", "It is damaged."))


def test_a_file_seen_again_keeps_its_row_and_writes_nothing(books, workspace):
    bills = [books.bill(1, items=[("pen", "10")]), books.bill(2)]
    books.write(*bills)
    before = books.ids(), workspace.services.database.revisions()
    assert books.write(*bills) == bills
    assert (books.ids(), workspace.services.database.revisions()) == before


def test_an_edit_survives_a_rerun_with_the_new_reading_beside_it(books, tables):
    books.write(books.bill(1))
    [row] = books.ids()
    tables.set("bills", row, "total", "1,200.50")
    [result] = books.write(books.bill(1, total="11.00"))
    total = result.fields["total"]
    assert (total.data, total.state, total.alternatives[0].data) == ("1200.50", "edited", "11.00")
    tables.undo("bills")
    assert books.column("total") == ["11.00"]
    assert tables.cell("bills", row, "day").run == "2"


def test_a_changed_file_keeps_and_flags_corrections_that_it_does_not_bear_out(books, tables):
    books.write(books.bill(1))
    [row] = books.ids()
    tables.set("bills", row, "total", "12")
    tables.set("bills", row, "seller", "Bolt")
    [result] = books.write(books.bill(1, "new", total="12.00", day="2026-05-05"))
    assert result.review == ["seller"]
    assert (books.column("seller"), books.column("day")) == (["Bolt"], ["2026-05-05"])
    assert books.ids() == [row]


def test_parts_of_an_earlier_split_do_not_linger(books, tables):
    books.write(*(books.bill(1, pages=(n, n), number=str(n)) for n in (1, 2, 3)))
    books.write(books.bill(1, pages=(1, 2), number="1"), books.bill(1, pages=(3, 3), number="3"))
    assert books.column("number") == ["1", "3"]
    [result] = books.write(books.bill(1, "new", pages=(1, 1), number="3"))
    assert (books.column("number"), result.status) == (["3"], "done")
    assert len(books.rows(view=View(deleted=True))) == 2


def test_a_deleted_row_stays_deleted_and_the_run_says_so(books, tables):
    books.write(books.bill(1, items=[("pen", "10")]))
    [row] = books.ids()
    tables.delete_rows("bills", [row])
    [result] = books.write(books.bill(1, items=[("pen", "10")]))
    assert (result.status, result.reason.code) == ("skipped", "row.deleted")
    assert books.ids() == books.ids("bills.items") == []
    tables.restore_rows("bills", [row])
    assert (books.ids(), books.column("what", "bills.items")) == ([row], ["pen"])


def test_copies_name_the_earliest_across_runs(books):
    books.write(books.bill(1, number="7", seller="Acme, Inc."))
    resaved, scan = books.write(
        books.bill(2, number="7", seller="ACME Inc", total="10"),
        books.bill(3, number="7", seller="Acme, Inc."),
    )
    assert books.statuses() == ["done", "duplicate", "duplicate"]
    assert "1.pdf" in resaved.reason.en and "1.pdf" in scan.reason.zh
    assert scan.fields["total"].data == "10.00"


@pytest.mark.parametrize(
    ("second", "status"),
    [
        ({"number": "8"}, "done"),
        ({"number": "7", "total": "11"}, "review"),
        ({"number": "7", "seller": "Acrne"}, "review"),
        ({"number": "7", "seller": "Bolt", "total": "11"}, "done"),
    ],
)
def test_rows_that_only_look_alike_are_kept(books, second, status):
    _, result = books.write(books.bill(1, number="7"), books.bill(2, **second))
    assert result.status == books.statuses()[1] == status


def test_a_null_key_is_a_duplicate_only_of_the_same_content(books):
    books.write(*(books.bill(n, c, number=None) for n, c in ((1, "a"), (2, "b"), (3, "a"))))
    assert books.statuses() == ["done", "done", "duplicate"]


def test_twins_follow_edits_deletions_and_rulings(books, tables):
    bills = [books.bill(n, number="7", items=[("pen", "10")]) for n in (1, 2, 3)]
    books.write(*bills)
    first, second, third = books.ids()
    tables.delete_rows("bills", [first])
    assert books.statuses() == ["done", "duplicate"]
    tables.undo("bills")
    tables.set("bills", second, "number", "8")
    tables.set_status("bills", [third], "done")
    assert [record.status for record in books.write(*bills)] == ["done"] * 3
    tables.set_status("bills", [third], None)
    assert tables.totals("bills.items").groups[0].sums == {"amount": "20"}


def test_confirming_the_key_settles_a_clash(books, tables):
    books.write(books.bill(1, number="7"), books.bill(2, number="7", total="11"))
    doubt = tables.next_flagged("bills")
    tables.confirm("bills", doubt.row, doubt.column)
    assert books.statuses() == ["done", "done"]


def test_a_red_letter_invoice_links_to_an_original_that_comes_later(books):
    red = books.bill(1, total="-10", original="00000002")
    books.write(red)
    books.write(books.bill(2))
    first, second = books.rows()
    assert first.links == {"original": second.id}
    assert "2.pdf" in books.write(red)[0].reason.en


def test_a_passing_failure_keeps_the_values_but_a_damaged_new_version_does_not(books):
    books.write(books.bill(1))
    assert books.write(unread(1))[0].status == "failed"
    assert books.column("total") == ["10.00"]
    books.write(unread(1, content="damaged"))
    assert books.rows() == []


@pytest.mark.parametrize("verdict", [Status.FAILED, Status.SKIPPED])
def test_a_row_typed_for_an_unread_file_counts_in_later_runs(books, tables, verdict):
    books.write(unread(1, verdict))
    [row] = books.rows(view=View(statuses=(verdict,)))
    tables.set("bills", row.id, "total", "5")
    moved = replace(unread(1, verdict), source=Source("in/1.pdf", 1, "c1"))
    [result] = books.write(moved)
    assert (result.status, result.fields["total"].data) == ("done", "5")


def test_line_items_keep_corrections_and_hold_their_row_for_review(books, tables):
    books.write(books.bill(1, items=[("pen", "1"), ("ink", "2")], doubt=["amount"]))
    assert books.statuses() == ["review"]
    for item in books.ids("bills.items"):
        tables.set("bills.items", item, "amount", "5")
    assert books.statuses() == ["done"]
    [result] = books.write(books.bill(1, "new", items=[("pen", "5")]))
    assert [item["amount"].state for item in result.items] == ["edited", "flagged"]


def test_the_feed_tells_once_of_each_row_that_counts_and_each_approval(books, tables):
    bills = [books.bill(1, doubt=["total"]), books.bill(2, "c1", number="00000001"), unread(3)]
    books.write(*bills)
    books.write(*bills)
    row = books.ids()[0]
    tables.confirm("bills", row, "total")
    tables.undo("bills")
    tables.approve("bills", [row])
    events = tables.events()
    assert [(e.row, e.kind, e.run) for e in events] == [
        (row, "added", "1"),
        (row, "approved", None),
    ]
    assert tables.events(after=events[0].number) == events[1:]


def test_a_binned_file_hides_its_row_and_its_twin_takes_over(books, workspace, tables):
    ids = [workspace.documents.put(f"{n}.txt", b"x" * n)[0].id for n in (1, 2)]
    books.write(*(books.bill(file, number="7") for file in ids))
    workspace.documents.bin(ids[:1])
    assert books.statuses() == ["done"]
    workspace.documents.restore(ids[:1])
    assert tables.file_statuses() == {ids[0]: "done", ids[1]: "duplicate"}


def test_forgetting_a_file_leaves_none_of_its_values(books, workspace, tables):
    books.write(books.bill(1, seller="Canary", items=[("Canary seed", "1")]), books.bill(2))
    tables.set("bills", books.ids()[0], "seller", "Canary Ltd")
    workspace.services.tables.forget_file(1)
    assert tables.info("bills").rows == 1 and tables.info("bills.items").rows == 0
    workspace.services.database.connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    assert b"Canary" not in workspace.services.database.path.read_bytes()
