import { entryOf } from "../core/collections.ts";
import { boundsMeet, type Window } from "../core/grid.ts";
import type { KernelCall, Layer, Source } from "./task.ts";

const ABSENT: Source = { kind: "absent" };

/** A job's work without the rasters that miss a window, so that a task among thousands of tiles carries only its own. */
export function workWithin(work: Layer | KernelCall, { x, y, width, height }: Window): Layer | KernelCall {
  // What several inputs share stays shared.
  const calls = new Map<number, Map<KernelCall, KernelCall>>();
  const ofCall = (call: KernelCall, halo: number): KernelCall =>
    entryOf(
      entryOf(calls, halo, () => new Map()),
      call,
      () => ({ ...call, layers: call.layers.map((layer) => ofLayer(layer, halo + call.halo)) }),
    );
  const ofLayer = ({ program, sources }: Layer, halo: number): Layer => ({
    program,
    sources: sources.map((source) => {
      if (source.kind === "kernel") return { ...source, call: ofCall(source.call, halo) };
      const reaches =
        source.kind !== "warped" ||
        boundsMeet(source.extent, [x - halo, y - halo, x + width + halo, y + height + halo]);
      return reaches ? source : ABSENT;
    }),
  });
  return "layers" in work ? ofCall(work, 0) : ofLayer(work, 0);
}
