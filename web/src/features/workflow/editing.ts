import { create } from "zustand";
import { call } from "../../api/client";
import { refresh, useGet } from "../../api/live";
import { withEntry } from "../../form/schema";
import { setDraft, useDraft } from "../../shell/drafts";
import { showPage, useLayout } from "../../shell/layout";
import { attempt } from "../../ui/toasts";
import { titled } from "../../ui/values";
import type { Flow, Positions } from "./graph";

export const useWorkflows = () => useGet("/api/workflows", {}, { topics: ["workflows"] });

export const draftKey = (name: string) => `workflow:${name}`;

export function openWorkflow(name: string) {
  useLayout.setState({ workflow: name });
  showPage("bottom", "workflow");
}

interface History {
  past: Flow[];
  future: Flow[];
  /** What the last edit touched. Typing on in one box is one step to undo. */
  topic?: string;
}

const MOST_UNDO = 200;
const NO_HISTORY: History = { past: [], future: [] };

const useHistories = create<Record<string, History>>(() => ({}));

/** The nodes at which the next run of each workflow will wait. */
export const useBreakpoints = create<Record<string, string[]>>(() => ({}));

/** JSON with sorted keys and no positions: moving a node is not a change to save. */
const meaning = (flow?: Flow) =>
  JSON.stringify({ ...flow, positions: undefined }, (_, value) =>
    value && typeof value === "object" && !Array.isArray(value)
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
      : value,
  );

export function useEditing(name: string) {
  const saved = useGet("/api/workflows/{name}", { name }, { topics: ["workflows"] });
  const [draft, keep] = useDraft<Flow>(draftKey(name));
  const history = useHistories((all) => all[name] ?? NO_HISTORY);
  const flow = draft ?? saved.data;
  const remember = (next: History) => useHistories.setState({ [name]: next });

  function show(next: Flow) {
    keep(next);
    if (meaning(next) !== meaning(saved.data)) return;
    attempt(async () => {
      await call("put", "/api/workflows/{name}/positions", { name, body: next.positions ?? {} });
      await saved.refetch();
      if (useLayout.getState().drafts[draftKey(name)] === next) keep(undefined);
    });
  }
  function change(next: Flow, topic?: string) {
    if (!flow) return;
    const goesOn = topic !== undefined && topic === history.topic;
    remember({
      past: goesOn ? history.past : [...history.past, flow].slice(-MOST_UNDO),
      future: [],
      topic,
    });
    show(next);
  }
  function travel(from: "past" | "future", to: "past" | "future") {
    const next = history[from].at(-1);
    if (!next || !flow) return;
    remember({ ...NO_HISTORY, [from]: history[from].slice(0, -1), [to]: [...history[to], flow] });
    show(next);
  }
  async function save() {
    await call("post", "/api/workflows", { name, body: { ...flow } });
    await refresh(["workflows"]);
    setDraft(draftKey(name), undefined);
  }
  return {
    saved,
    flow,
    unsaved: !!draft && meaning(draft) !== meaning(saved.data),
    change,
    save,
    undo: history.past.length ? () => travel("past", "future") : undefined,
    redo: history.future.length ? () => travel("future", "past") : undefined,
  };
}

export type Editing = ReturnType<typeof useEditing> & { flow: Flow };

export const withPositions = (flow: Flow, positions: Positions) =>
  withEntry(flow, "positions", { ...flow.positions, ...positions });

/** A workflow's title in the window's language, by its name. */
export function useJobTitle() {
  const { data } = useWorkflows();
  return (name: string) => titled(data?.find((each) => each.name === name)?.title, name);
}
