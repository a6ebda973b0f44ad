import { useState } from "react";
import { call } from "../../api/client";
import { useAsk } from "../../api/live";
import type { ParameterModel } from "../../api/schema";
import type { File } from "../../api/types";
import type { Json, Schema } from "../../form/schema";
import { SchemaForm } from "../../form/SchemaForm";
import { count, say, t } from "../../i18n";
import { useSelection } from "../../shell/selection";
import { Field, Notice, Select, type Choices } from "../../ui/controls";
import { Dialog, openDialog } from "../../ui/dialogs";
import { titled } from "../../ui/values";
import { buildTree, filesOf, useFiles, useStatuses, visibleRows } from "../files/tree";
import { useUploads } from "../files/upload";
import { startRun } from "../runs/runs";
import { useTables } from "../table/tables";
import { useTemplates } from "../templates/templates";
import { useWorkflows } from "../workflow/editing";
import type { Flow } from "../workflow/graph";
import { Cost } from "./Cost";

interface Job {
  /** A workflow's or a template's name. Without it the user chooses. */
  name?: string;
  /** The canvas's own state, which may not be saved. */
  draft?: { flow: Flow; breakpoints: string[]; stepping: boolean };
  files?: number[];
  samples?: boolean;
}

type Input = { files: number[] } | { samples: true } | { source: number };

export const openJob = (job: Job = {}) => openDialog(<JobDialog {...job} />);

const TYPES = {
  text: "string",
  number: "number",
  yesno: "boolean",
  date: "string",
  choice: "string",
  list: "array",
};

export function schemaOf(params: Record<string, ParameterModel>): Schema {
  const property = ([name, { type = "text", title, description, options, default: usual }]: [
    string,
    ParameterModel,
  ]): [string, Schema] => [
    name,
    {
      type: TYPES[type],
      format: type,
      title: titled(title, name),
      description: titled(description, ""),
      default: usual,
      enum: type === "choice" ? options : undefined,
      items: { type: "string" },
    },
  ];
  return { properties: Object.fromEntries(Object.entries(params).map(property)) };
}

/** The workflows, and then the templates that can be run as they are. */
export function useJobs() {
  const workflows = useWorkflows().data ?? [];
  const templates = (useTemplates().data ?? []).filter(
    ({ name }) => !workflows.some((each) => each.name === name),
  );
  return [
    ...workflows.map((each) => ({
      name: each.name,
      title: titled(each.title, each.name),
      description: titled(each.description, ""),
      builtin: each.builtin,
      params: each.params,
    })),
    ...templates.map((each) => ({
      name: each.name,
      title: titled(each.title, each.name),
      description: t("Read this template's fields into a table.", "把此模板的字段读入表格。"),
      builtin: false,
      params: {},
    })),
  ];
}

const MOST_FOLDERS = 200;

function useInputs({ files: given, samples }: Job, hasSamples: boolean) {
  const files = (useFiles().data?.files ?? []).filter((file) => !file.is_note);
  const present = new Set(files.map(({ id }) => id));
  const added = useUploads((uploads) => uploads.added).filter((id) => present.has(id));
  const open = useSelection((selection) => selection.file);
  const tables = useTables().data ?? [];
  const statuses = useStatuses();
  const inputs = new Map<string, [name: string, input: Input]>();
  function offer(key: string, name: string, ids: number[]) {
    if (ids.length)
      inputs.set(key, [`${name} · ${count(ids.length, "file", "个文件")}`, { files: ids }]);
  }
  const idsOf = (some: File[]) => some.map(({ id }) => id);
  const offerSamples = () =>
    hasSamples && inputs.set("samples", [t("Sample documents", "示例文档"), { samples: true }]);
  if (samples) offerSamples();
  offer("given", t("The selection", "所选文件"), given ?? []);
  offer("added", t("Just added", "刚添加的"), added);
  // Samples would spoil a table of real documents, so these two leave them out.
  const own = files.filter(({ name }) => !name.startsWith("samples/"));
  const waiting = own.filter(({ id }) => !statuses?.[id]);
  if (waiting.length < own.length) offer("waiting", t("Not run yet", "尚未处理的"), idsOf(waiting));
  offer("all", t("All my files", "我的全部文件"), idsOf(own));
  offerSamples();
  if (open) inputs.set("open", [open.name, { files: [open.id] }]);
  const folders = visibleRows(buildTree(files, []), new Set()).filter(({ folder }) => folder);
  for (const row of folders.slice(0, MOST_FOLDERS))
    offer(row.key, `${row.key.slice(1)}/`, idsOf(filesOf([row])));
  for (const { id, name } of tables)
    inputs.set(`table:${id}`, [
      t(`The rows of the table ${name}`, `表格“${name}”的各行`),
      { source: id },
    ]);
  return inputs;
}

function JobDialog(props: Job) {
  const jobs = useJobs();
  const [name, setName] = useState(props.name);
  const [inputKey, setInputKey] = useState<string>();
  const [params, setParams] = useState<Json>({});
  const [table, setTable] = useState("");
  const tables = useTables().data ?? [];
  const [password, setPassword] = useState("");
  const job = jobs.find((each) => each.name === (name ?? "invoice"));
  const inputs = useInputs(props, !!job?.builtin);
  const key = inputKey && inputs.has(inputKey) ? inputKey : [...inputs.keys()][0];
  const input = inputs.get(key ?? "")?.[1];
  const flow = props.draft ? { ...props.draft.flow } : (job?.name ?? "");
  const warnings = useAsk(
    "/api/preflight",
    { body: { flow } },
    { enabled: !!job },
  ).data?.problems.filter(({ severity }) => severity === "warning");
  const onSamples = !!input && "samples" in input;
  const usualTable = onSamples ? t(`${job?.title} (samples)`, `${job?.title}（示例）`) : "";

  async function run() {
    if (!job || !input) return;
    const from =
      "samples" in input
        ? {
            files: (await call("post", "/api/samples/{job}", { job: job.name })).map(
              ({ id }) => id,
            ),
          }
        : input;
    await startRun({
      ...props.draft,
      ...from,
      flow,
      params,
      password,
      table: table.trim() || usualTable || null,
    });
  }
  const choices: Choices<string | undefined> = [...inputs].map(([key, [name]]) => [key, name]);
  return (
    <Dialog
      title={props.name ? (job?.title ?? "") : t("Run a job", "运行任务")}
      text={job?.description}
      action={{
        name: props.draft?.stepping ? t("Start stepping", "开始单步运行") : t("Run", "运行"),
        run,
        disabled: !input,
        first: true,
      }}
    >
      {!props.name && (
        <Field label={t("Job", "任务")}>
          <Select
            value={job?.name}
            choices={jobs.map((each) => [each.name, each.title])}
            onChange={(name) => (setName(name), setParams({}))}
          />
        </Field>
      )}
      {input ? (
        <Field label={t("Documents", "文档")}>
          <Select value={key} choices={choices} onChange={setInputKey} />
        </Field>
      ) : (
        <Notice>
          {t(
            "There is nothing to run it on yet. Drop files into the window first.",
            "还没有可处理的内容，请先把文件拖入窗口。",
          )}
        </Notice>
      )}
      {job && input && "files" in input && <Cost flow={flow} files={input.files} params={params} />}
      <SchemaForm
        unfolded
        schema={schemaOf(props.draft?.flow.params ?? job?.params ?? {})}
        value={params}
        onChange={setParams}
      />
      <Field
        label={t("Write to the table", "写入表格")}
        hint={t(
          "A file that is already there keeps its row and your corrections.",
          "已在表中的文件会保留原来的行和你的更正。",
        )}
      >
        <input
          placeholder={usualTable || job?.name}
          list="table-names"
          value={table}
          onChange={(event) => setTable(event.target.value)}
        />
      </Field>
      <datalist id="table-names">
        {tables.map(({ id, name }) => (
          <option key={id} value={name} />
        ))}
      </datalist>
      {input && "files" in input && (
        <details>
          <summary>{t("Protected PDFs", "加密的 PDF")}</summary>
          <Field
            label={t("Password", "密码")}
            hint={t("It is kept only until Sheaf closes.", "密码只保留到 Sheaf 关闭为止。")}
          >
            <input
              type="password"
              autoComplete="off"
              value={password}
              onChange={(event) => setPassword(event.target.value)}
            />
          </Field>
        </details>
      )}
      {warnings?.map(({ message }, index) => (
        <Notice key={index} tone="warning">
          {say(message)}
        </Notice>
      ))}
    </Dialog>
  );
}
