import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { makeRaster, scratch } from "./files.ts";

/** An entry of question.json. Each step is `[tool, arguments, output]`. */
export function questionEntry(id, steps, key = "B") {
  const entry = (type, question) => ({ type, question, gt_answer: { whitelist: key } });
  return {
    choices: [1, 2.5, 4, 9],
    evaluation: [
      { ...entry("Instruction Following", `Steps of ${id}.`), data: `benchmark/data/question${id}  ` },
      entry("Autonomous Planning", `Goal of ${id}?`),
    ],
    dialogs: steps.flatMap(([name, args, content]) => [
      { role: "assistant", tool_calls: [{ function: { name, arguments: args } }] },
      { role: "tool", content: { content } },
    ]),
  };
}

/** List two rasters, double the first by subtracting its negative, and take the mean. */
export function expertCalls(id) {
  const data = `benchmark/data/question${id}`;
  return [
    ["get_filelist", { dir_path: data }, ["a.tif", "b.tif"]],
    ["subtract", { img1_path: `${data}/a.tif`, img2_path: `${data}/b.tif`, output_path: `question${id}/twice.tif` }],
    ["calc_batch_image_mean", { file_list: [`benchmark/out/question${id}/twice.tif`] }, [2.5]],
  ];
}

/** A small benchmark whose question file lies beside the questions' folders. */
export async function smallBenchmark(ids, more = {}) {
  const folder = scratch();
  for (const id of ids) {
    mkdirSync(join(folder, `question${id}`));
    await makeRaster(join(folder, `question${id}`, "a.tif"), [[1, 1.5]]);
    await makeRaster(join(folder, `question${id}`, "b.tif"), [[-1, -1.5]]);
  }
  const entries = Object.fromEntries(ids.map((id) => [id, questionEntry(id, expertCalls(id))]));
  const questions = join(folder, "question.json");
  writeFileSync(questions, JSON.stringify({ ...entries, ...more }));
  return { folder, questions, out: join(scratch(), "run") };
}

export const promptOf = ({ body }) => body.messages.find(({ role }) => role === "user").content;
export const idOf = (request) => /(?:Goal|Steps) of (\d+)/.exec(promptOf(request))[1];

/** A script for `scriptedModel` that makes the calls of whichever question it is asked, and then answers. */
export function following(callsOf, answerOf = () => "B") {
  return [
    (request) => {
      const [tool, args] = callsOf(idOf(request))[request.results.length] ?? [];
      return tool ? { calls: [{ tool, args }] } : { text: `<Answer>${answerOf(idOf(request))}<Answer>` };
    },
  ];
}
