// In which order a question's statistics apply, and along which axes it says they go.

import { present } from "../../../core/errors.ts";
import { type Axis, is, isChinese, type Phrase } from "../phrase.ts";
import { type Frame, misplaced, several } from "./frame.ts";

const BREAKS = ["STOP", "COMMA", "WORD:and", "WORD:next"];
const SPREADS = /^(std|variance|cv|range|iqr|skewness|kurtosis)$/;

export const isExtreme = (step: Phrase | undefined): boolean => is(step, "STATISTIC:max", "STATISTIC:min");
const isFree = ({ tag, axis, grain, form }: Phrase): boolean =>
  tag === "STATISTIC" && !axis && !grain && form !== "selector";

export function clausesOf(core: readonly Phrase[]): Phrase[][] {
  const clauses: Phrase[][] = [[]];
  for (const [index, phrase] of core.entries()) {
    const goesOn = is(phrase, "COMMA") && is(core[index + 1], "WORD:of", "COMMA");
    if (is(phrase, ...BREAKS) && !goesOn) clauses.push([]);
    clauses.at(-1)?.push(phrase);
  }
  return clauses;
}

/** The nearer to the variable, the sooner: "the maximum of the monthly mean NDVI", "日平均温度的最大值". */
function fromInside(clause: readonly Phrase[], isStep: (phrase: Phrase) => boolean): Phrase[] {
  const noun = clause.findLastIndex(({ tag }) => tag === "VARIABLE");
  if (noun < 0) return clause.some(isChinese) ? clause.filter(isStep) : clause.filter(isStep).reverse();
  const [before, after] = [clause.slice(0, noun).filter(isStep).reverse(), clause.slice(noun + 1).filter(isStep)];
  const isCompound =
    after[0] &&
    after[0] === clause[noun + 1] &&
    !is(clause[noun - 1], "STATISTIC", "GRAIN", "AXIS") &&
    is(after[0], "STATISTIC") &&
    !after[0].form &&
    !isChinese(after[0]);
  return isCompound ? [present(after[0]), ...before, ...after.slice(1)] : [...before, ...after];
}

/** Gives the words of one clause that name an axis to the statistics that they go with. */
function withAxes(clause: readonly Phrase[], ordered: readonly Phrase[], frame: Frame): Phrase[] {
  const steps = [...ordered];
  const mark = (step: Phrase | undefined, marker: Phrase, more: Partial<Phrase>): void => {
    if (!step) return;
    steps[steps.indexOf(step)] = { ...step, ...more };
    frame.use(marker);
  };
  const nearest = (marker: Phrase, fits: (step: Phrase) => boolean): Phrase | undefined => {
    const gap = ({ at }: Phrase): number =>
      Math.abs(clause.findIndex((each) => each.at === at) - clause.indexOf(marker) - 0.1);
    return steps.filter(fits).sort((a, b) => gap(a) - gap(b))[0];
  };
  const has = (...axes: Axis[]): boolean => steps.some(({ axis }) => axis && axes.includes(axis));
  const markers = (axis: Axis): Phrase[] => clause.filter((each) => each.tag === "AXIS" && each.axis === axis);
  for (const marker of markers("extreme")) mark(nearest(marker, isExtreme), marker, { axis: "extreme" });
  for (const marker of markers("pixel"))
    mark(
      nearest(marker, (step) => is(step, "STATISTIC") && step.axis !== "space"),
      marker,
      { axis: "pixel" },
    );
  for (const marker of clause.filter((each) => is(each, "EACH:time"))) {
    const isTrendUnit = marker.form === "participle" && frame.has("TREND", "CHANGE");
    const neighbour = steps.find(({ at }) => at === frame.beside(marker, 1)?.at && at !== undefined);
    const owner =
      steps.find(({ axis }) => axis === "pixel") ?? (neighbour && isFree(neighbour) ? neighbour : undefined);
    if (isTrendUnit) continue;
    if (marker.grain && owner && !owner.grain) mark(owner, marker, { grain: marker.grain });
    else if ((marker.grain ?? "day") === "day" && !has("space") && !is(steps.find(isFree), "STATISTIC:sum"))
      mark(steps.find(isFree), marker, { axis: "space" });
  }
  for (const marker of markers("space")) {
    const owner = steps.filter(
      (step) => isFree(step) && step.key !== "sum" && (step.form !== "superlative" || !frame.has("WHICH", "WORD:when")),
    );
    const isAdjective =
      marker.key === "space" && is(frame.beside(marker, 1), "VARIABLE", "GRAIN") && !/spatial|空间/i.test(marker.text);
    if (has("space", "extreme") || frame.has("CORRELATION", "SHARE", "AREA")) frame.use(marker);
    else if (isAdjective && !is(owner[0], "STATISTIC:mean"))
      steps.unshift({ ...present(frame.use(marker)[0]), tag: "STATISTIC", key: "mean" });
    else mark(owner[0], marker, { axis: "space" });
    if (!/spatial|空间/i.test(marker.text)) frame.use(marker);
  }
  for (const marker of markers("zone")) mark(steps.findLast(isFree), marker, { axis: "zone" });
  for (const marker of markers("time")) {
    const owner =
      has("time", "pixel") || frame.has("TREND", "CORRELATION", "WHICH:time", "COUNT:time", "WORD:when")
        ? undefined
        : steps.findLast(isFree);
    // "The mean NDVI over time" is a series.
    if (marker.form === "selector" && steps.length <= 1 && !SPREADS.test(owner?.key ?? "") && !isExtreme(owner))
      continue;
    if (owner && marker.grain && SPREADS.test(owner.key) && !steps.some(({ grain }) => grain))
      steps.splice(steps.indexOf(owner), 0, { ...marker, tag: "GRAIN", axis: undefined });
    mark(owner, marker, { axis: "time" });
    frame.use(marker);
  }
  return steps;
}

/** A question may say a thing twice: "When did it peak? Give the maximum." */
function withoutEchoes(steps: readonly Phrase[], frame: Frame): Phrase[] {
  const echoes = (step: Phrase, other: Phrase): boolean =>
    (/^typical/i.test(step.text) && is(other, "STATISTIC:median")) ||
    (step.tag === other.tag &&
      step.key === other.key &&
      step.key !== "mean" &&
      step.number === other.number &&
      (!step.axis || step.axis === other.axis) &&
      (!step.grain || step.grain === other.grain) &&
      (!isExtreme(step) ||
        frame.between(step, other, ...BREAKS).length > 0 ||
        is(frame.beside(step, -1), "WORD:open")));
  return steps.reduceRight(
    (kept, step) =>
      kept.some((other) => other !== step && echoes(step, other)) ? kept.filter((each) => each !== step) : kept,
    [...steps],
  );
}

/** The steps from the first to be applied to the last. */
export function stepsIn(frame: Frame): Phrase[] {
  const isStep = (phrase: Phrase): boolean => is(phrase, "STATISTIC", "GRAIN");
  const clauses = clausesOf(frame.core);
  const steps = withoutEchoes(
    clauses.flatMap((clause) => withAxes(clause, fromInside(clause, isStep), frame)),
    frame,
  );
  frame.take("STATISTIC", "GRAIN");
  const unnumbered = steps.find(({ key, number }) => key === "percentile" && number === undefined);
  if (unnumbered) throw misplaced(unnumbered);
  for (const step of steps.filter(isFree)) {
    const other = steps.find(({ at }) => at === frame.beside(step, 2)?.at);
    const isPair =
      other &&
      is(frame.beside(step, 1), "WORD:and", "COMMA", "WORD:or") &&
      other.key !== step.key &&
      !other.axis &&
      other.form !== "participle";
    if (isPair && !(isExtreme(step) && isExtreme(other) && frame.has("WHICH", "WORD:when"))) throw several(step, other);
  }
  const perPixel = steps.filter(({ axis }) => axis === "pixel");
  // "The peak NDVI, using the mean of the scene" names the first step last.
  const isAside = (step: Phrase): boolean =>
    is(step, "STATISTIC:mean") &&
    !step.grain &&
    (step.axis ?? "space") === "space" &&
    steps.every(
      (other) => other === step || (other.axis !== "space" && frame.between(step, other, "WORD:next").length === 0),
    ) &&
    (step.form === "participle" ||
      steps.some(
        (other) => other.at < step.at && frame.between(step, other, ...BREAKS, "WORD:open", "WORD:with").length > 0,
      ));
  const early =
    perPixel.length > 0
      ? perPixel
      : steps.filter((step) => isAside(step) && (step.axis || !frame.has("STEP"))).slice(0, 1);
  return [...early, ...steps.filter((step) => !early.includes(step))];
}
