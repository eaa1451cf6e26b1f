import { defineConfig, type Plugin } from "vite";
import { VitePWA } from "vite-plugin-pwa";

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

export default defineConfig({
  // Relative addresses let the site be served from any sub-path.
  base: "./",
  worker: { format: "es" },
  build: { target: "es2022", assetsInlineLimit: 0 },
  plugins: [
    contentSecurityPolicy,
    VitePWA({
      // A new release takes over when every tab has been closed, so it never interrupts a game.
      registerType: "prompt",
      injectRegister: "script-defer",
      workbox: {
        globPatterns: ["**/*.{html,js,css,wasm,woff2,svg,png}"],
        maximumFileSizeToCacheInBytes: 64 << 20,
        clientsClaim: true,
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
