/** Starts engines. Each runs in a worker of its own, so the page never waits for one, and stopping it frees all it holds. */

import { type Remote, wrap } from "comlink";
import { askWorker } from "./askWorker";
import analysisAddress from "./generated/analysis/engine_bg.wasm?url";
import compareAddress from "./generated/compare/engine_bg.wasm?url";
import emulatorAddress from "./generated/emulator/engine_bg.wasm?url";
import insideAddress from "./generated/inside/engine_bg.wasm?url";
import playAddress from "./generated/play/engine_bg.wasm?url";
import { transferFrames } from "./transfer";
import AnalysisWorker from "./workers/analysis?worker";
import CompareWorker from "./workers/compare?worker";
import CompileWorker from "./workers/compile?worker";
import EmulatorWorker from "./workers/emulator?worker";
import InsideWorker from "./workers/inside?worker";
import PlayWorker from "./workers/play?worker";

interface Parts {
  analysis: typeof import("./generated/analysis/engine");
  compare: typeof import("./generated/compare/engine");
  emulator: typeof import("./generated/emulator/engine");
  inside: typeof import("./generated/inside/engine");
  play: typeof import("./generated/play/engine");
}

/** The engine is in parts, so that a page downloads only the one that it needs. */
export type Part = keyof Parts;

/** All that a part of `web/engine` exports, with every call made asynchronous. */
export type Engine<P extends Part = "play"> = Remote<Parts[P]>;

const SOURCES = {
  analysis: { address: analysisAddress, PartWorker: AnalysisWorker },
  compare: { address: compareAddress, PartWorker: CompareWorker },
  emulator: { address: emulatorAddress, PartWorker: EmulatorWorker },
  inside: { address: insideAddress, PartWorker: InsideWorker },
  play: { address: playAddress, PartWorker: PlayWorker },
};

const compiled: Partial<Record<Part, Promise<WebAssembly.Module>>> = {};

transferFrames("page");

function compile(part: Part): Promise<WebAssembly.Module> {
  const address = new URL(SOURCES[part].address, location.href).href;
  compiled[part] ??= askWorker<WebAssembly.Module>(new CompileWorker(), address).catch((cause: Error) => {
    compiled[part] = undefined;
    throw new Error(`The game's engine could not be loaded: ${cause.message}`);
  });
  return compiled[part];
}

/**
 * Runs `work` with a new engine, which lives until `signal` aborts. That also stops a call that is still running, such
 * as a search, and the result is then rejected with the signal's reason.
 */
export async function withEngineUntil<P extends Part, T>(
  part: P,
  signal: AbortSignal,
  work: (engine: Engine<P>) => Promise<T>,
): Promise<T> {
  const module = await compile(part);
  signal.throwIfAborted();
  const worker = new SOURCES[part].PartWorker();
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
export async function withEngine<P extends Part, T>(
  part: P,
  work: (engine: Engine<P>) => Promise<T>,
  signal?: AbortSignal,
): Promise<T> {
  const done = new AbortController();
  try {
    return await withEngineUntil(part, signal ? AbortSignal.any([signal, done.signal]) : done.signal, work);
  } finally {
    done.abort();
  }
}
