import { kernelNamed } from "../../engine/kernel.ts";
import type { Reader } from "../reader.ts";
import type lists from "./lists.kernel.ts";
import type { Analyses } from "./lists.kernel.ts";

const pairs = ({ length }: readonly unknown[]): number => length ** 2;

/** Each one's time, in pixels of a formula. */
const EFFORTS: { readonly [Name in keyof Analyses]: (...args: Parameters<Analyses[Name]>) => number } = {
  laggedProducts: ({ length }, lags) => length * lags,
  mannKendall: pairs,
  segmentEnds: (signal) => 10 * pairs(signal),
  senInterval: (samples) => 10 * pairs(samples),
  senSlope: pairs,
  stl: ({ length }, period) => 100 * length * period,
};

/** Runs an analysis whose time grows faster than its list. A long one leaves the calling thread free. */
export function analyse<Name extends keyof Analyses>(
  { engine }: Pick<Reader, "engine">,
  name: Name,
  ...args: Parameters<Analyses[Name]>
): Promise<ReturnType<Analyses[Name]>> {
  const done = engine.aside(kernelNamed<typeof lists>("lists"), { name, args }, EFFORTS[name](...args));
  return done as Promise<ReturnType<Analyses[Name]>>;
}
