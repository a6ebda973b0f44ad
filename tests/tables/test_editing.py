import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sheaf
from sheaf.errors import SheafError
from sheaf.records.value import Box, Evidence
from sheaf.tables.query import Filter, Sort, View
from sheaf.workspace.table_views import Range


def filled(tables, text, name="t", **kinds):
    tables.create(name, kinds)
    tables.paste(name, Range(None, columns=tuple(kinds)[:1]), text)
    return list(tables.row_ids(name))


def grid(tables, name="t", **view):
    rows = tables.page(name, view=View(**view)).rows
    return [[value.data for value in row.cells.values()] for row in rows]


@pytest.mark.parametrize(
    ("kind", "typed", "data"),
    [
        ("number", "（１０８.４３）", "-108.43"),
        ("number", "¥1,200", "1200"),
        ("date", "2026年3月4日", "2026-03-04"),
        ("identifier", " 00123 ", "00123"),
        ("yesno", "是", "yes"),
        ("list", "Acme, Inc.; Bolt", ["Acme, Inc.", "Bolt"]),
        ("text", "=1+1", "=1+1"),
    ],
)
def test_typed_text_becomes_the_columns_kind(tables, kind, typed, data):
    filled(tables, typed, a=kind)
    assert grid(tables) == [[data]]


@pytest.mark.parametrize(("kind", "bad"), [("number", "many"), ("date", "03/04/2026")])
def test_a_paste_with_one_bad_cell_changes_nothing(tables, kind, bad):
    with pytest.raises(SheafError, match=r"line 2.*does not fit"):
        filled(tables, f"20260304\n{bad}", a=kind)
    assert tables.info("t").rows == 0 and tables.info("t").undo is None


def test_copy_and_paste_keep_awkward_text(tables):
    ids = filled(tables, '"two\nlines"\t5" disk\r\n=1+1\t\r\n', a="text", b="text")
    copied = tables.copy("t", Range(ids[0], 2, ("a", "b")))
    filled(tables, copied, "u", a="text", b="text")
    assert grid(tables, "u") == [["two\nlines", '5" disk'], ["=1+1", None]]
    assert "\n=1" not in copied


def test_a_click_fills_the_cell_and_listeners_hear_of_it(books, tables):
    heard = []
    tables.listeners.append(heard.extend)
    books.write(books.bill(1, doubt=["total"]))
    [row] = books.ids()
    tables.set(
        "bills", row, "Total", "Total: $12.50", Evidence("$12.50", "reader", 2, Box(5, 6, 7, 8))
    )
    tables.undo("bills")
    tables.confirm("bills", row, "total", alternative=0)
    assert [(c.value.data, c.value.edited) for c in heard] == [
        ("12.50", True),
        ("10.00", False),
        ("77", True),
    ]
    assert (heard[0].template, heard[0].source.file, heard[0].value.evidence.page) == (
        "bills",
        "1.pdf",
        2,
    )


def test_history_survives_a_restart(tmp_path):
    with sheaf.Workspace(tmp_path) as workspace:
        ids = filled(workspace.tables, "a\nb", a="text")
        workspace.tables.delete_rows("t", ids[:1])
        workspace.tables.set("t", ids[1], "a", "c")
        workspace.tables.undo("t")
    with sheaf.Workspace(tmp_path) as workspace:
        tables = workspace.tables
        assert (tables.redo("t"), grid(tables)) == ("edit", [["c"]])
        assert [tables.undo("t") for _ in range(2)] == ["edit", "delete_rows"]
        assert grid(tables) == [["a"], ["b"]]


ACTIONS = [
    lambda t, row: t.set("t", row, "a", "7"),
    lambda t, row: t.set("t", row, "b", None),
    lambda t, row: t.delete_rows("t", [row]),
    lambda t, row: t.add_rows("t"),
    lambda t, row: t.retype_column("t", "a", "number"),
    lambda t, row: t.retype_column("t", "a", "text"),
    lambda t, row: t.remove_column("t", "a"),
    lambda t, row: t.move_column("t", "b", 0),
    lambda t, row: t.add_column("t", "c", formula="b * 2"),
    lambda t, row: t.merge("t", Range(row, 2, ("a", "b"))),
    lambda t, row: t.set_status("t", [row], "duplicate"),
    lambda t, row: t.approve("t", [row]),
]


@settings(max_examples=25)
@given(steps=st.lists(st.tuples(st.sampled_from(ACTIONS), st.integers(0, 2)), max_size=8))
def test_undo_and_redo_retrace_any_changes(workspace, steps):
    tables = workspace.tables
    ids = tables.row_ids(tables.import_file("t.csv", data=b'a,b\nx,1\n"1,200",2\ny,3').tables[0].id)

    def state():
        return tables.page("t"), tables.info("t").columns, tables.info("t").counts

    first = state()
    for act, index in steps:
        before = state()
        try:
            act(tables, ids[index])
        except SheafError:
            assert state() == before
    last = state()
    while tables.undo("t"):
        pass
    assert state() == first
    while tables.redo("t"):
        pass
    assert state() == last
    tables.delete("t", forever=True)


def test_retyping_flags_what_does_not_fit_and_totals_say_so(tables):
    filled(tables, "1,200.5\n面议\n3", a="text")
    assert tables.retype_column("t", "a", "number") == 1
    assert grid(tables, sort=(Sort("a"),)) == [["3"], ["1200.5"], ["面议"]]
    totals = tables.totals("t")
    assert totals.groups[0].sums == {"a": "1203.5"}
    assert totals.notes[0].code == "totals.not_numbers"


def test_a_run_respects_a_persons_columns(books, tables):
    books.write(books.bill(1, doubt=["seller"]))
    tables.rename_column("bills", "total", "Gross")
    tables.remove_column("bills", "seller")
    books.write(books.bill(2, seller="Bolt"))
    assert books.statuses() == ["done", "done"]
    tables.restore_column("bills", "seller")
    assert (books.column("seller"), books.statuses()) == (["Acme", "Bolt"], ["review", "done"])
    assert tables.info("bills").columns[3].title("zh") == "Gross"


def test_a_formula_follows_edits_and_renames(books, tables):
    books.write(books.bill(1, total="0.1"), books.bill(2, total="0.2"), books.bill(3, total=None))
    tables.add_column("bills", "triple", formula="=Total * 3")
    view = View(sort=(Sort("triple", descending=True),))
    assert books.column("triple", view=view) == ["0.6", "0.3", None]
    tables.rename_column("bills", "total", "Gross")
    tables.set("bills", books.ids()[0], "total", "1")
    assert books.column("triple", view=view) == ["3", "0.6", None]
    assert tables.totals("bills", of=["triple"]).groups[0].sums == {"triple": "3.6"}
    with pytest.raises(SheafError, match="before it"):
        tables.set_formula("bills", "triple", "triple + 1")


def test_text_sorts_by_pinyin_and_numbers_by_size(tables):
    filled(
        tables, "张三\t10\n重庆\t9\nÉmile\t-2\n重量\t\n阿里\t100\nbob\t0.5", a="text", b="number"
    )
    assert [a for a, _ in grid(tables, sort=(Sort("a"),))] == [
        "阿里",
        "bob",
        "重庆",
        "Émile",
        "张三",
        "重量",
    ]
    assert [b for _, b in grid(tables, sort=(Sort("b"),))] == ["-2", "0.5", "9", "10", "100", None]


@pytest.mark.parametrize(
    ("view", "found"),
    [
        ({"filters": (Filter("b", ">=", "1,000"),)}, ["007"]),
        ({"filters": (Filter("b", "=", "9.0"),)}, ["7"]),
        ({"filters": (Filter("a", "=", "7"),)}, ["7"]),
        ({"filters": (Filter("b", "!=", 9),)}, ["007", "x"]),
        ({"filters": (Filter("b", "empty"),)}, ["x"]),
        ({"filters": (Filter("c", "in", ["ÖL", "none"]),)}, ["7"]),
        ({"filters": (Filter("c", "contains", "%"),)}, ["007"]),
        ({"filters": (Filter("c", "=", "'; DROP TABLE tables; --"),)}, []),
        ({"search": "öl 违约"}, ["7"]),
        ({"search": "null"}, []),
    ],
)
def test_filters_and_search(tables, view, found):
    filled(tables, "007\t1000\t5%\n7\t9\tÖl; 违约金\nx", a="identifier", b="number", c="list")
    assert [row[0] for row in grid(tables, **view)] == found


def test_views_follow_new_rows_and_edits(books, tables):
    view = View(filters=(Filter("total", ">", 5),))
    books.write(books.bill(1))
    assert len(books.rows(view=view)) == 1
    books.write(books.bill(2, total="1"), books.bill(3, total="6"))
    assert books.column("total", view=view) == ["10.00", "6"]
    tables.set("bills", books.ids()[1], "total", "8")
    assert books.column("total", view=view) == ["10.00", "8", "6"]


def test_totals_are_exact_by_currency_and_without_duplicates(books, tables):
    books.write(
        books.bill(1, total="0.1", items=[("pen", "0.1")]),
        books.bill(2, total="0.2", day="2026-03-30"),
        books.bill(3, total="5", currency="EUR", items=[("pen", "5")]),
        books.bill(4, "c1", total="0.1"),
    )
    totals = tables.totals("bills", by=["day:month"])
    assert [(*g.key.values(), g.sums["total"]) for g in totals.groups] == [
        ("2026-03", "CNY", "0.3"),
        ("2026-03", "EUR", "5"),
    ]
    assert [note.code for note in totals.notes] == ["totals.duplicates"]
    assert [g.key["currency"] for g in tables.totals("bills.items", ["what"]).groups] == [
        "CNY",
        "EUR",
    ]


def test_a_merge_keeps_every_value_and_follows_its_rows(tables):
    ids = filled(tables, "x\t1\nx\t3\ny\t2", a="text", b="number")
    tables.merge_equal("t", "a")
    tables.merge("t", Range(ids[2], 1, ("a", "b")))
    merges = tables.page("t").merges
    assert [(m.row, m.rowspan, m.colspan, m.texts) for m in merges] == [
        (0, 2, 1, ["x"]),
        (2, 1, 2, ["y", "2"]),
    ]
    assert [(m.row, m.rowspan) for m in tables.page("t", view=View((Sort("b"),))).merges] == [
        (1, 1)
    ]
    assert grid(tables, sort=(Sort("b"),)) == [["x", "1"], ["y", "2"], ["x", "3"]]


def test_review_walks_every_doubt_in_order_and_goes_round(books, tables):
    books.write(
        books.bill(1, doubt=["seller", "total", "amount"], items=[("pen", "1")]),
        books.bill(2),
        books.bill(3, doubt=["day"]),
    )
    seen, doubt = [], tables.next_flagged("bills")
    for _ in range(5):
        seen.append((doubt.position, doubt.column))
        doubt = tables.next_flagged("bills", doubt.row, doubt.column)
    assert seen == [(0, "seller"), (0, "total"), (0, "amount"), (2, "day"), (0, "seller")]
    assert tables.next_flagged("bills", doubt.row, doubt.column, backwards=True).column == "seller"
    while doubt:
        tables.confirm(doubt.table, doubt.row, doubt.column)
        doubt = tables.next_flagged("bills", doubt.row, doubt.column)
    assert books.statuses() == ["done"] * 3


def test_a_binned_table_comes_back_beside_its_successor(tables):
    filled(tables, "x", a="text")
    old = tables.info("t").id
    tables.delete("t")
    tables.create("t")
    tables.restore(old)
    assert grid(tables, "t (2)") == [["x"]]
    with pytest.raises(SheafError, match="already"):
        tables.rename(old, "t")
