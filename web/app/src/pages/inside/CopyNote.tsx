import { FilePlus } from "lucide-preact";
import type { ComponentChildren, JSX } from "preact";
import { openFiles } from "../../files/open";
import { gameCopy } from "../../storage/library";
import { FileButton } from "../../ui/FileButton";
import { report } from "../../ui/notices";

/** Says what a copy of the game would add, and takes one. */
export function CopyNote({ children }: { children: ComponentChildren }): JSX.Element {
  return (
    <div class="copy-note">
      <p>
        {gameCopy.value && "Your copy is another build than the F.Godmom 4.0 that this page can read. "}
        {children}
      </p>
      <FileButton onFiles={(files) => openFiles(files).catch(report)}>
        <FilePlus /> Add your copy
      </FileButton>
    </div>
  );
}
