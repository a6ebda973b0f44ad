"""A model's guesses at the labels that a template's fields go by. No document is sent."""

from collections.abc import Sequence
from typing import Any

from sheaf.agents.agent import Desk
from sheaf.agents.claims import described
from sheaf.fields.pagetext import letters
from sheaf.fields.template import Field, Template
from sheaf.llm.cascade import Cascade, Reading
from sheaf.llm.ledger import Account
from sheaf.llm.loose_json import UnreadableError
from sheaf.llm.prompt import Prompt, Turn, object_of

FIELDS_A_CALL = 20
MOST_WORDINGS = 12
LONGEST_WORDING = 40

SYSTEM = (
    f"For each field, list up to {MOST_WORDINGS} labels that printed documents put beside its"
    " value, in Chinese and in English, with common abbreviations. Leave out any that could"
    ' mean another field. Reply in JSON: {"FIELD": ["label", …]}.'
)


def unworded(template: Template, desk: Desk) -> list[str]:
    """Fields that have only a description, and for which no model has been asked."""
    query = "SELECT field FROM worded_fields WHERE template = ?"
    done = set()
    if is_saved(template, desk):
        done = {name for (name,) in desk.database.connection.execute(query, (template.name,))}
    return [name for name, field in template.by_name.items() if is_bare(field) and name not in done]


def is_saved(template: Template, desk: Desk) -> bool:
    saved = template.name in desk.templates.saved_names()
    return saved and desk.templates.get(template.name).digest == template.digest


async def with_wordings(
    template: Template, names: Sequence[str], cascade: Cascade, account: Account
) -> Template:
    proposed: dict[str, list[str]] = {}
    for start in range(0, len(names), FIELDS_A_CALL):
        fields = {name: template.by_name[name] for name in names[start : start + FIELDS_A_CALL]}
        lines = [described(f.model_copy(update={"name": name})) for name, f in fields.items()]
        prompt = Prompt(
            SYSTEM,
            (Turn("user", "\n".join([f"{template.name}. {template.desc}".strip(), *lines])),),
            object_of({name: {"type": "array", "items": {"type": "string"}} for name in fields}),
        )
        proposed |= (await cascade.ask(prompt, _read, account)).value
    return _labelled(template, proposed)


def keep(before: Template, after: Template, names: Sequence[str], desk: Desk) -> None:
    """Save the labels into the workspace's template, unless a person has changed it meanwhile."""
    with desk.database.write("templates") as connection:
        if is_saved(before, desk):
            desk.templates.save(after)
            rows = [(before.name, name) for name in names]
            connection.executemany("REPLACE INTO worded_fields VALUES (?, ?)", rows)


def is_bare(field: Field) -> bool:
    known = field.labels or field.concepts or field.prose or field.derive or field.exact
    return bool(field.desc) and not known


def _read(said: dict[str, Any]) -> Reading[dict[str, list[str]]]:
    if not all(isinstance(labels, list | None) for labels in said.values()):
        raise UnreadableError("Each field must have a list of labels.")
    return {
        name: [label.strip(" :：") for label in labels or () if isinstance(label, str)]
        for name, labels in said.items()
    }, ()


def _labelled(template: Template, proposed: dict[str, list[str]]) -> Template:
    """A label that two fields claim tells them apart no better than none."""
    owners: dict[str, set[str]] = {}
    for name, field in template.by_name.items():
        for label in (field.name, *field.labels, *proposed.get(name, ())):
            owners.setdefault(letters(label), set()).add(name)
    data = template.model_dump(by_alias=True, exclude_defaults=True)
    entries = [*data["fields"], *data.get("items", ())]
    for name, entry in zip(template.by_name, entries, strict=True):
        labels = [
            label
            for label in proposed.get(name, ())
            if len(letters(label)) > 1 and len(label) <= LONGEST_WORDING
            if owners[letters(label)] == {name}
        ]
        if labels:
            entry["labels"] = list(
                dict.fromkeys([*entry.get("labels", ()), *labels[:MOST_WORDINGS]])
            )
    return Template.of(data)
