import { Check, FileText, NotebookPen, Play, Table2, Workflow } from "lucide-react";
import { useState } from "react";
import { create } from "zustand";
import { call, type Reply } from "../../api/client";
import { useGet } from "../../api/live";
import type { Json } from "../../form/schema";
import { SchemaForm } from "../../form/SchemaForm";
import { count, say, t } from "../../i18n";
import { openSettings } from "../../shell/layout";
import { useSelection } from "../../shell/selection";
import { Button, Field, Notice, Select } from "../../ui/controls";
import { statusName } from "../../ui/status";
import { toast } from "../../ui/toasts";
import { FieldList, titled } from "../../ui/values";
import { baseName, openFile } from "../files/tree";
import { openTable, useTables } from "../table/tables";
import { lookOf } from "../workflow/looks";
import { askForWorkflow } from "../workflow/making";
import { roleHint, roleName, ROLES, useAgentForm } from "./roles";

type Envelope = Reply<"/api/agents/run", "post">[number];

interface Desk {
  agent: string;
  settings: Record<string, Json>;
  /** The last run, until it is accepted or discarded. */
  offer?: { settings: Json; envelopes: Envelope[] };
  /** What was accepted so far, in order. */
  steps: Json[];
}

const useDesk = create<Desk>(() => ({ agent: "parser", settings: {}, steps: [] }));

export function AgentPanel() {
  const { agent, settings: all, offer, steps } = useDesk();
  const { file, table } = useSelection();
  const form = useAgentForm(agent);
  const tables = useTables().data;
  const template = tables?.find(({ id }) => id === table?.id)?.template ?? "invoice";
  const settings = all[agent] ?? (agent === "parser" ? { template } : {});
  const saved = form.agents.filter((each) => each.saved);
  const onRows = !!table?.selected;

  async function run() {
    const chosen = { ...settings, agent };
    const target = onRows
      ? { table: table.id, rows: await table.rows() }
      : { files: [file?.id ?? 0] };
    useDesk.setState({
      offer: {
        settings: chosen,
        envelopes: await call("post", "/api/agents/run", { body: { settings: chosen, ...target } }),
      },
    });
  }
  if (offer) return <Offer {...offer} />;
  return (
    <>
      <div className="scroll padded">
        <div className="stack">
          <div className="roles" role="group" aria-label={t("Agent", "智能体")}>
            {ROLES.map((role) => {
              const { icon: Icon, tone } = lookOf(role);
              return (
                <button
                  key={role}
                  aria-pressed={role === agent}
                  onClick={() => useDesk.setState({ agent: role })}
                >
                  <span className={`tile ${tone}`}>
                    <Icon />
                  </span>
                  {roleName(role)}
                </button>
              );
            })}
          </div>
          {saved.length > 0 && (
            <Field label={t("Or a saved agent", "或已保存的智能体")}>
              <Select
                value={ROLES.includes(agent) ? "parser" : agent}
                choices={[["parser", "—"], ...saved.map(({ name }) => [name, name] as const)]}
                onChange={(agent) => useDesk.setState({ agent })}
              />
            </Field>
          )}
          <p className="muted">{roleHint(agent)}</p>
          {!onRows && !file && (
            <Notice>
              {t(
                "Open a document or select rows for it to work on.",
                "请先打开文档或选中表格中的行。",
              )}
            </Notice>
          )}
          {form.schema && (
            <SchemaForm
              key={agent}
              schema={form.schema}
              choices={form.choices}
              value={settings}
              onChange={(next) => useDesk.setState({ settings: { ...all, [agent]: next } })}
            />
          )}
          {!form.hasModel && (
            <p className="hint">
              {t(
                "No model is connected, so agents use the built-in reader and your rules. ",
                "尚未连接模型，智能体将使用内置读取器和你的规则。",
              )}
              <button className="link" onClick={() => openSettings("models")}>
                {t("Connect one", "去连接")}
              </button>
            </p>
          )}
          {steps.length > 0 && <Steps steps={steps} />}
        </div>
      </div>
      <div className="agent-foot row">
        {onRows ? <Table2 /> : file && <FileText />}
        <span className="grow clip">
          {onRows
            ? count(table.selected, "selected row", "行已选")
            : (file?.name ?? t("Nothing is selected", "未选择内容"))}
        </span>
        <Button tone="primary" icon={Play} disabled={!onRows && !file} onClick={run}>
          {t(`Run the ${ROLES.includes(agent) ? agent : "agent"}`, `运行${roleName(agent)}`)}
        </Button>
      </div>
    </>
  );
}

function Steps({ steps }: { steps: Json[] }) {
  return (
    <section className="nested stack tight">
      <h2 className="field-label">{t("What you have done by hand", "已手动完成的步骤")}</h2>
      <p>{steps.map(({ agent }) => roleName(String(agent))).join(" → ")}</p>
      <div className="row">
        <Button
          icon={Workflow}
          onClick={async () =>
            askForWorkflow(await call("post", "/api/agents/workflow", { body: steps }))
          }
        >
          {t("Save as a workflow", "保存为工作流")}
        </Button>
        <Button tone="quiet" onClick={() => useDesk.setState({ steps: [] })}>
          {t("Clear", "清除")}
        </Button>
      </div>
    </section>
  );
}

const RESULTS_AT_FIRST = 20;

function Offer({ settings, envelopes }: NonNullable<Desk["offer"]>) {
  const [most, setMost] = useState(RESULTS_AT_FIRST);
  const usable = envelopes.filter(({ status }) => status !== "failed");
  async function accept() {
    const [name] = await call("post", "/api/agents/accept", {
      body: usable.map(({ task_id }) => task_id),
    });
    useDesk.setState(({ steps }) => ({
      offer: undefined,
      steps: [
        ...steps.filter((step) => JSON.stringify(step) !== JSON.stringify(settings)),
        settings,
      ],
    }));
    const table = (await call("get", "/api/tables", {})).find((each) => each.name === name);
    toast(
      t(`Written to ${name}`, `已写入“${name}”`),
      table && { name: t("Open", "打开"), run: () => openTable(table) },
    );
  }
  return (
    <>
      <div className="scroll padded" tabIndex={0} role="region" aria-label={t("Results", "结果")}>
        <div className="stack">
          {envelopes.slice(0, most).map((envelope) => (
            <Result key={envelope.task_id} envelope={envelope} settings={settings} />
          ))}
          {envelopes.length > most && (
            <Button onClick={() => setMost(most + RESULTS_AT_FIRST)}>
              {t("Show more", "显示更多")}
            </Button>
          )}
        </div>
      </div>
      <div className="agent-foot row">
        <span className="grow clip">{t("Not saved yet", "尚未写入")}</span>
        <Button onClick={() => useDesk.setState({ offer: undefined })}>
          {t("Discard", "放弃")}
        </Button>
        <Button tone="primary" icon={Check} autoFocus disabled={!usable.length} onClick={accept}>
          {t("Accept", "采纳")}
        </Button>
      </div>
    </>
  );
}

function Result({ envelope, settings }: { envelope: Envelope; settings: Json }) {
  const records =
    useGet(
      "/api/agents/result",
      { task: envelope.task_id },
      { enabled: envelope.status !== "failed" },
    ).data ?? [];
  const template = useGet(
    "/api/templates/{name}",
    { name: String(settings.template) },
    { enabled: typeof settings.template === "string" },
  ).data;
  const name = baseName(
    records[0]?.source?.file ?? String(envelope.input.file ?? roleName(String(settings.agent))),
  );
  const draft = settings.agent === "writer" && Object.values(records[0]?.fields ?? {})[0]?.data;
  const heading = (key: string) =>
    titled(template?.fields.find((field) => field.name === key)?.title, key);
  return (
    <section className="stack tight">
      <div className="row">
        <h2 className="grow clip result-name">{name}</h2>
        <span className={`badge ${envelope.status}`}>{statusName(envelope.status)}</span>
      </div>
      {(envelope.error ?? records[0]?.reason) && (
        <Notice tone={envelope.error ? "error" : "info"}>
          {say(envelope.error ?? records[0]?.reason)}
        </Notice>
      )}
      {typeof draft === "string" ? (
        <>
          <p className="nested draft">{draft}</p>
          <Button
            className="add"
            icon={NotebookPen}
            onClick={async () =>
              openFile(
                await call("post", "/api/notes", {
                  body: { name: `${t("drafts", "草稿")}/${name}`, text: draft },
                }),
              )
            }
          >
            {t("Edit it as a note", "作为笔记编辑")}
          </Button>
        </>
      ) : (
        records.map(({ fields = {} }, index) => (
          <FieldList key={index} fields={fields} heading={heading} />
        ))
      )}
      <details>
        <summary>{t("Envelope", "消息信封")}</summary>
        <pre className="code">{JSON.stringify(envelope, null, 2)}</pre>
      </details>
    </section>
  );
}
