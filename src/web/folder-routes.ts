import { rmSync } from "node:fs";
import { join } from "node:path";
import { type Context, Hono } from "hono";
import * as z from "zod";
import { mapInOrder, unique } from "../core/collections.ts";
import { present } from "../core/errors.ts";
import { exists } from "../core/inputs.ts";
import { Collection } from "../data/collection.ts";
import { inventoryOf } from "../data/inventory.ts";
import type { Contents, FileFacts, FolderContents } from "./api.ts";
import { outlineOf } from "./area.ts";
import { Desk } from "./desk.ts";
import { examplesOn } from "./examples.ts";
import { bandNames, imageLayers, toLayers } from "./layers.ts";
import { type Library, UPLOADS } from "./library.ts";
import { isVectorFile, readWithin } from "./overlays.ts";
import { bodyOf, path, pathIn, ring, scope } from "./requests.ts";
import { resultsOf } from "./results.ts";
import { vectorOverlay } from "./run-contents.ts";
import { colourLayers, queryLayer } from "./scene-layers.ts";
import type { Subjects } from "./subjects.ts";
import { receive, requirePlain, type Upload } from "./transfers.ts";

/** Earlier ones can still be named. */
const MOST_RESULTS = 200;

const examples = z.object({ folder: path, shapes: z.array(z.object({ name: z.string(), ring })).min(1) });

async function contentsOf(desk: Desk): Promise<FolderContents> {
  desk.library.forget();
  const workspace = desk.workspace();
  const collection = await Collection.open(workspace);
  const { groups, unreadable, others } = inventoryOf(collection);
  const layers = await mapInOrder(groups, 1, ({ pattern, files }) => toLayers("data", pattern, files));
  const pathOf = (name: string): string =>
    present(desk.data.map((folder) => join(folder, name)).find((each) => exists(each)));
  return {
    layers: [...(await colourLayers(collection)), ...layers.flat()],
    overlays: others.filter(isVectorFile).map((name) => vectorOverlay(pathOf(name), name)),
    unreadable,
    others: others.filter((name) => !isVectorFile(name)),
    variables: collection.variables().map(({ name, derived }) => ({ name, derived })),
    added: workspace.filesUnder(desk.added),
  };
}

async function factsOf(library: Library, given: string): Promise<FileFacts> {
  if (isVectorFile(given)) {
    const { features } = await readWithin(library.workspace, library.existing(given));
    return { fields: unique(features.flatMap(({ properties }) => Object.keys(properties))) };
  }
  const file = await library.open(given);
  return { bands: bandNames(file.raster) };
}

/** A folder's data, what is added to it, and what the page keeps of its work on it. */
export function folderRoutes(subjects: Subjects, megabytes: number): Hono {
  const { library } = subjects;
  const deskOf = (c: Context): Desk => new Desk(library, pathIn(c, "folder"));
  const examplesOf = (desk: Desk): Promise<string[]> => examplesOn(subjects.reader(desk.workspace()));
  const uploadOf = ({ req }: Context): Upload => ({
    name: req.query("name") ?? "",
    request: req.raw,
    replaces: req.query("replace") === "1",
    megabytes,
  });

  return new Hono()
    .get("/contents", async (c) => {
      const contents = await contentsOf(deskOf(c));
      // The page asks for them later, so that they do not hold up its first view.
      return Response.json(c.req.query("examples") ? contents : { ...contents, examples: await examplesOf(deskOf(c)) });
    })
    .get("/examples", async (c) => Response.json(await examplesOf(deskOf(c))))
    .get("/variable", async (c) => {
      const layer = await queryLayer(subjects, deskOf(c).folder, { expression: pathIn(c, "name") });
      return Response.json({ layers: layer ? [layer] : [], overlays: [] } satisfies Contents);
    })
    .get("/image", async (c) => {
      const file = await library.open(pathIn(c, "path"));
      return Response.json({ layers: await imageLayers(file), overlays: [] } satisfies Contents);
    })
    .get("/file", async (c) => Response.json(await factsOf(library, pathIn(c, "path"))))
    .get("/results", (c) => Response.json(resultsOf(deskOf(c), (_, age) => age <= MOST_RESULTS).reverse()))
    .get("/view", (c) => Response.json(deskOf(c).view))
    .put("/view", async (c) => {
      deskOf(c).view = await bodyOf(c, z.record(z.string(), z.json()));
      return c.json({});
    })
    .post("/outline", async (c) => {
      const { folder, area } = await bodyOf(c, scope.required());
      return Response.json(await outlineOf(new Desk(library, folder), area));
    })
    .post("/examples", async (c) => {
      const { folder, shapes } = await bodyOf(c, examples);
      const features = shapes.map(({ name, ring }) => ({ polygons: [[ring]], paths: [], properties: { class: name } }));
      return c.json({ name: await new Desk(library, folder).draw("examples", features) });
    })
    .put("/uploads/:batch", async (c) => {
      const batch = c.req.param("batch");
      const folder = join(library.out, UPLOADS, requirePlain(batch, [batch]));
      await receive(library, folder, uploadOf(c));
      return c.json({ folder });
    })
    .put("/added", async (c) => {
      const { added, folder } = deskOf(c);
      await receive(library, added, uploadOf(c), folder);
      return c.json({ folder });
    })
    .delete("/added", (c) => {
      rmSync(library.workspace.outputPath(join(deskOf(c).added, requirePlain(pathIn(c, "name")))), { force: true });
      return c.json({});
    });
}
