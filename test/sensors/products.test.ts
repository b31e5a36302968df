import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { PRODUCTS } from "../../src/sensors/product-list.ts";
import { recognise } from "../../src/sensors/recognise.ts";
import { describeShared, describeWithPython, readRaster, SHARED } from "../support/files.ts";
import { boxes } from "../support/scenes.ts";
import { expectClose, workbench } from "../support/tools.ts";

/** Files by name, each as its type, its values and more options. */
async function folderOf(files) {
  const bench = workbench();
  for (const [name, [type, values, options]] of Object.entries(files))
    await bench.put(`${name}.tif`, values, { type, ...options });
  return { ...bench, query: (expression) => bench.call("query", { expression }) };
}

const described = (...names) => ({ bands: names.map((description) => ({ description })) });

describe("a product, as its distributors name it, gives its true mean with no warning", () => {
  const HLS = "HLS.L30.T33TWK.2021190T095031.v2.0";
  const ECO = "ECOv002_L2T_LSTE_28527_009_13SDA_20230718T081442_0710_01";
  const appeears = (layer, time = "doy2021193") => `${layer}_${time}_aid0001`;
  test.each([
    ["bt", 303.15, { [`${HLS}.B10`]: ["int16", [3000, -9999, 0]], [`${HLS}.Fmask`]: ["uint8", [64, 255, 2]] }],
    ["red", 0.2, { HLSL30_2021_07: ["float32", [[0.2], [0.4], [64]], described("B4", "B5", "Fmask")] }],
    ["lst", 300, { [`${ECO}_LST`]: ["float32", [300, 250]], [`${ECO}_cloud`]: ["uint8", [0, 1]] }],
    ["snow_cover", 40, { [appeears("MOD10A1.061_NDSI_Snow_Cover")]: ["uint8", [0, 80, 250, 237, 211]] }],
    ["snow_cover", 40, { [appeears("VNP10A1.002_NDSI_Snow_Cover")]: ["uint8", [0, 80, 250, 239]] }],
    ["lai", 2.5, { [appeears("MCD15A3H.061_Lai_500m")]: ["uint8", [25, 250, 254]] }],
    ["lai", 2.5, { [appeears("VNP15A2H.002_Lai")]: ["uint8", [25, 249]] }],
    ["et", 12.5, { [appeears("MOD16A2GF.061_ET_500m")]: ["int16", [125, 32762]] }],
    ["et", 3276.2, { [appeears("MOD16A3GF.061_ET_500m")]: ["uint16", [32762, 65530]] }],
    ["gpp", 0.03005, { MOD17A2H_Gpp_mean_2020: ["float32", [300.5]] }],
    ["percent_tree_cover", 30, { [appeears("MOD44B.061_Percent_Tree_Cover")]: ["uint8", [30, 200, 253]] }],
    ["albedo_wsa_shortwave", 0.15, { [appeears("MCD43A3.061_Albedo_WSA_shortwave")]: ["int16", [150, 32767]] }],
    ["emis_31", 0.98, { [appeears("MOD21A2.061_Emis_31")]: ["uint8", [245, 0], { bands: [{ scale: 0.002 }] }] }],
    [
      "ndvi",
      0.7,
      {
        [appeears("MOD13Q1.061__250m_16_days_NDVI", "20210712T000000")]: ["int16", [7000, 100]],
        [appeears("MOD13Q1.061__250m_16_days_pixel_reliability", "20210712T000000")]: ["int8", [0, 3], { nodata: 0 }],
      },
    ],
    [
      "ndvi",
      0.7,
      {
        [appeears("VNP13A1.002_500_m_16_days_NDVI")]: ["int16", [7000, -13000, 100]],
        [appeears("VNP13A1.002_500_m_16_days_pixel_reliability")]: ["int8", [3, -4, 9]],
      },
    ],
    [
      "ndvi",
      0.7,
      {
        "2021_07_12": [
          "int16",
          [
            [7000, 100],
            [0, 3],
          ],
          described("NDVI", "SummaryQA"),
        ],
      },
    ],
    ["lst", 300, { "2021_07_12.LST_Day_1km": ["uint16", [15000, 0]], "2021_07_12.QC_Day": ["uint8", [0, 2]] }],
    ["night_lights", 12.5, { "VNP46A2.A2021193.h18v04.001.DNB_BRDF-Corrected_NTL": ["uint16", [125, 65535]] }],
    [
      "night_lights",
      8.5,
      { "Paris_avg_rad_2021-07": ["float32", [8.5, 0]], "Paris_cf_cvg_2021-07": ["uint16", [5, 0]] },
    ],
    ["precipitation", 4, { "chirps-v2.0.2020.03.06": ["float32", [4, -9999]] }],
    [
      "precipitation",
      4,
      { "3B-DAY-GIS.MS.MRG.3IMERG.20210712-S000000-E235959.0000.V07B.total.accum": ["uint16", [40, 29999]] },
    ],
    [
      "temperature_2m",
      290,
      {
        ERA5_Land_daily_20210712: ["float32", [[290], [0.004]], described("temperature_2m", "total_precipitation_sum")],
      },
    ],
    ["elevation", 120, { NASADEM_HGT_n45e010: ["int16", [120, -32768]] }],
    ["precipitation", 4, { "Lima_precipitation_2021-07-12": ["float32", [4, -99]] }],
    ["ndvi", 0.5, { "ndvi_2021-07-12": ["float32", [0.5, -9999]] }],
    ["lst", 300, { "Nile_Delta_LST_2021-07-12": ["float32", [300, -999]] }],
  ])("%s is %d in %j", async (variable, mean, files) => {
    const { value, warnings } = await (await folderOf(files)).query(`${variable}.mean(space)`);
    expectClose(value, mean, 1e-6);
    expect(warnings).toEqual([]);
  });
});

test.each([
  "chirps_anomaly_2020",
  "chirps_spi3_2020",
  "WorldCover_forest_fraction",
  "nlcd_2019_impervious",
  "NASADEM_HGT_n45e010_slope",
  "sur_refl_b01_trend",
  "ECOv002_L2T_LSTE_28527_009_13SDA_20230718T081442_0710_01_LST_err",
])("%s is made from a product, and is not it", (name) => {
  expect(recognise(`/${name}.tif`)).toBeUndefined();
});

test("every product cites its source, and every fill lies beyond its band's values", () => {
  expect(PRODUCTS.filter(({ source }) => !source)).toEqual([]);
  for (const { most, scale = 1, fill, otherFills = [], id } of PRODUCTS.flatMap(({ bands }) => bands))
    if (most && fill)
      expect(
        [fill, ...otherFills].filter((code) => code >= 0 && code * scale <= most),
        id,
      ).toEqual([]);
});

test("quality presets keep what the product's flags grade so, and name the band that is missing", async () => {
  const name = (layer) => `MOD11A2.061_${layer}_doy2021193_aid0001`;
  const { query, toolbox } = await folderOf({
    [name("LST_Day_1km")]: ["uint16", [15000, 15100, 15200]],
    [name("LST_Night_1km")]: ["uint16", [14000, 14000, 14000]],
    [name("QC_Day")]: ["uint8", [0, 65, 129], { nodata: 0 }],
  });
  const means = ["", '.quality("good")', '.quality("best")'].map((step) => query(`lst_day${step}.mean(space)`));
  expectClose(
    (await Promise.all(means)).map(({ value }) => value),
    [302, 301, 300],
    1e-9,
  );
  const { error } = await toolbox.call("query", { expression: 'lst_night.quality("best").mean(space)' });
  expect(error.message).toMatch(/Put its QC_Night beside it/);
});

test.each([
  ["MOD09A1", "red", "sur_refl_b01", "sur_refl_qc_500m", 3],
  ["MOD13A1", "evi", "500m_16_days_EVI", "500m_16_days_VI_Quality", 1],
  ["MOD15A2H", "lai", "Lai_500m", "FparLai_QC", 8],
  ["MOD16A2GF", "et", "ET_500m", "ET_QC_500m", 96],
  ["MOD17A2H", "gpp", "Gpp_500m", "Psn_QC_500m", 96],
  ["MOD21A1D", "lst", "LST_1KM", "QC", 1],
  ["MCD43A4", "nir", "Nadir_Reflectance_Band2", "BRDF_Albedo_Band_Mandatory_Quality_Band2", 1],
  ["MCD43A3", "albedo", "Albedo_WSA_shortwave", "BRDF_Albedo_Band_Mandatory_Quality_shortwave", 1],
  ["MOD10A1F", "snow_cover", "CGF_NDSI_Snow_Cover", "Basic_QA", 1],
  ["VNP09H1", "red", "SurfReflect_I1", "SurfReflect_QC_500m", 1],
  ["VNP46A2", "night_lights", "DNB_BRDF-Corrected_NTL", "Mandatory_Quality_Flag", 2],
])("%s's %s finds its quality band, as NASA and as AppEEARS name it", async (product, variable, band, flags, poor) => {
  for (const name of [
    (layer) => `${product}.A2021193.h18v04.061.2021202035302_${layer}`,
    (layer) => `${product}.061_${layer}_doy2021193_aid0001`,
  ]) {
    const { query } = await folderOf({ [name(band)]: ["int16", [50, 50]], [name(flags)]: ["uint8", [0, poor]] });
    expect((await query(`${variable}.quality("best").count(space)`)).value, name(band)).toBe(1);
  }
});

describe("Sentinel-2 from Earth Engine", () => {
  const scene = "S2B_MSIL2A_20230719T095559_N0509_R122_T33TWM_20230719T113000";
  const bands = described("B4", "B8");

  test("has no offset, as its dark pixels or its collection's name show", async () => {
    for (const [name, red] of [
      [scene, 500],
      ["S2_SR_HARMONIZED_20230719", 1500],
    ]) {
      const { query } = await folderOf({ [name]: ["uint16", [[red], [3000]], bands] });
      expect((await query("red.unmasked().mean(space)")).value).toBeCloseTo(red / 10000, 9);
    }
  });

  test("goes by Earth Engine's own name for a scene, in a file's name or before each band's", async () => {
    const [early, late] = ["2021", "2023"].map((year) => `${year}0712T101031_${year}0712T101357_T32TPR`);
    const stack = described(...[early, late].flatMap((id) => [`${id}_B4`, `${id}_B8`]));
    for (const files of [
      { [early]: ["uint16", [[1500], [4500]], bands], [late]: ["uint16", [[2000], [3000]], bands] },
      {
        [`${early}.B4`]: ["uint16", [1500]],
        [`${early}.B8`]: ["uint16", [4500]],
        [`${late}.B4`]: ["uint16", [2000]],
        [`${late}.B8`]: ["uint16", [3000]],
      },
      { stack: ["uint16", [[1500], [4500], [2000], [3000]], stack] },
    ]) {
      const { value, warnings } = await (await folderOf(files)).query("ndvi.unmasked().mean(space)");
      expectClose(value, [0.5, 0.2], 1e-6);
      expect(warnings).toEqual([expect.stringMatching(/taken to be harmonised/)]);
    }
  });

  test("is warned of where neither does", async () => {
    const { query } = await folderOf({ [scene]: ["uint16", [[1500], [3000]], bands] });
    expect((await query("red.unmasked().mean(space)")).warnings.join()).toMatch(/give sentinel2_offset: 0/);
  });
});

test.each([
  ["8", 303.655],
  ["9", 312.37],
])("Landsat %s Level-1 without its MTL takes the fixed constants, with a warning", async (satellite, kelvin) => {
  const { query } = await folderOf({
    [`LC0${satellite}_L1TP_190032_20220712_20220720_02_T1_B10`]: ["uint16", [30000]],
  });
  const { value, warnings } = await query("bt.mean(space)");
  expect(value).toBeCloseTo(kelvin, 2);
  expect(warnings.join()).toContain(`Landsat ${satellite}'s fixed constants`);
});

test("HLS is one series whether a granule declares its scale, does not, or was scaled", async () => {
  const name = (day) => `HLS.S30.T33TWK.2021${day}T095031.v2.0.B04`;
  const { query } = await folderOf({
    [name(190)]: ["int16", [1500, -9999], { bands: [{ scale: 0.0001 }] }],
    [name(195)]: ["int16", [1500, -9999]],
    [name(200)]: ["float32", [0.15, -9999]],
  });
  expectClose((await query("red.unmasked().mean(space)")).value, [0.15, 0.15, 0.15], 1e-6);
});

test("of a scene that was processed twice, the later counts, once", async () => {
  const name = (processed) => `LC08_L2SP_193026_20170805_${processed}_02_T1_SR_B4`;
  const { query } = await folderOf({
    [name("20170812")]: ["uint16", [12000]],
    [name("20180523")]: ["uint16", [16000]],
  });
  expectClose((await query("red.mean(space)")).value, 0.24, 1e-6);
});

describeWithPython("a variable on several levels", (python) => {
  test("is not said to be missing, and the error's query reads it", async () => {
    const { data, call, toolbox } = workbench();
    const script = `
import sys, netCDF4
with netCDF4.Dataset(sys.argv[1], "w") as file:
    for name, values in dict(time=[0, 31], plev=[850, 500], lat=[46, 45], lon=[10, 11]).items():
        file.createDimension(name, 2)
        file.createVariable(name, "f8", (name,))[:] = values
    file["time"].units = "days since 2020-01-01"
    file.createVariable("ta", "f4", ("time", "plev", "lat", "lon"))[:] = 260`;
    execFileSync(python, ["-c", script, join(data, "air.nc")]);
    const { error } = await toolbox.call("query", { expression: "ta.mean(space)" });
    const expression = `${/files\(".*"\)/.exec(error.message)[0]}.mean(space)`;
    expectClose((await call("query", { expression })).value, [260, 260], 1e-9);
  });
});

test("a named zone that lies outside the data is named, and not its whole file", async () => {
  const { data, toolbox } = await folderOf({ "ndvi_2021-07-12": ["float32", [0.5]] });
  writeFileSync(join(data, "fields.geojson"), boxes({ near: [14, 39, 16, 41], far: [20, 39, 21, 40] }));
  const { error } = await toolbox.call("query", {
    expression: 'ndvi.within(zones("fields.geojson", "name"), "far").mean(space)',
  });
  expect(error.message).toMatch(/has "far" wholly outside .* ndvi_2021-07-12.tif is/);
});

test.each([
  [1, true],
  [95, false],
])("a percentage that ends at %d is said to be a fraction: %s", async (highest, warns) => {
  const { query } = await folderOf({ ice: ["float32", [0.25, highest], { bands: [{ unit: "percent" }] }] });
  expect(/holds fractions/.test((await query("ice.mean(space)")).warnings.join())).toBe(warns);
});

describe("class maps", () => {
  const WORLDCOVER = "ESA_WorldCover_10m_2021_v200_N45E009_Map";

  test("have their classes' names and colours, in a copy too", async () => {
    const { call } = await folderOf({ [WORLDCOVER]: ["uint8", [10, 10, 50, 0]] });
    const { value } = await call("class_areas", { raster_path: `${WORLDCOVER}.tif` });
    expect(JSON.stringify(value)).toMatch(/tree cover.*built-up/);
    const { outputs } = await call("calibrate_scene", { scene_path: `${WORLDCOVER}.tif`, bands: ["land_cover"] });
    expect(JSON.stringify((await readRaster(outputs[0])).bands)).toMatch(/tree cover.*#006400/);
  });

  test.each([WORLDCOVER, "landcover_2021"])("%s draws a warning when it is averaged, and only then", async (name) => {
    const { call } = await folderOf({ [name]: ["uint8", [10, 50]] });
    const file = [`${name}.tif`];
    for (const [tool, args, warns] of [
      ["calc_batch_image_mean", { file_list: file }, true],
      ["calc_batch_image_mean_mean", { file_list: file }, true],
      ["time_series", { stack: file }, true],
      ["calc_batch_image_max", { file_list: file }, false],
      ["time_series", { stack: file, statistic: "count" }, false],
      ["query", { expression: `(files("${file}") == 10).share(space)` }, false],
    ])
      expect(/class codes/.test((await call(tool, args)).warnings.join()), tool).toBe(warns);
  });

  test("burned area keeps its unburned 0, and loses its codes for water", async () => {
    const { query } = await folderOf({
      "MCD64A1.A2021182.h19v05.061.2021309114854_Burn_Date": ["int16", [0, 0, 0, 200, -1, -2]],
    });
    expect((await query("(burn_date > 0).share(space)")).value).toBe(0.25);
  });
});

describeShared("MODIS as NASA ships it", () => {
  const bench = () => workbench({ data: join(SHARED, "samples", "modis-hdf4") });

  test("MOD11B2's best day temperature, though its quality band declares 0 as fill", async () => {
    const { call, bands } = bench();
    const { value, label } = await call("query", { expression: 'lst_day.quality("best").mean(space)' });
    expect([label.valid, value.toFixed(2)]).toEqual([782, "267.08"]);
    const [kelvin] = await bands("calibrate_scene", {
      scene_path: "MOD11B2*.hdf",
      bands: ["thermal"],
      quality: "best",
    });
    expect(kelvin.filter(Number.isFinite)).toHaveLength(782);
  });

  test("MOD09A1's NDVI is the same by a query and by spectral_index, without cloud", async () => {
    const { call, bands } = bench();
    const [ndvi] = await bands("spectral_index", { scene_path: "MOD09A1*.hdf", index: "NDVI" });
    const clear = ndvi.filter(Number.isFinite);
    const { value } = await call("query", { expression: "ndvi.mean(space)" });
    expectClose(
      [clear.length, clear.reduce((sum, each) => sum + each) / clear.length, value],
      [4125, 0.785944, 0.785944],
      1e-6,
    );
  });
});
