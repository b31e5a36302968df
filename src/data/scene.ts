import { basename, dirname, join } from "node:path";
import { groupBy, mapInOrder, unique } from "../core/collections.ts";
import { badArgument, EarthAgentError, present } from "../core/errors.ts";
import { isFolder, isInside, stem } from "../core/files.ts";
import { listSome } from "../core/text.ts";
import type { Workspace } from "../core/workspace.ts";
import { hasRasterExtension } from "../raster/open.ts";
import type { Raster } from "../raster/types.ts";
import type { IsoDate } from "../sensors/dates.ts";
import { dateOf, type Meaning, meaningOf } from "../sensors/meaning.ts";
import { readSceneMetadata, type SceneMetadata } from "../sensors/metadata.ts";
import { type Recognition, recognise, recogniseBand } from "../sensors/recognise.ts";
import { openWithin } from "../toolbox/call/selection.ts";

export interface SceneBand {
  readonly raster: Raster;
  readonly index: number;
  readonly meaning: Meaning;
  readonly found?: Recognition;
  /** Its common name, where it has one. */
  readonly name?: string;
}

export interface Scene {
  readonly name: string;
  readonly date?: IsoDate;
  readonly bands: readonly SceneBand[];
  readonly metadata?: SceneMetadata;
}

/** A file that belongs to the scene named `scene`. */
interface Member {
  readonly path: string;
  readonly scene: string;
  readonly date?: IsoDate;
  readonly found?: Recognition;
}

/** product.SAFE/GRANULE/tile/IMG_DATA/R10m */
const SAFE_DEPTH = 5;
const OPEN_AT_ONCE = 8;

function bandsOf(raster: Raster, known?: Recognition): SceneBand[] {
  return raster.bands.map((_, index) => {
    const found = raster.bands.length === 1 && known ? known : recogniseBand(raster, index);
    const meaning = meaningOf(raster, index, found);
    return { raster, index, meaning, found, name: meaning.bandName ?? found?.band.name };
  });
}

function byName(rasters: readonly string[], metadata: readonly SceneMetadata[]): Member[] {
  return rasters.flatMap((path) => {
    const above = metadata.filter((each) => isInside(dirname(each.path), path));
    const found = recognise(path, above);
    return found ? [{ path, found, scene: found.scene, date: found.date }] : [];
  });
}

/** Files whose headers name their bands: stacks with descriptions, and earlier outputs. */
async function byHeader(rasters: readonly string[], workspace: Workspace): Promise<Member[]> {
  const opened = await mapInOrder(rasters, OPEN_AT_ONCE, (path) => openWithin(workspace, path));
  return opened.flatMap((raster) => {
    const name = bandsOf(raster).find((band) => band.name)?.name;
    const scene = raster.bands.length > 1 ? stem(raster.path) : stem(raster.path).replace(new RegExp(`_?${name}$`), "");
    return name ? [{ path: raster.path, scene, date: dateOf(raster) }] : [];
  });
}

function isAbout({ id, date }: SceneMetadata, member: Member): boolean {
  const [whole, own] = [id.toLowerCase(), member.scene.toLowerCase()];
  return own.includes(whole) || (date === member.date && (whole.startsWith(own) || /^s2/.test(whole)));
}

function requireMetadata(path: string): SceneMetadata {
  const metadata = readSceneMetadata(path);
  if (metadata) return metadata;
  const fix = "Give the scene's folder, a whole Landsat MTL file, a Sentinel-2 MTD file or a STAC item.";
  throw new EarthAgentError("unsupported_format", `${path} does not identify a scene.`, fix);
}

function onlyScene(path: string, members: readonly Member[]): Member[] {
  const scenes = [...groupBy(members, ({ scene, date }) => `${scene} ${date}`).values()];
  if (scenes.length === 1) return present(scenes[0]);
  if (scenes.length === 0) {
    const fix = "Keep the provider's file names and metadata. For a file of several bands, give it with band_numbers.";
    throw new EarthAgentError(
      "not_found",
      `No bands of a Landsat, Sentinel or MODIS scene were found for ${path}.`,
      fix,
    );
  }
  const names = scenes.map(([first]) => [first?.scene, first?.date && `(${first.date})`].filter(Boolean).join(" "));
  const fix =
    "Give one scene's folder, metadata file or band file, or a pattern that matches one of these for each scene.";
  throw badArgument(`${path} holds ${scenes.length} scenes: ${listSome(names, 12)}.`, fix);
}

/** The one scene that a folder holds, that a metadata file describes, or that a raster is or belongs to. */
export async function openScene(path: string, workspace: Workspace): Promise<Scene> {
  const whole = isFolder(path);
  const raster = !whole && hasRasterExtension(path) ? await openWithin(workspace, path) : undefined;
  if (raster && raster.bands.length > 1) return { name: stem(path), date: dateOf(raster), bands: bandsOf(raster) };
  const named = whole || raster ? undefined : requireMetadata(path);
  const folder = whole ? path : dirname(path);
  const files = workspace.filesUnder(folder, raster ? 0 : SAFE_DEPTH).map((name) => join(folder, name));
  const others = files.flatMap((file) => readSceneMetadata(file) ?? []);
  const metadata = named ? [named, ...others.filter(({ id }) => id === named.id)] : others;
  const rasters = files.filter(hasRasterExtension);
  let members = byName(rasters, metadata);
  if (raster ? !members.some((member) => member.path === path) : members.length === 0)
    members = await byHeader(rasters, workspace);
  const given = members.find((member) => member.path === path);
  if (raster) members = members.filter(({ scene, date }) => scene === given?.scene && date === given.date);
  if (named) members = members.filter((member) => isAbout(named, member));
  const own = onlyScene(path, members);
  const first = present(own[0]);
  const bands = await mapInOrder(own, OPEN_AT_ONCE, async (member) =>
    bandsOf(await openWithin(workspace, member.path), member.found),
  );
  const about = metadata.filter((each) => isAbout(each, first));
  return {
    name: first.scene || basename(folder),
    date: first.date,
    bands: bands.flat(),
    metadata: about.find((each) => each.item("SPACECRAFT_ID")) ?? about[0],
  };
}

/** Gives common names to the bands of a single file, by their numbers from 1. */
export function withBandNumbers(scene: Scene, numbers: Readonly<Record<string, number>>): Scene {
  if (unique(scene.bands.map(({ raster }) => raster.path)).length > 1)
    throw badArgument(
      `${scene.name} has a file for each band.`,
      "Leave out band_numbers: it is for a file of several.",
    );
  const named = Object.entries(numbers).map(([name, number]) => {
    const band = scene.bands[number - 1];
    if (band) return { ...band, name: name.toLowerCase() };
    const problem = `${scene.name} has no band ${number}.`;
    throw new EarthAgentError("missing_band", problem, `Its band numbers run from 1 to ${scene.bands.length}.`);
  });
  return {
    ...scene,
    bands: [...named, ...scene.bands.filter(({ name }) => !named.some((band) => band.name === name))],
  };
}

/** Of a band that comes at several resolutions, the finest. */
export function finest(scene: Scene, copies: readonly SceneBand[]): SceneBand | undefined {
  const [best, next] = copies.toSorted((a, b) => b.raster.grid.width - a.raster.grid.width);
  if (!best || best.raster.grid.width !== next?.raster.grid.width) return best;
  const problem = `${scene.name} has one band twice: ${best.raster.path} and ${next.raster.path}.`;
  throw badArgument(problem, "Keep each scene in a folder of its own, with one file a band.");
}

const SYNONYMS: Readonly<Record<string, string>> = {
  swir16: "swir1",
  swir22: "swir2",
  lwir11: "thermal",
  lwir12: "thermal2",
};

/** By common name, or by the provider's. */
export function bandNamed(scene: Scene, given: string): SceneBand {
  const word = given.toLowerCase();
  const wanted = Object.hasOwn(SYNONYMS, word) ? SYNONYMS[word] : word;
  const copies = scene.bands.filter(({ name, found }) => name === wanted || found?.band.id.toLowerCase() === wanted);
  const band = finest(scene, copies);
  if (band) return band;
  const names = unique(scene.bands.flatMap(({ name, found }) => name ?? found?.band.id ?? []));
  const fix =
    names.length > 0
      ? `It has ${names.join(", ")}.`
      : 'Name its bands with band_numbers, such as {"red": 3, "nir": 4}.';
  throw new EarthAgentError("missing_band", `${scene.name} has no ${given} band.`, fix);
}
