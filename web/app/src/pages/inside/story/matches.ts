/**
 * Literals and matches. A packed text is described by its `distances`: for each byte, 0 if it is a literal, or else how
 * far back the byte lies that it is a copy of.
 */

/** LZEXE's limits. */
const FURTHEST = 8192;
const LONGEST = 256;
const SHORTEST = 3;
/** How many earlier places with the same first two bytes are tried. */
const MOST_TRIES = 16;

/** Finds repeats, for the figures that have no file of LZEXE's to show. At each byte it takes the longest it sees. */
export function findMatches(bytes: ArrayLike<number>): Uint16Array {
  const distances = new Uint16Array(bytes.length);
  const placesOfPair = new Map<number, number[]>();
  for (let at = 0, coveredUntil = 0; at < bytes.length; at++) {
    const pair = (bytes[at] ?? 0) * 256 + (bytes[at + 1] ?? 0);
    const places = placesOfPair.get(pair) ?? [];
    if (at >= coveredUntil) {
      let best = { length: SHORTEST - 1, distance: 0 };
      for (const from of places.slice(-MOST_TRIES).filter((from) => at - from <= FURTHEST)) {
        let length = 0;
        while (length < LONGEST && at + length < bytes.length && bytes[from + length] === bytes[at + length]) length++;
        if (length >= best.length && length >= SHORTEST) best = { length, distance: at - from };
      }
      if (best.distance > 0) {
        coveredUntil = at + best.length;
        distances.fill(best.distance, at, coveredUntil);
      }
    }
    places.push(at);
    placesOfPair.set(pair, places);
  }
  return distances;
}

/** A stretch of literals, or of bytes that are all copied from the same distance. */
export interface Piece {
  start: number;
  end: number;
  distance: number;
}

export function pieceAt(distances: Uint16Array, at: number): Piece {
  const distance = distances[at] ?? 0;
  let [start, end] = [at, at + 1];
  while (distances[start - 1] === distance) start--;
  while (distances[end] === distance) end++;
  return { start, end, distance };
}

export function pieces(distances: Uint16Array): Piece[] {
  const all: Piece[] = [];
  for (let at = 0; at < distances.length; at = all.at(-1)?.end ?? 0) all.push(pieceAt(distances, at));
  return all;
}
