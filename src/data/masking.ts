import { badArgument, present } from "../core/errors.ts";
import type { FormulaJob } from "../engine/job.ts";
import { type MaskClass, OBSCURED } from "../sensors/masks.ts";
import { RECORDED } from "../sensors/meaning.ts";
import type { BandInput, OutputBand } from "../toolbox/call/context.ts";
import type { Label } from "../toolbox/declare/outcome.ts";
import { inputOf, type SceneReading } from "./physical.ts";
import { finest } from "./scene.ts";

export interface Mask {
  readonly qa: BandInput;
  /** True of the pixels to remove. */
  readonly test: string;
}

/** How to remove some classes from a scene. Undefined where nothing is to be removed, or nothing can be. */
export function maskOf({ scene, context }: SceneReading, classes: readonly MaskClass[]): Mask | undefined {
  if (classes.length === 0) return undefined;
  const band = finest(
    scene,
    scene.bands.filter(({ found }) => found?.band.mask),
  );
  const scheme = band?.found?.band.mask;
  if (!band || !scheme) {
    const needsNone = scene.bands.every(
      ({ raster, found }) =>
        raster.metadata[RECORDED.tool] === "calibrate_scene" || found?.product.bands.every(({ mask }) => !mask),
    );
    const text = `${scene.name} has no quality band, so cloud and shadow were not masked.`;
    if (!needsNone) context.findings.warn(text, { caution: "missing_partner" });
    return undefined;
  }
  const unmarked = classes.filter((name) => !scheme[name]);
  const problem = `${band.found?.band.id} of ${band.found?.product.label} does not mark ${unmarked.join(" or ")}.`;
  if (unmarked.some((name) => !OBSCURED.includes(name)))
    throw badArgument(problem, `Choose mask_classes among ${Object.keys(scheme).join(", ")}.`);
  if (unmarked.length > 0) context.findings.note(problem);
  const test = classes.flatMap((name) => (scheme[name] ? [`(${scheme[name]})`] : [])).join(" or ");
  return test ? { qa: inputOf(band, { scale: 1, offset: 0, scaledBy: "none", quantity: "flags" }), test } : undefined;
}

/** Writes a job whose formula defines `value`, without the masked pixels. */
export async function writeMasked(
  { scene, context }: SceneReading,
  path: string,
  job: FormulaJob,
  holds: OutputBand,
  mask: Mask | undefined,
): Promise<Label> {
  const inputs = mask ? { ...job.inputs, qa: mask.qa } : job.inputs;
  const formula = `${job.formula}; ${mask ? `keep(value, not (${mask.test}))` : "value"}`;
  await context.write(path, { ...job, inputs, formula }, { bands: [holds], date: scene.date });
  const valid = present(context.trace.written.at(-1)?.summaries[0]).count;
  if (valid === 0 && mask) {
    const text = `${scene.name} has no clear pixel: all are cloud, shadow or fill. Use another date, fewer mask_classes or mask: false.`;
    context.findings.warn(text, { caution: "no_data" });
  }
  return { file: path, date: scene.date, valid };
}
