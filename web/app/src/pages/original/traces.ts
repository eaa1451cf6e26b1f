/** The traces that the user has opened, on their way to the page that verifies them. */

import { signal } from "@preact/signals";
import type { NamedBytes } from "../../files/bytes";

export const REPLAY_PAGE = "original/replay";

/** The newest is first. */
export const openedTraces = signal<NamedBytes[]>([]);

/** Those on the page that wait for the user to add their program. */
export const waitingTraces = new Set<NamedBytes>();
