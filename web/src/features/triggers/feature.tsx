import { Plus, Zap } from "lucide-react";
import { say, t } from "../../i18n";
import type { Feature } from "../../shell/feature";
import { Button, Notice } from "../../ui/controls";
import { openTrigger } from "./TriggerDialog";
import { TriggerList } from "./TriggerList";
import { showTrigger, tell, useTriggers } from "./triggers";

/** Nobody watches a trigger run, so its failures come to the user. */
function Trouble() {
  const trigger = useTriggers().data?.find(
    ({ problem, failures, attended }) => failures || (problem && !attended),
  );
  if (!trigger) return null;
  const { id, spec, problem, failures } = trigger;
  const failed = t(`Items failed in ${failures} of its runs.`, `有 ${failures} 次运行出现失败。`);
  return (
    <Notice tone="warning">
      <div className="row">
        <span className="grow">
          {t(`Trigger “${spec.name}”: `, `触发器“${spec.name}”：`)}
          {problem ? say(problem) : failed}
        </span>
        {!problem && (
          <Button tone="quiet" onClick={() => tell(trigger, "dismiss")}>
            {t("Dismiss", "知道了")}
          </Button>
        )}
        <Button onClick={() => showTrigger(id)}>{t("Show", "查看")}</Button>
      </div>
    </Notice>
  );
}

export default {
  order: 57,
  bottom: { id: "triggers", icon: Zap, name: () => t("Triggers", "触发器"), View: TriggerList },
  Banner: Trouble,
  commands: () => [
    {
      group: t("Jobs", "任务"),
      name: t("Watch a folder, or add another trigger", "监视文件夹或新建其他触发器"),
      icon: Plus,
      run: () => openTrigger(),
    },
    {
      group: t("Jobs", "任务"),
      name: t("Show the triggers", "查看触发器"),
      icon: Zap,
      run: () => showTrigger(),
    },
  ],
} satisfies Feature;
