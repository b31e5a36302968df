import { mapInOrder } from "../../core/collections.ts";
import { badArgument, EarthAgentError, present } from "../../core/errors.ts";
import { storedInput } from "../../engine/input.ts";
import type { Raster } from "../../raster/types.ts";
import type { MaskClass } from "../../sensors/masks.ts";
import { maskTest, OBSCURED } from "../../sensors/masks.ts";
import { isCodes, RECORDED } from "../../sensors/meaning.ts";
import type { Quality } from "../../sensors/products.ts";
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
  const products = scene.bands.filter(({ found }) => found);
  const needsOne = ({ raster, found }: SceneBand): boolean =>
    !isMaskedOutput(raster) && (found ? found.product.bands.some(({ mask }) => mask) : true);
  return qualityBands(scene).length === 0 && (products.length > 0 ? products : scene.bands).some(needsOne);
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
  if (!scheme || isCodes(field.meaning) || field.meaning.quantity === "count") return field;
  const unmarked = classes.filter((name) => !scheme[name]);
  const problem = `${found.band.id} of ${found.product.label} does not mark ${unmarked.join(" or ")}.`;
  if (unmarked.some((name) => !OBSCURED.includes(name)))
    throw badArgument(problem, `Choose mask_classes among ${Object.keys(scheme).join(", ")}.`);
  if (unmarked.length > 0) reader.findings.note(problem);
  const test = maskTest(scheme, classes);
  if (!test) return field;
  return keptBy(`where(${test}, nan, x)`, field, pieces, reader);
}

async function keptBy(formula: string, x: Field, pieces: readonly SceneBand[], reader: Reader): Promise<Field> {
  const qa = await onGrid(await joinPieces(pieces.map(flagsField), reader), ownerOf(x), reader);
  return { ...formulaField(formula, { x, qa }), meaning: x.meaning };
}

/** The bands of a scene that grade one of its others. */
export function gradingBands({ found }: SceneBand, { bands }: Scene): SceneBand[] {
  const all = bands.filter((band) => {
    const grades = band.found?.band.grades;
    return grades && (!grades.of || !found || grades.of.test(found.band.id));
  });
  // Of two, the product lists the plainer first.
  const first = all[0]?.found?.product.bands.find((id) => all.some((band) => band.found?.band === id));
  return all.filter((band) => band.found?.band === first);
}

/** A band's field, with only the pixels that its product grades as of that quality or better. */
export async function graded(
  field: Field,
  band: SceneBand,
  scene: Scene,
  quality: Quality | undefined,
  reader: Reader,
): Promise<Field> {
  if (!quality || isCodes(field.meaning)) return field;
  const pieces = finest(scene, gradingBands(band, scene));
  const id = pieces[0]?.found?.band;
  if (!id?.grades) {
    const wanted = band.found?.product.bands.find(
      ({ grades }) => grades && (grades.of?.test(band.found?.band.id ?? "") ?? true),
    );
    const fix = wanted
      ? `Put its ${wanted.id} beside it, or leave out quality.`
      : "Leave out quality: it is for MODIS, VIIRS, HLS and ECOSTRESS.";
    throw new EarthAgentError("missing_band", `No band grades the quality of ${band.raster.path}.`, fix);
  }
  const test = id.grades[quality];
  reader.findings.note(`Only pixels of ${quality} quality were kept: with ${id.id} as qa, those where ${test}.`);
  return keptBy(`keep(x, ${test})`, field, pieces, reader);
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
      formula: `keep(${cloud}, not (${scheme.fill ?? 0}))`,
    });
  });
  return meanOf(poolSummaries(summaries.flat()));
}
