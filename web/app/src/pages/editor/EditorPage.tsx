import type { JSX } from "preact";

export default function EditorPage(): JSX.Element {
  return (
    <div class="page">
      <h1>Level editor</h1>
    </div>
  );
}
