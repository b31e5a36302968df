import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import fc from "fast-check";
import { XMLValidator } from "fast-xml-parser";
import sharp from "sharp";
import { describe, expect, test } from "vitest";
import { histogramOfValues } from "../../src/render/histogram.ts";
import { HOSTILE, lettering, recorded, writeZones } from "../support/figures.ts";
import { ROOT } from "../support/files.ts";
import { workbench } from "../support/tools.ts";

function studio() {
  const bench = workbench();
  const svg = async (tool, args) =>
    readFileSync((await bench.call(tool, { ...args, output_path: "f.svg" })).value, "utf8");
  const error = async (tool, args) => (await bench.toolbox.call(tool, args)).error?.message;
  return { ...bench, svg, error };
}

/** The colours that a rendered map shows in a grid of cells, row by row: above each centre, where a name may stand. */
async function coloursOf(svg, columns, rows = 1) {
  const [left, top, width, height] = /H0zM([\d.]+) ([\d.]+)h(\d+)v(\d+)/.exec(svg).slice(1).map(Number);
  const { data, info } = await sharp(Buffer.from(svg)).raw().toBuffer({ resolveWithObject: true });
  return Array.from({ length: columns * rows }, (_, cell) => {
    const x = Math.floor(left + (((cell % columns) + 0.5) * width) / columns);
    const y = Math.floor(top + ((Math.floor(cell / columns) + 0.25) * height) / rows);
    const pixel = data.subarray(4 * (y * info.width + x)).subarray(0, 4);
    return pixel[3] === 0 ? "clear" : `#${pixel.toString("hex", 0, 3)}`;
  });
}

test("no two kernels share a name, since they are built into one folder", () => {
  const kernels = readdirSync(join(ROOT, "src"), { recursive: true }).filter((path) => path.endsWith(".kernel.ts"));
  const names = kernels.map((path) => basename(path));
  expect(names.filter((name, index) => names.indexOf(name) !== index)).toEqual([]);
});

describe("maps", () => {
  test("a difference diverges about zero, with its unit, and nodata is transparent", async () => {
    const { put, svg } = studio();
    await put("d.tif", [-1, 0, 4, -9999], { nodata: -9999, ...recorded("temperature_difference", "K") });
    const map = await svg("draw_map", { image_path: "d.tif" });
    // Matplotlib's RdBu_r at 3/8, 1/2 and 1.
    expect(await coloursOf(map, 4)).toEqual(["#c2ddec", "#f7f6f6", "#67001f", "clear"]);
    expect(lettering(map)).toEqual(expect.arrayContaining(["Temperature difference (K)", "−4", "0", "4"]));
  });

  test("a difference that is all on one side of zero spends its colours on that side", async () => {
    const { put, svg } = studio();
    await put("d.tif", [10, 20, 30, 40], recorded("temperature_difference", "K"));
    const ends = lettering(await svg("draw_map", { image_path: "d.tif" })).filter((text) => /^−?\d+$/.test(text));
    expect([ends[0], ends.at(-1)]).toEqual(["10", "40"]);
  });

  test("the frame's coordinates stand where the grid has them, and boundaries lie over the raster", async () => {
    const { svg, data } = studio();
    await writeZones(data, ["a"]);
    const map = await svg("draw_map", { image_path: "lst.tif", zones_path: "z.geojson" });
    const width = Number(/<image width="(\d+)"/.exec(map)[1]);
    const [, at] = /translate\(([\d.]+) \d+\)"><path[^>]*><text y="13">2°E/.exec(map);
    expect(at / width).toBeCloseTo(2 / 3, 3);
    const xs = [.../id="boundaries"><path d="([^"]*)/.exec(map)[1].matchAll(/[ML](-?[\d.]+)/g)].map(
      ([, x]) => x / width,
    );
    expect([Math.min(...xs), Math.max(...xs)]).toEqual([expect.closeTo(0, 3), expect.closeTo(1 / 3, 3)]);
  });

  test("each class has the colour of its swatch", async () => {
    const { put, svg } = studio();
    await put("cover.tif", [10, 80, 50, 10], { type: "uint8" });
    const map = await svg("draw_map", { image_path: "cover.tif" });
    const swatches = Object.fromEntries(
      [...map.matchAll(/rx="2" fill="(#\w+)"[^>]*><text[^>]*>(\d+)/g)].map(([, colour, value]) => [value, colour]),
    );
    expect(new Set(Object.values(swatches)).size).toBe(3);
    expect(await coloursOf(map, 4)).toEqual([10, 80, 50, 10].map((value) => swatches[value]));
  });

  test("bands go to red, green and blue, and a file stored south first is turned north up", async () => {
    const { put, svg } = studio();
    const place = { geotransform: [500000, 30, 0, 4400000, 0, 30], crs: { epsg: 32633 } };
    await put(
      "rgb.tif",
      [
        [255, 0],
        [0, 0],
        [0, 255],
      ],
      { type: "uint8", width: 1, place },
    );
    expect(await coloursOf(await svg("draw_map", { image_path: "rgb.tif" }), 1, 2)).toEqual(["#0000ff", "#ff0000"]);
    const swapped = await svg("draw_map", { image_path: "rgb.tif", bands: [2, 1, 3] });
    expect(await coloursOf(swapped, 1, 2)).toEqual(["#0000ff", "#00ff00"]);
  });

  // The true widths on WGS 84: 3,000 m over UTM's 0.9996, a degree of the 60th parallel, and 0.0898° of it.
  test.each([
    ["UTM", [500000, 30, 0, 4400000, 0, -30], 32633, 3001],
    ["degrees at 60° north", [10, 0.01, 0, 60.05, 0, -0.01], 4326, 55800],
    ["Web Mercator at 60° north", [0, 100, 0, 8400238, 0, -100], 3857, 5012.6],
  ])("the scale bar is true in %s", async (_, geotransform, epsg, metres) => {
    const { put, svg } = studio();
    await put("a.tif", Array(1000).fill(1), { width: 100, place: { geotransform, crs: { epsg } } });
    const map = await svg("draw_map", { image_path: "a.tif" });
    const [, points, length, unit] = /"scale-bar" d="M0 10v6h([\d.]+).*?>([\d,.]+) (k?m)</.exec(map);
    const frame = Number(/<image width="(\d+)"/.exec(map)[1]);
    expect(((frame / points) * length * (unit === "km" ? 1000 : 1)) / metres).toBeCloseTo(1, 2);
  });

  test("an image with no place has a bar in pixels, and one with no data says so; PNG is the default", async () => {
    const { put, svg, call } = studio();
    await put("a.tif", Array(100).fill(Number.NaN), { place: { geotransform: null, crs: null } });
    expect(lettering(await svg("draw_map", { image_path: "a.tif" }))).toEqual(
      expect.arrayContaining(["20 pixels", "No pixel is valid."]),
    );
    const { value } = await call("draw_map", { image_path: "a.tif" });
    expect(await sharp(value).metadata()).toMatchObject({ format: "png", width: 1040, hasAlpha: true });
  });
});

describe("zone tables", () => {
  async function zoned(names) {
    const bench = studio();
    await writeZones(bench.data, names);
    await bench.call("zonal_statistics", { raster_path: "lst.tif", zones_path: "z.geojson", sort_by: "mean" });
    return bench;
  }
  const map = { table: "$r1", zones_path: "z.geojson" };

  test("a sorted table still colours the right zones, and a count has no unit", async () => {
    const { svg } = await zoned(["cool", "hot", "empty"]);
    const drawn = await svg("draw_map", { ...map, colormap: "gray" });
    expect(await coloursOf(drawn, 3)).toEqual(["#000000", "#ffffff", "clear"]);
    expect(lettering(drawn)).toContain("Surface temperature, mean (K)");
    expect(lettering(await svg("draw_chart", { table: "$r1" })).join("|")).toMatch(
      /hot\|cool\|empty.*310\|290\|no data/,
    );
    expect(await svg("draw_chart", { table: "$r1", field: "count" })).not.toContain("(K)");
  });

  test("a table that does not fit the zones, and a wrong field, are refused", async () => {
    const { error } = await zoned(["a", "b", "c"]);
    expect(await error("draw_map", { ...map, table: ["$r1[0]", "$r1[0]"] })).toMatch(/several rows for one zone/);
    expect(await error("draw_map", { ...map, table: [{ zone: "x", mean: 1 }] })).toMatch(/has no zone "x".*group_by/);
    expect(await error("draw_map", { ...map, field: "zone" })).toMatch(/no field of numbers.*count, mean/);
  });

  test("a table grouped by numbers finds its own zones, not the features of those numbers", async () => {
    const { call, svg, data } = studio();
    await writeZones(data, [2, 1, 3]);
    const layer = readFileSync(join(data, "z.geojson"), "utf8");
    writeFileSync(join(data, "z.geojson"), layer.replaceAll('"name"', '"ward"'));
    const { value } = await call("zonal_statistics", {
      raster_path: "lst.tif",
      zones_path: "z.geojson",
      group_by: "ward",
    });
    const drawn = await svg("draw_map", { table: value, zones_path: "z.geojson", colormap: "gray" });
    expect(await coloursOf(drawn, 3)).toEqual(["#000000", "#ffffff", "clear"]);
    const saved = await call("export_table", { rows: "$r1", zones_path: "z.geojson", output_path: "t.geojson" });
    const [first] = JSON.parse(readFileSync(saved.value, "utf8")).features;
    expect([first.properties.mean, Math.max(...first.geometry.coordinates.flat(Infinity))]).toEqual([290, 1]);
  });

  test("markup in a zone, a title, a unit or a file's name stays text in a well-formed SVG", async () => {
    const { svg, put } = await zoned([HOSTILE, "<b>\u0001&\u00a0]]>", "c"]);
    await put("x&amp;'y.tif", [0.5, 1], { bands: [{ unit: "<i>" }] });
    const drawn = [
      [await svg("draw_map", map), `${HOSTILE}: 290`],
      [await svg("draw_chart", { table: "$r1" }), "<b>\ufffd& ]]>"],
      [await svg("draw_chart", { values: [1, 2], compare: [2, 1], names: ["<a>", "</svg>"], title: HOSTILE }), HOSTILE],
      [await svg("draw_chart", { image_path: "x&*.tif" }), "Value (<i>)"],
      [await svg("draw_map", { image_path: "x&*.tif" }), "x&amp;'y.tif"],
    ];
    for (const [figure, text] of drawn) {
      expect(XMLValidator.validate(figure)).toBe(true);
      expect(figure).not.toMatch(/<(script|img|[abi])\b/);
      expect(lettering(figure)).toContain(text);
    }
  });
});

describe("charts", () => {
  test("a referenced series brings its dates and unit, and its trend is per year", async () => {
    const { put, call, svg } = studio();
    for (const [year, value] of [
      [2000, 290],
      [2004, 292],
      [2008, Number.NaN],
      [2020, 300],
    ])
      await put(`lst_${year}-01-01.tif`, [value], recorded("surface_temperature", "K"));
    await call("calc_batch_image_mean", { file_list: "lst_*" });
    const text = lettering(await svg("draw_chart", { values: "$r1", trend: true }));
    expect(text).toEqual(
      expect.arrayContaining([
        "Surface temperature (K)",
        "2010",
        "Dashed: least-squares trend, +0.5 K per year. 1 value missing.",
      ]),
    );
  });

  test("several series are several named lines, each value with its interval", async () => {
    const { svg } = studio();
    const series = Object.fromEntries([..."abcdefgh"].map((name, at) => [`plot ${name}`, [at, at + 1]]));
    const ends = (by) => Object.values(series).flatMap((values) => values.map((value) => value + by));
    const chart = await svg("draw_chart", { series, low: ends(-0.5), high: ends(0.5) });
    expect(lettering(chart)).toEqual(expect.arrayContaining(Object.keys(series)));
    expect([chart.match(/aria-label="line"/g).length, chart.match(/<line [^>]*marker-start/g).length]).toEqual([8, 16]);
    expect((await svg("draw_chart", { values: Object.values(series) })).match(/aria-label="line"/g)).toHaveLength(8);
  });

  test("a raster's histogram counts every valid pixel once", async () => {
    const { put, svg } = studio();
    await put("a.tif", [1, 1, 1, 2, 0, 3, 3], { type: "uint8", nodata: 0 });
    const chart = await svg("draw_chart", { image_path: "a.tif" });
    const heights = [...chart.matchAll(/<rect[^>]* height="([\d.]+)"/g)].map(([, height]) => Number(height));
    expect(heights.map((height) => Math.round(height / heights[1]))).toEqual([3, 1, 2]);
    expect(lettering(chart)).toContain("6 valid pixels in all.");
  });

  test("bars of zero have no length, days get no hours, and long labels get room", async () => {
    const { svg } = studio();
    expect((await svg("draw_chart", { values: [0, 0], kind: "bars" })).match(/<rect[^>]* width="0"/g)).toHaveLength(2);
    const close = await svg("draw_chart", { values: [300.00011, 300.00019], labels: ["2020-01-01", "2020-01-02"] });
    expect(close).not.toMatch(/\d [AP]M</);
    expect(Number(/y-axis tick label.*?<text[^>]*translate\(([\d.]+)/.exec(close)[1])).toBeGreaterThan(70);
  });

  test("each value falls in the bin whose edges hold it", () => {
    const value = fc.oneof(
      fc.integer({ min: -40, max: 40 }),
      fc.integer({ min: -1e6, max: 1e6 }).map((n) => n / 1000),
    );
    fc.assert(
      fc.property(fc.array(value, { minLength: 1 }), (values) => {
        const { edges, counts } = histogramOfValues(values);
        const isIn = (x, bin) =>
          x >= edges[bin] && (x < edges[bin + 1] || (bin === counts.length - 1 && x === edges[bin + 1]));
        expect(counts).toEqual(counts.map((_, bin) => values.filter((x) => isIn(x, bin)).length));
        expect(counts.reduce((a, b) => a + b)).toBe(values.length);
      }),
      { seed: 8, numRuns: 300 },
    );
  });

  test.each([
    [{}, /nothing to draw/],
    [{ values: [null] }, /holds 0 values/],
    [{ values: [1, 2], labels: ["a"] }, /2 values, but labels has 1/],
    [{ values: [1, 2], labels: ["a", "b"], trend: true }, /trend cannot be drawn on bars/],
    [{ values: "$r1", unit: "°C" }, /both K and °C/],
    [{ values: [1], output_path: "a.pdf" }, /\.png or \.svg/],
  ])("%j is refused", async (args, message) => {
    const { put, call, error } = studio();
    await put("a.tif", [300], recorded("surface_temperature", "K"));
    await call("calc_batch_image_mean", { file_list: "a.tif" });
    expect(await error("draw_chart", args)).toMatch(message);
  });
});
