import fc from "fast-check";
import { expect, test } from "vitest";
import { expectClose, workbench } from "../../support/tools.ts";

// Planck's law from the SI constants, with wavelengths in µm; the factor common to both directions is left out.
const C2 = ((6.62607015e-34 * 299792458) / 1.380649e-23) * 1e6;
const brightness = (kelvin, emissivity, wavelength) =>
  C2 / wavelength / Math.log1p(Math.expm1(C2 / wavelength / kelvin) / emissivity);

const between = (min, max) => fc.integer({ min: 0, max: 1000 }).map((step) => min + ((max - min) * step) / 1000);
const pixelsOf = (pixel) => fc.sample(fc.record(pixel), { seed: 11, numRuns: 300 });
const worst = (got, want) => Math.max(...got.map((value, index) => Math.abs(value - want[index])));

test("the single channel recovers a surface's temperature", async () => {
  const pixels = pixelsOf({ kelvin: between(250, 330), ndvi: between(-0.1, 0.9) }).filter(
    ({ ndvi }) => Math.abs(ndvi - 0.2) > 1e-4,
  );
  const emissivity = (ndvi) => (ndvi < 0.2 ? 0.97 : 0.986 + 0.004 * Math.min(1, (ndvi - 0.2) / 0.3) ** 2);
  const { put, bands } = workbench();
  const seen = pixels.map(({ kelvin, ndvi }) => brightness(kelvin, emissivity(ndvi), 12));
  const [lst] = await bands("lst_single_channel", {
    bt_path: await put("bt.tif", seen),
    red_path: await put(
      "red.tif",
      pixels.map(({ ndvi }) => 0.2 * (1 - ndvi)),
    ),
    nir_path: await put(
      "nir.tif",
      pixels.map(({ ndvi }) => 0.2 * (1 + ndvi)),
    ),
    wavelength: 12,
  });
  const truth = pixels.map(({ kelvin }) => kelvin);
  expect(worst(seen, truth)).toBeGreaterThan(2);
  // The correction rests on Wien's approximation, which is 3% off at these temperatures.
  expect(worst(lst, truth)).toBeLessThan(0.1);
});

test("TES recovers temperature and emissivity for spectra on its curve", async () => {
  const wavelengths = [8.3, 8.65, 9.1, 10.6, 11.3];
  const pixels = pixelsOf({ kelvin: between(260, 330), depth: between(0, 0.2) }).map(({ kelvin, depth }) => {
    const shape = [0.8, 0.9, 1, 0.15, 0].map((dip) => 1 - depth * dip);
    const contrast = depth / (shape.reduce((a, b) => a + b) / 5);
    return { kelvin, spectrum: shape.map((part) => (part / (1 - depth)) * (0.994 - 0.687 * contrast ** 0.737)) };
  });
  const { put, bands } = workbench();
  const files = wavelengths.map((wavelength, band) =>
    put(
      `b${band}.tif`,
      pixels.map(({ kelvin, spectrum }) => brightness(kelvin, spectrum[band], wavelength)),
    ),
  );
  const [lst, emissivity] = await bands("temperature_emissivity_separation", {
    tir_band_paths: await Promise.all(files),
    representative_band_index: 2,
  });
  // One pass starts from an assumed emissivity, which bends the spectrum a little.
  expect(
    worst(
      lst,
      pixels.map(({ kelvin }) => kelvin),
    ),
  ).toBeLessThan(0.5);
  expect(
    worst(
      emissivity,
      pixels.map(({ spectrum }) => spectrum[2]),
    ),
  ).toBeLessThan(0.015);
});

test("TES gives a flat spectrum the top of its curve", async () => {
  const { put, bands } = workbench();
  const file = await put("flat.tif", [300]);
  const [, emissivity, spread] = await bands("temperature_emissivity_separation", {
    tir_band_paths: [file, file, file],
    wavelengths: [10, 10, 10],
    representative_band_index: 0,
  });
  expectClose([emissivity, spread], [0.994, 0], 1e-6);
});

test.each([
  ["f17", "north", { "19H": [113.4, 232.0, 196.0], "19V": [184.9, 248.4, 220.7], "37V": [207.1, 242.3, 188.5] }],
  ["f17", "south", { "19H": [113.4, 237.8, 211.9], "19V": [184.9, 253.1, 244.0], "37V": [207.1, 246.6, 212.6] }],
  ["f13", "north", { "19H": [114.4, 235.4, 198.6], "19V": [185.2, 251.2, 222.4], "37V": [205.2, 241.1, 186.2] }],
  ["f13", "south", { "19H": [117.0, 241.4, 214.9], "19V": [186.0, 256.0, 246.6], "37V": [206.9, 245.6, 211.1] }],
])(
  "NASA Team recovers any mixture of ice and water at any temperature: %s %s",
  async (sensor, hemisphere, surfaces) => {
    // The weather filter takes ice below about 15% for water.
    const pixels = [
      { ice: 0, old: 0, warmth: 1 },
      ...pixelsOf({ ice: between(0.2, 1), old: between(0, 1), warmth: between(0.9, 1.1) }),
    ];
    const { put, bands } = workbench();
    const bt_paths = {};
    for (const [channel, [water, young, perennial]] of Object.entries(surfaces)) {
      const seen = pixels.map(
        ({ ice, old, warmth }) => warmth * ((1 - ice) * water + ice * ((1 - old) * young + old * perennial)),
      );
      bt_paths[channel] = await put(`${channel}.tif`, seen);
    }
    const [ice] = await bands("nasa_team_sea_ice_concentration", { bt_paths, sensor, hemisphere });
    expect(
      worst(
        ice,
        pixels.map((pixel) => pixel.ice),
      ),
    ).toBeLessThan(1e-5);
  },
);
