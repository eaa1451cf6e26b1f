/**
 * Times the benchmark programs on the browser's engine and on js-dos, both in this Node process's own WebAssembly.
 *
 *     node web/app/bench/emulator.mjs [FOLDER]
 *
 * FOLDER has the programs' sources, by default cpu/benches/programs. It needs nasm, and the engine as `scripts/web build`
 * leaves it. js-dos is large and under the GPL, so it is no dependency of the app: the first run installs it in target/.
 * The exit status is 1 if the engine is not twice as fast over all the programs.
 */

import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join, resolve } from "node:path";
import { DosRun, initSync } from "../src/engine/generated/emulator/engine.js";

const ROOT = resolve(import.meta.dirname, "../../..");
const SOURCES = resolve(process.argv[2] ?? join(ROOT, "cpu/benches/programs"));
const WORK = join(ROOT, "target/bench-js-dos");
const JS_DOS = "emulators@8.4.2";
const ROUNDS = Number(process.env.ROUNDS ?? 3);
const GOAL = 2;
/** What each program prints last. */
const CHECKSUM = /\b[0-9A-F]{8}\b/;

/** So many cycles that js-dos never sleeps, and as little sound and drawing as it allows. */
const DOSBOX_SETTINGS = `
[dosbox]
machine=ega
[render]
frameskip=10
scaler=none
[cpu]
core=auto
cycles=fixed 1000000
[mixer]
nosound=true
[sblaster]
sbtype=none
[autoexec]
@echo off
mount c .
c:
BENCH.COM
echo FINISHED
`;

function loadJsDos() {
  const dist = join(WORK, "node_modules/emulators/dist");
  if (!existsSync(dist)) execFileSync("npm", ["install", "--no-save", "--prefix", WORK, JS_DOS], { stdio: "inherit" });
  createRequire(import.meta.url)(join(dist, "emulators.js"));
  return Object.assign(globalThis.emulators, { pathPrefix: `${dist}/` });
}

/** It runs as the page runs it, with pictures and sound, but never waits for a display. */
function runOurs(program) {
  const run = new DosRun({
    program: { path: "BENCH.COM", files: [["BENCH.COM", { bytes: program }]] },
    machine: { adapter: "ega", mhz: 1000 },
    args: "",
    time: [1992, 1, 1, 0, 0, 0],
    records: false,
  });
  let tick;
  do tick = run.tick(100);
  while (tick.exitCode === undefined);
  run.free();
  return tick.text;
}

async function runJsDos(emulators, program) {
  const settings = { dosboxConf: DOSBOX_SETTINGS, jsdosConf: { version: emulators.version } };
  const dos = await emulators.dosboxNode([settings, { path: "BENCH.COM", contents: program }]);
  let printed = "";
  await new Promise((finished) => {
    dos.events().onStdout((text) => {
      printed += text;
      if (printed.includes("FINISHED")) finished();
    });
  });
  await dos.exit();
  return printed;
}

/** CPU seconds, so that any time that js-dos spends asleep is not held against it. */
async function timed(run) {
  const before = process.cpuUsage();
  const printed = await run();
  const { user, system } = process.cpuUsage(before);
  return { seconds: (user + system) / 1e6, checksum: printed?.match(CHECKSUM)?.[0] };
}

/** The median seconds on the engine and on js-dos. Both must print the same checksum. */
async function medians(name, emulators) {
  const file = join(WORK, `${name}.com`);
  execFileSync("nasm", ["-o", file, `${name}.asm`], { cwd: SOURCES });
  const program = () => new Uint8Array(readFileSync(file));
  const [ours, theirs] = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    ours.push(await timed(() => runOurs(program())));
    theirs.push(await timed(() => runJsDos(emulators, program())));
  }
  const checksums = new Set([...ours, ...theirs].map(({ checksum }) => checksum));
  if (checksums.size !== 1 || checksums.has(undefined)) throw new Error(`${name}: the checksums are ${[...checksums]}`);
  return [ours, theirs].map((runs) => runs.map(({ seconds }) => seconds).sort((a, b) => a - b)[ROUNDS >> 1]);
}

mkdirSync(WORK, { recursive: true });
initSync({ module: readFileSync(new URL("../src/engine/generated/emulator/engine_bg.wasm", import.meta.url)) });
const emulators = loadJsDos();
const names = readdirSync(SOURCES).flatMap((file) => file.match(/^(?!null\.)(.*)\.asm$/)?.[1] ?? []);
// The first run of each also compiles its WebAssembly, so it does not count.
await medians("null", emulators);
const startUps = await medians("null", emulators);
let product = 1;
for (const name of names) {
  const [ours, theirs] = (await medians(name, emulators)).map((seconds, side) => seconds - startUps[side]);
  product *= theirs / ours;
  console.log(`${name}: godmom ${ours.toFixed(2)} s; js-dos ${theirs.toFixed(2)} s (${(theirs / ours).toFixed(2)}x)`);
}
const mean = product ** (1 / names.length);
console.log(`geometric mean: ${mean.toFixed(2)}x as fast as js-dos, and the goal is ${GOAL}x`);
process.exit(mean >= GOAL ? 0 : 1);
