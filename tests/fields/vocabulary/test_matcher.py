import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sheaf.fields.vocabulary.concepts import data_lines, vocabulary
from sheaf.fields.vocabulary.matcher import find_labels, is_label, meaning_of, option_wordings
from sheaf.fields.vocabulary.terms import lexicon


def test_the_data_names_only_concepts_and_terms_that_exist():
    concepts = vocabulary().concepts
    named = {m[1:] for concept in concepts.values() for m in concept.misses if m[0] == "@"}
    named |= {wider for concept in concepts.values() for wider in concept.broader}
    assert named <= concepts.keys()
    defined = {line.split(" = ")[0].split(":")[0] for line in data_lines("terms.txt")}
    assert lexicon().rivals.keys() | lexicon().kin.keys() <= defined


@pytest.mark.parametrize(
    ("name", "desc", "right", "wrong"),
    [
        ("金额", "转账金额，不含手续费", "交易金额（元）", "手续费"),
        ("付款方", "", "付款人 户名", "收款人 户名"),
        ("delivery_date", "when the goods must arrive", "Please deliver by", "Order Date"),
        ("total_amount", "", "TOTAL (incl. GST 6%)", "Total (excl. VAT)"),
        ("invoice_number", "", "發票號碼 Invoice No.", "Invoice Date"),
        ("invoice_number", "", "RECHNUNGSNUMMER", "Kundennummer"),
        ("Sample return date", "", "样品归还日期", "样品编号"),
        ("Tenant", "", "承租人", "Lessor"),
        ("due_date", "", "PaymentDueDate", "Date paid"),
        ("delivery_date", "", "Dellvery Date", "Delivery No."),
    ],
)
def test_other_words_for_a_field_beat_its_look_alike(name, desc, right, wrong):
    meaning = meaning_of(name, desc)
    assert meaning.score(right) >= 0.6
    assert meaning.score(wrong) <= 0.35


def test_a_templates_own_labels_overrule_the_vocabulary():
    meaning = meaning_of("total", concepts=["total_amount"], labels=["Subtotal"], avoid=["Sum"])
    assert (meaning.score("Subtotal:"), meaning.score("Sum")) == (1, -1)


def test_another_signal_counts_only_where_words_say_nothing():
    meaning = meaning_of("due_date", signal=lambda name, label: 1.0)
    assert meaning.score("cough up") > 0.5 > 0 > meaning.score("Invoice date")


def test_labels_are_found_in_a_line_with_no_colons():
    line = "Due Date 3 May 发票号码123"
    assert [line[a:b] for a, b in find_labels(line)] == ["Due Date", "发票号码"]
    assert is_label("开票日期：") and not is_label("Harbor Wren")


def test_an_option_has_other_wordings():
    assert "电汇" in option_wordings("Bank transfer")


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.text(max_size=20), st.text(max_size=30))
def test_any_name_and_label_give_a_score_in_range(name, label):
    assert -1 <= meaning_of(name, label).score(label) <= 1
    assert all(0 <= start < end <= len(label) for start, end in find_labels(label))
