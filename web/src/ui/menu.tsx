import { Check, type LucideIcon } from "lucide-react";
import { useLayoutEffect, useRef, type KeyboardEvent } from "react";
import { create } from "zustand";
import { classes, keyName } from "./controls";
import { attempt } from "./toasts";

export interface Action {
  name: string;
  run: () => unknown;
  icon?: LucideIcon;
  keys?: string;
  checked?: boolean;
  disabled?: boolean;
  danger?: boolean;
}

/** "-" draws a line; false is left out. */
export type MenuItem = Action | "-" | false | null | undefined;

interface Opened {
  x: number;
  y: number;
  items: (Action | "-")[];
  opener: Element | null;
}

const useMenu = create<{ opened?: Opened }>(() => ({}));

type Trigger = Pick<
  MouseEvent,
  "type" | "clientX" | "clientY" | "currentTarget" | "preventDefault"
>;

/** Below an element or a clicked button, or at the pointer of a right click. */
export function openMenu(at: Trigger | Element, items: MenuItem[]) {
  let x, y;
  if (!(at instanceof Element) && at.type === "contextmenu") {
    at.preventDefault();
    [x, y] = [at.clientX, at.clientY];
  } else {
    const box = (
      at instanceof Element ? at : (at.currentTarget as Element)
    ).getBoundingClientRect();
    [x, y] = [box.left, box.bottom + 4];
  }
  useMenu.setState({
    opened: { x, y, items: items.filter((item) => !!item), opener: document.activeElement },
  });
}

export function Menus() {
  const { opened } = useMenu();
  return opened && <Menu {...opened} />;
}

const MARGIN = 8;

function Menu({ x, y, items, opener }: Opened) {
  const element = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const menu = element.current;
    if (!menu) return;
    menu.togglePopover(true);
    menu.style.left = `${Math.min(x, innerWidth - menu.offsetWidth - MARGIN)}px`;
    menu.style.top = `${Math.max(MARGIN, Math.min(y, innerHeight - menu.offsetHeight - MARGIN))}px`;
    menu.focus();
  }, [x, y]);

  function close() {
    useMenu.setState({ opened: undefined });
    if (opener instanceof HTMLElement) opener.focus();
  }
  function onKeyDown(event: KeyboardEvent) {
    const buttons = [...event.currentTarget.querySelectorAll<HTMLElement>("button:enabled")];
    const at = buttons.indexOf(document.activeElement as HTMLElement);
    const next = { ArrowDown: at + 1, ArrowUp: Math.max(at, 0) - 1, Home: 0, End: -1 }[event.key];
    if (next !== undefined) buttons.at(next % buttons.length)?.focus();
    else if (event.key === "Escape" || event.key === "Tab") close();
    else return;
    event.preventDefault();
  }
  return (
    <div
      ref={element}
      className="menu"
      role="menu"
      popover="manual"
      tabIndex={-1}
      onKeyDown={onKeyDown}
      onContextMenu={(event) => event.preventDefault()}
      onMouseDown={(event) => event.preventDefault()}
      onBlur={(event) =>
        event.currentTarget.contains(event.relatedTarget) || useMenu.setState({ opened: undefined })
      }
    >
      {items.map((item, index) =>
        item === "-" ? (
          <hr key={index} />
        ) : (
          <button
            key={index}
            role={item.checked === undefined ? "menuitem" : "menuitemcheckbox"}
            aria-checked={item.checked}
            className={classes("option", item.danger && "dangerous")}
            disabled={item.disabled}
            onClick={() => {
              close();
              attempt(item.run);
            }}
          >
            {item.icon && <item.icon />}
            <span className="grow clip">{item.name}</span>
            {item.keys && <kbd aria-hidden>{keyName(item.keys)}</kbd>}
            {item.checked && <Check />}
          </button>
        ),
      )}
    </div>
  );
}
