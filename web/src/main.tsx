import "./styles/theme.css";
import "./styles/controls.css";
import "./styles/overlays.css";
import "./styles/shell.css";
import { QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import { followChanges, queries } from "./api/live";
import { App } from "./shell/App";
import { features, type Feature } from "./shell/feature";

const found = import.meta.glob<Feature>("./features/*/feature.tsx", {
  eager: true,
  import: "default",
});
features.push(...Object.values(found).sort((a, b) => a.order - b.order));

void followChanges();
createRoot(document.getElementById("root") as HTMLElement).render(
  <QueryClientProvider client={queries}>
    <App />
  </QueryClientProvider>,
);
