import { mapInOrder } from "../core/collections.ts";
import { loadConfig } from "../core/config.ts";
import { EarthAgentError, throwIfCancelled } from "../core/errors.ts";
import { brief } from "../core/text.ts";
import type { Reader } from "../data/reader.ts";
import { catalogsOf } from "./catalogs.ts";
import { Client } from "./client.ts";
import type { Item } from "./items.ts";
import type { Cutout, Destination, Warn } from "./scenes.ts";
import { writeScene } from "./scenes.ts";

export interface Caller extends Pick<Reader, "workspace" | "findings"> {
  readonly signal?: AbortSignal;
}

export interface Planned extends Destination {
  readonly item: Item;
  readonly cutouts: readonly Cutout[];
}

export const SCENES_AT_ONCE = 2;
export const MOST_MEGABYTES = 1000;

export const megabytes = (bytes: number): number => Number(brief(bytes / 1e6, 2));

export function clientFor({ workspace, signal }: Caller): Client {
  return new Client(catalogsOf(loadConfig().catalogs), workspace.confined, signal);
}

export function warnOfFile({ findings }: Caller): Warn {
  return (problem, file) => findings.warn(problem, { file });
}

/** Fetches and writes some scenes, unless that takes more than `most` megabytes. Returns the files. */
export async function download(
  scenes: readonly Planned[],
  limit: { readonly most: number; readonly name: string; readonly fix: string },
  caller: Caller,
): Promise<string[]> {
  const cutouts = scenes.flatMap((scene) => scene.cutouts);
  const bytes = cutouts.reduce((total, { remote, window }) => total + remote.bytesToFetch(window), 0);
  if (bytes > limit.most * 1e6) {
    const problem = `This would download ${megabytes(bytes)} MB, and ${limit.name} is ${limit.most}.`;
    throw new EarthAgentError("too_large", problem, limit.fix);
  }
  // Everything arrives before anything is written, so a dropped connection leaves no scene with a band missing.
  await mapInOrder(cutouts, SCENES_AT_ONCE, ({ remote, window }) => remote.fetch(window));
  const files = await mapInOrder(scenes, 1, (scene) => {
    throwIfCancelled(caller.signal);
    return writeScene(scene.item, scene.cutouts, scene, warnOfFile(caller));
  });
  caller.findings.note(`Downloaded ${megabytes(bytes)} MB.`);
  return files.flat();
}
