"""The judge: a verdict on each criterion, and a rule that adds them up."""

import asyncio
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any, NamedTuple

from msgspec import to_builtins
from msgspec.structs import replace

from sheaf.agents.agent import Agent, Desk, Task
from sheaf.agents.sides import Sides
from sheaf.agents.spec import AgentSpec, Criterion, titled
from sheaf.agents.verdicts import NO_DOCUMENT, Answer, Verdict, found_in
from sheaf.documents.model import Document
from sheaf.engine.node import Contract, Result
from sheaf.errors import Language, Message, SheafError
from sheaf.expressions.operations import text as as_text
from sheaf.expressions.rule import Rule
from sheaf.fields.spellings import respelled
from sheaf.llm.faults import ModelError
from sheaf.records.record import Fields
from sheaf.records.schema import Column, Schema
from sheaf.records.value import Evidence, Kind, Value

DEFAULT_FIELD = "score"
FULL_SCORE = 100
MOST_EACH = 100
SHOWN_CHARACTERS = 130  # Of a value or a clause, in a reason.
ANSWERS = ("yes", "no", "unknown")
SIGNS = {"yes": "✓", "no": "✗", "unknown": "?"}

NEEDS_A_MODEL = Message("judge.no_model", "it needs a model", "需要连接模型")


class Judged(NamedTuple):
    criterion: Criterion
    title: str
    verdict: Verdict


class Judge(Agent):
    def __init__(self, spec: AgentSpec, desk: Desk) -> None:
        super().__init__(spec, desk)
        if not spec.criteria:
            raise SheafError(
                "agent.no_criteria",
                'A judge needs criteria, such as [{"rule": "work_years >= 3"}].',
                '判断智能体需要判断标准，例如 [{"rule": "work_years >= 3"}]。',
            )
        texts = (text for c in spec.criteria for text in (c.rule, c.when, c.each) if text)
        self._rules = {text: Rule(text) for text in texts}
        self._score = spec.into or DEFAULT_FIELD
        prefix = "" if self._score == DEFAULT_FIELD else f"{self._score}_"
        self._reasons, self._decision = f"{prefix}reasons", f"{prefix}decision"
        self._decides = spec.pass_score is not None or any(c.required for c in spec.criteria)

    def promise(self, upstream: Schema) -> Contract:
        criteria = self.spec.criteria
        columns = [self.column(DEFAULT_FIELD, Kind.NUMBER, {"en": "Score", "zh": "得分"})]
        if self._decides:
            titles: dict[Language, str] = {"en": "Meets the criteria", "zh": "是否符合"}
            columns.append(Column(self._decision, Kind.CHOICE, titles, ANSWERS))
        columns.append(Column(self._reasons, Kind.TEXT, {"en": "Reasons", "zh": "理由"}))
        columns += [
            Column(c.name, Kind.CHOICE, titled(c.title), ANSWERS) for c in criteria if c.name
        ]
        texts = [text for c in criteria for text in (c.title, c.question or "", *c.find)]
        used = self.references([self.spec.side, *texts])
        used += [name for rule in self._rules.values() for name in rule.references]
        numbers = {name for rule in self._rules.values() for name in rule.numbers}
        unanswerable = not self.cascade and any(c.question and not c.find for c in criteria)
        return Contract(
            numbers=tuple(numbers - {"item"}),
            provides=Schema(tuple(columns)),
            reads=self.language,
            references=tuple(n for n in used if n != "item" or not any(c.each for c in criteria)),
            warnings=(_NO_MODEL,) if unanswerable else (),
        )

    async def work(self, task: Task) -> Result:
        names = task.step.names(task.record)
        judged = []
        for criterion in self.spec.criteria:
            if criterion.when is None or self._rules[criterion.when].test(names):
                for more in self._each(criterion, names):
                    verdict = await self._decide(task, criterion, more)
                    wording = criterion.title or criterion.question or " / ".join(criterion.find)
                    title = self.fill(wording, task, **more) or criterion.name or criterion.rule
                    judged.append(Judged(criterion, title or "", verdict))
        task.output["verdicts"] = [
            {
                "criterion": title,
                "verdict": verdict.answer,
                "reason": verdict.reason.text(self.language),
                "quote": verdict.evidence.text if verdict.evidence else None,
                "evidence": to_builtins(verdict.evidence),
            }
            for _, title, verdict in judged
        ]
        return Result(self._added_up(judged))

    def _each(self, criterion: Criterion, names: Mapping[str, Any]) -> list[dict[str, Any]]:
        if criterion.each is None:
            return [{}]
        entries = self._rules[criterion.each].evaluate(names) or []
        entries = entries if isinstance(entries, list) else [entries]
        if len(entries) > MOST_EACH:
            raise SheafError(
                "judge.too_many",
                f"{criterion.each} has more than {MOST_EACH} entries to judge. Shorten it.",
                f"{criterion.each} 需要判断的项超过 {MOST_EACH} 个。请精简。",
            )
        return [{"item": entry} for entry in entries]

    async def _decide(self, task: Task, criterion: Criterion, more: dict[str, Any]) -> Verdict:
        if criterion.rule is not None:
            verdict = self._by_rule(task, self._rules[criterion.rule], more)
        elif criterion.question is not None and self.cascade:
            verdict = await self._by_model(task, self.fill(criterion.question, task, **more))
        elif criterion.find:
            words = [self.fill(word, task, **more) for word in criterion.find]
            verdict = await asyncio.to_thread(found_in, await self.document(task), words)
        else:
            verdict = Verdict("unknown", NEEDS_A_MODEL)
        if criterion.against_us and verdict.answer == "yes":
            return await self._for_our_side(task, verdict)
        return verdict

    async def _for_our_side(self, task: Task, verdict: Verdict) -> Verdict:
        side = self.fill(self.spec.side, task)
        document = await self.document(task) if side and verdict.evidence else None
        if document is None or verdict.evidence is None:
            return verdict
        sides, (en, zh) = Sides(document, side), (verdict.reason.en, verdict.reason.text("zh"))
        if not sides.known:
            en, zh = f"{en} (which party is {side}?)", f"{zh}（未能确定“{side}”是哪一方）"
            return replace(verdict, reason=Message("judge.no_such_side", en, zh))
        clauses = (verdict.evidence, *verdict.others)
        if all(sides.favours_us(clause.text) for clause in clauses):
            reason = Message("judge.in_our_favour", f"in our favour: {en}", f"对我方有利：{zh}")
            return replace(verdict, answer="no", reason=reason)
        return verdict

    def _by_rule(self, task: Task, rule: Rule, more: dict[str, Any]) -> Verdict:
        names = task.step.names(task.record)
        holds = rule.test({name: more.get(name, names.get(name)) for name in rule.references})
        used = {n: task.record.fields[n] for n in rule.references if n in task.record.fields}
        columns = {column.name: column for column in task.step.schema.columns}

        def facts(language: Language) -> str:
            titles = [columns.get(name, Column(name)).title(language) for name in used]
            shown = [_shown(value, language) for value in used.values()]
            return "; ".join(
                shown if len(used) == 1 else map(" ".join, zip(titles, shown, strict=True))
            )

        return Verdict(
            "unknown" if holds is None else "yes" if holds else "no",
            Message("judge.rule", facts("en"), facts("zh")),
            next((value.evidence for value in used.values() if value.evidence), None),
            next((value.flag for value in used.values() if value.flag), None),
            tuple(a.evidence for v in used.values() for a in v.alternatives if a.evidence),
        )

    async def _by_model(self, task: Task, question: str) -> Verdict:
        from sheaf.agents.passages import Passages
        from sheaf.agents.questions import Questioner

        document = await self.document(task) or _as_document(task)
        if not document.pages:
            return Verdict("unknown", NO_DOCUMENT)
        try:
            passages = await asyncio.to_thread(Passages, document)
            verdict = await Questioner(self, task, passages).ask(
                task.within_limit("question", question)
            )
        except ModelError as error:
            self.give_up(task, error)
            return Verdict("unknown", error.message, doubt=error.message)
        if task.record.source is None and verdict.evidence is not None:
            verdict = replace(verdict, evidence=Evidence(verdict.evidence.text, "model"))
        return replace(verdict, doubt=next(iter(task.notes), None))

    def _added_up(self, judged: Sequence[Judged]) -> Fields:
        weighted = any(each.criterion.points is not None for each in judged)
        share = Decimal(FULL_SCORE) / max(len(judged), 1)
        points = [Decimal(str(j.criterion.points or 0)) if weighted else share for j in judged]
        answers = [each.verdict.answer for each in judged]
        score = sum((p for p, a in zip(points, answers, strict=True) if a == "yes"), Decimal(0))
        open_ = [p for p, a in zip(points, answers, strict=True) if a == "unknown"]
        flag = _doubt([j.title for j in judged if j.verdict.answer == "unknown" or j.verdict.doubt])
        reasons = "\n".join(self._line(each) for each in judged)
        evidence = Evidence(reasons, "derived")
        total = None if judged and len(open_) == len(judged) else f"{round(score, 2).normalize():f}"
        fields = {self._score: Value(total, Kind.NUMBER, evidence, flag)}
        if self._decides:
            decision = self._decided(judged, round(score, 2), open_)
            fields[self._decision] = Value(decision, Kind.CHOICE, evidence)
        fields[self._reasons] = Value(reasons, Kind.TEXT)
        fields |= {c.name: Value(None, Kind.CHOICE) for c in self.spec.criteria if c.name}
        return fields | {
            criterion.name: Value(verdict.answer, Kind.CHOICE, verdict.evidence)
            for criterion, _, verdict in judged
            if criterion.name
        }

    def _decided(self, judged: Sequence[Judged], score: Decimal, open_: list[Decimal]) -> Answer:
        """Unknown only if the criteria that are still open could turn it."""
        required = {each.verdict.answer for each in judged if each.criterion.required}
        least, most = score + sum(p for p in open_ if p < 0), score + sum(p for p in open_ if p > 0)
        mark = None if self.spec.pass_score is None else Decimal(str(self.spec.pass_score))
        if "no" in required or (mark is not None and round(most, 2) < mark):
            return "no"
        return "unknown" if "unknown" in required or (mark is not None and least < mark) else "yes"

    def _line(self, judged: Judged) -> str:
        reason = judged.verdict.reason.text(self.language)
        colon = "：" if self.language == "zh" else ": "
        line = f"{SIGNS[judged.verdict.answer]} {judged.title}{colon + reason if reason else ''}"
        return " ".join(line.split())


def _as_document(task: Task) -> Document:
    """A row with no file is asked about its own fields."""
    from sheaf.documents.read import read_document

    lines = (
        f"{name}: {task.within_limit(name, as_text(value.data))}"
        for name, value in task.record.fields.items()
        if value.data is not None
    )
    text = "\n\n".join(lines)
    return read_document(text.encode(), "row.txt") if text else Document("text", ())


def _shown(value: Value, language: Language) -> str:
    if value.data is None:
        return "未写明" if language == "zh" else "not stated"
    if value.kind is Kind.YESNO and value.evidence is not None:
        return f"“{_short(respelled(value.evidence.text, 'text'))}”"
    if value.kind is Kind.YESNO and value.data == "no" and not value.edited:
        return "未找到相关条款" if language == "zh" else "no clause on it was found"
    return _short(as_text(value.data))


def _short(text: str) -> str:
    return text if len(text) <= SHOWN_CHARACTERS else f"{text[:SHOWN_CHARACTERS]}…"


def _doubt(titles: Sequence[str]) -> Message | None:
    if not titles:
        return None
    return Message(
        "judge.unsure",
        f"These are undecided or rest on a doubtful value: {'; '.join(titles)}. Check them.",
        f"以下标准无法判断，或依据的值存疑：{'；'.join(titles)}。请核对。",
    )


_NO_MODEL = Message(
    "judge.no_model",
    "No model is connected, so its questions will be unknown. Add a model, or words to find.",
    "尚未连接模型，问题类标准的结论将为“未知”。请添加模型，或填写要查找的词语。",
)
