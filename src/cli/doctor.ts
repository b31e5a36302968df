import { toFailure } from "../core/errors.ts";
import { redact } from "../core/secrets.ts";
import { type Check, checksFor, type DoctorOptions, type Finding } from "./doctor-checks.ts";
import { finish } from "./options.ts";
import { print, printJson } from "./terminal.ts";

async function examine(check: Check): Promise<Finding> {
  try {
    return await check();
  } catch (error) {
    return { status: "failed", message: redact(toFailure(error).message) };
  }
}

export async function doctorCommand(options: DoctorOptions): Promise<void> {
  const checks: ({ name: string } & Finding)[] = [];
  for (const [name, check] of checksFor(options)) {
    const finding = await examine(check);
    checks.push({ name, ...finding });
    if (!options.json) print(`${finding.status.padEnd(8)}${name.padEnd(15)}${finding.message}`);
  }
  const ok = checks.every(({ status }) => status !== "failed");
  if (options.json) printJson({ ok, checks });
  finish(ok);
}
