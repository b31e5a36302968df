// The frame of a map: its proportions, the coordinates along its edges, and its scale bar.

import { ticks } from "d3-array";
import { range } from "../core/collections.ts";
import { LON_LAT } from "../core/crs.ts";
import { present } from "../core/errors.ts";
import { applyAffine, type Grid, type Point, type Size } from "../core/grid.ts";
import { groundSize } from "../core/ground.ts";
import { type Content, markup } from "../core/markup.ts";
import { isPlaced, longitudeNear, projectionOf, transformBetween } from "../core/projection.ts";
import { INNER_WIDTH, type Panel, SOFT_INK, widthOf } from "./figure.ts";
import { scaleBar } from "./scale-bar.ts";

const TALLEST = 400;
const TICK_SIZE = 10;
/** An edge is followed in this many straight pieces. */
const PIECES = 40;

interface Tick {
  /** Along the edge, from 0 to 1. */
  readonly at: number;
  readonly label: string;
}

function spellDegrees(degrees: number, sides: string): string {
  const size = Number(Math.abs(degrees).toFixed(7));
  return `${size}°${size === 0 || size === 180 ? "" : sides[Number(degrees < 0)]}`;
}

/** Where an edge, given by its degrees at even steps, crosses round ones. Labels that would touch are left out. */
function crossings(degrees: readonly number[], length: number, spell: (degrees: number) => string): Tick[] {
  const known = degrees.filter(Number.isFinite);
  const rounds = ticks(Math.min(...known), Math.max(...known), Math.max(2, length / 110));
  const found = range(PIECES).flatMap((piece) => {
    const [from, to] = [present(degrees[piece]), present(degrees[piece + 1])];
    return rounds
      .filter((round) => from !== to && (round - from) * (round - to) <= 0)
      .map((round) => ({ at: (piece + (round - from) / (to - from)) / PIECES, label: spell(round) }));
  });
  let taken = -8;
  return found
    .sort((a, b) => a.at - b.at)
    .filter(({ at, label }) => {
      const half = widthOf(label, TICK_SIZE) / 2;
      const fits = at * length - half >= taken && at * length + half <= length + 8;
      if (fits) taken = at * length + half + 6;
      return fits;
    });
}

/** Some files store the southern row first. */
export function isUpsideDown({ crs, geotransform }: Grid): boolean {
  return Boolean(crs && geotransform && geotransform[5] > 0);
}

/** Longitudes under the frame and latitudes left of it, where the grid has a place in a known system. */
async function coordinatesOn(grid: Grid, { width, height }: Size): Promise<Content> {
  const own = isPlaced(grid) && (await projectionOf(grid.crs, "").catch(() => undefined));
  if (!own) return undefined;
  const toLonLat = await transformBetween(own, await projectionOf(LON_LAT, ""));
  const placeAt = (across: number, down: number): Point =>
    toLonLat(
      applyAffine(grid.geotransform, [across * grid.width, (isUpsideDown(grid) ? 1 - down : down) * grid.height]),
    );
  const [middle] = placeAt(0.5, 1);
  const steps = range(PIECES + 1).map((step) => step / PIECES);
  const longitudes = steps
    .map((step) => placeAt(step, 1)[0])
    .map((x) => (own.geographic ? x : longitudeNear(x, middle)));
  const below = crossings(longitudes, width, (x) => spellDegrees(longitudeNear(x, 0), "EW")).map(
    ({ at, label }) =>
      markup`<g transform="translate(${(at * width).toFixed(1)} ${height})"><path d="M0 0v3" stroke="${SOFT_INK}"/><text y="13">${label}</text></g>`,
  );
  const latitudes = steps.map((step) => placeAt(0, step)[1]);
  const beside = crossings(latitudes, height, (y) => spellDegrees(y, "NS")).map(
    ({ at, label }) =>
      markup`<g transform="translate(0 ${(at * height).toFixed(1)}) rotate(-90)"><path d="M0 0v-3" stroke="${SOFT_INK}"/><text y="-5">${label}</text></g>`,
  );
  return markup`<g class="coordinates" font-size="${TICK_SIZE}" text-anchor="middle" fill="${SOFT_INK}">${below}${beside}</g>`;
}

/** A grid's frame in true proportions. `draw` fills a frame of the size that it is given. */
export async function mapPanels(grid: Grid, draw: (frame: Size) => Content | Promise<Content>): Promise<Panel[]> {
  const ground = await groundSize(grid);
  const [across, down] = [grid.width * (ground?.[0] ?? 1), grid.height * (ground?.[1] ?? 1)];
  const perPoint = Math.max(across / INNER_WIDTH, down / TALLEST);
  const frame = { width: Math.max(1, Math.round(across / perPoint)), height: Math.max(1, Math.round(down / perPoint)) };
  const x = Math.floor((INNER_WIDTH - frame.width) / 2);
  const coordinates = await coordinatesOn(grid, frame);
  const content = markup`<g transform="translate(${x} 0)">${await draw(frame)}<rect width="${frame.width}" height="${frame.height}" fill="none" stroke="${SOFT_INK}"/>${coordinates}</g>`;
  const t = grid.geotransform;
  const isTurned = t && (t[2] !== 0 || t[4] !== 0 || t[1] < 0);
  const remark = ground
    ? `${isTurned ? "North is not up" : "Scale at the centre"}${grid.crs?.epsg ? `, EPSG:${grid.crs.epsg}` : ""}`
    : "No ground scale is known";
  return [
    { height: frame.height + (coordinates ? 14 : 0), content, window: { x, ...frame } },
    scaleBar(across / frame.width, ground ? "m" : "pixel", remark),
  ];
}
