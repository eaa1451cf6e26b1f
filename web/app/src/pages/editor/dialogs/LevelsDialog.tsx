/** The set's levels as pictures: for opening, moving, copying and clearing them. */

import { BookOpen, Copy, Eraser, Move, Undo2 } from "lucide-preact";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { editedSets, isBlank, type SavedLevel, setName } from "../../../storage/levelSets";
import { Dialog } from "../../../ui/Dialog";
import { notify, report } from "../../../ui/notices";
import { canUndo, changeLevel, changeLevels, undo } from "../history";
import type { Kit } from "../kit";
import { currentLevel, currentSet, levelIndex, showLevel } from "../place";
import { ToolButton } from "../ToolButton";
import { HALL } from "../tiles";
import { Cards } from "./Cards";
import { LevelCard } from "./LevelCard";

interface Props {
  kit: Kit;
  onClose: () => void;
}

/** Whether a level can be put here with nothing lost. */
function isFree(level: SavedLevel): boolean {
  return isBlank(level) && !(level.title || level.hint || level.ending);
}

/** Copies a level of another set to the current place, or if that is taken to the first free one. */
function ReadyLevels({ kit, onClose }: Props): JSX.Element {
  const sets = [...kit.builtIn, ...editedSets.value.filter(({ id }) => id !== currentSet.value.id)];
  const [id, setId] = useState(sets[0]?.id);
  const levels = sets.find((set) => set.id === id)?.levels.slice(0, HALL) ?? [];
  const take = (level: SavedLevel): void => {
    const own = currentSet.peek().levels;
    const place = isFree(currentLevel.peek()) ? levelIndex.peek() : own.findIndex(isFree);
    if (place < 0) {
      report("This set has no blank level left. Clear one, or start a new set.");
      return;
    }
    changeLevels(own.with(place, level), place);
    notify(`The copy is level ${place + 1}.`);
    onClose();
  };
  return (
    <Dialog title="Start from a ready level" wide onClose={onClose}>
      <label class="field">
        Take it from
        <select value={id} onChange={(event) => setId(event.currentTarget.value)}>
          {sets.map((set) => (
            <option key={set.id} value={set.id}>
              {setName(set)}
            </option>
          ))}
        </select>
      </label>
      <Cards>
        {[...levels.entries()].map(
          ([index, level]) =>
            !isBlank(level) && (
              <LevelCard key={index} engine={kit.engine} level={level} index={index} onClick={() => take(level)} />
            ),
        )}
      </Cards>
    </Dialog>
  );
}

export function LevelsDialog({ kit, onClose }: Props): JSX.Element {
  const [mode, setMode] = useState<"open" | "move" | "copy" | "ready">("open");
  if (mode === "ready") return <ReadyLevels kit={kit} onClose={onClose} />;
  const [{ levels }, current, level] = [currentSet.value, levelIndex.value, currentLevel.value];
  const isFixed = current === HALL || isFree(level);
  const toggle = (to: typeof mode) => (): void => setMode(mode === to ? "open" : to);
  const choose = (index: number): void => {
    setMode("open");
    if (mode === "move") changeLevels(levels.toSpliced(current, 1).toSpliced(index, 0, level), index);
    else if (mode === "copy") changeLevels(levels.with(index, level), index);
    else {
      showLevel(index);
      onClose();
    }
  };
  const prompt = {
    open: `Level ${current + 1}:`,
    move: `Choose the new place of level ${current + 1}.`,
    copy: `Choose a blank place for the copy of level ${current + 1}.`,
  }[mode];
  const clear = (): void => {
    setMode("open");
    changeLevel(kit.blank[current] ?? {});
  };
  return (
    <Dialog title="Levels" wide onClose={onClose}>
      <div class="row level-actions">
        <p role="status">{prompt}</p>
        <ToolButton icon={Move} label="Move" disabled={isFixed} isPressed={mode === "move"} onClick={toggle("move")} />
        <ToolButton icon={Copy} label="Copy" disabled={isFixed} isPressed={mode === "copy"} onClick={toggle("copy")} />
        <ToolButton icon={Eraser} label="Clear" disabled={isFree(level)} onClick={clear} />
        <ToolButton icon={Undo2} label="Undo" class="icon" disabled={!canUndo.value} onClick={undo} />
        <ToolButton icon={BookOpen} label="Start from a ready level" class="ready" onClick={() => setMode("ready")} />
      </div>
      <Cards>
        {[...levels.entries()].map(([index, other]) => (
          <LevelCard
            key={index}
            engine={kit.engine}
            level={other}
            index={index}
            isCurrent={index === current}
            disabled={mode !== "open" && (index === HALL || (mode === "copy" && !isFree(other)))}
            onClick={() => choose(index)}
          />
        ))}
      </Cards>
    </Dialog>
  );
}
