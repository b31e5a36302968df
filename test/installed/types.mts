// Compiles only if the installed package has its type declarations.
import { ask, openToolbox, type RunResult } from "earth-agent";

export const result: Promise<RunResult> = ask("What is the mean NDVI?", { data: ["."], queue: "redis://localhost" });
// @ts-expect-error: a profile is one of two words
openToolbox({ profile: "other" });
