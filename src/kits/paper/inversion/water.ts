import { mapValues } from "../../../core/collections.ts";
import { ABSORBING, transmittances, VAPOUR_FIT, WATER_VAPOUR } from "../../../sensors/retrievals.ts";
import { choice, number, output, raster } from "../../../toolbox/declare/params.ts";
import { defineTool } from "../../../toolbox/declare/tool.ts";
import { reflectance } from "../common/reflectance.ts";

const VAPOUR = {
  standard: `${WATER_VAPOUR}, t17, t18, t19`,
  earthbench: `${transmittances(
    (b) => b,
    (b, by) => `where(${by} == 0, 0, ${b} / ${by})`,
  )}
    water = -log(t18) / 0.03; where(water > 0, water, 0), t17, t18, t19`,
};

export const bandRatio = defineTool({
  name: "band_ratio",
  summary: "Precipitable water in cm from MODIS near-infrared bands.",
  details:
    "Four bands: water, then the transmittances τ of bands 17, 18 and 19 against a continuum between bands 2 and 5. Water = (max(0, alpha − ln τ₁₉)/beta)², in cm (g/cm²), with no correction for sun or view angle. Reflectance ≤ 0 is invalid.",
  source: "Kaufman and Gao (1992), IEEE Transactions on Geoscience and Remote Sensing 30.",
  params: {
    sur_refl_b02_path: raster("MODIS band 2 (0.865 µm) reflectance.", reflectance("nir")),
    sur_refl_b05_path: raster("Band 5 (1.24 µm).", reflectance("nir2")),
    sur_refl_b17_path: raster("Band 17 (0.905 µm).", reflectance()),
    sur_refl_b18_path: raster("Band 18 (0.936 µm).", reflectance()),
    sur_refl_b19_path: raster("Band 19 (0.940 µm).", reflectance()),
    output_path: output("Where to write.", { suffix: "pwv" }),
    alpha: number("The fit's offset.", { default: VAPOUR_FIT.alpha, standardOnly: true }),
    beta: number("The fit's slope.", { default: VAPOUR_FIT.beta, standardOnly: true }),
  },
  run(args, context) {
    const files = {
      b2: args.sur_refl_b02_path,
      b5: args.sur_refl_b05_path,
      b17: args.sur_refl_b17_path,
      b18: args.sur_refl_b18_path,
      b19: args.sur_refl_b19_path,
    };
    const job = {
      inputs: mapValues(files, (file) => context.band(file)),
      formula: context.choose(VAPOUR),
      constants: { alpha: args.alpha, beta: args.beta },
    };
    const others = Object.keys(ABSORBING).map(
      (band) => ({ quantity: "transmittance", description: `transmittance of band ${band}` }) as const,
    );
    return context.write(args.output_path, job, { bands: [{ quantity: "water_vapour" }, ...others] });
  },
});

export const turbidity = defineTool({
  name: "calculate_water_turbidity_ntu",
  summary: "Turbidity from red reflectance, by a model that you calibrate.",
  details:
    "max(0, a·f(R) + b), where f is R, Rⁿ or ln R. An empirical model: the result is in NTU only with locally calibrated coefficients, and the defaults return the red band itself. R ≤ 0 is invalid for power and log. Land is not masked.",
  params: {
    input_red_path: raster("Red reflectance.", reflectance("red")),
    output_path: output("Where to write.", { suffix: "turbidity" }),
    method: choice("The form of f.", ["linear", "power", "log"], { default: "linear" }),
    a: number("Gain.", { default: 1 }),
    b: number("Offset.", { default: 0 }),
    n: number("The exponent, for power.", { default: 1 }),
  },
  run({ input_red_path, output_path, method, a, b, n }, context) {
    const positive = context.choose({ standard: "keep(red, red > 0)", earthbench: "max(red, 1e-6)" });
    const curve = { linear: "red", power: `${positive} ^ n`, log: `log(${positive})` }[method];
    const calibrated = a !== 1 || b !== 0;
    if (!calibrated) context.findings.warn("With the default a and b, the result is a relative index, not NTU.");
    const job = {
      inputs: { red: context.band(input_red_path) },
      formula: `max(0, a * ${curve} + b)`,
      constants: { a, b, n },
    };
    const band = calibrated ? ({ quantity: "turbidity" } as const) : { description: "uncalibrated turbidity index" };
    return context.write(output_path, job, { bands: [band], earthbenchTag: -9999 });
  },
});
