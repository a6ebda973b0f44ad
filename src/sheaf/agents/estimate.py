"""What a run would spend, found by building its prompts for a sample and sending none."""

import asyncio
from collections.abc import Callable, Sequence

from msgspec import Struct

from sheaf.agents.agent import Agent
from sheaf.agents.alone import after
from sheaf.engine.node import Step
from sheaf.errors import SheafError
from sheaf.llm.cascade import Rehearsal
from sheaf.records.record import Record, Status
from sheaf.records.schema import Schema

SAMPLE = 20  # Documents. They are really read, which the run then need not do again.


class Estimate(Struct, frozen=True):
    documents: int
    sampled: int
    calls: int
    tokens: int
    cost: float
    priced: bool  # False if a model has no price, so that `cost` leaves it out.


async def estimate(
    agents: Sequence[Agent], records: Sequence[Record], step: Callable[[Schema], Step]
) -> Estimate:
    """As if every document reached every agent, and each first answer were accepted."""
    rehearsals = [Rehearsal.of(agent.cascade) for agent in agents]
    schemas = [Schema()]
    for agent, rehearsal in zip(agents, rehearsals, strict=True):
        agent.cascade = rehearsal
        schemas.append(schemas[-1] | agent.contract(schemas[-1]).provides)

    async def follow(record: Record, at: int) -> None:
        if at < len(agents) and record.verdict not in (Status.SKIPPED, Status.FAILED):
            try:
                result = await agents[at].run(record, step(schemas[at]))
            except SheafError:  # In the run it will fail here too, and cost no more.
                return
            for each in after(record, result):
                await follow(each, at + 1)

    size = min(SAMPLE, len(records)) if any(rehearsals) else 0
    await asyncio.gather(*(follow(records[n * len(records) // size], 0) for n in range(size)))
    scale = len(records) / (size or 1)
    calls = [call for rehearsal in rehearsals for call in rehearsal.calls]
    return Estimate(
        documents=len(records),
        sampled=size,
        calls=round(len(calls) * scale),
        tokens=round(sum(tokens for tokens, _ in calls) * scale),
        cost=round(sum(cost for _, cost in calls) * scale, 4),
        priced=all(r.specs[0].input_price is not None for r in rehearsals if r.calls),
    )
