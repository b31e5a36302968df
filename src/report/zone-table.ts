import { unique } from "../core/collections.ts";
import { parseCrs } from "../core/crs.ts";
import { parseQuery, type Syntax } from "../query/parse.ts";
import type { Column } from "../render/table-column.ts";
import { readVector } from "../vector/read.ts";
import type { VectorLayer } from "../vector/types.ts";
import { columnOfTable, expressionOf, numbersOf } from "./numbers.ts";
import type { RecordedFiles } from "./recorded-files.ts";
import type { GoodStep } from "./story.ts";

interface ZoneFile {
  readonly file: string;
  readonly groupBy?: string;
  readonly layer?: string;
  readonly crs?: string;
}

/** One number for each zone of a file. */
export interface ZoneTable extends ZoneFile {
  readonly column: Column;
}

const textOf = (syntax?: Syntax): string | undefined => (syntax?.kind === "text" ? syntax.value : undefined);

/** The zones that a term is reduced to. Those of `.within` only select. */
function zonesIn(syntax: Syntax): ZoneFile[] {
  if (syntax.kind === "method")
    return [syntax.subject, ...(syntax.name === "within" ? [] : syntax.args)].flatMap(zonesIn);
  if (syntax.kind !== "call") return [];
  const { name, args, options } = syntax;
  if (name !== "zones") return args.flatMap(zonesIn);
  const [file = "", groupBy, layer, crs] = [args[0], args[1], options.get("layer"), options.get("crs")].map(textOf);
  return [{ file, groupBy, layer, crs }];
}

function tableOfQuery(step: GoodStep): ZoneTable | undefined {
  const { definitions, result } = parseQuery(expressionOf(step));
  const [zones, ...others] = [result, ...definitions.map(([, term]) => term)].flatMap(zonesIn);
  const numbers = numbersOf(step).findLast(
    ({ labels }) => labels[0]?.zone !== undefined && unique(labels.map(({ zone }) => zone)).length === labels.length,
  );
  if (!zones || !numbers || others.some((other) => JSON.stringify(other) !== JSON.stringify(zones))) return undefined;
  const { label, unit, quantity, values, labels } = numbers;
  return { ...zones, column: { label, unit, quantity, values, keys: labels.map(({ zone = null }) => zone) } };
}

export function zoneTableOf(step: GoodStep): ZoneTable | undefined {
  if (expressionOf(step)) return tableOfQuery(step);
  const { zones_path: file, group_by, layer, crs } = step.finished.resolved ?? {};
  const column = columnOfTable(step);
  if (column?.by !== "zone" || typeof file !== "string") return undefined;
  return { file, column, groupBy: group_by?.toString(), layer: layer?.toString(), crs: crs?.toString() };
}

export async function readZones({ file, layer, crs }: ZoneFile, files: RecordedFiles): Promise<VectorLayer> {
  const read = await readVector(await files.locate(file), { guard: files.guard, layer });
  return crs ? { ...read, crs: parseCrs(crs) ?? null } : read;
}
