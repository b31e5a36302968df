import { present } from "../core/errors.ts";
import { type Size, type Window, wholeWindow } from "../core/grid.ts";
import { type Detection, isCut, isWithin, suppress } from "./boxes.ts";
import { type Call, paced } from "./call.ts";
import { type Subject, wordsOf } from "./kinds.ts";
import { dot, sigmoid } from "./linear.ts";
import { openMatcher } from "./matcher.ts";
import type { Model } from "./models.ts";
import { isBlank, type Picture, square } from "./picture.ts";
import { phrasesOf } from "./text.ts";
import { regionsOf } from "./tiles.ts";

// Chosen on the development images of docs/vision.md, none of which is scored.
const PHRASES = ["a photo of a _", "an aerial photo of a _", "a _ seen from above"];
const OVERLAP = 0.1;
/** Tiles are halved until the picture is enlarged this much. */
const FINEST_ZOOM = 2;
/** An object is seen well from this many of the network's pixels. */
const CLEAR_LENGTH = 48;
/** A box that is nearly all of its tile is the scene, not an object. */
const MOST_AREA = 0.8;
const SAME_OBJECT = 0.5;
const PER_TILE = 100;

/** From the shortest that an object may be to the longest, in the picture's pixels. */
export type Lengths = readonly [number, number];

/** The whole picture, its quarters, and so on, at each scale where an object of these lengths would be seen well. */
function pyramid(picture: Size, input: number, [shortest, longest]: Lengths): Window[] {
  const regions: Window[] = [];
  for (let across = 1; ; across *= 2) {
    const side = Math.ceil(Math.max(picture.width, picture.height) / (across - (across - 1) * OVERLAP));
    const zoom = input / side;
    const isLast = zoom >= FINEST_ZOOM || zoom * shortest >= CLEAR_LENGTH;
    if (isLast || zoom * longest >= CLEAR_LENGTH) regions.push(...regionsOf(picture, side, OVERLAP));
    if (isLast) return regions;
  }
}

/** The boxes that OWL-ViT offers for a kind, best first. It finds objects well, but is a poor judge of what they are. */
export async function propose(
  call: Call,
  model: Model,
  picture: Picture,
  { subject, lengths, zoom }: { subject: Subject; lengths: Lengths; zoom: number | undefined },
): Promise<Detection[]> {
  const { grid } = picture;
  const matcher = await openMatcher(call, model);
  const name = present((await matcher.embed([phrasesOf(wordsOf(subject), PHRASES)]))[0]);
  const regions = zoom ? regionsOf(grid, model.size / zoom) : pyramid(grid, model.size, lengths);
  const found: Detection[][] = [];
  for (const region of paced(call, regions, model.size ** 2)) {
    const view = await picture.view(region, square(model.size), true);
    if (isBlank(view)) continue;
    const [classes, shifts, places] = await matcher.see(view, ["classes", "shifts", "boxes"]);
    const boxes = [...present(shifts).data].map((shift, index) => {
      const at = (part: number): number => region.width * present(places?.data[4 * index + part]);
      const score = sigmoid(shift + dot(name, present(classes).data.subarray(index * name.length)));
      return {
        cx: region.x + at(0),
        cy: region.y + at(1),
        width: at(2),
        height: at(3),
        angle: 0,
        label: subject.label,
        score,
      };
    });
    const fitting = boxes.filter((box) => {
      const isOnPicture = isWithin(wholeWindow(grid), [box.cx, box.cy]) && !isCut(box, region, grid);
      const isSized = Math.hypot(box.width, box.height) >= lengths[0] && Math.max(box.width, box.height) <= lengths[1];
      return (
        isOnPicture &&
        isSized &&
        box.width * box.height < MOST_AREA * Math.min(region.width ** 2, grid.width * grid.height)
      );
    });
    found.push(suppress(fitting, SAME_OBJECT).slice(0, PER_TILE));
  }
  if (found.length === 0) throw picture.noData();
  return suppress(found.flat(), SAME_OBJECT);
}
