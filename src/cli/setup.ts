import {
  importOptional,
  isSetUp,
  OPTIONAL_PARTS,
  type OptionalPart,
  optionalFolder,
  setUpOptional,
} from "../core/optional.ts";
import { interruptSignal, print, printJson, tell } from "./terminal.ts";

export async function setupCommand(part: OptionalPart, options: { json?: boolean }): Promise<void> {
  const { package: name, version } = OPTIONAL_PARTS[part];
  if (!isSetUp(part)) tell(`Installing ${name} ${version} with npm…`, "dim");
  await setUpOptional(part, interruptSignal());
  await importOptional(part);
  const folder = optionalFolder(part);
  if (options.json) printJson({ ok: true, part, package: name, version, folder });
  else
    print(
      `${name} ${version} is ready in ${folder}.${part === "queue" ? "" : " Models are downloaded when first used."}`,
    );
}
