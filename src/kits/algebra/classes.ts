import * as z from "zod";
import { range, unique } from "../../core/collections.ts";
import { badArgument, EarthAgentError, present } from "../../core/errors.ts";
import { brief } from "../../core/text.ts";
import { MOST_CLASSES, notClasses } from "../../data/classes/limit.ts";
import { kernelNamed } from "../../engine/kernel.ts";
import { countBetween } from "../../render/histogram.ts";
import { dipsAt, otsuSplit } from "../../stats/otsu.ts";
import { optional, output, type Param, raster, shaped } from "../../toolbox/declare/params.ts";
import { defineTool } from "../../toolbox/declare/tool.ts";
import { bandParam } from "../common/params.ts";
import { integerStorage } from "../common/storage.ts";
import type pairs from "./pairs.kernel.ts";

const numbers = (description: string): Param<number[] | undefined> =>
  optional(shaped(description, () => z.array(z.number()).min(1).max(MOST_CLASSES)));

export const reclassify = defineTool({
  name: "reclassify",
  summary: "Turns ranges of values, or listed classes, into new classes.",
  details:
    "A value equal to a break belongs to the class above it. With old_values, any value not listed becomes nodata.",
  params: {
    raster_path: raster("The raster.", { aliases: ["image_path"] }),
    breaks: { ...numbers("Rising limits: n of them make n + 1 classes."), isThreshold: true },
    old_values: numbers("Instead of breaks: the classes to replace."),
    new_values: optional(
      shaped("One for each class, null for nodata; by default 1, 2, 3 and so on.", () => z.array(z.int().nullable())),
    ),
    band: bandParam,
    output_path: output("Where to write.", { suffix: "classes", keepsName: true }),
  },
  run({ raster_path, breaks, old_values, new_values, band, output_path }, context) {
    const limits = breaks ?? old_values;
    if (!limits || (breaks && old_values))
      throw badArgument("reclassify needs one rule.", "Give either breaks or old_values.");
    if (unique(limits).length < limits.length || breaks?.some((limit, index) => limit < (breaks[index - 1] ?? limit)))
      throw badArgument(
        breaks ? "breaks do not rise." : "old_values repeats a value.",
        "List each once, from low to high.",
      );
    const count = limits.length + (breaks ? 1 : 0);
    const values = new_values ?? Array.from({ length: count }, (_, index) => index + 1);
    if (values.length !== count)
      throw badArgument(`new_values has ${values.length} items for ${count} classes.`, `Give ${count}.`);
    const [lowest, ...rest] = (breaks ? values : [null, ...values]).map((value) => value ?? "nan");
    const steps = limits.map((limit, index) => `c = where(x ${breaks ? ">=" : "=="} ${limit}, ${rest[index]}, c);`);
    const kept = values.filter((value) => value !== null);
    const job = {
      inputs: { x: context.band(raster_path, { index: band - 1 }) },
      formula: `c = ${lowest}; ${steps.join(" ")} keep(c, not isnan(x))`,
    };
    const bands = [{ quantity: "flags", description: "classes" }] as const;
    return context.write(output_path, job, { ...integerStorage(Math.min(...kept), Math.max(...kept)), bands });
  },
});

const BINS = 256;

export const otsuThreshold = defineTool({
  name: "otsu_threshold",
  summary: "The value that best splits a raster in two, such as water from land, and the pixels on each side.",
  details:
    "From 256 bins. `below` counts pixels at or under the threshold. `separability` is the share of variance between the two sides. Radar should be in dB.",
  source: "Otsu (1979), IEEE Transactions on Systems, Man, and Cybernetics 9.",
  params: { raster_path: raster("The raster.", { aliases: ["image_path"] }), band: bandParam },
  async run({ raster_path, band }, context) {
    const layer = { inputs: { x: context.band(raster_path, { index: band - 1 }) }, formula: "x" };
    const { min, max, count } = present((await context.engine.summarize(layer))[0]);
    if (!(max > min)) {
      const problem = `${raster_path.path} has ${count > 0 ? `only the value ${brief(min)}` : "no valid pixels"}, so nothing can split it.`;
      throw new EarthAgentError("no_data", problem, "Check the band and the area.");
    }
    const edges = range(BINS + 1).map((edge) => (edge === BINS ? max : min + (edge * (max - min)) / BINS));
    const counts = await countBetween(edges, layer, context.engine);
    const { bin, separability } = otsuSplit(counts);
    const threshold = min + ((bin + 0.5) * (max - min)) / BINS;
    const below = present(
      (await context.engine.summarize({ ...layer, formula: "x <= threshold", constants: { threshold } }))[0],
    ).sum;
    if (!dipsAt(counts, bin)) {
      const text =
        "the values do not fall into two clear groups, so the threshold may mean little. Clip to an area with much of both.";
      context.findings.warn(text, { file: raster_path.path, caution: "implausible" });
    }
    return { threshold, unit: layer.inputs.x.meaning.unit, below, above: count - below, separability };
  },
});

export const confusionMatrix = defineTool({
  name: "confusion_matrix",
  summary: "Compares a map of classes with a reference: the matrix, accuracy, kappa, and each class's F1 and IoU.",
  details:
    "Rows are the reference's classes and columns the map's. Pixels invalid in either are left out. With two dates, it is the table of changes.",
  comparesDates: true,
  params: { predicted_path: raster("The map."), reference_path: raster("The truth, on the same grid.") },
  async run({ predicted_path, reference_path }, context) {
    const inputs = {
      truth: context.band(reference_path, { codes: true }),
      map: context.band(predicted_path, { codes: true }),
    };
    const [cells, seen] = [new Map<string, number>(), new Set<number>()];
    const job = {
      kernel: kernelNamed<typeof pairs>("pairs"),
      params: MOST_CLASSES ** 2,
      layers: [{ inputs, formula: "truth, map" }],
    };
    await context.engine.gather(job, (found) => {
      for (const [a, b, count] of found) {
        cells.set(`${a} ${b}`, (cells.get(`${a} ${b}`) ?? 0) + count);
        if (seen.add(a).add(b).size > MOST_CLASSES)
          throw notClasses(`${predicted_path.path} with ${reference_path.path}`);
      }
    });
    if (seen.size === 0)
      throw new EarthAgentError("no_data", "No pixel is valid in both rasters.", "Check their nodata values.");
    const classes = [...seen].sort((a, b) => a - b);
    const matrix = classes.map((a) => classes.map((b) => cells.get(`${a} ${b}`) ?? 0));
    const sum = (counts: readonly number[]): number => counts.reduce((a, b) => a + b, 0);
    const tallies = matrix.map((row, index) => ({
      hits: present(row[index]),
      truth: sum(row),
      map: sum(matrix.map((other) => present(other[index]))),
    }));
    if (tallies.some(({ truth }) => truth === 0) && tallies.some(({ map }) => map === 0))
      context.findings.warn(
        "Each raster has a class that the other lacks. If they number classes differently, reclassify one first.",
        { caution: "wrong_partner" },
      );
    const pixels = sum(matrix.flat());
    const [accuracy, chance] = [
      sum(tallies.map(({ hits }) => hits)) / pixels,
      sum(tallies.map(({ truth, map }) => truth * map)) / pixels ** 2,
    ];
    const byClass = tallies.map(({ hits, truth, map }, index) => ({
      class: classes[index],
      precision: hits / map,
      recall: hits / truth,
      f1: (2 * hits) / (truth + map),
      iou: hits / (truth + map - hits),
    }));
    return { classes, matrix, pixels, accuracy, kappa: (accuracy - chance) / (1 - chance), by_class: byClass };
  },
});
