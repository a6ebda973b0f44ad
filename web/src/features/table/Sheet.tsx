import { Plus } from "lucide-react";
import { useEffect, useMemo, useRef, useState, type ReactNode } from "react";
import { call } from "../../api/client";
import { useAsk } from "../../api/live";
import type { Evidence } from "../../api/types";
import { Grid, type GridHandle } from "../../grid/Grid";
import { only, type Place, type Selected } from "../../grid/range";
import { language, number, say, t } from "../../i18n";
import { Beside } from "../../shell/Beside";
import { useCommands } from "../../shell/commands";
import { useLayout } from "../../shell/layout";
import { useSelection } from "../../shell/selection";
import { Button, Notice } from "../../ui/controls";
import { openMenu, type Action } from "../../ui/menu";
import { attempt } from "../../ui/toasts";
import { DocumentView } from "../document/DocumentView";
import { actionsOf, columnMenu, type Context } from "./actions";
import { CellBar, WholeValue } from "./CellBar";
import { fileColumn, gutterOf, headingOf, isOwn, lookOf, typedForm } from "./cells";
import { ColumnHead, ColumnTotal } from "./ColumnHead";
import { NoRows } from "./NoRows";
import { ReviewCard, type Review } from "./Review";
import { useRows, useWidths } from "./rows";
import { Chips, TableBar } from "./TableBar";
import { NO_VIEW, topicsOf, useViews, type Table } from "./tables";

interface Props {
  /** The table in the grid: `whole`, or its line items. */
  table: Table;
  whole: Table;
  review: Review;
  parts: ReactNode;
}

// In pixels a point. At this size, nine-point print can be checked at a glance.
const READABLE_ZOOM = 1.15;

export function Sheet({ table, whole, review, parts }: Props) {
  const view = useViews((views) => views[table.id] ?? NO_VIEW);
  const [selected, setSelected] = useState<Selected>();
  const rows = useRows(table, view, selected?.at.row);
  const [hasFiles, setHasFiles] = useState(!!whole.template);
  if (!hasFiles && rows.pages.some((page) => page.rows.some(({ source }) => source)))
    setHasFiles(true);
  const columns = useMemo(
    () => (hasFiles ? [fileColumn(), ...table.columns] : table.columns),
    [hasFiles, table.columns],
  );
  const widths = useWidths(table, columns);
  const grid = useRef<GridHandle>(null);
  const firstOwn = Math.max(0, columns.findIndex(isOwn));
  if (rows.total && columns.length && (!selected || selected.at.row >= rows.total))
    setSelected(
      only({ row: selected ? rows.total - 1 : 0, column: selected?.at.column ?? firstOwn }),
    );

  async function goTo(row: number, column?: string | null) {
    const position = await call("post", "/api/tables/{table}/position", {
      table: table.id,
      row,
      body: useViews.getState()[table.id] ?? NO_VIEW,
    });
    const index = columns.findIndex(({ name }) => name === column);
    if (position !== null)
      setSelected(only({ row: position, column: index < 0 ? firstOwn : index }));
    if (!review.doubt) grid.current?.focus();
  }
  const context: Context = {
    table,
    view,
    columns,
    rows,
    selected,
    goTo,
    showLastColumn: () => setSelected(only({ row: selected?.at.row ?? 0, column: columns.length })),
  };
  const actions = actionsOf(context);
  const { named, row, column, value, writable, height } = actions;
  const latest = useRef({ goTo, actions });
  useEffect(() => {
    latest.current = { goTo, actions };
  });
  const { doubt } = review;
  useEffect(() => {
    if (doubt) attempt(() => latest.current.goTo(doubt.row, doubt.column));
    else if (document.activeElement === document.body) grid.current?.focus();
  }, [doubt]);
  useEffect(() => {
    useSelection.setState({
      table: {
        id: table.id,
        name: table.name,
        selected: height,
        rows: () => latest.current.actions.ids(),
      },
    });
    return () => useSelection.setState({ table: undefined });
  }, [table.id, table.name, height]);
  // Keys that a text box also uses work only in the grid.
  useCommands(
    Object.values(named).map((action) => ({
      ...action,
      keys: action === named.addRow ? named.addRow.keys : undefined,
      group: t("Table", "表格"),
    })),
  );

  const totals = useAsk(
    "/api/tables/{table}/totals",
    { table: table.id, body: { view } },
    { topics: topicsOf(table), keep: true, enabled: columns.some(({ kind }) => kind === "number") },
  ).data;
  const merges = rows.pages
    .flatMap((page) => page.merges)
    .map(({ row, col, rowspan, colspan, texts }) => ({
      top: row,
      left: col + firstOwn,
      bottom: row + rowspan - 1,
      right: col + firstOwn + colspan - 1,
      texts,
    }));
  function cell({ row: position, column: index }: Place) {
    if (index < 0) return gutterOf(position, rows.at(position));
    const [stored, own] = [rows.at(position), columns[index]];
    const look = stored && own && lookOf(stored, own);
    const texts = merges.find(({ top, left }) => top === position && left === index)?.texts ?? [];
    return look && (texts.length > 1 || (texts.length && !look.text))
      ? { ...look, text: texts.join(" / "), pills: undefined }
      : look;
  }
  const keys = Object.fromEntries(
    Object.values<Action>(named).flatMap((action) =>
      action.keys ? [[action.keys, () => action.disabled || action.run()]] : [],
    ),
  );
  const source = doubt ? doubt.source : row?.source;
  const besideOpen = useLayout((layout) => layout.beside.open) || !!doubt;
  const cited = doubt
    ? (review.candidates[review.choice]?.evidence ??
      review.candidates.find(({ evidence }) => evidence)?.evidence)
    : value?.evidence;
  const others = doubt ? review.candidates : (value?.flag && value.alternatives) || [];
  const marks = placesOf(cited, row?.cells, source?.pages?.[0]);
  return (
    <div className="pane-body">
      <TableBar {...{ context, actions, whole, review, parts, hasFiles }} />
      <div className="split">
        <div className="pane-body">
          <Chips context={context} />
          {rows.error && <Notice tone="error">{rows.error.message}</Notice>}
          <Grid
            ref={grid}
            label={table.name}
            description={
              column && row
                ? `${headingOf(column)}, ${(selected?.at.row ?? 0) + 1}: ${lookOf(row, column).text} ${say(value?.flag)}`
                : table.name
            }
            gutter={{
              width: 42 + 8 * Math.max(2, String(rows.total).length),
              head: <span className="column-head gutter">#</span>,
              foot: (
                <Button
                  className="add-row"
                  icon={Plus}
                  label={named.addRow.name}
                  keys="Alt+N"
                  disabled={named.addRow.disabled}
                  onClick={named.addRow.run}
                />
              ),
            }}
            columns={columns.map((each, index) => ({
              id: each.name,
              width: widths[index] ?? 0,
              head: <ColumnHead column={each} context={context} />,
              foot: index ? (
                <ColumnTotal column={each} totals={totals} />
              ) : (
                <span className="column-foot first clip">
                  {t(
                    `${number(rows.total ?? 0)} ${rows.total === 1 ? "row" : "rows"}`,
                    `${number(rows.total ?? 0)} 行`,
                  )}
                </span>
              ),
            }))}
            length={rows.total ?? 0}
            version={`${rows.version} ${language()} ${JSON.stringify(table.columns)}`}
            {...{ cell, merges, selected }}
            onView={rows.onView}
            onSelect={(next) => {
              review.stop();
              setSelected(next);
            }}
            onResize={(name, pixels) =>
              name.startsWith("@") ||
              attempt(() =>
                call("post", "/api/tables/{table}/columns/width", {
                  table: table.id,
                  column: name,
                  pixels: Math.round(pixels),
                }),
              )
            }
            editable={writable ? typedForm(value?.data, value?.kind) : undefined}
            onEdit={actions.write}
            onPaste={actions.paste}
            onMenu={(at) => openMenu(at, actions.menu)}
            keys={{
              ...keys,
              Backspace: keys.Delete,
              "Mod+Y": keys["Mod+Shift+Z"],
              "Mod+X": () => named.clear.disabled || named.copy.run().then(named.clear.run),
              "Alt+ArrowDown":
                column &&
                (() => openMenu(document.activeElement as Element, columnMenu(context, column))),
            }}
          />
          {rows.total === 0 && <NoRows table={table} />}
          {doubt ? (
            <ReviewCard
              key={`${doubt.row}/${doubt.column}`}
              review={review}
              doubt={doubt}
              heading={columns.filter(({ name }) => name === doubt.column).map(headingOf)[0]}
            />
          ) : (
            <CellBar actions={actions} />
          )}
        </div>
        {besideOpen && hasFiles && (
          <Beside>
            {source?.file_id ? (
              <DocumentView
                file={source.file_id}
                marks={marks}
                hints={others.flatMap(({ evidence }, index) =>
                  evidence && JSON.stringify(evidence) !== JSON.stringify(cited)
                    ? { evidence, tone: "other" as const, label: doubt && String(index + 1) }
                    : [],
                )}
                leastZoom={doubt && cited ? READABLE_ZOOM : undefined}
                onPick={
                  doubt?.column ? review.pick : writable && height === 1 ? actions.fill : undefined
                }
                otherwise={
                  !named.typeRow.disabled && (
                    <Button icon={named.typeRow.icon} onClick={named.typeRow.run}>
                      {named.typeRow.name}
                    </Button>
                  )
                }
              />
            ) : (
              <p className="empty muted">
                {row
                  ? t("This row has no document.", "这一行没有对应的文档。")
                  : t(
                      "Select a cell to see its place on the page.",
                      "选中单元格，即可看到它在原文中的位置。",
                    )}
              </p>
            )}
            {!doubt && <WholeValue data={value?.data} />}
          </Beside>
        )}
      </div>
    </div>
  );
}

/** A derived value is shown by those it came from; one with no place, by its row's first page. */
function placesOf(
  cited: Evidence | null | undefined,
  cells: Record<string, { evidence?: Evidence | null }> = {},
  firstPage?: number,
): Evidence[] {
  const places = [cited, ...(cited?.sources ?? []).map((name) => cells[name]?.evidence)].filter(
    (evidence) => evidence?.page,
  ) as Evidence[];
  return places.length || !firstPage ? places : [{ text: "", method: "reader", page: firstPage }];
}
