import { basename } from "node:path";
import { mapInOrder } from "../core/collections.ts";
import { present } from "../core/errors.ts";
import { markup } from "../core/markup.ts";
import type { Field } from "../data/fields/field.ts";
import { bandField } from "../data/fields/field.ts";
import type { Computation } from "../engine/computation.ts";
import type { Raster } from "../raster/types.ts";
import { dateOf, isCodes, meaningOf } from "../sensors/meaning.ts";
import type { Shape } from "../vector/types.ts";
import {
  capitalised,
  composeFigure,
  describeMeasure,
  type Figure,
  formatNumber,
  nameOfMeasure,
  textPanel,
} from "./figure.ts";
import { isUpsideDown, mapPanels } from "./frame.ts";
import type { ScaleOptions } from "./legend.ts";
import { figureStyle, legendOf } from "./legend.ts";
import { bandsToShow, encodePng, hasValid, shrinkFields } from "./preview.ts";
import { boundariesOver, pictureOf } from "./shapes.ts";
import { colourStyle, paint, type Style } from "./style.ts";

export interface MapOptions extends ScaleOptions {
  readonly title?: string;
  /** One band, or red, green and blue, counted from 0. */
  readonly bands?: readonly number[];
  /** Drawn over the raster, in its pixels. */
  readonly boundaries?: readonly Shape[];
}

export interface RasterMap extends Figure {
  readonly kind: "ramp" | "classes" | "colour" | "empty";
}

const MOST_PIXELS_ACROSS = 800;

/** What a map shows: one field, or red, green and blue. */
export interface MapSubject {
  readonly fields: readonly Field[];
  readonly source: string;
  readonly date?: string;
  /** For values of no known quantity. */
  readonly description?: string;
  /** For three bands: the file of the first, and the name of each. */
  readonly composite?: { readonly raster: Raster; readonly names: readonly string[] };
  /** By default, one that fits the values. */
  readonly style?: Style;
  /** What shows where this is transparent, on the same grid. */
  readonly under?: { readonly fields: readonly Field[]; readonly style: Style };
}

/** A map of one band or of three, of a raster of any size. `open` gives a band's field. */
export async function drawRasterMap(
  raster: Raster,
  computation: Computation,
  options: MapOptions = {},
  open = async (band: number): Promise<Field> => bandField(raster, band),
): Promise<RasterMap> {
  const wantsOneBand =
    (options.scale ?? "auto") !== "auto" ||
    raster.bands.some(
      (_, band) => meaningOf(raster, band).quantity && meaningOf(raster, band).quantity !== "reflectance",
    );
  const bands = bandsToShow(raster, { ...options, bands: options.bands ?? (wantsOneBand ? [0] : undefined) });
  const first = present(bands[0]);
  const subject = {
    fields: await mapInOrder(bands, 1, open),
    source: `${basename(raster.path)}${bands.length === 1 && raster.bands.length > 1 ? `, band ${first + 1}` : ""}`,
    date: dateOf(raster),
    description: raster.bands[first]?.description,
    composite: bands.length === 3 ? { raster, names: bands.map((band) => `band ${band + 1}`) } : undefined,
  };
  return drawFieldMap(subject, computation, options);
}

export async function drawFieldMap(
  subject: MapSubject,
  computation: Computation,
  options: MapOptions = {},
): Promise<RasterMap> {
  const { fields, source, date, description, composite, under } = subject;
  const { grid, meaning } = present(fields[0]);
  // Integers that nothing explains may be classes, which have no mean.
  const picks =
    !composite &&
    (options.scale === "classes" ||
      Boolean(subject.style?.classes) ||
      isCodes(meaning) ||
      meaning.scaledBy === "unknown");
  const { size, planes } = await shrinkFields(fields, computation, { maxSide: MOST_PIXELS_ACROSS, picks });
  const plane = present(planes[0]);
  // These quantities say less than the description does.
  const isVague = description && /^(mask|spectral_index)$/.test(meaning.quantity ?? "");
  const name = composite
    ? "Colour composite"
    : isVague
      ? /^[\p{L} ]+$/u.test(description)
        ? capitalised(description)
        : description
      : (nameOfMeasure(meaning) ?? description);
  const fitting = (): Style =>
    composite ? colourStyle(composite.raster, planes, options.range) : figureStyle(plane, meaning, options);
  const style = hasValid(planes) ? (subject.style ?? fitting()) : undefined;
  const factor = Math.max(1, Math.floor(MOST_PIXELS_ACROSS / Math.max(grid.width, grid.height)));
  const shrinking = { maxSide: MOST_PIXELS_ACROSS, picks: Boolean(under?.style.classes) };
  const painted = [
    under && paint((await shrinkFields(under.fields, computation, shrinking)).planes, under.style),
    style && paint(planes, style),
  ].filter((rgba) => rgba !== undefined);
  const pictures = await mapInOrder(painted, 1, (rgba) => encodePng(rgba, size, factor));
  const map = await mapPanels(grid, async (frame) => {
    const content = [
      pictures.map((png) => pictureOf(png, frame)),
      await boundariesOver(options.boundaries ?? [], grid, frame),
    ];
    return isUpsideDown(grid) ? markup`<g transform="matrix(1 0 0 -1 0 ${frame.height})">${content}</g>` : content;
  });
  const channels =
    composite &&
    style?.ranges.map(
      ([low, high], channel) =>
        `${["Red", "Green", "Blue"][channel]}: ${composite.names[channel]}, ${formatNumber(low)} to ${formatNumber(high)}.`,
    );
  const notes = [
    ...(channels ?? []),
    !style ? "No pixel is valid." : !under && plane.some(Number.isNaN) && "Pixels without data are transparent.",
    size.width * size.height < grid.width * grid.height &&
      `Shrunk from ${grid.width} × ${grid.height} pixels by ${picks ? "sampling, so small patches may be missing" : "averaging"}.`,
  ];
  const title = options.title ?? [name ?? "Pixel values", date].filter(Boolean).join(", ");
  const label = describeMeasure(meaning, name ?? (meaning.scaledBy === "unknown" ? "Stored value" : "Value"));
  const legend = style && !composite ? legendOf(style, label, plane, meaning.classes) : undefined;
  const figure = composeFigure({ title, subtitle: source }, [
    ...map,
    ...(legend ?? []),
    textPanel(notes.filter(Boolean).join(" ")),
  ]);
  return { ...figure, kind: !style ? "empty" : composite ? "colour" : style.classes ? "classes" : "ramp" };
}
