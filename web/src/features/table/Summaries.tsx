import { Download } from "lucide-react";
import { useState, type ReactNode } from "react";
import { useAsk, useGet } from "../../api/live";
import type { Value } from "../../api/types";
import { say, t } from "../../i18n";
import { Button, Notice, Pending, Select } from "../../ui/controls";
import { shown, titled } from "../../ui/values";
import { headingOf } from "./cells";
import { exportsOf } from "./TableBar";
import { NO_VIEW, topicsOf, useViews, type Table } from "./tables";

interface Props {
  table: Table;
  parts: ReactNode;
}

function Figures({
  headings,
  rows,
}: {
  headings: { name: string; numeric: boolean }[];
  rows: Value[][];
}) {
  const look = (index: number) => (headings[index]?.numeric ? "number" : undefined);
  return (
    <table className="figures">
      <thead>
        <tr>
          {headings.map(({ name }, index) => (
            <th key={index} className={look(index)}>
              {name}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((values, row) => (
          <tr key={row}>
            {values.map(({ data, flag }, index) => (
              <td key={index} className={look(index)} title={say(flag)} data-flagged={!!flag}>
                {shown(data, look(index)) || "—"}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function Totals({ table, parts }: Props) {
  const [by, setBy] = useState("");
  const view = useViews((views) => views[table.id] ?? NO_VIEW);
  const totals = useAsk(
    "/api/tables/{table}/totals",
    { table: table.id, body: { by: by ? [by] : [], view } },
    { topics: topicsOf(table) },
  );
  const groupings = table.columns.flatMap((column): [string, string][] => {
    const name = headingOf(column);
    if (column.kind === "date")
      return [
        [`${column.name}:month`, t(`${name}, by month`, `${name}（按月）`)],
        [`${column.name}:year`, t(`${name}, by year`, `${name}（按年）`)],
      ];
    return [[column.name, name]];
  });
  const heading = (key: string) => groupings.find(([name]) => name === key)?.[1] ?? key;
  const [keys, sums] = [
    Object.keys(totals.data?.groups[0]?.key ?? {}),
    Object.keys(totals.data?.groups[0]?.sums ?? {}),
  ];
  return (
    <>
      <div className="toolbar">
        {parts}
        <label className="row grouping">
          {t("Group by", "分组依据")}
          <Select value={by} choices={[["", "—"], ...groupings]} onChange={setBy} />
        </label>
      </div>
      {totals.data ? (
        <div className="scroll padded" tabIndex={0} role="region" aria-label={t("Totals", "汇总")}>
          <div className="stack">
            <Figures
              headings={[
                ...keys.map((key) => ({ name: heading(key), numeric: false })),
                ...[t("Rows", "行数"), ...sums.map(heading)].map((name) => ({
                  name,
                  numeric: true,
                })),
              ]}
              rows={totals.data.groups.map(
                (group) =>
                  [...Object.values(group.key), group.rows, ...Object.values(group.sums)].map(
                    (data) => ({ data }),
                  ) as Value[],
              )}
            />
            {totals.data.notes.map((note, index) => (
              <Notice key={index}>{say(note)}</Notice>
            ))}
          </div>
        </div>
      ) : (
        <Pending query={totals} />
      )}
    </>
  );
}

export function Balances({ table, parts }: Props) {
  const balances = useGet(
    "/api/tables/{table}/balances",
    { table: table.id },
    { topics: topicsOf(table) },
  );
  const { columns = [], rows = [] } = balances.data ?? {};
  return (
    <>
      <div className="toolbar">
        {parts}
        <span className="grow" />
        <Button tone="primary" icon={Download} onClick={exportsOf(table, NO_VIEW)[0]?.run}>
          {t("Export the workbook", "导出工作簿")}
        </Button>
      </div>
      {balances.data ? (
        <div
          className="scroll padded"
          tabIndex={0}
          role="region"
          aria-label={t("Balances", "结存")}
        >
          <Figures
            headings={columns.map(({ name, titles, kind }) => ({
              name: titled(titles, name),
              numeric: kind === "number",
            }))}
            rows={rows.map((row) => columns.map(({ name }) => row[name] ?? { data: null }))}
          />
        </div>
      ) : (
        <Pending query={balances} />
      )}
    </>
  );
}
