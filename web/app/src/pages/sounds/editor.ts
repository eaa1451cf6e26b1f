/** The sound that is open, its selected note, and all that buttons, keys and drags can do to them. */

import { computed, signal } from "@preact/signals";
import type { Note } from "../../game/sounds";
import { notify } from "../../ui/notices";
import type { SoundBank } from "./bank";
import type { SoundInfo } from "./catalog";
import {
  areSame,
  clamp,
  excessOf,
  hertzOf,
  isRest,
  type Limits,
  limitsOf,
  type Notes,
  REST_HERTZ,
  secondsOf,
  ticksOf,
  transposed,
  withTicks,
} from "./notes";
import type { Player } from "./player";

/** C5, the pitch of a first note. */
const MIDDLE_SEMITONE = 72;
/** One tick is too short to tell a pitch by. */
const PITCH_AUDITION_TICKS = 4;
/** A sound up to this long is played whole after each drag. */
const SHORT_SECONDS = 1.5;

/** Whether pitches keep to the notes of a piano. */
export const snaps = signal(true);

export class Editor {
  readonly limits: Limits;
  /** Whether a change belongs to the one before it, as it does while a key is held down. */
  continues = false;
  /** The notes as an unfinished drag has them. */
  readonly #draft = signal<Notes | undefined>(undefined);
  readonly #notes = computed(() => this.#draft.value ?? this.bank.notesOf(this.sound.name));
  readonly #selected = signal(0);
  /** The pitch that a rest gets back. */
  #silenced?: { index: number; hertz: number };

  constructor(
    readonly bank: SoundBank,
    readonly sound: SoundInfo,
    readonly player: Player,
  ) {
    this.limits = limitsOf(sound.isTune, bank.set === "original");
  }

  get notes(): Notes {
    return this.#notes.value;
  }

  /** The index of the selected note. */
  get selected(): number {
    return clamp(this.#selected.value, 0, Math.max(this.notes.length - 1, 0));
  }

  get note(): Note | undefined {
    return this.notes[this.selected];
  }

  get isDragging(): boolean {
    return this.#draft.value !== undefined;
  }

  get isShort(): boolean {
    return secondsOf(this.notes, this.sound.isTune) <= SHORT_SECONDS;
  }

  get canRemove(): boolean {
    return this.notes.length > (this.sound.isTune ? 1 : 0);
  }

  play(fromTick = 0): void {
    this.player.play(() => ({ notes: this.notes, isTune: this.sound.isTune }), fromTick);
  }

  playOrStop(fromTick = 0): void {
    if (this.player.isPlaying.value) this.player.stop();
    else this.play(fromTick);
  }

  select(index: number): void {
    this.#selected.value = clamp(index, 0, this.notes.length - 1);
    this.#audition(PITCH_AUDITION_TICKS);
  }

  /** Moves the pitch one way or the other: by a semitone, or without snapping by a fifth of one. */
  nudge(direction: 1 | -1): void {
    this.transpose(snaps.value ? direction : direction / 5);
  }

  transpose(semitones: number): void {
    const { note } = this;
    if (!note) return;
    if (isRest(note)) this.toggleRest();
    else this.setNote([transposed(note[0], semitones, snaps.value, this.limits), note[1]]);
  }

  lengthen(ticks: number): void {
    const { note } = this;
    if (note) this.setNote(withTicks(note, ticksOf(note, this.sound.isTune) + ticks, this.limits));
  }

  toggleRest(): void {
    const { note, selected } = this;
    if (!note) return;
    const remembered = this.#silenced?.index === selected ? this.#silenced.hertz : this.#nearbyHertz();
    if (!isRest(note)) this.#silenced = { index: selected, hertz: note[0] };
    this.setNote([isRest(note) ? remembered : REST_HERTZ, note[1]]);
  }

  setNote(note: Note): void {
    const leastTicks = note[1] === this.note?.[1] ? PITCH_AUDITION_TICKS : 1;
    this.#commit(this.notes.with(this.selected, note), this.selected, leastTicks);
  }

  move(places: number): void {
    const { note, notes, selected } = this;
    const to = clamp(selected + places, 0, notes.length - 1);
    if (note) this.#commit(notes.toSpliced(selected, 1).toSpliced(to, 0, note), to, 1);
  }

  /** Adds a note that is as long as the one before it. By default it follows the selected note, and has its pitch. */
  add(index = Math.min(this.selected + 1, this.notes.length), hertz = this.#nearbyHertz()): void {
    const length = this.notes[index - 1]?.[1] ?? withTicks([hertz, 1], 2, this.limits)[1];
    this.#commit(this.notes.toSpliced(index, 0, [hertz, length]), index, PITCH_AUDITION_TICKS);
  }

  remove(): void {
    if (this.canRemove) this.bank.change({ [this.sound.name]: this.notes.toSpliced(this.selected, 1) }, this.continues);
    else if (this.sound.isTune) notify("A tune needs one note at least.");
  }

  /** Shows and sounds a drag so far. Nothing is stored until it ends. */
  drag(notes: Notes, selected: number): void {
    if (excessOf(notes, this.sound.isTune) || (selected === this.selected && areSame(notes, this.notes))) return;
    const leastTicks = notes[selected]?.[1] === this.note?.[1] ? PITCH_AUDITION_TICKS : 1;
    this.#draft.value = notes;
    this.#selected.value = selected;
    this.#audition(leastTicks);
  }

  endDrag(isKept: boolean): void {
    const notes = this.#draft.value;
    if (notes && isKept) this.bank.change({ [this.sound.name]: notes });
    this.#draft.value = undefined;
    if (notes && isKept && this.isShort && !this.player.isPlaying.value) this.play();
  }

  #commit(notes: Notes, selected: number, leastTicks: number): void {
    const excess = excessOf(notes, this.sound.isTune);
    if (excess) {
      notify(excess);
      return;
    }
    this.bank.change({ [this.sound.name]: notes }, this.continues);
    this.#selected.value = selected;
    this.#audition(leastTicks);
  }

  #audition(leastTicks: number): void {
    const { note } = this;
    if (note) this.player.audition(note, Math.max(ticksOf(note, this.sound.isTune), leastTicks));
  }

  /** The pitch of the last note up to the selected one that is no rest. */
  #nearbyHertz(): number {
    const sounding = this.notes.slice(0, this.selected + 1).findLast((note) => !isRest(note));
    return sounding?.[0] ?? hertzOf(MIDDLE_SEMITONE, this.limits);
  }
}
