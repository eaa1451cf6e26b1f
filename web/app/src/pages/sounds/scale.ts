/** Where pitches lie on the piano roll. Heights are fractions of the roll, from 0 at its top. */

import type { Note } from "../../game/sounds";
import { clamp, hertzOf, isRest, type Limits, LOWEST_HERTZ, type Notes, REST_HERTZ, semitoneOf } from "./notes";

/** Pitches lie between these heights. Above them is the ruler, and below them the lane for rests. */
export const TOP = 0.1;
export const BOTTOM = 0.84;
export const REST_LANE = 0.88;

/** In semitones: the least that is shown, and the room that is made beyond a note that comes near an edge. */
const LEAST_SPAN = 28;
const ROOM = 6;
const NEAR = 2;

/** The semitones that are shown. */
export interface Span {
  low: number;
  high: number;
}

/** A span with room around all the notes. It only ever grows from `before`, so that notes stay put while one edits. */
export function spanFor(notes: Notes, limits: Limits, before?: Span): Span {
  const [least, most] = [Math.round(semitoneOf(LOWEST_HERTZ)), Math.ceil(semitoneOf(limits.highest))];
  const pitches = notes.filter((note) => !isRest(note)).map(([hertz]) => Math.round(semitoneOf(hertz)));
  if (pitches.length === 0) return before ?? { low: 60, high: 60 + LEAST_SPAN };
  const [lowest, highest] = [Math.min(...pitches), Math.max(...pitches)];
  const room = before ? ROOM : Math.max(ROOM, Math.ceil((LEAST_SPAN - highest + lowest) / 2));
  const low = before && lowest >= before.low + NEAR ? before.low : lowest - room;
  const high = before && highest <= before.high - NEAR ? before.high : highest + room;
  return { low: clamp(low, least, most - LEAST_SPAN), high: clamp(high, least + LEAST_SPAN, most) };
}

export function semitoneHeight(semitone: number, { low, high }: Span): number {
  return TOP + ((BOTTOM - TOP) * (high - semitone)) / (high - low);
}

export function heightOf(note: Note, span: Span): number {
  return isRest(note) ? (REST_LANE + 1) / 2 : clamp(semitoneHeight(semitoneOf(note[0]), span), TOP, BOTTOM);
}

export function hertzAt(height: number, { low, high }: Span, snaps: boolean, limits: Limits): number {
  if (height > REST_LANE) return REST_HERTZ;
  const semitone = high - clamp((height - TOP) / (BOTTOM - TOP), 0, 1) * (high - low);
  return hertzOf(snaps ? Math.round(semitone) : semitone, limits);
}

export function percent(fraction: number): string {
  return `${(fraction * 100).toFixed(2)}%`;
}
