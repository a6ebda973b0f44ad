import { useQuery } from "@tanstack/react-query";
import { Fragment, useEffect, useSyncExternalStore } from "react";
import { useGet } from "../api/live";
import { setLanguage } from "../i18n";
import { Pending } from "../ui/controls";
import { Dialogs } from "../ui/dialogs";
import { Menus } from "../ui/menu";
import { Toasts } from "../ui/toasts";
import { onShortcut } from "./commands";
import { restoreLayout } from "./layout";
import { Shell } from "./Shell";

const darkSystem = matchMedia("(prefers-color-scheme: dark)");

function onSystemTheme(changed: () => void) {
  darkSystem.addEventListener("change", changed);
  return () => darkSystem.removeEventListener("change", changed);
}

export function App() {
  const settings = useGet("/api/settings", {}, { topics: ["settings"] });
  const layout = useQuery({
    queryKey: ["layout"],
    queryFn: () => restoreLayout().then(() => true),
  });
  const systemIsDark = useSyncExternalStore(onSystemTheme, () => darkSystem.matches);
  const { language, theme = "system" } = settings.data ?? {};
  document.documentElement.dataset.theme =
    theme === "system" ? (systemIsDark ? "dark" : "light") : theme;
  if (language) setLanguage(language);
  useEffect(() => {
    addEventListener("keydown", onShortcut);
    return () => removeEventListener("keydown", onShortcut);
  }, []);

  if (!layout.data) return <Pending query={layout} />;
  if (!settings.data) return <Pending query={settings} />;
  return (
    <Fragment key={language}>
      <Shell />
      <Dialogs />
      <Menus />
      <Toasts />
    </Fragment>
  );
}
