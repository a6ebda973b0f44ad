import { ArrowDown, ArrowUp, ListFilter } from "lucide-react";
import type { Reply } from "../../api/client";
import { say, t } from "../../i18n";
import { openMenu } from "../../ui/menu";
import { shown } from "../../ui/values";
import { columnMenu, type Context } from "./actions";
import { headingOf, iconOf } from "./cells";
import type { Column } from "./tables";

export function ColumnHead({ column, context }: { column: Column; context: Context }) {
  const Icon = iconOf(column);
  const sorted = context.view.sort?.find((sort) => sort.column === column.name);
  const open = (event: Parameters<typeof openMenu>[0]) =>
    openMenu(event, columnMenu(context, column));
  return (
    <button
      className="column-head"
      tabIndex={-1}
      title={column.formula ?? column.ask ?? headingOf(column)}
      onClick={open}
      onContextMenu={open}
    >
      <Icon />
      <span className="grow clip">{headingOf(column)}</span>
      {context.view.filters?.some((filter) => filter.column === column.name) && (
        <ListFilter className="in-force" />
      )}
      {sorted &&
        (sorted.descending ? <ArrowDown className="in-force" /> : <ArrowUp className="in-force" />)}
    </button>
  );
}

type Totals = Reply<"/api/tables/{table}/totals", "post">;

/** Sums in several currencies are listed on hover, never added together. */
export function ColumnTotal({ column, totals }: { column: Column; totals?: Totals }) {
  const groups = totals?.groups.filter(({ sums }) => sums[column.name] != null) ?? [];
  const sums = groups.map(({ sums }) => shown(sums[column.name], "number"));
  const listed = groups.map(({ key }, index) =>
    `${shown(Object.values(key))} ${sums[index]}`.trim(),
  );
  return (
    <span
      className="column-foot clip"
      title={[...listed, ...(totals?.notes.map(say) ?? [])].join("\n")}
    >
      {sums.length > 1 ? t(`${sums.length} currencies`, `${sums.length} 种币种`) : sums[0]}
    </span>
  );
}
