import { TriangleAlert } from "lucide-react";
import type { Evidence, Value } from "../api/types";
import { language, say, t } from "../i18n";

/** A heading in the window's language, from a column's `titles` or a workflow's `title`. */
export function titled(
  titles: string | Record<string, string | undefined> | null | undefined,
  otherwise: string,
) {
  return (typeof titles === "string" ? titles : titles?.[language()]) || otherwise;
}

/** As people read it. Digits are only grouped: nothing is rounded. */
export function shown(data: unknown, kind?: Value["kind"]): string {
  if (data == null) return "";
  if (kind === "yesno" || typeof data === "boolean")
    return data === true || data === "yes"
      ? t("Yes", "是")
      : data === false || data === "no"
        ? t("No", "否")
        : String(data);
  if (Array.isArray(data)) return data.map((each) => shown(each)).join("; ");
  if (typeof data === "object") return JSON.stringify(data);
  const text = String(data);
  return kind === "number"
    ? text.replace(/^-?\d{5,}|^-?\d{4}(?=\.)/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, ","))
    : text;
}

export const methodName = (method: Evidence["method"]) =>
  ({
    exact: t("From the file's own data", "来自文件内嵌数据"),
    layout: t("From a learned layout", "来自已学习的版式"),
    reader: t("Read from the page", "从页面读取"),
    model: t("Read by the model", "由模型读取"),
    derived: t("Worked out from other fields", "由其他字段算出"),
    person: t("Set by a person", "人工填写"),
  })[method];

interface Props {
  fields: Record<string, Value>;
  heading?: (name: string) => string;
}

export function FieldList({ fields, heading = (name) => name }: Props) {
  if (!Object.keys(fields).length) return <p className="hint">{t("No fields.", "没有字段。")}</p>;
  return (
    <dl className="fields">
      {Object.entries(fields).map(([name, value]) => (
        <div key={name}>
          <dt title={heading(name)}>{heading(name)}</dt>
          <dd>
            {shown(value.data, value.kind) || <span className="muted">—</span>}
            <Flag value={value} />
          </dd>
        </div>
      ))}
    </dl>
  );
}

export function Flag({ value }: { value?: Value }) {
  return (
    value?.flag && (
      <span className="flag">
        <TriangleAlert />
        {say(value.flag)}
      </span>
    )
  );
}
