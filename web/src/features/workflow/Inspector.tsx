import { Ellipsis, Repeat } from "lucide-react";
import { useState } from "react";
import { withEntry, type Schema } from "../../form/schema";
import { SchemaForm } from "../../form/SchemaForm";
import { count, t } from "../../i18n";
import { Button, Field, Group, Segments, Select } from "../../ui/controls";
import { openMenu, type MenuItem } from "../../ui/menu";
import { titled } from "../../ui/values";
import { useAgentForm } from "../agents/roles";
import type { Summary } from "../runs/runs";
import { useWorkflows } from "./editing";
import { outcomesOf, titleOf, type Facts } from "./describe";
import {
  ERROR,
  nodesIn,
  renamed,
  replaced,
  routesOf,
  setLink,
  type Flow,
  type Positions,
  type Spec,
} from "./graph";
import { lookOf } from "./looks";
import { outcomeName } from "./NodeCard";
import { ProblemList } from "./Problems";
import { SidePanel } from "./SidePanel";
import { Steps } from "./Steps";

interface Props {
  flow: Flow;
  spec: Spec;
  nodes: Spec[];
  places: Positions;
  facts: Facts;
  run?: Summary;
  actions: MenuItem[];
  onChange: (nodes: Spec[], moved?: Positions, topic?: string) => void;
  onSelect: (id?: string) => void;
  onEnter: () => void;
}

export function Inspector(props: Props) {
  const { spec, facts, run, actions, onSelect } = props;
  const [page, setPage] = useState<"settings" | "steps">("settings");
  const path = facts.prefix + spec.id;
  const { icon: Icon, tone } = lookOf(spec.config?.agent, spec.type);
  return (
    <SidePanel
      title={titleOf(spec, facts.types)}
      lead={
        <span className={`tile ${tone}`}>
          <Icon />
        </span>
      }
      actions={
        <>
          <Segments
            label={t("Show", "显示")}
            value={page}
            onChange={setPage}
            choices={[
              ["settings", t("Set up", "配置")],
              ["steps", t("Steps", "步骤")],
            ]}
          />
          <Button
            icon={Ellipsis}
            label={t("Actions for this node", "节点操作")}
            onClick={(event) => openMenu(event, actions)}
          />
        </>
      }
      onClose={() => onSelect(undefined)}
    >
      {page === "steps" ? (
        <Steps run={run} flow={props.flow} node={path} />
      ) : (
        <>
          <Config {...props} />
          <ProblemList
            problems={facts.preflight?.problems.filter(({ node }) => node === path) ?? []}
          />
          <Onward {...props} />
          <Identity {...props} />
        </>
      )}
    </SidePanel>
  );
}

function Config({ spec, nodes, facts, onChange, onEnter }: Props) {
  const schema = (facts.types.find(({ type }) => type === spec.type)?.schema ?? {}) as Schema;
  const agent = useAgentForm(
    spec.type === "agent" ? String(spec.config?.agent ?? "parser") : undefined,
  );
  const upstream = facts.preflight?.outline[facts.prefix + spec.id]?.upstream ?? [];
  const workflows = useWorkflows().data ?? [];
  const choices = {
    ...agent.choices,
    ...(upstream.length > 0 && {
      field: upstream.map(({ name, titles }) => [name, titled(titles, name)] as const),
    }),
    workflow: workflows.map(({ name, title }) => [name, titled(title, name)] as const),
  };
  const isLoop = spec.type === "loop";
  const shown = agent.schema
    ? {
        ...agent.schema,
        properties: { ...agent.schema.properties, agent: schema.properties?.agent ?? {} },
        required: ["agent"],
      }
    : isLoop
      ? { ...schema, properties: withEntry(schema.properties ?? {}, "body", undefined) }
      : schema;
  return (
    <>
      <SchemaForm
        schema={shown}
        choices={choices}
        value={spec.config ?? {}}
        onChange={(config) =>
          onChange(
            replaced(nodes, spec.id, (old) => ({ ...old, config })),
            {},
            `config ${spec.id}`,
          )
        }
      />
      {isLoop && (
        <Button icon={Repeat} onClick={onEnter}>
          {t("Open its body", "打开循环体")} ·{" "}
          {count(nodesIn(nodes, [spec.id]).length, "node", "个节点")}
        </Button>
      )}
      {upstream.length > 0 && (
        <details>
          <summary>{t("Fields that it can use", "可用的字段")}</summary>
          <div className="row wrap">
            {upstream.map(({ name, titles }) => (
              <code key={name} className="badge" title={titled(titles, name)}>
                {name}
              </code>
            ))}
          </div>
        </details>
      )}
    </>
  );
}

/** The links, for those who would rather not drag. */
function Onward({ spec, nodes, facts, onChange }: Props) {
  const outcomes = outcomesOf(spec, facts);
  const others = nodes.filter((other) => other !== spec).map(({ id }) => [id, id] as const);
  if (!outcomes.length) return null;
  return (
    <Group label={t("Where items go", "去向")}>
      {[...new Set([...outcomes, ERROR])].flatMap((outcome) => {
        const targets = routesOf(spec)[outcome] ?? [];
        function relink(old: string | undefined, target: string | undefined) {
          const cut = old
            ? setLink(nodes, { source: spec.id, outcome, target: old }, false)
            : nodes;
          onChange(target ? setLink(cut, { source: spec.id, outcome, target }, true) : cut);
        }
        return (targets.length ? targets : [undefined]).map((target) => (
          <label key={`${outcome} ${target}`} className="onward">
            <span className="clip muted">{outcomeName(outcome)}</span>
            <Select
              value={target}
              choices={[[undefined, "—"], ...others]}
              onChange={(next) => relink(target, next)}
            />
          </label>
        ));
      })}
    </Group>
  );
}

function Identity({ spec, nodes, places, onChange, onSelect }: Props) {
  const schema: Schema = {
    properties: {
      retries: { type: "integer", default: 0, title: t("Retries", "重试次数") },
      timeout: { type: "number", title: t("Time limit, in seconds", "时间上限（秒）") },
    },
  };
  const update = (next: Spec) =>
    onChange(
      replaced(nodes, spec.id, () => next),
      {},
      `identity ${spec.id}`,
    );
  function rename(input: HTMLInputElement) {
    const id = input.value.trim();
    if (!id || nodes.some((each) => each.id === id)) return void (input.value = spec.id);
    onChange(renamed(nodes, spec.id, id), { [id]: places[spec.id] ?? [0, 0] });
    onSelect(id);
  }
  return (
    <details>
      <summary>{t("Name, retries and time limit", "名称、重试与时限")}</summary>
      <div className="stack">
        <Field label={t("Title", "标题")}>
          <input
            value={titled(spec.title, "")}
            onChange={(event) => update(withEntry(spec, "title", event.target.value || undefined))}
          />
        </Field>
        <Field label={t("Id", "标识")}>
          <input className="mono" defaultValue={spec.id} onBlur={(event) => rename(event.target)} />
        </Field>
        <SchemaForm schema={schema} value={spec} onChange={(next) => update(next as Spec)} />
      </div>
    </details>
  );
}
