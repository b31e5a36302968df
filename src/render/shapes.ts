// Shapes within a map's frame.

import { groupBy } from "../core/collections.ts";
import type { Point, Size } from "../core/grid.ts";
import { type Content, type Markup, markup } from "../core/markup.ts";
import { mapRings } from "../vector/geometry.ts";
import type { Ring, Shape } from "../vector/types.ts";
import { INK } from "./figure.ts";

/** Beyond this many characters, shapes are drawn as a picture, whose size does not grow with their number. */
const LONGEST_DRAWING = 500_000;
const PICTURE_SCALE = 2;

function traced(ring: Ring): string {
  const points = ring.map(([x, y]) => `${x.toFixed(1)} ${y.toFixed(1)}`);
  return `M${points.filter((point, at) => point !== points[at - 1]).join("L")}`;
}

/** An SVG path for each polygon. */
export function polygonPaths({ polygons }: Shape): string[] {
  return polygons.map((rings) => rings.map((ring) => `${traced(ring)}z`).join(""));
}

export function pictureOf(png: Buffer, { width, height }: Size): Markup {
  return markup`<image width="${width}" height="${height}" preserveAspectRatio="none" href="data:image/png;base64,${png.toString("base64")}"/>`;
}

/** A drawing cut to its frame. */
export async function framed(drawing: Markup, frame: Size): Promise<Markup> {
  const svg = markup`<svg xmlns="http://www.w3.org/2000/svg" width="${frame.width}" height="${frame.height}" stroke-linejoin="round" fill-rule="evenodd">${drawing}</svg>`;
  if (svg.source.length <= LONGEST_DRAWING) return svg;
  const { default: sharp } = await import("sharp");
  const picture = sharp(Buffer.from(svg.source), { density: 72 * PICTURE_SCALE, unlimited: true });
  return pictureOf(await picture.png({ palette: true, dither: 0, effort: 1 }).toBuffer(), frame);
}

/** A polygon's rings without the edges that it shares with the other polygons of its shape. */
export function outerEdges({ polygons }: Shape): Ring[] {
  const rings = polygons.flat().map((ring) => [...ring, ...ring.slice(0, 1)]);
  if (polygons.length === 1) return rings;
  const edges = rings.flatMap((ring) => ring.slice(1).map((to, at) => [ring[at] as Point, to]));
  const alike = groupBy(edges, (edge) => String(edge.map(String).sort()));
  return [...alike.values()].filter(({ length }) => length === 1).flat();
}

/** Dark lines in a pale casing, which show on any colour. The shapes are in the pixels of a grid of `size`. */
export async function boundariesOver(shapes: readonly Shape[], size: Size, frame: Size): Promise<Content> {
  if (shapes.length === 0) return undefined;
  const scaled = (ring: Ring): Ring =>
    ring.map(([x, y]) => [(x * frame.width) / size.width, (y * frame.height) / size.height]);
  const lines = shapes.map((shape) => {
    const { paths } = mapRings({ polygons: [], paths: [...outerEdges(shape), ...shape.paths] }, scaled);
    return paths.map((path) => (path.length > 1 ? traced(path) : `${traced(path)}m-2 0a2 2 0 104 0a2 2 0 10-4 0`));
  });
  const width = shapes.length > 100 ? 0.4 : 0.9;
  const drawing = markup`<g fill="none" stroke-linecap="round"><use href="#boundaries" stroke="#fff" stroke-width="${2.2 * width}"/><g stroke="${INK}" stroke-width="${width}"><use href="#boundaries"/></g></g><defs><g id="boundaries">${lines.map((parts) => markup`<path d="${parts.join("")}"/>`)}</g></defs>`;
  return framed(drawing, frame);
}
