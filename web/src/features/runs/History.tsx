import { History as HistoryIcon, RotateCw, Table2, Workflow } from "lucide-react";
import { useState } from "react";
import { useGet } from "../../api/live";
import { count, moment, number, say, t } from "../../i18n";
import { openTab } from "../../shell/layout";
import { Button, classes, Empty, Notice, Pending, Segments } from "../../ui/controls";
import { STATUSES, StatusIcon, statusName, type Status } from "../../ui/status";
import { openDocument } from "../document/feature";
import { useTables } from "../table/tables";
import { openWorkflow, useJobTitle } from "../workflow/editing";
import {
  isRunning,
  resumeRun,
  stateOf,
  useRuns,
  useWatching,
  versionOf,
  type Summary,
} from "./runs";

const PAGE = 100;

export function History() {
  const runs = useRuns();
  const chosen = useWatching((watching) => watching.chosen);
  const title = useJobTitle();
  if (!runs.data) return <Pending query={runs} />;
  const shown = runs.data.find(({ run }) => run === chosen) ?? runs.data[0];
  if (!shown)
    return (
      <Empty
        icon={HistoryIcon}
        title={t("No runs yet", "还没有运行记录")}
        text={t(
          "Choose a job on the Home tab, and its run appears here.",
          "在首页选择一个任务，运行记录会显示在这里。",
        )}
      />
    );
  return (
    <div className="split">
      <div className="run-list">
        {runs.data.map((run) => (
          <button
            key={run.run}
            className={classes("run", run === shown && "current")}
            aria-current={run === shown}
            onClick={() => useWatching.setState({ chosen: run.run })}
          >
            <span className="grow">
              <strong className="clip">{title(run.workflow)}</strong>
              <span className="hint">
                {moment(run.started)} · {count(run.total, "item", "项")}
              </span>
            </span>
            <span className={`badge ${stateOf(run).tone}`}>{stateOf(run).name}</span>
          </button>
        ))}
      </div>
      <RunDetail key={shown.run} run={shown} />
    </div>
  );
}

function RunDetail({ run }: { run: Summary }) {
  const [wanted, setStatus] = useState<Status | undefined>(run.items.failed ? "failed" : undefined);
  const status = wanted && run.items[wanted] ? wanted : undefined;
  const [limit, setLimit] = useState(PAGE);
  const rows = useGet(
    "/api/runs/{run}/rows",
    { run: run.run, status, limit },
    { version: versionOf(run), keep: true },
  ).data;
  const table = useTables().data?.find(({ name }) => name === run.table);
  const choices = STATUSES.filter((each) => run.items[each]).map(
    (each) => [each, `${statusName(each)} ${number(run.items[each] ?? 0)}`] as const,
  );
  const facts = [
    run.ended &&
      t(
        `${(run.ended - run.started).toFixed(1)} s`,
        `用时 ${(run.ended - run.started).toFixed(1)} 秒`,
      ),
    t(
      `${run.steps.ran} steps ran, ${run.steps.reused} reused`,
      `运行 ${run.steps.ran} 步，复用 ${run.steps.reused} 步`,
    ),
    run.model.calls &&
      t(
        `${run.model.calls} model calls, ${run.model.tokens} tokens`,
        `调用模型 ${run.model.calls} 次，${run.model.tokens} 个词元`,
      ),
  ];
  return (
    <div className="pane-body">
      <div className="toolbar">
        <Segments
          label={t("Status", "状态")}
          value={status}
          choices={[[undefined, t("All", "全部")], ...choices]}
          onChange={setStatus}
        />
        <span className="grow" />
        <Button
          tone="quiet"
          icon={Workflow}
          title={t("Show on the canvas", "在画布上查看")}
          onClick={() => (useWatching.setState({ chosen: run.run }), openWorkflow(run.workflow))}
        >
          <span className="roomy">{t("Steps", "步骤")}</span>
        </Button>
        {table && (
          <Button tone="quiet" icon={Table2} onClick={() => openTab("table", table.id, table.name)}>
            <span className="roomy">{t("Open the table", "打开表格")}</span>
          </Button>
        )}
        {!isRunning(run) && (run.state !== "finished" || !!run.items.failed) && (
          <Button icon={RotateCw} onClick={() => resumeRun(run)}>
            {run.state === "finished"
              ? t("Retry the failures", "重试失败项")
              : t("Go on", "继续运行")}
          </Button>
        )}
      </div>
      <div
        className="scroll"
        tabIndex={0}
        role="region"
        aria-label={t("The run's items", "本次运行的条目")}
      >
        {run.reason && <Notice tone="warning">{say(run.reason)}</Notice>}
        <ul className="list run-rows">
          {rows?.map(({ item, status, node, record: { source, reason } }, index) => (
            <li key={index}>
              <StatusIcon status={status} />
              <button
                className="clip run-file"
                disabled={!source?.file_id}
                onClick={() => openDocument(source?.file_id ?? 0)}
              >
                {source ? [source.file, source.member].filter(Boolean).join(" › ") : `#${item}`}
              </button>
              <span className="grow muted">{say(reason)}</span>
              {node && status === "failed" && <span className="badge">{node}</span>}
            </li>
          ))}
        </ul>
        <div className="row padded">
          <span className="grow hint">{facts.filter(Boolean).join(" · ")}</span>
          {rows?.length === limit && (
            <Button onClick={() => setLimit(limit + 5 * PAGE)}>{t("Show more", "显示更多")}</Button>
          )}
        </div>
      </div>
    </div>
  );
}
