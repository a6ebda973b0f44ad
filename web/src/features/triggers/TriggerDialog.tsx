import { useState } from "react";
import { call } from "../../api/client";
import { refresh } from "../../api/live";
import type { Json } from "../../form/schema";
import { SchemaForm } from "../../form/SchemaForm";
import { t } from "../../i18n";
import { Field, Segments, Select } from "../../ui/controls";
import { Dialog, openDialog } from "../../ui/dialogs";
import { schemaOf, useJobs } from "../home/JobDialog";
import { useTables } from "../table/tables";
import { showTrigger, type Spec } from "./triggers";

export const openTrigger = (saved?: Spec) => openDialog(<TriggerDialog saved={saved} />);

type Change = (change: Partial<Spec>) => void;
type TextSetting = "name" | "folder" | "cron" | "zone" | "table" | "output";

const EVERY_MORNING = "0 8 * * *";

/** What each kind starts with. It also clears the settings of the kind before. */
const startOf = (kind: Spec["kind"]): Partial<Spec> => ({
  kind,
  folder: null,
  source: null,
  cron: kind === "schedule" ? EVERY_MORNING : null,
  zone: kind === "schedule" ? Intl.DateTimeFormat().resolvedOptions().timeZone : null,
});

function TriggerDialog({ saved }: { saved?: Spec }) {
  const jobs = useJobs();
  const [spec, setSpec] = useState<Spec>(saved ?? { name: "", kind: "folder", flow: "invoice" });
  const change: Change = (changed) => setSpec({ ...spec, ...changed });
  const job = jobs.find(({ name }) => name === spec.flow);

  async function save() {
    const body = { ...spec, name: spec.name.trim() || (job?.title ?? "") };
    const { id } = await (saved
      ? call("put", "/api/triggers/{name}", { name: saved.name, body })
      : call("post", "/api/triggers", { body }));
    await refresh(["triggers"]);
    showTrigger(id);
  }
  const typed = { spec, change };
  return (
    <Dialog
      title={saved ? t("Change the trigger", "修改触发器") : t("New trigger", "新建触发器")}
      text={t("It works while Sheaf is open.", "触发器在 Sheaf 打开时工作。")}
      action={{ name: t("Save", "保存"), run: save }}
    >
      <Segments<Spec["kind"]>
        label={t("Run on", "触发条件")}
        value={spec.kind}
        choices={[
          ["folder", t("New files", "新文件")],
          ["schedule", t("A schedule", "定时")],
          ["row", t("New rows", "表格行")],
          ["http", t("An HTTP call", "HTTP 调用")],
        ]}
        onChange={(kind) => kind !== spec.kind && change(startOf(kind))}
      />
      <Cause {...typed} />
      <Field label={t("Job", "任务")}>
        <Select
          value={spec.flow}
          choices={[
            ...jobs.map(({ name, title }) => [name, title] as const),
            ...(job ? [] : [[spec.flow, spec.flow] as const]),
          ]}
          onChange={(flow) => change({ flow, params: {} })}
        />
      </Field>
      <SchemaForm
        unfolded
        schema={schemaOf(job?.params ?? {})}
        value={(spec.params ?? {}) as Json}
        onChange={(params) => change({ params })}
      />
      <Typed {...typed} of="table" label={t("Write to the table", "写入表格")} like={job?.name} />
      <Typed
        {...typed}
        of="output"
        label={t("Keep this file current", "保持更新的导出文件")}
        hint={t(
          "Optional. The whole path of an .xlsx or .csv file, which is replaced at each change.",
          "可不填。.xlsx 或 .csv 文件的完整路径，每次有变动都会覆盖它。",
        )}
      />
      <Typed {...typed} of="name" label={t("Name", "名称")} like={job?.title} />
    </Dialog>
  );
}

function Cause(typed: { spec: Spec; change: Change }) {
  const { spec, change } = typed;
  const names = new Set([...(useTables().data ?? []).map(({ name }) => name), spec.source ?? ""]);
  const table = (none: string) => (
    <Field label={t("Rows of the table", "来源表格")}>
      <Select
        value={spec.source ?? ""}
        choices={[["", none], ...[...names].filter(Boolean).map((name) => [name, name] as const)]}
        onChange={(source) => change({ source })}
      />
    </Field>
  );
  const folder = (
    <Typed
      {...typed}
      of="folder"
      label={t("Folder", "文件夹")}
      hint={t(
        "Paste its whole path. Its files are never moved or deleted.",
        "请粘贴完整路径。其中的文件不会被移动或删除。",
      )}
    />
  );
  if (spec.kind === "folder") return folder;
  if (spec.kind === "http") return null;
  if (spec.kind === "row")
    return (
      <>
        {table(t("Choose…", "请选择…"))}
        <Field label={t("When a row is", "触发时机")}>
          <Select<Spec["event"]>
            value={spec.event ?? "added"}
            choices={[
              ["added", t("Added", "新增时")],
              ["approved", t("Approved", "被确认时")],
            ]}
            onChange={(event) => change({ event })}
          />
        </Field>
      </>
    );
  return (
    <>
      <Typed
        {...typed}
        of="cron"
        label={t("Schedule", "定时规则")}
        hint={t(
          "Minute, hour, day, month, weekday. “30 8 * * 1-5” is 8:30 from Monday to Friday.",
          "依次为分、时、日、月、星期。“30 8 * * 1-5”表示周一至周五 8:30。",
        )}
      />
      <Typed {...typed} of="zone" label={t("Time zone", "时区")} />
      {!spec.source && folder}
      {!spec.folder && table(t("None", "无"))}
    </>
  );
}

interface TypedProps {
  spec: Spec;
  change: Change;
  of: TextSetting;
  label: string;
  hint?: string;
  like?: string;
}

function Typed({ spec, change, of, label, hint, like }: TypedProps) {
  return (
    <Field label={label} hint={hint}>
      <input
        spellCheck={false}
        placeholder={like}
        value={spec[of] ?? ""}
        onChange={(event) => change({ [of]: event.target.value })}
      />
    </Field>
  );
}
