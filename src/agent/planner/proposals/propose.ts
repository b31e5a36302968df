// A small model proposes a query, and the product checks it.

import type { Run } from "../../../run/run.ts";
import type { Proposer } from "../../model.ts";
import type { Folder } from "../folder.ts";
import { Obstacle } from "../phrase.ts";
import { asObstacle, type Checked, check } from "../read.ts";
import { scan } from "../words/scan.ts";
import { type Facts, factsOf } from "./facts.ts";
import { queryGrammar } from "./grammar.ts";
import { OPENING, requestFor } from "./prompt.ts";

const MOST_TRIES = 2;

async function checked(query: string, { demands, frame }: Facts, folder: Folder): Promise<Checked> {
  const holds = (piece: string): boolean =>
    query
      .split(piece)
      .slice(1)
      .some((after) => !(/\d$/.test(piece) && /^\.?\d/.test(after)));
  const unmet = demands.find(({ ways }) => !ways.some((pieces) => pieces.every(holds)));
  if (unmet)
    throw new Obstacle("wording", `It leaves out "${unmet.text}".`, `Use ${unmet.ways[0]?.join(" and ").trim()}`);
  const { value } = await folder.plan(query);
  if (value.axis !== "none" || value.slices.length > 1)
    throw new Obstacle("wording", "It gives more than one number.", "End it with a step over time.");
  const [unit] = frame
    .find("UNIT")
    .flatMap((each) => (each.unit && !/^(degrees|dB|nW)$/.test(each.unit) ? each.unit : []));
  if (unit && !value.measure.unit?.startsWith(unit) && !/\.(share|sum)\(\w+\)$/.test(query))
    throw new Obstacle("wording", `It is not in ${unit}.`, `Use .to("${unit}")`);
  const format = /\.share\(\w+\)(\.\w+\(time\))?$/.test(query) && !/\.sum\(time\)$| - /.test(query) ? "|percent" : "";
  const lead = `As the model read the question, the answer is {{$answer${format}}}{{$answer|interval}}.`;
  return check({ query, lead, remarks: [...frame.remarks] }, folder, frame.has("MASK:on"));
}

/** Undefined where no proposal passes the checks. */
export async function proposedReading(
  question: string,
  folder: Folder,
  propose: Proposer,
  run: Run,
): Promise<Checked | undefined> {
  const words = scan(question, folder);
  const facts = await factsOf(words, folder).catch(asObstacle);
  if (facts instanceof Obstacle) return undefined;
  const [turns, grammar] = [[requestFor(question, words, facts, folder)], queryGrammar(facts)];
  for (let turn = 1; turn <= MOST_TRIES; turn++) {
    const began = performance.now();
    const { text, usage } = await propose({ opening: OPENING, turns, grammar, signal: run.signal });
    run.emit({
      type: "model_replied",
      turn,
      text,
      calls: [],
      messages: [],
      usage,
      ms: Math.round(performance.now() - began),
    });
    const reading = await checked(text, facts, folder).catch(asObstacle);
    if (!(reading instanceof Obstacle)) return reading;
    turns.push(text, `${reading.message}\nWrite the whole query again.`);
  }
  return undefined;
}
