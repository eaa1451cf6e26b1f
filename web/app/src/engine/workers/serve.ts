import { expose } from "comlink";
import { transferFrames } from "../transfer";

interface Bindings {
  default: (options: { module_or_path: WebAssembly.Module }) => Promise<unknown>;
}

/** Makes this worker hold one instance of a part of the engine. Its first message brings the compiled module and a port. */
export function serve(bindings: Bindings): void {
  const start = async ({ data, ports }: MessageEvent<WebAssembly.Module>): Promise<void> => {
    await bindings.default({ module_or_path: data }).catch(reportError);
    expose({ ...bindings }, ports[0]);
  };
  transferFrames("engine");
  addEventListener("message", start, { once: true });
}
