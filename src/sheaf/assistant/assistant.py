"""`Assistant`: questions about a workspace, and the changes that a person accepts."""

import os

from sheaf.agents.memory import Conversation
from sheaf.assistant.answering import Answering, Show, Subject
from sheaf.assistant.answers import Answers, Exchange, Proposal
from sheaf.assistant.tool import Change, Reach, call_of
from sheaf.assistant.tools import FOR_THE_ASSISTANT
from sheaf.errors import SheafError
from sheaf.search.index import LONGEST_QUERY
from sheaf.workspace.waiting import wait_for
from sheaf.workspace.workspace import Workspace

PREFIX = "chat:"  # Of its conversations' names, among those of `memory` nodes.
HISTORY_TOKENS = 3000
WORKSPACE = Subject()


class Assistant:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._memory = workspace.services.memory
        self._answers = Answers(workspace.services)

    def ask(
        self,
        question: str,
        subject: Subject = WORKSPACE,
        conversation: str | None = None,
        show: Show = lambda _: None,
    ) -> Exchange:
        """It starts a conversation unless one is named. It never changes the workspace's data."""
        return wait_for(self.answer(question, subject, conversation, show))

    async def answer(
        self, question: str, subject: Subject, conversation: str | None, show: Show
    ) -> Exchange:
        question = question.encode(errors="replace").decode().strip()
        if not 0 < len(question) <= LONGEST_QUERY:
            raise SheafError(
                "assistant.bad_question",
                f"A question needs between 1 and {LONGEST_QUERY:,} characters. Add a longer text to"
                " the workspace and ask about it.",
                f"问题长度须在 1 到 {LONGEST_QUERY:,} 个字符之间。更长的文字请先加入工作区再提问。",
            )
        name = conversation or f"{PREFIX}{os.urandom(4).hex()}"
        history = self._memory.window(name, tokens=HISTORY_TOKENS).turns
        while history and history[0].role != "user":
            history = history[1:]
        answering = Answering(self._workspace, name, question, show)
        contents = answering.reach.sources.contents
        contents |= self._answers.contents(name)
        services = self._workspace.services
        try:
            await answering.answer(subject, history)
            return self._answers.add(answering.exchange, contents)
        finally:
            for content in list(contents):
                if not services.search.passages.is_filed(content):  # Deleted during the answer.
                    services.memory.forget(content)
                    services.models.forget(content)

    def conversations(self) -> list[Conversation]:
        """The latest first."""
        return [each for each in self._memory.conversations() if each.name.startswith(PREFIX)]

    def exchanges(self, conversation: str) -> list[Exchange]:
        return self._answers.of(conversation)

    def delete(self, conversation: str) -> None:
        self._memory.delete(conversation)

    def proposal(self, number: int) -> Proposal:
        return self._answers.proposal(number)

    def apply(self, number: int, *, wait: bool = False) -> Proposal:
        """Make a proposed change. Twice is the same as once. `wait` is for a run it starts."""
        proposal, answers = self.proposal(number), self._answers
        if proposal.state in ("proposed", "undone") and answers.move(
            number, proposal.state, "working"
        ):
            try:
                receipt = _change(proposal).run(Reach(self._workspace))
            except BaseException:
                answers.move(number, "working", proposal.state)
                raise
            answers.move(number, "working", "applied", receipt)
            if wait and "run_id" in receipt:
                self._workspace.runs.get(receipt["run_id"]).wait()
        return self.proposal(number)

    def undo(self, number: int) -> Proposal:
        proposal, answers = self.proposal(number), self._answers
        if answers.move(number, "applied", "working"):
            try:
                _change(proposal).undo(Reach(self._workspace), answers.receipt(number))
            except BaseException:
                answers.move(number, "working", "applied")
                raise
            answers.move(number, "working", "undone")
        return self.proposal(number)


def _change(proposal: Proposal) -> Change:
    change = call_of(FOR_THE_ASSISTANT, proposal.tool, proposal.arguments)
    assert isinstance(change, Change)
    return change
