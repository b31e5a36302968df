import { GRADES } from "./masks.ts";
import { temperature } from "./modis.ts";
import { flags, type Product, qualityBand } from "./products.ts";

export const ECOSTRESS: Product = {
  label: "ECOSTRESS land surface temperature",
  source: "ECOSTRESS Level 2 User Guide; LP DAAC's pages for ECO2LSTE and ECO_L2T_LSTE",
  identifier: /ECO2LSTE|ECO(?:STRESS|v\d{3})?_L2[TG]?_LSTE/i,
  series: "tiles",
  bands: [
    qualityBand("cloud", { mask: { cloud: "qa == 1" } }),
    qualityBand("QC", { grades: GRADES.mandatory }),
    ...flags("water"),
    // Swaths hold integers, and tiles hold kelvin.
    temperature("LST"),
    { id: "EmisWB", quantity: "emissivity", scale: 0.002, offset: 0.49, fill: 0, byte: true },
  ],
};
