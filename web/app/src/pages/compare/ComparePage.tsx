import type { JSX } from "preact";

export default function ComparePage(): JSX.Element {
  return (
    <div class="page">
      <h1>Compare</h1>
    </div>
  );
}
