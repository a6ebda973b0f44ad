"""Text values that stand inside a sentence, after one of the field's wordings."""

from collections.abc import Iterator

from sheaf.fields.reader import words
from sheaf.fields.reader.candidates import Candidate, Candidates
from sheaf.fields.reader.parts import Part
from sheaf.fields.reader.ties import SENTENCE, Tie, Ties
from sheaf.fields.reader.wanted import Wanted, any_of

MOST_WORDINGS = 60
LONGEST_VALUE = 80
UNJOINED = 0.3  # The doubt where no "is" or 为 shows that the next words are the value.


def mentions(wanted: Wanted, found: Candidates) -> Iterator[Candidate]:
    wording = any_of(tuple(w for w in wanted.meaning.wordings[:MOST_WORDINGS] if len(w) > 1))
    for sheet, spot, part in found.parts():
        if part.end - part.start < 6:
            continue
        text = spot.text
        for match in wording.finditer(text, part.start, part.end):
            joint = words.COPULA.match(text, match.end(), part.end)
            start = joint.end() if joint else match.end()
            stop = words.CLAUSE_END.search(text, start, part.end)
            end = stop.start() if stop else part.end
            value = text[start:end].strip("“”\"'《》 ")
            if not 1 < len(value) <= LONGEST_VALUE or not (joint and joint[0]):
                continue
            start = text.index(value, start)
            opens = match.start() == part.start and not part.label and not value[0].islower()
            doubt = 0.0 if joint[0].strip() or opens else UNJOINED
            ties = Ties((Tie(match[0], "sentence", SENTENCE[0]),))
            inner = Part(match[0], start, start + len(value))
            yield Candidate(
                "text",
                value,
                sheet,
                spot,
                inner,
                start,
                inner.end,
                start,
                doubt=doubt,
                found_ties=ties,
            )
