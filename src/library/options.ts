import * as z from "zod";
import { EarthAgentError } from "../core/errors.ts";
import { isRecord, quote } from "../core/json.ts";
import { POLICIES } from "../engine/policy.ts";

const path = z.string().min(1);
/** Numbers often come from the environment or a command line, as text. */
const amount = z
  .union([z.number(), z.literal(Infinity), z.string().trim().min(1).transform(Number).pipe(z.number())])
  .refine((value) => value >= 0);
const callback = z.custom((value) => typeof value === "function");
const kit = z.custom((value) => isRecord(value) && typeof value.name === "string" && Array.isArray(value.tools));

/** What each option takes, and how an error says that. */
const OPTIONS: Readonly<Record<string, readonly [z.ZodType, string]>> = {
  data: [z.union([path.transform((folder) => [folder]), z.array(path)]), "a folder or a list of folders"],
  out: [path, "a folder"],
  profile: [z.enum(Object.keys(POLICIES)), Object.keys(POLICIES).join(" or ")],
  workers: [amount.refine(Number.isInteger), "a whole number, 0 or more"],
  queue: [path, "an address such as redis://HOST:PORT"],
  kits: [z.array(kit), "a list of {name, summary, tools}"],
  signal: [z.custom((value) => typeof Object(value).aborted === "boolean"), "an AbortSignal"],
  onEvent: [callback, "a function"],
  onProgress: [callback, "a function"],
  model: [z.string(), 'a name such as "ollama:qwen3"'],
  baseUrl: [z.string(), "a URL"],
  resume: [path, "the folder of a run"],
  maxSteps: [amount, "a number"],
  maxTokens: [amount, "a number"],
  maxSeconds: [amount, "a number"],
  contextTokens: [amount, "a number"],
};

/** JavaScript has no compiler to check options. Unknown ones are let be, so that one object can serve every function. */
export function checkedOptions<Options extends object>(given: Options | undefined): Options {
  const options: unknown = given ?? {};
  if (!isRecord(options))
    throw new EarthAgentError("usage", `The options are ${quote(options)}.`, 'Give an object, such as {data: "DIR"}.');
  const entries = Object.entries(options).map(([name, value]) => {
    const [schema, wanted] = OPTIONS[name] ?? [];
    if (!schema || value === undefined || value === null) return [name, value ?? undefined];
    const { success, data } = schema.safeParse(value);
    if (success) return [name, data];
    throw new EarthAgentError(
      "usage",
      `The option ${name} cannot be ${name === "queue" ? "that" : quote(value)}.`,
      `Give ${wanted}.`,
    );
  });
  return Object.fromEntries(entries) as Options;
}

export function requireText(value: unknown, what: string): string {
  if (typeof value === "string") return value;
  throw new EarthAgentError("usage", `The first argument is ${quote(value)}.`, `Give ${what} first, as text.`);
}
