/**
 * Plays the engine's samples. It schedules short buffers back to back, because an AudioWorklet would need a secure
 * context, which a phone on a home network does not have.
 */

import { Stored } from "../storage/stored";
import { messageOf, warn } from "../ui/notices";

/** The rate of the engine's samples. */
export const SAMPLE_RATE = 48_000;
/** In seconds: how far ahead sound is queued after a gap, and the most that may be queued. */
const LEAD = 0.06;
const MAX_LEAD = 0.25;

/** From 0 to 1. */
export const volume = new Stored<number>({ key: "volume", name: "the volume", empty: 0.6 });

let output: GainNode | undefined;
/** The context's time at which the queued sound ends. */
let queuedUntil = 0;

function failed(cause: string): void {
  warn(`There is no sound, because ${cause}. Everything else works without it.`);
}

/**
 * The first `AudioContext` stops the main thread until Chromium has started its audio service, which can take half a
 * second. Choosing the default device starts the service too, but in the background. It plays nothing and asks nothing.
 */
export function prepareSpeaker(): void {
  new Audio().setSinkId?.("default").catch(() => {});
}

/** The node to connect sound to, or `undefined` without a sound device or before the user's first gesture. */
export function speakerOutput(): GainNode | undefined {
  if (!output && navigator.userActivation?.hasBeenActive !== false) {
    try {
      const context = new AudioContext({ sampleRate: SAMPLE_RATE });
      context.addEventListener("error", () => failed("the sound device is missing or has failed"));
      output = context.createGain();
      output.connect(context.destination);
      // Some browsers let sound start only inside the handler of a gesture.
      for (const gesture of ["pointerup", "keydown"]) addEventListener(gesture, () => context.resume(), true);
    } catch (cause) {
      failed(`no sound device could be opened (${messageOf(cause)})`);
    }
  }
  // Loudness is heard roughly as the square root of the amplitude.
  if (output) output.gain.value = volume.value ** 2;
  return output;
}

/** A source of `samples` that is connected to the speaker, but not yet started. */
export function sourceOf(samples: Float32Array<ArrayBuffer>): AudioBufferSourceNode | undefined {
  const node = samples.length > 0 ? speakerOutput() : undefined;
  if (!node) return undefined;
  const buffer = new AudioBuffer({ length: samples.length, sampleRate: SAMPLE_RATE });
  buffer.copyToChannel(samples, 0);
  const source = new AudioBufferSourceNode(node.context, { buffer });
  source.connect(node);
  return source;
}

/** Plays `samples` straight after those of the last call. */
export function queueSound(samples: Float32Array<ArrayBuffer>): void {
  const context = speakerOutput()?.context;
  if (context?.state !== "running" || queuedUntil > context.currentTime + MAX_LEAD) return;
  // A buffer that starts between two samples would click.
  if (queuedUntil < context.currentTime)
    queuedUntil = Math.ceil((context.currentTime + LEAD) * SAMPLE_RATE) / SAMPLE_RATE;
  if (samples.some((sample) => Math.abs(sample) > 1e-4)) sourceOf(samples)?.start(queuedUntil);
  queuedUntil += samples.length / SAMPLE_RATE;
}
