import {
  ChevronDown,
  ChevronUp,
  Maximize2,
  Minimize2,
  PanelBottom,
  PanelLeft,
  PanelRight,
  Search,
  Settings,
  X,
} from "lucide-react";
import { useConnection } from "../api/live";
import { t } from "../i18n";
import { Button, keyName, Notice } from "../ui/controls";
import { Splitter } from "../ui/Splitter";
import { openPalette } from "./commands";
import { features, type Page } from "./feature";
import { openTab, setPane, showPage, TALLEST, togglePane, useLayout } from "./layout";
import { Boundary, Tabs } from "./Tabs";

export function Shell() {
  const lost = useConnection((connection) => connection.lost);
  return (
    <div className="shell">
      <TopBar />
      <div className="shell-body">
        <LeftPane />
        <main className="shell-main">
          {lost && (
            <Notice tone="error">
              {t(
                "Sheaf has stopped, so this window cannot save. Start Sheaf again; earlier work is kept.",
                "Sheaf 已停止，此窗口无法保存。请重新启动 Sheaf，之前的工作都还在。",
              )}
            </Notice>
          )}
          {features.map(({ Banner }, index) => Banner && <Banner key={index} />)}
          <div className="pane centre" data-pane>
            <Tabs />
          </div>
          <BottomPane />
        </main>
        <RightPane />
      </div>
    </div>
  );
}

function TopBar() {
  const { left, right, bottom } = useLayout();
  return (
    <header className="top-bar">
      <div className="row">
        <img src="/icon.svg" alt="" width={22} height={22} />
        <h1>Sheaf</h1>
      </div>
      <button className="command-box" onClick={openPalette}>
        <Search />
        <span className="grow clip">{t("Search, or type a command", "搜索，或输入命令")}</span>
        <kbd>{keyName("Mod+K")}</kbd>
      </button>
      <div className="row end tight">
        {features.map(({ TopBar }, index) => TopBar && <TopBar key={index} />)}
        <Button
          icon={PanelLeft}
          label={t("Files pane", "文件栏")}
          keys="Mod+B"
          aria-expanded={left.open}
          onClick={() => togglePane("left")}
        />
        <Button
          icon={PanelBottom}
          label={t("Workflow pane", "工作流窗格")}
          keys="Mod+J"
          aria-expanded={bottom.open}
          onClick={() => togglePane("bottom")}
        />
        <Button
          icon={PanelRight}
          label={t("Agents pane", "智能体窗格")}
          keys="Mod+I"
          aria-expanded={right.open}
          onClick={() => togglePane("right")}
        />
        <Button
          icon={Settings}
          label={t("Settings", "设置")}
          keys="Mod+,"
          onClick={() => openTab("settings")}
        />
      </div>
    </header>
  );
}

function LeftPane() {
  const { open, size } = useLayout((layout) => layout.left);
  if (!open) return null;
  return (
    <>
      <nav
        className="sidebar"
        style={{ width: size }}
        aria-label={t("Workspace", "工作区")}
        data-pane
      >
        <Boundary>
          {features.map(({ Sidebar }, index) => Sidebar && <Sidebar key={index} />)}
        </Boundary>
      </nav>
      <Splitter
        label={t("Width of the files pane", "文件栏宽度")}
        side="left"
        size={size}
        least={180}
        most={520}
        onResize={(size) => setPane("left", { size })}
      />
    </>
  );
}

function usePages(side: "right" | "bottom") {
  const pane = useLayout((layout) => layout[side]);
  const pages = features.flatMap((feature) => feature[side] ?? []);
  return { ...pane, pages, shown: pages.find(({ id }) => id === pane.page) ?? pages[0] };
}

function PageButtons({
  side,
  pages,
  shown,
}: {
  side: "right" | "bottom";
  pages: Page[];
  shown?: Page;
}) {
  return pages.map((page) => (
    <button
      key={page.id}
      className="tab"
      aria-pressed={page === shown}
      onClick={() => showPage(side, page.id)}
    >
      <page.icon />
      {page.name()}
    </button>
  ));
}

function PageBody({ page }: { page?: Page }) {
  return (
    <div className="pane-body">
      {page && (
        <Boundary key={page.id}>
          <page.View />
        </Boundary>
      )}
    </div>
  );
}

function RightPane() {
  const { open, size, pages, shown } = usePages("right");
  if (!open) return null;
  return (
    <>
      <Splitter
        label={t("Width of the agents pane", "智能体窗格宽度")}
        side="right"
        size={size}
        least={280}
        most={640}
        onResize={(size) => setPane("right", { size })}
      />
      <aside className="pane side" style={{ width: size }} aria-label={shown?.name()} data-pane>
        <div className="tabs">
          <PageButtons side="right" pages={pages} shown={shown} />
          <span className="grow" />
          <Button
            icon={X}
            label={t("Hide this pane", "隐藏此窗格")}
            onClick={() => togglePane("right")}
          />
        </div>
        <PageBody page={shown} />
      </aside>
    </>
  );
}

function BottomPane() {
  const { open, size, pages, shown } = usePages("bottom");
  return (
    <>
      {open && (
        <Splitter
          label={t("Height of the workflow pane", "工作流窗格高度")}
          side="bottom"
          size={size}
          least={180}
          most={TALLEST}
          onResize={(size) => setPane("bottom", { size })}
        />
      )}
      <section
        className={open ? "pane bottom" : "pane bottom shut"}
        style={open ? { height: size } : undefined}
        aria-label={shown?.name()}
        data-pane
      >
        <div className="tabs">
          <PageButtons side="bottom" pages={pages} shown={open ? shown : undefined} />
          <div className="grow row end">
            {features.map(({ Status }, index) => Status && <Status key={index} />)}
          </div>
          {open && (
            <Button
              icon={size === TALLEST ? Minimize2 : Maximize2}
              label={
                size === TALLEST
                  ? t("Make this pane smaller", "还原此窗格")
                  : t("Make this pane larger", "放大此窗格")
              }
              onClick={() =>
                setPane("bottom", { size: size === TALLEST ? innerHeight / 2 : TALLEST })
              }
            />
          )}
          <Button
            icon={open ? ChevronDown : ChevronUp}
            label={open ? t("Fold this pane", "收起此窗格") : t("Unfold this pane", "展开此窗格")}
            onClick={() => togglePane("bottom")}
          />
        </div>
        {open && <PageBody page={shown} />}
      </section>
    </>
  );
}
