/** Reads the level in a link as it arrives from a messenger. */

import type { Engine } from "../../engine/client";
import { messageOf } from "../../ui/notices";

const CODE_LENGTH = 116;

export interface SharedLevel {
  code: string;
  tiles: Uint8Array;
}

/**
 * The code in what follows `#/level/`. Messengers escape its characters with `%` (some twice) or a backslash, wrap it
 * over lines, and take the punctuation after it for a part of it.
 */
function codeIn(rest: string): string {
  const unescaped = rest.replace(/%(?:25)*([0-9a-f]{2})/gi, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)));
  const start = (text: string): string => /^[\w-]*/.exec(text)?.[0] ?? "";
  const whole = start(unescaped);
  const code = whole.length >= CODE_LENGTH ? whole : start(unescaped.replace(/[\s\\\x80-\xFF]/g, ""));
  return code.slice(0, CODE_LENGTH) + code.slice(CODE_LENGTH).replace(/[_-]+$/, "");
}

export async function readLink(engine: Engine, rest: string): Promise<SharedLevel> {
  const code = codeIn(rest);
  if (!code) throw new Error("This link has no level in it. Its end is missing.");
  // A messenger also leaves a last `-` or `_` out of a link. The code's check byte tells whether that happened.
  const candidates = [code, `${code}-`, `${code}_`];
  try {
    return await Promise.any(candidates.map(async (code) => ({ code, tiles: await engine.readShareCode(code) })));
  } catch (failures) {
    const cause = messageOf((failures as AggregateError).errors[0]);
    throw new Error(`This link ${code.length < CODE_LENGTH ? "is cut short" : "cannot be read"}: ${cause}.`);
  }
}
