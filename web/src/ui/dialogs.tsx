import { X } from "lucide-react";
import { Fragment, useLayoutEffect, useRef, useState, type ReactNode } from "react";
import { create } from "zustand";
import { t } from "../i18n";
import { Button, classes, Field, Notice } from "./controls";

const useDialog = create<{ shown: ReactNode; serial: number }>(() => ({ shown: null, serial: 0 }));

/** Show a `<Dialog>` or `<Modal>`, in place of any other. */
export const openDialog = (shown: ReactNode) =>
  useDialog.setState(({ serial }) => ({ shown, serial: serial + 1 }));

export const closeDialog = () => useDialog.setState({ shown: null });

export function Dialogs() {
  const { shown, serial } = useDialog();
  return <Fragment key={serial}>{shown}</Fragment>;
}

export function Modal({
  label,
  className,
  children,
}: {
  label: string;
  className?: string;
  children: ReactNode;
}) {
  const element = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = element.current;
    dialog?.showModal();
    const first =
      dialog?.querySelector<HTMLElement>("[data-first]") ??
      dialog?.querySelector<HTMLElement>("input, textarea, select, [type=submit]");
    first?.focus();
    if (first instanceof HTMLInputElement) first.select();
    return () => dialog?.close(); // This gives the focus back.
  }, []);
  return (
    <dialog
      ref={element}
      aria-label={label}
      className={className}
      onCancel={(event) => event.target === element.current && closeDialog()}
      // A stray click outside a form must not throw away what was typed.
      onMouseDown={(event) =>
        event.target === element.current && !element.current.querySelector("form") && closeDialog()
      }
    >
      {children}
    </dialog>
  );
}

interface DialogProps {
  title: string;
  text?: string;
  wide?: boolean;
  /** The dialog closes when `run` succeeds, and shows the error when it fails. */
  action?: {
    name: string;
    run: () => unknown;
    disabled?: boolean;
    danger?: boolean;
    first?: boolean;
  };
  footer?: ReactNode;
  children?: ReactNode;
}

export function Dialog({ title, text, wide, action, footer, children }: DialogProps) {
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState("");
  async function submit() {
    const { serial } = useDialog.getState();
    setBusy(true);
    try {
      await action?.run();
      if (useDialog.getState().serial === serial) closeDialog();
    } catch (failure) {
      setError((failure as Error).message);
      setBusy(false);
    }
  }
  return (
    <Modal label={title} className={classes("dialog", wide && "wide")}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          if (action && !busy) void submit();
        }}
      >
        <div className="dialog-head">
          <div className="grow">
            <h2>{title}</h2>
            {text && <p className="muted">{text}</p>}
          </div>
          <Button icon={X} label={t("Close", "关闭")} onClick={closeDialog} />
        </div>
        {children && <div className="dialog-body stack">{children}</div>}
        {error && <Notice tone="error">{error}</Notice>}
        {action && (
          <div className="dialog-foot">
            <div className="grow row">{footer}</div>
            <Button onClick={closeDialog}>{t("Cancel", "取消")}</Button>
            <Button
              type="submit"
              tone={action.danger ? "danger" : "primary"}
              disabled={action.disabled}
              aria-busy={busy}
              data-first={action.first || undefined}
            >
              {action.name}
            </Button>
          </div>
        )}
      </form>
    </Modal>
  );
}

interface Question {
  title: string;
  text?: string;
  label?: string;
  value?: string;
  action: string;
  run: (answer: string) => unknown;
}

function Ask({ title, text, label, value = "", action, run }: Question) {
  const [answer, setAnswer] = useState(value);
  return (
    <Dialog
      title={title}
      text={text}
      action={{ name: action, run: () => run(answer.trim()), disabled: !answer.trim() }}
    >
      <Field label={label ?? t("Name", "名称")}>
        <input value={answer} onChange={(event) => setAnswer(event.target.value)} />
      </Field>
    </Dialog>
  );
}

export const ask = (question: Question) => openDialog(<Ask {...question} />);

export const askToRename = (value: string, run: (name: string) => unknown) =>
  ask({ title: t("Rename", "重命名"), value, action: t("Rename", "重命名"), run });

/** For what cannot be undone. */
export const confirm = (title: string, text: string, name: string, run: () => unknown) =>
  openDialog(<Dialog title={title} text={text} action={{ name, run, danger: true }} />);
