"""Put one narrow question about a document to a model."""

import asyncio
import hashlib
from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel, ValidationError

from sheaf.agents.agent import Agent, Task
from sheaf.agents.passages import DATA_ONLY, MOST_TOKENS, Passages, fenced
from sheaf.agents.verdicts import Answer, Verdict
from sheaf.errors import Message
from sheaf.fields.pagetext import letters
from sheaf.llm.cascade import SHORTEST_WINDOW, Reading
from sheaf.llm.faults import ModelError, fault
from sheaf.llm.loose_json import UnreadableError
from sheaf.llm.prompt import Prompt, Turn, object_of

FIRST_TOKENS = 800  # The likeliest passages are asked about first, and usually settle it.
REACH = 2
MOST_PARTS = 12  # Of the rest. A document that has more cannot be shown to lack something.
MARKS = 3  # At the start, middle and end of a long passage: servers cut any of the three.
MAX_REASON_CHARACTERS = 300

SYSTEM = (
    'Answer one question about a document. Reply in JSON: {"quote": "the words that decide it,'
    ' copied exactly, or null", "reason": "one sentence", "verdict": "yes", "no" or "unknown"}.'
    f' A yes needs a quote. If the text does not speak of it, say "no" with null. {DATA_ONLY}'
)
ASK_FOR_MARKS = ' Also give "marks": the number in every [mark N].'
_TEXT = {"type": "string"}
_SCHEMA: dict[str, Any] = {
    "quote": {"type": ["string", "null"]},
    "reason": _TEXT,
    "verdict": {"type": "string", "enum": ["yes", "no", "unknown"]},
}
_ANSWERS: dict[str, Answer] = {
    **dict.fromkeys(("yes", "true", "是"), "yes"),
    **dict.fromkeys(("no", "false", "否"), "no"),
    **dict.fromkeys(("unknown", "none", "未知"), "unknown"),
}
UNQUOTED = Message(
    "judge.unquoted", "the model's quote is not in the document", "模型给出的引文不在文档中"
)
TOO_LONG = Message(
    "judge.too_long",
    "not in the likeliest passages, and the document is too long to rule it out",
    "最相关的段落中没有，且文档过长，无法排除",
)


class _Said(BaseModel):
    verdict: str | bool | None
    reason: str | None = None
    quote: str | None = None
    marks: Any = None


class Questioner:
    def __init__(self, agent: Agent, task: Task, passages: Passages) -> None:
        self._agent = agent
        self._task = task
        self._passages = passages
        self._tokens = min(MOST_TOKENS, agent.cascade.window // 3)

    async def ask(self, question: str) -> Verdict:
        """A verdict with a quote ends the search. Absence counts only once all has been read."""
        passages = self._passages
        everything = range(len(passages.rows))
        scores = await asyncio.to_thread(passages.relevance, question)
        parts = passages.in_parts(everything, self._tokens)
        complete = len(parts) <= MOST_PARTS
        if len(parts) > 1:
            parts.sort(key=lambda part: -max(scores[index] for index in part))
            likeliest = sorted(passages.best(scores, min(FIRST_TOKENS, self._tokens), REACH))
            parts = [likeliest, *parts[: MOST_PARTS if complete else 1]]
        verdict = await self._among(question, [part for part in parts if part])
        if verdict.answer == "no" and verdict.evidence is None and not complete:
            return Verdict("unknown", TOO_LONG)
        return verdict

    async def _among(self, question: str, parts: Sequence[Sequence[int]]) -> Verdict:
        verdicts = [Verdict("unknown", UNQUOTED)] if not parts else []
        for part in parts:
            verdicts.append(verdict := await self._in(question, part))
            if verdict.answer != "unknown" and verdict.evidence is not None:
                return verdict
        return next((each for each in verdicts if each.answer == "unknown"), verdicts[0])

    async def _in(self, question: str, rows: Sequence[int]) -> Verdict:
        passages = self._passages
        text = passages.text(rows)
        text, marks = _marked(text) if passages.size(rows) > SHORTEST_WINDOW else (text, [])
        language = " Give the reason in Chinese." if self._agent.language == "zh" else ""
        system = SYSTEM + (ASK_FOR_MARKS if marks else "") + language
        prompt = Prompt(
            f"{system}\n{self._agent.instructions(self._task)}".strip(),
            (Turn("user", f"{fenced(text)}\nQuestion: {question}"),),
            object_of(_SCHEMA | ({"marks": {"type": "array", "items": _TEXT}} if marks else {})),
        )
        try:
            answer = await self._agent.cascade.ask(
                prompt, lambda said: self._read(said, rows, marks), self._task.account
            )
            if answer.value is None:
                raise fault("too_long", answer.model)
        except ModelError as error:
            if error.cause != "too_long" or not marks or len(rows) == 1:
                raise
            half = len(rows) // 2
            return await self._among(question, [rows[:half], rows[half:]])
        self._task.answered_by(answer.model, answer.complaints)
        return answer.value

    def _read(
        self, data: dict[str, Any], rows: Sequence[int], marks: Sequence[str]
    ) -> Reading[Verdict | None]:
        """None if the model found nothing, but cannot show that it was given all of the text."""
        try:
            said = _Said.model_validate(data)
            answer = _ANSWERS[letters(str(said.verdict))]
        except (ValidationError, KeyError):
            raise UnreadableError(
                '"verdict" must be yes, no or unknown, and the rest text.'
            ) from None
        words = " ".join((said.reason or "").split())[:MAX_REASON_CHARACTERS]
        reason, quote = Message("judge.model", words), said.quote or ""
        if place := self._passages.quoted(rows, quote):
            return Verdict(answer, reason, place.text.evidence(place.start, place.end, "model")), ()
        if answer == "yes" or letters(quote) not in ("", "null", "none", "na"):
            complaint = "The quote is not in the document. Copy its words exactly."
            return Verdict("unknown", UNQUOTED), [complaint]
        saw_all = all(mark in str(said.marks) for mark in marks)
        return Verdict(answer, reason) if saw_all else None, ()


def _marked(text: str) -> tuple[str, list[str]]:
    digest = hashlib.sha256(text.encode()).digest()
    marks = [str(1000 + int.from_bytes(digest[n * 2 : n * 2 + 2]) % 9000) for n in range(MARKS)]
    lines = text.split("\n")
    size = len(lines)
    for n in reversed(range(MARKS)):
        lines.insert(size * n // (MARKS - 1), f"[mark {marks[n]}]")
    return "\n".join(lines), marks
