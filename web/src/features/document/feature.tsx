import "./document.css";
import { FileText } from "lucide-react";
import { useEffect } from "react";
import { create } from "zustand";
import { useGet } from "../../api/live";
import type { Evidence } from "../../api/types";
import type { Feature } from "../../shell/feature";
import { openTab, renameTab, type Tab } from "../../shell/layout";
import { Pending } from "../../ui/controls";
import { fileName } from "../files/tree";
import { DocumentView } from "./DocumentView";
import { NoteEditor } from "./NoteEditor";

const useMarks = create<Record<string, Evidence[] | undefined>>(() => ({}));

/** Open a document in a tab, scrolled to these places and with them highlighted. */
export function openDocument(file: number, ...marks: Evidence[]) {
  useMarks.setState({ [file]: marks });
  openTab("document", file, "…");
}

function DocumentTab({ tab }: { tab: Tab }) {
  const file = useGet("/api/files/{file}", { file: Number(tab.id) }, { topics: ["files"] });
  const marks = useMarks((all) => all[tab.id]);
  useEffect(() => {
    if (file.data) renameTab(tab, fileName(file.data));
  }, [tab, file.data]);
  if (!file.data) return <Pending query={file} />;
  if (file.data.is_note && !marks?.length) return <NoteEditor file={file.data} />;
  return <DocumentView file={file.data.id} marks={marks} />;
}

export default {
  order: 35,
  tabs: { document: { icon: FileText, View: DocumentTab } },
} satisfies Feature;
