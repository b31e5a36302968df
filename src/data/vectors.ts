import { deserialize } from "node:v8";
import { inSlices, mapping } from "../core/event-loop.ts";
import { exists, sizeOf } from "../core/inputs.ts";
import { kernelNamed } from "../engine/kernel.ts";
import { readVector } from "../vector/read.ts";
import type { Feature, VectorLayer } from "../vector/types.ts";
import type { Reader } from "./reader.ts";
import type vectors from "./vectors.kernel.ts";

/** A smaller file is parsed in about a tenth of a second. */
const LARGE_BYTES = 4_000_000;

/** Reads a vector file and its sidecars within the workspace. A large one is parsed on another thread. */
export async function loadVector(
  path: string,
  layer: string | undefined,
  { workspace, sources, engine }: Reader,
): Promise<VectorLayer> {
  const guard = (file: string): string => {
    sources.add(workspace.readable(file));
    return file;
  };
  if (!exists(guard(path)) || sizeOf(path) <= LARGE_BYTES) return readVector(path, { layer, guard });
  // The guard cannot go to a thread, so the parser comes back for each sidecar, before it has parsed anything.
  for (const allowed = [path]; ; ) {
    const parsed = await engine.aside(kernelNamed<typeof vectors>("vectors"), { path, layer, allowed }, Infinity);
    if ("asksFor" in parsed) {
      allowed.push(guard(parsed.asksFor));
      continue;
    }
    const { parcels, ...rest } = parsed;
    const features = await inSlices(mapping(parcels, (parcel): Feature[] => deserialize(parcel)));
    return { ...rest, features: features.flat() };
  }
}
