import { examplesFor } from "../agent/planner/examples.ts";
import { openFolder } from "../agent/planner/folder.ts";
import { Findings } from "../core/findings.ts";
import { pixelCount } from "../core/grid.ts";
import { Collection } from "../data/collection.ts";
import type { Reader } from "../data/reader.ts";
import { rastersBehind } from "../query/passes.ts";
import { planQuery, runPlan } from "../query/query.ts";
import { requireSound } from "../run/follow-plan.ts";
import { spelled } from "./area.ts";

const MOST_QUERIES = 2;
const MOST_FILES_TRIED = 4;
/** An example that reads no more than this is tried out, since some doubts arise only from the pixels. */
const MOST_PIXELS_TRIED = 4e6;

async function requireAnswer(query: string, shared: Reader): Promise<void> {
  const reader = { ...shared, findings: new Findings() };
  const plan = await planQuery(query, reader);
  const pixels = rastersBehind(plan.contents, true).reduce((sum, { grid }) => sum + pixelCount(grid), 0);
  if (pixels <= MOST_PIXELS_TRIED) await runPlan(plan, reader);
  requireSound("query", { ok: true, id: "", value: null, outputs: [], ...reader.findings.report() });
}

/** Questions that the data can answer. Where it has none in words they are queries, which can be asked as well. */
export async function examplesOn(reader: Reader): Promise<string[]> {
  const isAnswered = (query: string): Promise<boolean> =>
    requireAnswer(query, reader).then(
      () => true,
      () => false,
    );
  const found: string[] = [];
  for (const { question, reading } of await openFolder(reader).then(examplesFor, () => []))
    if (await isAnswered(reading.query)) found.push(question);
  if (found.length > 0) return found;
  const collection = await Collection.open(reader.workspace, reader.scenes);
  const variables = collection.variables().filter(({ name }) => /^(ndvi|lst)$/.test(name));
  const files = [...collection.rasters].slice(0, MOST_FILES_TRIED);
  const sources = [
    ...variables.map(({ name, scenes: [first] }) => (first?.date ? `${name}.during("${first.date}")` : name)),
    ...files.map(([{ bands }, name]) => `files(${spelled(name)}${bands.length > 1 ? ", band=1" : ""})`),
  ];
  for (const query of sources.map((source) => `${source}.mean(space)`))
    if (found.length < MOST_QUERIES && (await isAnswered(query))) found.push(query);
  return found;
}
