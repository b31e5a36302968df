import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { mapInOrder } from "../core/collections.ts";
import { download } from "../core/download.ts";
import { EarthAgentError } from "../core/errors.ts";
import { hubHeaders, hubUrl } from "../core/hub.ts";
import { quote } from "../core/json.ts";
import type { Progress } from "../toolbox/declare/outcome.ts";
import { total } from "./inference.ts";
import { JsonFile } from "./json-file.ts";
import { QUESTIONS_NAME, readQuestions, type Subset, selectQuestions } from "./questions.ts";
import { TRUTH_NAME } from "./truth.ts";

/** The commit that the audit describes. */
export const DEFAULT_SOURCE = "https://raw.githubusercontent.com/opendatalab/Earth-Agent/5df54a9";
const DATA_SET = { repo: "Sssunset/Earth-Bench", kind: "dataset" } as const;
const SOURCE_FILES = { [QUESTIONS_NAME]: "benchmark/", "model_results.csv": "benchmark/", [TRUTH_NAME]: "" };
const AT_ONCE = 4;

export interface FetchOptions extends Subset {
  readonly source?: string;
  readonly imagery?: boolean;
  readonly signal?: AbortSignal;
  readonly onProgress?: (progress: Progress) => void;
  readonly onWait?: (ms: number) => void;
}

export interface Fetched {
  readonly questions: string;
  readonly truth: string;
  readonly files: number;
  readonly bytes: number;
  /** The chosen questions for which the data set has no file. */
  readonly withoutImagery: readonly string[];
}

const listing = z.object({
  siblings: z.array(
    z.object({ rfilename: z.string(), size: z.number().nullish(), lfs: z.object({ sha256: z.string() }).nullish() }),
  ),
});

/** The hub's description of a repository names every file in one reply. */
async function listDataSet(folder: string, signal?: AbortSignal): Promise<z.infer<typeof listing>["siblings"]> {
  const url = hubUrl({ ...DATA_SET, file: "x" }).replace(
    /\/datasets\/([^/]+\/[^/]+)\/resolve\/main\/x$/,
    "/api/datasets/$1?blobs=true",
  );
  const path = join(folder, ".listing.json");
  rmSync(path, { force: true });
  try {
    await download(url, path, { headers: hubHeaders(), signal });
    const file = new JsonFile(path, `It should be the hub's list of the files of ${DATA_SET.repo}. Check HF_ENDPOINT.`);
    return file.read(listing, file.content).siblings;
  } finally {
    rmSync(path, { force: true });
  }
}

/** Downloads Earth-Bench into a folder. Files that are whole are kept, and one that was cut short is continued. */
export async function fetchBenchmark(folder: string, options: FetchOptions): Promise<Fetched> {
  const { source = DEFAULT_SOURCE, imagery = true, signal } = options;
  if (!/^https?:\/\/./.test(source) || !URL.canParse(source))
    throw new EarthAgentError(
      "usage",
      `--source is ${quote(source)}, not an address.`,
      "It should start with https://.",
    );
  const paths = { questions: join(folder, QUESTIONS_NAME), truth: join(folder, TRUTH_NAME) };
  if (existsSync(paths.questions) && readQuestions(paths.questions).some(({ synthetic }) => synthetic))
    throw new EarthAgentError("io_error", `${folder} holds a practice benchmark.`, "Give --out another folder.");
  for (const [name, place] of Object.entries(SOURCE_FILES))
    await download(`${source.replace(/\/+$/, "")}/${place}${name}`, join(folder, name), { signal });
  const questions = selectQuestions(readQuestions(paths.questions), options);
  if (!imagery) return { ...paths, files: 0, bytes: 0, withoutImagery: [] };

  const folderOf = (name: string): string => name.split("/")[0] ?? "";
  const wanted = new Set(questions.map((question) => question.folder));
  const files = (await listDataSet(folder, signal)).filter(({ rfilename }) => wanted.has(folderOf(rfilename)));
  let done = 0;
  await mapInOrder(files, AT_ONCE, async ({ rfilename, size, lfs }) => {
    // hubUrl refuses a name that would leave the folder.
    const url = hubUrl({ ...DATA_SET, file: rfilename });
    await download(url, join(folder, "data", rfilename), {
      headers: hubHeaders(),
      bytes: size ?? undefined,
      sha256: lfs?.sha256,
      onWait: options.onWait,
      signal,
    });
    options.onProgress?.({ done: ++done, total: files.length });
  });
  const served = new Set(files.map(({ rfilename }) => folderOf(rfilename)));
  return {
    ...paths,
    files: files.length,
    bytes: total(files.map(({ size }) => size ?? 0)),
    withoutImagery: questions.filter((question) => !served.has(question.folder)).map(({ id }) => id),
  };
}
