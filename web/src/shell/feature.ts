import type { LucideIcon } from "lucide-react";
import type { ComponentType } from "react";
import type { Action } from "../ui/menu";
import type { Tab } from "./layout";

export interface Command extends Action {
  /** Its heading in the palette. */
  group: string;
  /** Shown after its name. */
  hint?: string;
}

export interface Page {
  id: string;
  icon: LucideIcon;
  name: () => string;
  View: ComponentType;
}

/** What `features/NAME/feature.tsx` exports by default. Features are found by that name. */
export interface Feature {
  /** Lower comes first wherever features are listed. */
  order: number;
  /** Kinds of tab in the centre, opened by `openTab`. */
  tabs?: Record<
    string,
    { icon: LucideIcon; name?: () => string; View: ComponentType<{ tab: Tab }> }
  >;
  /** A section of the left pane. */
  Sidebar?: ComponentType;
  /** A tab of the right pane. */
  right?: Page;
  /** A tab of the bottom pane. */
  bottom?: Page;
  /** Pages of the settings. */
  settings?: Page[];
  /** Drawn in the top bar, and always mounted. */
  TopBar?: ComponentType;
  /** Drawn in the strip at the head of the bottom pane, which is always in view. */
  Status?: ComponentType;
  /** Drawn above the centre's tabs. */
  Banner?: ComponentType;
  /** Offered in the palette; those with `keys` are shortcuts too. */
  commands?: () => Command[];
  /** What the palette also offers for the typed text, such as files of that name. */
  find?: (text: string) => Promise<Command[]>;
}

export const features: Feature[] = [];
