import { once } from "node:events";
import { availableParallelism } from "node:os";
import { plural } from "../core/text.ts";
import { Workspace } from "../core/workspace.ts";
import { parseQueueAddress } from "../engine/queue/address.ts";
import { startWorker } from "../engine/queue/worker.ts";
import { type CommonOptions, EXIT } from "./options.ts";
import { interruptSignal, printJson, tell } from "./terminal.ts";

export async function workerCommand(options: CommonOptions & { readonly queue: string }): Promise<void> {
  const { data = ["."], out, json, workers: threads = availableParallelism() } = options;
  const address = parseQueueAddress(options.queue);
  const workspace = new Workspace({ data, out, confined: true });
  const folders = [...workspace.data, workspace.out];
  const stopped = once(interruptSignal(), "abort");
  const { build, close } = await startWorker({ address, folders, threads, onNotice: (text) => tell(text, "yellow") });
  if (json) printJson({ queue: address.shown, build, threads, folders });
  else tell(`Working for ${address.shown} on ${plural(threads, "thread")}, as ${build}, in ${folders.join(" and ")}.`);
  await stopped;
  const tasks = await close();
  if (json) printJson({ tasks });
  else tell(`Stopped after ${plural(tasks, "task")}.`);
  // If the server is away, BullMQ would go on waiting for it.
  process.stdout.write("", () => process.exit(EXIT.done));
}
