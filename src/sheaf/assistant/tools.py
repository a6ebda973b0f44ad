"""Which tools are offered to whom."""

from sheaf.assistant.changing import AddColumn, DraftTemplate, DraftWorkflow, StartRun
from sheaf.assistant.looking import (
    Extract,
    ListWorkspace,
    QueryTable,
    ReadDocument,
    RunStatus,
    Search,
)
from sheaf.assistant.tool import Tool

FOR_OTHER_AGENTS: tuple[type[Tool], ...] = (
    ListWorkspace,
    Search,
    ReadDocument,
    Extract,
    QueryTable,
    StartRun,
    RunStatus,
)
FOR_THE_ASSISTANT: tuple[type[Tool], ...] = (
    *FOR_OTHER_AGENTS,
    DraftTemplate,
    AddColumn,
    DraftWorkflow,
)
