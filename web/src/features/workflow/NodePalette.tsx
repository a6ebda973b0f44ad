import { say, t } from "../../i18n";
import { roleHint, roleName, ROLES } from "../agents/roles";
import { DRAGGED_TYPE } from "./Canvas";
import type { NodeType } from "./describe";
import type { NewNode } from "./graph";
import { lookOf } from "./looks";

export function NodePalette({
  types,
  onAdd,
}: {
  types: NodeType[];
  onAdd: (node: NewNode) => void;
}) {
  const offers = [
    ...ROLES.map((agent) => ({
      key: agent,
      name: roleName(agent),
      hint: roleHint(agent),
      node: { type: "agent", config: { agent } },
    })),
    ...types
      .filter(({ type }) => type !== "agent")
      .map(({ type, label, description }) => ({
        key: type,
        name: say(label),
        hint: description,
        node: { type },
      })),
  ];
  return (
    <div className="node-palette" role="group" aria-label={t("Node types", "节点类型")}>
      {offers.map(({ key, name, hint, node }) => {
        const { icon: Icon, tone } = lookOf(key);
        return (
          <button
            key={key}
            className="option"
            title={hint}
            draggable
            onDragStart={(event) => event.dataTransfer.setData(DRAGGED_TYPE, JSON.stringify(node))}
            onClick={() => onAdd(node)}
          >
            <span className={`tile ${tone}`}>
              <Icon />
            </span>
            <span className="clip">{name}</span>
          </button>
        );
      })}
    </div>
  );
}
