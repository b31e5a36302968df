import { basename, dirname, join } from "node:path";
import { entryOf, groupBy, mapInOrder, unique } from "../../core/collections.ts";
import { badArgument, EarthAgentError, present } from "../../core/errors.ts";
import { holdsFiles } from "../../core/inputs.ts";
import { listSome } from "../../core/text.ts";
import { splitVariable, withVariable } from "../../core/variables.ts";
import type { Workspace } from "../../core/workspace.ts";
import { hasRasterExtension, openRaster } from "../../raster/open.ts";
import type { Raster } from "../../raster/types.ts";
import { SeveralVariables } from "../../raster/variables.ts";
import { dateInName } from "../../sensors/dates.ts";
import type { SceneMetadata } from "../../sensors/metadata.ts";
import { metadataBeside, readSceneMetadata } from "../../sensors/metadata.ts";
import { recognise } from "../../sensors/recognise.ts";
import { withZeroAsFlag } from "./bands.ts";
import { withDates } from "./dating.ts";
import { groupScenes, isAbout, sceneFolder } from "./grouping.ts";
import type { Scene } from "./scene.ts";

/** product.SAFE/GRANULE/tile/IMG_DATA/R10m */
const SAFE_DEPTH = 5;
export const OPEN_AT_ONCE = 8;

/** The names of files whose siblings matter: quality bands, and bands that only their scene can calibrate. */
const NEEDS_SCENE = /QA|QC|qual|SCL|state|reliab|Rely|Fmask|cloud|cf.cvg|S[RT].?B\d|MTL|B\d|(M[OYC]D|VNP|VJ\d)\d\d/i;

/** A file's name may be in bounds while a link among its sidecars is not. */
export async function openWithin(workspace: Workspace, path: string): Promise<Raster> {
  const raster = await openRaster(path, (sidecar) => workspace.readable(sidecar), !workspace.confined);
  return withDates(withZeroAsFlag(raster), workspace);
}

/** A raster, or why it cannot be read. */
export type Opened = { readonly path: string } & ({ readonly raster: Raster } | { readonly error: unknown });

/** Finds the scenes that files belong to. It lasts for one call, so that each header is read once and none is stale. */
export class SceneIndex {
  private readonly headers = new Map<string, Promise<Opened[]>>();
  private readonly metadata = new Map<string, SceneMetadata[]>();
  private readonly siblings = new Map<string, Map<string | undefined, string[]>>();
  private readonly days = new Map<string[], Promise<Scene[]>>();

  constructor(private readonly workspace: Workspace) {}

  /** A file of several variables gives one for each. */
  open(path: string): Promise<Opened[]> {
    return entryOf(this.headers, path, () =>
      openWithin(this.workspace, path).then(
        (raster) => [{ path, raster }],
        async (error: unknown) =>
          error instanceof SeveralVariables && !error.costly
            ? (await mapInOrder(error.variables, 1, (part) => this.open(withVariable(path, part)))).flat()
            : [{ path, error }],
      ),
    );
  }

  async openAll(paths: readonly string[]): Promise<Opened[]> {
    return (await mapInOrder(paths, OPEN_AT_ONCE, (path) => this.open(path))).flat();
  }

  readonly metadataFor = (path: string): SceneMetadata[] =>
    entryOf(this.metadata, dirname(path), () => {
      const folder = sceneFolder(path);
      const above =
        folder !== dirname(path) && this.workspace.mayRead(folder) ? metadataBeside(join(folder, basename(path))) : [];
      return [...metadataBeside(splitVariable(path).file), ...above];
    });

  async scenesAmong(paths: readonly string[]): Promise<Scene[]> {
    const opened = await this.openAll(paths);
    return groupScenes(
      opened.flatMap((each) => ("raster" in each ? each.raster : [])),
      this.metadataFor,
    );
  }

  /** The scenes that have a band of this raster: one, or one for each date that it holds. */
  async around(raster: Raster): Promise<Scene[]> {
    const { file } = splitVariable(raster.path);
    const sameDay = this.siblingsOf(file).get(dateInName(file));
    const found = sameDay?.includes(file) ? await entryOf(this.days, sameDay, () => this.scenesAmong(sameDay)) : [];
    const own = found.filter(({ bands }) => bands.some((band) => band.raster.path === raster.path));
    return own.length > 0 ? own : groupScenes([raster], this.metadataFor);
  }

  /** The one scene that a folder holds, that a metadata file describes, or that a raster is or belongs to. */
  async named(path: string): Promise<Scene> {
    const isRaster = !holdsFiles(path) && hasRasterExtension(path);
    const metadata = isRaster || holdsFiles(path) ? undefined : requireMetadata(path);
    const scenes = isRaster ? await this.ofFile(path) : await this.under(metadata ? dirname(path) : path);
    const fitting = scenes.filter((scene) => !metadata || isAbout(metadata, scene));
    const preferred = [
      fitting.filter(({ bands }) => bands.some(({ found }) => found)),
      fitting.filter(({ bands }) => bands.some(({ name }) => name)),
    ];
    const scene = onlyScene(path, preferred.find(({ length }) => length > 0) ?? (isRaster ? fitting : []));
    return metadata?.item("SPACECRAFT_ID") ? { ...scene, metadata } : scene;
  }

  private async ofFile(path: string): Promise<Scene[]> {
    const [opened] = await this.open(path);
    if (!opened || "error" in opened) throw opened?.error;
    const sameDay = this.filesIn(sceneFolder(path), dirname(path)).filter(
      (file) => dateInName(file) === dateInName(path),
    );
    const scenes = await this.scenesAmong(unique([path, ...sameDay]));
    return scenes.filter(({ bands }) => bands.some(({ raster }) => raster.path === opened.path));
  }

  private async under(folder: string): Promise<Scene[]> {
    const paths = this.workspace
      .filesUnder(folder, SAFE_DEPTH)
      .map((name) => join(folder, name))
      .filter(hasRasterExtension);
    const damaged = (await this.openAll(paths)).find(
      (each) => "error" in each && recognise(each.path, this.metadataFor(each.path)),
    );
    if (damaged && "error" in damaged) throw damaged.error;
    return this.scenesAmong(paths);
  }

  private filesIn(folder: string, own: string): string[] {
    const root = this.workspace.mayRead(folder) ? folder : own;
    return this.workspace
      .filesUnder(root, root === own ? 0 : SAFE_DEPTH)
      .map((name) => join(root, name))
      .filter(hasRasterExtension);
  }

  /** By the date in their names. A folder of plain series has none worth opening. */
  private siblingsOf(file: string): Map<string | undefined, string[]> {
    const folder = sceneFolder(file);
    return entryOf(this.siblings, folder, () => {
      const files = this.filesIn(folder, dirname(file));
      return groupBy(files.some((path) => NEEDS_SCENE.test(basename(path))) ? files : [], dateInName);
    });
  }
}

function requireMetadata(path: string): SceneMetadata {
  const metadata = readSceneMetadata(path);
  if (metadata) return metadata;
  const fix = "Give the scene's folder, a whole Landsat MTL file, a Sentinel-2 MTD file or a STAC item.";
  throw new EarthAgentError("unsupported_format", `${path} does not identify a scene.`, fix);
}

function onlyScene(path: string, scenes: readonly Scene[]): Scene {
  if (scenes.length === 1) return present(scenes[0]);
  if (scenes.length === 0) {
    const fix = "Keep the provider's file names and metadata. For a file of several bands, give it with band_numbers.";
    throw new EarthAgentError(
      "not_found",
      `No bands of a known product, such as Landsat, Sentinel or MODIS, were found for ${path}.`,
      fix,
    );
  }
  const names = scenes.map(({ name, date }) => (date ? `${name} (${date})` : name));
  const fix =
    "Give one scene's folder, metadata file or band file, or a pattern that matches one of these for each scene.";
  throw badArgument(`${path} holds ${scenes.length} scenes: ${listSome(names, 12)}.`, fix);
}
