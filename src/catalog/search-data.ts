import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { mapInOrder } from "../core/collections.ts";
import { EarthAgentError, present } from "../core/errors.ts";
import type { Bounds } from "../core/grid.ts";
import { redact } from "../core/secrets.ts";
import { Collection } from "../data/collection.ts";
import { openWithin } from "../data/scenes/scene-index.ts";
import type { Raster } from "../raster/types.ts";
import type { Image } from "./assets.ts";
import { measuredImages, metadataOfItem, safeName, statedHeader } from "./assets.ts";
import type { Caller } from "./download.ts";
import { clientFor, download, MOST_MEGABYTES, SCENES_AT_ONCE, warnOfFile } from "./download.ts";
import type { Item } from "./items.ts";
import { readResults } from "./items.ts";
import { planScene } from "./scenes.ts";

/** Under the output folder. */
const FETCHED = "fetched";

const LIMIT = {
  most: MOST_MEGABYTES,
  name: "the most that a query downloads, in MB,",
  fix: "Narrow it with .within(…) or .during(…), or use fetch_scenes and raise max_megabytes.",
};

interface Listed {
  readonly item: Item;
  readonly folder: string;
  readonly images: ReadonlyMap<Raster, Image>;
}

function collectionOf(scenes: readonly { item: Item; folder: string; rasters: readonly Raster[] }[]): Collection {
  const names = scenes.flatMap(({ folder, rasters }) =>
    rasters.map((raster) => [raster, `${basename(folder)}/${basename(raster.path)}`] as const),
  );
  const metadata = new Map(scenes.map(({ item, folder }) => [folder, metadataOfItem(item, folder)]));
  return Collection.among(new Map(names), (path) => present(metadata.get(dirname(path))));
}

/** The scenes that a search found, as a collection: first as the catalogue states them, then with the pixels that are needed. */
export class SearchData {
  /** That of the search. */
  readonly area?: Bounds;
  private readonly listed: readonly Listed[];

  constructor(
    path: string,
    private readonly caller: Caller,
  ) {
    const { items, area } = readResults(path);
    this.area = area;
    this.listed = [...new Map(items.map((item) => [item.id, item])).values()].map((item) => {
      const folder = join(caller.workspace.out, FETCHED, safeName(item.id));
      return {
        item,
        folder,
        images: new Map(measuredImages(item).map((image) => [statedHeader(item, image, folder), image])),
      };
    });
  }

  stated(): Collection {
    return collectionOf(this.listed.map((scene) => ({ ...scene, rasters: [...scene.images.keys()] })));
  }

  /** Scenes of which nothing is needed stay as they are stated, so that the times are the same. Those beside the area go. */
  async fetched(needed: readonly Raster[], area: Bounds | undefined, margin: number): Promise<Collection> {
    const { workspace } = this.caller;
    const wanted = this.listed
      .map(({ item, images }) => ({ item, images: needed.flatMap((raster) => images.get(raster) ?? []) }))
      .filter(({ images }) => images.length > 0)
      .map(({ item, images }) => {
        const request = redact(JSON.stringify([item, images.map(({ key }) => key).sort(), area, margin]));
        const key = createHash("sha256").update(request).digest("hex").slice(0, 12);
        return { item, images, isShared: true, folder: workspace.outputPath(join(FETCHED, key, safeName(item.id))) };
      });
    const client = clientFor(this.caller);
    const planned = await mapInOrder(
      wanted.filter(({ folder }) => !existsSync(folder)),
      SCENES_AT_ONCE,
      async (scene) => ({
        ...scene,
        cutouts: await planScene(client, scene.item, scene.images, { area, margin }, warnOfFile(this.caller)),
      }),
    );
    const reached = planned.filter(({ cutouts }) => cutouts.length > 0);
    if (reached.length > 0) await download(reached, LIMIT, this.caller);
    const there = wanted.filter(({ folder }) => existsSync(folder));
    if (there.length === 0 && wanted.length > 0)
      throw new EarthAgentError("no_data", "The area lies outside every scene.", "Search for that area first.");
    const opened = await mapInOrder(there, 1, async (scene) => ({
      ...scene,
      rasters: await mapInOrder(scene.images, 1, ({ name }) => openWithin(workspace, join(scene.folder, name))),
    }));
    const others = this.listed.filter(({ item }) => !wanted.some((scene) => scene.item === item));
    return collectionOf([...opened, ...others.map((scene) => ({ ...scene, rasters: [...scene.images.keys()] }))]);
  }
}
