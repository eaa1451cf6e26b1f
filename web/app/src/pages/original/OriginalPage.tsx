import type { JSX } from "preact";

export default function OriginalPage(): JSX.Element {
  return (
    <div class="page">
      <h1>The original</h1>
    </div>
  );
}
