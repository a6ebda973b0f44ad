"""One workload on LangGraph or DBOS, every step durable in SQLite. `engine.py` runs this.

python engine_peers.py PEER WORKLOAD SIZE FOLDER
"""

import json
import operator
import sqlite3
import sys
import time
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, TypedDict

AT_ONCE = 16
Row = dict[str, Any]
STEPS: dict[str, Callable[[Row], Row]] = {
    "a": lambda row: row | {"a": f"No. {row['n']}"},
    "b": lambda row: row | {"b": f"{row['a']}!"},
    "c": lambda row: row | {"c": f"{row['b']}?"},
}


class Rows(TypedDict):
    rows: list[Row]
    a: Annotated[list[Row], operator.add]
    b: Annotated[list[Row], operator.add]
    c: Annotated[list[Row], operator.add]


class Last(TypedDict):
    last: int


def _compiled(graph: Any, folder: Path) -> Callable[[Any], Any]:
    from langgraph.checkpoint.sqlite import SqliteSaver

    saver = SqliteSaver(sqlite3.connect(folder / "langgraph.db", check_same_thread=False))
    saver.setup()
    app = graph.compile(checkpointer=saver)
    config = {
        "configurable": {"thread_id": "1"},
        "max_concurrency": AT_ONCE,
        "recursion_limit": 999,
    }
    return lambda state: app.invoke(state, config, durability="sync")


def langgraph_records(folder: Path) -> Callable[[list[Row]], list[Row]]:
    """Flat `Send`, its fastest form: one wave for each node."""
    from langgraph.graph import START, StateGraph
    from langgraph.types import Send

    def stage(name: str) -> Callable[..., Any]:
        return lambda row: {name: [STEPS[name](row)]}

    def fan_out(source: str, name: str) -> Callable[..., Any]:
        return lambda state: [Send(f"set_{name}", row) for row in state[source]]

    graph, before = StateGraph(Rows), START
    for source, name in pairwise(("rows", *STEPS)):
        graph.add_node(f"set_{name}", stage(name))
        graph.add_node(f"join_{name}", lambda state: {})
        graph.add_conditional_edges(before, fan_out(source, name))
        graph.add_edge(f"set_{name}", before := f"join_{name}")
    invoke = _compiled(graph, folder)
    return lambda rows: invoke({"rows": rows})["c"]


def langgraph_chain(folder: Path, size: int) -> Callable[[], int]:
    from langgraph.graph import START, StateGraph

    graph, before = StateGraph(Last), START
    for number in range(size):
        graph.add_node(f"n{number}", lambda state, number=number: {"last": number})
        graph.add_edge(before, before := f"n{number}")
    invoke = _compiled(graph, folder)
    return lambda: invoke({"last": -1})["last"]


def _dbos(folder: Path, define: Callable[[Any], Any]) -> Any:
    from dbos import DBOS

    database = folder / "dbos.db"
    sqlite3.connect(database).execute("PRAGMA journal_mode = WAL").connection.close()
    DBOS(
        config={
            "name": "benchmark",
            "system_database_url": f"sqlite:///{database}",
            "run_admin_server": False,
            "log_level": "ERROR",
        }
    )
    workflow = define(DBOS)
    DBOS.launch()
    return workflow


def dbos_records(folder: Path) -> Callable[[list[Row]], list[Row]]:
    """One workflow for all the rows, which is several times faster than one for each."""

    def define(dbos: Any) -> Any:
        steps = [dbos.step(name=name)(step) for name, step in STEPS.items()]

        def each(rows: list[Row]) -> list[Row]:
            return [steps[2](steps[1](steps[0](row))) for row in rows]

        return dbos.workflow()(each)

    workflow: Callable[[list[Row]], list[Row]] = _dbos(folder, define)
    return workflow


def dbos_chain(folder: Path, size: int) -> Callable[[], int]:
    def define(dbos: Any) -> Any:
        step = dbos.step(name="set")(lambda number: {"last": number})

        def chain() -> Any:
            return [step(number) for number in range(size)][-1]["last"]

        return dbos.workflow()(chain)

    workflow: Callable[[], int] = _dbos(folder, define)
    return workflow


def main(peer: str, workload: str, size: int, folder: Path) -> None:
    if workload == "chain":
        chain = {"langgraph": langgraph_chain, "dbos": dbos_chain}[peer](folder, size)
        started = time.perf_counter()
        assert chain() == size - 1
        print(time.perf_counter() - started)
    else:
        lines = (folder / "in.jsonl").read_text(encoding="utf-8").splitlines()
        run = {"langgraph": langgraph_records, "dbos": dbos_records}[peer](folder)
        rows = run([json.loads(line) for line in lines])
        text = "".join(f"{json.dumps({'fields': row})}\n" for row in rows)
        (folder / "out.jsonl").write_text(text, encoding="utf-8")
    if peer == "dbos":
        sys.modules["dbos"].DBOS.destroy()


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], int(sys.argv[3]), Path(sys.argv[4]))
