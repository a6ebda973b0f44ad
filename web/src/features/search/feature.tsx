import "./search.css";
import { FileText, Search } from "lucide-react";
import { call } from "../../api/client";
import { t } from "../../i18n";
import type { Feature } from "../../shell/feature";
import { MeaningSettings } from "./MeaningSettings";
import { modeName, openHit, openSearch, placeName, SearchTab } from "./SearchTab";

const IN_PALETTE = 5;
const name = () => t("Search", "搜索");

export default {
  order: 70,
  tabs: { search: { icon: Search, name, View: SearchTab } },
  settings: [{ id: "search", icon: Search, name, View: MeaningSettings }],
  commands: () => [
    {
      group: name(),
      name: t("Search the documents", "搜索文档内容"),
      icon: Search,
      run: () => openSearch(),
    },
  ],
  async find(query) {
    const { hits, mode } = await call("get", "/api/search", { query, limit: IN_PALETTE });
    const group = `${t("In documents", "文档内容")} · ${modeName(mode)}`;
    const found = hits.map(({ hit, excerpt }) => ({
      group,
      name: placeName({ ...hit, file: hit.file.split("/").at(-1) ?? "" }),
      hint: excerpt.map(({ text }) => text).join(""),
      icon: FileText,
      run: () => openHit(hit, query),
    }));
    const all = t("Show all results", "显示全部结果");
    return hits.length
      ? [...found, { group, name: all, icon: Search, run: () => openSearch(query) }]
      : [];
  },
} satisfies Feature;
