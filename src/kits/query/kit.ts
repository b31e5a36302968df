import { basename, dirname } from "node:path";
import { mapInOrder } from "../../core/collections.ts";
import { badArgument, EarthAgentError, present } from "../../core/errors.ts";
import { writeFileAtomically } from "../../core/files.ts";
import { formulaField } from "../../data/fields/field.ts";
import { pixelsBehind } from "../../data/reduce/requests.ts";
import { intervalsOf } from "../../query/intervals.ts";
import type { QueryPlan } from "../../query/query.ts";
import { explain, fieldsOfSlice, planQuery, runPlan } from "../../query/query.ts";
import type { Host } from "../../query/sources.ts";
import { isCondition } from "../../query/units.ts";
import type { Numbers, Rasters } from "../../query/values.ts";
import { Lazy } from "../../query/values.ts";
import type { ToolContext } from "../../toolbox/declare/context.ts";
import type { Part } from "../../toolbox/declare/outcome.ts";
import { boolean, file, optional, output, text } from "../../toolbox/declare/params.ts";
import type { Kit } from "../../toolbox/declare/tool.ts";
import { annotated, defineTool } from "../../toolbox/declare/tool.ts";
import { formatCsv } from "../../vector/table.ts";
import { sentinel2OffsetParam } from "../common/params.ts";
import { partPaths } from "../common/part-paths.ts";
import { requireNotInput } from "../common/sources.ts";
import { writeFields } from "../common/write-fields.ts";
import { mapOf, partsOfPlan, pValuesOf, rowsOfNumbers, shapeOf } from "./results.ts";

const SUFFIX = "query";

async function writeRasters(value: Rasters, path: string, context: ToolContext): Promise<Part> {
  const parts = value.slices.map(({ time }) => ({
    suffix: [SUFFIX, time?.label.replace(" ", "_")].filter(Boolean).join("_"),
  }));
  const paths = partPaths(context, path, SUFFIX, parts);
  const storage = isCondition(value.measure) ? ({ type: "uint8", nodata: 255 } as const) : {};
  const written = await mapInOrder(value.slices, 1, async (slice, at) => {
    const [field, ...others] = await fieldsOfSlice(value, slice, context);
    // A mask that another tool wrote may mark with 255.
    const first = field && "type" in storage ? formulaField("x != 0", { x: field }, field.meaning) : field;
    return first
      ? writeFields(present(paths[at]), [first, ...others], context, {
          ...storage,
          date: slice.time?.date ?? "",
          masks: true,
        })
      : [];
  });
  const labels = written.flat();
  if (labels.length === 0)
    throw new EarthAgentError(
      "no_data",
      "The area lies outside the data.",
      "Check that longitude comes first, and that both show one place.",
    );
  if (labels.every(({ valid }) => valid === 0))
    context.findings.warn("No pixel of the result is valid.", { caution: "no_data" });
  const { unit, quantity } = value.measure;
  const files = labels.map(({ file }) => file);
  return value.slices.length > 1
    ? { value: files, unit, quantity, labels }
    : { value: present(files[0]), unit, quantity, label: labels[0] };
}

/** Where the result is saved, if it is. It is settled before any pixel is read. */
function destinationOf(plan: QueryPlan, path: string, context: ToolContext): string | undefined {
  const isRaster = plan.value.axis === "space";
  if (!context.wasGiven("output_path")) return isRaster ? path : undefined;
  requireNotInput(plan, path);
  // A folder was given, and the name in it is the default one.
  if (!isRaster && new RegExp(`^${SUFFIX}(_v\\d+)?\\.tif$`).test(basename(path)))
    return context.freshPath(dirname(path), SUFFIX, ".csv");
  if ((isRaster ? /\.(tiff?|png|nc)$/i : /\.csv$/i).test(path)) return path;
  throw badArgument(
    `The result is ${isRaster ? "a raster" : "numbers"}, which cannot be saved as ${basename(path)}.`,
    `End output_path in ${isRaster ? ".tif" : ".csv"}.`,
  );
}

async function numbersOf(value: Numbers, path: string | undefined, context: ToolContext): Promise<Part> {
  const cells = (await Lazy.all(value.slices.map(({ content }) => content)).get()).flat();
  if (cells.every((cell) => Number.isNaN(cell.value)))
    context.findings.warn(
      "The result is null: no valid pixel met the conditions, or the statistic is undefined for them.",
      { caution: "no_data" },
    );
  if (path) await writeFileAtomically(path, await formatCsv(rowsOfNumbers(value)));
  if (path) context.wrote(path);
  return shapeOf(value);
}

const query = defineTool({
  name: "query",
  summary: "Answers a whole question in one expression, such as ndvi.mean(space).argmax(time).",
  details: [
    'Names are the data\'s variables, calibrated and without cloud: ndvi, lst, red, any index, a NetCDF variable, files("pattern", band=, dates=) or $r1.',
    'Select with .during("2016-07" or "summer 2018"; or from, to), .within(zones("file", "field"), "name"), .within(box(w, s, e, n)), .at(lon, lat), .where(test), .of("word"), .quality("best") or .unmasked().',
    "Reduce with .mean, .median, .min, .max, .sum, .std, .count, .percentile(axis, p), or for a test .share (0 to 1) and .area (km²), over space, time, zone, zones(…), day, month, season or year.",
    'Also .argmax(axis), .argmin(axis), .trend(), .trend("sen"), .diff(), .anomaly(), .corr(other, axis), .smooth(), .spi(3), .slope(), .on(other, "sum"), .to("°C"), arithmetic, band_math\'s functions, and definitions: t = lst.mean(space); t.max(time) - t.min(time).',
    "Means and shares over space weigh by ground area. A result that still has space is written as rasters.",
  ].join(" "),
  standardOnly: true,
  params: {
    expression: { ...text("The query.", { aliases: ["query"] }), verbatim: true },
    output_path: output("Saves numbers as .csv, or names the .tif of a raster.", { suffix: SUFFIX }),
    explain: boolean("Only say what would be computed, from which files and in which passes.", { default: false }),
    sentinel2_offset: sentinel2OffsetParam,
    results_path: optional(file("The results of search_catalog, as the data. Only what is needed is downloaded.")),
  },
  async run(args, context) {
    const planOn = (host: Host): Promise<QueryPlan> =>
      planQuery(args.expression, host, { offset: args.sentinel2_offset });
    const plan = args.results_path
      ? await (await import("./on-search.ts")).planOnSearch(args.results_path, planOn, !args.explain, context)
      : await planOn(context);
    const { value, sentence } = plan;
    if (args.explain) return explain(plan, context);
    const path = destinationOf(plan, args.output_path, context);
    await runPlan(plan, context);
    if (value.axis !== "space") await Lazy.all(plan.contents).get();
    const { value: result, ...facts } =
      value.axis === "space"
        ? await writeRasters(value, present(path), context)
        : await numbersOf(value, path, context);
    // A later pass reads the same pixels again.
    const measured = (plan.passes[0] ?? []).flatMap(({ cells = [] }) =>
      cells.map(({ valid = 0, total = 0 }) => ({ valid, total })),
    );
    if (value.axis !== "space" && measured.length > 0) context.used(pixelsBehind(measured));
    const p_value = value.axis === "space" ? undefined : pValuesOf(value);
    const intervals = value.axis === "space" ? undefined : intervalsOf(value, context.findings);
    return annotated(result, { ...facts, sentence, p_value, intervals, parts: partsOfPlan(plan), map: mapOf(plan) });
  },
});

export const queryKit: Kit = { name: "query", summary: "A whole question in one call.", tools: [query] };
