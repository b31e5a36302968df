// Layers that are no single file: a scene in colour, and a query.

import { groupBy, mapInOrder } from "../core/collections.ts";
import { present } from "../core/errors.ts";
import { gridKey, pixelArea } from "../core/grid.ts";
import { plural } from "../core/text.ts";
import type { Collection } from "../data/collection.ts";
import type { SceneBand } from "../data/scenes/bands.ts";
import type { Scene } from "../data/scenes/scene.ts";
import { fieldsOfSlice } from "../query/query.ts";
import { describeQuery } from "../report/query-map.ts";
import type { Layer, MapFile } from "./api.ts";
import { digest } from "./frames.ts";
import { placeOnMap, spanOf, titleOf } from "./layers.ts";
import type { Subjects } from "./subjects.ts";

const COLOUR_BANDS = ["red", "green", "blue", "nir", "swir1", "swir2"];
const COMPOSITES = {
  "Natural colour": ["red", "green", "blue"],
  "False colour": ["nir", "red", "green"],
  "Short-wave infrared": ["swir1", "nir", "red"],
};
/** Each date of a layer is opened to learn its place. */
const MOST_DATES = 400;

const areaOf = ({ raster }: SceneBand): number => pixelArea(raster.grid);

/** The finest copy of each band, the finest band first. None for a scene that comes in pieces. */
function colourBands({ bands }: Scene): SceneBand[] {
  const copies = COLOUR_BANDS.map((name) =>
    bands.filter((band) => band.name === name).sort((a, b) => areaOf(a) - areaOf(b)),
  );
  const isSplit = copies.some(
    ([a, b]) => a && b && areaOf(a) === areaOf(b) && gridKey(a.raster.grid) !== gridKey(b.raster.grid),
  );
  return isSplit ? [] : copies.flatMap((each) => each.slice(0, 1)).sort((a, b) => areaOf(a) - areaOf(b));
}

async function sceneFile(scene: Scene, bands: readonly SceneBand[]): Promise<MapFile> {
  const { raster, index } = present(bands[0]);
  const parts = bands.map((band) => ({ path: band.raster.path, band: band.index }));
  const stamp = digest(bands.map((band) => band.raster.layout.stamp));
  const place = await placeOnMap(raster.grid);
  return {
    id: `scene:${raster.path}:${index}`,
    path: raster.path,
    parts,
    name: scene.name,
    date: scene.date,
    stamp,
    ...place,
  };
}

/** A layer for the scenes of each product that has the bands of a composite. */
export async function colourLayers({ scenes }: Collection): Promise<Layer[]> {
  const all = scenes.map((scene) => ({ scene, bands: colourBands(scene) }));
  const kinds = groupBy(all, ({ bands }) =>
    String(bands.map(({ name, meaning }) => [name, meaning.quantity, meaning.product])),
  );
  const layers = await mapInOrder([...kinds.values()], 1, async (members): Promise<Layer[]> => {
    const { scene, bands: own } = present(members[0]);
    const bands = own.map(({ name = "" }) => name);
    const possible = Object.entries(COMPOSITES).filter(([, names]) => names.every((name) => bands.includes(name)));
    if (possible.length === 0) return [];
    const files = await mapInOrder(members, 1, (member) => sceneFile(member.scene, member.bands));
    files.sort((a, b) => (a.date ?? "").localeCompare(b.date ?? "", "en"));
    const origin = own[0]?.found?.product.label ?? scene.name;
    return [
      {
        ...{ id: present(files[0]).id, title: "Colour image", origin, bands, files },
        facts: [
          [plural(files.length, "scene"), ...spanOf(files)].join(", "),
          possible.map(([name]) => name).join(", "),
        ],
        composites: Object.fromEntries(
          possible.map(([name, names]) => [name, names.map((each) => bands.indexOf(each))]),
        ),
      },
    ];
  });
  return layers.flat();
}

/** A query that still has space, computed as it is looked at. Of too many dates, those around `date` are kept. */
export async function queryLayer(
  subjects: Subjects,
  folder: string,
  query: { expression: string; run?: string },
  date?: string,
): Promise<Layer | undefined> {
  const { value, reader, stamp } = await subjects.plan(folder, query, true);
  const middle = value.slices.findIndex(({ time }) => time?.label === date);
  const kept = [...value.slices.entries()].slice(Math.max(0, middle - MOST_DATES / 2)).slice(0, MOST_DATES);
  const title = describeQuery(query.expression);
  const found = await mapInOrder(kept, 1, async ([at, slice]) => {
    // A damaged date leaves the others.
    const [field] = await fieldsOfSlice(value, slice, reader).catch((error: unknown) =>
      kept.length > 1 ? [] : Promise.reject(error),
    );
    if (!field) return [];
    const place = await placeOnMap(field.grid);
    const source = { path: folder, query: { ...query, slice: at } };
    return { field, file: { id: `${stamp}:${at}`, ...source, name: title, date: slice.time?.date, stamp, ...place } };
  });
  const [first, files] = [found.flat()[0], found.flat().map(({ file }) => file)];
  return (
    first && {
      id: `query:${digest([folder, query.expression])}`,
      title: (/^\w+$/.test(title) && titleOf(first.field.meaning)) || title,
      origin: query.expression,
      facts: spanOf(files),
      bands: [],
      files,
      about: files.find((file) => file.query.slice === middle)?.id,
    }
  );
}
