import { markup } from "../core/markup.ts";
import { fitted, formatNumber, INK, INNER_WIDTH, type Panel, SOFT_INK, widthOf } from "./figure.ts";

const LONGEST_BAR = 130;

/** The largest of 1, 2 and 5 times a power of ten that is at most `limit`. */
function roundBelow(limit: number): number {
  const power = 10 ** Math.floor(Math.log10(limit));
  return power * ([5, 2].find((factor) => factor * power <= limit) ?? 1);
}

/** A bar of a round length, with a remark at the right. `perPoint` is what one point of the figure stands for. */
export function scaleBar(perPoint: number, unit: "m" | "pixel", remark: string): Panel {
  const longest = LONGEST_BAR * perPoint;
  const length = roundBelow(unit === "pixel" ? Math.max(1, longest) : longest);
  const points = Number((length / perPoint).toFixed(2));
  const label =
    unit === "pixel"
      ? `${formatNumber(length)} pixel${length === 1 ? "" : "s"}`
      : length >= 1000
        ? `${formatNumber(length / 1000)} km`
        : `${formatNumber(length)} m`;
  const room = INNER_WIDTH - points - widthOf(label) - 20;
  const content = markup`<path class="scale-bar" d="M0 10v6h${points}v-6" fill="none" stroke="${INK}" stroke-width="1.5"/><text x="${points + 7}" y="18">${label}</text><text x="${INNER_WIDTH}" y="18" text-anchor="end" font-size="12" fill="${SOFT_INK}">${room > 60 && fitted(remark, room, 12)}</text>`;
  return { height: 30, content };
}
