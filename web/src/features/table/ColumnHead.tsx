import { ArrowDown, ArrowUp, ListFilter } from "lucide-react";
import { openMenu } from "../../ui/menu";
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
