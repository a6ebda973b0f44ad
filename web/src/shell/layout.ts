import { create } from "zustand";
import { call } from "../api/client";

export interface Tab {
  kind: string;
  id: string;
  name: string;
}

export type Side = "left" | "right" | "bottom" | "beside";

export interface Pane {
  open: boolean;
  size: number;
  page?: string;
}

interface Layout extends Record<Side, Pane> {
  tabs: Tab[];
  active: string;
  /** The workflow on the canvas. */
  workflow?: string;
  /** The page of the settings. */
  settings?: string;
  drafts: Record<string, unknown>;
}

export const HOME: Tab = { kind: "home", id: "", name: "" };

export const TALLEST = 4000; // Taller than any screen, so the pane takes all that there is.

export const keyOf = (tab: Pick<Tab, "kind" | "id">) => `${tab.kind}:${tab.id}`;

export const useLayout = create<Layout>(() => ({
  left: { open: true, size: 232 },
  right: { open: false, size: 320 },
  bottom: { open: false, size: 400 },
  beside: { open: true, size: 440 },
  tabs: [HOME],
  active: keyOf(HOME),
  drafts: {},
}));

export const useActiveTab = () =>
  useLayout(({ tabs, active }) => tabs.find((tab) => keyOf(tab) === active) ?? HOME);

export const setPane = (side: Side, change: Partial<Pane>) =>
  useLayout.setState((layout) => ({ [side]: { ...layout[side], ...change } }));

export const togglePane = (side: Side) => setPane(side, { open: !useLayout.getState()[side].open });

export const showPage = (side: "right" | "bottom", page: string) =>
  setPane(side, { open: true, page });

/** Unless `quietly`, a bottom pane that would hide the tab makes room for it. */
export function openTab(kind: string, id: string | number = "", name = "", quietly = false) {
  const tab = { kind, id: String(id), name };
  if (!quietly && useLayout.getState().bottom.size === TALLEST)
    setPane("bottom", { size: innerHeight / 2 });
  useLayout.setState(({ tabs }) => ({
    tabs: tabs.some((each) => keyOf(each) === keyOf(tab)) ? tabs : [...tabs, tab],
    active: keyOf(tab),
  }));
}

export function openSettings(page?: string) {
  if (page) useLayout.setState({ settings: page });
  openTab("settings");
}

export function renameTab(tab: Tab, name: string) {
  if (tab.name === name) return;
  useLayout.setState(({ tabs }) => ({
    tabs: tabs.map((each) => (keyOf(each) === keyOf(tab) ? { ...each, name } : each)),
  }));
}

export function closeTab(key: string) {
  useLayout.setState(({ tabs, active }) => {
    const index = tabs.findIndex((tab) => keyOf(tab) === key);
    if (index < 1) return {}; // Home stays.
    return {
      tabs: tabs.toSpliced(index, 1),
      active: active === key ? keyOf(tabs[index + 1] ?? tabs[index - 1] ?? HOME) : active,
    };
  });
}

export function cycleTabs(step: number) {
  useLayout.setState(({ tabs, active }) => {
    const index = tabs.findIndex((tab) => keyOf(tab) === active);
    return { active: keyOf(tabs.at((index + step) % tabs.length) ?? HOME) };
  });
}

const SAVE_MILLISECONDS = 300;

/** The workspace keeps the layout: the browser's storage is lost with each launch's new port. */
export async function restoreLayout() {
  useLayout.setState((await call("get", "/api/layout", {})) as Partial<Layout>, false);
  let timer: number;
  useLayout.subscribe((layout) => {
    clearTimeout(timer);
    const save = () => call("put", "/api/layout", { body: { ...layout } }).catch(() => undefined);
    timer = window.setTimeout(save, SAVE_MILLISECONDS);
  });
}
