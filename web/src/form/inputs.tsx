import { Plus, X } from "lucide-react";
import { useState } from "react";
import { t } from "../i18n";
import { Button, composing } from "../ui/controls";
import type { Json } from "./schema";

interface Props<T> {
  label?: string;
  value: T;
  onChange: (value: T) => void;
}

/** Keeps half-typed text, until the value is changed from elsewhere, as by undo. */
function useDraft<T>(value: T, show: (value: T) => string) {
  const [draft, setDraft] = useState<{ text: string; of: string | undefined }>();
  const text = draft && draft.of === JSON.stringify(value) ? draft.text : show(value);
  return [text, (text: string, of: T) => setDraft({ text, of: JSON.stringify(of) })] as const;
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Text is JSON only if nothing is lost by that: 007 and 20-digit numbers stay text. */
function loosely(text: string) {
  const value = parsed(text);
  return value === undefined || (typeof value === "number" && String(value) !== text.trim())
    ? text
    : value;
}

export const asText = (value: unknown) =>
  typeof value === "string" ? value : value == null ? "" : JSON.stringify(value);

/** Any value: 60 is a number, true a flag, and what is not JSON is text. */
export function AnyInput({
  label,
  value,
  placeholder,
  numeric,
  onChange,
}: Props<unknown> & { placeholder?: string; numeric?: boolean }) {
  const [text, keep] = useDraft(value, (value) =>
    typeof value === "string" && loosely(value) !== value ? JSON.stringify(value) : asText(value),
  );
  return (
    <input
      aria-label={label}
      inputMode={numeric ? "decimal" : undefined}
      placeholder={placeholder}
      value={text}
      onChange={({ target }) => {
        const next =
          target.value === ""
            ? undefined
            : ((numeric ? parsed(target.value) : undefined) ?? loosely(target.value));
        keep(target.value, next);
        onChange(next);
      }}
    />
  );
}

export function JsonInput({
  label,
  value,
  rows = 6,
  onChange,
}: Props<unknown> & { rows?: number }) {
  const [text, keep] = useDraft(value, (value) => JSON.stringify(value, null, 2) ?? "");
  const broken = !!text.trim() && parsed(text) === undefined;
  return (
    <>
      <textarea
        className="mono"
        rows={rows}
        spellCheck={false}
        aria-label={label}
        aria-invalid={broken}
        value={text}
        onChange={({ target }) => {
          const next = parsed(target.value);
          const sound = next !== undefined || !target.value.trim();
          keep(target.value, sound ? next : value);
          if (sound) onChange(next);
        }}
      />
      {broken && (
        <span className="hint invalid">
          {t(
            "This is not valid JSON yet, so it is not applied.",
            "还不是有效的 JSON，因此尚未生效。",
          )}
        </span>
      )}
    </>
  );
}

/** Short texts, as removable pills. With `words`, a comma parts them, as on the command line. */
export function TagsInput({
  label,
  value,
  placeholder,
  words,
  onChange,
}: Props<readonly string[]> & { placeholder?: string; words?: boolean }) {
  const [text, setText] = useState("");
  function add() {
    const typed = (words ? text.split(/[,，、;；]/) : [text]).flatMap((each) => each.trim() || []);
    if (typed.length) onChange([...new Set([...value, ...typed])]);
    setText("");
  }
  return (
    <div className="tags">
      {value.map((tag) => (
        <span key={tag} className="badge">
          <span className="clip">{tag}</span>
          <button
            type="button"
            aria-label={t(`Remove ${tag}`, `移除 ${tag}`)}
            onClick={() => onChange(value.filter((each) => each !== tag))}
          >
            <X />
          </button>
        </span>
      ))}
      <input
        aria-label={label}
        placeholder={
          value.length ? undefined : (placeholder ?? t("Type, then press Enter", "输入后按回车"))
        }
        value={text}
        onChange={(event) => setText(event.target.value)}
        onBlur={add}
        onKeyDown={(event) => {
          if (composing(event) || event.key !== "Enter") return;
          event.preventDefault();
          add();
        }}
      />
    </div>
  );
}

/** Names, each with a value. */
export function PairsInput({ value, textOnly, onChange }: Props<Json> & { textOnly?: boolean }) {
  const [draft, setDraft] = useState<{ pairs: [string, unknown][]; of: string }>();
  const pairs = draft?.of === JSON.stringify(value) ? draft.pairs : Object.entries(value);
  function change(pairs: [string, unknown][]) {
    const named = Object.fromEntries(
      pairs.filter(([name]) => name).map(([name, each]) => [name, each ?? ""]),
    );
    setDraft({ pairs, of: JSON.stringify(named) });
    onChange(named);
  }
  return (
    <div className="stack tight">
      {pairs.map(([name, each], index) => {
        const label = t(`Value of ${name}`, `${name} 的值`);
        const set = (next: unknown) => change(pairs.with(index, [name, next]));
        return (
          <div key={index} className="pair">
            <input
              aria-label={t("Name", "名称")}
              placeholder={t("Name", "名称")}
              value={name}
              onChange={(event) => change(pairs.with(index, [event.target.value, each]))}
            />
            {textOnly ? (
              <input
                aria-label={label}
                value={asText(each)}
                onChange={(event) => set(event.target.value)}
              />
            ) : (
              <AnyInput label={label} placeholder={t("Value", "值")} value={each} onChange={set} />
            )}
            <Button
              icon={X}
              label={t(`Remove ${name}`, `移除 ${name}`)}
              onClick={() => change(pairs.toSpliced(index, 1))}
            />
          </div>
        );
      })}
      <AddButton onClick={() => change([...pairs, ["", ""]])} />
    </div>
  );
}

export function AddButton({ name, onClick }: { name?: string; onClick: () => void }) {
  return (
    <Button className="add" tone="quiet" icon={Plus} onClick={onClick}>
      {name ?? t("Add", "添加")}
    </Button>
  );
}
