import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { defineConfig, type Plugin } from "vite";
import { VitePWA } from "vite-plugin-pwa";

const LICENCES = "licences.txt";
const CRATES = "src/engine/generated/crates.txt";

/** Small modules that many pages use. As a file each they would be dozens of requests, all started in one task. */
const COMMON = /lucide-preact|[\\/]src[\\/](ui[\\/]\w+|engine[\\/]hooks)\.tsx?$/;

/**
 * The site loads nothing from elsewhere and sends nothing anywhere, and this policy makes the browser hold it to that.
 * It is in the page because a static host sends no such header. The development server needs inline styles.
 */
const POLICY =
  "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; img-src 'self' data: blob:; object-src 'none'; " +
  "base-uri 'none'; form-action 'none'";

const contentSecurityPolicy: Plugin = {
  name: "content-security-policy",
  apply: "build",
  transformIndexHtml: () => [{ tag: "meta", attrs: { "http-equiv": "Content-Security-Policy", content: POLICY } }],
};

/** Vite lists the licences of the bundled scripts. This adds ours, the typeface's and those of the engine's crates. */
const licences: Plugin = {
  name: "licences",
  writeBundle({ dir }) {
    const read = (path: string): string => readFileSync(join(import.meta.dirname, path), "utf8");
    const crates = existsSync(join(import.meta.dirname, CRATES)) ? read(CRATES) : "";
    const font = read("node_modules/@fontsource-variable/fredoka/LICENSE");
    appendFileSync(
      join(dir ?? "", LICENCES),
      `\n## Godmom\n\n${read("../../LICENSE")}\n## Fredoka\n\n${font}\n## The engine's Rust crates\n\n${crates}`,
    );
  },
};

export default defineConfig({
  // Relative addresses let the site be served from any sub-path.
  base: "./",
  resolve: {
    alias: [{ find: "../createLucideIcon.mjs", replacement: join(import.meta.dirname, "src/ui/createIcon.tsx") }],
  },
  worker: { format: "es" },
  build: {
    target: "es2022",
    assetsInlineLimit: 0,
    license: { fileName: LICENCES },
    rolldownOptions: { output: { codeSplitting: { groups: [{ name: "common", test: COMMON }] } } },
  },
  plugins: [
    contentSecurityPolicy,
    licences,
    VitePWA({
      // A new release takes over when every tab has been closed, so it never interrupts a game.
      registerType: "prompt",
      injectRegister: "script-defer",
      workbox: {
        globPatterns: ["**/*.{html,js,css,wasm,woff2,svg,png}"],
        maximumFileSizeToCacheInBytes: 64 << 20,
        clientsClaim: true,
        // Pages are told apart after the `#`, so any other path is a real file or none.
        navigateFallback: null,
        ignoreURLParametersMatching: [/./],
      },
      manifest: {
        name: "Godmom",
        short_name: "Godmom",
        description: "A puzzle game about a fairy and her wand, with a level editor and a DOS emulator.",
        display: "standalone",
        background_color: "#14112b",
        theme_color: "#14112b",
        icons: [
          { src: "icon-192.png", sizes: "192x192", type: "image/png" },
          { src: "icon-512.png", sizes: "512x512", type: "image/png", purpose: "any maskable" },
        ],
      },
    }),
  ],
});
