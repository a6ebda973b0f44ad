import "./home.css";
import { House, Play } from "lucide-react";
import { t } from "../../i18n";
import type { Feature } from "../../shell/feature";
import { HOME, openTab, useActiveTab } from "../../shell/layout";
import { Entry } from "../../shell/Section";
import { Home } from "./Home";
import { openJob } from "./JobDialog";

const name = () => t("Home", "首页");

function Links() {
  const current = useActiveTab().kind === HOME.kind;
  return (
    <div className="home-links">
      <Entry icon={House} name={name()} current={current} onOpen={() => openTab(HOME.kind)} />
      <Entry icon={Play} name={t("Run a job", "运行任务")} onOpen={() => openJob()} />
    </div>
  );
}

export default {
  order: 10,
  Sidebar: Links,
  tabs: { [HOME.kind]: { icon: House, name, View: Home } },
  commands: () => [
    {
      group: t("Jobs", "任务"),
      name: t("Run a job…", "运行任务…"),
      icon: Play,
      run: () => openJob(),
    },
    {
      group: t("Jobs", "任务"),
      name: t("Try the samples…", "试试示例…"),
      icon: Play,
      run: () => openJob({ samples: true }),
    },
  ],
} satisfies Feature;
