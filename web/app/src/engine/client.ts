/** Starts engines. Each runs in a worker of its own, so the page never waits for one, and stopping it frees all it holds. */

import { type Remote, wrap } from "comlink";
import type * as Bindings from "./generated/engine";
import address from "./generated/engine_bg.wasm?url";

/** All that `web/engine` exports, with every call made asynchronous. */
export type Engine = Remote<typeof Bindings>;

let compiled: Promise<WebAssembly.Module> | undefined;

function compile(): Promise<WebAssembly.Module> {
  compiled ??= WebAssembly.compileStreaming(fetch(address)).catch((cause: Error) => {
    compiled = undefined;
    throw new Error(`The game's engine could not be loaded: ${cause.message}`);
  });
  return compiled;
}

/**
 * Runs `work` with a new engine, which lives until `signal` aborts. That also stops a call that is still running, such
 * as a search, and the result is then rejected with the signal's reason.
 */
export async function withEngineUntil<T>(signal: AbortSignal, work: (engine: Engine) => Promise<T>): Promise<T> {
  const module = await compile();
  signal.throwIfAborted();
  const worker = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
  const { port1, port2 } = new MessageChannel();
  worker.postMessage(module, [port2]);
  return new Promise((resolve, reject) => {
    worker.onerror = (event) => reject(new Error(`The game's engine could not be started. ${event.message ?? ""}`));
    signal.addEventListener("abort", () => {
      worker.terminate();
      reject(signal.reason);
    });
    work(wrap(port1)).then(resolve, reject);
  });
}

/** Runs `work` with a new engine, and stops the engine afterwards. Aborting `signal` cancels the work. */
export async function withEngine<T>(work: (engine: Engine) => Promise<T>, signal?: AbortSignal): Promise<T> {
  const done = new AbortController();
  try {
    return await withEngineUntil(signal ? AbortSignal.any([signal, done.signal]) : done.signal, work);
  } finally {
    done.abort();
  }
}
