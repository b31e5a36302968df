import { unique } from "../core/collections.ts";
import { present } from "../core/errors.ts";
import { applyScale, type Lattice } from "./formula/program.ts";
import { DIGIT_BINS, DIGIT_BITS, type Tally, type TallyPass } from "./reducers.ts";

/** Runs one pass over all the pixels, handing over each task's tables. */
export type RunPass = (pass: TallyPass, take: (tables: readonly Tally[]) => void) => Promise<void>;

/** A wanted order statistic: the digits of its key found so far, and its rank among the keys that share them. */
interface Target {
  prefix: bigint;
  rank: number;
}

function keyBits(lattice: Lattice): number {
  return lattice.kind === "integer" ? lattice.bits : lattice.kind === "float32" ? 32 : 64;
}

function valueOfKey(key: bigint, lattice: Lattice): number {
  if (lattice.kind === "integer") return applyScale(Number(key) + lattice.lowest, lattice.scale, lattice.offset);
  const bits = keyBits(lattice);
  const sign = 1n << BigInt(bits - 1);
  const pattern = key & sign ? key ^ sign : BigInt.asUintN(bits, ~key);
  const view = new DataView(new ArrayBuffer(8));
  view.setBigUint64(0, pattern);
  return bits === 32 ? view.getFloat32(4) : view.getFloat64(0);
}

async function countDigits(runPass: RunPass, pass: TallyPass): Promise<Float64Array[]> {
  const totals = pass.prefixes.map(() => new Float64Array(DIGIT_BINS));
  await runPass(pass, (tables) => {
    for (const [index, { first, counts }] of tables.entries()) {
      const total = present(totals[index]).subarray(first);
      for (let bin = 0; bin < counts.length; bin++) total[bin] = (total[bin] as number) + (counts[bin] as number);
    }
  });
  return totals;
}

function descend(target: Target, counts: Float64Array): void {
  let bin = 0;
  for (; target.rank >= present(counts[bin]); bin++) target.rank -= counts[bin] as number;
  target.prefix = (target.prefix << BigInt(DIGIT_BITS)) | BigInt(bin);
}

/**
 * Exact percentiles in bounded memory, by radix selection: each pass fixes 16 more bits of the wanted values.
 * So 16-bit imagery needs one pass, float32 two and float64 four. Between ranks the result is linear.
 */
export async function selectPercentiles(
  lattice: Lattice,
  percents: readonly number[],
  runPass: RunPass,
): Promise<{ count: number; values: number[] }> {
  let shift = keyBits(lattice) - DIGIT_BITS;
  const first = present((await countDigits(runPass, { lattice, shift, prefixes: [0n] }))[0]);
  const count = first.reduce((a, b) => a + b, 0);
  if (count === 0) return { count, values: percents.map(() => Number.NaN) };
  const ranks = percents.map((percent) => ((count - 1) * percent) / 100);
  const targets = ranks
    .flatMap((rank) => [Math.floor(rank), Math.ceil(rank)])
    .map((rank): Target => ({ prefix: 0n, rank }));
  for (const target of targets) descend(target, first);
  while (shift > 0) {
    shift -= DIGIT_BITS;
    const prefixes = unique(targets.map((target) => target.prefix));
    const counts = await countDigits(runPass, { lattice, shift, prefixes });
    for (const target of targets) descend(target, present(counts[prefixes.indexOf(target.prefix)]));
  }
  const values = ranks.map((rank, index) => {
    const [low, high] = [0, 1].map((side) => valueOfKey(present(targets[2 * index + side]).prefix, lattice)) as [
      number,
      number,
    ];
    return low + (high - low) * (rank - Math.floor(rank));
  });
  return { count, values };
}
