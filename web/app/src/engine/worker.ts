/** A worker that holds one instance of the engine. Its first message brings the compiled module and a port. */

import { expose } from "comlink";
import * as engine from "./generated/engine";

addEventListener(
  "message",
  async ({ data, ports }: MessageEvent<WebAssembly.Module>) => {
    await engine.default({ module_or_path: data }).catch(reportError);
    expose({ ...engine }, ports[0]);
  },
  { once: true },
);
