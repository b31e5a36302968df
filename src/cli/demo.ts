import { resolve } from "node:path";
import type { AskOptions } from "../agent/ask.ts";
import { EarthAgentError } from "../core/errors.ts";
import { writeLandsatYear } from "../synthetic/landsat-year.ts";
import { askCommand } from "./ask.ts";
import type { CommonOptions } from "./options.ts";
import { fromHere } from "./run-view.ts";
import { tell } from "./terminal.ts";

const PAPERS_EXAMPLE =
  "Estimate land surface temperature by the single-channel method from NDVI and thermal band 10, and give the difference between the summer and autumn means.";

export async function demoCommand(question: string | undefined, options: CommonOptions & AskOptions): Promise<void> {
  if (options.data)
    throw new EarthAgentError(
      "usage",
      "demo makes its own data.",
      'For yours, run "earth-agent ask QUESTION --data DIR".',
    );
  const folder = resolve(options.out, "synthetic-year");
  const { summer, autumn } = await writeLandsatYear(folder);
  tell(`Data: a synthetic Landsat-like year with clouds, in ${fromHere(folder)}`, "dim");
  tell(`Question: ${question ?? PAPERS_EXAMPLE}\n`, "bold");
  await askCommand(question ?? PAPERS_EXAMPLE, { model: "none", ...options, data: [folder] });
  if (question === undefined)
    tell(`In the simulation, the true difference is ${(summer - autumn).toFixed(2)} K.`, "dim");
}
