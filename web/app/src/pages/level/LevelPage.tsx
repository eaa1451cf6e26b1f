import type { JSX } from "preact";

export default function LevelPage(): JSX.Element {
  return (
    <div class="page">
      <h1>A shared level</h1>
    </div>
  );
}
