import { type Context, Hono } from "hono";
import sharp from "sharp";
import * as z from "zod";
import { groupBy, mapInOrder, range, unique } from "../core/collections.ts";
import { LON_LAT, toLonLat } from "../core/crs.ts";
import { present } from "../core/errors.ts";
import { applyAffine, type Point, pixelCount } from "../core/grid.ts";
import { tryParseJson } from "../core/json.ts";
import { isPlaced, longitudeNear, projectionOf, transformBetween } from "../core/projection.ts";
import type { Image } from "../render/pyramid.ts";
import { isMask, paint } from "../render/style.ts";
import { chooseStyle, defaultBands } from "../render/tile-style.ts";
import { formatCsv } from "../vector/table.ts";
import type { Probe, Reading, Source, Styled } from "./api.ts";
import { placementOf, toPixel } from "./frames.ts";
import { readWithin, vectorOnMap } from "./overlays.ts";
import { bands, bandsOf, bodyOf, checked, index, pathIn, point, source, sourceIn, style } from "./requests.ts";
import type { Subject, Subjects } from "./subjects.ts";

/** A series' colours are chosen from as many of its dates as fit in these, and clear ground from so many cells. */
const STYLED = { pixels: 16e6, files: 24, cells: 200_000 };
const READ_AT_ONCE = 4;
/** With less clear ground than this, a scene is stretched on all its pixels. */
const LEAST_CLEAR = 0.01;

const files = z.array(source);
const tileRequest = z.object({ level: index.max(24), x: index, y: index, style });
const styleRequest = z.object({ files, shown: source, bands: bands.optional() });
const probeRequest = z.object({ files, bands, frame: z.string(), point, lonLat: point.optional() });

/** Where a place of one frame lies in a subject's pixels, with their fractions. */
async function placeIn(
  { grid, path: owner }: Subject,
  request: z.infer<typeof probeRequest>,
): Promise<Point | undefined> {
  const placement = await placementOf(grid);
  const [west, , east] = placement.extent;
  const near = ([x, y]: Point): Point => [
    placement.frame.units === "degrees" ? longitudeNear(x, (west + east) / 2) : x,
    y,
  ];
  if (placement.frame.id === request.frame) return toPixel(placement, near(request.point));
  if (!request.lonLat || !isPlaced(grid) || !placement.frame.definition) return undefined;
  const own = await projectionOf(grid.crs, owner);
  const convert = await transformBetween(await projectionOf(LON_LAT, owner), own);
  return toPixel(placement, near(convert(request.lonLat)));
}

export function mapRoutes(subjects: Subjects): Hono {
  const { library, pyramids } = subjects;

  /** Does `work` once for each file, on all the bands that its sources need: they may share one large block. */
  async function byFile<T>(
    sources: readonly Source[],
    shown: readonly number[],
    work: (subject: Subject, source: Source) => Promise<readonly T[]>,
  ): Promise<T[][]> {
    const groups = [...groupBy(sources, (each) => JSON.stringify({ ...each, band: undefined })).values()];
    const results = await mapInOrder(groups, READ_AT_ONCE, async (some) => {
      const [first, wanted] = [present(some[0]), unique(some.flatMap((each) => bandsOf(each, shown)))];
      const found = await work(await subjects.open(first, wanted), first);
      return some.map(
        (each) => [each, bandsOf(each, shown).map((band) => present(found[wanted.indexOf(band)]))] as const,
      );
    });
    const bySource = new Map(results.flat());
    return sources.map((each) => present(bySource.get(each)));
  }

  async function clearPlanes(subject: Subject, own: Source): Promise<Image["planes"]> {
    const sky = await subjects.clearSky(own);
    const [{ planes }, clear] = await Promise.all([pyramids.reduced(subject), sky && pyramids.reduced(sky)]);
    const [flags] = clear?.planes ?? [];
    if (!flags) return planes;
    // An odd stride does not keep to the same columns.
    const stride = Math.floor(flags.length / STYLED.cells) | 1;
    const sampled = range(Math.floor(flags.length / stride));
    const cells = sampled.map((at) => at * stride).filter((cell) => flags[cell] === 0);
    if (cells.length < LEAST_CLEAR * sampled.length) return planes;
    return planes.map((plane) => Float32Array.from(cells, (cell) => plane[cell] as number));
  }

  async function probe(c: Context): Promise<Probe> {
    const request = await bodyOf(c, probeRequest);
    let lonLat: Point | undefined;
    const byBand = await byFile(request.files, request.bands, async (subject): Promise<Reading[]> => {
      const { grid, fields, name, dates } = subject;
      const place = await placeIn(subject, request);
      const isInside = place && Math.min(...place) >= 0 && place[0] < grid.width && place[1] < grid.height;
      const pixel = isInside ? ([Math.floor(place[0]), Math.floor(place[1])] as const) : undefined;
      if (isInside && isPlaced(grid)) lonLat ??= await toLonLat(grid.crs, applyAffine(grid.geotransform, place));
      const values = pixel ? await pyramids.pixel(fields, pixel) : [];
      return fields.map(({ meaning: { unit, scaledBy } }, at) => ({
        ...{ name, date: dates[at], unit, raw: scaledBy === "unknown", pixel },
        values: values.slice(at, at + 1).map((value) => (Number.isNaN(value) ? null : value)),
      }));
    });
    const readings = byBand.map((each) => ({ ...present(each[0]), values: each.flatMap(({ values }) => values) }));
    return { readings, lonLat };
  }

  return new Hono()
    .post("/style", async (c) => {
      const { shown, files: others, bands: given } = await bodyOf(c, styleRequest);
      const { raster, grid } = await subjects.open(shown);
      const chosen = bandsOf(shown, given ?? (raster ? defaultBands(raster) : [0]));
      const room = Math.min(STYLED.files, Math.floor(STYLED.pixels / pixelCount(grid)));
      const stride = Math.ceil(others.length / room);
      const sampled = [shown, ...others.filter((_, position) => room > 1 && position % stride === 0)];
      const { meaning } = present((await subjects.open(shown, chosen)).fields[0]);
      const fitting = chooseStyle(meaning, await byFile(sampled, chosen, clearPlanes), raster);
      const isMasked = fitting.classes && isMask(fitting.classes, meaning);
      const names = fitting.classes?.map(
        (value) => meaning.classes?.[value] ?? (isMasked ? (value ? "Yes" : "No") : String(value)),
      );
      return Response.json({ style: { ...fitting, bands: chosen }, unit: meaning.unit, names } satisfies Styled);
    })
    .get("/tiles/:level/:x/:y", async (c) => {
      const request = checked(tileRequest, { ...c.req.param(), style: tryParseJson(c.req.query("style") ?? "") });
      const subject = await subjects.open(sourceIn(c, "file"), request.style.bands);
      const tile = await pyramids.tile(subject, request.level, [request.x, request.y]);
      const raw = { width: tile.width, height: tile.height, channels: 4 as const };
      const png = await sharp(paint(tile.planes, request.style), { raw }).png({ compressionLevel: 1 }).toBuffer();
      // The page puts the file's stamp in the address.
      return c.body(new Uint8Array(png), 200, { "content-type": "image/png", "cache-control": "private, max-age=600" });
    })
    .post("/probe", async (c) => Response.json(await probe(c)))
    .post("/series", async (c) => {
      const rows = (await probe(c)).readings.flatMap(
        ({ name, date = null, pixel, values: [value = null], unit = null }) =>
          pixel ? [{ file: name, date, column: pixel[0], row: pixel[1], value, unit }] : [],
      );
      return c.json({ csv: await formatCsv(rows) });
    })
    .get("/shapes", async (c) => {
      const layer = await readWithin(library.workspace, library.existing(pathIn(c, "path")));
      return Response.json(await vectorOnMap(layer, await subjects.open(sourceIn(c, "on"))));
    });
}
