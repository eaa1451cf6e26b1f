import type { JSX } from "preact";

export default function DailyPage(): JSX.Element {
  return (
    <div class="page">
      <h1>Daily puzzle</h1>
    </div>
  );
}
