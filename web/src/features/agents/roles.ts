import { useGet } from "../../api/live";
import type { Schema } from "../../form/schema";
import { t } from "../../i18n";
import type { Choices } from "../../ui/controls";
import { titled } from "../../ui/values";
import { useTemplates } from "../templates/templates";

export const ROLES = ["parser", "judge", "writer", "validator"];

export const roleName = (role: string) =>
  ({
    parser: t("Parser", "解析"),
    judge: t("Judge", "判断"),
    writer: t("Writer", "写作"),
    validator: t("Validator", "校验"),
  })[role] ?? role;

export const roleHint = (role: string) =>
  ({
    parser: t("Reads a template's fields from a document.", "按模板从文档中读取字段。"),
    judge: t(
      "Scores each row against your criteria, with reasons.",
      "按你的标准给每一行打分，并给出理由。",
    ),
    writer: t("Drafts a text from a row's facts.", "根据每一行的内容起草文字。"),
    validator: t(
      "Checks a row against its document and your rules.",
      "对照原文和你的规则检查每一行。",
    ),
  })[role] ?? "";

/** The form of a role or saved agent, and the names that its settings can take. */
export function useAgentForm(agent: string | undefined) {
  const enabled = agent !== undefined;
  const schema = useGet("/api/agents/schema", { agent: agent ?? "" }, { enabled }).data as
    Schema | undefined;
  const agents = useGet("/api/agents", {}, { enabled, topics: ["settings", "agents"] }).data ?? [];
  const models = useGet("/api/models", {}, { enabled, topics: ["settings"] }).data ?? [];
  const templates = useTemplates().data ?? [];
  const choices: Record<string, Choices<unknown>> = {
    agent: agents.map(({ name }) => [name, roleName(name)]),
    template: templates.map(({ name, title }) => [name, titled(title, name)]),
    model: [
      ...models.map(({ name }) => [name, name] as const),
      ["none", t("No model", "不用模型")],
    ],
    ask: [
      ["doubtful", t("Doubtful fields", "存疑的字段")],
      ["empty", t("Doubtful and empty fields", "存疑和空白的字段")],
    ],
  };
  return { schema, choices, agents, hasModel: models.some((model) => model.default) };
}
