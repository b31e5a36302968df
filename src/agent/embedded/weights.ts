import { createReadStream, existsSync, readdirSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { buffer } from "node:stream/consumers";
import { EarthAgentError } from "../../core/errors.ts";
import { isFolder, portable } from "../../core/files.ts";
import { proxiedFetch } from "../../core/http.ts";
import { fetchHubFile, hubHeaders, hubPath, hubUrl } from "../../core/hub.ts";
import { quote } from "../../core/json.ts";
import { listSome } from "../../core/text.ts";
import type { ModelOptions } from "../model.ts";

/** Apache-2.0, trained to call tools and on many languages, and small enough for a laptop's memory. */
export const DEFAULT_LOCAL_MODEL = "unsloth/Qwen3.5-4B-GGUF";

const PREFERRED_QUANTISATIONS = ["Q4_K_M", "Q5_K_M", "Q8_0", "Q4_0"];
const HUB_ID = /^(\w[\w.-]*\/\w[\w.-]*)(?::([\w.-]+))?$/;
/** A vision projector, or one part of a model in several files. */
const NOT_A_WHOLE_MODEL = /mmproj|-\d{5}-of-\d{5}/i;

const wholeModels = (files: readonly string[]): string[] =>
  files.filter((file) => /\.gguf$/i.test(file) && !NOT_A_WHOLE_MODEL.test(file));

function withQuantisation(files: readonly string[], wanted: readonly string[]): string | undefined {
  const endings = wanted.map((name) => `${name.replace(/\.gguf$/i, "")}.gguf`.toLowerCase());
  const has = (file: string, ending: string): boolean =>
    ["-", ".", "_", "/"].some((mark) => `/${file}`.toLowerCase().endsWith(mark + ending));
  return endings.flatMap((ending) => files.filter((file) => has(file, ending)).sort((a, b) => a.length - b.length))[0];
}

async function filesOnHub(repo: string, signal: AbortSignal | undefined): Promise<string[]> {
  const url = hubUrl({ repo, file: "-" }).replace(`/${repo}/resolve/main/-`, `/api/models/${repo}`);
  const offline = /^(1|true|yes|on)$/i.test(process.env.HF_HUB_OFFLINE ?? "");
  const response = offline
    ? undefined
    : await proxiedFetch(url, { headers: hubHeaders(), signal }).catch(() => undefined);
  const listing =
    response?.ok && ((await response.json().catch(() => undefined)) as { siblings?: { rfilename: string }[] });
  if (listing) return listing.siblings?.map(({ rfilename }) => rfilename) ?? [];
  const reason = response ? `status ${response.status}` : offline ? "HF_HUB_OFFLINE is set" : "no connection";
  throw new EarthAgentError(
    "no_model",
    `${repo} could not be fetched from ${new URL(url).host}: ${reason}.`,
    "Check the id, HF_TOKEN and HF_ENDPOINT. Or get a GGUF file another way, and give it as --model local:FILE.",
  );
}

export const isHubId = (source: string): boolean => /^(?!.*\.gguf$)./i.test(HUB_ID.exec(source)?.[1] ?? "");

export async function isGguf(path: string): Promise<boolean> {
  const head = await buffer(createReadStream(path, { end: 7 }));
  return head.length === 8 && head.toString("latin1", 0, 4) === "GGUF" && head.readUInt32LE(4) < 256;
}

/** The path of a GGUF file: one on disk, or one of `owner/name[:QUANTISATION]`, downloaded if it is not in the cache. */
export async function findWeights(source: string, { signal, onDownload }: ModelOptions): Promise<string> {
  if (existsSync(source) && !isFolder(source)) return resolve(source);
  const [, repo, quantisation] = HUB_ID.exec(source) ?? [];
  if (!repo || !isHubId(source)) {
    const fix = "Give local:FILE.gguf, or a Hugging Face id as local:OWNER/NAME or local:OWNER/NAME:Q8_0.";
    throw new EarthAgentError("not_found", `There is no model file ${quote(source, 300)}.`, fix);
  }
  const choose = (files: readonly string[]): string | undefined =>
    quantisation
      ? withQuantisation(files, [quantisation])
      : (withQuantisation(files, PREFERRED_QUANTISATIONS) ?? (files.length === 1 ? files[0] : undefined));
  const folder = dirname(hubPath({ repo, file: "-" }));
  const cached = isFolder(folder) ? readdirSync(folder, { recursive: true, encoding: "utf8" }).map(portable) : [];
  const held = choose(wholeModels(cached));
  const offered = held ? [] : wholeModels(await filesOnHub(repo, signal));
  const file = held ?? choose(offered);
  if (file) return fetchHubFile({ repo, file }, { signal, onProgress: onDownload });
  const fix =
    offered.length > 0 ? `Add one after a colon: ${listSome(offered, 8)}.` : 'Such ids usually end in "-GGUF".';
  throw new EarthAgentError("no_model", `${repo} has no GGUF file${offered.length > 0 ? " of that kind" : ""}.`, fix);
}
