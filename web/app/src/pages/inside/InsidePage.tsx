import type { JSX } from "preact";

export default function InsidePage(): JSX.Element {
  return (
    <div class="page">
      <h1>Inside</h1>
    </div>
  );
}
