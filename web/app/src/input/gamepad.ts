/** Reads gamepads, which a browser has to be asked about in every frame. */

/** The standard layout's buttons and axes, in the order of their indices, as `godmom_core::controls` names them. */
const BUTTONS = "South East West North L1 R1 L2 R2 Select Start L3 R3 Up Down Left Right Home".split(" ");
const AXES = ["LeftStick", "RightStick"].flatMap((stick) => [
  [`${stick}Left`, `${stick}Right`],
  [`${stick}Up`, `${stick}Down`],
]);

/** How far a stick is pushed to press, and how far it comes back to release. The gap keeps a trembling thumb from tapping. */
const PRESSED = 0.5;
const RELEASED = 0.35;

function heldNow(before: Set<string>): Set<string> {
  // Some browsers offer gamepads only in a secure context.
  const pads = navigator.getGamepads?.().filter((pad) => pad !== null) ?? [];
  const held = pads.flatMap(({ buttons, axes }) => [
    ...BUTTONS.filter((_, index) => buttons[index]?.pressed).map((name) => `Pad${name}`),
    ...AXES.flatMap((names, index) =>
      names.filter((name, side) => (axes[index] ?? 0) * (side ? 1 : -1) > (before.has(name) ? RELEASED : PRESSED)),
    ),
  ]);
  return new Set(held);
}

/** Reports each change of any gamepad until `signal` aborts. What is held already is not a change. */
export function watchGamepads(onChange: (source: string, pressed: boolean) => void, signal: AbortSignal): void {
  let before = heldNow(new Set());
  const poll = (): void => {
    if (signal.aborted) return;
    const now = heldNow(before);
    for (const source of before) if (!now.has(source)) onChange(source, false);
    for (const source of now) if (!before.has(source)) onChange(source, true);
    before = now;
    requestAnimationFrame(poll);
  };
  requestAnimationFrame(poll);
}
