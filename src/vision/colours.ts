import { range } from "../core/collections.ts";
import { EarthAgentError, present } from "../core/errors.ts";
import type { Window } from "../core/grid.ts";
import type { Input } from "../engine/input.ts";
import { readBand, readWindow } from "../raster/read.ts";
import { bytesOf, type Raster, SAMPLE_ARRAYS, type Samples } from "../raster/types.ts";
import { type Call, paced } from "./call.ts";

/** The stored values that become black and white. */
export type Stretch = readonly [low: number, high: number];

const STRIP_PIXELS = 1 << 22;
const STRETCH_SAMPLES = 1 << 20;
const CLIPPED_SHARE = 0.02;

export function colourBands(call: Call, { bands, alphaBand, path }: Raster): number[] {
  const named = ["red", "green", "blue"].map((colour) =>
    bands.findIndex(({ description }) => description?.trim().toLowerCase() === colour),
  );
  if (!named.includes(-1)) return named;
  const count = bands.length - (alphaBand === undefined ? 0 : 1);
  if (count !== 1 && count !== 3) {
    const taken = count < 3 ? "band 1 as grey" : "bands 1, 2 and 3 as red, green and blue";
    call.findings.warn(`took ${taken}, of ${count}. Choose others with "bands".`, { file: path });
  }
  return count < 3 ? [0] : [0, 1, 2];
}

export async function refusePalette({ path, format, bands }: Raster): Promise<void> {
  if (format !== "PNG" || bands.length > 1) return;
  const { default: sharp } = await import("sharp");
  if (!(await sharp(path, { limitInputPixels: false }).metadata()).isPalette) return;
  throw new EarthAgentError("unsupported_format", `${path} holds palette indexes, not colours.`, "Save it as RGB.");
}

/** In a photograph one band may well equal the nodata value, so any valid band makes a pixel valid. */
export async function readColours(
  { layout }: Raster,
  inputs: readonly Input[],
  window: Window,
): Promise<{ channels: Samples[]; valid: Uint8Array }> {
  const valid = new Uint8Array(window.width * window.height);
  const channels = inputs.map(() => new SAMPLE_ARRAYS[layout.type](valid.length));
  await readWindow(
    layout,
    window,
    inputs.map(({ reading }, i) => ({ band: reading.band, bytes: bytesOf(present(channels[i])) })),
  );
  for (const [channel, values] of channels.entries()) {
    const [fill, otherFill] = present(inputs[channel]).reading.fills;
    for (let i = 0; i < valid.length; i++) {
      const value = values[i] as number;
      if (Number.isFinite(value) && value !== fill && value !== otherFill) valid[i] = 1;
    }
  }
  for (const mask of present(inputs[0]).reading.masks) {
    const flags = await readBand(mask.layout, mask.band, window);
    for (let i = 0; i < valid.length; i++) if (flags[i] === 0) valid[i] = 0;
  }
  return { channels, valid };
}

/** For each band, the 2nd and 98th percentiles of an even sample of the valid pixels, or their range if those are equal. */
export async function findStretches(call: Call, raster: Raster, inputs: readonly Input[]): Promise<Stretch[]> {
  const { width, height } = raster.grid;
  const rows = Math.ceil(STRIP_PIXELS / width);
  const every = Math.ceil((width * height) / STRETCH_SAMPLES);
  const samples = inputs.map((): number[] => []);
  let seen = 0;
  for (const strip of paced(call, range(Math.ceil(height / rows)), 0)) {
    const window = { x: 0, y: strip * rows, width, height: Math.min(rows, height - strip * rows) };
    const { channels, valid } = await readColours(raster, inputs, window);
    for (let i = 0; i < valid.length; i++) {
      if (!valid[i] || seen++ % every > 0) continue;
      for (const [channel, values] of channels.entries()) samples[channel]?.push(values[i] as number);
    }
  }
  return samples.map((values, channel) => {
    const { fills } = present(inputs[channel]).reading;
    const sorted = Float64Array.from(values.filter((value) => Number.isFinite(value) && !fills.includes(value))).sort();
    const ends = (skipped: number): Stretch => [sorted[skipped] ?? 0, sorted.at(-1 - skipped) ?? 0];
    const candidates = [ends(Math.floor(CLIPPED_SHARE * sorted.length)), ends(0)];
    return candidates.find(([low, high]) => low < high) ?? [ends(0)[0], ends(0)[0] + 1];
  });
}
