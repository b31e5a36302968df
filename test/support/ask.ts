import { readFileSync } from "node:fs";
import { join } from "node:path";
import { askWith } from "../../src/agent/ask.ts";
import { scratch } from "./files.ts";
import { folderOf } from "./many-files.ts";
import { scriptedModel } from "./model-server.ts";

/** Every line must parse, so reading a record also checks that it is whole. */
export const eventsOf = (run) =>
  readFileSync(join(run, "run.jsonl"), "utf8")
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));

/** June at `first` and July ten higher. */
export const twoMonths = (first = 301.25) =>
  folderOf(["lst_2020-06-01.tif", "lst_2020-07-01.tif"], (name) => (name.includes("-06-") ? first : first + 10));

/** Asks in this process, over HTTP. Naming the harness keeps the developer's own recipes and servers out. */
export async function askScript(script, { question = "Q", rules = {}, ...options } = {}) {
  const server = await scriptedModel(script, rules);
  const place = "resume" in options ? {} : { data: [await twoMonths()], out: scratch() };
  const setting = { model: "compatible:m", baseUrl: server.url, harness: "earth-agent", retryDelayMs: 1, ...place };
  const result = await askWith(question, { ...setting, ...options });
  return { ...result, requests: server.requests, events: eventsOf(result.run) };
}
