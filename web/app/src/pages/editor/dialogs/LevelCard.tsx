import { TriangleAlert } from "lucide-preact";
import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Engine } from "../../../engine/client";
import { isBlank, type SavedLevel } from "../../../storage/levelSets";
import { isSound, useCheck } from "../check";
import { LevelPicture } from "../pictures";
import { HALL } from "../tiles";

interface Props {
  engine: Engine;
  level: SavedLevel;
  index: number;
  isCurrent?: boolean;
  disabled?: boolean;
  onClick: () => void;
}

/** A level's picture, number and title, as a button. */
export function LevelCard({ engine, level, index, isCurrent, ...button }: Props): JSX.Element {
  const card = useRef<HTMLButtonElement>(null);
  useLayoutEffect(() => void (isCurrent && card.current?.focus()), []);
  const check = useCheck(engine, index, level.tiles);
  const isUnfinished = !isBlank(level) && check && !isSound(check);
  const title = level.title || (index === HALL ? "Hall of doors" : "");
  const label = [`Level ${index + 1}`, title, isBlank(level) && "blank", isUnfinished && "unfinished"];
  return (
    <button
      ref={card}
      type="button"
      class="level-card"
      aria-label={label.filter(Boolean).join(", ")}
      aria-current={isCurrent}
      {...button}
    >
      {isBlank(level) ? <span class="level-picture" /> : <LevelPicture tiles={level.tiles} isSmall />}
      <span class="caption">
        <strong>{index + 1}</strong>
        <span>{title}</span>
        {isUnfinished && <TriangleAlert size={16} />}
      </span>
    </button>
  );
}
