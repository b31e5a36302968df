import { type FetchOptions, fetchBenchmark } from "../bench/fetch.ts";
import { generatePractice } from "../bench/practice/generate.ts";
import { listSome, plural } from "../core/text.ts";
import { interruptSignal, print, printJson, progressBar, tell } from "./terminal.ts";

interface DataOptions {
  readonly out: string;
  readonly json?: boolean;
}

const nextStep = (questions: string): string => `Next: earth-agent bench run ${questions} --model PROVIDER:NAME`;

export async function generateCommand(options: DataOptions & { readonly seed: number }): Promise<void> {
  const bar = progressBar("questions");
  const made = await generatePractice(options.out, options.seed, { signal: interruptSignal(), onProgress: bar.update });
  bar.close();
  if (options.json) return printJson(made);
  print(`Wrote ${plural(made.count, "synthetic question")} with ${plural(made.files, "raster")} to ${options.out}.`);
  tell(nextStep(made.questions), "dim");
}

export async function fetchCommand(options: DataOptions & FetchOptions): Promise<void> {
  const bar = progressBar("imagery");
  const onWait = (ms: number): void =>
    tell(`The hub limits its requests: waiting ${Math.ceil(ms / 1000)} s.`, "yellow");
  const watching = { signal: interruptSignal(), onProgress: bar.update, onWait };
  const got = await fetchBenchmark(options.out, { ...options, ...watching });
  bar.close();
  if (got.withoutImagery.length > 0)
    tell(`The data set has no imagery for question ${listSome(got.withoutImagery, 8)}.`, "yellow");
  if (options.json) return printJson(got);
  print(
    `${options.out} holds the questions, the key and ${plural(got.files, "image")} (${(got.bytes / 1e6).toFixed(1)} MB).`,
  );
  tell(nextStep(got.questions), "dim");
}
