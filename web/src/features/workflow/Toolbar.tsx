import {
  ChevronDown,
  CircleAlert,
  CircleCheck,
  CopyPlus,
  Download,
  Ellipsis,
  GitCompare,
  Network,
  Play,
  Plus,
  Redo2,
  RotateCcw,
  SlidersHorizontal,
  StepForward,
  Undo2,
} from "lucide-react";
import { call, downloadJson } from "../../api/client";
import { count, t } from "../../i18n";
import { setDraft } from "../../shell/drafts";
import { Button } from "../../ui/controls";
import { openMenu, type MenuItem } from "../../ui/menu";
import { titled } from "../../ui/values";
import { openJob } from "../home/JobDialog";
import type { Preflight } from "./describe";
import { draftKey, openWorkflow, useWorkflows, type Editing } from "./editing";
import { askForWorkflow, makeActions } from "./making";

export type Panel = "palette" | "problems" | "versions" | "settings";

interface Props {
  name: string;
  editing: Editing;
  panel?: Panel;
  problems?: Preflight["problems"];
  breakpoints: string[];
  onPanel: (panel: Panel) => void;
  onArrange: () => void;
}

export function Toolbar({
  name,
  editing,
  panel,
  problems,
  breakpoints,
  onPanel,
  onArrange,
}: Props) {
  const { flow, unsaved, undo, redo } = editing;
  const workflows = useWorkflows().data ?? [];
  const errors = problems?.some(({ severity }) => severity !== "warning");
  const toggles = (which: Panel) => ({
    "aria-pressed": panel === which,
    onClick: () => onPanel(which),
  });
  const run = (stepping: boolean) =>
    openJob({ name, draft: { flow: { ...flow, name }, breakpoints, stepping } });
  const switches: MenuItem[] = [
    ...workflows.map((each) => ({
      name: titled(each.title, each.name),
      checked: each.name === name,
      run: () => openWorkflow(each.name),
    })),
    "-",
    ...makeActions(),
  ];
  const more: MenuItem[] = [
    {
      name: t("Title and parameters", "标题与参数"),
      icon: SlidersHorizontal,
      run: () => onPanel("settings"),
    },
    {
      name: t("Save as a new workflow…", "另存为新工作流…"),
      icon: CopyPlus,
      run: () => askForWorkflow({ ...flow, title: "" }),
    },
    {
      name: t("Export as JSON", "导出为 JSON"),
      icon: Download,
      run: async () =>
        downloadJson(await call("post", "/api/shareable", { body: { flow: { ...flow } } }), name),
    },
    {
      name: t("Discard the changes", "放弃修改"),
      icon: RotateCcw,
      disabled: !unsaved,
      run: () => (editing.change(flow), setDraft(draftKey(name), undefined)),
    },
  ];
  return (
    <div className="toolbar">
      <Button
        tone="quiet"
        className="workflow-name"
        aria-haspopup="menu"
        onClick={(event) => openMenu(event, switches)}
      >
        <strong className="clip">{titled(flow.title, name)}</strong>
        <ChevronDown />
      </Button>
      <hr />
      <Button tone="quiet" icon={Plus} title={t("Add a node", "添加节点")} {...toggles("palette")}>
        <span className="roomy">{t("Add a node", "添加节点")}</span>
      </Button>
      <Button
        icon={Undo2}
        label={t("Undo the edit", "撤销编辑")}
        keys="Mod+Z"
        disabled={!undo}
        onClick={undo}
      />
      <Button
        icon={Redo2}
        label={t("Redo the edit", "重做编辑")}
        keys="Mod+Shift+Z"
        disabled={!redo}
        onClick={redo}
      />
      <Button icon={Network} label={t("Arrange the nodes", "自动排列节点")} onClick={onArrange} />
      <Button icon={GitCompare} label={t("Versions", "版本")} {...toggles("versions")} />
      <Button
        icon={Ellipsis}
        label={t("More about this workflow", "工作流的更多操作")}
        onClick={(event) => openMenu(event, more)}
      />
      <span className="grow" />
      {problems && (
        <Button
          tone="quiet"
          className={`verdict ${errors ? "red" : problems.length ? "amber" : "green"}`}
          icon={problems.length ? CircleAlert : CircleCheck}
          {...toggles("problems")}
        >
          <span className="roomy">
            {!problems.length
              ? t("Ready", "就绪")
              : errors
                ? count(problems.length, "problem", "个问题")
                : count(problems.length, "warning", "个提醒")}
          </span>
        </Button>
      )}
      {unsaved && (
        <Button keys="Mod+S" onClick={() => editing.save()}>
          {t("Save", "保存")}
        </Button>
      )}
      <Button
        icon={StepForward}
        label={t("Run step by step", "单步运行")}
        disabled={errors}
        onClick={() => run(true)}
      />
      <Button tone="primary" icon={Play} disabled={errors} onClick={() => run(false)}>
        {t("Run…", "运行…")}
      </Button>
    </div>
  );
}
