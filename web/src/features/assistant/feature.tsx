import "./assistant.css";
import { MessageSquare } from "lucide-react";
import { t } from "../../i18n";
import type { Feature } from "../../shell/feature";
import { showPage } from "../../shell/layout";
import { Chat } from "./Chat";

const name = () => t("Assistant", "助手");

export default {
  order: 65,
  right: { id: "assistant", icon: MessageSquare, name, View: Chat },
  commands: () => [
    {
      group: name(),
      name: t("Ask the assistant", "向助手提问"),
      icon: MessageSquare,
      run: () => showPage("right", "assistant"),
    },
  ],
} satisfies Feature;
