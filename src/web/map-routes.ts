import { type Context, Hono } from "hono";
import sharp from "sharp";
import * as z from "zod";
import { mapInOrder } from "../core/collections.ts";
import { toLonLat } from "../core/crs.ts";
import { present } from "../core/errors.ts";
import { applyAffine, type Point } from "../core/grid.ts";
import { tryParseJson } from "../core/json.ts";
import type { Engine } from "../engine/engine.ts";
import { Pyramids } from "../render/pyramid.ts";
import { CLASS_COLOURS, chooseStyle, defaultBands, paint } from "../render/tile-style.ts";
import { meaningOf } from "../sensors/meaning.ts";
import type { InventoryFile } from "../toolbox/inventory.ts";
import { formatCsv } from "../vector/table.ts";
import type { Probe, Reading, Styled } from "./api.ts";
import { placementOf, toPixel } from "./frames.ts";
import type { Library } from "./library.ts";
import { vectorOnMap } from "./overlays.ts";
import { bodyOf, checked, path } from "./requests.ts";

/** A series' colours are chosen from as many of its dates as fit in these. */
const STYLED = { pixels: 16e6, files: 24 };
const PROBED_AT_ONCE = 4;

type Located = Reading & Pick<Probe, "lonLat">;

const index = z.coerce.number().int().min(0).max(1e6);
const bands = z.union([z.array(index).length(1), z.array(index).length(3)]);
const files = z.array(path).min(1);
const style = z
  .object({
    bands,
    ranges: z.array(z.tuple([z.number(), z.number()])),
    ramp: z.string().optional(),
    classes: z.array(z.number()).max(CLASS_COLOURS.length).optional(),
  })
  .refine((given) => given.ranges.length === given.bands.length, "give one range for each band");
const tileRequest = z.object({ file: path, level: index.max(24), x: index, y: index, style });
const styleRequest = z.object({ files, shown: path, bands: bands.optional() });
const probeRequest = z.object({ files, bands, frame: z.string(), point: z.tuple([z.number(), z.number()]) });

export function mapRoutes(library: Library, engine: Engine): Hono {
  const pyramids = new Pyramids(engine);

  async function read({ name, raster, date }: InventoryFile, request: z.infer<typeof probeRequest>): Promise<Located> {
    const { grid } = raster;
    const { unit, scaledBy } = meaningOf(raster, present(request.bands[0]));
    const about = { name, date, unit, raw: scaledBy === "unknown" };
    const placement = await placementOf(grid);
    const place = toPixel(placement, request.point);
    const pixel: Point = [Math.floor(place[0]), Math.floor(place[1])];
    const inside = Math.min(...pixel) >= 0 && pixel[0] < grid.width && pixel[1] < grid.height;
    if (!inside || placement.frame.id !== request.frame) return { ...about, values: [] };
    const values = (await pyramids.pixel(raster, request.bands, pixel)).map((value) =>
      Number.isNaN(value) ? null : value,
    );
    const lonLat =
      grid.crs && grid.geotransform ? await toLonLat(grid.crs, applyAffine(grid.geotransform, place)) : undefined;
    return { ...about, pixel, values, lonLat };
  }

  async function readAll(c: Context): Promise<Located[]> {
    const request = await bodyOf(c, probeRequest);
    return mapInOrder(request.files, PROBED_AT_ONCE, async (file) => read(await library.open(file), request));
  }

  return new Hono()
    .post("/style", async (c) => {
      const request = await bodyOf(c, styleRequest);
      const { raster } = await library.open(request.shown);
      const chosen = request.bands ?? defaultBands(raster);
      const room = Math.min(STYLED.files, Math.floor(STYLED.pixels / (raster.grid.width * raster.grid.height)));
      const stride = Math.ceil(request.files.length / room);
      const sampled = [request.shown, ...request.files.filter((_, position) => room > 1 && position % stride === 0)];
      const rasters = await mapInOrder(sampled, 1, async (file) => (await library.open(file)).raster);
      const alike = rasters.filter((other) => other.bands.length === raster.bands.length);
      const images = await mapInOrder(alike, 1, (each) => pyramids.reduced(each, chosen));
      const { unit } = meaningOf(raster, present(chosen[0]));
      return Response.json({ style: chooseStyle(raster, chosen, images), unit } satisfies Styled);
    })
    .get("/tiles/:level/:x/:y", async (c) => {
      const given = { ...c.req.param(), file: c.req.query("file"), style: tryParseJson(c.req.query("style") ?? "") };
      const request = checked(tileRequest, given);
      const { raster } = await library.open(request.file);
      const tile = await pyramids.tile(raster, request.style.bands, request.level, [request.x, request.y]);
      const raw = { width: tile.width, height: tile.height, channels: 4 as const };
      const png = await sharp(paint(tile, request.style), { raw }).png({ compressionLevel: 1 }).toBuffer();
      // The page puts the file's stamp in the address.
      return c.body(new Uint8Array(png), 200, { "content-type": "image/png", "cache-control": "private, max-age=600" });
    })
    .post("/probe", async (c) => {
      const readings = await readAll(c);
      return Response.json({ readings, lonLat: readings.find(({ lonLat }) => lonLat)?.lonLat } satisfies Probe);
    })
    .post("/series", async (c) => {
      const rows = (await readAll(c)).flatMap(({ name, date = null, pixel, values: [value = null], unit = null }) =>
        pixel ? [{ file: name, date, column: pixel[0], row: pixel[1], value, unit }] : [],
      );
      return c.json({ csv: formatCsv(rows) });
    })
    .get("/shapes", async (c) => {
      const { raster } = await library.open(checked(path, c.req.query("on")));
      return Response.json(
        await vectorOnMap(library.existing(checked(path, c.req.query("path"))), raster, library.workspace),
      );
    });
}
