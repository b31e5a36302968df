import { join } from "node:path";
import { range } from "../core/collections.ts";
import { writeFileAtomically } from "../core/files.ts";
import type { Grid } from "../core/grid.ts";
import type { Samples } from "../raster/types.ts";
import { writeGeoTiff } from "../raster/write.ts";
import { monthOf, type Season, seasonMonths } from "../sensors/dates.ts";
import { RECORDED } from "../sensors/meaning.ts";
import type { BandName } from "../sensors/products.ts";
import { QUANTITIES, type Quantity } from "../sensors/quantities.ts";
import { Random } from "../stats/random.ts";
import { meanOf, summarizeValues } from "../stats/summary.ts";
import { smoothField } from "./fields.ts";

export interface YearTruth {
  /** The simulated surface temperature, in K, averaged over each date's clear pixels. */
  readonly clearMeanByDate: Readonly<Record<string, number>>;
  /** The means of those over the season's dates. */
  readonly summer: number;
  readonly autumn: number;
}

/** 30 m pixels at about 45° N. */
const GRID: Grid = { width: 128, height: 128, geotransform: [500_000, 30, 0, 5_000_000, 0, -30], crs: { epsg: 32633 } };
const [YEAR, FIRST_DAY, REVISIT_DAYS, PASSES] = [2024, 5, 16, 23];
const QA = { clear: 21824, dilatedCloud: 21762, cloud: 22280 };
const BAND_10_MICRONS = 10.9;
const PLANCK_C2 = 14387.7;

/** What a black body must be to emit what this grey one does, by Planck's law itself rather than the tool's shortcut. */
function brightnessTemperature(kelvin: number, emissivity: number): number {
  const k = PLANCK_C2 / BAND_10_MICRONS;
  return k / Math.log1p(Math.expm1(k / kelvin) / emissivity);
}

interface Pass extends Record<"red" | "nir" | "thermal" | "qa", Samples> {
  readonly clearMean: number;
}

function simulatePass(random: Random, cover: Float64Array, day: number): Pass {
  const yearly = (peak: number): number => Math.cos((2 * Math.PI * (day - peak)) / 366);
  const [greenness, bareKelvin] = [0.65 + 0.35 * yearly(195), 293 + 17 * yearly(200) + random.normal(0, 1.2)];
  const [clouds, cloudLevel] = [smoothField(random, GRID, 48), random.uniform(0.55, 1)];
  const plane = (): Samples => new Float32Array(cover.length);
  const [red, nir, thermal] = [plane(), plane(), plane()];
  const qa = new Uint16Array(cover.length).fill(QA.clear);
  const clearKelvin: number[] = [];
  for (const [pixel, potential] of cover.entries()) {
    const leaf = potential * greenness;
    // Leaves emit better than soil, and cool themselves by transpiring.
    const [emissivity, kelvin] = [0.97 + 0.02 * Math.min(1, leaf / 0.5), bareKelvin - 9 * leaf + random.normal(0, 0.3)];
    const thickness = (clouds[pixel] as number) - cloudLevel;
    const opacity = Math.max(0, Math.min(1, thickness * 12));
    const seen = (surface: number, cloud: number): number => surface + opacity * (cloud - surface);
    red[pixel] = seen(0.17 - 0.14 * leaf, 0.62);
    nir[pixel] = seen(0.22 + 0.26 * leaf, 0.64);
    thermal[pixel] = seen(brightnessTemperature(kelvin, emissivity), 248);
    if (thickness > -0.02) qa[pixel] = thickness > 0 ? QA.cloud : QA.dilatedCloud;
    else clearKelvin.push(kelvin);
  }
  return { red, nir, thermal, qa, clearMean: meanOf(summarizeValues(clearKelvin)) };
}

function writeBand(path: string, samples: Samples, quantity: Quantity, bandName?: BandName): Promise<void> {
  const band = {
    unit: QUANTITIES[quantity].unit,
    metadata: { [RECORDED.quantity]: quantity, [RECORDED.bandName]: bandName },
  };
  const type = samples instanceof Uint16Array ? "uint16" : "float32";
  const metadata = { SOURCE: "Synthetic: simulated by earth-agent, not observed" };
  return writeGeoTiff(path, { grid: GRID, type, nodata: null, bands: [band], metadata }, [samples]);
}

/** Simulates a year of Landsat-like passes over fields and bare land, with clouds and no atmosphere. */
export async function writeLandsatYear(folder: string, seed = 1): Promise<YearTruth> {
  const random = new Random(seed);
  const cover = smoothField(random, GRID, 40);
  const clearMeanByDate: Record<string, number> = {};
  for (const day of range(PASSES).map((pass) => FIRST_DAY + pass * REVISIT_DAYS)) {
    const date = new Date(Date.UTC(YEAR, 0, day)).toISOString().slice(0, 10);
    const path = (band: string): string => join(folder, `synthetic_${date}_${band}.tif`);
    const { red, nir, thermal, qa, clearMean } = simulatePass(random, cover, day);
    await writeBand(path("red"), red, "reflectance", "red");
    await writeBand(path("nir"), nir, "reflectance", "nir");
    await writeBand(path("BT10"), thermal, "brightness_temperature", "thermal");
    await writeBand(path("QA_PIXEL"), qa, "landsat_qa_pixel");
    clearMeanByDate[date] = clearMean;
  }
  const seasonMean = (season: Season): number => {
    const passes = Object.entries(clearMeanByDate).filter(([date]) =>
      seasonMonths(season, "north").includes(monthOf(date) ?? 0),
    );
    return meanOf(summarizeValues(passes.map(([, mean]) => mean)));
  };
  const truth = { summer: seasonMean("summer"), autumn: seasonMean("autumn"), clearMeanByDate };
  await writeFileAtomically(
    join(folder, "truth.json"),
    JSON.stringify({ synthetic: true, unit: "K", ...truth }, null, 2),
  );
  return truth;
}
