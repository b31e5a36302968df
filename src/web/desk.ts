import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { realPath, writeFileAtomically } from "../core/files.ts";
import type { Json } from "../core/json.ts";
import type { Workspace } from "../core/workspace.ts";
import { formatGeoJson } from "../vector/geojson.ts";
import type { Feature } from "../vector/types.ts";
import type { Folder, Result } from "./api.ts";
import { digest } from "./frames.ts";
import type { Library } from "./library.ts";
import { readNote, writeNote } from "./notes.ts";

const DESKS = "workspaces";

const homeOf = (library: Library, folder: string): string => join(library.out, DESKS, digest(folder));

/** What the app keeps for one data folder, which it never writes to: added files, drawn shapes, results and the view. */
export class Desk {
  readonly folder: string;
  private readonly home: string;
  /** A second data folder. */
  readonly added: string;

  constructor(
    readonly library: Library,
    folder: string,
  ) {
    this.folder = realPath(library.existing(folder));
    this.home = homeOf(library, this.folder);
    this.added = join(this.home, "added");
  }

  get data(): string[] {
    return existsSync(this.added) && readdirSync(this.added).length > 0 ? [this.folder, this.added] : [this.folder];
  }

  workspace(): Workspace {
    return this.library.within(...this.data);
  }

  /** Saves shapes of longitudes and latitudes, and gives their name. It is hidden, so only a call that names it reads it. */
  async draw(kind: string, features: readonly Feature[]): Promise<string> {
    const name = `.${kind}-${digest(features).slice(0, 8)}.geojson`;
    const path = join(this.added, name);
    if (!existsSync(path)) await writeFileAtomically(path, formatGeoJson(features));
    return name;
  }

  /** Oldest first. Those of deleted runs are among them, so that no id is given out twice. */
  get results(): readonly Result[] {
    return readNote<{ results: Result[] }>(this.home, "results")?.results ?? [];
  }

  set results(results: readonly Result[]) {
    writeNote(this.home, "results", { folder: this.folder, results });
  }

  /** A data folder of its own for a result. */
  placeFor({ id }: Result): string {
    return join(this.home, "results", id);
  }

  /** The page's layers, styles, date, area and drafts. Only the page reads it. */
  get view(): Json {
    return readNote<{ view: Json }>(this.home, "view")?.view ?? {};
  }

  set view(view: Json) {
    writeNote(this.home, "view", { view });
    writeNote(join(this.library.out, DESKS), "last", { folder: this.folder });
  }
}

export function lastWorkedOn(library: Library, folders: readonly Folder[]): string | undefined {
  const last = readNote<{ folder: string }>(join(library.out, DESKS), "last")?.folder;
  return folders.find(({ path }) => path === last)?.path;
}
