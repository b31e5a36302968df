import { basename } from "node:path";
import { mapInOrder } from "../core/collections.ts";
import { present } from "../core/errors.ts";
import type { Grid, Size } from "../core/grid.ts";
import { groundSize } from "../core/ground.ts";
import { type Content, markup } from "../core/markup.ts";
import type { Field } from "../data/fields/field.ts";
import { bandField } from "../data/fields/field.ts";
import type { Computation } from "../engine/computation.ts";
import type { Raster } from "../raster/types.ts";
import { dateOf, isCodes, meaningOf } from "../sensors/meaning.ts";
import {
  composeFigure,
  describeMeasure,
  type Figure,
  formatNumber,
  INNER_WIDTH,
  nameOfMeasure,
  type Panel,
  SOFT_INK,
  textPanel,
} from "./figure.ts";
import type { ScaleOptions } from "./legend.ts";
import { figureStyle, legendOf } from "./legend.ts";
import { bandsToShow, encodePng, hasValid, shrinkFields } from "./preview.ts";
import { scaleBar } from "./scale-bar.ts";
import { colourStyle, paint } from "./style.ts";

export interface MapOptions extends ScaleOptions {
  readonly title?: string;
  /** One band, or red, green and blue, counted from 0. */
  readonly bands?: readonly number[];
}

export interface RasterMap extends Figure {
  readonly kind: "ramp" | "classes" | "colour" | "empty";
}

const TALLEST = 400;
const MOST_PIXELS_ACROSS = 800;

/** A grid's frame in true proportions, with its scale bar. `draw` fills a frame of the size that it is given. */
export async function mapPanels(grid: Grid, draw: (frame: Size) => Content): Promise<Panel[]> {
  const ground = await groundSize(grid);
  const [across, down] = [grid.width * (ground?.[0] ?? 1), grid.height * (ground?.[1] ?? 1)];
  const perPoint = Math.max(across / INNER_WIDTH, down / TALLEST);
  const frame = { width: Math.max(1, Math.round(across / perPoint)), height: Math.max(1, Math.round(down / perPoint)) };
  const x = Math.floor((INNER_WIDTH - frame.width) / 2);
  const content = markup`<g transform="translate(${x} 0)">${draw(frame)}<rect width="${frame.width}" height="${frame.height}" fill="none" stroke="${SOFT_INK}"/></g>`;
  const t = grid.geotransform;
  const isTurned = t && (t[2] !== 0 || t[4] !== 0 || t[1] < 0);
  const remark = ground
    ? `${isTurned ? "North is not up" : "Scale at the centre"}${grid.crs?.epsg ? `, EPSG:${grid.crs.epsg}` : ""}`
    : "No ground scale is known";
  return [
    { height: frame.height, content, window: { x, ...frame } },
    scaleBar(across / frame.width, ground ? "m" : "pixel", remark),
  ];
}

/** What a map shows: one field, or red, green and blue. */
export interface MapSubject {
  readonly fields: readonly Field[];
  readonly source: string;
  readonly date?: string;
  /** For values of no known quantity. */
  readonly description?: string;
  /** For three bands: their file, and their indexes in it. */
  readonly composite?: { readonly raster: Raster; readonly bands: readonly number[] };
}

/** A map of one band or of three, of a raster of any size. `open` gives a band's field. */
export async function drawRasterMap(
  raster: Raster,
  computation: Computation,
  options: MapOptions = {},
  open = async (band: number): Promise<Field> => bandField(raster, band),
): Promise<RasterMap> {
  const wantsOneBand =
    (options.scale ?? "auto") !== "auto" ||
    raster.bands.some(
      (_, band) => meaningOf(raster, band).quantity && meaningOf(raster, band).quantity !== "reflectance",
    );
  const bands = bandsToShow(raster, { ...options, bands: options.bands ?? (wantsOneBand ? [0] : undefined) });
  const first = present(bands[0]);
  const subject = {
    fields: await mapInOrder(bands, 1, open),
    source: `${basename(raster.path)}${bands.length === 1 && raster.bands.length > 1 ? `, band ${first + 1}` : ""}`,
    date: dateOf(raster),
    description: raster.bands[first]?.description,
    composite: bands.length === 3 ? { raster, bands } : undefined,
  };
  return drawFieldMap(subject, computation, options);
}

export async function drawFieldMap(
  subject: MapSubject,
  computation: Computation,
  options: MapOptions = {},
): Promise<RasterMap> {
  const { fields, source, date, description, composite } = subject;
  const { grid, meaning } = present(fields[0]);
  // Integers that nothing explains may be classes, which have no mean.
  const picks = !composite && (options.scale === "classes" || isCodes(meaning) || meaning.scaledBy === "unknown");
  const { size, planes } = await shrinkFields(fields, computation, { maxSide: MOST_PIXELS_ACROSS, picks });
  const plane = present(planes[0]);
  const name = composite ? "Colour composite" : (nameOfMeasure(meaning) ?? description);
  const style = !hasValid(planes)
    ? undefined
    : composite
      ? colourStyle(composite.raster, planes, options.range)
      : figureStyle(plane, meaning, options);
  const rgba = style && paint(planes, style);
  const factor = Math.max(1, Math.floor(MOST_PIXELS_ACROSS / Math.max(grid.width, grid.height)));
  const png = rgba && (await encodePng(rgba, size, factor));
  // Some files store the southern row first.
  const isUpsideDown = Boolean(grid.crs && grid.geotransform && grid.geotransform[5] > 0);
  const map = await mapPanels(
    grid,
    ({ width, height }) =>
      png &&
      markup`<image width="${width}" height="${height}" preserveAspectRatio="none" ${isUpsideDown && markup`transform="matrix(1 0 0 -1 0 ${height})"`} href="data:image/png;base64,${png.toString("base64")}"/>`,
  );
  const channels =
    composite &&
    style?.ranges.map(
      ([low, high], channel) =>
        `${["Red", "Green", "Blue"][channel]}: band ${present(composite.bands[channel]) + 1}, ${formatNumber(low)} to ${formatNumber(high)}.`,
    );
  const notes = [
    ...(channels ?? []),
    !rgba ? "No pixel is valid." : plane.some(Number.isNaN) && "Pixels without data are transparent.",
    size.width * size.height < grid.width * grid.height &&
      `Shrunk from ${grid.width} × ${grid.height} pixels by ${picks ? "sampling, so small patches may be missing" : "averaging"}.`,
  ];
  const title = options.title ?? [name ?? "Pixel values", date].filter(Boolean).join(", ");
  const label = describeMeasure(meaning, name ?? (meaning.scaledBy === "unknown" ? "Stored value" : "Value"));
  const legend = style && !composite ? legendOf(style, label, plane, meaning.classes) : undefined;
  const figure = composeFigure({ title, subtitle: source }, [
    ...map,
    ...(legend ?? []),
    textPanel(notes.filter(Boolean).join(" ")),
  ]);
  return { ...figure, kind: !style ? "empty" : composite ? "colour" : style.classes ? "classes" : "ramp" };
}
