import json
import random
from datetime import date, timedelta

import pytest

from sheaf.errors import SheafError
from tests.pages import invoice_page, pdf
from tests.support import sheaf_command

TEMPLATE = {
    "template_name": "tickets",
    "fields": [
        {"name": "ticket", "type": "string"},
        {"name": "client", "type": "string"},
        {"name": "weighed", "type": "date"},
        {"name": "kilograms", "type": "number"},
    ],
}
CLIENTS = ["Quorrin Farms", "Abelwick Stone and Gravel", "Tessaly Feeds", "Mardle Timber Yard"]
NOTES = ["Gate two is closed until further notice, so please use the lane behind the mill."] * 6


def ticket(seed, *, weights=True):
    """Values with no labels, beside look-alikes, under notes that push them down the page."""
    chance = random.Random(seed)
    day = date(2026, 1, 13) + timedelta(chance.randrange(15))
    number, kilograms = f"W{chance.randrange(10**4, 10**5)}", chance.randrange(100, 999) * 10
    client, notes = CLIENTS[seed % len(CLIENTS)], NOTES[: chance.randrange(1, 6)]
    y = 140 + 14 * len(notes)
    page = [
        (50, 50, "HOLLOWAY WEIGHBRIDGE", 15),
        (50, 70, "Mill Lane, Upper Denning"),
        *[(50, 100 + 14 * row, note) for row, note in enumerate(notes)],
        (50, y, f"a/c {client} c/o Denning Carriers"),
        (420, y, number, 12),
        (420, y + 14, f"W{chance.randrange(10**4, 10**5)}"),
        (50, y + 40, f"cal {day - timedelta(90):%y%m%d} run {day:%y%m%d} op KL"),
        (50, y + 60, f"g {kilograms / 1000 + 7.5:.2f}"),
        (50, y + 100, "Certified scale. Keep this slip safe."),
    ]
    if weights:
        page.append((200, y + 60, f"n {kilograms / 1000:.2f}"))
    values = {"ticket": number, "client": client, "weighed": str(day), "kilograms": str(kilograms)}
    return pdf(page), values


def teach(workspace, seeds):
    workspace.templates.save(TEMPLATE)
    for seed in seeds:
        data, values = ticket(seed)
        [file] = workspace.documents.put(f"{seed}.pdf", data)
        assert workspace.templates.correct("tickets", file.id, values) == []


def read(workspace, data, template="tickets"):
    [file] = workspace.documents.put("new.pdf", data)
    return workspace.templates.preview(template, file.id).fields


def values_of(fields):
    return {name: str(value.data).removesuffix(".00") for name, value in fields.items()}


def test_three_corrections_teach_places_and_spellings(workspace):
    teach(workspace, range(3))
    for seed in range(3, 9):
        data, wanted = ticket(seed)
        fields = read(workspace, data)
        assert values_of(fields) == wanted
        assert [name for name, value in fields.items() if value.flag] == []
    assert fields["weighed"].evidence.method == "layout"


def test_a_rule_that_stops_fitting_flags_instead_of_taking_the_look_alike(workspace):
    teach(workspace, range(3))
    assert read(workspace, ticket(5, weights=False)[0])["kilograms"].flag is not None


def test_another_layout_is_left_to_the_reader(workspace):
    workspace.templates.save(TEMPLATE)
    before = read(workspace, pdf(invoice_page()))
    teach(workspace, range(3))
    assert read(workspace, pdf(invoice_page())) == before


def test_an_ambiguous_date_is_flagged_once_for_each_sender(workspace):
    def dated(day, **values):
        page = [
            (x, y, text.replace("£", ""), *size)
            for x, y, text, *size in invoice_page(day=day, **values)
        ]
        return pdf(
            [
                (x, y, text.replace("VAT", "Tax").replace(" Ltd", " Group"), *size)
                for x, y, text, *size in page
            ]
        )

    assert read(workspace, dated("03/04/2026"), "invoice")["issue_date"].flag is not None
    [file] = workspace.documents.put("first.pdf", dated("03/04/2026"))
    workspace.templates.correct("invoice", file.id, {"issue_date": "2026-03-04"})
    later = read(workspace, dated("05/06/2026", number="INV-1002"), "invoice")["issue_date"]
    assert (later.data, later.flag) == ("2026-05-06", None)
    other = read(workspace, dated("05/06/2026", seller="Yarrow Paints Ltd"), "invoice")
    assert other["issue_date"].flag is not None


def test_an_edit_teaches_waiting_rows_and_undoing_it_unteaches(workspace):
    template = json.loads(json.dumps(TEMPLATE))
    template["fields"][2]["required"] = True
    workspace.templates.save(template)
    files = [workspace.documents.put(f"{seed}.pdf", ticket(seed)[0])[0].id for seed in range(4)]
    workspace.run("tickets", records=workspace.documents.records(files))
    tables = workspace.tables
    rows = [tables.row_for_file("tickets", file) for file in files]
    for seed in (0, 1):
        tables.set("tickets", rows[seed], "weighed", ticket(seed)[1]["weighed"])
    workspace.teacher.settle()
    found = [record.fields["weighed"].data for record in tables.records("tickets")]
    assert found == [ticket(seed)[1]["weighed"] for seed in range(4)]
    tables.undo("tickets")
    tables.undo("tickets")
    assert workspace.templates.layouts() == []


def test_a_shared_file_reads_elsewhere_and_holds_no_values(workspace, tmp_path):
    teach(workspace, range(3))
    assert workspace.templates.export_layouts("tickets", tmp_path / "shared.json") == 1
    text = (tmp_path / "shared.json").read_text().casefold()
    words = {w for seed in range(3) for v in ticket(seed)[1].values() for w in v.split()}
    assert [w for w in words if not w.isdigit() and len(w) > 3 and w.casefold() in text] == []

    workspace.templates.forget_layout(workspace.templates.layouts()[0].id)
    data, wanted = ticket(7)
    assert values_of(read(workspace, data)) != wanted
    workspace.templates.import_layouts(tmp_path / "shared.json")
    assert values_of(read(workspace, data)) == wanted

    (tmp_path / "shared.json").write_text(text[:200])
    with pytest.raises(SheafError, match="Export it again"):
        workspace.templates.import_layouts(tmp_path / "shared.json")


def test_teach_and_eval_from_the_command_line(tmp_path):
    (tmp_path / "template.json").write_text(json.dumps(TEMPLATE))
    rows = []
    for seed in range(6):
        data, values = ticket(seed)
        (tmp_path / f"{seed}.pdf").write_bytes(data)
        rows.append(json.dumps({"file": f"{seed}.pdf", "fields": values}))
    (tmp_path / "few.jsonl").write_text("\n".join(rows[:3]))
    (tmp_path / "rest.jsonl").write_text("\n".join(rows[3:]))

    before = sheaf_command("eval", "template.json", "rest.jsonl", cwd=tmp_path)
    assert "3.pdf" in before.stdout
    assert sheaf_command("teach", "template.json", "few.jsonl", cwd=tmp_path).returncode == 0
    after = sheaf_command("eval", "template.json", "rest.jsonl", "--json", cwd=tmp_path)
    assert json.loads(after.stdout)["total"] == {
        "count": 12,
        "right": 12,
        "silent": 0,
        "flagged": 0,
    }


def test_a_corrected_export_teaches(workspace, tmp_path):
    import openpyxl

    (tmp_path / "in").mkdir()
    for seed in range(3):
        (tmp_path / "in" / f"{seed}.pdf").write_bytes(ticket(seed)[0])
    workspace.templates.save(TEMPLATE)
    workspace.run("tickets", tmp_path / "in").export(tmp_path / "out.xlsx")
    book = openpyxl.load_workbook(tmp_path / "out.xlsx")
    headings, *rows = book.worksheets[0].iter_rows()
    for seed, row in enumerate(rows):
        for heading, cell in zip(headings, row, strict=True):
            cell.value = ticket(seed)[1].get(heading.value, cell.value)
    book.save(tmp_path / "out.xlsx")

    assert workspace.teach("tickets", tmp_path / "out.xlsx").documents == 3
    assert values_of(read(workspace, ticket(8)[0])) == ticket(8)[1]


def test_a_template_is_proposed_from_what_repeats_and_varies(workspace):
    pages = [invoice_page(f"INV-10{n}", f"{n + 10} March 2026", 100 + n) for n in range(3)]
    files = [workspace.documents.put("a.pdf", pdf(page))[0].id for page in pages]
    template = workspace.templates.suggest(files, "bills")
    types = {field.name: field.type for field in template.fields}
    assert {
        "Invoice number": "identifier",
        "Invoice date": "date",
        "Total": "number",
    }.items() <= types.items()
    assert "Bill to" not in types  # The same on every sample.
    assert "Oven tray" not in types  # A line item.
    assert workspace.templates.preview(template, files[1]).fields["Total"].data == "121.20"


def test_labels_are_read_as_people_spell_them(workspace, tmp_path):
    (tmp_path / "a.pdf").write_bytes(pdf(invoice_page(net=2000)))
    row = {"file": "a.pdf", "fields": {"issue_date": "14/03/2026", "total_amount": "£2,400.00"}}
    (tmp_path / "labels.jsonl").write_text(json.dumps(row) + "\r" + json.dumps(row))
    total = workspace.evaluate("invoice", tmp_path / "labels.jsonl").total
    assert (total.count, total.right) == (4, 4)
