import { EarthAgentError, present } from "../core/errors.ts";
import { storedInput } from "../engine/input.ts";
import { isInteger } from "../raster/types.ts";
import { level1Calibration } from "../sensors/level1.ts";
import { fillsOf, isOwnOutput, type Meaning } from "../sensors/meaning.ts";
import { BASELINE_OFFSET } from "../sensors/metadata.ts";
import type { BandName } from "../sensors/products.ts";
import { meanOf } from "../stats/summary.ts";
import type { BandInput, OutputBand, ToolContext } from "../toolbox/call/context.ts";
import type { Scene, SceneBand } from "./scene.ts";

/** A band in its physical unit. */
export interface Physical {
  readonly input: BandInput;
  /** Its value, as a formula over the input's name. */
  formula(name: string): string;
  readonly holds: OutputBand;
}

export interface SceneReading {
  readonly scene: Scene;
  readonly context: ToolContext;
  /** The caller's word on a Sentinel-2 scene's offset. */
  readonly offset?: number;
}

/** With the offset in them, numbers this low would be a reflectance below −0.02, which real scenes hardly have. */
const DARK_NUMBER = 800;
const DARK_SHARE = 0.02;

export function inputOf({ raster, index, name }: SceneBand, meaning: Meaning): BandInput {
  const dataset = { ...raster, param: name ?? raster.path, rules: {} };
  const { scale, offset } = meaning;
  return {
    ...storedInput(raster, index, "all", fillsOf(meaning)),
    raster: dataset,
    scale,
    offset,
    meaning,
    resample: "align",
  };
}

/** The share of a band's valid stored values, as `x`, that pass a test. */
async function shareOf(band: SceneBand, test: string, context: ToolContext): Promise<number> {
  const x = inputOf(band, { scale: 1, offset: 0, fill: 0, scaledBy: "none" });
  return meanOf(present((await context.engine.summarize({ inputs: { x }, formula: test }))[0]));
}

/** Cropping and warping programs often save a product's integers as floats. */
async function holdsStoredNumbers(band: SceneBand, context: ToolContext): Promise<boolean> {
  return isInteger(band.raster.layout) || !((await shareOf(band, "x == floor(x)", context)) < 1);
}

function scaled(band: SceneBand, meaning: Meaning, description?: string): Physical {
  const { quantity, unit } = meaning;
  const holds = { quantity, unit, description, bandName: band.name as BandName | undefined };
  return { input: inputOf(band, meaning), formula: (name) => name, holds };
}

async function landsatLevel1(band: SceneBand, { scene, context }: SceneReading): Promise<Physical> {
  const { path } = band.raster;
  if (!scene.metadata?.item("SPACECRAFT_ID")) {
    const problem = `The MTL file of ${scene.name} is missing, and Level-1 numbers cannot be calibrated without it.`;
    throw new EarthAgentError("not_found", problem, "Download it, as text, JSON or XML, into the folder of the bands.");
  }
  if (!(await holdsStoredNumbers(band, context))) {
    const problem = `${path} has a Level-1 name, but holds fractions, so it may be calibrated already.`;
    throw new EarthAgentError("wrong_quantity", problem, "Use it as it is, or download the original band.");
  }
  const { planck, ...scaling } = level1Calibration(present(band.found).band, scene.metadata);
  const meaning = { ...scaling, fill: 0, scaledBy: "product" } as const;
  const result = planck ? "brightness temperature" : "reflectance";
  context.findings.note(`Level-1 data gives top-of-atmosphere ${result}, with no atmospheric correction.`);
  if (!planck) return scaled(band, { ...meaning, quantity: "reflectance", unit: "1" }, "top-of-atmosphere reflectance");
  const { input, holds } = scaled(band, { ...meaning, quantity: "radiance" });
  const formula = (name: string): string => `${planck[1]} / log(${planck[0]} / keep(${name}, ${name} > 0) + 1)`;
  return { input, formula, holds: { ...holds, quantity: "brightness_temperature" } };
}

async function backscatter(band: SceneBand, { context }: SceneReading): Promise<Physical> {
  const { meaning, raster } = band;
  const inDecibels = meaning.unit === "dB" || (await shareOf(band, "x < 0", context)) > 0.5;
  const isPower =
    !inDecibels &&
    meaning.quantity !== "digital_number" &&
    !((await shareOf(band, `x * ${meaning.scale} > 10`, context)) > 0.5);
  if (!inDecibels && !isPower) {
    const problem = `${raster.path} holds uncalibrated radar amplitude.`;
    throw new EarthAgentError(
      "wrong_quantity",
      problem,
      "Use a calibrated product in dB or power, such as Sentinel-1 RTC.",
    );
  }
  context.findings.note(inDecibels ? "read as backscatter in dB." : "read as power, and converted to dB.", raster.path);
  const { input, holds } = scaled(band, meaning);
  return { input, formula: (name) => (inDecibels ? name : `10 * log10(${name})`), holds: { ...holds, unit: "dB" } };
}

const offsetsFound = new WeakMap<Scene, Promise<number>>();

/** Where the metadata does not settle the offset, dark pixels can show that there is none. They cannot show one. */
async function offsetByPixels({ scene, context }: SceneReading): Promise<number> {
  const darkest = ["red", "blue", "green", "swir2", "swir1", "nir"].flatMap((wanted) =>
    scene.bands.filter(({ name }) => name === wanted).slice(0, 1),
  );
  for (const band of darkest.slice(0, 2)) {
    if (!((await shareOf(band, `x < ${DARK_NUMBER}`, context)) > DARK_SHARE)) continue;
    const text = `${scene.name} has too many numbers below ${DARK_NUMBER} to hold Sentinel-2's offset of 1000, so none was removed.`;
    context.findings.warn(text, { caution: "assumed_scaling" });
    return 0;
  }
  if (scene.bands.some(({ found }) => found?.baseline)) return BASELINE_OFFSET;
  throw new EarthAgentError(
    "bad_argument",
    `Nothing tells whether ${scene.name} holds the offset that Sentinel-2 has had since processing baseline 04.00.`,
    "Put its MTD file or STAC item beside the bands, or give sentinel2_offset: -1000 if it does and 0 if not.",
  );
}

function offsetOf(band: SceneBand, reading: SceneReading): number | Promise<number> {
  const { scene, offset } = reading;
  const baseline = band.found?.baseline;
  if (offset !== undefined) return offset;
  if (baseline && !baseline.doubtful) return baseline.offset;
  if (!offsetsFound.has(scene)) offsetsFound.set(scene, offsetByPixels(reading));
  return present(offsetsFound.get(scene));
}

/** Works out how a band becomes reflectance, kelvin or decibels. Numbers of an unknown product are left as they are. */
export async function physical(band: SceneBand, reading: SceneReading): Promise<Physical> {
  const { meaning, found, raster } = band;
  const { context } = reading;
  if (found?.band.quantity === "backscatter") return backscatter(band, reading);
  const isRaw = !isOwnOutput(raster) || !meaning.quantity || meaning.quantity === "digital_number";
  if (!found || !isRaw) return scaled(band, meaning);
  if (found.band.quantity === "digital_number") return landsatLevel1(band, reading);
  const { scale, offset = 0, fill, otherFills } = found.band;
  context.findings.note(`Recognised as ${found.product.label}.`);
  const overridden = found.product.hasBaseline && reading.offset !== undefined;
  const isSettled = (meaning.scaledBy === "file" || meaning.scaledBy === "product") && !overridden;
  if (scale === undefined || isSettled || !meaning.product || !(await holdsStoredNumbers(band, context)))
    return scaled(band, meaning);
  const shift = found.product.hasBaseline ? (await offsetOf(band, reading)) * scale : offset;
  return scaled(band, { ...meaning, scale, offset: shift, fill, otherFills, scaledBy: "product" });
}
