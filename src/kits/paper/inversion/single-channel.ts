import {
  ATMOSPHERE_LEFT_IN,
  BAND_10_WAVELENGTH,
  greyBody,
  SINGLE_CHANNEL,
  UNCORRECTED,
} from "../../../sensors/retrievals.ts";
import { number, output, raster } from "../../../toolbox/declare/params.ts";
import { defineTool } from "../../../toolbox/declare/tool.ts";
import { normalisedDifference, reflectance } from "../common/reflectance.ts";
import { BRIGHTNESS_TEMPERATURE } from "./thermal.ts";

const ndvi = normalisedDifference("n", "r");

const FORMULA = {
  standard: SINGLE_CHANNEL,
  earthbench: `n = within(nir, 0, inf); r = within(red, 0, inf); v = ${ndvi.earthbench};
    emissivity = where(v > 0.7, 0.99, where(v < 0.2, 0.96, 0.97 + 0.003 * v));
    ${greyBody("within(bt, 0, inf)", "emissivity", "wavelength")}`,
};

export const singleChannel = defineTool({
  name: "lst_single_channel",
  summary: "Land surface temperature in K from one thermal band, with emissivity from NDVI.",
  details:
    "LST = BT/(1 + (λ·BT/c₂)·ln ε). ε is 0.97 below NDVI 0.2, 0.99 above 0.5, and 0.986 + 0.004·((NDVI − 0.2)/0.3)² between. It corrects for emissivity only, not for the atmosphere, and does not mask cloud. Temperatures outside 150..400 K are invalid.",
  source: "The NDVI-threshold method of Sobrino, Jiménez-Muñoz and Paolini (2004), Remote Sensing of Environment 90.",
  params: {
    bt_path: raster("Brightness temperature, in K.", BRIGHTNESS_TEMPERATURE),
    red_path: raster("Red reflectance.", reflectance("red")),
    nir_path: raster("Near-infrared reflectance.", reflectance("nir")),
    output_path: output("Where to write.", { suffix: "lst" }),
    wavelength: number("Of the thermal band, in µm; 10.9 is Landsat 8 band 10.", {
      default: BAND_10_WAVELENGTH,
      min: 3,
      max: 15,
      standardOnly: true,
    }),
  },
  run({ bt_path, red_path, nir_path, output_path, wavelength }, context) {
    const inputs = { bt: context.band(bt_path), red: context.band(red_path), nir: context.band(nir_path) };
    const job = { inputs, formula: context.choose(FORMULA), constants: { wavelength } };
    if (context.profile === "standard") context.findings.note(ATMOSPHERE_LEFT_IN);
    return context.write(output_path, job, {
      bands: [
        {
          quantity: "surface_temperature",
          description: context.choose({ standard: UNCORRECTED, earthbench: undefined }),
        },
      ],
    });
  },
});
