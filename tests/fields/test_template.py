import json
import re
from pathlib import Path

import pytest

from sheaf.fields.template import Field, Template
from sheaf.fields.template_errors import TemplateError
from sheaf.fields.vocabulary.concepts import vocabulary
from sheaf.records.value import Kind
from tests.fields.reader.pages import built_in

MANUAL = (Path(__file__).parents[2] / "docs" / "templates.md").read_text(encoding="utf-8")
NET = {"name": "net", "type": "number"}


def test_names_types_and_options_are_enough_however_they_are_typed():
    template = Template.of(
        {
            "template_name": "银行回单",
            "fields": [
                {"name": " 金额 ", "type": "Money", "description": "不含手续费"},
                {"name": "级别", "type": "enum", "options": [1, 2]},
                {"name": "备注", "options": None},
            ],
        }
    )
    columns = [(column.name, column.kind, column.options) for column in template.schema().columns]
    assert columns == [
        ("金额", Kind.NUMBER, ()),
        ("级别", Kind.CHOICE, ("1", "2")),
        ("备注", Kind.TEXT, ()),
    ]


@pytest.mark.parametrize(
    ("template", "named"),
    [
        ([], "whole template must be an object"),
        ({}, '"fields" is missing'),
        ({"fields": []}, '"fields" is empty'),
        ({"fields": [{"nmae": "a"}]}, '"nmae" is not a setting'),
        ({"fields": [{"name": "a", "type": "colour"}]}, 'a > "type" must be'),
        ({"fields": [{"name": "a", "type": "enum"}]}, "a is an enum with no choices"),
        ({"fields": [NET, NET]}, "Two fields are named net"),
        ({"fields": [{"name": "a", "pattern": "("}]}, "not a regular expression"),
        ({"fields": [{"name": "a", "concepts": ["selller"]}]}, "selller"),
        ({"fields": [NET], "key": "nett"}, "names nett"),
        ({"fields": [NET | {"derive": "gross - 1"}]}, "names gross"),
        ({"fields": [NET], "checks": [{"check": "sum", "of": "net"}]}, 'needs "equals"'),
        (
            {"fields": [NET, {"name": "a"}], "checks": [{"check": "order", "of": ["net", "a"]}]},
            "with a",
        ),
    ],
)
def test_a_bad_template_says_where_and_what(template, named):
    with pytest.raises(TemplateError, match=re.escape(named)) as raised:
        Template.of(template, "mine.json")
    assert raised.value.message.en.startswith("mine.json: ")
    assert raised.value.message.zh.startswith("mine.json：")


@pytest.mark.parametrize("name", ["invoice", "stock"])
def test_a_built_in_template_survives_saving_and_names_real_concepts(name):
    template = built_in(name)
    assert Template.of(json.loads(template.to_json())).digest == template.digest
    named = {concept for field in template.by_name.values() for concept in field.concepts}
    assert named <= vocabulary().concepts.keys()


def test_the_invoice_schema_has_its_key_links_titles_and_no_helpers():
    schema = built_in("invoice").schema()
    total = next(column for column in schema.columns if column.name == "total_amount")
    assert (total.currency, total.title("zh")) == ("currency", "价税合计")
    assert (schema.key[0], schema.same) == ("invoice_number", ("issue_date", "total_amount"))
    assert schema.links == {"original_invoice_number": "invoice_number"}
    assert "shipping" not in [column.name for column in schema.columns]


def test_the_manual_names_every_setting_and_its_examples_are_valid():
    settings = {*Field.model_fields, *Template.model_fields} - {"name", "fields"}
    assert [name for name in settings if f"`{name}`" not in MANUAL] == []
    examples = re.findall(r"```json\n(.*?)```", MANUAL, re.DOTALL)
    assert len([Template.of(json.loads(example)) for example in examples]) == 2
