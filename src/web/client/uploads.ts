import { useEffect, useState } from "preact/hooks";
import type { FolderContents, Setup } from "../api.ts";
import { plural } from "./format.ts";
import { post, query, request } from "./http.ts";

/** These mean little without images, so they join the data that is open. */
const COMPANION = /\.(shp|shx|dbf|prj|cpg|qix|qmd|sb[nx]|geojson|gpkg|km[lz]|json|csv|txt|xml)$/i;

/** A zip lists its members at its end. */
async function isCompanion({ name, file }: Incoming): Promise<boolean> {
  const members = /\.zip$/i.test(name) ? await file.slice(-65536).text() : "";
  return COMPANION.test(name) || (/\.shp/i.test(members) && !/\.(tiff?|jp2|nc)/i.test(members));
}

/** `name` holds the folders that it was dropped in. */
export interface Incoming {
  readonly name: string;
  readonly file: File;
}

export interface Receipt {
  readonly folder: string;
  readonly added: readonly string[];
  readonly skipped: readonly string[];
  /** Sends again those that may take the place of a file of their name. */
  readonly replace?: () => void;
}

export interface Uploads {
  readonly activity?: string;
  readonly receipt?: Receipt;
  /** Without `joins`, the files decide between joining the open data and being new data. */
  add(files: readonly Incoming[] | Promise<Incoming[]>, joins?: boolean): void;
  makeSynthetic(): void;
  dismiss(): void;
}

export const picked = (files: FileList | null): Incoming[] =>
  Array.from(files ?? [], (file) => ({ name: file.webkitRelativePath || file.name, file }));

async function filesUnder(entry: FileSystemEntry): Promise<Incoming[]> {
  if (entry.name.startsWith(".")) return [];
  if (entry.isFile) {
    const file = await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject));
    return [{ name: entry.fullPath.slice(1), file }];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const found: Incoming[] = [];
  // A folder comes in batches, of which the last is empty.
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (batch.length === 0) return found;
    for (const each of batch) found.push(...(await filesUnder(each)));
  }
}

async function dropped({ items }: DataTransfer): Promise<Incoming[]> {
  const lists = Array.from(items, (item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    return entry ? filesUnder(entry) : file ? [{ name: file.name, file }] : [];
  });
  return (await Promise.all(lists)).flat();
}

/** Whether files are being held over the page. */
export function useDrop(onDrop: (files: Promise<Incoming[]>) => void): boolean {
  const [isOver, setOver] = useState(false);
  useEffect(() => {
    const handle = (event: DragEvent): void => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      setOver(event.type === "dragover" || (event.type === "dragleave" && event.relatedTarget !== null));
      if (event.type === "drop") onDrop(dropped(event.dataTransfer));
    };
    const listening = new AbortController();
    for (const type of ["dragover", "dragleave", "drop"] as const)
      addEventListener(type, handle, { signal: listening.signal });
    return () => listening.abort();
  });
  return isOver;
}

/** New data takes the name of the one folder that holds it all, or else the time. */
function asNewData(files: readonly Incoming[], { folders }: Setup): { batch: string; files: readonly Incoming[] } {
  const [top = ""] = files[0]?.name.split("/") ?? [];
  const time = new Date().toISOString().slice(0, 19).replace(/[T:]/g, "-");
  if (!files.every(({ name }) => name.startsWith(`${top}/`))) return { batch: time, files };
  return {
    batch: folders.some(({ batch }) => batch === top) ? `${top} ${time}` : top,
    files: files.map(({ name, file }) => ({ name: name.slice(top.length + 1), file })),
  };
}

interface Surroundings {
  readonly setup: Setup;
  readonly folder: string;
  readonly contents?: FolderContents;
  onDone(folder: string): void;
}

export function useUploads({ setup, folder, contents, onDone }: Surroundings): Uploads {
  const [activity, setActivity] = useState<string>();
  const [receipt, setReceipt] = useState<Receipt>();

  const work = (task: () => Promise<Receipt>): void => {
    setReceipt(undefined);
    task()
      .catch(({ message }: Error): Receipt => ({ folder, added: [], skipped: [message] }))
      .then((done) => {
        setActivity(undefined);
        setReceipt(done);
        onDone(done.folder);
      });
  };

  /** One file that fails leaves the others. */
  async function put(files: readonly Incoming[], route: string, replace = "0"): Promise<Receipt> {
    const [added, skipped, replaceable]: [string[], string[], Incoming[]] = [[], [], []];
    let target = folder;
    for (const [index, { name, file }] of files.entries()) {
      setActivity(`Uploading ${name} (${index + 1} of ${plural(files.length, "file")})…`);
      try {
        if (file.size > setup.uploadMegabytes * 1e6)
          throw new Error(`${name} is over the limit of ${setup.uploadMegabytes} MB. Name its folder with --data.`);
        const address = `${route}${query({ name, folder, replace })}`;
        ({ folder: target } = await request<{ folder: string }>(address, { method: "PUT", body: file }));
        added.push(name);
      } catch (error) {
        const { message, cause } = error as Error & { cause?: { isReplaceable?: boolean } };
        skipped.push(message.includes(name) ? message : `${name}: ${message}`);
        if (cause?.isReplaceable) replaceable.push({ name, file });
      }
    }
    const again = (): void => work(() => put(replaceable, route, "1"));
    return { folder: target, added, skipped, replace: replaceable.length > 0 ? again : undefined };
  }

  async function add(given: readonly Incoming[], wanted?: boolean): Promise<Receipt> {
    const files = given.filter(({ name }) => !/(^|\/)\./.test(name));
    if (files.length === 0) throw new Error("There was no file to add.");
    const own = setup.folders.find(({ path }) => path === folder)?.batch;
    const known = new Set(contents?.layers.flatMap((layer) => layer.files.map(({ name }) => name)));
    const belongs =
      (await Promise.all(files.map(isCompanion))).every(Boolean) ||
      files.some(({ name }) => known.has(name)) ||
      (own !== undefined && files.some(({ name }) => !name.includes("/")));
    if ((wanted ?? belongs) && (own || known.size > 0))
      return put(files, own ? `uploads/${encodeURIComponent(own)}` : "added");
    const fresh = asNewData(files, setup);
    return put(fresh.files, `uploads/${encodeURIComponent(fresh.batch)}`);
  }

  return {
    activity,
    receipt,
    add: (files, joins) => work(async () => add(await files, joins)),
    makeSynthetic: () =>
      work(async () => {
        setActivity("Simulating a year of passes…");
        return { ...(await post<{ folder: string }>("synthetic")), added: [], skipped: [] };
      }),
    dismiss: () => setReceipt(undefined),
  };
}
