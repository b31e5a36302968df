import { GEOTIFF_EXTENSIONS, requireExtension } from "../../core/extensions.ts";
import { copyOf } from "../../raster/copy.ts";
import { writeCog } from "../../raster/write-cog.ts";
import { legendText } from "../../sensors/classes.ts";
import { RECORDED, RECORDED_FORMAT_VERSION } from "../../sensors/meaning.ts";
import { choice, optional, output, raster } from "../../toolbox/declare/params.ts";
import { defineTool } from "../../toolbox/declare/tool.ts";

export const exportCog = defineTool({
  name: "export_cog",
  summary: "Saves a raster as a compressed Cloud Optimized GeoTIFF with overviews.",
  details:
    "Stored values are kept exactly. A recognised product's scale, offset and fill are written into the file, so that any program reads it rightly under any name.",
  standardOnly: true,
  params: {
    raster_path: raster("Any raster."),
    output_path: output("Where to write.", { suffix: "cog", keepsName: true }),
    resampling: optional(
      choice("For overviews. By default average, but nearest for integers that may be classes.", [
        "average",
        "nearest",
      ]),
    ),
  },
  async run({ raster_path: source, output_path, resampling }, context) {
    requireExtension(output_path, GEOTIFF_EXTENSIONS, ".tif, or use export_netcdf for NetCDF");
    const inputs = source.bands.map((_, index) => context.band(source, { index }));
    const copy = copyOf(
      source,
      inputs.map(({ reading }) => reading),
    );
    const bands = inputs.map(({ scale, offset, meaning }, index) => ({
      scale,
      offset,
      unit: meaning.unit,
      description: source.bands[index]?.description,
      metadata: {
        ...source.bands[index]?.metadata,
        [RECORDED.quantity]: meaning.scaledBy === "unknown" ? undefined : meaning.quantity,
        [RECORDED.bandName]: meaning.bandName,
        [RECORDED.classes]: legendText(meaning),
      },
    }));
    const metadata = {
      ...source.metadata,
      [RECORDED.format]: RECORDED_FORMAT_VERSION,
      [RECORDED.tool]: "export_cog",
      [RECORDED.date]: source.date,
    };
    if (source.controlPoints > 0) context.findings.warn("its control points were not kept.", { file: source.path });
    const measured = source.layout.format === "float" || copy.colour || inputs.every(({ scale }) => scale !== 1);
    const average = resampling ? resampling === "average" : Boolean(measured);
    await writeCog(
      output_path,
      { ...copy, grid: source.grid, bands, metadata },
      { read: copy.read, average, signal: context.signal },
    );
    return context.wrote(output_path);
  },
});
