import { mapInOrder } from "../../../core/collections.ts";
import { present } from "../../../core/errors.ts";
import { isChinese, Obstacle, type Phrase } from "../phrase.ts";
import type { Chain, Kept } from "./chain.ts";
import { stepsOf } from "./comparison.ts";
import { type Frame, misplaced } from "./frame.ts";
import { type Measure, measured } from "./measure.ts";
import { select } from "./selection.ts";
import type { Side, Sides } from "./sides.ts";

export async function correlated(
  measure: Measure,
  { sides, by }: Sides,
  steps: readonly Phrase[],
  kept: Kept,
  frame: Frame,
): Promise<Chain> {
  const [word] = frame.take("CORRELATION");
  if (sides.length < 2) throw new Obstacle("meaning", "A correlation takes two variables, places or dates.");
  frame.take("WORD:between", "WORD:than", "YESNO");
  const outer = steps.find((step) => frame.beside(step, 1) === word && step.axis !== "space" && !isChinese(step));
  if (outer) throw misplaced(outer);
  const [{ source, setting }] = sides as [Side];
  const sample = source && (await select(source, setting, frame));
  const markers = frame.take("AXIS").flatMap(({ axis }) => axis ?? []);
  const isOfPixels =
    markers.includes("pixel") ||
    frame.has("SPACE:pixel") ||
    frame
      .find("AXIS")
      .some(
        ({ text }) =>
          /pixel|cell/i.test(text) || (/spatial|空间/i.test(text) && steps.every(({ axis }) => axis !== "space")),
      );
  const isOfTimes =
    by === "place" ||
    !sample?.space ||
    markers.includes("time") ||
    frame.take("EACH:series").length > 0 ||
    steps.some(({ axis, grain }) => axis === "space" || (grain && axis !== "pixel" && !isOfPixels));
  const isStill = by === "time" || (sample?.times.length ?? 2) <= 1;
  const axis =
    kept.zones && (markers.includes("zone") || steps.length > 0) && !kept.listed && !frame.has("WHICH")
      ? "zone"
      : isStill && sample?.space && !steps.some(({ axis }) => axis === "space")
        ? "space"
        : isOfPixels && !isOfTimes
          ? "space"
          : isOfTimes || steps.length > 0
            ? "time"
            : frame.choose("axis", ["time", "space"]);
  if (axis === "time" && (by === "time" || (isOfPixels && sample?.space && by !== "place")))
    throw misplaced(present(word));
  const keeps: Kept = {
    zone: { zones: kept.zones },
    time: { time: true, zones: kept.zones },
    space: { space: true, listed: kept.listed || kept.time },
  }[axis as "zone" | "time" | "space"];
  const [a, b] = (await mapInOrder(sides, 1, (side) =>
    measured(measure, side.source, stepsOf(side, { sides, by }, steps, frame), side.setting, keeps, frame),
  )) as [Chain, Chain];
  const named = by === "variable" ? `${a.words} and ${b.words}` : `${a.words}${a.scope} and that${b.scope}`;
  return {
    text: `${a.text}.corr(${b.text}, ${axis === "space" ? (kept.zones ?? axis) : axis})`,
    words: `correlation over ${axis} of ${named}`,
    scope: by === "variable" ? a.scope : "",
    space: false,
    zones: axis !== "zone" && Boolean(kept.zones),
    times: axis === "time" ? [] : a.times,
  };
}
