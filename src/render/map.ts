import { basename } from "node:path";

import { present } from "../core/errors.ts";
import type { Grid, Size } from "../core/grid.ts";
import { type Content, markup } from "../core/markup.ts";
import type { Computation } from "../engine/computation.ts";
import type { Raster } from "../raster/types.ts";
import { dateOf, meaningOf } from "../sensors/meaning.ts";
import { type ColourScale, chooseScale, isCategorical, type ScaleOptions } from "./colour-scale.ts";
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
import { bandsToShow, encodePng, hasValid, paintComposite, shrinkRaster } from "./preview.ts";
import { groundSize, scaleBar } from "./scale-bar.ts";

export interface MapOptions extends ScaleOptions {
  readonly title?: string;
  /** One band, or red, green and blue, counted from 0. */
  readonly bands?: readonly number[];
}

export interface RasterMap extends Figure {
  readonly kind: ColourScale["kind"] | "colour" | "empty";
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

function paint(plane: Float64Array, scale: ColourScale): Uint8Array {
  const rgba = Buffer.alloc(4 * plane.length);
  for (let cell = 0; cell < plane.length; cell++) {
    const value = plane[cell] as number;
    if (!Number.isNaN(value)) rgba.writeUInt32BE(256 * scale.colourOf(value) + 255, 4 * cell);
  }
  return rgba;
}

/** A map of one band or of three, of a raster of any size. */
export async function drawRasterMap(
  raster: Raster,
  computation: Computation,
  options: MapOptions = {},
): Promise<RasterMap> {
  const { grid } = raster;
  const wantsOneBand =
    (options.scale ?? "auto") !== "auto" ||
    raster.bands.some(
      (_, band) => meaningOf(raster, band).quantity && meaningOf(raster, band).quantity !== "reflectance",
    );
  const bands = bandsToShow(raster, { ...options, bands: options.bands ?? (wantsOneBand ? [0] : undefined) });
  const first = present(bands[0]);
  const meaning = meaningOf(raster, first);
  const isColour = bands.length === 3;
  // Integers that nothing explains may be classes, which have no mean.
  const picks = !isColour && (options.scale === "classes" || isCategorical(meaning) || meaning.scaledBy === "unknown");
  const { size, planes } = await shrinkRaster(raster, computation, { bands, maxSide: MOST_PIXELS_ACROSS, picks });
  const plane = present(planes[0]);
  const name = isColour ? "Colour composite" : (nameOfMeasure(meaning) ?? raster.bands[first]?.description);
  const scale = !isColour && hasValid(planes) ? chooseScale(plane, meaning, options) : undefined;
  const composite = isColour && hasValid(planes) ? paintComposite(raster, meaning, planes, options.range) : undefined;
  const rgba = scale ? paint(plane, scale) : composite?.rgba;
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
  const channels = composite?.ranges.map(
    ([low, high], channel) =>
      `${["Red", "Green", "Blue"][channel]}: band ${present(bands[channel]) + 1}, ${formatNumber(low)} to ${formatNumber(high)}.`,
  );
  const notes = [
    ...(channels ?? []),
    !rgba ? "No pixel is valid." : plane.some(Number.isNaN) && "Pixels without data are transparent.",
    size.width * size.height < grid.width * grid.height &&
      `Shrunk from ${grid.width} × ${grid.height} pixels by ${picks ? "sampling, so small patches may be missing" : "averaging"}.`,
  ];
  const source = `${basename(raster.path)}${!isColour && raster.bands.length > 1 ? `, band ${first + 1}` : ""}`;
  const title = options.title ?? [name ?? "Pixel values", dateOf(raster)].filter(Boolean).join(", ");
  const legend = scale?.legend(
    describeMeasure(meaning, name ?? (meaning.scaledBy === "unknown" ? "Stored value" : "Value")),
  );
  const figure = composeFigure({ title, subtitle: source }, [
    ...map,
    ...(legend ?? []),
    textPanel(notes.filter(Boolean).join(" ")),
  ]);
  return { ...figure, kind: scale?.kind ?? (composite ? "colour" : "empty") };
}
