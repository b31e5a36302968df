import { groupBy, range, unique } from "../../core/collections.ts";
import { present } from "../../core/errors.ts";
import { pixelCount } from "../../core/grid.ts";
import { fromSummary, fromValues, STATISTICS } from "../../stats/statistics.ts";
import { EMPTY_SUMMARY } from "../../stats/summary.ts";
import { packZones, pixelsIn } from "../../vector/rasterize.ts";
import type { Shape } from "../../vector/types.ts";
import { keptInside, windowAround } from "../fields/crop.ts";
import { ownerOf } from "../fields/extents.ts";
import type { Field } from "../fields/field.ts";
import { areaWeights } from "../fields/ground-area.ts";
import { inPasses, jobOf } from "../fields/jobs.ts";
import type { Reader } from "../reader.ts";
import type { Zones } from "../zones.ts";
import { warnOfAveragedCodes } from "./codes.ts";
import type { Measured, SpaceRequest } from "./requests.ts";
import { measureSmallZones } from "./small-zones.ts";
import type { Parts } from "./zone-passes.ts";
import { collectZones, regionOf, sumZones } from "./zone-passes.ts";

export interface Partition {
  /** By default the whole grid is one zone. */
  readonly zones?: Zones;
  /** A zone that holds no pixel's centre takes the pixels that it touches, weighted by cover. */
  readonly coversSmallZones?: boolean;
}

/** A zone with more pixels around it than this is ranked by counting, in bounded memory, rather than collected. */
const MOST_COLLECTED = 1 << 21;

/** The results of some requests as they come in, by zone. */
type Results = ReadonlyMap<SpaceRequest, Measured[]>;

const fieldsOf = (requests: readonly SpaceRequest[]): Field[] => unique(requests.map(({ field }) => field));
const weighs = ({ statistic, unweighted }: SpaceRequest): boolean =>
  Boolean(STATISTICS[statistic].weighs && !unweighted);

async function fromSums(
  requests: readonly SpaceRequest[],
  parts: Parts,
  results: Results,
  { engine }: Reader,
): Promise<void> {
  const fields = fieldsOf(requests);
  const weights = requests.some(weighs) ? await areaWeights(ownerOf(present(fields[0]))) : undefined;
  const moments = requests.some(({ statistic }) => STATISTICS[statistic].needs !== "sums");
  const totals = await sumZones(fields, parts, { weights, moments }, engine);
  for (const request of requests) {
    const at = fields.indexOf(request.field);
    for (const [zone, ofZone] of totals.entries()) {
      const { plain, weighted } = present(ofZone[at]);
      present(results.get(request))[zone] = {
        value: fromSummary(weighs(request) ? weighted : plain, request),
        valid: plain.count,
        total: plain.total,
      };
    }
  }
}

async function ofLargeZone(requests: readonly SpaceRequest[], parts: Parts, { engine }: Reader): Promise<Measured[]> {
  const { field } = present(requests[0]);
  const region = regionOf(parts, field.grid);
  const job = { ...jobOf(parts ? keptInside([field], parts.shapes, parts.packed.allTouched) : [field]), region };
  const total = parts ? pixelsIn(parts.packed, region) : pixelCount(region);
  const ranked = requests.filter(({ statistic }) => STATISTICS[statistic].needs === "order");
  const ranks =
    ranked.length > 0
      ? await engine.rank(
          [job],
          ranked.map(({ percent = 50 }) => percent),
        )
      : undefined;
  const [summary] = ranked.length < requests.length ? await engine.summarize(job, true) : [];
  return requests.map((request) => ({
    value: ranks?.values[ranked.indexOf(request)] ?? fromSummary(present(summary), request),
    valid: present(ranks ?? summary).count,
    total,
  }));
}

const NOWHERE: Shape = { polygons: [], paths: [] };

async function fromOrder(
  requests: readonly SpaceRequest[],
  parts: Parts,
  results: Results,
  reader: Reader,
): Promise<void> {
  const { grid } = present(requests[0]).field;
  const byField = groupBy(requests, ({ field }) => field);
  const sizes = parts?.shapes.map((shape) => pixelCount(windowAround([shape], grid))) ?? [pixelCount(grid)];
  const large = range(sizes.length).filter((zone) => present(sizes[zone]) > MOST_COLLECTED);
  const partsOf = (pick: (shapes: readonly Shape[]) => Shape[]): Parts => {
    const shapes = parts && pick(parts.shapes);
    return shapes && { shapes, packed: packZones(shapes, parts.packed.allTouched) };
  };
  if (large.length < sizes.length) {
    const small =
      large.length === 0
        ? parts
        : partsOf((shapes) => shapes.map((shape, zone) => (large.includes(zone) ? NOWHERE : shape)));
    await collectZones([...byField.keys()], small, reader.engine, (zone, field, values, total) => {
      for (const request of present(byField.get(field)))
        present(results.get(request))[zone] = {
          value: fromValues(values, values.length, request),
          valid: values.length,
          total,
        };
    });
  }
  for (const zone of large) {
    for (const some of byField.values()) {
      const found = await ofLargeZone(
        some,
        partsOf((shapes) => shapes.slice(zone, zone + 1)),
        reader,
      );
      for (const [at, request] of some.entries()) present(results.get(request))[zone] = present(found[at]);
    }
  }
}

async function measurePass(
  requests: readonly SpaceRequest[],
  partition: Partition,
  results: Results,
  reader: Reader,
): Promise<void> {
  const owner = ownerOf(present(requests[0]).field);
  const placed = await partition.zones?.on(owner, reader);
  if (placed?.reasons.every(Boolean)) return;
  const kinds = groupBy(requests, ({ statistic }) =>
    /order|moments/.test(STATISTICS[statistic].needs) ? fromOrder : fromSums,
  );
  for (const [measure, some] of kinds) await measure(some, placed, results, reader);
  if (!placed || !partition.coversSmallZones) return;
  const first = present(results.get(present(requests[0])));
  const empty = range(first.length).filter((zone) => first[zone]?.total === 0 && !placed.reasons[zone]);
  for (const { zone, request, measured } of await measureSmallZones(requests, placed, empty, reader))
    present(results.get(request))[zone] = measured;
}

/** Reduces space: for each request, a number for each zone. Each field is reduced on its own grid. */
export async function measureSpace(
  requests: readonly SpaceRequest[],
  partition: Partition,
  reader: Reader,
): Promise<Measured[][]> {
  for (const { field, statistic } of requests)
    warnOfAveragedCodes(field.meaning, field.files[0], statistic, reader.findings);
  const zones = range(partition.zones?.members.length ?? 1);
  const nothing = (request: SpaceRequest): Measured => ({
    value: fromSummary(EMPTY_SUMMARY, request),
    valid: 0,
    total: 0,
  });
  const results: Results = new Map(requests.map((request) => [request, zones.map(() => nothing(request))]));
  const byField = groupBy(requests, ({ field }) => field);
  const passes = inPasses([...byField.keys()]);
  await reader.engine.expect(
    [...byField.keys()].reduce((sum, { grid, files }) => sum + pixelCount(grid) * files.length, 0),
  );
  await reader.engine.each(passes, (fields) =>
    measurePass(
      fields.flatMap((field) => present(byField.get(field))),
      partition,
      results,
      reader,
    ),
  );
  return requests.map((request) => present(results.get(request)));
}
