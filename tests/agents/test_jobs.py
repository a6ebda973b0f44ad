from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from sheaf.workspace.documents import sample_folder
from tests.pages import invoice_page, pdf

CONTRACT = """Supply Agreement

This Agreement is made on 1 March 2026 between Acme Tools Ltd (the "Supplier") and Birch Bakery Ltd
(the "Customer").

1. The Supplier shall maintain product liability insurance of at least £1,000,000.

2. This Agreement is governed by the laws of England and Wales.
"""


@pytest.fixture
def run(workspace):
    def run(job, paths=None, **params):
        with ThreadPoolExecutor(1) as executor:
            done = workspace.run(job, paths or sample_folder(job), params=params, executor=executor)
        return {record.source.file: record for record in done.records()}

    return run


def values(records, name):
    return {file: record.fields[name].data for file, record in records.items()}


@pytest.mark.parametrize("job", ["invoice", "resume", "contract", "stock"])
def test_each_job_passes_preflight_with_few_parameters_and_none_given(workspace, job):
    assert workspace.workflows.check(job) == []
    assert len(workspace.workflows.get(job).params) <= 5


def test_resumes_are_judged_ranked_and_given_questions(run):
    assert all(values(run("resume"), "interview_questions").values())
    rows = run(
        "resume",
        min_degree="硕士",
        min_years=6,
        required_skills="excel",
        max_salary=20,
        interviews=1,
    )
    best, last = rows["huang-ting.pdf"].fields, rows["chen-nan.pdf"].fields
    assert [best[name].data for name in ("rank", "score", "decision")] == [1, "100", "yes"]
    assert [last[name].data for name in ("rank", "score", "decision")] == [5, "25", "no"]
    assert last["reasons"].data.splitlines()[0] == "✗ Degree of 硕士 or higher: 本科"
    assert "no model was used" in best["interview_questions"].data
    assert "interview_questions" not in last


def test_a_correction_counts_in_the_next_screening(workspace, run):
    path = sample_folder("resume") / "wei-huang.pdf"
    assert values(run("resume", path), "score") == {path.name: "50"}
    [row] = workspace.tables.row_ids("resume")
    workspace.tables.set("resume", row, "education", "本科")
    assert values(run("resume", path), "score") == {path.name: "100"}
    assert next(workspace.tables.records("resume")).fields["score"].data == "100"


def test_a_contracts_risks_are_those_of_our_side(run, tmp_path):
    path = tmp_path / "a.txt"
    path.write_text(CONTRACT, encoding="utf-8")
    [supplier] = run("contract", path, our_side="Acme").values()
    [customer] = run("contract", path, our_side="Customer", preferred_law="Scotland").values()
    assert "- Duty to insure: “" in supplier.fields["risk_summary"].data
    assert "- Duty to insure" not in customer.fields["risk_summary"].data
    assert "Duty to insure: in our favour: “" in customer.fields["risk_summary"].data
    assert (
        "- Not under the law of Scotland: England and Wales" in customer.fields["risk_summary"].data
    )


def test_invoices_to_another_buyer_or_over_the_limit_are_flagged(run, tmp_path):
    path = tmp_path / "a.pdf"
    path.write_bytes(pdf(invoice_page()))
    assert run("invoice", path, buyer="penhallow", max_total=240)["a.pdf"].review == []
    record = run("invoice", path, buyer="Birch", max_total=239)["a.pdf"]
    assert record.review == ["buyer_name", "total_amount"]
    assert record.fields["buyer_name"].flag.zh == "购买方不是 Birch。请核对抬头。"


def test_the_stock_register_keeps_a_balance_for_each_item(workspace, run):
    wanted = Counter()
    for record in run("stock").values():
        sign = 1 if record.fields["direction"].data == "in" else -1
        for item in record.items:
            wanted[item["name"].data] += sign * item["quantity"].typed
    found = Counter()
    for row in workspace.tables.balances("stock").rows:
        found[row["name"].data] += row["@balance"].typed
    assert found == wanted
    assert min(found.values()) < 0 < max(found.values())
