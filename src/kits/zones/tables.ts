import { extname } from "node:path";
import * as z from "zod";
import { LON_LAT } from "../../core/crs.ts";
import { badArgument } from "../../core/errors.ts";
import { writeFileAtomically } from "../../core/files.ts";
import { isRecord, type JsonObject, quote } from "../../core/json.ts";
import { readText } from "../../core/text.ts";
import { converterBetween, openVector, type ZoneOptions } from "../../data/zones.ts";
import type { ToolContext } from "../../toolbox/declare/context.ts";
import { boolean, file, optional, output, shaped } from "../../toolbox/declare/params.ts";
import { defineTool } from "../../toolbox/declare/tool.ts";
import { formatGeoJson } from "../../vector/geojson.ts";
import { mapRings } from "../../vector/geometry.ts";
import { formatCsv, parseTable, rowsOf } from "../../vector/table.ts";
import { writeVector } from "../../vector/write.ts";
import { groupingOf, zonesOf } from "../../vector/zones.ts";
import { groupByParam, vectorParams, zonesParam } from "../common/params.ts";

export const readTable = defineTool({
  name: "read_table",
  summary: "The rows of a CSV file; a later call takes a column as $r1.name.",
  details:
    "Finds the delimiter, the header row, decimal commas and the spelling of dates, which come out as ISO text. Empty cells are null.",
  params: {
    table_path: file("The CSV file.", { aliases: ["file_path"] }),
    day_first: optional(boolean("Whether 03/04/2020 is in April. Needed only if the file leaves that open.")),
    decimal_comma: optional(boolean("Whether 1,234 is about one. Needed only if the file leaves that open.")),
  },
  async run({ table_path: path, day_first: dayFirst, decimal_comma: decimalComma }) {
    const table = await parseTable(path, readText(path), { dayFirst, decimalComma });
    for (const [name, doubt] of table.doubts)
      throw badArgument(
        `${path} is ambiguous in column ${quote(name)}: ${doubt}`,
        "Set that parameter to true or false.",
      );
    return rowsOf(table);
  },
});

/** A result for several files is a list of results, and each gains its file and date. */
function flatRows(items: readonly unknown[], context: ToolContext): JsonObject[] {
  const { labels } = context.originOf("rows");
  return items.flatMap((item, index) => {
    const label = labels?.length === items.length ? labels[index] : undefined;
    const source = label && { file: context.workspace.nameOf(label.file), ...(label.date && { date: label.date }) };
    const rows = Array.isArray(item) && item.every(isRecord) ? item : [isRecord(item) ? item : { value: item }];
    return rows.map((row) => ({ ...source, ...row }) as JsonObject);
  });
}

async function withGeometry(
  rows: readonly JsonObject[],
  path: string,
  options: ZoneOptions,
  context: ToolContext,
): Promise<string> {
  const layer = await openVector(path, options, null, context);
  const { convert } = await converterBetween(layer, { path, crs: LON_LAT }, context);
  const zones = new Map(
    zonesOf(layer, groupingOf(rows) ?? options.group_by).map((zone) => [JSON.stringify(zone.name), zone]),
  );
  return formatGeoJson(
    rows.map((properties) => {
      const name = "point" in properties ? properties.point : properties.zone;
      const zone = zones.get(JSON.stringify(name));
      if (!zone)
        throw badArgument(
          `${path} has no zone ${quote(name)}.`,
          "Give the zones_path and group_by that the rows came from.",
        );
      return { ...mapRings(zone, (ring) => ring.map(convert)), properties };
    }),
  );
}

export const exportTable = defineTool({
  name: "export_table",
  summary: "Saves a result as CSV, or as GeoJSON or GeoPackage with its zones' shapes.",
  details: "A series gains its files and dates. Shapes are in longitude and latitude.",
  params: {
    rows: shaped("A list, usually an earlier result such as $r1.", () => z.array(z.unknown())),
    output_path: output("Ends in .csv, .geojson or .gpkg.", { suffix: "table", extension: ".csv" }),
    zones_path: optional({ ...zonesParam, description: "For shapes: the zones or points that the rows came from." }),
    group_by: groupByParam,
    ...vectorParams,
  },
  async run(args, context) {
    const { output_path: path, zones_path } = args;
    const [rows, extension] = [flatRows(args.rows, context), extname(path).toLowerCase()];
    if (rows.length === 0) throw badArgument("rows is empty.", "Give a result that has rows.");
    const mapped = /^\.((geo)?json|gpkg)$/.test(extension) && zones_path;
    if (!mapped && extension !== ".csv")
      throw badArgument(
        `${quote(extension)} cannot be written from these arguments.`,
        "End output_path in .csv, or in .geojson or .gpkg and give zones_path.",
      );
    if (mapped) await writeVector(path, await withGeometry(rows, mapped, args, context));
    else await writeFileAtomically(path, await formatCsv(rows));
    return context.wrote(path);
  },
});
