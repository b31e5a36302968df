import { mapInOrder, range } from "../core/collections.ts";
import { present } from "../core/errors.ts";
import { asImage, CLASSIFIERS, classified, MOST_TREES, TRAINING, trainClassifier } from "../data/classes/classify.ts";
import { clustered, MOST_CLUSTERS } from "../data/classes/cluster.ts";
import { featureMask, labelled, rasterized } from "../data/classes/labels.ts";
import { ownerOf } from "../data/fields/extents.ts";
import type { Field } from "../data/fields/field.ts";
import { distanceToFeatures, distanceToMask, METRES } from "../data/ground/distance.ts";
import type { TerrainMeasure } from "../data/ground/terrain.ts";
import { LARGEST_TPI_WINDOW, metresIn, TERRAIN, TERRAIN_MEASURES, terrainField } from "../data/ground/terrain.ts";
import type { Zones } from "../data/zones.ts";
import { MOST_SEED } from "../stats/random.ts";
import { keptWithin, mapFields } from "./arithmetic.ts";
import type { Call } from "./call.ts";
import { badQuery } from "./errors.ts";
import type { Method } from "./method.ts";
import { requireCondition, requireSpace } from "./method.ts";
import { CONDITION } from "./units.ts";
import type { Kind, Rasters, Value } from "./values.ts";
import { Lazy } from "./values.ts";

// Steps that make a map from a raster's neighbourhoods, its bands or a vector file.

function terrainStep(measure: TerrainMeasure, words: string, signature: Partial<Method> = {}): Method {
  return {
    usage: `.${measure}()`,
    least: 0,
    say: (subject) => `the ${words} of ${subject}`,
    ...signature,
    async apply(value, call) {
      if (value.axis !== "space")
        throw badQuery(`${measure} is of an elevation model.`, "For the slope of values over time, use .trend().");
      const rule = {
        measure,
        z_factor: metresIn(value.measure),
        azimuth: await call.amount("azimuth", TERRAIN.azimuth, 0, 360),
        altitude: await call.amount("altitude", TERRAIN.altitude, 0, 90),
        size: await call.whole("size", TERRAIN.size, 3, LARGEST_TPI_WINDOW),
      };
      return { ...mapFields(value, (field) => terrainField(field, rule)), measure: TERRAIN_MEASURES[measure] };
    },
  };
}

async function featuresIn(call: Call): Promise<{ zones: Zones; field?: string }> {
  const axis = await call.axis(0);
  if (axis.name === "space" && axis.zones) return { zones: axis.zones, field: axis.field };
  throw badQuery("This step takes a vector file.", 'Give zones("file", "field").');
}

/** One raster with no date, on the grid of a value. */
function onGridOf(value: Rasters, measure: Kind, make: (field: Field) => Promise<Field>): Rasters {
  return { ...value, measure, withP: undefined, slices: [{ content: present(value.slices[0]).content.map(make) }] };
}

/** One raster from an image, whose bands are every time of the subject and of the arguments after the first. */
async function ofImage(
  value: Value,
  call: Call,
  measure: Kind,
  make: (image: Field[]) => Promise<Field>,
): Promise<Rasters> {
  const others = await mapInOrder(range(call.count - 1), 1, (at) => call.value(at + 1));
  const parts = [value, ...others].map((part) => requireSpace(part, call.syntax.name));
  const slices = parts.flatMap((part) => part.slices);
  const areas = parts.flatMap((part) => part.areas);
  const content = Lazy.all(slices.map((slice) => slice.content)).map(async (fields) => {
    const [first, ...rest] = await asImage(fields, call.host);
    return make([await keptWithin(present(first), areas, call.host), ...rest]);
  });
  const { time } = present(slices[0]);
  const isOneTime = slices.every((slice) => !slice.time || slice.time.label === time?.label);
  return {
    axis: "space",
    measure,
    areas,
    latitude: value.latitude,
    slices: [{ time: isOneTime ? time : undefined, content }],
  };
}

const bandWords = (subject: string, [, ...others]: readonly string[]): string => [subject, ...others].join(" and ");

export const MAP_STEPS: Readonly<Record<string, Method>> = {
  slope: terrainStep("slope", "slope"),
  aspect: terrainStep("aspect", "aspect"),
  hillshade: terrainStep("hillshade", "hillshade", {
    usage: ".hillshade(azimuth=315, altitude=45)",
    options: ["azimuth", "altitude"],
  }),
  tpi: terrainStep("tpi", "topographic position index", { usage: ".tpi(size=3)", options: ["size"] }),
  distance: {
    usage: '(ndwi > 0).distance() or x.distance(zones("file"))',
    least: 0,
    most: Number.POSITIVE_INFINITY,
    say: (subject, [features, ...names]) =>
      features
        ? `the distance to ${names.length > 0 ? `${names.join(" and ")} of ` : ""}${features}, on the grid of ${subject}`
        : `the distance to where ${subject}`,
    async apply(given, call) {
      const value = requireSpace(given, "distance");
      if (call.has(0)) {
        const zones = await call.area();
        return onGridOf(value, METRES, (field) => distanceToFeatures(zones, ownerOf(field), call.host));
      }
      requireCondition(value, "distance");
      return { ...mapFields(value, (field) => distanceToMask(field, call.host)), measure: METRES };
    },
  },
  rasterize: {
    usage: '.rasterize(zones("file", "field")), or without a field for a mask',
    least: 1,
    say: (subject, [features]) => `${features} drawn on the grid of ${subject}`,
    async apply(given, call) {
      const [value, { zones, field }, { host }] = [requireSpace(given, "rasterize"), await featuresIn(call), call];
      if (field === undefined) return onGridOf(value, CONDITION, (grid) => featureMask(zones, ownerOf(grid), host));
      const features = labelled(zones.layer, field, host);
      return onGridOf(value, features.measure, (grid) => rasterized(features, ownerOf(grid), host));
    },
  },
  classify: {
    usage: 'red.classify(zones("training.geojson", "class"), nir, swir1)',
    least: 1,
    most: Number.POSITIVE_INFINITY,
    options: Object.keys(TRAINING),
    say: (subject, args) => `the classes of ${bandWords(subject, args)}, learnt from ${args[0]}`,
    async apply(value, call) {
      const { zones, field } = await featuresIn(call);
      if (field === undefined)
        throw badQuery("The training data needs a field of classes.", 'Give zones("file", "field").');
      const training = labelled(zones.layer, field, call.host);
      const how = {
        method: call.has("method") ? call.choice("method", CLASSIFIERS) : TRAINING.method,
        trees: await call.whole("trees", TRAINING.trees, 1, MOST_TREES),
        seed: await call.whole("seed", TRAINING.seed, 0, MOST_SEED),
      };
      // It learns from all the training data, also outside an area that is selected.
      const whole = { ...requireSpace(value, "classify"), areas: [] };
      const map = await ofImage(whole, call, training.measure, async (image) =>
        classified(image, await trainClassifier(image, training, how, call.host)),
      );
      return { ...map, areas: [...requireSpace(value, "classify").areas, ...map.areas] };
    },
  },
  cluster: {
    usage: "red.cluster(5, nir, swir1)",
    least: 1,
    most: Number.POSITIVE_INFINITY,
    options: ["seed"],
    say: (subject, args) => `${args[0]} clusters of ${bandWords(subject, args)}`,
    async apply(value, call) {
      const [k, seed] = [await call.whole(0, 2, 2, MOST_CLUSTERS), await call.whole("seed", 0, 0, MOST_SEED)];
      return ofImage(value, call, { quantity: "land_cover" }, (image) => clustered(image, k, seed, call.host));
    },
  },
};
