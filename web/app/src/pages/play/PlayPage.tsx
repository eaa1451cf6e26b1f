import type { JSX } from "preact";

export default function PlayPage(): JSX.Element {
  return (
    <div class="page">
      <h1>Play</h1>
    </div>
  );
}
