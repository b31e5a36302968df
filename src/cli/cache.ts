import {
  ALL_PARTS,
  bytesIn,
  CACHE_PARTS,
  type CachePart,
  cacheFolder,
  cacheLimit,
  emptyPart,
  entriesOf,
  PASSING_PARTS,
} from "../core/cache.ts";
import { print, printJson } from "./terminal.ts";

const megabytes = (bytes: number): string => `${Math.ceil(bytes / 1e6).toLocaleString("en")} MB`;

const sizesOf = (parts: readonly CachePart[]): Promise<{ part: CachePart; bytes: number }[]> =>
  Promise.all(parts.map(async (part) => ({ part, bytes: bytesIn(await entriesOf(part)) })));

export async function showCache({ json }: { readonly json?: boolean }): Promise<void> {
  const [folder, limit, parts] = [cacheFolder(), cacheLimit(), await sizesOf(ALL_PARTS)];
  if (json) return printJson({ folder, limit, parts });
  print(folder);
  for (const { part, bytes } of parts)
    print(`  ${part.padEnd(10)}${megabytes(bytes).padStart(11)}  ${CACHE_PARTS[part].holds}`);
  print(`EARTH_AGENT_CACHE_GB limits ${PASSING_PARTS.join(", ")} to ${megabytes(limit)} together.`);
}

export async function clearCache({ all, json }: { readonly all?: boolean; readonly json?: boolean }): Promise<void> {
  const parts = await sizesOf(all ? ALL_PARTS : PASSING_PARTS);
  for (const { part } of parts) await emptyPart(part);
  const freed = parts.reduce((sum, { bytes }) => sum + bytes, 0);
  if (json) printJson({ folder: cacheFolder(), freed });
  else print(`Freed ${megabytes(freed)} in ${cacheFolder()}.`);
}
