import { instantiateWasm, reserveMemory } from "../../core/assets.ts";
import { lazy } from "../../core/collections.ts";
import { BATCH, type Labeller } from "./examples.ts";
import type { Forest } from "./forest.ts";

/** The exports of `wasm/forest.ts`, which describes the memory. */
interface Voter {
  readonly memory: WebAssembly.Memory;
  heapBase(): number;
  vote(...addressesAndSizes: number[]): void;
}

const voter = lazy(() => instantiateWasm<Voter>("forest"));
const FORK_BYTES = 24;

/** It is good until the next is made. */
export function forestLabeller({ roots, tests, limits, next }: Forest, bands: number, classes: number): Labeller {
  const { memory, heapBase, vote } = voter();
  let free = heapBase();
  const reserve = (bytes: number): number => {
    free += 8 * Math.ceil(bytes / 8);
    return free - 8 * Math.ceil(bytes / 8);
  };
  const links = tests.map((band, node) => (band < 0 ? ~(next[node] as number) : reserve(FORK_BYTES)));
  const [votes, rowBytes] = [8 + 8 * bands, 8 + 8 * bands + 8 * Math.ceil(classes / 4)];
  const [starts, rows, lists] = [reserve(4 * roots.length), reserve(BATCH * rowBytes), reserve(12 * BATCH)];
  reserveMemory(memory, free);
  const [floats, words] = [new Float64Array(memory.buffer), new Int32Array(memory.buffer)];
  for (let node = 0; node < links.length; node++) {
    const fork = links[node] as number;
    if (fork < 0) continue;
    floats[fork / 8] = limits[node] as number;
    words[fork / 4 + 2] = 8 + 8 * (tests[node] as number);
    words[fork / 4 + 3] = links[next[node] as number] as number;
    words[fork / 4 + 4] = links[(next[node] as number) + 1] as number;
  }
  words.set(
    roots.map((root) => links[root] as number),
    starts / 4,
  );
  const [first, stride] = [rows >> 3, rowBytes >> 3];
  return (planes, pixels, labels) => {
    floats.fill(0, first, first + pixels.length * stride);
    for (const [band, plane] of planes.entries())
      for (let at = 0; at < pixels.length; at++)
        floats[first + at * stride + 1 + band] = plane[pixels[at] as number] as number;
    vote(starts, roots.length, rows, rowBytes, pixels.length, votes, classes, lists);
    for (let at = 0; at < pixels.length; at++)
      labels[pixels[at] as number] = words[2 * (first + at * stride)] as number;
  };
}
