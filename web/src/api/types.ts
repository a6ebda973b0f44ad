import type { Reply } from "./client";

export type { Evidence, Message, Value } from "./schema";

export type File = Reply<"/api/files/{file}">;
export type Page = Reply<"/api/files/{file}/pages/{page}">;
export type Box = [x0: number, top: number, x1: number, bottom: number];
