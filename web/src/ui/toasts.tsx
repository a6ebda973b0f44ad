import { CircleAlert, CircleCheck, X } from "lucide-react";
import { useEffect, useRef } from "react";
import { create } from "zustand";
import { t } from "../i18n";

interface Toast {
  text: string;
  failed?: boolean;
  action?: { name: string; run: () => unknown };
}

const MOST_TOASTS = 3;
const SECONDS = { plain: 4, withAction: 8, failed: 12 };

const useToasts = create<Toast[]>(() => []);

const dismiss = (gone: Toast) =>
  useToasts.setState((all) => all.filter((each) => each !== gone), true);

/** An offer such as "Undo" ends with the next toast, as it would no longer mean the same. */
function show(shown: Toast) {
  useToasts.setState(
    (all) =>
      [shown, ...all.filter((each) => each.text !== shown.text && !each.action)].slice(
        0,
        MOST_TOASTS,
      ),
    true,
  );
  setTimeout(
    () => dismiss(shown),
    1000 * SECONDS[shown.failed ? "failed" : shown.action ? "withAction" : "plain"],
  );
}

export const toast = (text: string, action?: Toast["action"]) => show({ text, action });

export const report = (error: unknown) =>
  show({ text: error instanceof Error ? error.message : String(error), failed: true });

/** Do what the user asked; if it fails, say why. */
export function attempt(action: () => unknown) {
  (async () => action())().catch(report);
}

export function Toasts() {
  const toasts = useToasts();
  const layer = useRef<HTMLDivElement>(null);
  useEffect(() => {
    // Showing it again lifts it above any dialog that has opened since.
    layer.current?.togglePopover(false);
    layer.current?.togglePopover(true);
  }, [toasts]);
  return (
    <div className="toasts" popover="manual" ref={layer} aria-live="polite">
      {toasts.map((each) => (
        <div
          key={each.text}
          className={each.failed ? "toast failed" : "toast"}
          role={each.failed ? "alert" : "status"}
        >
          {each.failed ? <CircleAlert /> : <CircleCheck />}
          <span className="grow">{each.text}</span>
          {each.action && (
            <button
              className="button"
              onClick={() => {
                dismiss(each);
                attempt(() => each.action?.run());
              }}
            >
              {each.action.name}
            </button>
          )}
          <button
            className="button quiet square"
            aria-label={t("Dismiss", "关闭提示")}
            onClick={() => dismiss(each)}
          >
            <X />
          </button>
        </div>
      ))}
    </div>
  );
}
