"""Read the fields whose templates give rules for running text."""

from collections.abc import Mapping
from datetime import date

from sheaf.documents.model import Document
from sheaf.fields.prose import doubts
from sheaf.fields.prose.answers import Answer, Reading
from sheaf.fields.prose.choose import LIKELY, choose
from sheaf.fields.prose.entries import favour_one_sentence, favour_partners
from sheaf.fields.prose.flow import Flow
from sheaf.fields.prose.hits import Finder, Hit
from sheaf.fields.prose.spec import Prose, Sections
from sheaf.records.record import Fields
from sheaf.records.value import Kind, Value

LABELLED = 0.75  # The score of a value that stands by its label and is in no doubt there.


def read_prose(
    document: Document,
    wanted: Mapping[str, tuple[Kind, Prose]],
    sections: Sections,
    *,
    today: date,
    labelled: Fields,
    known: Fields,
) -> Fields:
    """`labelled` is what stands beside labels, one more answer; `known` values are kept."""
    flow = Flow(document)
    if not flow.text.strip():
        return {
            n: known.get(n, Value(None, k, flag=doubts.NO_TEXT)) for n, (k, _) in wanted.items()
        }
    finder = Finder(flow, sections)
    values = labelled | known
    hits: dict[str, list[Hit]] = {}
    for name in sorted(wanted, key=lambda name: bool(wanted[name][1].needs)):
        kind, prose = wanted[name]
        only = None
        if prose.beside:
            only = _stating(flow, hits.get(prose.beside, []), values.get(prose.beside))
        hits[name] = finder.hits(prose, only)
        if name in known:
            continue
        if prose.together:
            favour_one_sentence(finder, hits[name])
        if prose.goes_with in hits:
            others = [hit for hit in hits[prose.goes_with] if hit.score >= LIKELY]
            favour_partners(finder, hits[name], others, values[prose.goes_with].data)
        reading = Reading(flow, kind, prose, today, values.get(prose.counted_from or ""))
        answers = _with_labelled(reading.answers(hits[name]), labelled.get(name))
        values[name] = choose(answers, kind, prose)
    return {name: values[name] for name in wanted}


def _stating(flow: Flow, hits: list[Hit], value: Value | None) -> list[tuple[int, int]]:
    typed = value.typed if value else None
    same = (hit.filler for hit in hits if typed is not None and hit.filler.content == typed)
    return sorted({flow.sentence_at(filler.start, filler.end) for filler in same})


def _with_labelled(answers: list[Answer], value: Value | None) -> list[Answer]:
    if value is None or not isinstance(value.data, str):
        return answers
    score = LIKELY if value.flag else LABELLED
    if any(answer.data == value.data and answer.score >= score for answer in answers):
        return answers
    others = [answer for answer in answers if answer.data != value.data]
    ranked = [*others, Answer(value.data, score, 0, value.evidence, value.flag)]
    return sorted(ranked, key=lambda answer: -answer.score)
