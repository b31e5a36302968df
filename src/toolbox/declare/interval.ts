import { brief } from "../../core/text.ts";
import type { Interval } from "./outcome.ts";

/** Such as "95% interval 1.2 to 3.4, from 12 and 14 dates". */
export function describeInterval(
  { low, high, dates }: Interval,
  format: (value: number) => string = (value) => brief(value, 4),
): string {
  const behind = `${dates.join(" and ")} ${dates.every((count) => count === 1) ? "date" : "dates"}`;
  if (low === null || high === null) return `no interval: too few values, with ${behind}`;
  return `95% interval ${format(low)} to ${format(high)}, from ${behind}`;
}
