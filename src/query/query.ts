import { groupBy, mapInOrder, unique } from "../core/collections.ts";
import { present } from "../core/errors.ts";
import { pixelCount, sharedWindow, wholeWindow } from "../core/grid.ts";
import { byCodePoint, plural } from "../core/text.ts";
import { keepingTotals } from "../data/fields/counts.ts";
import { cropped, windowAround } from "../data/fields/crop.ts";
import { ownerOf } from "../data/fields/extents.ts";
import type { Field } from "../data/fields/field.ts";
import type { Reader } from "../data/reader.ts";
import type { Calibration } from "../data/scenes/physical.ts";
import { keptWithin } from "./arithmetic.ts";
import type { Reduced } from "./compile.ts";
import { Compiler } from "./compile.ts";
import type { Measurement } from "./measurement.ts";
import type { Query } from "./parse.ts";
import { isArea, parseQuery } from "./parse.ts";
import { planPasses, rastersBehind, runPasses } from "./passes.ts";
import { sentenceOf } from "./sentence.ts";
import type { Host } from "./sources.ts";
import type { Lazy, Rasters, Slice, Value } from "./values.ts";

/** A query that has been parsed, bound to the data and checked. No pixel has been read. */
export interface QueryPlan {
  readonly query: Query;
  readonly value: Value;
  readonly sentence: string;
  /** What the result is made of. */
  readonly contents: readonly Lazy<unknown>[];
  readonly passes: readonly Measurement[][];
  readonly named: ReadonlyMap<string, Value>;
  readonly reduced: readonly Reduced[];
  readonly ranked: Readonly<Compiler["ranked"]>;
  /** Where each variable comes from, in words. */
  readonly origins: ReadonlyMap<string, string>;
  readonly isOfDataFolders: boolean;
}

export async function planQuery(
  expression: string,
  host: Host,
  { offset }: Pick<Calibration, "offset"> = {},
): Promise<QueryPlan> {
  const query = parseQuery(expression);
  const compiler = new Compiler(query, host);
  const value = await compiler.value(query.result, { words: [], key: "", offset });
  const { named, reduced, ranked } = compiler;
  // Numbers that are only named are wanted too, so that one query can ask several things.
  const beside: Value[] = [];
  for (const [name, term] of value.axis === "space" ? [] : query.definitions.toReversed())
    if (!named.has(name) && !isArea(term))
      beside.push(
        await compiler.value({ kind: "name", name, from: term.to, to: term.to }, { words: [], key: "", offset }),
      );
  const origins = compiler.origins();
  const contents = [value, ...beside.filter(({ axis }) => axis !== "space")].flatMap(({ slices }) =>
    slices.map(({ content }): Lazy<unknown> => content),
  );
  return {
    query,
    value,
    sentence: sentenceOf(query, (name) => named.has(name) || compiler.namedAreas.has(name), origins),
    contents,
    passes: planPasses(contents),
    named,
    reduced,
    ranked,
    origins,
    isOfDataFolders: !host.collection,
  };
}

/** Computes every number that the result needs. A result that still has space is left as fields, to be written. */
export async function runPlan({ contents, passes }: QueryPlan, host: Host): Promise<void> {
  await host.engine.expect(rastersBehind(contents, true).reduce((sum, { grid }) => sum + pixelCount(grid), 0));
  await runPasses(passes, host);
}

/** The fields of one time of a raster result, cut to its areas: the value, and a trend's p-value. */
export async function fieldsOfSlice(
  { areas, measure, withP }: Rasters,
  { content }: Slice<Field>,
  reader: Reader,
): Promise<Field[]> {
  const [first, ...others] = withP ? await withP.get() : [keepingTotals(await content.get(), reader.findings, false)];
  const { grid, meaning } = present(first);
  const placed = await mapInOrder(areas, 1, (area) => area.on(ownerOf(present(first)), reader));
  const window = placed.reduce(
    (shared, { shapes }) => sharedWindow(shared, windowAround(shapes, grid)),
    wholeWindow(grid),
  );
  if (pixelCount(window) === 0) return [];
  const { quantity, unit } = measure;
  const described = {
    ...present(first),
    meaning: { ...meaning, quantity, unit, bandName: quantity === meaning.quantity ? meaning.bandName : undefined },
  };
  const fields = await mapInOrder([described, ...others], 1, (field) => keptWithin(field, areas, reader));
  return areas.length > 0 ? fields.map((field) => cropped(field, window)) : fields;
}

export interface Explanation {
  readonly sentence: string;
  readonly files: readonly string[];
  /** Each reads its files once. */
  readonly passes: readonly { readonly computes: readonly string[]; readonly files: number }[];
}

export function explain({ sentence, value, contents, passes }: QueryPlan, { workspace, sources }: Host): Explanation {
  const reducing = passes.map((pass) => ({
    computes: [...groupBy(pass, ({ step }) => step)].map(
      ([step, some]) =>
        `${step.description}, for ${plural(some.length, "image")}${step.ranks ? " (a large one is read up to four times)" : ""}`,
    ),
    files: rastersBehind(pass).length,
  }));
  const writing = { computes: [`write ${plural(contents.length, "raster")}`], files: rastersBehind(contents).length };
  const files = unique([...rastersBehind(contents, true).map(({ path }) => path), ...sources]).map((path) =>
    workspace.nameOf(path),
  );
  return {
    sentence,
    files: files.sort(byCodePoint),
    passes: value.axis === "space" ? [...reducing, writing] : reducing,
  };
}
