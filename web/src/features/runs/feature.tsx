import "./runs.css";
import { History as HistoryIcon } from "lucide-react";
import { t } from "../../i18n";
import type { Feature } from "../../shell/feature";
import { showPage } from "../../shell/layout";
import { History } from "./History";
import { RunStatus, Unfinished } from "./RunStatus";

export default {
  order: 55,
  bottom: { id: "runs", icon: HistoryIcon, name: () => t("Runs", "运行记录"), View: History },
  Status: RunStatus,
  Banner: Unfinished,
  commands: () => [
    {
      group: t("Jobs", "任务"),
      name: t("Show the history of runs", "查看运行记录"),
      icon: HistoryIcon,
      run: () => showPage("bottom", "runs"),
    },
  ],
} satisfies Feature;
