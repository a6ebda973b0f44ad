import { ArrowUp, LoaderCircle, MessageSquare, Plus, Square, Trash2 } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { call } from "../../api/client";
import { useGet } from "../../api/live";
import type { Subject } from "../../api/schema";
import { count, say, t } from "../../i18n";
import { useSelection } from "../../shell/selection";
import { Button, composing, Empty, Select } from "../../ui/controls";
import { attempt } from "../../ui/toasts";
import { Answer, Sayings } from "./Answer";
import { askAssistant, useChat } from "./asking";

const FOLLOWING = { topics: ["conversations"] };

export function Chat() {
  const { conversation, arriving } = useChat();
  const stored = useGet(
    "/api/assistant/conversations/{name}",
    { name: conversation ?? "" },
    { ...FOLLOWING, enabled: !!conversation },
  );
  const exchanges = stored.data ?? [];
  const log = useRef<HTMLDivElement>(null);
  useEffect(() => {
    log.current?.scrollTo({ top: log.current.scrollHeight });
  }, [exchanges.length, arriving]);
  return (
    <div className="chat">
      <Conversations />
      <div
        ref={log}
        className="chat-log"
        role="log"
        tabIndex={0}
        aria-label={t("Conversation", "对话")}
        aria-busy={!!arriving}
      >
        {!conversation && !arriving && (
          <Empty
            icon={MessageSquare}
            title={t("Ask about your documents", "就文档内容提问")}
            text={t(
              "Answers cite their source. Nothing is changed without your click.",
              "回答会注明出处。未经您点击确认，不会更改任何内容。",
            )}
          />
        )}
        {exchanges.slice(0, arriving?.at).map((exchange, at) => (
          <Answer key={at} exchange={exchange} />
        ))}
        {arriving && (
          <>
            <p className="question">{arriving.question}</p>
            <Sayings sayings={arriving.sayings} />
            <p className="row muted">
              <LoaderCircle className="spin" />
              {say(arriving.doing)}
            </p>
          </>
        )}
      </div>
      <Composer at={exchanges.length} />
    </div>
  );
}

function Conversations() {
  const { conversation, arriving } = useChat();
  const all = useGet("/api/assistant/conversations", {}, FOLLOWING).data ?? [];
  const show = (name?: string) => useChat.setState({ conversation: name });
  const fresh = t("New conversation", "新对话");
  if (!all.length) return null;
  return (
    <fieldset className="row chat-head" disabled={!!arriving}>
      <Select<string | undefined>
        label={t("Conversations", "对话列表")}
        value={conversation}
        choices={[[undefined, fresh], ...all.map(({ name, title }) => [name, title] as const)]}
        onChange={show}
      />
      {conversation && (
        <>
          <Button icon={Plus} label={fresh} onClick={() => show()} />
          <Button
            icon={Trash2}
            label={t("Delete this conversation", "删除此对话")}
            onClick={async () => {
              await call("delete", "/api/assistant/conversations/{name}", { name: conversation });
              show();
            }}
          />
        </>
      )}
    </fieldset>
  );
}

function Composer({ at }: { at: number }) {
  const { typed, arriving } = useChat();
  const { file, table } = useSelection();
  const [chosen, setChosen] = useState("workspace");
  const choices: [string, string][] = [["workspace", t("The whole workspace", "整个工作区")]];
  if (file) choices.push(["file", file.name]);
  if (table?.selected) choices.push(["rows", count(table.selected, "selected row", "个所选行")]);
  const about = choices.some(([each]) => each === chosen) ? chosen : "workspace";

  async function submit() {
    if (!typed.trim() || arriving) return;
    const subject: Subject = {
      table: table?.id,
      files: about === "file" && file ? [file.id] : [],
      rows: about === "rows" ? await table?.rows() : [],
    };
    await askAssistant(typed.trim(), subject, at);
  }
  return (
    <div className="chat-foot">
      <textarea
        rows={2}
        aria-label={t("Question", "问题")}
        placeholder={t("Ask a question…", "输入问题…")}
        value={typed}
        onChange={(event) => useChat.setState({ typed: event.target.value })}
        onKeyDown={(event) => {
          if (event.key !== "Enter" || event.shiftKey || composing(event)) return;
          event.preventDefault();
          void attempt(submit);
        }}
      />
      <div className="row">
        <Select label={t("About", "范围")} value={about} choices={choices} onChange={setChosen} />
        {arriving ? (
          <Button key="stop" icon={Square} label={t("Stop", "停止")} onClick={arriving.stop} />
        ) : (
          <Button
            icon={ArrowUp}
            tone="primary"
            label={t("Ask", "提问")}
            disabled={!typed.trim()}
            onClick={submit}
          />
        )}
      </div>
    </div>
  );
}
