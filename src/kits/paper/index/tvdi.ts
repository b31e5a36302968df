import { fitEdges, TVDI, tvdiFormulas } from "../../../data/derived/tvdi.ts";
import { output, raster } from "../../../toolbox/declare/params.ts";
import { defineTool } from "../../../toolbox/declare/tool.ts";
import { TEN_THOUSANDTHS } from "../common/reflectance.ts";

const MODIS_LST = { scale: 0.02, offset: 0 };
export const tvdi = defineTool({
  name: "compute_tvdi",
  summary: "TVDI, dryness from 0 (wet) to 1 (dry), from NDVI and surface temperature.",
  details:
    "Fits a dry and a wet edge to the highest and lowest temperature in 100 NDVI bins, and places each pixel between them. Pixels need NDVI in 0..1 and 150..400 K. Integers of an unknown product are scaled as MODIS: NDVI × 0.0001, temperature × 0.02.",
  source: "Sandholt, Rasmussen and Andersen (2002), Remote Sensing of Environment 79.",
  params: {
    ndvi_path: raster("NDVI.", { expects: ["ndvi", "evi"] }),
    lst_path: raster("Surface temperature, in K.", { expects: ["surface_temperature", "brightness_temperature"] }),
    output_path: output("Where to write.", { suffix: "tvdi" }),
  },
  async run({ ndvi_path, lst_path, output_path }, context) {
    const inputs = {
      ndvi: context.band(ndvi_path, { productScaling: TEN_THOUSANDTHS, earthbench: { scaling: TEN_THOUSANDTHS } }),
      lst: context.band(lst_path, { productScaling: MODIS_LST, earthbench: { scaling: MODIS_LST } }),
    };
    const formulas = context.choose({
      standard: TVDI,
      earthbench: tvdiFormulas("keep(lst, lst > 0)", "where(dry == wet, 1e-6, dry - wet)"),
    });
    const usable = { inputs, formula: `${formulas.usable} v, t` };
    const edges = await fitEdges(usable, context.engine, context.profile === "standard");
    if (!edges) {
      context.findings.warn("too few usable pixels to fit the dry and wet edges, so the output is empty.", {
        file: ndvi_path.path,
        caution: "no_data",
      });
    }
    const job = { inputs, formula: edges ? formulas.index : "nan", constants: edges, precision: "float64" } as const;
    return context.write(output_path, job, { bands: [{ quantity: "tvdi" }] });
  },
});
