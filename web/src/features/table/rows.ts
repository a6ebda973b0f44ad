import { useQueries } from "@tanstack/react-query";
import { useMemo, useState } from "react";
import { routeQuery, useAsk } from "../../api/live";
import { widthOf } from "./cells";
import { NO_VIEW, topicsOf, type Column, type Row, type Table, type View } from "./tables";

const PAGE = 100;
const AHEAD = 15; // Rows fetched beyond those drawn, so that scrolling meets no gap.

const pageOf = (position: number) => Math.floor(Math.max(0, position) / PAGE);

/** The rows near those in view, and the page of the cell in use. No others are held. */
export function useRows(table: Table, view: View, inUse: number | undefined) {
  const [first, setFirst] = useState(0);
  const [last, setLast] = useState(0);
  const [known, setKnown] = useState<number>();
  const wanted = new Set([
    pageOf(inUse ?? first * PAGE),
    ...Array.from({ length: last - first + 1 }, (_, index) => first + index),
  ]);
  const answers = useQueries({
    queries: [...wanted].map((page) =>
      routeQuery(
        "post",
        "/api/tables/{table}/page",
        { table: table.id, offset: page * PAGE, limit: PAGE, body: view },
        { topics: topicsOf(table) },
      ),
    ),
  });
  const pages = answers.flatMap(({ data }) => data ?? []);
  const total =
    answers.toSorted((a, b) => b.dataUpdatedAt - a.dataUpdatedAt)[0]?.data?.total ?? known;
  if (total !== known) setKnown(total);
  return {
    total,
    pages,
    error: answers.find(({ error }) => error)?.error,
    version: answers.map(({ dataUpdatedAt }) => dataUpdatedAt).join(),
    at: (position: number): Row | undefined =>
      pages.find(({ offset }) => offset === pageOf(position) * PAGE)?.rows[position % PAGE],
    onView(top: number, bottom: number) {
      setFirst(pageOf(top - AHEAD));
      setLast(pageOf(Math.max(top, bottom) + AHEAD));
    },
  };
}

const ROWS_MEASURED = 40;

/** Fitted to the table's first rows as they arrive. An edit or a filter moves no column. */
export function useWidths(table: Table, columns: Column[]) {
  const version = `${Math.min(table.rows, ROWS_MEASURED)} ${columns.length}`;
  const first = useAsk(
    "/api/tables/{table}/page",
    { table: table.id, limit: ROWS_MEASURED, body: NO_VIEW },
    { version, keep: true },
  ).data;
  return useMemo(
    () => columns.map((column) => widthOf(column, first?.rows ?? [])),
    [columns, first],
  );
}

export type Rows = ReturnType<typeof useRows>;
