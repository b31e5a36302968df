import { groupBy } from "../core/collections.ts";
import { isRecord, tryParseJson } from "../core/json.ts";
import { listSome } from "../core/text.ts";

/** What the codes of a map stand for. */
export interface Legend {
  /** The names of a map's classes, by their codes. */
  readonly classes?: Readonly<Record<number, string>>;
  /** Their customary colours, as `#rrggbb`. */
  readonly classColours?: Readonly<Record<number, string>>;
}

const MOST_LISTED = 44;

export type ClassRow = readonly [code: number, name: string, colour?: string];

export function legend(rows: readonly ClassRow[]): Legend {
  const coloured = rows.flatMap(([code, , colour]) => (colour ? [[code, colour]] : []));
  return {
    classes: Object.fromEntries(rows.map(([code, name]) => [code, name])),
    classColours: coloured.length > 0 ? Object.fromEntries(coloured) : undefined,
  };
}

/** As in "10 tree cover, 20 shrubland". */
export function listClasses({ classes = {} }: Legend): string {
  const byName = groupBy(Object.entries(classes), ([, name]) => name);
  const listed = [...byName].map(([name, rows]) => `${rows.map(([code]) => code).join(" or ")} ${name}`);
  return listSome(listed, MOST_LISTED);
}

/** As an output records it: `{"10": {"name": "tree cover", "colour": "#006400"}}`. */
export function legendText({ classes, classColours }: Legend): string | undefined {
  const entries = Object.entries(classes ?? {}).map(([code, name]) => [code, { name, colour: classColours?.[+code] }]);
  return classes && JSON.stringify(Object.fromEntries(entries));
}

export function legendIn(text: string | undefined): Legend {
  const recorded = text && tryParseJson(text);
  if (!isRecord(recorded)) return {};
  return legend(
    Object.entries(recorded).flatMap(([code, entry]): ClassRow[] => {
      if (!isRecord(entry) || typeof entry.name !== "string" || !Number.isFinite(+code)) return [];
      return [[+code, entry.name, /^#[\da-f]{6}$/i.exec(String(entry.colour))?.[0]]];
    }),
  );
}
