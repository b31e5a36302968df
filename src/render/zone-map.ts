import { basename } from "node:path";
import { unique } from "../core/collections.ts";
import { badArgument, EarthAgentError } from "../core/errors.ts";
import { type Bounds, boundsMeet, boundsOf, type Grid, type Point, type Size } from "../core/grid.ts";
import type { Json } from "../core/json.ts";
import { type Content, markup } from "../core/markup.ts";
import { listSome, plural } from "../core/text.ts";
import { isQuantity, QUANTITIES } from "../sensors/quantities.ts";
import { centroid, contains, mapRings, verticesOf } from "../vector/geometry.ts";
import type { Shape, VectorLayer } from "../vector/types.ts";
import { type Zone, zonesOf } from "../vector/zones.ts";
import { composeFigure, describeMeasure, type Figure, fitted, INK, textPanel, widthOf } from "./figure.ts";
import { mapPanels } from "./frame.ts";
import type { ScaleOptions } from "./legend.ts";
import { figureStyle, legendOf } from "./legend.ts";
import { framed, polygonPaths } from "./shapes.ts";
import { hexesOf, type Style } from "./style.ts";
import { type Column, nameOfKey } from "./table-column.ts";

export interface ZoneMapOptions extends ScaleOptions {
  readonly title?: string;
  /** The field that the table's zones were grouped by. */
  readonly groupBy?: string;
}

/** The side of the grid that the zones' extent is taken as. */
const CELLS = 1000;
const NAME_SIZE = 9;
/** More zones than this are too small for borders, and for names under the pointer. */
const MOST_BORDERED = 3000;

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

export interface Choropleth {
  readonly zones: readonly (Zone & { readonly value: number | null; readonly fill?: string })[];
  readonly known: Float64Array;
  /** Absent where no zone has a value. */
  readonly style?: Style;
}

/** A file's zones, each with its value in a column of their table and its colour. */
export function choroplethOf(layer: VectorLayer, column: Column, options: ZoneMapOptions): Choropleth {
  const zones = zonesOf(layer, options.groupBy);
  const values = joined(zones, column, layer.path);
  const known = Float64Array.from(values.filter((value) => value !== null));
  // A statistic that happens to be whole is still no class.
  const { quantity, unit = "1" } = column;
  const measure = { quantity: isQuantity(quantity) && QUANTITIES[quantity].categorical ? undefined : quantity, unit };
  const style = known.length > 0 ? figureStyle(known, measure, options, 0) : undefined;
  const fills =
    style &&
    hexesOf(
      values.map((value) => value ?? Number.NaN),
      style,
    );
  const coloured = zones.map((zone, at) => {
    const value = values[at] ?? null;
    return { ...zone, value, fill: value === null ? undefined : fills?.[at] };
  });
  return { zones: coloured, known, style };
}

/** The names that fit inside their zones and clear of each other. A zone's mere number says nothing. */
function namesOn(zones: readonly (Shape & Pick<Zone, "name">)[], frame: Size): Content {
  const taken: Bounds[] = [];
  const names = zones.flatMap((zone) => {
    if (typeof zone.name !== "string") return [];
    const [text, [x, y]] = [fitted(zone.name, 90, NAME_SIZE), centroid(zone)];
    const half = widthOf(text, NAME_SIZE) / 2;
    const [west, south, east, north] = boundsOf(verticesOf(zone));
    const box = [x - half, y - 6, x + half, y + 6] as const;
    const fits = east - west > 1.4 * half && north - south > 14 && zone.polygons.some((part) => contains(part, [x, y]));
    if (!fits || box[0] < 0 || box[2] > frame.width || taken.some((other) => boundsMeet(other, box))) return [];
    taken.push(box);
    return markup`<text x="${x.toFixed(1)}" y="${(y + 3).toFixed(1)}">${text}</text>`;
  });
  return markup`<g font-size="${NAME_SIZE}" text-anchor="middle" stroke="#fff" stroke-width="2.2" stroke-linejoin="round" paint-order="stroke">${names}</g>`;
}

async function zonesWithin(zones: Choropleth["zones"], frame: Size): Promise<Content> {
  const line = zones.length > 100 ? 0.8 : 1.8;
  const drawn = zones.map((zone, index) => {
    const { name, value, fill = "none" } = zone;
    if (zones.length > MOST_BORDERED)
      return markup`<path d="${polygonPaths(zone).join("")}" fill="${fill}" stroke="${fill}" stroke-width="0.3"/>`;
    const shape = markup`<g id="zone${index}">${polygonPaths(zone).map((d) => markup`<path d="${d}"/>`)}</g>`;
    // The fill goes over the border, which hides the borders between the parts of one zone.
    const border = markup`<use href="#zone${index}" fill="none" stroke="${INK}" stroke-width="${value === null ? line / 3 : line}"/>`;
    return markup`<g><title>${nameOfKey(name)}: ${value ?? "no data"}</title>${border}<g fill="${fill}" stroke="${fill}" stroke-width="0.5">${shape}</g></g>`;
  });
  return [await framed(markup`${drawn}`, frame), zones.length <= MOST_BORDERED && namesOn(zones, frame)];
}

/** Zones in their own coordinate system, coloured by a column of their table. */
export async function drawZoneMap(layer: VectorLayer, column: Column, options: ZoneMapOptions = {}): Promise<Figure> {
  const { zones, known, style } = choroplethOf(layer, column, options);
  const [west, south, east, north] = boundsOf(zones.flatMap(({ polygons }) => verticesOf({ polygons, paths: [] })));
  if (!(east > west && north > south))
    throw new EarthAgentError(
      "no_data",
      `${basename(layer.path)} holds no polygon.`,
      "Draw the table with draw_chart.",
    );
  const geotransform = [west, (east - west) / CELLS, 0, north, 0, (south - north) / CELLS] as const;
  const grid: Grid = { width: CELLS, height: CELLS, geotransform, crs: layer.crs };
  const map = await mapPanels(grid, (frame) => {
    const place = ([x, y]: Point): Point => [
      (frame.width * (x - west)) / (east - west),
      (frame.height * (north - y)) / (north - south),
    ];
    return zonesWithin(
      zones.map((zone) => ({ ...zone, ...mapRings(zone, (ring) => ring.map(place)) })),
      frame,
    );
  });
  const empty = zones.length - known.length;
  return composeFigure({ title: options.title ?? `${column.label}, by zone`, subtitle: basename(layer.path) }, [
    ...map,
    ...(style ? legendOf(style, describeMeasure(column, column.label), known) : []),
    textPanel(empty > 0 ? `Transparent: ${plural(empty, "zone")} without a value.` : ""),
  ]);
}
