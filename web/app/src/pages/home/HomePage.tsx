import type { JSX } from "preact";
import { openFiles } from "../../files/open";
import { FileButton } from "../../ui/FileButton";
import { Demo } from "./Demo";

export default function HomePage(): JSX.Element {
  return (
    <div class="page">
      <h1>Godmom</h1>
      <Demo />
      <FileButton onFiles={openFiles}>Open a file</FileButton>
    </div>
  );
}
