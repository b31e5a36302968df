import { existsSync, readdirSync, statSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { mapInOrder, unique } from "../core/collections.ts";
import { EarthAgentError, present } from "../core/errors.ts";
import { isFolder, realPath } from "../core/files.ts";
import { centreLonLat } from "../core/grid.ts";
import { byCodePoint, plural } from "../core/text.ts";
import { QUANTITIES } from "../sensors/quantities.ts";
import { describeContent, describeSize, type InventoryFile, openFile, takeInventory } from "../toolbox/inventory.ts";
import { Workspace } from "../toolbox/workspace.ts";
import type { Folder, FolderContents, Layer, MapFile } from "./api.ts";
import { exampleQuestions } from "./examples.ts";
import { placementOf } from "./frames.ts";
import { isVectorFile } from "./overlays.ts";

export const UPLOADS = "uploads";
export const SYNTHETIC = "synthetic-year";
const FOLDER_DEPTH = 2;
const MOST_FOLDERS = 400;
const OPEN_FILES = 2000;

export function subfolders(folder: string): string[] {
  const entries = isFolder(folder) ? readdirSync(folder, { withFileTypes: true }) : [];
  const names = entries.filter((entry) => entry.isDirectory()).map(({ name }) => name);
  return names.filter((name) => !name.startsWith(".") && name !== "node_modules").sort(byCodePoint);
}

async function toMapFile({ name, raster, date }: InventoryFile): Promise<MapFile> {
  const { frame, extent } = await placementOf(raster.grid);
  const { width, height } = raster.grid;
  return { path: raster.path, name, stamp: raster.layout.stamp, date, frame, extent, width, height };
}

function titleOf({ meaning: { quantity, bandName, product } }: InventoryFile): string | undefined {
  const label = quantity && QUANTITIES[quantity].label;
  const band = bandName && quantity === "reflectance" ? bandName.replace(/^(nir|swir)/, (s) => s.toUpperCase()) : "";
  return (label && `${band} ${label}`.trim().replace(/^./, (letter) => letter.toUpperCase())) ?? product;
}

export async function toLayer(id: string, origin: string, files: readonly InventoryFile[]): Promise<Layer> {
  const first = present(files[0]);
  const dates = unique(files.flatMap(({ date }) => date ?? []));
  const [lon, lat] = (await centreLonLat(first.raster.grid)) ?? [];
  const degrees = (value: number, sides: string): string =>
    `${Math.abs(value).toFixed(3)}° ${sides[Number(value < 0)]}`;
  const facts = [
    [plural(files.length, "file"), dates.length > 1 ? `${dates[0]} to ${dates.at(-1)}` : dates[0]]
      .filter(Boolean)
      .join(", "),
    describeContent(first),
    describeSize(first),
    ...(lon === undefined || lat === undefined ? [] : [`Centred on ${degrees(lat, "NS")}, ${degrees(lon, "EW")}`]),
  ];
  return {
    id,
    origin,
    title: titleOf(first) ?? basename(files.length > 1 ? origin : first.name),
    facts,
    bands: first.raster.bands.map(({ description }, index) => description ?? `Band ${index + 1}`),
    files: await mapInOrder(files, 1, toMapFile),
  };
}

/** The folders that the page may see. Every path that comes from it passes through here. */
export class Library {
  readonly workspace: Workspace;
  private readonly opened = new Map<string, Promise<InventoryFile>>();

  constructor(data: readonly string[], out: string) {
    this.workspace = new Workspace({ data, out, confined: true });
  }

  get out(): string {
    return this.workspace.out;
  }

  existing(given: string): string {
    const path = this.workspace.readable(resolve(given), given);
    if (existsSync(path)) return path;
    throw new EarthAgentError("not_found", `${given} does not exist.`, "It may have been moved or deleted.");
  }

  /** A workspace that sees one folder alone. */
  within(folder: string): Workspace {
    const data = realPath(this.existing(folder));
    return new Workspace({ data: [data], out: join(this.out, ".none"), outRoot: this.out, confined: true });
  }

  folders(): Folder[] {
    const found: Folder[] = [];
    const visit = (path: string, label: string, depth: number): void => {
      found.push({ path, label });
      for (const name of depth < FOLDER_DEPTH ? subfolders(path) : []) {
        const isOffered = found.length < MOST_FOLDERS && join(path, name) !== this.out;
        if (isOffered) visit(join(path, name), `${label}/${name}`, depth + 1);
      }
    };
    for (const root of this.workspace.data) visit(root, basename(root) || root, 0);
    const [uploads, synthetic] = [join(this.out, UPLOADS), join(this.out, SYNTHETIC)];
    for (const batch of subfolders(uploads))
      found.push({ path: join(uploads, batch), label: `Uploads/${batch}`, batch });
    if (isFolder(synthetic)) found.push({ path: synthetic, label: "A synthetic year" });
    return found.filter(({ path }, index) => found.findIndex((other) => other.path === path) === index);
  }

  async contents(folder: string, hasModel: boolean): Promise<FolderContents> {
    this.opened.clear(); // Sidecars may have changed.
    const inventory = await takeInventory(this.within(folder));
    const { groups, unreadable, others } = inventory;
    const layers = await mapInOrder(groups, 1, ({ pattern, files }) =>
      toLayer(`${folder}:${files[0]?.name}`, pattern, files),
    );
    const overlays = others.filter(isVectorFile).map((name) => {
      const path = join(folder, name);
      return { id: path, title: name, source: { path } };
    });
    const rest = others.filter((name) => !isVectorFile(name));
    return { layers, overlays, unreadable, others: rest, examples: exampleQuestions(inventory, hasModel) };
  }

  /** A header is read once for all its tiles. */
  open(given: string): Promise<InventoryFile> {
    const path = this.existing(given);
    const { mtimeMs, size, ino } = statSync(path);
    const key = JSON.stringify([path, mtimeMs, size, ino]);
    const file = this.opened.get(key) ?? openFile(this.workspace, basename(path), path);
    if (this.opened.size >= OPEN_FILES) this.opened.clear();
    this.opened.set(key, file);
    return file;
  }
}
