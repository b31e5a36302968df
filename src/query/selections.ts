import { DAY_MS } from "../core/calendar.ts";
import { range } from "../core/collections.ts";
import { EarthAgentError, present } from "../core/errors.ts";
import { ownerOf } from "../data/fields/extents.ts";
import type { Field } from "../data/fields/field.ts";
import { measureUnder, onGrid } from "../data/fields/regrid.ts";
import type { Zones } from "../data/zones.ts";
import { WARP_METHODS } from "../engine/warp.ts";
import { coveredInPart } from "../sensors/periods.ts";
import { QUALITIES } from "../sensors/products.ts";
import type { Stamp } from "../sensors/stamps.ts";
import { symbolOf } from "../sensors/units.ts";
import { latitudeOfArea, pointArea } from "./areas.ts";
import { apply, convert } from "./arithmetic.ts";
import type { Call } from "./call.ts";
import type { Method } from "./method.ts";
import { requireCondition, requireSpace } from "./method.ts";
import { finderIn } from "./pairing.ts";
import type { Interval } from "./periods.ts";
import { hemisphereOf, intervalOf } from "./periods.ts";
import { reduceSpace } from "./reduce-space.ts";
import { conversionTo } from "./units.ts";
import type { Rasters, Value } from "./values.ts";
import { datedSlices, Lazy, withSlices } from "./values.ts";

const HEMISPHERES = ["north", "south"] as const;

const intervalIn = (call: Call): Interval => intervalOf(call.text(0), call.has(1) ? call.text(1) : undefined);

async function during(value: Value, call: Call): Promise<Value> {
  const interval = intervalIn(call);
  const times = datedSlices<unknown>(value.slices, "during").map(({ time }) => time);
  const hemisphere = interval.isSeasonal ? await hemisphereOf(value, call.host) : "north";
  const kept = times.filter((time) => interval.includes(time, hemisphere));
  const period = range(call.count)
    .map((at) => call.text(at))
    .join(" to ");
  const span = interval.span(hemisphere);
  if (kept.length === 0) {
    const near = span && times.toSorted((a, b) => Math.abs(a.start - span.start) - Math.abs(b.start - span.start))[0];
    const held =
      times.length > 1
        ? `Its times run from ${times[0]?.label} to ${times.at(-1)?.label}${near ? `, and the nearest is ${near.label}` : ""}.`
        : `Its only time is ${times[0]?.label}.`;
    throw new EarthAgentError("no_data", `Nothing of this is of ${period}.`, held);
  }
  if (span && span.end - span.start > DAY_MS && coveredInPart(times)(span))
    call.host.findings.note(`The data covers only part of ${period}: ${kept[0]?.label} to ${kept.at(-1)?.label}.`);
  const selected = new Set(kept);
  return withSlices(value, (slices) => slices.filter(({ time }) => selected.has(present(time))));
}

async function where(value: Value, call: Call): Promise<Value> {
  const condition = await call.value(0);
  requireCondition(condition, "where");
  const [only, other] = value.slices;
  // One date takes the condition of that date, rather than repeating along all of them.
  const own =
    only?.time && !other ? finderIn(condition.slices.flatMap(({ time }) => time ?? []))(only.time) : undefined;
  return apply(
    "keep",
    [value, own === undefined ? condition : withSlices(condition, (slices) => slices.slice(own, own + 1))],
    call.host,
  );
}

function inArea(value: Rasters, area: Zones): Rasters {
  return {
    ...value,
    areas: [area, ...value.areas],
    latitude: async () => (await latitudeOfArea(area)) ?? value.latitude?.(),
  };
}

const unchanged = (value: Value): Value => value;

export const SELECTIONS: Readonly<Record<string, Method>> = {
  during: {
    usage: '.during("2016-07") or .during("2016", "2018")',
    least: 1,
    most: 2,
    say: (subject, [from, to]) => `${subject} ${to ? `from ${from} to ${to}` : `during ${from}`}`,
    narrow(scope, call) {
      const interval = intervalIn(call);
      const wants = (time: Stamp): boolean =>
        (scope.wants?.(time) ?? true) && HEMISPHERES.some((hemisphere) => interval.includes(time, hemisphere));
      return { ...scope, wants };
    },
    apply: during,
  },
  within: {
    usage: '.within(zones("file", "field"), "name") or .within(box(west, south, east, north))',
    least: 1,
    most: Number.POSITIVE_INFINITY,
    say: (subject, [area, ...names]) =>
      `${subject} within ${names.length > 0 ? `${names.join(" and ")} of ` : ""}${area}`,
    apply: async (value, call) => inArea(requireSpace(value, "within"), await call.area()),
  },
  at: {
    usage: ".at(longitude, latitude)",
    least: 2,
    say: (subject, [longitude, latitude]) => `${subject} at longitude ${longitude}, latitude ${latitude}`,
    async apply(value, call) {
      const point = inArea(requireSpace(value, "at"), pointArea([await call.number(0), await call.number(1)]));
      return reduceSpace(point, { statistic: "min" }, value.measure, { description: call.spelled }, call.host);
    },
  },
  where: {
    usage: ".where(ndvi > 0.5)",
    least: 1,
    say: (subject, [condition]) => `${subject} where ${condition}`,
    apply: where,
  },
  of: {
    usage: '.of("word")',
    least: 1,
    say: (subject, [word]) => `${subject} of the files named with ${word}`,
    narrow: (scope, call) => ({
      ...scope,
      words: [...scope.words, call.text(0)],
      key: `${scope.key}.of(${JSON.stringify(call.text(0))})`,
    }),
    apply: unchanged,
  },
  unmasked: {
    usage: ".unmasked()",
    least: 0,
    say: (subject) => `${subject} with cloud left in`,
    narrow: (scope) => ({ ...scope, masked: false, key: `${scope.key}.unmasked()` }),
    apply: unchanged,
  },
  quality: {
    usage: '.quality("best") or .quality("good")',
    least: 1,
    say: (subject, [quality]) => `${subject} of ${quality} quality`,
    narrow(scope, call) {
      const quality = call.choice(0, QUALITIES);
      return { ...scope, quality, key: `${scope.key}.quality("${quality}")` };
    },
    apply: unchanged,
  },
  on: {
    usage: '.on(other) or .on(other, "average"), or by bilinear, sum, mode or fraction',
    least: 1,
    most: 2,
    say: (subject, [other, method = "nearest"]) => `${subject} resampled (${method}) onto the grid of ${other}`,
    async apply(given, call) {
      const value = requireSpace(given, "on");
      const method = call.has(1) ? call.choice(1, WARP_METHODS) : undefined;
      const { content: target } = present(requireSpace(await call.value(0), "on").slices[0]);
      const moved = (content: Lazy<Field>): Lazy<Field> =>
        Lazy.all([content, target]).map(([field, other]) =>
          onGrid(present(field), ownerOf(present(other)), call.host, method),
        );
      return {
        ...value,
        measure: measureUnder(method ?? "nearest", value.measure),
        withP: undefined,
        slices: value.slices.map(({ time, content }) => ({ time, content: moved(content) })),
      };
    },
  },
  to: {
    usage: '.to("°C")',
    least: 1,
    say: (subject, [unit]) => `${subject}, in ${unit}`,
    apply(value, call) {
      const converted = convert(value, conversionTo(value.measure, call.text(0)));
      return { ...converted, measure: { ...converted.measure, hasStatedUnit: true } };
    },
  },
  as: {
    usage: '.as("mm")',
    least: 1,
    say: (subject, [unit]) => `${subject}, taken to be in ${unit}`,
    apply: (value, call) => ({
      ...value,
      measure: {
        unit: symbolOf(call.text(0)),
        quantity: value.measure.quantity?.endsWith("difference") ? "difference" : undefined,
      },
    }),
  },
};
