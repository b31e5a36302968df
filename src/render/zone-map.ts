import { basename } from "node:path";
import { unique } from "../core/collections.ts";
import { badArgument, EarthAgentError } from "../core/errors.ts";
import { boundsOf, type Grid, type Size } from "../core/grid.ts";
import type { Json } from "../core/json.ts";
import { type Markup, markup } from "../core/markup.ts";
import { listSome, plural } from "../core/text.ts";
import { verticesOf } from "../vector/geometry.ts";
import type { VectorLayer } from "../vector/types.ts";
import { type Zone, zonesOf } from "../vector/zones.ts";
import { composeFigure, describeMeasure, type Figure, INK, textPanel } from "./figure.ts";
import type { ScaleOptions } from "./legend.ts";
import { figureStyle, legendOf } from "./legend.ts";
import { mapPanels } from "./map.ts";
import { hexesOf } from "./style.ts";
import { type Column, nameOfKey } from "./table-column.ts";

export interface ZoneMapOptions extends ScaleOptions {
  readonly title?: string;
  /** The field that the table's zones were grouped by. */
  readonly groupBy?: string;
}

/** The side of the grid that the zones' extent is taken as. */
const CELLS = 1000;

/** Each zone's value. Rows go by name, since a table may be sorted or cut. */
function joined(zones: readonly Zone[], { keys, values }: Column, path: string): (number | null)[] {
  const spelled = (names: readonly Json[]): string[] => names.map((name) => JSON.stringify(name));
  const [rows, names] = [spelled(keys), spelled(zones.map(({ name }) => name))];
  const known = new Set(names);
  const strangers = unique(rows.filter((row) => !known.has(row)));
  if (strangers.length > 0)
    throw badArgument(
      `${basename(path)} has no zone ${listSome(strangers)}.`,
      "Give the zones_path and group_by that the table was made with.",
    );
  const byName = new Map(rows.map((row, index) => [row, values[index]]));
  if (byName.size < rows.length)
    throw badArgument("The table has several rows for one zone.", "Give one row for each.");
  return names.map((name) => byName.get(name) ?? null);
}

/** Zones in their own coordinate system, coloured by a column of their table. */
export async function drawZoneMap(layer: VectorLayer, column: Column, options: ZoneMapOptions = {}): Promise<Figure> {
  const zones = zonesOf(layer, options.groupBy);
  const values = joined(zones, column, layer.path);
  const [west, south, east, north] = boundsOf(zones.flatMap(({ polygons }) => verticesOf({ polygons, paths: [] })));
  if (!(east > west && north > south))
    throw new EarthAgentError(
      "no_data",
      `${basename(layer.path)} holds no polygon.`,
      "Draw the table with draw_chart.",
    );
  const geotransform = [west, (east - west) / CELLS, 0, north, 0, (south - north) / CELLS] as const;
  const grid: Grid = { width: CELLS, height: CELLS, geotransform, crs: layer.crs };
  const known = Float64Array.from(values.filter((value) => value !== null));

  // A statistic that happens to be whole is still no class.
  const measure = { ...column, quantity: column.quantity?.replace(/^(mask|flags)$/, ""), unit: column.unit ?? "1" };
  const style = known.length > 0 ? figureStyle(known, measure, options, 0) : undefined;
  const fills =
    style &&
    hexesOf(
      values.map((value) => value ?? Number.NaN),
      style,
    );
  const line = zones.length > 100 ? 0.8 : 1.8;
  const outline = ({ polygons, name }: Zone, index: number, { width, height }: Size): Markup => {
    const value = values[index] ?? null;
    const place = ([x, y]: readonly [number, number]): string =>
      `${((width * (x - west)) / (east - west)).toFixed(1)} ${((height * (north - y)) / (north - south)).toFixed(1)}`;
    const parts = polygons.map((rings) =>
      rings
        .map(
          (ring) =>
            `M${ring
              .map(place)
              .filter((point, at, all) => point !== all[at - 1])
              .join("L")}z`,
        )
        .join(""),
    );
    const fill = (value !== null && fills?.[index]) || "none";
    const shape = markup`<g id="zone${index}">${parts.map((d) => markup`<path d="${d}"/>`)}</g>`;
    // The fill goes over the border, which hides the borders between the parts of one zone.
    const border = markup`<use href="#zone${index}" fill="none" stroke="${INK}" stroke-width="${value === null ? line / 3 : line}"/>`;
    return markup`<g><title>${nameOfKey(name)}: ${value ?? "no data"}</title>${border}<g fill="${fill}" stroke="${fill}" stroke-width="0.5">${shape}</g></g>`;
  };
  const map = await mapPanels(
    grid,
    (frame) =>
      markup`<g stroke-linejoin="round" fill-rule="evenodd">${zones.map((zone, index) => outline(zone, index, frame))}</g>`,
  );
  const empty = values.length - known.length;
  return composeFigure({ title: options.title ?? `${column.label}, by zone`, subtitle: basename(layer.path) }, [
    ...map,
    ...(style ? legendOf(style, describeMeasure(column, column.label), known) : []),
    textPanel(empty > 0 ? `Transparent: ${plural(empty, "zone")} without a value.` : ""),
  ]);
}
