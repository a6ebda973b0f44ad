import { CircleAlert, X } from "lucide-react";
import { Component, useEffect, useRef, type KeyboardEvent, type ReactNode } from "react";
import { t } from "../i18n";
import { Button, Empty } from "../ui/controls";
import { openMenu } from "../ui/menu";
import { features } from "./feature";
import { closeTab, cycleTabs, HOME, keyOf, useActiveTab, useLayout, type Tab } from "./layout";

const kindOf = (tab: Tab) => features.find((feature) => feature.tabs?.[tab.kind])?.tabs?.[tab.kind];

export function Tabs() {
  const tabs = useLayout((layout) => layout.tabs);
  const active = useActiveTab();
  const View = kindOf(active)?.View;
  const list = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const selected = list.current?.querySelector<HTMLElement>("[aria-selected=true]");
    selected?.scrollIntoView({ block: "nearest", inline: "nearest" });
    if (list.current?.contains(document.activeElement)) selected?.focus();
  }, [active]);

  function onKeyDown(event: KeyboardEvent) {
    if (event.key === "ArrowRight") cycleTabs(1);
    if (event.key === "ArrowLeft") cycleTabs(-1);
    if (event.key === "Delete") closeTab(keyOf(active));
  }
  return (
    <>
      <div
        className="tabs"
        role="tablist"
        aria-label={t("Open tabs", "已打开的标签页")}
        ref={list}
        onKeyDown={onKeyDown}
      >
        {tabs.map((tab) => (
          <TabButton key={keyOf(tab)} tab={tab} selected={tab === active} />
        ))}
      </div>
      <div
        className="pane-body"
        role="tabpanel"
        aria-label={kindOf(active)?.name?.() ?? active.name}
      >
        <Boundary key={keyOf(active)}>{View && <View tab={active} />}</Boundary>
      </div>
    </>
  );
}

function TabButton({ tab, selected }: { tab: Tab; selected: boolean }) {
  const kind = kindOf(tab);
  if (!kind) return null;
  const key = keyOf(tab);
  const closeOthers = () =>
    useLayout.setState({ tabs: tab.kind === HOME.kind ? [HOME] : [HOME, tab], active: key });
  return (
    <button
      role="tab"
      className="tab"
      aria-selected={selected}
      tabIndex={selected ? 0 : -1}
      onClick={() => useLayout.setState({ active: key })}
      onAuxClick={(event) => event.button === 1 && closeTab(key)}
      onContextMenu={(event) =>
        openMenu(event, [
          {
            name: t("Close", "关闭"),
            keys: "Alt+W",
            disabled: tab.kind === HOME.kind,
            run: () => closeTab(key),
          },
          { name: t("Close the others", "关闭其他"), run: closeOthers },
        ])
      }
    >
      <kind.icon />
      <span className="clip">{kind.name?.() ?? tab.name}</span>
      {tab.kind !== HOME.kind && (
        <X
          className="tab-close"
          onClick={(event) => {
            event.stopPropagation();
            closeTab(key);
          }}
        />
      )}
    </button>
  );
}

/** A fault in one pane leaves the rest of the window working. */
export class Boundary extends Component<{ children: ReactNode }, { error?: Error }> {
  state: { error?: Error } = {};

  static getDerivedStateFromError = (error: Error) => ({ error });

  render() {
    if (!this.state.error) return this.props.children;
    return (
      <Empty
        icon={CircleAlert}
        title={t(
          "This pane met a fault. Your work is saved.",
          "此窗格出错了，已做的工作都已保存。",
        )}
        text={this.state.error.message}
      >
        <Button onClick={() => this.setState({ error: undefined })}>
          {t("Try again", "重试")}
        </Button>
      </Empty>
    );
  }
}
