/** What the page calls each of the game's sounds. `name` is that of the sound's files. */

export interface SoundInfo {
  name: string;
  title: string;
  /** When the game plays it. */
  when: string;
  isTune: boolean;
}

function effect(name: string, title: string, when: string): SoundInfo {
  return { name, title, when, isTune: false };
}

export const FIRST_SOUND = effect("key", "Key", "She picks up the key");

export const GROUPS: [heading: string, sounds: SoundInfo[]][] = [
  [
    "Treasure",
    [
      FIRST_SOUND,
      effect("penny", "Penny", "She picks up a penny"),
      effect("extra-life", "Extra life", "She picks up an extra life"),
      effect("door-appears", "Door appears", "The way out shows itself"),
      effect("level-done", "Level done", "She goes through the door"),
    ],
  ],
  [
    "Tunes",
    [
      { name: "freeing", title: "Ending tune", when: "The last level is won", isTune: true },
      { name: "dance", title: "Party dance", when: "The party at the very end", isTune: true },
    ],
  ],
  [
    "The wand",
    [
      effect("scan-beam", "Scan", "A scan leaves the wand"),
      effect("scan-hit", "Scan hits", "The wand remembers a thing"),
      effect("projection-beam", "Zap", "A zap leaves the wand"),
      effect("projection-hit", "Zap hits", "A thing turns into another"),
      effect("undo", "Spell wears off", "A zapped thing turns back"),
    ],
  ],
  [
    "Getting about",
    [
      effect("first-footstep", "One foot", "She takes a step"),
      effect("second-footstep", "The other foot", "She takes the next step"),
      effect("falling", "Falling", "She drops through the air"),
      effect("landing", "Landing", "She lands on her feet"),
      effect("warp-departure", "Warp away", "The warp key whisks her off"),
      effect("warp-arrival", "Warp in", "She appears out of thin air"),
    ],
  ],
  [
    "Trouble",
    [
      effect("crab-returns", "Crab is back", "A crab comes back"),
      effect("flash", "Flash", "Just before an implosion or a warp"),
      effect("implosion", "Implosion", "Everything nearby is sucked in"),
      effect("death", "Ouch!", "She loses a life"),
      effect("silence", "Hush", "It cuts other sounds short"),
    ],
  ],
];

export const SOUNDS = new Map(GROUPS.flatMap(([, sounds]) => sounds).map((sound) => [sound.name, sound]));

export function titleOf(name: string): string {
  return SOUNDS.get(name)?.title ?? name;
}
