import { groupBy, unique } from "../../core/collections.ts";
import { LON_LAT } from "../../core/crs.ts";
import { badArgument, EarthAgentError, present } from "../../core/errors.ts";
import { applyAffine, type Point } from "../../core/grid.ts";
import { quote } from "../../core/json.ts";
import { requireWithin } from "../../core/limits.ts";
import { longitudeNear, placedGrid } from "../../core/projection.ts";
import { brief, listSome, plural } from "../../core/text.ts";
import type { Tally } from "../../data/classes/areas.kernel.ts";
import { tallyClasses, validClasses } from "../../data/classes/areas.ts";
import { drawPixels } from "../../data/classes/draw.ts";
import { classWords, codeOf, labelsIn } from "../../data/classes/labels.ts";
import { MOST_CLASSES, notClasses } from "../../data/classes/limit.ts";
import { ownerOf } from "../../data/fields/extents.ts";
import type { Field } from "../../data/fields/field.ts";
import { converterBetween, Zones } from "../../data/zones.ts";
import { allocate, estimateAccuracy } from "../../stats/classes/survey.ts";
import type { ToolContext } from "../../toolbox/declare/context.ts";
import { file, integer, optional, output, source, text } from "../../toolbox/declare/params.ts";
import { defineTool } from "../../toolbox/declare/tool.ts";
import { formatGeoJson } from "../../vector/geojson.ts";
import { mergeShapes } from "../../vector/geometry.ts";
import type { VectorLayer } from "../../vector/types.ts";
import { requireVectorName, writeVector } from "../../vector/write.ts";
import type { Zone } from "../../vector/zones.ts";
import { seedParam, vectorParams } from "../common/params.ts";
import { layerOfSource } from "../common/sources.ts";

const mapParam = source("A map of classes, or a query such as ndwi > 0.", { aliases: ["raster_path"] });
const sumOf = (values: readonly number[]): number => values.reduce((a, b) => a + b, 0);

async function classesOf(map: Field, context: ToolContext): Promise<[number, Tally][]> {
  const classes = validClasses(present((await tallyClasses(map, undefined, context))[0]));
  const { path } = ownerOf(map);
  if (classes.length === 0) throw new EarthAgentError("no_data", `${path} has no valid pixel.`);
  if (classes.every(([code]) => Number.isInteger(code))) return classes;
  throw badArgument(`${path} holds fractions, not classes.`, "Make classes with reclassify first.");
}

export const stratifiedSample = defineTool({
  name: "stratified_sample",
  summary: "Random points in each class of a map, to be checked and given to assess_accuracy.",
  details:
    "Writes distinct pixel centres as GeoJSON, in random order, each with its mapped `class`. Add a field with the true class. What `total` leaves over is shared in proportion to the classes' pixels.",
  source: "Olofsson et al. (2014), Remote Sensing of Environment 148.",
  standardOnly: true,
  params: {
    map_path: mapParam,
    per_class: integer("Points for each class, or all its pixels if fewer.", { default: 50, min: 0 }),
    total: optional(integer("Points in all.", { min: 1 })),
    seed: seedParam,
    output_path: output("Where to write.", { suffix: "sample", extension: ".geojson", keepsName: true }),
  },
  async run({ map_path, per_class, total, seed, output_path }, context) {
    requireVectorName(output_path);
    const { field: map } = await layerOfSource(map_path, context, output_path);
    const classes = await classesOf(map, context);
    const pixels = classes.map(([, tally]) => tally.pixels);
    const [least, most] = [Math.max(1, sumOf(allocate(pixels, per_class))), sumOf(pixels)];
    if (total === undefined ? per_class === 0 : total < least || total > most)
      throw badArgument(
        `With ${per_class} points a class, this map allows a total from ${least} to ${most}.`,
        "Give such a total, or another per_class.",
      );
    requireWithin("listLength", total ?? least, "The number of points", "Give a smaller total or per_class.");
    const points = allocate(pixels, per_class, total);
    const strata = classes.map(([code, tally], at) => ({ code, pixels: tally.pixels, wanted: present(points[at]) }));
    const few = strata.filter(({ wanted }) => wanted < 2).map(({ code }) => classWords(code, map.meaning));
    if (few.length > 0)
      context.findings.warn(`assess_accuracy needs two points a class, and ${listSome(few)} got fewer.`);
    const { codes, columns, rows } = await drawPixels(map, strata, [], seed, context);
    const { path } = ownerOf(map);
    const { crs, geotransform } = placedGrid(ownerOf(map));
    const { convert } = await converterBetween({ path, crs }, { path, crs: LON_LAT }, context);
    const features = [...codes].map((code, at) => {
      const [lon, lat] = convert(applyAffine(geotransform, [present(columns[at]) + 0.5, present(rows[at]) + 0.5]));
      const place: Point = [Number(longitudeNear(lon, 0).toFixed(9)), Number(lat.toFixed(9))];
      const name = map.meaning.classes?.[code];
      return { polygons: [], paths: [[place]], properties: { class: code, ...(name && { class_name: name }) } };
    });
    await writeVector(output_path, formatGeoJson(features), context.signal);
    return {
      path: context.wrote(output_path),
      strata: strata.map(({ code, pixels: count, wanted }) => ({
        class: code,
        name: map.meaning.classes?.[code],
        pixels: count,
        points: wanted,
      })),
    };
  },
});

/** Each point is a zone, and so are all of a class's polygons and lines. A zone's name is its true class. */
function referenceZones(
  layer: VectorLayer,
  field: string,
  map: Field,
  context: ToolContext,
): [Zones, unlabelled: number] {
  const labels = labelsIn(layer, field);
  const features = layer.features.flatMap((feature, at) => {
    const label = labels[at];
    return label === undefined ? [] : { ...feature, name: codeOf(label, map.meaning, layer.path) };
  });
  const isPoints = ({ polygons, paths }: Zone): boolean =>
    polygons.length === 0 && paths.every(({ length }) => length === 1);
  const points = features
    .filter(isPoints)
    .flatMap(({ name, paths }) =>
      paths.length > 1 ? paths.map((path) => ({ name, polygons: [], paths: [path] })) : { name, polygons: [], paths },
    );
  const areas = [
    ...groupBy(
      features.filter((feature) => !isPoints(feature)),
      ({ name }) => name,
    ),
  ].map(([name, members]) => ({ ...mergeShapes(members), name }));
  if (areas.length > 0)
    context.findings.warn(
      "each pixel of its polygons counts as a point, so the intervals are too narrow. Unless they were drawn at random, the estimates are biased too.",
      { file: layer.path },
    );
  return [new Zones(layer, [...points, ...areas]), labels.length - features.length];
}

export const assessAccuracy = defineTool({
  name: "assess_accuracy",
  summary: "A map's accuracy and each class's true area, with 95% intervals, from a reference sample.",
  details:
    "The points must be a random sample within the map's classes, as from stratified_sample. Report area_km2 ± area_ci95_km2, not mapped_km2: it corrects for the map's errors. Each ci95 is half an interval's width. The matrix's rows are the reference.",
  source: "Olofsson et al. (2014), Remote Sensing of Environment 148.",
  standardOnly: true,
  params: {
    map_path: mapParam,
    reference_path: file("Points with their true classes: a vector file or a CSV."),
    field: text("The field of the true class: the map's numbers, or its stored names."),
    ...vectorParams,
  },
  async run(args, context) {
    const { field: map } = await layerOfSource(args.map_path, context);
    const [owner, file] = [ownerOf(map), args.reference_path];
    const [zones, unlabelled] = referenceZones((await Zones.open(file, args, context)).layer, args.field, map, context);
    const placed = await zones.on(owner, context);
    if (placed.reasons.every(Boolean))
      throw new EarthAgentError("no_data", `${file} ${await zones.whyOutside(owner, context)}`);
    const tallies = await tallyClasses(map, placed, context);
    const mapped = new Map(await classesOf(map, context));
    const found = tallies.flatMap((tally, zone) =>
      validClasses(tally).map(([code, { pixels }]) => ({ truth: placed.names[zone] as number, code, pixels })),
    );
    const codes = unique([...mapped.keys(), ...found.map(({ truth }) => truth)]).sort((a, b) => a - b);
    if (codes.length > MOST_CLASSES) throw notClasses(`The field ${quote(args.field)}`);
    const matrix = codes.map(() => codes.map(() => 0));
    for (const { truth, code, pixels } of found) {
      const row = present(matrix[codes.indexOf(truth)]);
      row[codes.indexOf(code)] = present(row[codes.indexOf(code)]) + pixels;
    }
    const n = sumOf(found.map(({ pixels }) => pixels));
    const skipped =
      unlabelled + sumOf(tallies.map((tally) => (tally.size > 0 ? (tally.get(Number.NaN)?.pixels ?? 0) : 1)));
    const few = codes.filter((code, at) => mapped.has(code) && sumOf(matrix.map((row) => present(row[at]))) < 2);
    if (few.length > 0)
      throw new EarthAgentError(
        "no_data",
        `Under two points lie where the map shows ${listSome(
          few.map((code) => classWords(code, map.meaning)),
          12,
        )}, so no area can be estimated.`,
        "Draw points in every class with stratified_sample.",
      );
    if (skipped > 0)
      context.findings.warn(`${skipped} of ${n + skipped} points have no label, or lie off the map or on nodata.`, {
        file,
      });
    if (found.every(({ truth, code }) => truth === code))
      context.findings.warn(
        `every point agrees with the map, so the intervals have no width. Check that ${quote(args.field)} is not the mapped class.`,
        { file },
      );
    const areas = codes.map((code) => (mapped.get(code)?.area ?? 0) / 1e6);
    const { overall, classes } = estimateAccuracy(matrix, areas);
    const listed = classes.map(
      ({ area }, at) => `${classWords(present(codes[at]), map.meaning)} ${brief(area[0], 4)} ± ${brief(area[1], 3)}`,
    );
    context.findings.note(`Areas in km² with 95% intervals, from ${plural(n, "point")}: ${listSome(listed, 12)}.`);
    return {
      n,
      skipped,
      matrix,
      overall_accuracy: overall[0],
      overall_ci95: overall[1],
      classes: classes.map(({ area, users, producers }, at) => ({
        class: codes[at],
        name: map.meaning.classes?.[present(codes[at])],
        mapped_km2: areas[at],
        area_km2: area[0],
        area_ci95_km2: area[1],
        users_accuracy: users[0],
        users_ci95: users[1],
        producers_accuracy: producers[0],
        producers_ci95: producers[1],
      })),
    };
  },
});
