import { badArgument, present } from "../../core/errors.ts";
import { isNetcdfName } from "../../core/extensions.ts";
import { jobOf } from "../../data/fields/jobs.ts";
import { onOneGrid } from "../../data/fields/regrid.ts";
import { writeNetcdf } from "../../raster/arrays/write.ts";
import { RECORDED, RECORDED_FORMAT_VERSION } from "../../sensors/meaning.ts";
import { toBandSpec } from "../../toolbox/call/context.ts";
import { variableName } from "../../toolbox/call/netcdf-output.ts";
import { optional, output, text } from "../../toolbox/declare/params.ts";
import { defineTool } from "../../toolbox/declare/tool.ts";
import { fieldsOf, inOneMeasure, openStack, selectionParams, stackParams, within } from "../common/stack.ts";

export const exportNetcdf = defineTool({
  name: "export_netcdf",
  summary: "Saves a stack of dates as one NetCDF file.",
  details: "The values are calibrated, and lie on the finest grid over all the dates' footprints.",
  comparesDates: true,
  standardOnly: true,
  params: {
    ...stackParams,
    name: optional(text("Of the variable. By default, what it holds.")),
    output_path: output("Ends in .nc.", { suffix: "stack", extension: ".nc" }),
    ...selectionParams,
  },
  async run(args, context) {
    const { output_path: path } = args;
    if (!isNetcdfName(path)) throw badArgument("export_netcdf writes only NetCDF.", "End output_path in .nc.");
    const chosen = within(await openStack(args, context), args.start, args.end);
    const steps = await fieldsOf(chosen, context);
    const times = steps.map(({ time }) => time.start);
    const repeated = steps.find((_, at) => times[at] === times[at - 1]);
    if (repeated)
      throw badArgument(`The stack has several images of ${repeated.time.label}.`, "Narrow it to one variable.");
    const fields = await onOneGrid(inOneMeasure(steps.map(({ field }) => field)), context);
    const { grid, meaning } = present(fields[0]);
    const isWide = chosen.some(({ rasters }) => rasters.some(({ layout }) => /float64|int32/.test(layout.type)));
    const storage = { type: isWide ? "float64" : "float32", nodata: Number.NaN } as const;
    const band = toBandSpec(meaning);
    const metadata = { [RECORDED.format]: RECORDED_FORMAT_VERSION, [RECORDED.tool]: "export_netcdf" };
    await writeNetcdf(
      path,
      { ...storage, grid, times, metadata, variables: [{ ...band, name: args.name ?? variableName(band) }] },
      fields.map(
        (field) => (temporary) => context.engine.write(jobOf([field]), temporary, { ...storage, bands: [{}] }),
      ),
      context.signal,
    );
    return context.wrote(path);
  },
});
