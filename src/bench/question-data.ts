import { existsSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { EarthAgentError } from "../core/errors.ts";
import { isFolder, isInside, realPath } from "../core/files.ts";
import { listSome } from "../core/text.ts";
import { DATA_ROOT, QUESTIONS_NAME, type Question } from "./questions.ts";
import { TRUTH_NAME } from "./truth.ts";

/** The names that the expert's first listing gave. */
function recordedFiles({ expert }: Question): string[] {
  const output = expert.find(({ name }) => name === "get_filelist")?.output;
  const names = Array.isArray(output) ? output.filter((name) => typeof name === "string") : [];
  return names.map((name) => basename(name)).filter((name) => /^[^.]/.test(name));
}

/** `root` may be the folder of the questions' folders, or one or two levels above it. */
export function dataFolderOf(question: Question, root: string): string {
  const places = ["", "data", DATA_ROOT].map((level) => resolve(root, level, question.folder));
  return places.find(isFolder) ?? resolve(root, "data", question.folder);
}

/** Why a question cannot be put, if its files are not there. Half a time series would give a plausible wrong answer. */
export function missingImagery(question: Question, folder: string, allowIncomplete = false): string | undefined {
  if (!isFolder(folder)) return `${folder} does not exist.`;
  const present = new Set(readdirSync(folder).filter((name) => !name.startsWith(".")));
  if (present.size === 0) return `${folder} is empty.`;
  const real = realPath(folder);
  const outside = [...present].find((name) => !isInside(real, realPath(join(real, name))));
  if (outside || basename(real) !== question.folder)
    return `${join(folder, outside ?? "")} is a link that the agent may not follow. Put the files themselves there.`;
  const expected = new Set(recordedFiles(question));
  if (allowIncomplete || present.size >= expected.size) return undefined;
  const absent = [...expected].filter((name) => !present.has(name));
  return `${folder} has ${present.size} of ${expected.size} files; it lacks ${listSome(absent)}. --allow-incomplete runs it anyway.`;
}

/** Empty files under the recorded names: they can be listed and looked up, and no number can come of them. */
export function standInFolder(question: Question, root: string): string {
  const folder = join(root, question.folder);
  mkdirSync(folder, { recursive: true });
  for (const name of recordedFiles(question)) writeFileSync(join(folder, name), "");
  return folder;
}

/** The agent may read all of a question's folder, so neither the answers nor other questions' runs may lie in it. */
export function requireNoAnswersIn(folder: string, questionsPath: string, out: string): void {
  const near = [QUESTIONS_NAME, TRUTH_NAME].flatMap((name) => [join(folder, name), join(dirname(questionsPath), name)]);
  const exposed = [...[questionsPath, ...near].filter((path) => existsSync(path)), out].find((path) =>
    isInside(realPath(folder), realPath(resolve(path))),
  );
  if (exposed)
    throw new EarthAgentError(
      "forbidden_path",
      `${exposed} lies in ${folder}, where the agent could read it.`,
      "Move it out of that folder.",
    );
}
