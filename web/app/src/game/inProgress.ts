/**
 * The game in progress, kept so that it can be resumed at the very step.
 *
 * It is written to IndexedDB once a second. A write there cannot be relied on while the page unloads, so the last step
 * goes to a `TabValue`. That also belongs to one tab, so a reload never brings back another tab's game.
 */

import type { Bytes } from "../files/bytes";
import { Stored } from "../storage/stored";
import { TabValue } from "../storage/tabValue";

export interface GameInProgress {
  /** What the game was started from. A game of other levels is not resumed. */
  identity: string;
  isOriginalArt: boolean;
  usedRewind: boolean;
  usedHint: boolean;
  /** The engine's own record, which has a version and a checksum. */
  record: Bytes;
}

const WRITE_INTERVAL = 1000;

export class GameKeeper {
  readonly #forReload: TabValue<(Omit<GameInProgress, "record"> & { record: number[] }) | null>;
  readonly #stored: Stored<GameInProgress | null>;
  #latest: GameInProgress | null = null;
  #timer?: number;

  /** It works until `signal` aborts. */
  constructor(place: string, signal: AbortSignal) {
    const key = `game/${place}`;
    this.#forReload = new TabValue(key);
    this.#stored = new Stored<GameInProgress | null>({ key, name: "the game in progress", empty: null });
    addEventListener("pagehide", () => this.#keepForReload(), { signal });
    addEventListener("pageshow", () => this.#takeFromReload(), { signal });
    document.addEventListener("visibilitychange", () => this.#write(), { signal });
    signal.addEventListener("abort", () => this.#write());
  }

  async read(): Promise<GameInProgress | null> {
    return this.#takeFromReload() ?? this.#stored.read();
  }

  /** `null` forgets the game. One that is not `isNew` is kept only for a reload. */
  keep(game: GameInProgress | null, isNew: boolean): void {
    this.#latest = game;
    if (isNew) this.#timer ??= window.setTimeout(() => this.#write(), WRITE_INTERVAL);
  }

  #write(): void {
    if (this.#timer === undefined) return;
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#stored.set(this.#latest);
  }

  #keepForReload(): void {
    const game = this.#latest;
    this.#write();
    if (game) this.#forReload.write({ ...game, record: [...game.record] });
  }

  #takeFromReload(): GameInProgress | null {
    const game = this.#forReload.read();
    if (game) this.#forReload.write(null);
    return game ? { ...game, record: new Uint8Array(game.record) } : null;
  }
}
