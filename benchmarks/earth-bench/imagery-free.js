// node benchmarks/earth-bench/imagery-free.js FOLDER
// Executes the experts' own calls for the questions that need no imagery. FOLDER is what `bench fetch --no-imagery` wrote.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { expertSteps, serveExpert } from "./scripted-expert.js";
import { agrees, bench, outcomesOf, printTable, readJson, temporaryFolder } from "./support.js";

const numbersIn = (value) =>
  (
    JSON.stringify(value)
      .replace(/m\^2/, "")
      .match(/-?\d+(\.\d+)?/g) ?? []
  ).map(Number);
const letters = (text) => text.toLowerCase().replace(/[^a-z]/g, "");

/** The images A, B and C in the order that an option such as "B > A = C" claims. */
function holds(ranking, values) {
  const [first, ...rest] = ranking.split(" ");
  let previous = values["ABC".indexOf(first)];
  for (let at = 0; at < rest.length; at += 2) {
    const value = values["ABC".indexOf(rest[at + 1])];
    if (!(rest[at] === "=" ? previous === value : previous > value)) return false;
    previous = value;
  }
  return true;
}

/** The option that the results lead to: a count of one class, a ranking, or the nearest numbers. */
function optionOf({ choices, evaluation }, values) {
  const letterWhere = (fits) => "ABCD"[choices.findIndex(fits)] ?? "none";
  const last = values.at(-1);
  if (last.predicted_class) {
    const asked = letters(evaluation[0].question.split("}").at(-1));
    const count = values.filter(
      (value) => value.predicted_class && asked.includes(`in${letters(value.predicted_class)}`),
    ).length;
    return letterWhere((choice) => Number(choice) === count);
  }
  if (/^[ABC] [>=]/.test(choices[0])) return letterWhere((choice) => holds(choice, values.slice(-3)));
  const found = numbersIn(last);
  const gaps = choices
    .map(numbersIn)
    .map((option) =>
      option.length === found.length
        ? Math.hypot(...option.map((number, at) => number - found[at]))
        : Number.POSITIVE_INFINITY,
    );
  return letterWhere((_, index) => gaps[index] === Math.min(...gaps) && Number.isFinite(gaps[index]));
}

/** Outputs were recorded as JSON or as its text, and a scene's by its class and more. */
function isAsRecorded(value, output) {
  if (value.predicted_class)
    return JSON.stringify(output).match(/predicted_class\W+(\w+)/)?.[1] === value.predicted_class;
  return agrees(value, typeof output === "string" ? JSON.parse(output) : output);
}

export async function executeExperts(source, profile, folder) {
  const questions = readJson(source, "question.json");
  const expert = await serveExpert(questions, "verbatim");
  const flags = [
    "--data",
    folder,
    "--out",
    join(folder, profile),
    "--perception",
    `recorded:${join(source, "model_results.csv")}`,
  ];
  const { run, missingData } = await bench(
    "run",
    join(source, "question.json"),
    "--profile",
    profile,
    ...flags,
    ...expert.flags,
  ).finally(expert.close);
  const scoring = readJson(source, "extracted_tool_calls_GT.json");
  const ran = Object.entries(questions).filter(([id]) => !missingData.includes(id));
  return ran.map(([id, question]) => {
    const [steps, outcomes] = [expertSteps(question), outcomesOf(run, id)];
    const failed = outcomes.filter(({ ok }) => !ok).length;
    const differing = steps.filter(({ output }, at) => outcomes[at].ok && !isAsRecorded(outcomes[at].value, output));
    // The expert's later calls hold the recorded numbers, so after a step that differs they say nothing about ours.
    const isBroken = differing.some(({ name }) => name !== steps.at(-1).name);
    return {
      id: Number(id),
      calls: outcomes.length,
      failed,
      differing: differing.map(({ name }) => name),
      option:
        failed > 0 || isBroken
          ? "none"
          : optionOf(
              question,
              outcomes.map(({ value }) => value),
            ),
      scoringKey: scoring.find(({ question_index }) => question_index === `question${id}`).final_answer,
      questionKey: [question.evaluation[0].gt_answer.whitelist].flat()[0],
    };
  });
}

if (import.meta.filename === process.argv[1]) {
  const source = process.argv[2] ?? "earth-bench";
  if (!existsSync(join(source, "question.json")))
    throw new Error(`${source} has no question.json. Give the benchmark's folder.`);
  const folder = temporaryFolder();
  const [rows, standard] = [
    await executeExperts(source, "earthbench", folder),
    await executeExperts(source, "standard", folder),
  ];
  printTable(
    ["Id", "Calls", "Failed", "Not as recorded", "Option", "Under standard", "Scoring key", "question.json key"],
    rows.map((row, at) => [
      row.id,
      row.calls,
      row.failed,
      row.differing.join(", "),
      row.option,
      standard[at].option,
      row.scoringKey,
      row.questionKey,
    ]),
  );
}
