"""The `search` node."""

import asyncio

from sheaf.engine.node import Contract, NodeConfig, Result, Step, setting
from sheaf.errors import Message
from sheaf.expressions.template import TextTemplate
from sheaf.nodes.base import WorkspaceNode
from sheaf.nodes.services import Services
from sheaf.records.record import Record
from sheaf.records.schema import Column, Schema
from sheaf.records.value import Kind, Value
from sheaf.search.index import LONGEST_QUERY

MOST_HITS = 50


class SearchConfig(NodeConfig):
    query: str = setting(
        "搜索内容",
        "What to look for, such as {{ seller_name }} penalty.",
        "要查找的内容，例如 {{ seller_name }} 违约金。",
        min_length=1,
    )
    into: str = setting(
        "写入字段",
        "The field that gets the passages, each with its file and page.",
        "保存所得段落（含文件和页码）的字段。",
        "passages",
        min_length=1,
    )
    limit: int = setting("数量", "The most passages.", "最多返回的段落数。", 3, ge=1, le=MOST_HITS)
    this_document: bool = setting(
        "仅本文档",
        "Search the item's own document, and not the whole workspace.",
        "只搜索当前条目的文档，而不是整个工作区。",
        False,
    )


class SearchNode(WorkspaceNode[SearchConfig]):
    """Find the passages that best match a text, and list them in a field."""

    Config = SearchConfig
    rendered = ("query",)
    label = Message("node.search", "Search", "搜索")

    def __init__(self, config: SearchConfig, services: Services) -> None:
        super().__init__(config, services)
        self._query = TextTemplate(config.query)

    def contract(self, upstream: Schema) -> Contract:
        return Contract(
            provides=Schema((Column(self.config.into, Kind.LIST),)),
            references=tuple(self._query.references),
            reusable=False,  # Any document that is added can change its result.
            documents=self.config.this_document,
            concurrency=2,
        )

    async def run(self, record: Record, step: Step) -> Result:
        config, source = self.config, record.source
        query = self._query.render(step.names(record))[:LONGEST_QUERY]
        files, pages = None, None
        if config.this_document and source is not None:
            await self.services.library.read(source, step.compute, step.progress)
            files, pages = {source.file_id}, source.pages
        limit = config.limit if pages is None else MOST_HITS
        results = await asyncio.to_thread(self.services.search.search, query, limit, files)
        hits = [hit for hit in results.hits if pages is None or pages[0] <= hit.page <= pages[1]]
        hits = hits[: config.limit]
        contents = sorted({hit.content for hit in hits})
        await asyncio.to_thread(self.services.search.passages.quote, contents, int(step.run))
        found = [f"{hit.file}, p. {hit.page}: {hit.text}" for hit in hits]
        # By these hashes the step is found and erased when a document that it quotes is deleted.
        trace = {"mode": results.mode, "contents": contents}
        return Result({config.into: Value(found, Kind.LIST)}, trace=trace)


NODE = SearchNode
