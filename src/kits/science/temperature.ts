import { mapInOrder } from "../../core/collections.ts";
import { badArgument, EarthAgentError, present } from "../../core/errors.ts";
import type { Atmosphere, TemperatureMethod } from "../../data/derived/surface-temperature.ts";
import {
  KELVIN,
  lackOf,
  requireSoundAtmosphere,
  surfaceTemperature,
  TEMPERATURE_METHODS,
  UNCERTAINTY,
} from "../../data/derived/surface-temperature.ts";
import type { Field } from "../../data/fields/field.ts";
import { combine } from "../../data/fields/regrid.ts";
import type { Reader } from "../../data/reader.ts";
import { lacksQualityBand, masked, warnOfNoMask } from "../../data/scenes/masking.ts";
import { physicalOf } from "../../data/scenes/physical.ts";
import type { Scene } from "../../data/scenes/scene.ts";
import { bandNamed, bandsHolding } from "../../data/scenes/scene.ts";
import { boolean, choice, folderOrFile, number, optional, output } from "../../toolbox/declare/params.ts";
import { annotated, defineTool } from "../../toolbox/declare/tool.ts";
import { writeFields } from "../common/write-fields.ts";

async function ownTemperature(scene: Scene, reader: Reader): Promise<Field[]> {
  const band = (name: string): Promise<Field> => physicalOf(bandNamed(scene, name), scene, reader, { presumes: true });
  const [kelvin, hasQuality] = [await band("lst"), bandsHolding(scene, "st_qa").length > 0];
  reader.findings.note("The product's own surface temperature was used, which is already corrected.");
  const error = hasQuality ? await band("st_qa") : Number.NaN;
  return [kelvin, await combine("keep(error, isfinite(kelvin))", { kelvin, error }, UNCERTAINTY, reader)];
}

/** The best way that the scene and the caller's knowledge allow. */
function bestMethod(scene: Scene, air: Atmosphere): TemperatureMethod | "own" {
  const [first] = TEMPERATURE_METHODS.filter((method) => !lackOf(method, scene, air));
  if (first === "radiative_transfer") return first;
  if (bandsHolding(scene, "lst").length > 0) return "own";
  if (first) return first;
  const lack = lackOf("mono_window", scene, { water_vapour: 0 });
  if (lack) throw new EarthAgentError("missing_band", `${scene.name} has no Landsat thermal band.`, lack);
  throw badArgument(
    `Nothing in ${scene.name} tells of the atmosphere, which can hide over 10 K.`,
    "Give water_vapour, the day's precipitable water in cm from a reanalysis or a sounding, or use the Level-2 product.",
  );
}

export const landSurfaceTemperature = defineTool({
  name: "land_surface_temperature",
  summary: "A Landsat scene's surface temperature in kelvin, corrected for the atmosphere, with its uncertainty.",
  details:
    "Band 1 is the temperature and band 2 its standard uncertainty. auto takes the first that is possible: radiative transfer, Level-2's own temperature, the split window (Level-1 bands 10 and 11), the mono-window (needs water_vapour). Emissivity is the given one, else ST_EMIS, else from NDVI. The NDVI mixture and band 2 are this project's own, with no paper behind them, and the split window has not been validated here.",
  source: "Ermida et al. (2020), Remote Sensing 12; Du et al. (2015), Remote Sensing 7.",
  standardOnly: true,
  params: {
    scene_path: folderOrFile("A scene's folder, its MTL file or one of its rasters."),
    method: choice("How to correct.", ["auto", ...TEMPERATURE_METHODS], { default: "auto" }),
    water_vapour: optional(number("Precipitable water in cm (g/cm²).", { min: 0 })),
    transmittance: optional(number("Of the atmosphere, in the thermal band.", { min: 0.01, max: 1 })),
    upwelling: optional(number("Radiance, in W/(m² sr µm).", { min: 0 })),
    downwelling: optional(number("Likewise.", { min: 0 })),
    emissivity: optional(number("One for the whole scene.", { min: 0.5, max: 1 })),
    mask: boolean("Remove cloud and shadow, by the scene's quality band.", { default: true }),
    output_path: output("Where to write.", { suffix: "lst" }),
  },
  async run({ scene_path, method: wanted, mask, output_path, ...air }, context) {
    requireSoundAtmosphere(air);
    const scene = await context.scenes.named(scene_path);
    const method = wanted === "auto" ? bestMethod(scene, air) : wanted;
    const takes = { own: /^$/, radiative_transfer: /^(?!water_vapour)/ }[method as string] ?? /vapour|emissivity/;
    const unused = Object.entries(air).filter(([name, value]) => value !== undefined && !takes.test(name));
    if (unused.length > 0)
      context.findings.note(`This method has no use for ${unused.map(([name]) => name).join(", ")}.`);
    const fields =
      method === "own" ? await ownTemperature(scene, context) : await surfaceTemperature(method, scene, air, context);
    if (mask && lacksQualityBand(scene)) warnOfNoMask(scene, context);
    const clear = mask ? await mapInOrder(fields, 1, (field) => masked(field, scene, context)) : fields;
    const bands = [{ ...KELVIN, unit: present(fields[0]).meaning.unit }, UNCERTAINTY];
    const label = await writeFields(output_path, clear, context, { date: scene.date, masks: true, bands });
    if (label.valid === 0)
      context.findings.warn(`${scene.name} has no clear pixel with a temperature.`, { caution: "no_data" });
    return annotated(output_path, { label });
  },
});
