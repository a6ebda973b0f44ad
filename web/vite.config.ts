import { defineConfig } from "vite";

export default defineConfig({
  logLevel: "warn",
  build: {
    outDir: "../src/sheaf/server/static",
    emptyOutDir: true,
    assetsInlineLimit: 0, // The content security policy allows no data: address.
    chunkSizeWarningLimit: 1500, // It loads from this computer.
    license: { fileName: "licenses.md" },
    rolldownOptions: { checks: { moduleLevelDirective: false } }, // Libraries' "use client".
  },
});
