import { present } from "../core/errors.ts";
import type { Call } from "./call.ts";
import { CELLS, DETAIL, type Naming, openCover } from "./cover.ts";
import { guidedByEdges } from "./guided-filter.ts";
import { dot, unit } from "./linear.ts";
import { BINARY, type Mask, paintEach, readAt } from "./masks.ts";
import type { Picture } from "./picture.ts";

// Chosen on the development images of docs/vision.md, none of which is scored.
const LEAST_DISTANCE = 0.2;
const LEAST_SHIFT = 0.55;

/**
 * Where the one label fits at one date and not at the other. A name may come and go with the light alone, so the
 * features must differ too, by a cosine distance of `threshold`.
 */
export async function changeByName(
  call: Call,
  naming: Naming,
  [before, after]: readonly [Picture, Picture],
  threshold = LEAST_DISTANCE,
): Promise<Mask & { readonly threshold: number }> {
  const { plan, read } = await openCover(call, naming, before.grid.geotransform ? before : after);
  return {
    plan,
    threshold,
    nodata: BINARY.nodata,
    async paint(tile) {
      const [a, b] = [await read(before, tile), await read(after, tile)];
      if (!a || !b) return paintEach(tile.core, () => 0);
      const shifts = present(b.chances[0]).map((chance, cell) => chance - present(a.chances[0]?.[cell]));
      const distances = shifts.map((_, cell) => {
        return 1 - dot(unit(present(a.features.patches[cell])), unit(present(b.features.patches[cell])));
      });
      const views = [await before.view(tile.region, DETAIL), await after.view(tile.region, DETAIL)] as const;
      const sharp = guidedByEdges(shifts, CELLS, views);
      return paintEach(tile.core, (x, y) => {
        const isRenamed = Math.abs(readAt(sharp, DETAIL, tile.region, x, y)) > LEAST_SHIFT;
        return isRenamed && readAt(distances, CELLS, tile.region, x, y) > threshold ? BINARY.on : 0;
      });
    },
  };
}
