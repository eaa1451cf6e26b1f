/**
 * Passes input on to the emulator in order, and spreads it out in time where that matters. Input arrives between two
 * ticks, so a quick tap would otherwise begin and end at the same emulated moment, and a program that only looks at
 * what is held would miss it.
 */

/** In milliseconds. It is as long as a script's `key` holds a key. */
const GAP = 60;

interface Waiting {
  send: () => Promise<unknown>;
  /** A name for the moment at which it is sent. */
  marks?: string;
  /** It is not sent until `GAP` after the moment of this name. */
  follows?: string;
}

export class InputQueue {
  readonly #waiting: Waiting[] = [];
  readonly #moments = new Map<string | undefined, number>();
  #time = 0;

  /** A key or a button. `follows` is a moment that a press must wait for. */
  change(name: string, pressed: boolean, send: Waiting["send"], follows?: string): void {
    this.#waiting.push(pressed ? { send, marks: name, follows } : { send, follows: name });
  }

  /** Input that makes the one before it needless, if that has the same name and has not been sent. */
  replace(name: string, send: Waiting["send"]): void {
    if (this.#waiting.at(-1)?.marks === name) this.#waiting.pop();
    this.#waiting.push({ send, marks: name });
  }

  /** Sends what is due before the emulator runs for `elapsed` milliseconds. */
  async flush(elapsed: number): Promise<void> {
    const sent = [];
    for (let next = this.#waiting[0]; next && this.#isDue(next); next = this.#waiting[0]) {
      this.#waiting.shift();
      if (next.marks) this.#moments.set(next.marks, this.#time);
      sent.push(next.send());
    }
    this.#time += elapsed;
    await Promise.all(sent);
  }

  #isDue({ follows }: Waiting): boolean {
    return this.#time >= (this.#moments.get(follows) ?? -GAP) + GAP;
  }
}
