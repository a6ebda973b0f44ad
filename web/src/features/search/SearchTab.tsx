import { Search } from "lucide-react";
import { create } from "zustand";
import { call } from "../../api/client";
import { useGet, useSettled } from "../../api/live";
import type { Hit } from "../../api/schema";
import { count, say, t } from "../../i18n";
import { openSettings, openTab } from "../../shell/layout";
import { Button, Empty, Notice, Pending } from "../../ui/controls";
import { attempt } from "../../ui/toasts";
import { openDocument } from "../document/feature";

const SHOWN = 50;

const useTyped = create(() => ({ text: "" }));

export function openSearch(text?: string) {
  if (text) useTyped.setState({ text });
  openTab("search");
}

export async function openHit({ file_id: file, page, lines: [start, stop] }: Hit, query: string) {
  const places = await call("get", "/api/search/places", { query, file, page, start, stop });
  openDocument(file, ...places);
}

export function placeName(place: { file: string; member?: string | null; page: number }) {
  const name = [place.file, place.member].filter(Boolean).join(" / ");
  return t(`${name}, page ${place.page}`, `${name}，第 ${place.page} 页`);
}

export function modeName(mode?: string) {
  if (mode === "keywords") return t("keywords", "关键词");
  return mode === "meaning" ? t("meaning", "语义") : t("keywords and meaning", "关键词和语义");
}

export function SearchTab() {
  const { text } = useTyped();
  const query = useSettled(text.trim(), 150);
  return (
    <div className="scroll grow">
      <div className="page-column stack">
        <input
          type="search"
          className="search-input"
          autoFocus
          aria-label={t("Search the documents", "搜索文档内容")}
          placeholder={t("Words, a number or a question", "输入词语、编号或问题")}
          value={text}
          onChange={(event) => useTyped.setState({ text: event.target.value })}
        />
        {query ? (
          <Hits query={query} />
        ) : (
          <Empty
            icon={Search}
            title={t("Search inside every document", "搜索所有文档的内容")}
            text={t("Nothing leaves this computer.", "内容不会离开这台电脑。")}
          />
        )}
      </div>
    </div>
  );
}

function Hits({ query }: { query: string }) {
  const options = { topics: ["search", "settings"], keep: true };
  const found = useGet("/api/search", { query, limit: SHOWN }, options);
  if (!found.data) return <Pending query={found} />;
  const { hits, mode, notes } = found.data;
  return (
    <>
      <div className="row">
        <span className="grow muted" role="status">
          {count(hits.length, "passage", "个段落")} · {modeName(mode)}
        </span>
        {mode === "keywords" && (
          <Button tone="quiet" onClick={() => openSettings("search")}>
            {t("Search by meaning too…", "同时按语义搜索…")}
          </Button>
        )}
      </div>
      {notes.map((note) => (
        <Notice key={note.code}>{say(note)}</Notice>
      ))}
      {hits.map(({ hit, excerpt }) => (
        <button
          key={hit.passage}
          className="hit"
          onClick={() => attempt(() => openHit(hit, query))}
        >
          <span className="row">
            <strong className="clip">{placeName(hit)}</strong>
            <span className="grow clip muted">{hit.heading}</span>
            {mode === "hybrid" && <span className="badge">{modeName(hit.mode)}</span>}
          </span>
          <span>
            {excerpt.map(({ text, matches }, at) =>
              matches ? <mark key={at}>{text}</mark> : text,
            )}
          </span>
        </button>
      ))}
    </>
  );
}
