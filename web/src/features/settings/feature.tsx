import "./settings.css";
import {
  Cpu,
  Globe,
  KeyRound,
  Languages,
  Moon,
  Settings,
  SlidersHorizontal,
  Sun,
  Variable,
} from "lucide-react";
import { call, type Arguments } from "../../api/client";
import { refresh, useGet } from "../../api/live";
import { PairsInput, TagsInput } from "../../form/inputs";
import { t } from "../../i18n";
import { features, type Feature } from "../../shell/feature";
import { openSettings, useLayout } from "../../shell/layout";
import { matches } from "../../shell/Palette";
import { Entry } from "../../shell/Section";
import { Segments } from "../../ui/controls";
import { attempt } from "../../ui/toasts";
import { Models } from "./Models";
import { Heading, SavedForm } from "./parts";
import { Secrets } from "./Secrets";

const useSettings = () => useGet("/api/settings", {}, { topics: ["settings"] }).data;

async function change(body: Arguments<"/api/settings", "patch">["body"]) {
  await call("patch", "/api/settings", { body });
  await refresh(["settings"]);
}

function General() {
  const settings = useSettings();
  if (!settings) return null;
  const themes = [
    ["system", t("System", "跟随系统")],
    ["light", t("Light", "浅色")],
    ["dark", t("Dark", "深色")],
  ] as const;
  return (
    <>
      <Heading title={t("General", "通用")} />
      <div className="card list">
        <div>
          <span className="grow">{t("Language", "语言")}</span>
          <Segments
            label={t("Language", "语言")}
            value={settings.language}
            choices={
              [
                ["en", "English"],
                ["zh", "中文"],
              ] as const
            }
            onChange={(language) => attempt(() => change({ language }))}
          />
        </div>
        <div>
          <span className="grow">{t("Appearance", "外观")}</span>
          <Segments
            label={t("Appearance", "外观")}
            value={settings.theme}
            choices={themes}
            onChange={(theme) => attempt(() => change({ theme }))}
          />
        </div>
        <div>
          <span className="grow">{t("Workspace", "工作区")}</span>
          <code className="muted settings-path">{settings.folder}</code>
        </div>
        <div>
          <span className="grow">{t("Version", "版本")}</span>
          <span className="muted">{settings.version}</span>
        </div>
      </div>
    </>
  );
}

function Variables() {
  const settings = useSettings();
  return (
    <>
      <Heading
        title={t("Variables", "变量")}
        text={t(
          "Every workflow can use these, as {{ name }}. They are not secret.",
          "所有工作流都可以用 {{ 名称 }} 引用这些变量。它们不是保密的。",
        )}
      />
      {settings && (
        <SavedForm saved={settings.variables} onSave={(variables) => change({ variables })}>
          {(value, onChange) => <PairsInput value={value} onChange={onChange} />}
        </SavedForm>
      )}
    </>
  );
}

function Hosts() {
  const settings = useSettings();
  const title = t("Allowed hosts", "允许的主机");
  return (
    <>
      <Heading
        title={title}
        text={t(
          "A workflow's HTTP nodes can reach these hosts and no others.",
          "工作流的 HTTP 节点只能访问这些主机。",
        )}
      />
      <TagsInput
        label={title}
        placeholder={t("api.example.com, then Enter", "输入 api.example.com 后按回车")}
        value={settings?.allowed_hosts ?? []}
        onChange={(hosts) => attempt(() => change({ allowed_hosts: [...hosts] }))}
      />
    </>
  );
}

const allPages = () => features.flatMap((feature) => feature.settings ?? []);

function SettingsTab() {
  const id = useLayout((layout) => layout.settings);
  const pages = allPages();
  const shown = pages.find((page) => page.id === id) ?? pages[0];
  return (
    <div className="split">
      <nav className="settings-pages" aria-label={t("Settings", "设置")}>
        {pages.map((page) => (
          <Entry
            key={page.id}
            icon={page.icon}
            name={page.name()}
            current={page === shown}
            onOpen={() => openSettings(page.id)}
          />
        ))}
      </nav>
      <div className="scroll">
        <div className="page-column stack">{shown && <shown.View />}</div>
      </div>
    </div>
  );
}

export default {
  order: 15,
  tabs: { settings: { icon: Settings, name: () => t("Settings", "设置"), View: SettingsTab } },
  settings: [
    { id: "general", icon: SlidersHorizontal, name: () => t("General", "通用"), View: General },
    { id: "models", icon: Cpu, name: () => t("Models", "模型"), View: Models },
    { id: "secrets", icon: KeyRound, name: () => t("Secrets", "密钥"), View: Secrets },
    { id: "variables", icon: Variable, name: () => t("Variables", "变量"), View: Variables },
    { id: "hosts", icon: Globe, name: () => t("Allowed hosts", "允许的主机"), View: Hosts },
  ],
  commands() {
    const group = t("Settings", "设置");
    const dark = document.documentElement.dataset.theme === "dark";
    return [
      {
        group,
        name: t("Open the settings", "打开设置"),
        icon: Settings,
        keys: "Mod+,",
        run: () => openSettings(),
      },
      {
        group,
        name: t("切换到中文", "Switch to English"),
        hint: t("Chinese language", "英文 语言"),
        icon: Languages,
        run: () => change({ language: t("zh", "en") as "zh" | "en" }),
      },
      {
        group,
        name: dark
          ? t("Use the light theme", "使用浅色外观")
          : t("Use the dark theme", "使用深色外观"),
        icon: dark ? Sun : Moon,
        run: () => change({ theme: dark ? "light" : "dark" }),
      },
    ];
  },
  find: async (text) =>
    allPages()
      .filter((page) => matches(page.name(), text))
      .map((page) => ({
        group: t("Settings", "设置"),
        name: page.name(),
        icon: page.icon,
        run: () => openSettings(page.id),
      })),
} satisfies Feature;
