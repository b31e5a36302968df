import { existsSync, readdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { range } from "../../core/collections.ts";
import { EarthAgentError, present, throwIfCancelled } from "../../core/errors.ts";
import { writeFileAtomically } from "../../core/files.ts";
import type { JsonObject } from "../../core/json.ts";
import { writeGeoTiff } from "../../raster/write.ts";
import { Random } from "../../stats/random.ts";
import type { Progress } from "../../toolbox/declare/outcome.ts";
import { MODALITIES, optionLetter, PRACTICE_VERSION, QUESTIONS_NAME } from "../questions.ts";
import { TRUTH_NAME } from "../truth.ts";
import { PRODUCT_TASKS } from "./products.ts";
import { GRID, Scene } from "./scene.ts";
import { SPECTRUM_TASKS } from "./spectrum.ts";
import { type Draft, OPTIONS, type Task } from "./task.ts";

const MOST_DRAWS = 500;
const METADATA = { SOURCE: "Synthetic: simulated by earth-agent, not observed" };

interface Slot {
  readonly id: number;
  readonly task: Task;
  readonly size: number;
}

export interface Generated {
  readonly questions: string;
  readonly truth: string;
  readonly count: number;
  readonly files: number;
}

/** Ids follow Earth-Bench's ranges, and every run of six holds each kind of the modality, the smallest first. */
function slots(tasks: readonly Task[], [first]: readonly [number, number]): Slot[] {
  const rounds = range(present(tasks[0]).sizes.length);
  return rounds
    .flatMap((round) => tasks.map((task) => ({ task, size: present(task.sizes[round]) })))
    .map((slot, index) => ({ ...slot, id: first + index }));
}

/** Every letter is the key equally often. */
function shuffledKeys(count: number, random: Random): number[] {
  const keys = range(count).map((index) => ({ key: index % OPTIONS, order: random.uniform() }));
  return keys.sort((a, b) => a.order - b.order).map(({ key }) => key);
}

function drawFair({ id, task, size }: Slot, key: number, random: Random): { scene: Scene; draft: Draft } {
  for (let attempt = 0; attempt < MOST_DRAWS; attempt++) {
    const scene = new Scene(`question${id}`, random);
    const draft = task.draw(scene, size, key);
    if (draft.options) return { scene, draft };
  }
  throw new Error(`no fair ${task.kind} question was found`);
}

function questionEntry(scene: Scene, draft: Draft, key: string): JsonObject {
  const entry = (type: string, question: string): JsonObject => ({
    question,
    gt_answer: { whitelist: key, blacklist: null },
    data: scene.data,
    metric: "string matching",
    type,
  });
  const turns = scene.trajectory().flatMap(({ name, input, output }): JsonObject[] => [
    { role: "assistant", thought: null, tool_calls: [{ type: "function", function: { name, arguments: input } }] },
    { role: "tool", name, content: { type: "text", content: output } },
  ]);
  return {
    tools: null,
    files: null,
    dialogs: [{ role: "user", content: draft.auto }, ...turns, { role: "assistant", content: key }],
    choices: [...present(draft.options)],
    evaluation: [entry("autonomous planning", draft.auto), entry("instruction following", draft.instruct)],
  };
}

async function writeScene(scene: Scene, folder: string): Promise<void> {
  for (const [name, { samples, encoding }] of scene.files) {
    const spec = { grid: GRID, type: encoding.type, nodata: encoding.fill, bands: [{}], metadata: METADATA };
    await writeGeoTiff(join(folder, scene.folder, name), spec, [samples]);
  }
}

/** Writes a practice benchmark in Earth-Bench's format. The same seed gives the same files. */
export async function generatePractice(
  folder: string,
  seed: number,
  { signal, onProgress }: { signal?: AbortSignal; onProgress?: (progress: Progress) => void } = {},
): Promise<Generated> {
  if (existsSync(folder) && readdirSync(folder).some((name) => !name.startsWith(".")))
    throw new EarthAgentError("io_error", `${folder} is not empty.`, "Give --out a new folder.");
  const random = new Random(seed);
  const all = [...slots(SPECTRUM_TASKS, MODALITIES.spectrum), ...slots(PRODUCT_TASKS, MODALITIES.products)];
  const keys = shuffledKeys(all.length, random);
  const [questions, truth]: [Record<string, object>, object[]] = [{}, []];
  const unfinished = join(folder, ".data.partial");
  let files = 0;
  rmSync(unfinished, { recursive: true, force: true });
  for (const [index, slot] of all.entries()) {
    throwIfCancelled(signal);
    const { scene, draft } = drawFair(slot, present(keys[index]), random);
    const key = optionLetter(present(keys[index]));
    // The truth leaves out clouds and fill values, and the earthbench profile would count them as data.
    const synthetic = { version: PRACTICE_VERSION, seed, profile: "standard", kind: slot.task.kind };
    await writeScene(scene, unfinished);
    questions[slot.id] = { synthetic, ...questionEntry(scene, draft, key) };
    truth.push({ question_index: scene.folder, synthetic, tool_calls: scene.trajectory(), final_answer: key });
    files += scene.files.size;
    onProgress?.({ done: index + 1, total: all.length });
  }
  renameSync(unfinished, join(folder, "data"));
  const paths = { questions: join(folder, QUESTIONS_NAME), truth: join(folder, TRUTH_NAME) };
  await writeFileAtomically(paths.truth, `${JSON.stringify(truth, null, 1)}\n`);
  await writeFileAtomically(paths.questions, `${JSON.stringify(questions, null, 1)}\n`);
  return { ...paths, count: all.length, files };
}
