import { existsSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { imagesFor, safeName } from "../../catalog/assets.ts";
import { findCatalog } from "../../catalog/catalogs.ts";
import { clientFor, download, MOST_MEGABYTES, megabytes, SCENES_AT_ONCE, warnOfFile } from "../../catalog/download.ts";
import {
  dateOfItem,
  estimateBytes,
  type Item,
  imagesOf,
  overlap,
  readResults,
  resultsText,
} from "../../catalog/items.ts";
import { planScene } from "../../catalog/scenes.ts";
import { search } from "../../catalog/search.ts";
import { groupBy, mapInOrder, unique } from "../../core/collections.ts";
import { badArgument, EarthAgentError } from "../../core/errors.ts";
import { writeFileAtomically } from "../../core/files.ts";
import type { Bounds } from "../../core/grid.ts";
import { quote } from "../../core/json.ts";
import { didYouMean, plural } from "../../core/text.ts";
import { type IsoDate, parseDate } from "../../sensors/dates.ts";
import { file, integer, number, optional, output, shaped, text } from "../../toolbox/declare/params.ts";
import { annotated, defineTool } from "../../toolbox/declare/tool.ts";
import { AREA, areaOf } from "./area.ts";

function period(...given: (string | undefined)[]): (IsoDate | undefined)[] {
  const [start, end] = given.map((word) => {
    const date = word === undefined ? undefined : parseDate(word);
    if (word !== undefined && !date)
      throw badArgument(`${quote(word)} is not a date.`, "Write it as 2024-07-27, 2024-07 or 2024.");
    return date;
  });
  if (start && end && start.slice(0, end.length) > end)
    throw badArgument(`${start} is after ${end}.`, "Swap start and end.");
  return [start, end];
}

function sizesByBand(items: readonly Item[], area: Bounds | undefined): Record<string, number> {
  const sizes = items.flatMap((item) =>
    imagesOf(item).map(([key, asset]) => ({ key, bytes: estimateBytes(item, asset, area) })),
  );
  const byKey = [...groupBy(sizes, ({ key }) => key)];
  return Object.fromEntries(
    byKey.map(([key, all]) => [key, megabytes(all.reduce((sum, { bytes }) => sum + bytes, 0))]),
  );
}

export const searchCatalog = defineTool({
  name: "search_catalog",
  summary: "Finds satellite scenes in a STAC catalogue by area, dates and cloud.",
  details:
    "Downloads no pixels. Returns `results`, a file for query's or fetch_scenes' results_path; `scenes` in date order, with the percentages of the scene under `cloud` and of the area that it `covers`; and `megabytes`, a rough size of each band over all of them. earth-search has sentinel-2-c1-l2a and sentinel-2-l2a. planetary-computer has landsat-c2-l2, sentinel-2-l2a, sentinel-1-rtc, hls2-l30, hls2-s30, modis-13Q1-061, modis-11A2-061, esa-worldcover, jrc-gsw, naip, nasadem and cop-dem-glo-30.",
  params: {
    collection: text("The collection's id, such as sentinel-2-l2a."),
    catalog: text("earth-search, planetary-computer, a configured name, or the address of a STAC API.", {
      default: "earth-search",
    }),
    ...AREA,
    start: optional(text("The first date, month or year.")),
    end: optional(text("The last date, month or year.")),
    max_cloud: optional(number("The most cloud in a scene, in percent.", { min: 0, max: 100 })),
    limit: integer("The most scenes to return.", { default: 50, min: 1, max: 2000 }),
    output_path: output("Where to write the results.", { suffix: "search", extension: ".json" }),
  },
  async run(args, context) {
    const [[start, end], area, client] = [
      period(args.start, args.end),
      await areaOf(args, context),
      clientFor(context),
    ];
    const query = { collection: args.collection, area, start, end, maxCloud: args.max_cloud, limit: args.limit };
    const { items, more } = await search(client, findCatalog(client.catalogs, args.catalog), query);
    if (more)
      context.findings.warn(
        `These are only the first ${plural(items.length, "scene")} found. Raise limit, or narrow the search.`,
      );
    await writeFileAtomically(args.output_path, resultsText(items, area));
    const percent = (value: number | undefined): number | undefined => value && Math.round(10 * value) / 10;
    return {
      results: context.wrote(args.output_path),
      megabytes: sizesByBand(items, area),
      scenes: items.map((item) => ({
        id: item.id,
        date: dateOfItem(item),
        cloud: percent(item.properties["eo:cloud_cover"]),
        covers: area && percent(100 * (overlap(item, area)?.ofArea ?? Number.NaN)),
      })),
    };
  },
});

function chosen(items: readonly Item[], ids: readonly string[] | undefined): Item[] {
  const known = unique(items.map(({ id }) => id));
  return unique(ids ?? known).map((id) => {
    const item = items.find((one) => one.id === id);
    if (item) return item;
    throw new EarthAgentError(
      "not_found",
      `The results hold no scene ${quote(id, 120)}.`,
      didYouMean(id, known) || "Give ids from the search.",
    );
  });
}

export const fetchScenes = defineTool({
  name: "fetch_scenes",
  summary: "Downloads only the area's pixels of some bands of the scenes that a search found.",
  details:
    "Returns a folder for each scene, ready for calibrate_scene. It holds a GeoTIFF for each band, on the provider's grid and with its stored values, and the product's quality bands. The area is by default that of the search. Repeating a call that failed fetches only what is still missing.",
  params: {
    results_path: file("The results of search_catalog, or any file of STAC items."),
    bands: shaped("Common names such as red, nir, rededge1, thermal and ndvi, or the catalogue's own.", () =>
      z.array(z.string()).min(1),
    ),
    scenes: optional(shaped("The ids of the scenes; by default all.", () => z.array(z.string()).min(1))),
    ...AREA,
    max_megabytes: number("A larger download is refused before it starts.", { default: MOST_MEGABYTES, min: 0 }),
    output_path: output("A new folder for the scenes.", { suffix: "scenes", extension: "" }),
  },
  async run(args, context) {
    const [results, client] = [readResults(args.results_path), clientFor(context)];
    const area = (await areaOf(args, context)) ?? results.area;
    const warn = warnOfFile(context);
    const planned = await mapInOrder(chosen(results.items, args.scenes), SCENES_AT_ONCE, async (item) => {
      const folder = context.workspace.outputPath(join(args.output_path, safeName(item.id)));
      return {
        item,
        folder,
        cutouts: await planScene(client, item, imagesFor(item, args.bands, folder), { area }, warn),
      };
    });
    const scenes = planned.filter(({ cutouts }) => cutouts.length > 0);
    if (scenes.length === 0)
      throw new EarthAgentError("no_data", "The area lies outside every scene.", "Search for that area first.");
    for (const { item, cutouts } of planned)
      if (cutouts.length === 0) warn("lies outside the area, and was left out.", item.id);
    const taken = scenes.find(
      ({ folder }) => existsSync(folder) || scenes.filter((other) => other.folder === folder).length > 1,
    );
    if (taken) throw badArgument(`${taken.folder} is taken.`, "Name a new folder, or fetch fewer scenes at once.");
    const fix = "Choose fewer scenes or bands or a smaller area, or raise it.";
    const limit = { most: args.max_megabytes, name: "max_megabytes", fix };
    for (const path of await download(scenes, limit, context)) context.wrote(path);
    const labels = scenes.map(({ item, folder }) => ({ file: folder, date: dateOfItem(item) }));
    return annotated(
      labels.map((label) => label.file),
      { labels },
    );
  },
});
