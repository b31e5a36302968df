import { basename } from "node:path";
import { EarthAgentError, present } from "../../../core/errors.ts";
import type { BandInput } from "../../../data/fields/field.ts";
import { storedField } from "../../../data/fields/field.ts";
import { jobOf } from "../../../data/fields/jobs.ts";
import { combine } from "../../../data/fields/regrid.ts";
import { OLI_LEVEL_2 } from "../../../sensors/landsat.ts";
import { MASK_SCHEMES, maskTest, OBSCURED } from "../../../sensors/masks.ts";
import { meaningOf } from "../../../sensors/meaning.ts";
import { recogniseBand } from "../../../sensors/recognise.ts";
import type { OutputBand, ToolContext } from "../../../toolbox/declare/context.ts";
import { type Dataset, output, raster } from "../../../toolbox/declare/params.ts";
import { defineTool } from "../../../toolbox/declare/tool.ts";

const { scale = 1, offset = 0, fill } = present(OLI_LEVEL_2.bands.find(({ quantity }) => quantity === "reflectance"));
const COLLECTION_2_REFLECTANCE = { scale, offset, fill };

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
      qa_pixel_path: raster(
        "The scene's QA_PIXEL band, or another quality band that calibrate_scene knows, such as BQA.",
        { expects: ["landsat_qa_pixel", "flags"] },
      ),
      output_path: output("Where to write.", { suffix: "masked", keepsName: true }),
    },
    acceptsCloud: true,
    async run({ sr_band_path, qa_pixel_path, output_path }, context) {
      const own = context.choose({ standard: recogniseBand(qa_pixel_path, 0)?.band.mask, earthbench: undefined });
      if (!own && context.profile === "standard" && /(?<![a-z])BQA/i.test(basename(qa_pixel_path.path))) {
        const problem = `${qa_pixel_path.path} is a BQA band, whose bits depend on its collection, and its name does not tell that.`;
        throw new EarthAgentError("wrong_quantity", problem, "Keep the provider's file names.");
      }
      if (!own && context.profile === "standard" && meaningOf(qa_pixel_path, 0).quantity === "flags")
        throw new EarthAgentError(
          "wrong_quantity",
          `${qa_pixel_path.path} holds flags that do not mark cloud.`,
          "Give the scene's QA_PIXEL band.",
        );
      const { input, holds } = calibrated(sr_band_path, context, false);
      const inputs = { band: input, qa: context.band(qa_pixel_path, { codes: true }) };
      // Level-1 numbers have a calibration of their scene's own.
      const level1 = holds.quantity === "digital_number" ? await context.field(sr_band_path) : undefined;
      // Under earthbench a test of NaN is 0, so a pixel without flags needs leaving out by name.
      const formula = `keep(band, not (${maskTest(own ?? MASK_SCHEMES.landsatCollection2, OBSCURED)} or isnan(qa)))`;
      const job = level1
        ? jobOf([await combine(formula, { band: level1, qa: storedField(inputs.qa) }, {}, context)])
        : { inputs, formula };
      return context.write(output_path, job, {
        bands: [level1?.meaning ?? holds],
        earthbenchTag: Number.NaN,
        masks: true,
      });
    },
  }),
];
