import { EarthAgentError } from "../core/errors.ts";
import { quote } from "../core/json.ts";
import { listSome } from "../core/text.ts";
import { withVariable } from "../core/variables.ts";

/** A file holds several rasters, and none was named. */
export class SeveralVariables extends EarthAgentError {
  constructor(
    file: string,
    readonly variables: readonly string[],
    /** Opening one means converting it. */
    readonly costly: boolean,
  ) {
    const example = withVariable(file.replace(/^.*[/\\]/, ""), variables[0]);
    const problem = `${file} holds ${variables.length} variables: ${listSome(variables, 40)}.`;
    super("bad_argument", problem, `Name one after a colon, as in ${quote(example, 300)}.`);
  }
}

/** Picks the raster that `wanted` names, from entries named `group:group:variable`. Groups may be left out. */
export function chooseVariable<T>(
  file: string,
  entries: readonly (readonly [name: string, value: T])[],
  wanted: string | undefined,
  costly = false,
): T {
  const endingIn = (end: string) => entries.filter(([name]) => `:${name}`.toLowerCase().endsWith(end.toLowerCase()));
  const shortest = ([name]: readonly [string, T]): string => {
    const leaf = name.slice(name.lastIndexOf(":") + 1);
    return endingIn(`:${leaf}`).length === 1 ? leaf : name;
  };
  const exact = entries.filter(([name]) => name === wanted);
  const found = wanted === undefined ? entries : exact.length > 0 ? exact : endingIn(`:${wanted}`);
  if (found.length > 1) throw new SeveralVariables(file, found.map(shortest), costly);
  if (found[0]) return found[0][1];
  const held = `It holds: ${listSome(entries.map(shortest), 40)}.`;
  throw new EarthAgentError("not_found", `${file} has no variable ${quote(wanted)}.`, held);
}
