import "./agents.css";
import { Sparkles } from "lucide-react";
import { t } from "../../i18n";
import type { Feature } from "../../shell/feature";
import { AgentPanel } from "./AgentPanel";

export default {
  order: 60,
  right: { id: "agents", icon: Sparkles, name: () => t("Agents", "智能体"), View: AgentPanel },
} satisfies Feature;
