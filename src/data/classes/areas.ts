import { present } from "../../core/errors.ts";
import { groundOf } from "../../core/ground.ts";
import { placedGrid } from "../../core/projection.ts";
import { kernelNamed } from "../../engine/kernel.ts";
import { ownerOf } from "../fields/extents.ts";
import type { Field } from "../fields/field.ts";
import { jobOf } from "../fields/jobs.ts";
import type { Reader } from "../reader.ts";
import type { PlacedZones } from "../zones.ts";
import type areas from "./areas.kernel.ts";
import type { Tally } from "./areas.kernel.ts";
import { MOST_CLASSES, notClasses } from "./limit.ts";

/** The pixels of each value of a map, in each zone or else in all of it. Invalid ones are under NaN. */
export async function tallyClasses(
  map: Field,
  zones: PlacedZones | undefined,
  { engine }: Reader,
): Promise<Map<number, Tally>[]> {
  const owner = ownerOf(map);
  const ground = await groundOf(placedGrid(owner), owner.path);
  const totals = (zones?.names ?? [undefined]).map(() => new Map<number, Tally>());
  if (zones?.reasons.every(Boolean)) return totals;
  const params = { ground, zones: zones?.packed, most: MOST_CLASSES };
  const job = { kernel: kernelNamed<typeof areas>("areas"), params, layers: [jobOf([map])], on: map.grid };
  await engine.gather(job, (found) => {
    for (const [zone, tallies] of found) {
      const total = present(totals[zone]);
      for (const [value, { pixels, area }] of tallies) {
        const before = total.get(value) ?? { pixels: 0, area: 0 };
        total.set(value, { pixels: before.pixels + pixels, area: before.area + area });
      }
      if (total.size > MOST_CLASSES + 1) throw notClasses(owner.path);
    }
  });
  return totals;
}

/** The valid classes, rising. */
export function validClasses(tallies: ReadonlyMap<number, Tally>): [code: number, tally: Tally][] {
  return [...tallies].filter(([value]) => !Number.isNaN(value)).sort(([a], [b]) => a - b);
}
