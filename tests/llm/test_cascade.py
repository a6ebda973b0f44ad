import asyncio
import time

import pytest

from sheaf.llm.faults import BudgetSpentError, ModelError
from sheaf.llm.ledger import Account
from sheaf.llm.prompt import Prompt, Turn, object_of
from tests.llm.scripted import HANG, Raw, Say

RIGHT = {"total": "2"}


def question(text="Total: 2"):
    return Prompt("Reply in JSON.", (Turn("user", text),), object_of({"total": {"type": "string"}}))


def read(said):
    return said["total"], [] if said == RIGHT else ["The total is not on the page."]


def ask(workspace, prompt=None, account=None, models=None):
    cascade = workspace.services.models.cascade(models)
    return asyncio.run(cascade.ask(prompt or question(), read, account or Account()))


def ask_many(workspace, count, account=None):
    async def together():
        cascade = workspace.services.models.cascade()
        asked = (cascade.ask(question(str(n)), read, account or Account()) for n in range(count))
        return await asyncio.gather(*asked, return_exceptions=True)

    return asyncio.run(together())


def test_the_cheap_model_is_enough_when_it_is_right(workspace, connect):
    connect(RIGHT)
    strong = connect(RIGHT, name="strong")
    assert ask(workspace, models=["cheap", "strong"]).model == "cheap"
    assert strong.requests == []


@pytest.mark.parametrize(
    "fault",
    [Raw(429, headers={"Retry-After": "30"}), Raw(500), HANG, "No JSON here.", {"total": "9"}],
    ids=["429", "500", "hang", "invalid", "failed check"],
)
def test_a_cascade_moves_on_and_a_rerun_costs_nothing(workspace, connect, fault):
    cheap = connect(fault, timeout=0.3 if fault is HANG else 30)
    strong = connect(RIGHT, name="strong")
    answer = ask(workspace, models=["cheap", "strong"])
    assert (answer.value, answer.model) == ("2", "strong")
    sent, again = len(cheap.requests), Account()
    assert ask(workspace, account=again, models=["cheap", "strong"]) == answer
    assert (again.calls, len(cheap.requests), len(strong.requests)) == (0, sent, 1)


def test_a_lone_model_is_given_the_time_that_it_asks_for(workspace, connect):
    times = []

    def busy_once(_):
        times.append(time.monotonic())
        return RIGHT if len(times) > 1 else Raw(429, headers={"Retry-After": "0.4"})

    connect(busy_once)
    assert ask(workspace).value == "2"
    assert times[1] - times[0] >= 0.4


@pytest.mark.parametrize("fault", [Raw(500), Raw(503), Raw(429)])
def test_one_passing_fault_loses_nothing(workspace, connect, fault):
    connect(fault, RIGHT)
    assert ask(workspace).value == "2"


def test_a_bad_answer_is_sent_back_with_the_complaint(workspace, connect):
    server = connect({"total": "9"}, RIGHT)
    assert ask(workspace).value == "2"
    assert '{"total": "9"}' in server.requests[1].text
    assert "The total is not on the page." in server.requests[1].text


def test_repairs_are_bounded_and_the_complaint_is_kept(workspace, connect):
    server = connect({"total": "9"})
    assert ask(workspace).complaints == ["The total is not on the page."]
    assert len(server.requests) == 2


def test_replies_that_led_nowhere_are_not_replayed(workspace, connect):
    connect("Sorry.", "Sorry.", RIGHT)
    with pytest.raises(ModelError, match="no usable answer"):
        ask(workspace)
    assert ask(workspace).value == "2"


def test_a_dead_server_is_left_alone_and_tried_again_later(workspace, connect, monkeypatch):
    monkeypatch.setattr("sheaf.llm.gate.LONGEST_REST", 0.5)
    monkeypatch.setattr("sheaf.llm.gate.BRIEF_REST", 0)
    server = connect(Raw(500))
    assert all(isinstance(result, ModelError) for result in ask_many(workspace, 40))
    assert len(server.requests) < 10
    server.script = [RIGHT]
    time.sleep(0.55)
    assert ask(workspace).value == "2"
    assert [answer.value for answer in ask_many(workspace, 5)] == ["2"] * 5


def test_calls_keep_to_the_limits_of_concurrency_and_rate(workspace, connect):
    server = connect(lambda _: time.sleep(0.15) or RIGHT, concurrency=2)
    ask_many(workspace, 5)
    assert server.most_at_once == 2
    connect(RIGHT, rate=600)
    start = time.monotonic()
    ask_many(workspace, 5)
    assert time.monotonic() - start >= 0.4


def test_a_reply_that_stops_early_is_never_taken(workspace, connect):
    connect(Say('{"total": "2"}', cut_off=True))
    with pytest.raises(ModelError) as raised:
        ask(workspace)
    assert raised.value.code == "model.cut_off"


def test_a_server_that_counts_too_few_tokens_has_truncated_the_prompt(workspace, connect):
    connect(Say('{"total": "2"}', input_tokens=512))
    with pytest.raises(ModelError) as raised:
        ask(workspace, question("A long clause. " * 600))
    assert raised.value.code == "model.too_long"


def test_calls_at_once_do_not_overshoot_the_budget_together(workspace, connect):
    connect(RIGHT, concurrency=20, input_price=1000, output_price=2000)
    workspace.models.set_budget(tokens=30)
    results = ask_many(workspace, 20, Account("7"))
    [spent] = workspace.models.spending("7")
    assert 0 < spent.calls == sum(not isinstance(r, BudgetSpentError) for r in results) < 8
    assert spent.cost == pytest.approx(spent.calls * (4 * 1000 + 4 * 2000) / 1e6)


def test_a_past_prompt_is_rebuilt_until_its_document_is_deleted(workspace, connect):
    connect(RIGHT)
    account = Account("1", ["hash"])
    ask(workspace, account=account)
    assert workspace.models.call(account.call_ids[0]).prompt == question()
    workspace.services.models.forget("hash")
    assert "Total: 2" not in str(
        list(workspace.services.database.connection.execute("SELECT * FROM model_calls"))
    )
    assert workspace.models.spending("1")[0].calls == 1
