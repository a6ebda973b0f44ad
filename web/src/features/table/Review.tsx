import { ChevronLeft, ChevronRight, X } from "lucide-react";
import { useRef, useState, type KeyboardEvent } from "react";
import { call, type Reply } from "../../api/client";
import type { Evidence } from "../../api/types";
import { count, say, t } from "../../i18n";
import { keysOf } from "../../shell/commands";
import { Button, composing } from "../../ui/controls";
import { attempt, toast } from "../../ui/toasts";
import { shown } from "../../ui/values";
import { typedForm } from "./cells";
import { changed, NO_VIEW, useViews, type Table } from "./tables";

export type Doubt = NonNullable<Reply<"/api/tables/{table}/doubt">>;

/** A walk through the flagged values of a table and its line items. */
export function useReview(table: Table, onShow: (table: number) => void) {
  const [doubt, setDoubt] = useState<Doubt>();
  const [choice, setChoice] = useState(0);
  const busy = useRef(false);
  const candidates = doubt?.value ? [doubt.value, ...(doubt.value.alternatives ?? [])] : [];
  const cell = { table: doubt?.table ?? 0, row: doubt?.row ?? 0, column: doubt?.column ?? "" };

  /** A key pressed while an answer is on its way is dropped: no value is confirmed unseen. */
  async function advance(answer?: () => Promise<unknown>, backwards = false) {
    if (busy.current) return;
    busy.current = true;
    try {
      if (answer) await changed(table, answer());
      const next = await call("get", "/api/tables/{table}/doubt", {
        table: table.id,
        row: doubt?.row,
        column: doubt?.column,
        backwards,
      });
      if (next) {
        useViews.setState((views) => ({
          [next.table]: { ...NO_VIEW, sort: views[next.table]?.sort },
        }));
        onShow(next.table);
      } else toast(t("Nothing is left to review", "已全部核对完毕"));
      setDoubt(next ?? undefined);
      setChoice(0);
    } finally {
      busy.current = false;
    }
  }
  const write = (value: string, evidence?: Evidence) =>
    advance(() =>
      call("post", "/api/tables/{table}/edit", {
        table: cell.table,
        body: [{ row: cell.row, column: cell.column, value, evidence }],
      }),
    );
  return {
    doubt,
    candidates,
    choice,
    setChoice,
    write,
    next: () => advance(),
    previous: () => advance(undefined, true),
    stop: () => setDoubt(undefined),
    pick: (evidence: Evidence) => write(evidence.text, evidence),
    confirm: (index: number) =>
      advance(() =>
        doubt?.column
          ? call("post", "/api/tables/{table}/confirm", {
              ...cell,
              alternative: index ? index - 1 : undefined,
            })
          : call("post", "/api/tables/{table}/rows/approve", {
              table: cell.table,
              body: [cell.row],
            }),
      ),
  };
}

export type Review = ReturnType<typeof useReview>;

export function ReviewCard({
  review,
  doubt,
  heading,
}: {
  review: Review;
  doubt: Doubt;
  heading?: string;
}) {
  const { candidates, choice } = review;
  const [typed, setTyped] = useState<string>();
  const [refusal, setRefusal] = useState("");
  const accept = () =>
    (typed === undefined ? review.confirm(choice) : review.write(typed)).catch((error: Error) =>
      setRefusal(error.message),
    );
  function choose(index: number) {
    setTyped(undefined);
    review.setChoice((index + candidates.length) % candidates.length || 0);
  }
  function onKeyDown(event: KeyboardEvent) {
    if (composing(event)) return;
    const digit = event.altKey && Number(/^Digit([1-9])$/.exec(event.code)?.[1]);
    const keys: Record<string, (() => unknown) | false> = {
      // Holding the key down must not confirm one value after another.
      Enter: event.repeat ? () => undefined : event.target instanceof HTMLInputElement && accept,
      ArrowDown: () => choose(choice + 1),
      ArrowUp: () => choose(choice - 1),
      PageDown: review.next,
      PageUp: review.previous,
      Escape: review.stop,
    };
    const action =
      digit && candidates[digit - 1]
        ? () => review.confirm(digit - 1)
        : keys[keysOf(event.nativeEvent)];
    if (!action) return;
    event.preventDefault();
    attempt(action);
  }
  return (
    <section className="review-card stack" aria-label={t("Review", "核对")} onKeyDown={onKeyDown}>
      <div>
        <div className="row tight">
          <h2 className="grow clip">{heading ?? t("The whole row", "整行")}</h2>
          <span className="badge review">
            {t(`${count(doubt.remaining, "row", "行")} left`, `还剩 ${doubt.remaining} 行`)}
          </span>
          <Button
            icon={ChevronLeft}
            label={t("Back", "上一个")}
            keys="PageUp"
            onClick={review.previous}
          />
          <Button
            icon={ChevronRight}
            label={t("Skip", "跳过")}
            keys="PageDown"
            onClick={review.next}
          />
          <Button
            icon={X}
            label={t("Stop reviewing", "结束核对")}
            keys="Esc"
            onClick={review.stop}
          />
        </div>
        <p id="review-reason">{say(doubt.reason)}</p>
        {refusal && (
          <p className="refusal" role="alert">
            {refusal}
          </p>
        )}
      </div>
      <div className="row">
        {doubt.column && (
          <input
            key={choice}
            autoFocus
            aria-label={t("The right value", "正确的值")}
            aria-describedby="review-reason"
            aria-invalid={!!refusal}
            placeholder={t(
              "Empty: type it, or click it on the page",
              "空：可直接输入，或在页面上点选",
            )}
            value={typed ?? typedForm(candidates[choice]?.data, doubt.value?.kind)}
            onFocus={(event) => event.target.select()}
            onChange={(event) => setTyped(event.target.value)}
          />
        )}
        <Button
          className="large"
          tone="primary"
          autoFocus={!doubt.column}
          aria-describedby="review-reason"
          onClick={accept}
        >
          {doubt.column ? t("Confirm", "确认") : t("Approve", "通过")}
          <kbd aria-hidden>Enter</kbd>
        </Button>
      </div>
      {candidates.length > 1 && (
        <div className="row wrap" role="group" aria-label={t("Other readings", "其他候选")}>
          <kbd>↑ ↓</kbd>
          {candidates.slice(0, 9).map(({ data }, index) => (
            <button
              key={index}
              className="candidate"
              title={`Alt+${index + 1}`}
              aria-pressed={index === choice && typed === undefined}
              onClick={() => choose(index)}
            >
              <span className="hint">{index + 1}</span>
              <span className="clip">{shown(data, doubt.value?.kind) || "—"}</span>
            </button>
          ))}
        </div>
      )}
    </section>
  );
}
