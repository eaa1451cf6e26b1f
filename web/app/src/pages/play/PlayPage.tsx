import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { COMMON_PARTS, type MenuParts } from "../../game/GameMenu";
import { GameView } from "../../game/GameView";
import type { LiveGame } from "../../game/LiveGame";
import { SettingsPanel } from "../../game/SettingsPanel";
import { changeSettings, chooseSet, settings, tabSet } from "../../game/settings";
import { gameCopy, knownExe } from "../../storage/library";
import { Choice } from "../../ui/Choice";
import { Loading } from "../../ui/states";
import { CheatsPanel } from "./CheatsPanel";
import { commandLine } from "./cheats";
import { LevelsPanel } from "./LevelsPanel";
import { SavesPanel } from "./SavesPanel";
import { OWN_SET, useLevelSets } from "./sets";
import "./play.css";

const ADAPTERS: [boolean, string][] = [
  [false, "EGA: 16 colours"],
  [true, "CGA: 4 colours"],
];

function AdapterChoice({ game }: { game: LiveGame }): JSX.Element {
  const choose = (cga: boolean): Promise<unknown> => game.startLevel({ cga }).then(() => changeSettings({ cga }));
  return (
    <Choice
      label="Picture (starts the level again)"
      options={ADAPTERS}
      value={game.view.value?.cga ?? false}
      onChange={choose}
    />
  );
}

export default function PlayPage(): JSX.Element {
  // Another tab may choose another set, which must not take this one out of its game.
  const [chosenId, setChosenId] = useState(() => tabSet.read());
  const [hasSwitched, setSwitched] = useState(false);
  const sets = useLevelSets();
  if (!sets || !settings.isLoaded) return <Loading />;
  if (chosenId === undefined) {
    setChosenId(settings.value.set);
    tabSet.write(settings.value.set);
  }
  const chosen = sets.find(({ id }) => id === (chosenId ?? settings.value.set)) ?? OWN_SET;
  const choose = (set: string): void => {
    setChosenId(set);
    setSwitched(true);
    chooseSet(set);
  };
  const isOriginalArt = !!knownExe(gameCopy.value) && (chosen.start.art ?? settings.value.art) === "original";
  const options = commandLine(settings.value, isOriginalArt);
  const menu: MenuParts = {
    Levels: (context) => <LevelsPanel {...context} sets={sets} chosen={chosen} onChoose={choose} />,
    Saves: (context) => <SavesPanel {...context} />,
    Cheats: ({ game }) => <CheatsPanel game={game} />,
    ...COMMON_PARTS,
    Settings: ({ game }) => (
      <SettingsPanel>
        <AdapterChoice game={game} />
      </SettingsPanel>
    ),
  };
  const fallback = (
    <button type="button" class="button" onClick={() => choose(OWN_SET.id)}>
      Play Godmom's own levels
    </button>
  );
  return (
    <>
      <h1 class="unseen">Play</h1>
      <GameView
        start={{ ...chosen.start, place: `play/${chosen.id}`, cga: settings.value.cga, options }}
        menu={menu}
        opensMenu={hasSwitched}
        fallback={fallback}
      />
    </>
  );
}
