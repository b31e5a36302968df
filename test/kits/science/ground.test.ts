import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { applyAffine } from "../../../src/core/grid.ts";
import { Engine } from "../../../src/engine/engine.ts";
import { pixelBox, pixelPoint, writeFeatures } from "../../support/features.ts";
import { describeWithPython, ROOT, readJson } from "../../support/files.ts";
import { expectClose, randomNumbers, workbench } from "../../support/tools.ts";

const plane = (side, value) => Array.from({ length: side ** 2 }, (_, at) => value(at % side, Math.floor(at / side)));

describe("terrain", () => {
  const { put, bands, call, toolbox } = workbench();

  test.each([
    ["north-up", [500000, 30, 0, 4400000, 0, -30]],
    ["south-up", [500000, 30, 0, 4400000, 0, 30]],
    ["turned", [500000, 24, 18, 4400000, 18, -24]],
  ])("a hillside that falls to the south-west faces it on a %s grid", async (name, geotransform) => {
    const height = (column, row) =>
      applyAffine(geotransform.with(0, 0).with(3, 0), [column, row]).reduce((x, y) => x + y);
    await put(`${name}.tif`, plane(3, height), { width: 3, place: { geotransform, crs: { epsg: 32633 } } });
    const [aspect] = await bands("terrain", { dem_path: `${name}.tif`, measure: "aspect" });
    expectClose(aspect, plane(3, () => Number.NaN).with(4, 225), 1e-5);
  });

  test("on a grid in degrees, a query's slope and aspect are those on the ground", async () => {
    // At 60° north, a degree spans 55,800 m eastward and 111,412 m northward.
    const place = { geotransform: [10, 0.001, 0, 60.0015, 0, -0.001], crs: { epsg: 4326 } };
    await put(
      "elevation.tif",
      plane(3, (column, row) => 55.8 * column + 111.412 * row),
      { width: 3, place },
    );
    const mean = async (step) => (await call("query", { expression: `elevation.${step}.mean(space)` })).value;
    expectClose([await mean("slope()"), await mean("aspect()")], [54.7356, 315], 1e-4);
  });

  test("refuses what is no height, and a window with no centre", async () => {
    await put(
      "ndvi_2020-01-01.tif",
      plane(3, () => 0.5),
      { width: 3 },
    );
    const refusal = async (tool, args) => (await toolbox.call(tool, args)).error.message;
    expect(await refusal("query", { expression: "ndvi.slope()" })).toMatch(/trend/);
    expect(await refusal("terrain", { dem_path: "ndvi_2020-01-01.tif", measure: "tpi", size: 4 })).toMatch(/no centre/);
  });
});

describe("distance_to", () => {
  test("a mask's distances are those to its nearest pixel, across windows", async () => {
    const { put, bands } = workbench({ engine: new Engine({ workers: 0, windowSide: 16 }) });
    const random = randomNumbers(3);
    const mask = plane(40, (column, row) => (Math.hypot(column - 16, row - 16) < 7 || random() < 0.01 ? 255 : 0));
    await put("mask.tif", mask.with(0, 9), { width: 40, type: "uint8", nodata: 9 });
    const marked = plane(40, (...place) => place).filter((_, at) => at > 0 && mask[at]);
    const nearest = (column, row) => Math.min(...marked.map(([x, y]) => Math.hypot(x - column, y - row)));
    // UTM shrinks lengths on its meridian.
    const wanted = plane(40, (column, row) => (30 / 0.9996) * nearest(column, row));
    for (const source_path of ["mask.tif", "mask > 0"])
      expectClose((await bands("distance_to", { source_path }))[0], wanted, 1e-5);
  });

  test("is 0 inside polygons, counts what lies beyond the grid, and refuses an empty source", async () => {
    const { put, data, bands, call, toolbox } = workbench();
    await put("row.tif", [0, 0, 0, 0, 0, 0]);
    const source_path = writeFeatures(data, "f.geojson", [[pixelBox(-5, -5, 2, 5)], [pixelPoint(6, 0)]]);
    expectClose(await bands("distance_to", { source_path, reference_path: "row.tif" }), [0, 0, 15, 45, 60, 30], 1e-3);
    expectClose((await call("query", { expression: 'row.distance(zones("f.geojson")).max(space)' })).value, 60, 1e-3);
    expect((await toolbox.call("distance_to", { source_path })).error.message).toMatch(/reference_path/);
    expect((await toolbox.call("distance_to", { source_path: "row.tif" })).error.message).toMatch(/marks no pixel/);
  });
});

test("buffer unites overlaps only when asked, and keeps holes and fields", async () => {
  const { data, call, toolbox } = workbench();
  const ring = { type: "LineString", coordinates: pixelBox(0, 0, 100, 100).coordinates[0] };
  const features_path = writeFeatures(data, "f.geojson", [[ring, { id: 1 }], [ring, { id: 2 }], [null]]);
  const km2 = (3.2 ** 2 - 2.8 ** 2 - 0.04 + 0.01 * Math.PI) / 0.9996;
  const apart = await call("buffer", { features_path, distance: 100 });
  expectClose([apart.value.features, apart.value.area_km2], [2, 2 * km2], 1e-4);
  expect(readJson(apart.value.path).features.map(({ properties }) => properties.id)).toEqual([1, 2]);
  expect(apart.warnings.join()).toMatch(/1 of 3 features have no geometry/);
  const { value } = await call("buffer", { features_path, distance: 100, dissolve: true });
  expectClose([value.features, value.area_km2], [1, km2], 1e-4);
  expect((await toolbox.call("buffer", { features_path, distance: -5 })).error.code).toBe("bad_argument");
});

describeWithPython("distances against pyproj's geodesics", (python) => {
  const SHAPES = {
    "a river across a continent": {
      line: [
        [-20, 55],
        [5, 62],
        [30, 56],
      ],
      metres: 40_000,
      epsg: 4326,
      geotransform: [-40, 13, 0, 80, 0, -9],
    },
    "a cable across the antimeridian": {
      line: [
        [179, -17],
        [181, -16],
      ],
      metres: 20_000,
      epsg: 3857,
      geotransform: [19.5e6, 7e4, 0, -1e6, 0, -2e5],
    },
    "a camp beside the pole": {
      line: [[40, -89.5]],
      metres: 300_000,
      epsg: 3031,
      geotransform: [-2e6, 7e5, 0, 2e6, 0, -7e5],
    },
  };

  test("distance_to and the outline of a buffer are true to 0.2%", async () => {
    const { put, data, bands, call } = workbench();
    const [cases, ours] = [[], []];
    for (const [name, { line, metres, epsg, geotransform }] of Object.entries(SHAPES)) {
      const geometry =
        line.length > 1 ? { type: "LineString", coordinates: line } : { type: "Point", coordinates: line[0] };
      const path = writeFeatures(data, `${name}.geojson`, [[geometry]], 4326);
      await put(
        `${name}.tif`,
        plane(6, () => 0),
        { width: 6, place: { geotransform, crs: { epsg } } },
      );
      cases.push({ lines: [line], epsg, places: plane(6, (x, y) => applyAffine(geotransform, [x + 0.5, y + 0.5])) });
      ours.push(...(await bands("distance_to", { source_path: path, reference_path: `${name}.tif` })));
      const { value } = await call("buffer", { features_path: path, distance: metres });
      const numbers = readJson(value.path).features[0].geometry.coordinates.flat(3);
      const outline = numbers.flatMap((x, at) =>
        at % 2 || Math.abs(x) === 180 || numbers[at + 1] === -90 ? [] : [[x, numbers[at + 1]]],
      );
      const places = outline.filter((_, at) => at % Math.ceil(outline.length / 50) === 0);
      cases.push({ lines: [line], epsg: 4326, places });
      ours.push(places.map(() => metres));
    }
    const theirs = execFileSync(python, [join(ROOT, "test/oracles/ground.py")], { input: JSON.stringify(cases) });
    for (const [at, wanted] of JSON.parse(String(theirs)).entries()) expectClose(ours[at], wanted, 0.002, `case ${at}`);
  });
});
