import type { JSX } from "preact";

export default function SoundsPage(): JSX.Element {
  return (
    <div class="page">
      <h1>Sounds</h1>
    </div>
  );
}
