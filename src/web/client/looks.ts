// How shapes look on the map.

import type { FeatureLike } from "ol/Feature.js";
import Point from "ol/geom/Point.js";
import { Circle, Fill, Stroke, Style, Text } from "ol/style.js";

const CLEAR = new Fill({ color: "#0000" });

/** A dark line under a bright one shows on any image. */
export function outline(color: string, width = 2, lineDash?: number[]): Style[] {
  const stroked = (stroke: Stroke): Style =>
    new Style({ stroke, fill: CLEAR, image: new Circle({ radius: 6, stroke }) });
  return [stroked(new Stroke({ color: "#0009", width: 2 * width })), stroked(new Stroke({ color, width, lineDash }))];
}

export function nameOn(feature: FeatureLike): Style[] {
  const [text, at] = [feature.get("label"), feature.get("labelAt")];
  const lettering = { font: "600 11px system-ui", fill: new Fill({ color: "#111" }) };
  const halo = new Stroke({ color: "#fff", width: 3 });
  return text ? [new Style({ geometry: new Point(at), text: new Text({ text, ...lettering, stroke: halo }) })] : [];
}

/** The fill goes over the border, which hides the borders between the parts of one zone. */
export function zoneLook(feature: FeatureLike): Style[] {
  const [color, zIndex] = [feature.get("fill"), 2 * feature.get("rank")];
  if (!color) return [new Style({ stroke: new Stroke({ color: "#777", width: 1 }), fill: CLEAR })];
  return [
    new Style({ zIndex, stroke: new Stroke({ color: "#222", width: 3 }) }),
    new Style({ zIndex: zIndex + 1, fill: new Fill({ color }), stroke: new Stroke({ color, width: 1.2 }) }),
  ];
}

/** Grey that is mostly transparent suits a light page and a dark one. */
export const LAND = new Style({ fill: new Fill({ color: "#8a917a40" }) });
export const BORDERS = new Style({ stroke: new Stroke({ color: "#888c", width: 1 }) });
