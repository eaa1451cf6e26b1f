import type { JSX, TargetedEvent } from "preact";
import { Dialog } from "../../../ui/Dialog";
import { changeLevel } from "../history";
import { currentLevel, levelIndex } from "../place";

/** The lengths are those that the text form allows. */
const FIELDS = [
  { name: "title", label: "Title", room: 70 },
  { name: "author", label: "Made by", room: 70 },
  { name: "hint", label: "Hint, for a player who is stuck", room: 300 },
  { name: "ending", label: "Ending, shown when the level is won", room: 300 },
] as const;

/** The level's title, author, hint and ending, which are kept as they are typed. */
export function WordsDialog({ onClose }: { onClose: () => void }): JSX.Element {
  const level = currentLevel.value;
  return (
    <Dialog title={`Words for level ${levelIndex.value + 1}`} onClose={onClose}>
      {FIELDS.map(({ name, label, room }) => {
        const onInput = (event: TargetedEvent<HTMLInputElement | HTMLTextAreaElement>): void =>
          changeLevel({ [name]: event.currentTarget.value }, name);
        const field = { value: level[name], maxLength: room, onInput };
        return (
          // biome-ignore lint/a11y/noLabelWithoutControl: it holds one of two controls.
          <label key={name} class="field">
            {label}
            {room > 70 ? <textarea rows={3} {...field} /> : <input {...field} />}
          </label>
        );
      })}
      {level.comments.length > 0 && (
        <details>
          <summary>Comments from the file, which are kept</summary>
          <p class="muted comments">{level.comments.map(([, text]) => text).join("\n")}</p>
        </details>
      )}
      <button type="button" class="button primary" onClick={onClose}>
        Done
      </button>
    </Dialog>
  );
}
