import { entryOf } from "../core/collections.ts";
import { throwIfCancelled } from "../core/errors.ts";
import { OPTIONAL_PARTS, type OptionalPart, offerOnNeed, optionalFolder, setUpOptional } from "../core/optional.ts";
import { tell } from "./terminal.ts";

async function ask(part: OptionalPart, signal: AbortSignal | undefined): Promise<void> {
  const { purpose, package: name, version } = OPTIONAL_PARTS[part];
  const { createInterface } = await import("node:readline");
  tell(`${purpose} needs ${name} ${version}. Install it with npm, in ${optionalFolder(part)}? [y/N]`);
  const lines = createInterface({ input: process.stdin, signal });
  const { value: answer = "" } = await lines[Symbol.asyncIterator]().next();
  lines.close();
  throwIfCancelled(signal);
  if (!/^y(es)?$/i.test(answer.trim())) return;
  tell(`Installing ${name}…`, "dim");
  await setUpOptional(part, signal);
}

/** On a terminal, a runtime that the work turns out to need is offered, once. Elsewhere the error names the command. */
export function offerRuntimes(signal: AbortSignal | undefined): void {
  const asked = new Map<OptionalPart, Promise<void>>();
  if (process.stdin.isTTY && process.stderr.isTTY) offerOnNeed((part) => entryOf(asked, part, () => ask(part, signal)));
}
