import { EarthAgentError } from "../../../core/errors.ts";

/** The tools whose bindings apply to a call, the most particular first. */
export type Tools = readonly [string, ...string[]];

export interface Common {
  readonly bands?: readonly number[] | undefined;
  readonly model?: string | undefined;
}

/** Where a text model cannot be had, the error also names the way that needs none. */
export async function suggesting<T>(alternative: string, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    const lacksModel = error instanceof EarthAgentError && error.code === "no_model";
    throw lacksModel ? new EarthAgentError("no_model", error.message, alternative) : error;
  }
}
