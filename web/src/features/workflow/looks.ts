import {
  Box,
  Brain,
  Braces,
  CircleStop,
  Code,
  FileOutput,
  GitBranch,
  Globe,
  Layers,
  PenLine,
  Repeat,
  Scale,
  ScanText,
  Search,
  ShieldCheck,
  Sparkles,
  Table2,
  Workflow,
  type LucideIcon,
} from "lucide-react";

const LOOKS: Record<string, [LucideIcon, string]> = {
  agent: [Sparkles, "violet"],
  parser: [ScanText, "blue"],
  judge: [Scale, "violet"],
  writer: [PenLine, "violet"],
  validator: [ShieldCheck, "teal"],
  memory: [Brain, "violet"],
  search: [Search, "blue"],
  condition: [GitBranch, "amber"],
  loop: [Repeat, "amber"],
  batch: [Layers, "amber"],
  workflow: [Workflow, "amber"],
  set: [Braces, "teal"],
  script: [Code, "teal"],
  http: [Globe, "teal"],
  write_table: [Table2, "green"],
  export: [FileOutput, "green"],
  terminal: [CircleStop, ""],
};

/** The icon and tone of the first of these names that has one: an agent's role, a node's type. */
export function lookOf(...names: unknown[]) {
  const [icon, tone] = names.map((name) => LOOKS[String(name)]).find(Array.isArray) ?? [Box, ""];
  return { icon: icon as LucideIcon, tone: tone as string };
}
