import { stem } from "../../core/files.ts";
import type { Findings } from "../../core/findings.ts";
import type { Meaning } from "../../sensors/meaning.ts";
import { isCodes } from "../../sensors/meaning.ts";
import type { StatisticName } from "../../stats/statistics.ts";
import { STATISTICS } from "../../stats/statistics.ts";

const CLASS_MAP = /(?<![a-z])(?:land[-_ ]?(?:cover|use)|lulc|class(?:es|ified|ification)?)(?![a-z])/i;
const AMOUNT = /(?<![a-z])(?:percent\w*|pct|fraction|share|count|area|mask|binary|prob\w*|confidence)(?![a-z])/i;

/** Arithmetic on class codes gives a number that is no class and no amount. A mask's mean is a share. */
export function warnOfAveragedCodes(
  meaning: Meaning,
  file: string | undefined,
  statistic: StatisticName,
  findings: Findings,
): void {
  const { needs, noun, gives } = STATISTICS[statistic];
  if (statistic === "min" || statistic === "max" || gives === "count" || meaning.quantity === "mask") return;
  const name = stem(file ?? "");
  const isNamedSo = meaning.scaledBy === "unknown" && CLASS_MAP.test(name) && !AMOUNT.test(name);
  if (!(isCodes(meaning) || (meaning.classes && !meaning.quantity) || isNamedSo)) return;
  const holds = isCodes(meaning) || meaning.classes ? "holds" : "by its name, holds";
  const what = needs === "order" ? noun : "mean, sum or spread";
  findings.warn(
    `${holds} class codes or flags, whose ${what} means nothing. Use class_areas, or a query such as (x == 4).share(space).`,
    { file, caution: "implausible" },
  );
}
