import { useQuery } from "@tanstack/react-query";
import { Search } from "lucide-react";
import { Fragment, useState, type KeyboardEvent } from "react";
import { useSettled } from "../api/live";
import { t } from "../i18n";
import { composing, keyName } from "../ui/controls";
import { closeDialog, Modal } from "../ui/dialogs";
import { attempt } from "../ui/toasts";
import { features, type Command } from "./feature";

/** Whether `name` holds every word of `text`. */
export const matches = (name: string, text: string) =>
  text
    .toLowerCase()
    .split(/\s+/)
    .every((word) => name.toLowerCase().includes(word));

const MOST_SHOWN = 100;

async function find(text: string) {
  const found = await Promise.allSettled(features.map((feature) => feature.find?.(text) ?? []));
  return found.flatMap((each) => (each.status === "fulfilled" ? each.value : []));
}

export function Palette({
  commands,
  label,
  only,
}: {
  commands: Command[];
  label?: string;
  only?: boolean;
}) {
  const [text, setText] = useState("");
  const [at, setAt] = useState(0);
  const sought = useSettled(text.trim(), 100);
  const found = useQuery({
    queryKey: ["palette", sought],
    queryFn: () => find(sought),
    enabled: !only && !!sought,
    gcTime: 0,
  });
  const shown = [
    ...commands.filter(({ name, hint }) => matches(`${name} ${hint ?? ""}`, text)),
    ...(found.data ?? []),
  ].slice(0, MOST_SHOWN);
  const prompt = label ?? t("Search, or type a command", "搜索，或输入命令");

  function choose(command?: Command) {
    if (!command) return;
    closeDialog();
    setTimeout(() => attempt(command.run)); // After the focus has gone back.
  }
  function onKeyDown(event: KeyboardEvent) {
    if (composing(event)) return;
    if (event.key === "ArrowDown") setAt((at + 1) % shown.length || 0);
    else if (event.key === "ArrowUp") setAt((at + shown.length - 1) % shown.length || 0);
    else if (event.key === "Enter") choose(shown[at]);
    else return;
    event.preventDefault();
  }
  return (
    <Modal label={prompt} className="palette">
      <div className="palette-input">
        <Search />
        <input
          role="combobox"
          aria-label={prompt}
          aria-expanded={shown.length > 0}
          aria-controls="palette-list"
          aria-activedescendant={shown[at] && `palette-${at}`}
          placeholder={prompt}
          value={text}
          onKeyDown={onKeyDown}
          onChange={(event) => {
            setText(event.target.value);
            setAt(0);
          }}
        />
        <kbd>Esc</kbd>
      </div>
      <div id="palette-list" role="listbox" aria-label={prompt} hidden={!shown.length}>
        {shown.map((command, index) => (
          <Fragment key={index}>
            {command.group !== shown[index - 1]?.group && (
              <div className="palette-group" aria-hidden>
                {command.group}
              </div>
            )}
            <div
              id={`palette-${index}`}
              role="option"
              className="option"
              aria-selected={index === at}
              ref={
                index === at
                  ? (option) => void option?.scrollIntoView({ block: "nearest" })
                  : undefined
              }
              onPointerMove={() => setAt(index)}
              onClick={() => choose(command)}
            >
              {command.icon && <command.icon />}
              <span className="clip option-name">{command.name}</span>
              <span className="grow clip muted">{command.hint}</span>
              {command.keys && <kbd>{keyName(command.keys)}</kbd>}
            </div>
          </Fragment>
        ))}
      </div>
      {!shown.length && (
        <p className="palette-none">
          {t("Nothing matches. Try fewer words.", "没有匹配项，试试更少的字词。")}
        </p>
      )}
    </Modal>
  );
}
