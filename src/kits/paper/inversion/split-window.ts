import { earthly } from "../../../sensors/retrievals.ts";
import { choice, number, output, raster } from "../../../toolbox/declare/params.ts";
import { defineTool } from "../../../toolbox/declare/tool.ts";
import { BRIGHTNESS_TEMPERATURE, EMISSIVITY, emissivityBand, naturalEmissivity } from "./thermal.ts";

const COEFFICIENTS = {
  terra: { k0: -0.004, k1: 2.625, k2: 0.424, k3: 41.4, k4: 0.04, k5: -201, k6: 26.6 },
  aqua: { k0: 0.012, k1: 2.601, k2: 0.424, k3: 41.3, k4: 0.14, k5: -199, k6: 26.3 },
};

const SOURCE = "Jiménez-Muñoz and Sobrino (2008), IEEE Geoscience and Remote Sensing Letters 5.";
const EARTHLY_INPUTS = `t = ${earthly("t31")}; dt = t - ${earthly("t32")};`;
/** Of the mean emissivity `e` and the difference `de`. */
const SPLIT_WINDOW = earthly("t + k1 * dt + k2 * dt ^ 2 + k0 + (k3 + k4 * w) * (1 - e) + (k5 + k6 * w) * de");
const MOISTURE = "gain * dt / (t * e)";

const bands = {
  band31_path: raster("MODIS band 31 (11 µm) brightness temperature, in K.", BRIGHTNESS_TEMPERATURE),
  band32_path: raster("Band 32 (12 µm), in K.", BRIGHTNESS_TEMPERATURE),
};

const atmosphere = {
  water_vapor: number("Column water vapour in g/cm². The default is an assumption.", {
    default: 2,
    min: 0,
    standardOnly: true,
  }),
  platform: choice("The satellite.", ["terra", "aqua"], { default: "terra", standardOnly: true }),
};

export const multiChannel = defineTool({
  name: "lst_multi_channel",
  summary: "Land surface temperature in K from MODIS bands 31 and 32, without emissivity maps.",
  details:
    "The split-window equation of split_window with one assumed emissivity for both bands and an assumed water vapour. Temperatures outside 150..400 K are invalid. Cloud is not masked.",
  source: SOURCE,
  params: {
    ...bands,
    output_path: output("Where to write.", { suffix: "lst" }),
    emissivity: number("Assumed for every pixel.", { default: 0.98, min: 0.5, max: 1.000001, standardOnly: true }),
    ...atmosphere,
  },
  run({ band31_path, band32_path, output_path, emissivity, water_vapor, platform }, context) {
    const job = {
      inputs: { t31: context.band(band31_path), t32: context.band(band32_path) },
      formula: context.choose({
        standard: `${EARTHLY_INPUTS} ${SPLIT_WINDOW}`,
        earthbench: "1.022 * t31 + 0.47 * (t31 - t32) + 0.43",
      }),
      constants: { ...COEFFICIENTS[platform], e: emissivity, de: 0, w: water_vapor },
    };
    return context.write(output_path, job, { bands: [{ quantity: "surface_temperature" }] });
  },
});

const WITH_MAPS = {
  standard: {
    inputs: `${EARTHLY_INPUTS} a = ${naturalEmissivity("e31")}; b = ${naturalEmissivity("e32")}; e = (a + b) / 2; de = a - b;`,
    LST: SPLIT_WINDOW,
  },
  earthbench: {
    inputs: "t = t31; dt = t31 - t32; e = clip((e31 + e32) / 2, 0.8, 1); de = e31 - e32; c = t31 - 273.15;",
    LST: "within(273.15 + 0.268 + 1.378 * c + 0.000183 * c ^ 2 + (54.3 - 2.238 * dt) * (1 - e + de), 200, 350)",
  },
};

export const splitWindow = defineTool({
  name: "split_window",
  summary: "Land surface temperature in K from MODIS bands 31 and 32 and their emissivities.",
  details:
    "LST = T₃₁ + k₁ΔT + k₂ΔT² + k₀ + (k₃ + k₄W)(1 − ε) + (k₅ + k₆W)Δε, with an assumed water vapour W. PWV gives pwv_gain·ΔT/(T₃₁·ε): an uncalibrated moisture index with no published source, not a water amount. Integer emissivities of an unknown product are read as 0.002 × stored + 0.49. Temperatures outside 150..400 K and emissivities outside 0.5..1 are invalid.",
  source: SOURCE,
  params: {
    ...bands,
    emissivity31_path: raster("Band 31 emissivity.", EMISSIVITY),
    emissivity32_path: raster("Band 32 emissivity.", EMISSIVITY),
    parameter: choice("What to compute.", ["LST", "PWV"]),
    output_path: output("Where to write.", { suffix: "split_window" }),
    ...atmosphere,
    pwv_gain: number("Multiplies the moisture index.", { default: 100, standardOnly: true }),
  },
  run(args, context) {
    const { inputs, LST } = context.choose(WITH_MAPS);
    const job = {
      inputs: {
        t31: context.band(args.band31_path),
        t32: context.band(args.band32_path),
        e31: emissivityBand(args.emissivity31_path, context),
        e32: emissivityBand(args.emissivity32_path, context),
      },
      formula: `${inputs} ${args.parameter === "LST" ? LST : MOISTURE}`,
      constants: { ...COEFFICIENTS[args.platform], w: args.water_vapor, gain: args.pwv_gain },
    };
    return context.write(args.output_path, job, {
      bands: [
        args.parameter === "LST" ? { quantity: "surface_temperature" } : { description: "uncalibrated moisture index" },
      ],
    });
  },
});
