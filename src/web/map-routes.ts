import { type Context, Hono } from "hono";
import sharp from "sharp";
import * as z from "zod";
import { groupBy, mapInOrder, unique } from "../core/collections.ts";
import { toLonLat } from "../core/crs.ts";
import { present } from "../core/errors.ts";
import { applyAffine, type Point } from "../core/grid.ts";
import { tryParseJson } from "../core/json.ts";
import type { InventoryFile } from "../data/inventory.ts";
import type { Engine } from "../engine/engine.ts";
import { Pyramids } from "../render/pyramid.ts";
import { paint } from "../render/style.ts";
import { chooseStyle, defaultBands, TILE_CLASS_COLOURS } from "../render/tile-style.ts";
import { meaningOf } from "../sensors/meaning.ts";
import { formatCsv } from "../vector/table.ts";
import type { Probe, Reading, Source, Styled } from "./api.ts";
import { placementOf, toPixel } from "./frames.ts";
import { bandDates } from "./layers.ts";
import type { Library } from "./library.ts";
import { vectorOnMap } from "./overlays.ts";
import { bodyOf, checked, path } from "./requests.ts";

/** A series' colours are chosen from as many of its dates as fit in these. */
const STYLED = { pixels: 16e6, files: 24 };
const READ_AT_ONCE = 4;

const index = z.coerce.number().int().min(0).max(1e6);
const bands = z.union([z.array(index).length(1), z.array(index).length(3)]);
const source = z.object({ path, band: index.optional() });
const files = z.array(source);
const style = z
  .object({
    bands,
    ranges: z.array(z.tuple([z.number(), z.number()])),
    ramp: z.string().optional(),
    fill: z.number().optional(),
    classes: z.array(z.number()).max(TILE_CLASS_COLOURS.length).optional(),
  })
  .refine((given) => given.ranges.length === given.bands.length, "give one range for each band");
const tileRequest = z.object({ file: path, level: index.max(24), x: index, y: index, style });
const styleRequest = z.object({ files, shown: source, bands: bands.optional() });
const probeRequest = z.object({ files, bands, frame: z.string(), point: z.tuple([z.number(), z.number()]) });

/** Does `work` once for each file, on all the bands that its sources need: they may share one large block. */
async function byFile<T>(
  sources: readonly Source[],
  shown: readonly number[],
  work: (path: string, bands: readonly number[]) => Promise<readonly T[]>,
): Promise<T[][]> {
  const bandsOf = ({ band }: Source): readonly number[] => (band === undefined ? shown : [band]);
  const results = await mapInOrder([...groupBy(sources, (each) => each.path)], READ_AT_ONCE, async ([file, some]) => {
    const wanted = unique(some.flatMap(bandsOf));
    const found = await work(file, wanted);
    return some.map(
      (each) => [each, bandsOf(each).flatMap((band) => found.slice(wanted.indexOf(band)).slice(0, 1))] as const,
    );
  });
  const bySource = new Map(results.flat());
  return sources.map((each) => present(bySource.get(each)));
}

export function mapRoutes(library: Library, engine: Engine): Hono {
  const pyramids = new Pyramids(engine);

  async function probe(c: Context): Promise<Probe> {
    const request = await bodyOf(c, probeRequest);
    const located = new Map<string, InventoryFile & { pixel?: Point; dates?: string[] }>();
    let lonLat: Point | undefined;
    const values = await byFile(request.files, request.bands, async (given, wanted) => {
      const file = await library.open(given);
      const { grid } = file.raster;
      const placement = await placementOf(grid);
      const place = toPixel(placement, request.point);
      const pixel: Point = [Math.floor(place[0]), Math.floor(place[1])];
      const isInside =
        placement.frame.id === request.frame &&
        Math.min(...pixel) >= 0 &&
        pixel[0] < grid.width &&
        pixel[1] < grid.height;
      located.set(given, { ...file, pixel: isInside ? pixel : undefined, dates: bandDates(file.raster) });
      if (!isInside) return [];
      if (grid.crs && grid.geotransform) lonLat ??= await toLonLat(grid.crs, applyAffine(grid.geotransform, place));
      return pyramids.pixel(file.raster, wanted, pixel);
    });
    const readings = request.files.map(({ path: given, band }, position): Reading => {
      const { name, raster, date, dates, pixel } = present(located.get(given));
      const { unit, scaledBy } = meaningOf(raster, band ?? present(request.bands[0]));
      const own = present(values[position]).map((value) => (Number.isNaN(value) ? null : value));
      return {
        name,
        date: band === undefined ? date : dates?.[band],
        unit,
        raw: scaledBy === "unknown",
        pixel,
        values: own,
      };
    });
    return { readings, lonLat };
  }

  return new Hono()
    .post("/style", async (c) => {
      const request = await bodyOf(c, styleRequest);
      const { raster } = await library.open(request.shown.path);
      const chosen = request.shown.band === undefined ? (request.bands ?? defaultBands(raster)) : [request.shown.band];
      const room = Math.min(STYLED.files, Math.floor(STYLED.pixels / (raster.grid.width * raster.grid.height)));
      const stride = Math.ceil(request.files.length / room);
      const sampled = [request.shown, ...request.files.filter((_, position) => room > 1 && position % stride === 0)];
      const images = await byFile(
        sampled,
        chosen,
        async (file, wanted) => (await pyramids.reduced((await library.open(file)).raster, wanted)).planes,
      );
      const { unit } = meaningOf(raster, present(chosen[0]));
      return Response.json({ style: chooseStyle(raster, chosen, images), unit } satisfies Styled);
    })
    .get("/tiles/:level/:x/:y", async (c) => {
      const given = { ...c.req.param(), file: c.req.query("file"), style: tryParseJson(c.req.query("style") ?? "") };
      const request = checked(tileRequest, given);
      const { raster } = await library.open(request.file);
      const tile = await pyramids.tile(raster, request.style.bands, request.level, [request.x, request.y]);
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
      const { raster } = await library.open(checked(path, c.req.query("on")));
      return Response.json(
        await vectorOnMap(library.existing(checked(path, c.req.query("path"))), raster, library.workspace),
      );
    });
}
