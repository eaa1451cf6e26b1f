import { useEffect, useState } from "preact/hooks";
import type { Engine } from "../engine/client";
import type { Binding } from "../engine/generated/play/engine";
import { settings } from "./settings";

/** The game's actions with their keys, as the settings have them now. */
export function useBindings(engine: Engine): Binding[] {
  const [bindings, setBindings] = useState<Binding[]>([]);
  const { keyMap } = settings.value;
  useEffect(() => void engine.key_bindings(keyMap).then(setBindings), [engine, keyMap]);
  return bindings;
}
