import { t } from "../i18n";

/** The part of JSON Schema that forms are drawn from. `zh` is the Chinese title. */
export interface Schema {
  $ref?: string;
  $defs?: Record<string, Schema>;
  type?: string;
  format?: string;
  title?: string;
  description?: string;
  zh?: string;
  description_zh?: string;
  default?: unknown;
  enum?: unknown[];
  const?: unknown;
  anyOf?: Schema[];
  oneOf?: Schema[];
  items?: Schema;
  properties?: Record<string, Schema>;
  required?: string[];
  additionalProperties?: Schema | boolean;
  minimum?: number;
  maximum?: number;
}

export type Json = Record<string, unknown>;

export const isObject = (value: unknown): value is Json =>
  typeof value === "object" && value !== null && !Array.isArray(value);

const typeOf = (value: unknown) => (Array.isArray(value) ? "array" : typeof value);

/** Follow references, and of several alternatives take the one that fits the value. */
export function resolve(schema: Schema, root: Schema, value: unknown): Schema {
  const { $ref, anyOf, oneOf, ...own } = schema;
  if ($ref)
    return resolve(
      {
        ...root.$defs?.[$ref.slice($ref.lastIndexOf("/") + 1)],
        title: undefined,
        description: undefined,
        ...own,
      },
      root,
      value,
    );
  const choices = (anyOf ?? oneOf)
    ?.map((each) => resolve(each, root, value))
    .filter(({ type }) => type !== "null");
  if (!choices) return own;
  // Text, a number or a flag, as with a value to compare with: any JSON will do.
  const scalars = choices.filter(
    ({ type }) => type === "string" || type === "number" || type === "boolean",
  );
  if (scalars.length > 2) return own;
  return { ...(choices.find(({ type }) => type === typeOf(value)) ?? choices[0]), ...own };
}

export function wording(name: string, { title, description, zh, description_zh }: Schema) {
  const plain = title ?? name.replaceAll("_", " ");
  const english =
    plain.charAt(0).toUpperCase() +
    plain.slice(1).replace(/ [A-Z](?=[a-z])/g, (start) => start.toLowerCase());
  return {
    label: t(english, zh || english),
    hint: t(description ?? "", description_zh ?? description ?? ""),
  };
}

/** `object` with `name` set, or without it if the value is undefined. */
export const withEntry = <T extends object>(object: T, name: string, value: unknown) =>
  Object.fromEntries(
    Object.entries({ ...object, [name]: value }).filter(([, each]) => each !== undefined),
  ) as T;
