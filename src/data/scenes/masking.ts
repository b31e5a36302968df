import { mapInOrder } from "../../core/collections.ts";
import { badArgument, present } from "../../core/errors.ts";
import { storedInput } from "../../engine/input.ts";
import type { Raster } from "../../raster/types.ts";
import type { MaskClass } from "../../sensors/masks.ts";
import { maskTest, OBSCURED } from "../../sensors/masks.ts";
import { isCodes, RECORDED } from "../../sensors/meaning.ts";
import { meanOf, poolSummaries } from "../../stats/summary.ts";
import { ownerOf } from "../fields/extents.ts";
import type { Field } from "../fields/field.ts";
import { bandInput, formulaField, storedField } from "../fields/field.ts";
import { joinPieces, onGrid } from "../fields/regrid.ts";
import type { Reader } from "../reader.ts";
import type { SceneBand } from "./bands.ts";
import type { Scene } from "./scene.ts";
import { finest } from "./scene.ts";

// The one set of masks: which pixels of a scene its quality band removes.

export function qualityBands({ bands }: Scene): SceneBand[] {
  return bands.filter(({ found }) => found?.band.mask);
}

export function flagsField({ raster, index }: SceneBand): Field {
  return storedField(bandInput(raster, index, { scale: 1, offset: 0, scaledBy: "none", quantity: "flags" }));
}

/** Whether the scene's product has a quality band, and nothing has masked it yet. */
export function lacksQualityBand(scene: Scene): boolean {
  const needsOne = ({ raster, found }: SceneBand): boolean =>
    !isMaskedOutput(raster) && (found ? found.product.bands.some(({ mask }) => mask) : true);
  return qualityBands(scene).length === 0 && scene.bands.some(needsOne);
}

export function warnOfNoMask({ name }: Scene, { findings }: Reader): void {
  findings.warn("has no quality band, so cloud and shadow were not masked.", {
    file: name,
    caution: "missing_partner",
  });
}

/** These tools remove cloud, unless they are told not to. */
export function isMaskedOutput({ metadata }: Raster): boolean {
  return /^(apply_cloud_mask|calibrate_scene|spectral_index|land_surface_temperature|query)$/.test(
    metadata[RECORDED.tool] ?? "",
  );
}

/** A field of a scene, without some classes. It stays as it is where the scene has no quality band. */
export async function masked(
  field: Field,
  scene: Scene,
  reader: Reader,
  classes: readonly MaskClass[] = OBSCURED,
): Promise<Field> {
  const pieces = finest(scene, qualityBands(scene));
  const found = pieces[0]?.found;
  const scheme = found?.band.mask;
  if (!scheme || isCodes(field.meaning)) return field;
  const unmarked = classes.filter((name) => !scheme[name]);
  const problem = `${found.band.id} of ${found.product.label} does not mark ${unmarked.join(" or ")}.`;
  if (unmarked.some((name) => !OBSCURED.includes(name)))
    throw badArgument(problem, `Choose mask_classes among ${Object.keys(scheme).join(", ")}.`);
  if (unmarked.length > 0) reader.findings.note(problem);
  const test = maskTest(scheme, classes);
  if (!test) return field;
  const qa = await onGrid(await joinPieces(pieces.map(flagsField), reader), ownerOf(field), reader);
  return { ...formulaField(`where(${test}, nan, x)`, { x: field, qa }), meaning: field.meaning };
}

/** Of a scene's pixels other than fill, the share that is cloud or its shadow. */
export async function cloudShare(scene: Scene, { engine }: Pick<Reader, "engine">): Promise<number> {
  const summaries = await mapInOrder(finest(scene, qualityBands(scene)), 1, async (band) => {
    const scheme = present(band.found?.band.mask);
    const cloud = maskTest(
      scheme,
      OBSCURED.filter((name) => name !== "fill"),
    );
    return engine.summarize({
      inputs: { qa: storedInput(band.raster, band.index, "all") },
      formula: `keep(${cloud}, not (${scheme.fill}))`,
    });
  });
  return meanOf(poolSummaries(summaries.flat()));
}
