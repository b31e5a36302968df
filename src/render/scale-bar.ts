import { type Crs, toLonLat } from "../core/crs.ts";
import { applyAffine, type Grid, type Point } from "../core/grid.ts";
import { markup } from "../core/markup.ts";
import { roundBelow } from "./colour-scale.ts";
import { fitted, formatNumber, INK, INNER_WIDTH, type Panel, SOFT_INK, widthOf } from "./figure.ts";

const EQUATORIAL_RADIUS = 6_378_137;
const ECCENTRICITY_SQUARED = 0.00669437999014;
const RADIANS = Math.PI / 180;
const LONGEST_BAR = 130;

/** Metres between two nearby points of longitude and latitude, on the WGS 84 ellipsoid. */
function metresBetween(a: Point, b: Point): number {
  const latitude = (RADIANS * (a[1] + b[1])) / 2;
  const w = 1 - ECCENTRICITY_SQUARED * Math.sin(latitude) ** 2;
  const east = (((b[0] - a[0] + 540) % 360) - 180) * Math.cos(latitude);
  const north = ((b[1] - a[1]) * (1 - ECCENTRICITY_SQUARED)) / w;
  return (Math.hypot(east, north) * RADIANS * EQUATORIAL_RADIUS) / Math.sqrt(w);
}

/** UTM is true to a thousandth, which spares most scenes the loading of the projection tables. */
const isUtm = ({ epsg }: Crs): boolean => /^32[67](0[1-9]|[1-5]\d|60)$/.test(String(epsg));

/** The metres on the ground that a pixel at the centre spans, across and down. Undefined where that is unknown. */
export async function groundSize({ width, height, geotransform: t, crs }: Grid): Promise<Point | undefined> {
  if (!t || !crs) return undefined;
  if (isUtm(crs)) return [Math.hypot(t[1], t[4]), Math.hypot(t[2], t[5])];
  const nudge = 0.01;
  const [centre, across, down] = await Promise.all(
    [
      [0, 0],
      [nudge, 0],
      [0, nudge],
    ].map(([x = 0, y = 0]) => {
      const point = applyAffine(t, [width / 2 + x, height / 2 + y]);
      return crs.epsg === 4326 ? point : toLonLat(crs, point);
    }),
  );
  if (!centre || !across || !down || Math.abs(centre[1]) >= 90) return undefined;
  const size = [metresBetween(centre, across) / nudge, metresBetween(centre, down) / nudge] as const;
  return size.every((side) => side > 0) ? size : undefined;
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
