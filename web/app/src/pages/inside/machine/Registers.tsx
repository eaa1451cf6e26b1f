import type { JSX } from "preact";
import { hex } from "../format";
import type { PanelProps } from "./DebugSession";

const FLAG_NAMES: Record<string, string> = {
  of: "overflow",
  df: "direction",
  if: "interrupts",
  tf: "trap",
  sf: "sign",
  zf: "zero",
  af: "half carry",
  pf: "parity",
  cf: "carry",
};

export function Registers({ session }: PanelProps): JSX.Element {
  const before = new Map(session.before?.registers);
  const list = (ofFlags: boolean): JSX.Element => (
    <dl class={ofFlags ? "registers flags" : "registers"}>
      {session.panels.value?.registers
        .filter(([name]) => name in FLAG_NAMES === ofFlags)
        .map(([name, value]) => {
          const text = hex(value, ofFlags ? 1 : 4);
          return (
            <div key={name} title={FLAG_NAMES[name] ?? `${value} in decimal`}>
              <dt>{name.toUpperCase()}</dt>
              <dd>{(before.get(name) ?? value) === value ? text : <mark>{text}</mark>}</dd>
            </div>
          );
        })}
    </dl>
  );
  return (
    <>
      {list(false)}
      {list(true)}
    </>
  );
}
