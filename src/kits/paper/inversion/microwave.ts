import * as z from "zod";
import { badArgument, present } from "../../../core/errors.ts";
import { quote } from "../../../core/json.ts";
import { plural } from "../../../core/text.ts";
import { differenceOf, type Quantity } from "../../../sensors/quantities.ts";
import type { OutputBand, ToolContext } from "../../../toolbox/declare/context.ts";
import {
  allRasters,
  choice,
  namedRasters,
  number,
  optional,
  output,
  raster,
  shaped,
  text,
} from "../../../toolbox/declare/params.ts";
import { defineTool, type ToolDeclaration } from "../../../toolbox/declare/tool.ts";
import { equalsNodata, sharedMeaning, WITHOUT_NODATA } from "../common/selection.ts";
import { allPositive, channels } from "./channels.ts";
import { BRIGHTNESS_TEMPERATURE, numberedBands } from "./thermal.ts";

const EMPIRICAL = "A simple empirical model with no published source: its coefficients need local calibration.";
const ONE_UNIT = { unitGroup: "channels" };

function estimateOf(parameter: string): OutputBand {
  return parameter === "SM" ? { quantity: "soil_moisture" } : { description: `empirical ${parameter}` };
}

function limited(value: string, parameter: string, context: ToolContext): string {
  const isFraction = context.profile === "earthbench" || parameter === "SM" || parameter === "VI";
  return isFraction ? `clip(${value}, 0, 1)` : `max(${value}, 0)`;
}

const polarizationDifference = defineTool({
  name: "dual_polarization_differential",
  summary: "Empirical soil moisture or a vegetation index from two polarizations.",
  details: `With p and q in linear units, both above 0: soil_moisture is a·(p − q) + b, and vegetation_index is (p − q)/(p + q). ${EMPIRICAL}`,
  params: {
    pol1_path: raster("The first polarization, such as VV.", ONE_UNIT),
    pol2_path: raster("The second, such as VH.", ONE_UNIT),
    parameter: choice("What to estimate.", ["soil_moisture", "vegetation_index"]),
    output_path: output("Where to write.", { suffix: "dpdm" }),
    a: number("Gain.", { default: 0.3 }),
    b: number("Offset.", { default: 0.1 }),
    input_unit: choice("The unit of both inputs.", ["dB", "linear"], { default: "dB", earthbenchFallback: "linear" }),
  },
  run({ pol1_path, pol2_path, parameter, output_path, a, b, input_unit }, context) {
    const linear = (x: string): string => (input_unit === "dB" ? `10 ^ (${x} / 10)` : x);
    const isMoisture = parameter === "soil_moisture";
    const formula = `p = ${linear("first")}; q = ${linear("second")};
      keep(${isMoisture ? "a * (p - q) + b" : "(p - q) / (p + q)"}, p > 0 and q > 0)`;
    const inputs = { first: context.band(pol1_path), second: context.band(pol2_path) };
    return context.write(
      output_path,
      { inputs, formula, constants: { a, b } },
      { bands: [{ quantity: isMoisture ? "soil_moisture" : "polarization_ratio" }] },
    );
  },
});

const FREQUENCY_MODELS = {
  SM: { alpha: 0.7, beta: 0.1 },
  VI: { alpha: 0.5, beta: 0 },
  LAI: { alpha: 0.6, beta: 0.05 },
};

const frequencyDifference = defineTool({
  name: "dual_frequency_diff",
  summary: "Empirical soil moisture, vegetation index or LAI from two frequencies.",
  details: `Two bands: d = band1 − band2, and alpha·d + beta, clipped to 0..1 for SM and VI and to ≥ 0 for LAI. Default (alpha, beta): SM (0.7, 0.1), VI (0.5, 0), LAI (0.6, 0.05). ${EMPIRICAL}`,
  params: {
    band1_path: raster("The first frequency.", ONE_UNIT),
    band2_path: raster("The second, in the same unit.", ONE_UNIT),
    parameter: choice("Soil moisture, vegetation index or leaf area index.", ["SM", "VI", "LAI"]),
    alpha: optional(number("Gain.")),
    beta: optional(number("Offset.")),
    output_path: output("Where to write.", { suffix: "ddm" }),
  },
  run({ band1_path, band2_path, parameter, alpha, beta, output_path }, context) {
    const model = FREQUENCY_MODELS[parameter];
    const inputs = {
      first: context.band(band1_path, WITHOUT_NODATA),
      second: context.band(band2_path, WITHOUT_NODATA),
    };
    const job = {
      inputs,
      formula: `d = first - second; d, ${limited("alpha * d + beta", parameter, context)}`,
      constants: { alpha: alpha ?? model.alpha, beta: beta ?? model.beta },
    };
    return context.write(output_path, job, {
      bands: [differenceOf(sharedMeaning(Object.values(inputs))), estimateOf(parameter)],
    });
  },
});

interface PairModel {
  readonly alpha: readonly number[];
  readonly beta: number;
  /** Set for a published retrieval, which the original lacks. */
  readonly retrieves?: Quantity;
}

function pairDifferenceTool(
  text: Pick<ToolDeclaration, "name" | "summary" | "details" | "source">,
  models: Readonly<Record<string, PairModel>>,
): ToolDeclaration {
  const defaults = Object.entries(models).map(([name, { alpha, beta }]) => `${name} [${alpha.join(", ")}], ${beta}`);
  return defineTool({
    ...text,
    details: `beta + Σ alphaₖ·(T[iₖ] − T[jₖ]) over diff_pairs, clipped to 0..1 for SM and to ≥ 0 otherwise. Default alpha, beta: ${defaults.join("; ")}. ${text.details}`,
    params: {
      bt_paths: allRasters("Brightness temperatures of one scene, in K.", BRIGHTNESS_TEMPERATURE),
      diff_pairs: shaped("One [i, j] for each alpha; they index bt_paths from 0.", () =>
        z.array(z.array(z.int().min(0)).length(2)).max(100),
      ),
      parameter: choice("What to estimate.", Object.keys(models)),
      output_path: output("Where to write.", { suffix: "microwave" }),
      alpha: optional(shaped("Replaces the gains.", () => z.array(z.number()).min(1), { standardOnly: true })),
      beta: optional(number("Replaces the offset.", { standardOnly: true })),
    },
    run({ bt_paths, diff_pairs, parameter, output_path, ...own }, given) {
      const { retrieves, ...model } = present(models[parameter]);
      const context = retrieves ? given.asStandard() : given;
      const [alpha, beta] = [own.alpha ?? model.alpha, own.beta ?? model.beta];
      if (diff_pairs.length !== alpha.length)
        throw badArgument(
          `diff_pairs has ${plural(diff_pairs.length, "pair")}, but ${parameter} has ${plural(alpha.length, "gain")}.`,
          "Give one pair for each alpha.",
        );
      const absent = diff_pairs.flat().find((index) => index >= bt_paths.length);
      if (absent !== undefined)
        throw badArgument(
          `diff_pairs names index ${absent}, but bt_paths has ${plural(bt_paths.length, "file")}.`,
          "Indexes count from 0.",
        );
      const inputs = numberedBands(bt_paths, context);
      const sum = diff_pairs.map(([i, j], k) => `${alpha[k]} * (t${i} - t${j})`).join(" + ");
      const usable = context.choose({ standard: allPositive(inputs), earthbench: `not ${equalsNodata(inputs)}` });
      const formula = `keep(${limited(`${sum} + beta`, parameter, context)}, ${usable})`;
      return context.write(
        output_path,
        { inputs, formula, constants: { beta } },
        { bands: [retrieves ? { quantity: retrieves } : estimateOf(parameter)], earthbenchTag: Number.NaN },
      );
    },
  });
}

const RATIO_MODELS = { VWC: { a: 15, b: 5 }, SM: { a: 0.4, b: 0.1 } };

const polarizationRatio = defineTool({
  name: "dual_polarization_ratio",
  summary: "Empirical vegetation water or soil moisture from the polarization ratio.",
  details: `Two bands on the grid of V: a·PR + b, and PR = (V − H)/(V + H). Default (a, b): VWC (15, 5), SM (0.4, 0.1). ${EMPIRICAL}`,
  params: {
    bt_paths: namedRasters('Brightness temperatures in K under the keys "V" and "H".', BRIGHTNESS_TEMPERATURE),
    parameter: text("VWC or SM, or a key of coeffs."),
    output_path: output("Where to write.", { suffix: "prm" }),
    coeffs: optional(
      shaped('Replaces the defaults, as in {"SM": {"a": 0.4, "b": 0.1}}.', () =>
        z.record(z.string(), z.object({ a: z.number(), b: z.number() })),
      ),
    ),
  },
  run({ bt_paths, parameter, output_path, coeffs }, context) {
    const [models, name] = [new Map(Object.entries(coeffs ?? RATIO_MODELS)), parameter.toUpperCase()];
    const constants = models.get(name);
    if (!constants)
      throw badArgument(
        `There are no coefficients for ${quote(name)}.`,
        `Choose one of ${[...models.keys()].join(", ")}, or give coeffs with upper-case keys.`,
      );
    const inputs = channels(bt_paths, context, ["V", "H"]);
    const formula = context.choose({
      standard: `pr = keep((tV - tH) / (tV + tH), ${allPositive(inputs)}); a * pr + b, pr`,
      earthbench: "s = tV + tH; pr = clip((tV - tH) / where(s == 0, 1e-6, s), -1, 1); keep(a * pr + b, s > 1e-6), pr",
    });
    return context.write(
      output_path,
      { inputs, formula, constants },
      { bands: [estimateOf(name), { quantity: "polarization_ratio" }] },
    );
  },
});

export const microwaveTools = [
  polarizationDifference,
  frequencyDifference,
  pairDifferenceTool(
    {
      name: "multi_freq_bt",
      summary: "Empirical soil moisture, vegetation water or LAI from channel differences.",
      details: EMPIRICAL,
    },
    {
      SM: { alpha: [0.6, 0.4], beta: 0.05 },
      VWC: { alpha: [0.5, 0.5], beta: 0.1 },
      LAI: { alpha: [0.7, 0.3], beta: 0 },
    },
  ),
  pairDifferenceTool(
    {
      name: "chang_single_param_inversion",
      summary: "Snow depth or water equivalent (Chang), or empirical soil moisture or vegetation water.",
      details:
        "SD is snow depth in cm and SWE its water in mm at 0.3 g/cm³, from one pair [18 or 19 GHz H, 37 GHz H]. SM and VWC are not Chang's algorithm: they are empirical models that need local calibration.",
      source: "For SD and SWE, Chang, Foster and Hall (1987), Annals of Glaciology 9.",
    },
    {
      SM: { alpha: [0.65, 0.3, 0.1], beta: 0.02 },
      VWC: { alpha: [0.5, 0.4, 0.2], beta: 0.05 },
      SD: { alpha: [1.59], beta: 0, retrieves: "snow_depth" },
      SWE: { alpha: [4.77], beta: 0, retrieves: "snow_water_equivalent" },
    },
  ),
  polarizationRatio,
];
