import { unique } from "../../core/collections.ts";
import { describeInventory, inventoryOf } from "../../data/inventory.ts";
import { openReader } from "../../data/reader.ts";
import { describeVariables, listVariables } from "../../data/variable-list.ts";
import type { Ending } from "../../run/events.ts";
import { followPlan, unlessRefused } from "../../run/follow-plan.ts";
import { resultOf } from "../../run/query-result.ts";
import type { HowRead, Reading } from "../../run/reading.ts";
import type { Run } from "../../run/run.ts";
import { examplesFor } from "./examples.ts";
import { type Folder, openFolder } from "./folder.ts";
import { Obstacle } from "./phrase.ts";
import { asObstacle, type Checked, readQuestion } from "./read.ts";
import { literal } from "./wording.ts";
import { scan } from "./words/scan.ts";

const MOST_READINGS = 4;

async function answer(
  run: Run,
  { query, lead, extras = [], remarks = [] }: Checked,
  readBy: HowRead["readBy"],
): Promise<Ending> {
  const credit =
    readBy === "model"
      ? "This is the model's reading of the question: check that it is what you asked."
      : "No model was used.";
  const steps = [{ id: "answer", tool: "query", args: { expression: query } }, ...extras];
  const how = `{{$answer|sentence}} ${literal([...remarks, credit].join(" "))}\nQuery: ${literal(query)}`;
  const ending = await unlessRefused(() => followPlan(run, { steps, answer: `${lead}\n\n${how}{{$answer|notes}}` }));
  const { error } = ending;
  const outcome = run.toolbox.results.get("answer");
  if (error || !outcome?.ok) return { ...ending, error: error && { ...error, message: `No answer. ${error.message}` } };
  return { ...ending, query, ...resultOf(outcome), readBy };
}

function refusal({ message, lies }: Obstacle, heading = "", readings: readonly Reading[] = []): Ending {
  const lines = readings.map(({ sentence, query }) => `  ${sentence}\n    ${query}`);
  const parts = [
    `No answer. ${message}`,
    ...(lines.length > 0 ? [`${heading} To pick one, ask its query as the question.\n${lines.join("\n")}`] : []),
    ...(lies === "wording" ? ["For freer wording, add a model with --model (see docs/models.md)."] : []),
  ];
  return { reason: "unanswerable", answer: null, error: { code: "no_answer", message: parts.join("\n\n") }, readings };
}

async function refuse(obstacle: Obstacle, nearest: readonly Checked[], folder: Folder): Promise<Ending> {
  if (nearest.length > 0) {
    const readings = nearest.slice(0, MOST_READINGS).map(({ gist, query }) => ({ sentence: gist, query }));
    return refusal(obstacle, "These are the nearest readings.", readings);
  }
  const examples = (await examplesFor(folder)).map(({ question, reading }) => ({
    sentence: question,
    query: reading.query,
  }));
  return refusal(obstacle, "These can be asked of this data.", examples);
}

function asksForContents(question: string, folder: Folder): boolean {
  const tags = unique(scan(question, folder).map(({ tag }) => tag));
  return (
    tags.includes("CONTENTS") &&
    tags.every(
      (tag) =>
        /^(CONTENTS|FILLER|WORD|STOP|COMMA|TIME|YESNO)$/.test(tag) ||
        (tag === "VARIABLE" && /\bfiles\b/i.test(question)),
    )
  );
}

async function contentsOf({ collection }: Folder): Promise<string> {
  return [describeInventory(inventoryOf(collection)), ...describeVariables(await listVariables(collection))].join("\n");
}

/** Answers where the question has exactly one reading as a query. Otherwise it says why not, and what can be asked. */
export async function answerByPlanner(run: Run, question: string): Promise<Ending> {
  const { workspace, setting } = run.toolbox;
  if (setting.profile !== "standard")
    return refusal(new Obstacle("data", "The planner vouches for its numbers only under the standard profile."));
  const folder = await openFolder(openReader(workspace, setting.engine, run.signal)).catch(asObstacle);
  if (folder instanceof Obstacle) return refusal(folder);
  if (asksForContents(question, folder))
    return { reason: "answered", answer: await contentsOf(folder), readBy: "parser" };
  const { obstacle, readings } = await readQuestion(question, folder);
  const [reading] = readings;
  return obstacle || !reading
    ? refuse(obstacle ?? new Obstacle("wording", ""), readings, folder)
    : answer(run, reading, "parser");
}
