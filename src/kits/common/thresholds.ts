/** The operator for each way of comparing with a threshold. */
export const COMPARISONS = { above: ">", below: "<", equal: "==", above_equal: ">=", below_equal: "<=" } as const;

export type Comparison = keyof typeof COMPARISONS;

export const ALL_COMPARISONS = Object.keys(COMPARISONS) as Comparison[];

/** 1 where `value` passes and 0 where it fails, but invalid where it is NaN, in either profile. */
export function passes(value: string, comparison: Comparison, threshold: string): string {
  return `keep(${value} ${COMPARISONS[comparison]} ${threshold}, not isnan(${value}))`;
}
