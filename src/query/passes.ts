import { entryOf, groupBy } from "../core/collections.ts";
import { present } from "../core/errors.ts";
import type { Reader } from "../data/reader.ts";
import { measureSpace } from "../data/reduce/space.ts";
import type { Zones } from "../data/zones.ts";
import type { Raster } from "../raster/types.ts";
import { Measurement } from "./measurement.ts";
import type { Lazy } from "./values.ts";

/** The measurements that some results need, in passes. One that needs another's number comes in a later pass. */
export function planPasses(results: readonly Lazy<unknown>[]): Measurement[][] {
  const depths = new Map<Lazy<unknown>, number>();
  const passes: Measurement[][] = [];
  const depthOf = (node: Lazy<unknown>): number =>
    entryOf(depths, node, () => {
      const depth = node.needs.reduce((most, need) => Math.max(most, depthOf(need)), 0);
      if (!(node instanceof Measurement)) return depth;
      passes[depth] ??= [];
      passes[depth].push(node);
      return depth + 1;
    });
  for (const result of results) depthOf(result);
  return passes;
}

/** The files that some nodes read. Those behind earlier passes are left out, unless `all` are wanted. */
export function rastersBehind(nodes: readonly Lazy<unknown>[], all = false): Raster[] {
  const reached = new Set(nodes);
  for (const node of reached)
    for (const need of node.needs) if (all || !(need instanceof Measurement)) reached.add(need);
  return [
    ...new Map([...reached].flatMap(({ rasters }) => rasters.map((raster) => [raster.path, raster] as const))).values(),
  ];
}

async function measureTogether(
  measurements: readonly Measurement[],
  zones: Zones | undefined,
  reader: Reader,
): Promise<void> {
  const askings = await reader.engine.each(measurements, ({ asking }) => asking.get());
  const requests = askings.flatMap((asking) => asking.requests);
  const measured = await measureSpace(requests, { zones, coversSmallZones: true }, reader);
  const byRequest = new Map(requests.map((request, at) => [request, present(measured[at])]));
  for (const [at, { requests: own, finish }] of askings.entries()) {
    const answers = own.map((request) => present(byRequest.get(request)));
    present(measurements[at]).cells = present(answers[0]).map(({ valid, total }, zone) => ({
      value: finish(answers.map((answer) => present(answer[zone]))),
      valid,
      total,
      file: own[0]?.field.files[0],
    }));
  }
}

export async function runPasses(passes: readonly Measurement[][], reader: Reader): Promise<void> {
  for (const pass of passes) {
    for (const [zones, some] of groupBy(pass, ({ step }) => step.zones)) await measureTogether(some, zones, reader);
    for (const [step, some] of groupBy(pass, (measurement) => measurement.step))
      await step.check?.(
        some.map(({ asking, cells }) => ({ field: present(asking.known?.requests[0]).field, cells: present(cells) })),
      );
  }
}
