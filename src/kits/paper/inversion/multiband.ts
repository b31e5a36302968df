import * as z from "zod";
import { range } from "../../../core/collections.ts";
import { badArgument } from "../../../core/errors.ts";
import { plural } from "../../../core/text.ts";
import { C2, earthly, greyBody } from "../../../sensors/retrievals.ts";
import { allRasters, integer, number, output, shaped } from "../../../toolbox/declare/params.ts";
import { defineTool } from "../../../toolbox/declare/tool.ts";
import { BRIGHTNESS_TEMPERATURE, numberedBands } from "./thermal.ts";

/** Planck's first radiation constant, in W µm⁴/(m² sr). */
const C1 = 1.191042e8;
const ASTER_WAVELENGTHS = [8.3, 8.65, 9.1, 10.6, 11.3];

const radiance = (wavelength: string, kelvin: string): string =>
  `(${C1} / (${wavelength} ^ 5 * (exp(${C2} / (${wavelength} * ${kelvin})) - 1)))`;
const temperature = (wavelength: string, level: string): string =>
  `(${C2} / (${wavelength} * log(1 + ${C1} / (${wavelength} ^ 5 * (${level})))))`;

function separationFormula(wavelengths: readonly number[], shown: number): string {
  const each = (term: (i: number, wavelength: string) => string, separator = ", "): string =>
    wavelengths.map((wavelength, i) => term(i, String(wavelength))).join(separator);
  const inBrightest = (term: (i: number, wavelength: string) => string): string =>
    wavelengths.reduceRight(
      (rest, wavelength, i) => `where(e${i} == high, ${term(i, String(wavelength))}, ${rest})`,
      "nan",
    );
  return `${each((i, w) => `l${i} = ${radiance(w, earthly(`t${i}`))};`, " ")}
    start = max(${each((i, w) => temperature(w, `l${i} / 0.99`))});
    ${each((i, w) => `e${i} = l${i} / ${radiance(w, "start")};`, " ")}
    high = max(${each((i) => `e${i}`)}); low = min(${each((i) => `e${i}`)});
    contrast = (high - low) / ((${each((i) => `e${i}`, " + ")}) / ${wavelengths.length});
    least = within(0.994 - 0.687 * contrast ^ 0.737, 0.5, 1); most = min(1, high * least / low);
    w = ${inBrightest((_, w) => w)}; l = ${inBrightest((i) => `l${i}`)};
    ${earthly(temperature("w", "l / most"))}, min(1, e${shown} * least / low), most - least`;
}

function originalSeparation(count: number, shown: number): string {
  const finiteOrShown = range(count)
    .map((i) => `where(isfinite(t${i}), t${i}, t)`)
    .join(", ");
  return `t = keep(t${shown}, t${shown} > 0 and t${shown} < 1000);
    spread = max(t, ${finiteOrShown}) - min(t, ${finiteOrShown}); e = clip(0.982 - 0.072 * spread, 0.85, 0.999);
    ${greyBody("t", "e", "10.6")}, e, spread`;
}

export const separation = defineTool({
  name: "temperature_emissivity_separation",
  summary: "Surface temperature in K and emissivity from three or more thermal bands (ASTER TES).",
  details:
    "Three bands: temperature, the emissivity of the chosen band, and the spread of emissivity. One pass of normalisation, ratio and the curve ε_min = 0.994 − 0.687·MMD^0.737, which was fitted for ASTER's five bands. No sky radiance or atmospheric term. Temperatures outside 150..400 K are invalid.",
  source: "Gillespie et al. (1998), IEEE Transactions on Geoscience and Remote Sensing 36.",
  params: {
    tir_band_paths: allRasters(
      "Brightness temperatures of one scene in K, such as ASTER bands 10-14.",
      BRIGHTNESS_TEMPERATURE,
    ),
    representative_band_index: integer("The band whose emissivity is written, counted from 0.", { min: 0 }),
    output_path: output("Where to write.", { suffix: "tes" }),
    wavelengths: shaped("One for each band, in µm.", () => z.array(z.number().positive()), {
      default: ASTER_WAVELENGTHS,
      standardOnly: true,
    }),
  },
  run({ tir_band_paths: files, representative_band_index: shown, output_path, wavelengths }, context) {
    const found = `tir_band_paths has ${plural(files.length, "band")}`;
    if (shown >= files.length)
      throw badArgument(`${found}, so index ${shown} does not exist.`, "representative_band_index counts from 0.");
    if (context.profile === "standard") {
      if (files.length < 3 || files.length !== wavelengths.length)
        throw badArgument(
          `${found}, with ${plural(wavelengths.length, "wavelength")}.`,
          "Give at least three bands, and wavelengths with one value for each.",
        );
      if (files.length !== ASTER_WAVELENGTHS.length)
        context.findings.warn(`${found}, but the emissivity curve was fitted for five.`);
    }
    const inputs = numberedBands(files, context);
    const formula =
      context.profile === "standard" ? separationFormula(wavelengths, shown) : originalSeparation(files.length, shown);
    return context.write(
      output_path,
      { inputs, formula },
      {
        bands: [
          { quantity: "surface_temperature" },
          { quantity: "emissivity" },
          { quantity: "difference", unit: "1", description: "emissivity spread" },
        ],
        earthbenchTag: Number.NaN,
      },
    );
  },
});

const ORIGINAL_RANGE = range(3)
  .map((i) => `t${i} > 240 and t${i} < 340`)
  .join(" and ");

export const weightedMean = defineTool({
  name: "ttm_lst",
  summary: "An empirical surface temperature in K: a weighted mean of three thermal bands.",
  details:
    "w₁T₁ + w₂T₂ + w₃T₃ + offset. Three bands: that temperature, then one assumed emissivity twice. It retrieves no emissivity, and no published method of this form is known: prefer temperature_emissivity_separation. Temperatures outside 150..400 K are invalid.",
  params: {
    tir_band_paths: allRasters("Exactly three brightness temperatures, in K.", BRIGHTNESS_TEMPERATURE),
    output_path: output("Where to write.", { suffix: "ttm" }),
    wavelengths: shaped("Accepted and unused.", () => z.array(z.number()), { default: [8.3, 8.65, 9.1] }),
    weights: shaped("One for each band.", () => z.array(z.number()).length(3), {
      default: [0.3, 0.3, 0.4],
      standardOnly: true,
    }),
    offset: number("Added, in K.", { default: 2, standardOnly: true }),
    emissivity: number("Written as it is.", { default: 0.95, min: 0.5, max: 1.000001, standardOnly: true }),
  },
  async run({ tir_band_paths: files, output_path, weights, offset, emissivity }, given) {
    if (files.length !== 3)
      throw badArgument(`tir_band_paths has ${plural(files.length, "band")}.`, "Give exactly three.");
    const qualifying =
      given.profile === "earthbench" &&
      (await given.engine.summarize({ inputs: numberedBands(files, given), formula: ORIGINAL_RANGE }))[0]?.sum;
    const context = qualifying ? given : given.asStandard();
    const sum = (read: (band: string) => string): string =>
      `${weights.map((weight, i) => `${weight} * ${read(`t${i}`)}`).join(" + ")} + offset`;
    const lst = context.choose({
      standard: earthly(sum(earthly)),
      earthbench: `keep(${sum((t) => t)}, ${ORIGINAL_RANGE})`,
    });
    const job = {
      inputs: numberedBands(files, context),
      formula: `lst = ${lst}; e = keep(emissivity, isfinite(lst)); lst, e, e`,
      constants: { offset, emissivity },
    };
    const assumed = { quantity: "emissivity", description: "assumed emissivity" } as const;
    return context.write(output_path, job, {
      bands: [{ quantity: "surface_temperature" }, assumed, assumed],
      earthbenchTag: Number.NaN,
    });
  },
});
