import { Engine, type EngineOptions } from "../engine/engine.ts";

interface CallOptions extends Pick<EngineOptions, "workers" | "queue"> {
  readonly args?: string;
  readonly batch?: string;
}

const NAMES_RASTERS = /\*|\.(tiff?|jp2|nc)\b/i;

/**
 * Node 20 optimises lukewarm code so eagerly that compiling takes a tenth of a short job. Changing a flag makes Node
 * compile its own modules anew, so it waits until the threads have started.
 */
function optimiseLater(): void {
  process.getBuiltinModule("node:v8").setFlagsFromString("--interrupt-budget=1000000");
}

/** The engine for one `tool` or `query` command. Its threads start while the tools are still being loaded. */
export function earlyEngine(
  { workers, queue, args = "", batch }: CallOptions,
  flags: readonly string[],
  readsRasters = Boolean(batch),
): Engine {
  const engine = new Engine({ workers, queue });
  if (!readsRasters && ![args, ...flags].some((word) => NAMES_RASTERS.test(word))) return engine;
  if (process.versions.v8.startsWith("11.")) process.once("worker", (worker) => worker.once("message", optimiseLater));
  engine.warmUp();
  return engine;
}
