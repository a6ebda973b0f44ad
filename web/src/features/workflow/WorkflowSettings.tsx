import type { Json, Schema } from "../../form/schema";
import { SchemaForm } from "../../form/SchemaForm";
import { JsonInput } from "../../form/inputs";
import { t } from "../../i18n";
import { Field } from "../../ui/controls";
import { titled } from "../../ui/values";
import type { Editing } from "./editing";
import { SidePanel } from "./SidePanel";

export function WorkflowSettings({
  editing: { flow, change },
  onClose,
}: {
  editing: Editing;
  onClose: () => void;
}) {
  const schema: Schema = {
    properties: {
      title: { type: "string", title: t("Title", "标题") },
      description: { type: "string", title: t("Description", "说明") },
      on_error: { type: "string", default: "skip", title: t("When an item fails", "某一项失败时") },
    },
  };
  const shown: Json = {
    title: titled(flow.title, ""),
    description: titled(flow.description, ""),
    on_error: flow.on_error,
  };
  const onError = [
    ["skip", t("Go on with the others", "继续处理其他项")],
    ["abort", t("Stop the run", "中止运行")],
  ] as const;
  function update(next: Json) {
    const changed = Object.keys(shown).filter((key) => next[key] !== shown[key]);
    change({ ...flow, ...Object.fromEntries(changed.map((key) => [key, next[key]])) }, "settings");
  }
  return (
    <SidePanel title={t("Title and parameters", "标题与参数")} onClose={onClose}>
      <SchemaForm schema={schema} choices={{ on_error: onError }} value={shown} onChange={update} />
      <Field
        label={t("Parameters", "参数")}
        hint={t(
          'Each is asked for at the start of a run. For example: {"least": 3}',
          '每次运行前都会询问。例如：{"least": 3}',
        )}
      >
        <JsonInput
          rows={8}
          value={flow.params}
          onChange={(params) => change({ ...flow, params: params as typeof flow.params }, "params")}
        />
      </Field>
    </SidePanel>
  );
}
