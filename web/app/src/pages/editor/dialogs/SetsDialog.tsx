/** The user's sets: for switching between them, and making, naming and deleting them. */

import { Copy, Plus, Trash2 } from "lucide-preact";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { editedSets, editSets, firstDrawn, isBlank, type SavedSet, setName } from "../../../storage/levelSets";
import { gameCopy, knownExe } from "../../../storage/library";
import { Dialog } from "../../../ui/Dialog";
import { deleteSet } from "../history";
import type { Kit } from "../kit";
import { LevelPicture } from "../pictures";
import { addSet, currentSet, LONGEST_NAME, showLevel } from "../place";
import { ToolButton } from "../ToolButton";
import { HALL } from "../tiles";
import { Cards } from "./Cards";

function levelCount({ levels }: SavedSet): string {
  const count = levels.slice(0, HALL).filter((level) => !isBlank(level)).length;
  return count === 1 ? "1 level" : `${count} levels`;
}

export function SetsDialog({ kit, onClose }: { kit: Kit; onClose: () => void }): JSX.Element {
  const current = currentSet.value;
  // The question is about one set, and stays about it whatever another tab does.
  const [doomed, setDoomed] = useState<SavedSet>();
  const add = ({ id: _, ...set }: SavedSet): Promise<void> => addSet(set).then(onClose);
  const show = (set: SavedSet): void => {
    if (set.id !== current.id) showLevel(firstDrawn(set.levels), set.id);
    onClose();
  };
  if (doomed) {
    const confirm = (): void => {
      deleteSet(doomed.id);
      setDoomed(undefined);
    };
    return (
      <Dialog key="delete" title="Delete this set?" onClose={() => setDoomed(undefined)}>
        <p>
          “{setName(doomed)}” has {levelCount(doomed)}. Deleting it cannot be undone.
        </p>
        <div class="row">
          <button type="button" class="button primary" onClick={() => setDoomed(undefined)}>
            Keep it
          </button>
          <ToolButton icon={Trash2} label="Delete it" onClick={confirm} />
        </div>
      </Dialog>
    );
  }
  return (
    <Dialog key="sets" title="Your sets" onClose={onClose}>
      <Cards>
        {editedSets.value.map((set) => (
          <button
            key={set.id}
            type="button"
            class="level-card"
            aria-current={set === current}
            onClick={() => show(set)}
          >
            <LevelPicture tiles={set.levels[firstDrawn(set.levels)]?.tiles ?? new Uint8Array()} isSmall />
            <span class="caption">
              <span>{setName(set)}</span> <small>{levelCount(set)}</small>
            </span>
          </button>
        ))}
      </Cards>
      <div class="row set-name">
        <label class="field">
          Name of this set
          <input
            value={current.name}
            maxLength={LONGEST_NAME}
            onInput={(event) => editSets({ kind: "rename", id: current.id, name: event.currentTarget.value })}
          />
        </label>
        <ToolButton icon={Trash2} label="Delete this set" class="icon" onClick={() => setDoomed(current)} />
      </div>
      <h3>Start a new set</h3>
      <div class="row">
        <ToolButton icon={Plus} label="Blank set" onClick={() => add({ id: "", name: "New set", levels: kit.blank })} />
        <ToolButton icon={Copy} label="Copy of this set" onClick={() => add(current)} />
        {kit.builtIn.map((set) => (
          <ToolButton key={set.id} icon={Copy} label={set.name} onClick={() => add(set)} />
        ))}
      </div>
      {!knownExe(gameCopy.value) && (
        <p class="muted">
          With <a href="#/">your copy of F.Godmom</a> you can also start from its fifty levels, and draw with its art.
        </p>
      )}
    </Dialog>
  );
}
