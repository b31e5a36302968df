import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { toLonLat } from "../../src/core/crs.ts";
import { applyAffine } from "../../src/core/grid.ts";
import { readVector } from "../../src/vector/read.ts";
import { tarOf, zipOf } from "../support/archives.ts";
import { describeShared, SHARED, scratch } from "../support/files.ts";
import { workbench } from "../support/tools.ts";
import { KML } from "../support/written-by-hand.ts";

const DEGREES = { geotransform: [0, 1, 0, 10, 0, -1], crs: { epsg: 4326 } };

async function benchWith(files, place = DEGREES, width = 10) {
  const bench = workbench();
  await bench.put("ones.tif", Array(width ** 2).fill(1), { width, place });
  for (const [name, bytes] of Object.entries(files)) writeFileSync(join(bench.data, name), bytes);
  const zonal = (zones_path, more) =>
    bench.toolbox.call("zonal_statistics", { raster_path: "ones.tif", zones_path, ...more });
  const counts = async (...args) => {
    const { value, error } = await zonal(...args);
    return error ?? Object.fromEntries(value.map(({ zone, count }) => [zone, count]));
  };
  return { ...bench, zonal, counts };
}

// github.com/openlayers/openlayers/issues/12407 (holes) and github.com/wavded/ogr2ogr/issues/28 (folders)
test("KML gives every placemark with all its holes, however it is saved or packed", async () => {
  const files = {
    "a.kml": KML,
    "windows.kml": Buffer.from(`\ufeff${KML.replaceAll("\n", "\r\n")}`, "utf16le"),
    "latin.kml": Buffer.from(KML, "latin1"),
    "prefixed.kml": KML.replace(/<(\/?)(?=[A-Za-z])/g, "<$1kml:"),
    "a.kmz": zipOf({ "files/other.kml": Buffer.from("<kml></kml>"), "doc.kml": Buffer.from(KML) }),
    "a.kml.gz": gzipSync(KML),
    "a.tar": tarOf({ "in/a.kml": Buffer.from(KML) }),
  };
  const { counts } = await benchWith(files);
  for (const name of Object.keys(files)) expect(await counts(name), name).toEqual({ "Forêt & lac": 23, "007": 5 });
  expect(await counts("a.kmz", { layer: "Islands" })).toEqual({ "007": 5 });
  expect(await counts("a.kml", { group_by: "code" })).toEqual({ 4: 23, 5: 5 });
});

test("KML that is cut short, or only links elsewhere, is refused", async () => {
  const linked = "<kml><NetworkLink><Link><href>other.kml</href></Link></NetworkLink></kml>";
  const { counts } = await benchWith({ "cut.kml": KML.slice(0, KML.lastIndexOf("<Placemark")), "linked.kml": linked });
  expect(await counts("cut.kml")).toMatchObject({ code: "corrupt_file" });
  expect((await counts("linked.kml")).message).toMatch(/only links/);
});

test("a GeoPackage keeps the shapes and fields that were written to it, byte for byte each time", async () => {
  const { call, data } = await benchWith({ "a.kml": KML });
  const rows = (await call("zonal_statistics", { raster_path: "ones.tif", zones_path: "a.kml" })).value;
  const write = async (output_path) => (await call("export_table", { rows, zones_path: "a.kml", output_path })).value;
  const [first, second] = [await write("1/zones.gpkg"), await write("2/zones.gpkg")];
  const [written, given] = [await readVector(first), await readVector(join(data, "a.kml"))];
  expect(written.features.map(({ properties }) => properties)).toMatchObject(rows);
  const sizes = ({ features }) => features.map(({ polygons }) => polygons.map(({ length }) => length));
  expect(sizes(written)).toEqual(sizes(given));
  expect(readFileSync(first).equals(readFileSync(second))).toBe(true);
});

describeShared("a GeoPackage that is open in an editor", () => {
  const [database, log] = ["z.gpkg", "z.gpkg-wal"].map(
    (name) => () => readFileSync(join(SHARED, "faults", "s43", name)),
  );
  const namesWith = async (bytes) => {
    const path = join(scratch(), "z.gpkg");
    writeFileSync(path, database());
    writeFileSync(`${path}-wal`, bytes);
    return (await readVector(path)).features.map(({ properties }) => properties.name);
  };

  test("has the edits that its log has committed, and no others", async () => {
    expect(await namesWith(log())).toEqual(["new"]);
    for (const unfinished of [Buffer.of(), log().subarray(0, 1000), log().fill(1, 100, 104)])
      expect(await namesWith(unfinished)).toEqual(["old", "gone"]);
  });
});

test.each([
  [3413, [-3e6, 1.5e5, 0, 3e6, 0, -1.5e5], [55, 85]],
  [3031, [-3e6, 1.5e5, 0, 3e6, 0, -1.5e5], [-89, -60]],
  [3832, [1e6, 1.5e5, 0, 3e6, 0, -1.5e5], [-25, 20]],
  [3035, [1e6, 1.5e5, 0, 7e6, 0, -1.5e5], [30, 70]],
])("on EPSG:%i, a box in degrees holds the pixels whose centres lie in it", async (epsg, geotransform, [min, max]) => {
  const { call } = await benchWith({}, { geotransform, crs: { epsg } }, 40);
  const centres = [];
  for (let at = 0; at < 1600; at++)
    centres.push(await toLonLat({ epsg }, applyAffine(geotransform, [(at % 40) + 0.5, Math.floor(at / 40) + 0.5])));
  const boxes = fc.tuple(
    fc.integer({ min: -180, max: 179 }),
    fc.integer({ min: 60, max: 360 }),
    fc.integer({ min, max }),
    fc.integer({ min: 3, max: 40 }),
  );
  const property = fc.asyncProperty(boxes, async ([start, span, south, height]) => {
    const [west, north] = [start > 0 ? start - 359.7 : start - 0.3, Math.min(90, south + height)];
    const within = (margin) =>
      centres.filter(
        ([x, y]) => (x - west + margin + 720) % 360 < span + 2 * margin && y > south - margin && y < north + margin,
      ).length;
    fc.pre(within(0) > 0);
    const expression = `files("ones.tif").within(box(${west}, ${south}, ${west + span}, ${north})).count(space)`;
    const { value } = await call("query", { expression });
    expect(value).toBeGreaterThanOrEqual(within(-0.02));
    expect(value).toBeLessThanOrEqual(within(0.02));
  });
  await fc.assert(property, { seed: 1, numRuns: 12 });
});
