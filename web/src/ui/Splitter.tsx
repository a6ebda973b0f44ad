import type { KeyboardEvent, PointerEvent } from "react";

interface Props {
  label: string;
  /** Where the pane that it sizes lies. */
  side: "left" | "right" | "bottom";
  size: number;
  least: number;
  most: number;
  onResize: (size: number) => void;
}

const KEY_STEP = 24;

export function Splitter({ label, side, size, least, most, onResize }: Props) {
  const upright = side !== "bottom";
  const resize = (from: number, moved: number) =>
    onResize(
      Math.round(Math.max(least, Math.min(most, from + (side === "left" ? moved : -moved)))),
    );

  function onPointerDown(down: PointerEvent<HTMLElement>) {
    const bar = down.currentTarget;
    // A small window may show the pane narrower than its remembered size.
    const pane = (
      side === "left" ? bar.previousElementSibling : bar.nextElementSibling
    ) as HTMLElement;
    const from = upright ? pane.offsetWidth : pane.offsetHeight;
    down.preventDefault();
    bar.setPointerCapture(down.pointerId);
    bar.onpointermove = (move) =>
      resize(from, upright ? move.clientX - down.clientX : move.clientY - down.clientY);
    bar.onpointerup = bar.onpointercancel = () => (bar.onpointermove = null);
  }
  function onKeyDown(event: KeyboardEvent) {
    const direction = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 }[event.key];
    if (direction) resize(size, direction * KEY_STEP);
  }
  return (
    <div
      className="splitter"
      role="separator"
      tabIndex={0}
      aria-label={label}
      aria-orientation={upright ? "vertical" : "horizontal"}
      aria-valuenow={size}
      aria-valuemin={least}
      aria-valuemax={most}
      onPointerDown={onPointerDown}
      onKeyDown={onKeyDown}
    />
  );
}
