import { toFailure } from "../core/errors.ts";
import { Engine } from "../engine/engine.ts";
import type { CommonOptions } from "./options.ts";
import { tell } from "./terminal.ts";

/** Fails unless the queue has a worker, before a model has been paid for a plan that cannot run. */
export async function requireQueue({ queue }: Pick<CommonOptions, "queue">): Promise<number | undefined> {
  const engine = new Engine({ queue });
  try {
    return await engine.queue?.ready();
  } finally {
    await engine.close();
  }
}

/** A server only warns, since its workers may start later. */
export function warnOfQueue(options: CommonOptions): void {
  requireQueue(options).catch((error: unknown) => tell(`Warning: ${toFailure(error).message}`, "yellow"));
}
