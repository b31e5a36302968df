import { range } from "../core/collections.ts";
import { present } from "../core/errors.ts";
import { corners, type Point, type Window, wholeWindow } from "../core/grid.ts";
import { areaOf, BoxIndex, boxAround, clipped, cornersOf, type Detection, isCut, isWithin, suppress } from "./boxes.ts";
import { type Call, paced } from "./call.ts";
import { sigmoid } from "./linear.ts";
import { labelIndex, type Model } from "./models.ts";
import { modelFault, Network } from "./network.ts";
import { isBlank, type Picture, square, type View } from "./picture.ts";
import { asWords, phraseInputs } from "./text.ts";
import { regionsOf, trainedZoom } from "./tiles.ts";

/** Finds objects in one view, in the view's pixels. */
type Detector = (view: View, minScore: number) => Promise<Detection[]>;

interface Sighting extends Detection {
  /** The tiles in which it was seen. */
  readonly regions: readonly Window[];
  readonly cut: boolean;
}

const SAME_OBJECT = 0.5;
const OWL_TOKENS = 16;

/** The output of YOLOv8 and its successors: rows of centre x, centre y, width, height, each class's score, and angle. */
function yolo(network: Network, wanted: readonly number[]): Detector {
  const { model } = network;
  const rows = 4 + model.labels.length + Number(model.rotated);
  return async (view, minScore) => {
    const { data, dims } = await network.see(view);
    if (dims.length !== 3 || dims[1] !== rows)
      throw modelFault(model, `gave an output of ${dims.join(" x ")}, but its labels need 1 x ${rows} x boxes`);
    const count = present(dims[2]);
    return range(count).flatMap((box) => {
      const at = (row: number): number => data[row * count + box] as number;
      const best = model.labels.reduce((most, _, index) => (at(4 + index) > at(4 + most) ? index : most), 0);
      if (at(4 + best) < minScore || !wanted.includes(best)) return [];
      const place = { cx: at(0), cy: at(1), width: at(2), height: at(3), angle: model.rotated ? at(rows - 1) : 0 };
      return { ...place, label: present(model.labels[best]), score: at(4 + best) };
    });
  };
}

/** The outputs of OWL-ViT and OWLv2: a logit for each box and phrase, and boxes as shares of the view. */
async function owl(call: Call, network: Network, label: string): Promise<Detector> {
  const inputs = await phraseInputs(call, network.model, [`a photo of a ${asWords(label)}`], OWL_TOKENS);
  return async (view, minScore) => {
    const [logits, boxes] = await network.run({ ...inputs, pixels: network.pixelsOf(view) }, ["logits", "pred_boxes"]);
    return [...present(logits).data].flatMap((logit, box) => {
      const at = (part: number): number => view.width * present(boxes?.data[4 * box + part]);
      const place = { cx: at(0), cy: at(1), width: at(2), height: at(3), angle: 0 };
      return sigmoid(logit) < minScore ? [] : { ...place, label, score: sigmoid(logit) };
    });
  };
}

/** Two sightings are of one object when they agree on the ground that both their tiles show. */
function agree(piece: Sighting, other: Sighting): boolean {
  const own = present(piece.regions[0]);
  if (piece.label !== other.label) return false;
  return other.regions.some((region) => {
    if (region === own) return false;
    const shown = (box: Sighting): readonly Point[] => clipped(clipped(cornersOf(box), corners(own)), corners(region));
    const shared = areaOf(clipped(shown(piece), cornersOf(other)));
    return shared / (areaOf(shown(piece)) + areaOf(shown(other)) - shared) > SAME_OBJECT;
  });
}

/** One detection for each object. A piece yields to a whole sighting, and joins the other pieces of a large object. */
function mergeAcrossSeams(sightings: readonly Sighting[]): Detection[] {
  const merged = new Set(sightings.filter(({ cut }) => !cut));
  const index = new BoxIndex<Sighting>();
  for (const whole of merged) index.add(whole);
  for (const piece of sightings.filter(({ cut }) => cut)) {
    const same = index.near(piece).filter((other) => merged.has(other) && agree(piece, other));
    if (same.some(({ cut }) => !cut)) continue;
    const parts = [piece, ...same].sort((a, b) => b.width * b.height - a.width * a.height);
    const joined = {
      ...piece,
      ...boxAround(parts.flatMap(cornersOf), present(parts[0]).angle),
      score: Math.max(...parts.map(({ score }) => score)),
      regions: parts.flatMap(({ regions }) => regions),
    };
    for (const part of same) merged.delete(part);
    merged.add(joined);
    index.add(joined);
  }
  return suppress([...merged], SAME_OBJECT);
}

export interface DetectionOptions {
  /** Without one, a trained detector reports all of its classes. */
  readonly label?: string | undefined;
  readonly minScore: number;
  readonly zoom: number | undefined;
  /** The side of a pixel on the ground. */
  readonly metres: number | undefined;
}

/** Runs a trained or a text-prompted detector over a picture of any size. */
export async function detectByName(
  call: Call,
  model: Model,
  picture: Picture,
  { label, minScore, zoom, metres }: DetectionOptions,
): Promise<Detection[]> {
  const network = await Network.open(call, model);
  const detect =
    model.task === "detector"
      ? yolo(network, label === undefined ? [...model.labels.keys()] : [labelIndex(model, label)])
      : await owl(call, network, present(label));
  const { grid } = picture;
  // A text model learnt from whole photographs, so a small picture is enlarged to fill its view.
  const filling = model.task === "detector" ? 1 : Math.max(1, model.size / Math.max(grid.width, grid.height));
  const step = 1 / (zoom ?? trainedZoom(model, metres) ?? filling);
  const sightings: Sighting[] = [];
  let seen = false;
  for (const region of paced(call, regionsOf(grid, model.size * step), model.size ** 2)) {
    const view = await picture.view(region, square(model.size), true);
    if (isBlank(view)) continue;
    seen = true;
    for (const found of suppress(await detect(view, minScore), SAME_OBJECT)) {
      const [cx, cy] = [region.x + found.cx * step, region.y + found.cy * step];
      const box = { ...found, cx, cy, width: found.width * step, height: found.height * step };
      if (isWithin(wholeWindow(grid), [cx, cy]))
        sightings.push({ ...box, regions: [region], cut: isCut(box, region, grid) });
    }
  }
  if (!seen) throw picture.noData();
  return mergeAcrossSeams(sightings).map(({ cx, cy, width, height, angle, label: name, score }) => ({
    cx,
    cy,
    width,
    height,
    angle,
    label: name,
    score,
  }));
}
