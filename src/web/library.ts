import { readdirSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { EarthAgentError } from "../core/errors.ts";
import { isFolder, realPath, stampOf } from "../core/files.ts";
import { exists } from "../core/inputs.ts";
import { byCodePoint } from "../core/text.ts";
import { splitVariable, withVariable } from "../core/variables.ts";
import { Workspace } from "../core/workspace.ts";
import { type InventoryFile, openFile } from "../data/inventory.ts";
import type { Folder } from "./api.ts";

export const UPLOADS = "uploads";
export const SYNTHETIC = "synthetic-year";
const FOLDER_DEPTH = 2;
const MOST_FOLDERS = 400;
const OPEN_FILES = 500;

export function subfolders(folder: string): string[] {
  const entries = isFolder(folder) ? readdirSync(folder, { withFileTypes: true }) : [];
  const names = entries.filter((entry) => entry.isDirectory()).map(({ name }) => name);
  return names.filter((name) => !name.startsWith(".") && name !== "node_modules").sort(byCodePoint);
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
    if (exists(path)) return path;
    throw new EarthAgentError("not_found", `${given} does not exist.`, "It may have been moved or deleted.");
  }

  /** A workspace that sees some folders alone. */
  within(...folders: readonly string[]): Workspace {
    const data = folders.map((folder) => realPath(this.existing(folder)));
    return new Workspace({ data, out: join(this.out, ".none"), outRoot: this.out, confined: true });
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

  /** Headers are read anew after this, since sidecars may have changed. */
  forget(): void {
    this.opened.clear();
  }

  /** A header is read once for all its tiles. */
  open(given: string): Promise<InventoryFile> {
    const { file: name, variable } = splitVariable(given);
    const stamp = stampOf(this.existing(name));
    const path = this.workspace.readable(withVariable(resolve(name), variable));
    const key = JSON.stringify([path, stamp]);
    const file = this.opened.get(key) ?? openFile(this.workspace, basename(path), path);
    if (this.opened.size >= OPEN_FILES) this.opened.clear();
    this.opened.set(key, file);
    return file;
  }
}
