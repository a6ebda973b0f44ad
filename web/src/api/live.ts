import { notifyManager, QueryClient, queryOptions, useQuery } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { create } from "zustand";
import { call, eventsOf, send, type Arguments, type Reply, type Route } from "./client";
import type { paths } from "./schema";

export const queries = new QueryClient({
  defaultOptions: {
    // The server is on this computer, so being offline means nothing.
    queries: { retry: false, staleTime: Infinity, gcTime: 30_000, networkMode: "always" },
  },
});

// Draw an answer as it arrives, not a timer later.
notifyManager.setScheduler(queueMicrotask);

export const useConnection = create(() => ({ lost: false }));

interface Options<R> {
  /** Ask again when the server says that one of these changed. "table:" means every table. */
  topics?: string[];
  enabled?: boolean;
  /** Ask again when this differs, for an answer that no topic covers. */
  version?: string;
  /** Show the last answer while the one for new arguments is on its way. */
  keep?: boolean;
  /** Ask again and again while this holds, for progress that is not stored. */
  pollWhile?: (reply: R) => boolean;
}

interface Answer<R> {
  reply: R;
  restUntil: number;
}

// A costly answer rests twice as long as it took, so that following a run cannot slow the run.
const REST = 2;
const MOST_REST_MILLISECONDS = 2000;
const POLL_MILLISECONDS = 400;
const RECONNECT_MILLISECONDS = 1500;

/** For `useQuery` and `useQueries`. */
export function routeQuery<M extends "get" | "post", P extends Route<M>>(
  method: M,
  route: P,
  args: Arguments<P, M>,
  { topics = [], enabled, version, keep, pollWhile }: Options<Reply<P & keyof paths, M>>,
) {
  type R = Reply<P, M>;
  return queryOptions<Answer<R>, Error, R>({
    queryKey: [method, route, args, version],
    queryFn: async ({ signal }) => {
      const start = performance.now();
      const reply = await call(method, route, args, signal);
      const took = performance.now() - start;
      return {
        reply,
        restUntil: performance.now() + Math.min(took * REST, MOST_REST_MILLISECONDS),
      };
    },
    select: unwrap,
    meta: { topics },
    enabled,
    placeholderData: keep ? (last) => last : undefined,
    refetchInterval: ({ state }) =>
      !!state.data && !!pollWhile?.(state.data.reply) && POLL_MILLISECONDS,
  });
}

const unwrap = <R>(data: Answer<R>) => data.reply;

/** A GET whose answer stays current. */
export function useGet<P extends Route<"get">>(
  route: P,
  args: Arguments<P, "get">,
  options: Options<Reply<P>> = {},
) {
  return useQuery(routeQuery("get", route, args, options));
}

/** The same for a POST that changes nothing, but needs a body. */
export function useAsk<P extends Route<"post">>(
  route: P,
  args: Arguments<P, "post">,
  options: Options<Reply<P, "post">> = {},
) {
  return useQuery(routeQuery("post", route, args, options));
}

/** `value`, once it has stopped changing. */
export function useSettled<T>(value: T, milliseconds = 250) {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), milliseconds);
    return () => clearTimeout(timer);
  }, [value, milliseconds]);
  return settled;
}

const sleep = (milliseconds: number) => new Promise((resume) => setTimeout(resume, milliseconds));

const waiting = new WeakSet<object>();

/** Ask again for all that depends on these topics; with none, for everything. */
export function refresh(changed?: string[]) {
  const follows = (topic: string) =>
    changed?.some((each) => (topic.endsWith(":") ? each.startsWith(topic) : each === topic)) ??
    true;
  const stale = queries.getQueryCache().findAll({
    predicate: (query) => ((query.meta?.topics ?? []) as string[]).some(follows),
  });
  return Promise.all(
    stale.map(async (query) => {
      if (waiting.has(query)) return;
      waiting.add(query);
      // Cancelling would starve a slow answer during a run; not asking again could leave it stale.
      if (query.state.fetchStatus === "fetching") await query.promise?.catch(() => undefined);
      await sleep(
        ((query.state.data as Answer<unknown> | undefined)?.restUntil ?? 0) - performance.now(),
      );
      waiting.delete(query);
      await queries.invalidateQueries(
        { queryKey: query.queryKey, exact: true },
        { cancelRefetch: false },
      );
    }),
  );
}

/** Follow the server's changes for as long as the window is open. */
export async function followChanges() {
  for (;;) {
    try {
      for await (const topics of eventsOf<string[]>(await send("get", "/api/events", {}))) {
        useConnection.setState({ lost: false });
        void refresh(topics.length ? topics : undefined);
      }
    } catch {
      // However the stream ends, the cure is the same.
    }
    useConnection.setState({ lost: true });
    await sleep(RECONNECT_MILLISECONDS);
  }
}
