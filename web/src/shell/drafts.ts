import { withEntry } from "../form/schema";
import { useLayout } from "./layout";

export const setDraft = (key: string, draft: unknown) =>
  useLayout.setState(({ drafts }) => ({ drafts: withEntry(drafts, key, draft) }));

/** Unsaved work on a template or workflow. It is kept with the layout, so closing loses nothing. */
export function useDraft<T>(key: string) {
  const draft = useLayout(({ drafts }) => drafts[key]) as T | undefined;
  return [draft, (next: T | undefined) => setDraft(key, next)] as const;
}
