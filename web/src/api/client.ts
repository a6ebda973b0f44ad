import { say, t, type Worded } from "../i18n";
import type { paths } from "./schema";

type Method = "get" | "post" | "put" | "patch" | "delete";
export type Route<M extends Method> = {
  [P in keyof paths]: paths[P] extends Record<M, object> ? P : never;
}[keyof paths];

type Json<T> = T extends { content: { "application/json": infer J } } ? J : never;
type Part<T, K extends string> = T extends { [_ in K]?: infer V }
  ? [NonNullable<V>] extends [never]
    ? unknown
    : NonNullable<V>
  : unknown;
type Parameters<O> = Part<O, "parameters">;
type Body<O> = O extends { requestBody: infer B } ? { body: Json<B> } : { body?: Blob };

/** A route's path and query parameters side by side, and its `body`. */
export type Arguments<P extends keyof paths, M extends Method> = Part<
  Parameters<paths[P][M]>,
  "path"
> &
  Part<Parameters<paths[P][M]>, "query"> &
  Body<paths[P][M]>;

export type Reply<P extends keyof paths, M extends Method = "get"> = paths[P][M] extends {
  responses: infer R;
}
  ? Json<R[Extract<keyof R, 200 | 202>]>
  : never;

export class ApiError extends Error {
  readonly code: string;

  constructor(message: Worded & { code: string }) {
    super(say(message));
    this.code = message.code;
  }
}

// The token arrives in the address's fragment, and stays out of the history.
const given = new URLSearchParams(location.hash.slice(1)).get("token");
if (given) {
  sessionStorage.setItem("token", given);
  history.replaceState(null, "", location.pathname);
}
const token = sessionStorage.getItem("token") ?? "";

export async function send<M extends Method, P extends Route<M>>(
  method: M,
  route: P,
  args: Arguments<P, M>,
  signal?: AbortSignal,
): Promise<Response> {
  const { body, ...named } = args as Record<string, unknown>;
  let path: string = route;
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(named)) {
    if (path.includes(`{${name}}`))
      path = path.replace(`{${name}}`, encodeURIComponent(String(value)));
    else if (value != null) for (const each of [value].flat()) query.append(name, String(each));
  }
  const response = await fetch(`${path}?${query}`, {
    method: method.toUpperCase(),
    headers: { authorization: `Bearer ${token}` },
    body: body === undefined || body instanceof Blob ? body : JSON.stringify(body),
    signal,
  }).catch((error: unknown) => {
    if (signal?.aborted) throw error;
    const en = t(
      "Sheaf is not answering. Start it again; your work is saved.",
      "Sheaf 没有响应。请重新启动，已做的工作都已保存。",
    );
    throw new ApiError({ code: "http.offline", en });
  });
  if (!response.ok) throw new ApiError(await response.json());
  return response;
}

export async function call<M extends Method, P extends Route<M>>(
  method: M,
  route: P,
  args: Arguments<P, M>,
  signal?: AbortSignal,
): Promise<Reply<P, M>> {
  return (await send(method, route, args, signal)).json();
}

/** The data of each server-sent event. EventSource cannot send the token. */
export async function* eventsOf<T>(response: Response): AsyncGenerator<T> {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let pending = "";
  for (let part = await reader?.read(); part && !part.done; part = await reader?.read()) {
    const lines = (pending + part.value).split("\n");
    pending = lines.pop() ?? "";
    for (const line of lines) if (line.startsWith("data: ")) yield JSON.parse(line.slice(6));
  }
}

export async function download(response: Response, name: string) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(await response.blob());
  link.download = name;
  link.click();
  // The native window reads it only after its save dialog closes.
  setTimeout(() => URL.revokeObjectURL(link.href), 600_000);
}

export const downloadJson = (data: unknown, stem: string) =>
  download(new Response(JSON.stringify(data, null, 2)), `${stem}.json`);
