import {
  ArrowLeftRight,
  Command as CommandIcon,
  PanelBottom,
  PanelLeft,
  PanelRight,
  SquareDashed,
  X,
} from "lucide-react";
import { useEffect, useRef } from "react";
import { t } from "../i18n";
import { composing } from "../ui/controls";
import { openDialog } from "../ui/dialogs";
import { attempt } from "../ui/toasts";
import { features, type Command } from "./feature";
import { closeTab, cycleTabs, togglePane, useLayout } from "./layout";
import { Palette } from "./Palette";

const mounted = new Set<{ current: Command[] }>();

/** Offer these for as long as the component is shown. */
export function useCommands(commands: Command[]) {
  const latest = useRef(commands);
  useEffect(() => {
    latest.current = commands;
  });
  useEffect(() => {
    mounted.add(latest);
    return () => void mounted.delete(latest);
  }, []);
}

export const openPalette = () => openDialog(<Palette commands={allCommands()} />);

function focusNextPane() {
  const panes = [...document.querySelectorAll<HTMLElement>("[data-pane]")];
  const next =
    panes[(panes.findIndex((pane) => pane.contains(document.activeElement)) + 1) % panes.length];
  (next?.querySelector<HTMLElement>("[data-first]") ?? next?.querySelector("button"))?.focus();
}

function allCommands(): Command[] {
  const group = t("Window", "窗口");
  const own: Command[] = [
    {
      group,
      icon: PanelLeft,
      keys: "Mod+B",
      name: t("Show or hide the files", "显示或隐藏文件栏"),
      run: () => togglePane("left"),
    },
    {
      group,
      icon: PanelRight,
      keys: "Mod+I",
      name: t("Show or hide the agents", "显示或隐藏智能体"),
      run: () => togglePane("right"),
    },
    {
      group,
      icon: PanelBottom,
      keys: "Mod+J",
      name: t("Show or hide the workflow", "显示或隐藏工作流"),
      run: () => togglePane("bottom"),
    },
    {
      group,
      icon: SquareDashed,
      keys: "F6",
      name: t("Go to the next pane", "转到下一个窗格"),
      run: focusNextPane,
    },
    {
      group,
      icon: ArrowLeftRight,
      keys: "Alt+]",
      name: t("Next tab", "下一个标签页"),
      run: () => cycleTabs(1),
    },
    {
      group,
      icon: ArrowLeftRight,
      keys: "Alt+[",
      name: t("Previous tab", "上一个标签页"),
      run: () => cycleTabs(-1),
    },
    {
      group,
      icon: X,
      keys: "Alt+W",
      name: t("Close the tab", "关闭标签页"),
      run: () => closeTab(useLayout.getState().active),
    },
    {
      group,
      icon: CommandIcon,
      keys: "Mod+K",
      name: t("Show all commands", "显示全部命令"),
      run: openPalette,
    },
  ];
  const shown = [...mounted].flatMap((each) => each.current);
  return [...shown, ...features.flatMap((feature) => feature.commands?.() ?? []), ...own].filter(
    (command) => !command.disabled,
  );
}

/** Such as "Mod+Shift+Z". With Alt the physical key counts, as macOS would type a symbol. */
export function keysOf(event: KeyboardEvent) {
  const physical =
    { BracketLeft: "[", BracketRight: "]" }[event.code] ?? /^Key(.)$/.exec(event.code)?.[1];
  const key =
    (event.altKey && physical) || (event.key.length === 1 ? event.key.toUpperCase() : event.key);
  return [
    (event.ctrlKey || event.metaKey) && "Mod",
    event.altKey && "Alt",
    event.shiftKey && "Shift",
    key,
  ]
    .filter(Boolean)
    .join("+");
}

export function onShortcut(event: KeyboardEvent) {
  if (event.defaultPrevented || composing(event) || document.querySelector("dialog[open]")) return;
  if (!(event.ctrlKey || event.metaKey || event.altKey || /^F\d/.test(event.key))) return;
  const command = allCommands().find(({ keys }) => keys === keysOf(event));
  if (!command) return;
  event.preventDefault();
  attempt(command.run);
}
