import type { JSX } from "preact";
import type { LiveGame } from "../../game/LiveGame";
import { changeSettings, type Settings, settings } from "../../game/settings";
import { report } from "../../ui/notices";
import { commandLine, offeredCheats } from "./cheats";

export function CheatsPanel({ game }: { game: LiveGame }): JSX.Element {
  const isOriginalArt = game.exe !== undefined;
  const running = game.view.value?.options.split(" ") ?? [];
  // The settings change only once the game has accepted them, so a mistake cannot keep the next game from starting.
  const apply = async (change: Partial<Settings>): Promise<void> => {
    const options = commandLine({ ...settings.value, ...change }, isOriginalArt);
    await game.startLevel({ options }).then(() => changeSettings(change), report);
  };
  const tick = (word: string, isOn: boolean): Promise<void> =>
    apply({ cheats: [...running.filter((other) => other !== word), ...(isOn ? [word] : [])] });
  return (
    <>
      <p class="muted">Changing a cheat starts this level again. You keep your lives and your stars.</p>
      <div class="cheat-list">
        {offeredCheats(isOriginalArt).map(({ word, label }) => (
          <label key={word} class="check">
            <input
              type="checkbox"
              checked={running.includes(word)}
              onChange={(event) => tick(word, event.currentTarget.checked)}
            />
            {label}
          </label>
        ))}
      </div>
      {isOriginalArt && (
        <label class="field">
          More of the game's options, as on its command line. Some need the keyword that registered players were sent.
          <input
            type="text"
            autocapitalize="characters"
            spellcheck={false}
            maxLength={126}
            defaultValue={settings.value.words}
            onChange={(event) => apply({ words: event.currentTarget.value })}
          />
        </label>
      )}
    </>
  );
}
