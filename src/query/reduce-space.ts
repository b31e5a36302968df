import { mapInOrder, unique } from "../core/collections.ts";
import { EarthAgentError, present } from "../core/errors.ts";
import type { Json } from "../core/json.ts";
import { quote } from "../core/json.ts";
import { listSome } from "../core/text.ts";
import { keepingTotals } from "../data/fields/counts.ts";
import { areConnected, ownerOf } from "../data/fields/extents.ts";
import type { Field } from "../data/fields/field.ts";
import { formulaField } from "../data/fields/field.ts";
import { groundArea } from "../data/fields/ground-area.ts";
import { onOneGrid } from "../data/fields/regrid.ts";
import type { Reader } from "../data/reader.ts";
import type { Measured } from "../data/reduce/requests.ts";
import type { Zones } from "../data/zones.ts";
import type { Reduction } from "../stats/statistics.ts";
import { STATISTICS } from "../stats/statistics.ts";
import { keptWithin } from "./arithmetic.ts";
import type { Asking, SpaceStep } from "./measurement.ts";
import { Measurement } from "./measurement.ts";
import { pairTimes } from "./pairing.ts";
import type { Kind, Numbers, Rasters, Slice } from "./values.ts";
import { Lazy } from "./values.ts";

/** Where and what to measure. */
export interface Over {
  readonly zones?: Zones;
  /** The field that grouped the zones. */
  readonly field?: string;
  readonly description: string;
}

async function checkPlaces(fields: readonly Field[], { findings }: Reader): Promise<void> {
  if (await areConnected(fields.map(ownerOf))) return;
  const text =
    "The dates show different places, which do not touch, so their numbers may not compare. Select one with .within(…), .of(…) or .during(…).";
  findings.warn(text, { caution: "wrong_partner" });
}

async function checkReach(
  zones: Zones,
  measured: Parameters<NonNullable<SpaceStep["check"]>>[0],
  reader: Reader,
): Promise<void> {
  const file = zones.layer.path;
  const empty = zones.names.filter((_, zone) => measured.every(({ cells }) => cells[zone]?.total === 0));
  if (empty.length === zones.members.length) {
    const owner = ownerOf(present(measured[0]).field);
    const isOutside = (await zones.on(owner, reader)).reasons.every(Boolean);
    throw new EarthAgentError(
      "no_data",
      `${file} ${isOutside ? await zones.whyOutside(owner, reader) : "holds no pixel's centre. Choose a larger area."}`,
    );
  }
  const name = (some: readonly Json[]): string =>
    `${some.length > 1 ? "zones" : "zone"} ${listSome(some.map((each) => quote(each, 40)))}`;
  if (empty.length > 0) reader.findings.warn(`the data does not reach ${name(empty)}.`, { file });
  const placed = await mapInOrder(measured, 1, ({ field }) => zones.on(ownerOf(field), reader));
  const partial = zones.names.filter((_, zone) => placed.some((on) => on.partial[zone]));
  // A box is often drawn wide on purpose.
  if (partial.length > 0 && zones.layer.features.length > 0)
    reader.findings.warn(
      `on some or all dates the data covers only part of ${name(partial)}, and only that part counts.`,
      { file },
    );
}

/** Turns each time's content into requests. The first area is read as a zone, so that only its pixels are touched. */
function measuring<T>(
  value: Rasters,
  slices: readonly Slice<T>[],
  over: Over,
  { measure, ranks }: { readonly measure: Kind; readonly ranks?: boolean },
  ask: (content: T, keep: (field: Field) => Promise<Field>) => Promise<Asking>,
  reader: Reader,
): Numbers {
  const zones = over.zones ?? value.areas[0];
  const masks = value.areas.filter((area) => area !== zones);
  const step: SpaceStep = {
    description: over.description,
    zones,
    ranks,
    check: (measured) =>
      zones
        ? checkReach(zones, measured, reader)
        : checkPlaces(
            measured.map(({ field }) => field),
            reader,
          ),
  };
  const keep = (field: Field): Promise<Field> => keptWithin(field, masks, reader);
  return {
    axis: over.zones ? "zone" : "none",
    zones: over.zones && { file: over.zones.layer.path, field: over.field, names: over.zones.names },
    measure,
    latitude: value.latitude,
    slices: slices.map(({ time, content }) => ({
      time,
      content: new Measurement(
        step,
        content.map((each) => ask(each, keep)),
      ),
    })),
  };
}

const theOnly = (measured: readonly Measured[]): number => present(measured[0]).value;

export function reduceSpace(value: Rasters, reduction: Reduction, measure: Kind, over: Over, reader: Reader): Numbers {
  const ranks = STATISTICS[reduction.statistic].needs === "order";
  return measuring(
    value,
    value.slices,
    over,
    { measure, ranks },
    async (given, keep) => {
      const field = reduction.statistic === "sum" ? keepingTotals(given, reader.findings, true) : given;
      return { requests: [{ ...reduction, field: await keep(field) }], finish: theOnly };
    },
    reader,
  );
}

/** The ground area on which a condition holds. */
export function areaOfCondition(value: Rasters, over: Over, reader: Reader): Numbers {
  const covered = async (holds: Field): Promise<Field> =>
    formulaField("(holds != 0) * area", { holds, area: await groundArea(ownerOf(holds)) });
  const slices = value.slices.map(({ time, content }) => ({ time, content: content.map(covered) }));
  return reduceSpace({ ...value, slices }, { statistic: "sum" }, { unit: "km²" }, over, reader);
}

/** Pearson's r from three variances: that of a sum is theirs, and twice their covariance. */
export function correlateOverSpace(a: Rasters, b: Rasters, over: Over, reader: Reader): Numbers {
  const pairs = pairTimes([a, b], reader.findings).map(({ time, positions: [first = 0, second = 0] }) => ({
    time,
    content: Lazy.all([present(a.slices[first]).content, present(b.slices[second]).content]),
  }));
  const ask = async (fields: Field[], keep: (field: Field) => Promise<Field>): Promise<Asking> => {
    const [first, y] = (await onOneGrid(fields, reader, true)) as [Field, Field];
    const x = await keep(first);
    const parts = ["keep(x, isfinite(y))", "keep(y, isfinite(x))", "x + y"].map((formula) =>
      formulaField(formula, { x, y }),
    );
    return {
      requests: parts.map((field) => ({ field, statistic: "std", unweighted: true })),
      finish(measured) {
        const [ofX = 0, ofY = 0, ofSum = 0] = measured.map(({ value }) => value);
        return ofX * ofY > 0
          ? Math.max(-1, Math.min(1, (ofSum ** 2 - ofX ** 2 - ofY ** 2) / (2 * ofX * ofY)))
          : Number.NaN;
      },
    };
  };
  return measuring(
    { ...a, areas: unique([...a.areas, ...b.areas]) },
    pairs,
    over,
    { measure: { unit: "1" } },
    ask,
    reader,
  );
}
