/** Pitches and lengths, and the limits that the game and the editor set them. */

import type { Note } from "../../game/sounds";

export type Notes = readonly Note[];

/** The PC's timer ticks 18.2 times a second, and the game starts and ends notes only then. */
export const TICK_MILLISECONDS = 65_536_000 / 1_193_182;
/** The game's clock counts hundredths of a second. A tune's note that is this much short of a tick ends on that tick. */
const EARLY_MILLISECONDS = 15;
/** Any pitch below 19 hertz is a rest. It is not 0, with which the original ends a tune. */
export const REST_HERTZ = 10;
export const LOWEST_HERTZ = 20;
export const HIGHEST_HERTZ = 8000;
export const MOST_NOTES = 1000;
export const MOST_MINUTES = 2;

export interface Limits {
  isTune: boolean;
  /** Pitches are multiples of this many hertz. */
  pitchStep: number;
  highest: number;
  /** In the sound's own unit. */
  longest: number;
}

/** The original keeps the pitch of an effect's note in one byte, as tens of hertz. */
export function limitsOf(isTune: boolean, isOriginal: boolean): Limits {
  const pitch = isOriginal && !isTune ? { pitchStep: 10, highest: 2550 } : { pitchStep: 1, highest: HIGHEST_HERTZ };
  return { isTune, longest: isTune ? 65_535 : 255, ...pitch };
}

export function clamp(value: number, least: number, most: number): number {
  return Math.min(Math.max(value, least), most);
}

export function isRest([hertz]: Note): boolean {
  return hertz < 19;
}

/** How many ticks the game gives a note. That of a tune lasts until the first tick after its time is up. */
export function ticksOf([, length]: Note, isTune: boolean): number {
  return isTune ? Math.ceil((Math.ceil(length / 10) * 10 - 5) / TICK_MILLISECONDS) : length;
}

export function withTicks([hertz]: Note, ticks: number, { isTune, longest }: Limits): Note {
  const length = isTune ? Math.round(Math.max(ticks, 1) * TICK_MILLISECONDS) - EARLY_MILLISECONDS : ticks;
  return [hertz, clamp(length, 1, longest)];
}

/** The tick at which each note starts, and then the one at which the sound ends. */
export function startsOf(notes: Notes, isTune: boolean): number[] {
  let tick = 0;
  return [0, ...notes.map((note) => (tick += ticksOf(note, isTune)))];
}

export function secondsOf(notes: Notes, isTune: boolean): number {
  return ((startsOf(notes, isTune).at(-1) ?? 0) * TICK_MILLISECONDS) / 1000;
}

/** Why the editor cannot take these notes, if it cannot. */
export function excessOf(notes: Notes, isTune: boolean): string | undefined {
  if (notes.length > MOST_NOTES) return `A sound can have ${MOST_NOTES} notes at most.`;
  if (secondsOf(notes, isTune) > MOST_MINUTES * 60) return `A sound can last ${MOST_MINUTES} minutes at most.`;
  return undefined;
}

export function areSame(a: Notes | undefined, b: Notes | undefined): boolean {
  return JSON.stringify(a) === JSON.stringify(b);
}

/** A pitch as MIDI counts it, in semitones with A4 (440 hertz) as 69. It need not be whole. */
export function semitoneOf(hertz: number): number {
  return 69 + 12 * Math.log2(hertz / 440);
}

export function allowedHertz(hertz: number, { pitchStep, highest }: Limits): number {
  return clamp(Math.round(hertz / pitchStep) * pitchStep, LOWEST_HERTZ, highest);
}

export function hertzOf(semitone: number, limits: Limits): number {
  return allowedHertz(440 * 2 ** ((semitone - 69) / 12), limits);
}

/** A pitch moved by `semitones`, or by as much more as it takes to reach another one that the game can play. */
export function transposed(hertz: number, semitones: number, snaps: boolean, limits: Limits): number {
  const from = snaps ? Math.round(semitoneOf(hertz)) : semitoneOf(hertz);
  for (let times = 1; times <= 48; times++) {
    const moved = hertzOf(from + semitones * times, limits);
    if (Math.sign(moved - hertz) === Math.sign(semitones)) return moved;
  }
  return hertz;
}

const LETTERS = ["C", "C♯", "D", "D♯", "E", "F", "F♯", "G", "G♯", "A", "A♯", "B"];

export function semitoneName(semitone: number): string {
  return `${LETTERS[semitone % 12]}${Math.floor(semitone / 12) - 1}`;
}

/** The nearest musical note. */
export function nameOf(note: Note): string {
  return isRest(note) ? "Rest" : semitoneName(Math.round(semitoneOf(note[0])));
}

export function counted(count: number, unit: string): string {
  return `${count} ${unit}${count === 1 ? "" : "s"}`;
}
