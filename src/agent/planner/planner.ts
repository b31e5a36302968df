import { unique } from "../../core/collections.ts";
import { present } from "../../core/errors.ts";
import { describeInventory, inventoryOf } from "../../data/inventory.ts";
import { openReader } from "../../data/reader.ts";
import { describeVariables, listVariables } from "../../data/variable-list.ts";
import type { Ending } from "../../run/events.ts";
import { followPlan, unlessRefused } from "../../run/follow-plan.ts";
import { resultOf } from "../../run/query-result.ts";
import type { HowRead, Reading } from "../../run/reading.ts";
import type { Run } from "../../run/run.ts";
import type { Proposer } from "../model.ts";
import { examplesFor } from "./examples.ts";
import { type Folder, openFolder } from "./folder.ts";
import { is, Obstacle } from "./phrase.ts";
import { proposedReading } from "./proposals/propose.ts";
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
  // The steps that find cloud are no clearer in words than the remark on them.
  const exactly = /is(nan|finite)\(/.test(query) ? "" : "Computed: {{$answer|sentence}} ";
  const how = `${exactly}${literal([...remarks, credit].join(" "))}\nQuery: ${literal(query)}`;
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
    ...(lies === "wording" ? ["A hosted model reads freer wording: give --model (see docs/models.md)."] : []),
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

async function open({ toolbox: { workspace, setting }, signal }: Run): Promise<Folder | Obstacle> {
  if (setting.profile !== "standard")
    return new Obstacle("data", "The planner vouches for its numbers only under the standard profile.");
  return openFolder(openReader(workspace, setting.engine, signal)).catch(asObstacle);
}

async function answerFrom(folder: Folder, run: Run, question: string, propose?: Proposer): Promise<Ending> {
  if (asksForContents(question, folder))
    return { reason: "answered", answer: await contentsOf(folder), readBy: "parser" };
  const { obstacle, readings } = await readQuestion(question, folder);
  if (!obstacle) return answer(run, present(readings[0]), "parser");
  const proposal = propose && obstacle.lies === "wording" && (await proposedReading(question, folder, propose, run));
  return proposal ? answer(run, proposal, "model") : refuse(obstacle, readings, folder);
}

/** Answers where the question has exactly one reading as a query. Otherwise it says why not, and what can be asked. */
export async function answerByPlanner(run: Run, question: string): Promise<Ending> {
  const folder = await open(run);
  return folder instanceof Obstacle ? refusal(folder) : answerFrom(folder, run, question);
}

/** The same, and a small model tries what could not be read. Undefined for a question that is not one for a query. */
export async function answerByProposal(run: Run, question: string, propose: Proposer): Promise<Ending | undefined> {
  const folder = await open(run);
  if (folder instanceof Obstacle) return undefined;
  const isOfQuery = scan(question, folder).some(
    (word) => word.topic || is(word, "VARIABLE", "STATISTIC", "SHARE", "TREND", "COVER", "ZONES", "CONTENTS", "BARRED"),
  );
  return isOfQuery ? answerFrom(folder, run, question, propose) : undefined;
}
