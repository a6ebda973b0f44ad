import { Pause, Pencil, Play, Plus, Trash2, Zap } from "lucide-react";
import { call } from "../../api/client";
import { refresh, useGet } from "../../api/live";
import { count, moment, number, say, t } from "../../i18n";
import { showPage } from "../../shell/layout";
import { Button, classes, Empty, Notice, Pending } from "../../ui/controls";
import { confirm } from "../../ui/dialogs";
import { STATUSES, statusName } from "../../ui/status";
import { stateOf as stateOfRun, useWatching, type Summary } from "../runs/runs";
import { openTrigger } from "./TriggerDialog";
import {
  addressOf,
  causeOf,
  stateOf,
  tell,
  useChosen,
  useTriggers,
  type Trigger,
} from "./triggers";

function showRun(run: string) {
  useWatching.setState({ chosen: run });
  showPage("bottom", "runs");
}

export function TriggerList() {
  const triggers = useTriggers();
  const chosen = useChosen(({ id }) => id);
  if (!triggers.data) return <Pending query={triggers} />;
  const shown = triggers.data.find(({ id }) => id === chosen) ?? triggers.data[0];
  const add = (
    <Button icon={Plus} tone={shown ? "quiet" : "primary"} onClick={() => openTrigger()}>
      {t("New trigger", "新建触发器")}
    </Button>
  );
  if (!shown)
    return (
      <Empty
        icon={Zap}
        title={t("Nothing runs by itself yet", "还没有自动运行的任务")}
        text={t(
          "Run a job when files arrive in a folder, at set times, or when a table gets new rows.",
          "可在文件夹有新文件、到达指定时间或表格有新行时自动运行任务。",
        )}
      >
        {add}
      </Empty>
    );
  return (
    <div className="split">
      <div className="run-list">
        {triggers.data.map((trigger) => (
          <button
            key={trigger.id}
            className={classes("run", trigger === shown && "current")}
            aria-current={trigger === shown}
            onClick={() => useChosen.setState({ id: trigger.id })}
          >
            <span className="grow">
              <strong className="clip">{trigger.spec.name}</strong>
              <span className="hint">
                {trigger.last ? moment(trigger.last) : t("Not fired yet", "尚未触发")}
              </span>
            </span>
            <span className={`badge ${stateOf(trigger).tone}`}>{stateOf(trigger).name}</span>
          </button>
        ))}
        {add}
      </div>
      <Detail key={shown.id} trigger={shown} />
    </div>
  );
}

function remove({ spec: { name } }: Trigger) {
  confirm(
    t(`Remove “${name}”?`, `删除“${name}”？`),
    t("Its runs, rows and export stay.", "运行记录、表格行和导出文件都会保留。"),
    t("Remove", "删除"),
    async () => {
      await call("delete", "/api/triggers/{name}", { name });
      await refresh(["triggers"]);
    },
  );
}

function Detail({ trigger }: { trigger: Trigger }) {
  const { spec, paused, problem, due, attended } = trigger;
  const facts = [
    due && t(`Next: ${moment(due)}`, `下次：${moment(due)}`),
    spec.kind === "http" && `POST ${addressOf(spec.name)}`,
    spec.output && t(`Keeps ${spec.output} current`, `持续更新 ${spec.output}`),
    attended &&
      t(
        "It works only while its `sheaf watch` runs. Change and save it to have it work here too.",
        "它仅在对应的 `sheaf watch` 运行时工作。修改并保存后，在窗口中也会生效。",
      ),
  ].filter(Boolean);
  return (
    <div className="pane-body">
      <div className="toolbar">
        <span className="grow clip">{causeOf(spec)}</span>
        <Button
          icon={paused ? Play : Pause}
          onClick={() => tell(trigger, paused ? "resume" : "pause")}
        >
          {paused ? t("Resume", "恢复") : t("Pause", "暂停")}
        </Button>
        <Button icon={Pencil} label={t("Change", "修改")} onClick={() => openTrigger(spec)} />
        <Button icon={Trash2} label={t("Remove", "删除")} onClick={() => remove(trigger)} />
      </div>
      <div
        className="scroll"
        tabIndex={0}
        role="region"
        aria-label={t("The trigger's history", "触发记录")}
      >
        {problem && <Notice tone="warning">{say(problem)}</Notice>}
        {facts.length > 0 && <p className="padded hint">{facts.join(" · ")}</p>}
        <Firings name={spec.name} />
      </div>
    </div>
  );
}

const rowsOf = ({ items }: Summary) =>
  STATUSES.filter((status) => items[status])
    .map((status) => `${statusName(status)} ${number(items[status] ?? 0)}`)
    .join(" · ");

function Firings({ name }: { name: string }) {
  const topics = ["triggers", "runs"];
  const firings = useGet("/api/triggers/{name}/history", { name }, { topics }).data;
  return (
    <ul className="list run-rows">
      {firings?.map(({ id, time, inputs, summary, problem }) => (
        <li key={id}>
          <span>{moment(time)}</span>
          <span className="grow muted">
            {summary ? rowsOf(summary) : problem ? say(problem) : count(inputs, "item", "项")}
          </span>
          {summary && (
            <>
              <span className={`badge ${stateOfRun(summary).tone}`}>
                {stateOfRun(summary).name}
              </span>
              <Button tone="quiet" onClick={() => showRun(summary.run)}>
                {t("Show the run", "查看运行")}
              </Button>
            </>
          )}
        </li>
      ))}
    </ul>
  );
}
