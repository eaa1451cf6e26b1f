const NAMES: Record<string, string> = {
  ArrowLeft: "←",
  ArrowRight: "→",
  ArrowUp: "↑",
  ArrowDown: "↓",
  Escape: "Esc",
  PadSouth: "Pad A",
  PadEast: "Pad B",
  PadWest: "Pad X",
  PadNorth: "Pad Y",
};

/** What a player calls a key or a gamepad's button. */
export function keyName(source: string): string {
  return NAMES[source] ?? source.replace(/^(Key|Digit)/, "").replace(/([a-z])([A-Z\d])/g, "$1 $2");
}

export function isOnGamepad(source: string): boolean {
  return /^Pad|Stick/.test(source);
}
