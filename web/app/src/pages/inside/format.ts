export function hex(value: number, digits = 2): string {
  return value.toString(16).toUpperCase().padStart(digits, "0");
}

/** A number with commas between its thousands. The first call of `toLocaleString` would hold a slow phone up. */
export function grouped(value: number): string {
  return String(value).replace(/\B(?=(\d{3})+$)/g, ",");
}

/** A byte as a character, or a dot if it is none that can be read. */
export function character(byte: number): string {
  return byte >= 0x20 && byte < 0x7f ? String.fromCharCode(byte) : "·";
}

export function range(length: number, start = 0): number[] {
  return Array.from({ length }, (_, index) => start + index);
}
