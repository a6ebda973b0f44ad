import { create } from "zustand";

/** What the user is looking at, for the agents and the assistant to work on. */
export interface Selection {
  /** The document in the active tab, or beside the active table. */
  file?: { id: number; name: string };
  /** The active table, how many of its rows are selected, and a way to get their ids. */
  table?: { id: number; name: string; selected: number; rows: () => Promise<number[]> };
}

export const useSelection = create<Selection>(() => ({}));
