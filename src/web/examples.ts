import { exampleQuestions } from "../agent/planner/examples.ts";
import { Collection } from "../data/collection.ts";
import type { Reader } from "../data/reader.ts";
import { fieldsOfSlice, planQuery } from "../query/query.ts";
import { spelled } from "./area.ts";

const MOST_QUERIES = 2;
const MOST_TRIED = 4;

/** It reads no pixel. */
async function opens(source: string, reader: Reader): Promise<boolean> {
  const { value } = await planQuery(source, reader);
  const [slice] = value.axis === "space" ? value.slices : [];
  return value.axis === "space" && slice !== undefined && (await fieldsOfSlice(value, slice, reader)).length > 0;
}

/** Questions that the data can answer. Where words would be ambiguous they are queries, which can be asked as well. */
export async function examplesOn(reader: Reader): Promise<string[]> {
  const questions = await exampleQuestions(reader);
  if (questions.length > 0) return questions;
  const collection = await Collection.open(reader.workspace, reader.scenes);
  const files = [...collection.rasters].slice(0, MOST_TRIED);
  const sources = [
    ...["ndvi", "lst"].filter((name) => collection.offers(name)),
    ...files.map(([{ bands }, name]) => `files(${spelled(name)}${bands.length > 1 ? ", band=1" : ""})`),
  ];
  const queries: string[] = [];
  for (const source of sources)
    if (queries.length < MOST_QUERIES && (await opens(source, reader).catch(() => false)))
      queries.push(`${source}.mean(space)`);
  return queries;
}
