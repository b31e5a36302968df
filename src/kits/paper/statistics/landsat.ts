import { basename } from "node:path";
import { EarthAgentError } from "../../../core/errors.ts";
import type { BandInput, OutputBand, ToolContext } from "../../../toolbox/call/context.ts";
import { type Dataset, output, raster } from "../../../toolbox/declare/params.ts";
import { defineTool } from "../../../toolbox/declare/tool.ts";

const COLLECTION_2_REFLECTANCE = { scale: 0.0000275, offset: -0.2, fill: 0 };
/** Fill, dilated cloud, cirrus, cloud and cloud shadow. */
const OBSCURED_BITS = 0b11111;

/** Reads a band in its physical unit, and says what the output then holds. */
function calibrated(
  band: Dataset,
  context: ToolContext,
  earthbenchScales: boolean,
): { input: BandInput; holds: OutputBand } {
  const earthbench = { scaling: earthbenchScales ? COLLECTION_2_REFLECTANCE : undefined };
  const input = context.band(band, { productScaling: COLLECTION_2_REFLECTANCE, earthbench });
  const { quantity, unit, bandName, scaledBy } = input.meaning;
  if (context.profile === "standard" && !quantity && scaledBy === "none" && !unit) {
    context.findings.warn(
      "floating-point values with no declared scale were taken to be calibrated already, and copied.",
      { file: band.path },
    );
  }
  // A band that only might be reflectance is not recorded as such: later tools would trust the label.
  return {
    input,
    holds: { quantity: quantity ?? (scaledBy === "product" ? "reflectance" : undefined), unit, bandName },
  };
}

export const landsatTools = [
  defineTool({
    name: "radiometric_correction_sr",
    summary: "Landsat Collection 2 Level-2 numbers as surface reflectance.",
    details:
      "0.0000275 × stored − 0.2, with a stored 0 invalid. A declared scale or a recognised product's is used instead, and a float band is copied, so nothing is scaled twice.",
    source: "USGS Landsat 8-9 Collection 2 Level 2 Science Product Guide.",
    params: {
      input_band_path: raster("A surface reflectance band."),
      output_path: output("Where to write.", { suffix: "calibrated", keepsName: true }),
    },
    run({ input_band_path, output_path }, context) {
      const { input, holds } = calibrated(input_band_path, context, true);
      return context.write(
        output_path,
        { inputs: { band: input }, formula: "band" },
        { bands: [holds], earthbenchTag: Number.NaN },
      );
    },
  }),
  defineTool({
    name: "apply_cloud_mask",
    summary: "Removes cloud, cirrus, shadow and fill from a Landsat band by its QA_PIXEL.",
    details:
      "Pixels with any of QA_PIXEL bits 0-4 set become NaN. The band is read as in radiometric_correction_sr, so SR bands come out as reflectance and ST_B10 in K. Any raster on the same grid, such as an index, can be masked.",
    source: "USGS Landsat 8-9 Collection 2 Level 2 Science Product Guide.",
    params: {
      sr_band_path: raster("The band to mask."),
      qa_pixel_path: raster("The scene's Collection 2 QA_PIXEL band.", { expects: ["landsat_qa_pixel"] }),
      output_path: output("Where to write.", { suffix: "masked", keepsName: true }),
    },
    run({ sr_band_path, qa_pixel_path, output_path }, context) {
      if (context.profile === "standard" && /(?<![a-z])BQA/i.test(basename(qa_pixel_path.path))) {
        throw new EarthAgentError(
          "wrong_quantity",
          `${qa_pixel_path.path} is a Collection 1 BQA band, whose bits differ from QA_PIXEL's.`,
          "Use Collection 2 data.",
        );
      }
      const { input, holds } = calibrated(sr_band_path, context, false);
      const inputs = { band: input, qa: context.band(qa_pixel_path, { codes: true }) };
      const job = { inputs, formula: `keep(band, bits(qa, ${OBSCURED_BITS}) == 0)` };
      return context.write(output_path, job, { bands: [holds], earthbenchTag: Number.NaN });
    },
  }),
];
