import { useState } from "react";
import { call } from "../../api/client";
import type { Filter } from "../../api/schema";
import { asText, TagsInput } from "../../form/inputs";
import { count, t } from "../../i18n";
import { Field, Group, Segments, Select } from "../../ui/controls";
import { Dialog } from "../../ui/dialogs";
import { toast } from "../../ui/toasts";
import { headingOf, kindChoices } from "./cells";
import { changed, changeView, type Column, type Table, type View } from "./tables";

type Filling = "typed" | "formula" | "asked";

/** Adds a column or, given one, changes it. */
export function ColumnDialog({
  table,
  column,
  onAdded,
}: {
  table: Table;
  column?: Column;
  onAdded?: () => void;
}) {
  const [title, setTitle] = useState(column ? headingOf(column) : "");
  const [filling, setFilling] = useState<Filling>(column?.formula ? "formula" : "typed");
  const [kind, setKind] = useState(column?.kind ?? "text");
  const [options, setOptions] = useState<readonly string[]>(column?.options ?? []);
  const [formula, setFormula] = useState(column?.formula ?? "");
  const [description, setDescription] = useState("");
  const body = {
    title,
    kind,
    options: [...options],
    description,
    formula: filling === "formula" ? formula : null,
  };

  async function add() {
    await changed<unknown>(
      table,
      call(
        "post",
        filling === "asked" ? "/api/tables/{table}/columns/ask" : "/api/tables/{table}/columns",
        { table: table.id, body },
      ),
    );
    onAdded?.();
  }
  async function update(old: Column) {
    const which = { table: table.id, column: old.name };
    if (title !== headingOf(old))
      await call("post", "/api/tables/{table}/columns/rename", { ...which, title });
    if (old.formula && formula !== old.formula)
      await call("post", "/api/tables/{table}/columns/formula", { ...which, formula });
    if (kind === (old.kind ?? "text") && String(options) === String(old.options ?? [])) return;
    const misfits = await call("post", "/api/tables/{table}/columns/retype", { ...which, body });
    if (misfits)
      toast(
        t("Flagged, as they do not fit the new type: ", "不符合新类型、已标记待核对：") +
          count(misfits, "value", "个值"),
      );
  }
  const fillings = [
    ["typed", t("By hand", "手工填写")],
    ["formula", t("By a formula", "公式计算")],
    ["asked", t("From each document", "从文档读取")],
  ] as const;
  return (
    <Dialog
      title={column ? t("Change the column", "修改列") : t("Add a column", "添加列")}
      action={{
        name: column ? t("Save", "保存") : t("Add", "添加"),
        disabled: !title.trim(),
        run: () => (column ? update(column) : add()),
      }}
    >
      <Field label={t("Heading", "列标题")}>
        <input value={title} onChange={(event) => setTitle(event.target.value)} />
      </Field>
      {!column && (
        <Group label={t("Filled", "填写方式")}>
          <Segments
            value={filling}
            choices={table.template ? fillings : fillings.slice(0, 2)}
            onChange={(next) => (setFilling(next), next === "formula" && setKind("number"))}
          />
        </Group>
      )}
      {filling === "formula" && (
        <>
          <Field
            label={t("Formula", "公式")}
            hint={t(
              "It stays current as cells change. Click a column to use it.",
              "单元格变化时会自动重算。点击列名即可引用。",
            )}
          >
            <input
              className="mono"
              spellCheck={false}
              placeholder="total_amount - tax_amount"
              value={formula}
              onChange={(event) => setFormula(event.target.value)}
            />
          </Field>
          <div className="row wrap">
            {table.columns.map((each) => (
              <button
                key={each.name}
                type="button"
                className="badge"
                title={each.name}
                onClick={() => setFormula(`${formula} ${each.name}`.trim())}
              >
                {headingOf(each)}
              </button>
            ))}
          </div>
        </>
      )}
      {filling === "asked" && (
        <Field label={t("What to read", "要读取的内容")}>
          <input
            placeholder={t("Such as: the date by which it must be paid", "例如：最迟付款日期")}
            value={description}
            onChange={(event) => setDescription(event.target.value)}
          />
        </Field>
      )}
      <Field label={t("Type", "类型")}>
        <Select value={kind} choices={kindChoices()} onChange={setKind} />
      </Field>
      {kind === "choice" && (
        <Group label={t("Choices", "可选值")}>
          <TagsInput label={t("Choices", "可选值")} value={options} onChange={setOptions} />
        </Group>
      )}
    </Dialog>
  );
}

const operators = () =>
  [
    ["contains", t("contains", "包含")],
    ["lacks", t("does not contain", "不包含")],
    ["=", t("is", "等于")],
    ["!=", t("is not", "不等于")],
    [">=", t("is at least", "不小于")],
    ["<=", t("is at most", "不大于")],
    [">", t("is more than", "大于")],
    ["<", t("is less than", "小于")],
    ["empty", t("is empty", "为空")],
    ["filled", t("is not empty", "不为空")],
    ["flagged", t("is flagged", "待核对")],
    ["edited", t("was edited", "已人工修改")],
  ] as const;

const takesValue = (operator: Filter["operator"]) =>
  !["empty", "filled", "flagged", "edited"].includes(operator ?? "=");

export function filterName({ column, operator, value }: Filter, columns: Column[]) {
  const found = columns.find(({ name }) => name === column);
  return [
    found ? headingOf(found) : column,
    operators().find(([each]) => each === operator)?.[1],
    asText(value),
  ]
    .join(" ")
    .trim();
}

export function FilterDialog({
  table,
  view,
  columns,
  first,
}: {
  table: Table;
  view: View;
  columns: Column[];
  first?: Column;
}) {
  const usual = (column?: Column): Filter["operator"] =>
    column?.kind === "number" || column?.kind === "date" ? ">=" : "contains";
  const [column, setColumn] = useState(first ?? columns[0]);
  const [operator, setOperator] = useState(usual(column));
  const [value, setValue] = useState("");
  async function add() {
    const filters = [
      ...(view.filters ?? []),
      { column: column?.name ?? "", operator, value: takesValue(operator) ? value : null },
    ];
    // Tried first, so that a value which does not fit is explained here.
    await call("post", "/api/tables/{table}/page", {
      table: table.id,
      limit: 0,
      body: { ...view, filters },
    });
    changeView(table.id, { filters });
  }
  return (
    <Dialog
      title={t("Show only some rows", "筛选行")}
      action={{ name: t("Filter", "筛选"), run: add, disabled: takesValue(operator) && !value }}
    >
      <div className="two-up">
        <Field label={t("Column", "列")}>
          <Select
            value={column}
            choices={columns.map((each) => [each, headingOf(each)])}
            onChange={(next) => (setColumn(next), setOperator(usual(next)))}
          />
        </Field>
        <Field label={t("Test", "条件")}>
          <Select value={operator} choices={operators()} onChange={setOperator} />
        </Field>
      </div>
      {takesValue(operator) && (
        <Field label={t("Value", "值")}>
          <input data-first value={value} onChange={(event) => setValue(event.target.value)} />
        </Field>
      )}
    </Dialog>
  );
}

export function LongText({
  title,
  value,
  onSave,
}: {
  title: string;
  value: string;
  onSave: (text: string) => unknown;
}) {
  const [text, setText] = useState(value);
  return (
    <Dialog
      wide
      title={title}
      action={{ name: t("Save", "保存"), run: () => text !== value && onSave(text) }}
    >
      <textarea
        rows={16}
        aria-label={title}
        value={text}
        onChange={(event) => setText(event.target.value)}
      />
    </Dialog>
  );
}
