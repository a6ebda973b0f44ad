import {
  CircleAlert,
  CircleCheck,
  Info,
  LoaderCircle,
  TriangleAlert,
  type LucideIcon,
} from "lucide-react";
import {
  useId,
  useState,
  type ComponentProps,
  type KeyboardEvent,
  type MouseEvent,
  type ReactNode,
} from "react";
import { t } from "../i18n";
import { report } from "./toasts";

export const classes = (...names: (string | false | null | undefined)[]) =>
  names.filter(Boolean).join(" ");

const isMac = navigator.userAgent.includes("Mac");

/** "Mod+K" as this computer's keyboard spells it. */
export const keyName = (keys: string) => keys.replace("Mod+", isMac ? "⌘" : "Ctrl+");

interface ButtonProps extends Omit<ComponentProps<"button">, "onClick"> {
  icon?: LucideIcon;
  tone?: "primary" | "quiet" | "danger" | "warning";
  /** The name of a button that shows only its icon. */
  label?: string;
  keys?: string;
  /** While a returned promise is pending the button is busy; if it fails, a toast says why. */
  onClick?: (event: MouseEvent<HTMLButtonElement>) => unknown;
}

export function Button({
  icon,
  tone,
  label,
  keys,
  onClick,
  children,
  className,
  ...rest
}: ButtonProps) {
  const [busy, setBusy] = useState(false);
  const Icon = busy && icon ? LoaderCircle : icon;
  function click(event: MouseEvent<HTMLButtonElement>) {
    const result = busy ? undefined : onClick?.(event);
    if (!(result instanceof Promise)) return;
    setBusy(true);
    void result.catch(report).finally(() => setBusy(false));
  }
  return (
    <button
      type="button"
      className={classes(
        "button",
        tone ?? (!children && "quiet"),
        !children && "square",
        className,
      )}
      aria-label={label}
      aria-busy={busy || undefined}
      title={[label, keys && keyName(keys)].filter(Boolean).join("  ") || undefined}
      onClick={click}
      {...rest}
    >
      {Icon && <Icon className={classes(busy && "spin")} />}
      {children}
    </button>
  );
}

export function Field({
  label,
  hint,
  children,
}: {
  label: string;
  hint?: string;
  children: ReactNode;
}) {
  return (
    <div className="field" title={hint || undefined}>
      <label>
        <span className="field-label">{label}</span>
        {children}
      </label>
      {hint && <p className="hint">{hint}</p>}
    </div>
  );
}

export function Group({
  label,
  hint,
  children,
}: {
  label: string;
  hint?: string;
  children: ReactNode;
}) {
  const id = useId();
  return (
    <div className="field" role="group" aria-labelledby={id}>
      <span className="field-label" id={id}>
        {label}
      </span>
      {children}
      {hint && <p className="hint">{hint}</p>}
    </div>
  );
}

export type Choices<T> = readonly (readonly [value: T, name: string])[];

interface ChoiceProps<T> {
  label?: string;
  value: T;
  choices: Choices<T>;
  onChange: (value: T) => void;
}

export function Select<T>({ label, value, choices, onChange }: ChoiceProps<T>) {
  return (
    <select
      aria-label={label}
      value={choices.findIndex(([each]) => each === value)}
      onChange={(event) => {
        const chosen = choices[Number(event.target.value)];
        if (chosen) onChange(chosen[0]);
      }}
    >
      {choices.map(([, name], index) => (
        <option key={index} value={index}>
          {name}
        </option>
      ))}
    </select>
  );
}

export function Segments<T>({ label, value, choices, onChange }: ChoiceProps<T>) {
  return (
    <div className="segments" role="group" aria-label={label}>
      {choices.map(([each, name], index) => (
        <button
          key={index}
          type="button"
          aria-pressed={each === value}
          onClick={() => onChange(each)}
        >
          {name}
        </button>
      ))}
    </div>
  );
}

export function Check({
  label,
  checked,
  onChange,
}: {
  label: string;
  checked: boolean;
  onChange: (on: boolean) => void;
}) {
  return (
    <label className="check">
      <input
        type="checkbox"
        checked={checked}
        onChange={(event) => onChange(event.target.checked)}
      />
      {label}
    </label>
  );
}

export function Empty({
  icon: Icon,
  title,
  text,
  children,
}: {
  icon: LucideIcon;
  title: string;
  text?: string;
  children?: ReactNode;
}) {
  return (
    <div className="empty">
      <span className="empty-icon">
        <Icon />
      </span>
      <strong>{title}</strong>
      {text && <p>{text}</p>}
      {children && <div className="row">{children}</div>}
    </div>
  );
}

const NOTICE_ICONS = {
  info: Info,
  warning: TriangleAlert,
  error: CircleAlert,
  success: CircleCheck,
};

export function Notice({
  tone = "info",
  children,
}: {
  tone?: keyof typeof NOTICE_ICONS;
  children: ReactNode;
}) {
  const Icon = NOTICE_ICONS[tone];
  return (
    <div className={`notice ${tone}`} role={tone === "error" ? "alert" : undefined}>
      <Icon />
      <div className="grow">{children}</div>
    </div>
  );
}

/** What stands in for an answer that has not come, or cannot. */
export function Pending({
  query,
  text,
}: {
  query: { error: Error | null; refetch: () => unknown };
  text?: string;
}) {
  if (query.error) {
    return (
      <Empty
        icon={CircleAlert}
        title={t("This could not be shown", "无法显示")}
        text={query.error.message}
      >
        <Button onClick={() => query.refetch()}>{t("Try again", "重试")}</Button>
      </Empty>
    );
  }
  return (
    <div className="empty loading" role="status">
      <LoaderCircle className="spin" />
      <p>{text ?? t("Loading…", "正在加载…")}</p>
    </div>
  );
}

export function Progress({ label, share }: { label: string; share: number }) {
  const percent = Math.round(100 * (share || 0));
  return (
    <div className="progress" role="progressbar" aria-label={label} aria-valuenow={percent}>
      <div style={{ width: `${Math.max(percent, 3)}%` }} />
    </div>
  );
}

/** Enter and Escape belong to an input method while it composes. Safari reports 229 instead. */
export const composing = (event: KeyboardEvent | globalThis.KeyboardEvent) =>
  ("nativeEvent" in event ? event.nativeEvent : event).isComposing || event.keyCode === 229;
