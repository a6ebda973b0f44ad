import re

from playwright.sync_api import expect

from tests.window.driving import answer, button, choose, command, eventually


def node(page, name):
    return page.locator(f'.react-flow__node[data-id="{name}"]')


def add(page, kind):
    button(page.get_by_role("group", name="Node types"), kind).click()


def test_build_break_step_diff_and_restore_a_workflow(window, workspace):
    workspace.tables.import_file("numbers.csv", data=b"n\n3\n4\n")
    command(window, "New workflow…")
    answer(window, "doubling")
    button(window, "Make this pane larger").click()
    button(window, "Add a node").click()
    add(window, "Script")
    window.get_by_label("Code").fill("{'twice': fields['n'] * 2}")
    add(window, "Write table")
    expect(window.locator(".react-flow__edge")).to_have_count(1)
    expect(button(window, "Run…")).to_be_enabled()
    button(window, "Save").click()
    expect(button(window, "Save")).to_be_hidden()

    # A cycle, made by dragging a link back to the first node.
    source = node(window, "write_table").locator(".source")
    source.drag_to(node(window, "script").locator(".target"), steps=4)
    expect(window.locator(".node.faulty")).to_have_count(1)
    expect(button(window, "Run…")).to_be_disabled()
    button(window, re.compile("problem")).click()
    expect(window.get_by_role("alert")).to_contain_text("There is a cycle")
    window.keyboard.press("Control+z")
    expect(button(window, "Run…")).to_be_enabled()

    button(window, "Run step by step").click()
    window.get_by_label("Documents").select_option(label="The rows of the table numbers")
    button(window, "Start stepping").click()
    button(window, "Close the panel").click()
    held = window.get_by_role("region", name="Waiting at script")
    expect(held.get_by_label("n", exact=True)).to_have_value("3")
    held.get_by_label("n", exact=True).fill("50")
    button(held, "Step").click()
    held = window.get_by_role("region", name="Waiting at write_table")
    expect(held.get_by_label("twice")).to_have_value("100")
    button(held, "Continue").click()
    expect(window.get_by_text("2 Done")).to_be_visible()
    node(window, "script").click()
    button(window, "Steps").click()
    expect(window.get_by_role("group", name="Output")).to_contain_text("100")

    button(window, "Set up").click()
    window.get_by_label("Code").fill("{'twice': fields['n'] * 3}")
    button(window, "Save").click()
    button(window, "Steps").click()
    button(window, "Run again from this node").click()
    eventually(window, lambda: twice(workspace)[-1] == "12")

    button(window, "Versions").click()
    expect(node(window, "script")).to_contain_text("Changed")
    expect(window.locator(".diff .removed")).to_contain_text("* 2")
    expect(window.locator(".diff .added")).to_contain_text("* 3")
    button(window, "Restore").click()
    expect(window.get_by_text(re.compile("Restored version"))).to_be_visible()
    assert "* 2" in workspace.workflows.get("doubling").nodes[0].config["code"]


def twice(workspace):
    return [str(row.cells["twice"].data) for row in workspace.tables.page("doubling").rows]


def test_a_breakpoint_holds_and_failures_are_retried_from_the_history(window, workspace):
    workspace.tables.import_file("numbers.csv", data=b"n\n0\n4\n")
    script = {"id": "s", "type": "script", "config": {"code": "{'q': 8 / fields['n']}"}}
    workspace.workflows.save({"name": "share", "nodes": [script]})
    window.get_by_role("navigation").get_by_text("share").click()
    node(window, "s").click(button="right")
    choose(window, "Breakpoint")
    button(window, "Run…").click()
    button(window, "Run").click()
    for n in "04":
        expect(window.get_by_label("n", exact=True)).to_have_value(n)
        button(window, "Continue").click()
    button(window, re.compile("1 Failed")).click()
    expect(window.locator(".run-rows")).to_contain_text(re.compile("zero", re.I))

    script["config"]["code"] = "{'q': 8 / (fields['n'] or 1)}"
    workspace.workflows.save({"name": "share", "nodes": [script]})
    button(window, "Retry the failures").click()
    expect(window.locator(".run")).to_contain_text("Finished")


def test_a_run_cut_short_by_closing_is_offered_at_the_next_start(windows, workspace):
    import sheaf

    flow = {"name": "copy", "nodes": [{"id": "write", "type": "write_table"}]}
    with sheaf.Workspace(workspace.folder) as earlier:
        records = [{"n": 1}, {"n": 2}]
        earlier.runs.start(flow, records=records, breakpoints=["write"]).wait_for_hold()
    window = windows.open()
    expect(window.get_by_text("stopped at 0 / 2")).to_be_visible()
    button(window, "Resume").click()
    expect(window.get_by_role("tabpanel", name="copy").get_by_text("2 rows")).to_be_visible()
