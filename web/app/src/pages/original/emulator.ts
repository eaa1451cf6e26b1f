/** One kept program on the emulator: it starts it, feeds it input, and keeps what it saves. */

import { batch, signal } from "@preact/signals";
import type { Remote } from "comlink";
import type { Engine } from "../../engine/client";
import type { DosRun, Frame } from "../../engine/generated/emulator/engine";
import { type Bytes, download } from "../../files/bytes";
import { queueSound } from "../../sound/speaker";
import { messageOf, notify, report } from "../../ui/notices";
import { driveOf, GAME, localTime } from "./drive";
import { InputQueue } from "./inputQueue";
import { LiveDrive } from "./liveDrive";
import { thumbnail } from "./pictures";
import { mount, settingsOf } from "./programs";
import { type KeptState, keepState, statesOf } from "./states";

/** How often files that the program holds open are stored, in milliseconds. */
const UNCLOSED_PERIOD = 1000;

interface Running {
  run: Remote<DosRun>;
  drive: LiveDrive;
  path: string | null;
}

/** A name for a download that belongs to the program at `path`. */
export function fileNameFor(path: string | null, extension: string): string {
  return `${(path ?? "firefly").replace(/^.*\\|\..*$/g, "").toLowerCase()}.${extension}`;
}

export class Emulator {
  readonly frame = signal<Frame | undefined>(undefined);
  /** What the screen says, if it is in a text mode. */
  readonly text = signal<string | undefined>(undefined);
  readonly isPaused = signal(false);
  readonly isRewinding = signal(false);
  readonly isRecording = signal(false);
  readonly exitCode = signal<number | undefined>(undefined);
  /** Why the program could not be started. */
  readonly problem = signal<string | undefined>(undefined);

  readonly #engine: Engine<"emulator">;
  readonly #id: string;
  readonly #inputs = new InputQueue();
  #running?: Running;
  /** Ticks and all else take turns, so that a new run never reads a drive that the old one is still writing. */
  #turn: Promise<unknown> = Promise.resolve();
  #sinceUnclosed = 0;

  constructor(engine: Engine<"emulator">, id: string) {
    this.#engine = engine;
    this.#id = id;
  }

  /** Starts the program from the beginning or from a state. If that fails, the run so far goes on. */
  start({ state, records = false }: { state?: KeptState; records?: boolean } = {}): Promise<void> {
    return this.#inTurn(async () => {
      const settings = settingsOf(this.#id);
      if (!settings) return;
      await this.#storeUnclosed();
      const path = state ? state.path : settings.path;
      const { root, source } = await mount(this.#id, path);
      const { adapter, model, isComposite, hasBorder } = settings;
      const mhz = model === "5150" ? undefined : (settings.mhz ?? undefined);
      const machine = { adapter, model, mhz, isComposite, hasBorder };
      const setup = { program: source, machine, args: settings.args, time: localTime(), records, state: state?.bytes };
      const run = await new this.#engine.DosRun(setup);
      const drive = new LiveDrive(driveOf(this.#id), root, source.files, await run.seenFiles());
      await this.#downloadTrace();
      await this.#running?.run.free();
      this.#running = { run, drive, path };
      this.isRecording.value = records;
      this.problem.value = undefined;
      if (state) notify(`${state.fileName ?? "The state"} is loaded.`);
    }).catch((cause: unknown) => {
      if (this.#running) report(cause);
      else this.problem.value = messageOf(cause);
    });
  }

  /** Keeps what would be lost with the engine. */
  close(): Promise<void> {
    return this.#inTurn(async () => {
      await this.#storeUnclosed();
      await this.#downloadTrace();
    });
  }

  tick(elapsed: number): Promise<void> {
    return this.#inTurn(async () => {
      if (!this.#running) return;
      const { run, drive } = this.#running;
      await this.#inputs.flush(elapsed);
      const { output, changes, notices, ...status } = await run.tick(elapsed);
      batch(() => {
        this.frame.value = output.panels[0] ?? this.frame.peek();
        this.text.value = status.text;
        this.isPaused.value = status.isPaused;
        this.isRewinding.value = status.isRewinding;
      });
      queueSound(output.sound);
      for (const notice of notices) notify(notice);
      await drive.apply(changes);
      // The user may leave as soon as the program is seen to have ended, so that is shown after its files are stored.
      this.exitCode.value = status.exitCode;
      this.#sinceUnclosed += elapsed;
      if (this.#sinceUnclosed >= UNCLOSED_PERIOD) await this.#storeUnclosed();
    });
  }

  /** `source` is a key, a gamepad's button or a touch button, by the core's name for it. */
  key(source: string, pressed: boolean): void {
    this.#inputs.change(source, pressed, async () => {
      const asked = await this.#running?.run.key(source, pressed);
      // These wait for their turn, which comes after this tick's.
      if (asked === "save") this.saveState().catch(report);
      if (asked === "load") this.#loadNewest().catch(report);
    });
  }

  repeat(source: string): void {
    this.#inputs.replace(`${source} repeats`, async () => this.#running?.run.repeat(source));
  }

  moveMouse(x: number, y: number): void {
    this.#inputs.replace("move", async () => this.#running?.run.moveMouse(x, y));
  }

  /** A finger puts the pointer somewhere and presses at once, so with `isTouch` the program gets time in between. */
  mouseButton(button: number, pressed: boolean, isTouch: boolean): void {
    const send = async (): Promise<unknown> => this.#running?.run.mouseButton(button, pressed);
    this.#inputs.change(`button ${button}`, pressed, send, isTouch ? "move" : undefined);
  }

  setPaused(paused: boolean): Promise<void> {
    return this.#inTurn(async () => {
      await this.#running?.run.setPaused(paused);
      this.isPaused.value = paused;
      await this.#storeUnclosed();
    });
  }

  saveState(): Promise<void> {
    return this.#inTurn(async () => {
      if (!this.#running || this.exitCode.peek() !== undefined) throw new Error("No program is running to be saved.");
      const { run, path } = this.#running;
      const bytes = (await run.saveState()) as Bytes;
      await keepState(this.#id, { time: Date.now(), path, bytes, picture: thumbnail(this.frame.peek()) });
      notify("The state is saved.");
    });
  }

  stopRecording(): Promise<void> {
    return this.#inTurn(() => this.#downloadTrace());
  }

  async #loadNewest(): Promise<void> {
    const [state] = await statesOf(this.#id).read();
    if (state) await this.start({ state });
    else notify("No state has been saved for this program. F11 saves one.");
  }

  async #downloadTrace(): Promise<void> {
    if (!this.#running || !this.isRecording.peek()) return;
    this.isRecording.value = false;
    download(fileNameFor(this.#running.path, "trace"), await this.#running.run.finishTrace());
  }

  async #storeUnclosed(): Promise<void> {
    this.#sinceUnclosed = 0;
    // F.Godmom closes each file at once, and half of its saved games could not be merged with the play page's.
    if (this.#id === GAME) return;
    await this.#running?.drive.storeUnclosed(await this.#running.run.unclosedFiles());
  }

  #inTurn(work: () => Promise<void>): Promise<void> {
    const done = this.#turn.then(work);
    this.#turn = done.catch(() => {});
    return done;
  }
}
