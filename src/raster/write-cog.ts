import { closeSync, openSync, readSync, rmSync } from "node:fs";
import { promisify } from "node:util";
import { deflate } from "node:zlib";
import { forEachInOrder, range } from "../core/collections.ts";
import { throwIfCancelled } from "../core/errors.ts";
import { writeAtomically } from "../core/files.ts";
import type { Size, Window } from "../core/grid.ts";
import { ownSidecars } from "./sidecars.ts";
import { type CogLevel, encodeCogStart } from "./tiff/encode.ts";
import { bytesOf, bytesPerSample, SAMPLE_ARRAYS, type Samples } from "./types.ts";
import { writeFully } from "./write-tiles.ts";
import type { RasterSpec } from "./write-types.ts";

export interface CogOptions {
  /** Overviews take the mean of valid pixels, and otherwise the first of each four. */
  readonly average: boolean;
  readonly signal?: AbortSignal;
  read(window: Window): Promise<Samples[]>;
}

/** A level whose compressed tiles wait in the spool file. */
interface Level extends CogLevel {
  readonly spooled: number[];
  readonly byteCounts: number[];
}

const TILE_SIDES = [512, 256, 128, 64, 32];
const ROW_OF_TILES_BYTES = 256 << 20;
const DEFLATED_AT_ONCE = 4;

/** Halves rows of one band into `target`. */
function halve(source: Samples, { width, height }: Size, target: Samples, spec: RasterSpec, average: boolean): void {
  const [half, integer] = [Math.ceil(width / 2), !spec.type.startsWith("float")];
  for (let y = 0; y < height; y += 2) {
    for (let x = 0; x < width; x += 2) {
      let [sum, count] = [0, 0];
      for (let corner = 0; average && corner < 4; corner++) {
        const [column, row] = [x + (corner & 1), y + (corner >> 1)];
        const value = column < width && row < height ? (source[row * width + column] as number) : Number.NaN;
        if (Number.isNaN(value) || value === spec.nodata) continue;
        sum += value;
        count++;
      }
      const mean = integer ? Math.round(sum / count) : sum / count;
      target[(y / 2) * half + x / 2] = count > 0 ? mean : (source[y * width + x] as number);
    }
  }
}

/** One tile with its bands interleaved. Integers are stored as differences along the row, which compress better. */
function packTile(
  planes: readonly Samples[],
  { width, height }: Size,
  left: number,
  side: number,
  spec: RasterSpec,
): Uint8Array {
  const [count, columns] = [planes.length, Math.min(side, width - left)];
  const tile = new SAMPLE_ARRAYS[spec.type](side * side * count);
  for (let y = 0; y < height; y++) {
    const start = y * side * count;
    for (const [band, plane] of planes.entries())
      for (let x = 0; x < columns; x++) tile[start + x * count + band] = plane[y * width + left + x] as number;
    if (spec.type.startsWith("float")) continue;
    for (let i = start + side * count - 1; i >= start + count; i--)
      tile[i] = (tile[i] as number) - (tile[i - count] as number);
  }
  return bytesOf(tile);
}

/** Compresses every level in one pass over the source, a row of tiles at a time. */
async function spoolLevels(
  spool: number,
  levels: readonly Level[],
  side: number,
  spec: RasterSpec,
  options: CogOptions,
): Promise<void> {
  let end = 0;
  const rowOfTiles = async (depth: number, y: number): Promise<Samples[]> => {
    throwIfCancelled(options.signal);
    const [level, finer] = [levels[depth] as Level, levels[depth - 1]];
    const size = { width: level.width, height: Math.min(side, level.height - y) };
    const planes = finer
      ? spec.bands.map(() => new SAMPLE_ARRAYS[spec.type](size.width * size.height))
      : await options.read({ x: 0, y, ...size });
    for (const part of [0, 1]) {
      const top = 2 * y + part * side;
      if (!finer || top >= finer.height) break;
      const rows = { width: finer.width, height: Math.min(side, finer.height - top) };
      for (const [band, source] of (await rowOfTiles(depth - 1, top)).entries())
        halve(source, rows, (planes[band] as Samples).subarray((part * side * size.width) / 2), spec, options.average);
    }
    const compress = (column: number): Promise<Buffer> =>
      promisify(deflate)(packTile(planes, size, column * side, side, spec));
    await forEachInOrder(range(Math.ceil(size.width / side)), DEFLATED_AT_ONCE, compress, (bytes) => {
      writeFully(spool, bytes, end);
      level.spooled.push(end);
      level.byteCounts.push(bytes.length);
      end += bytes.length;
    });
    return planes;
  };
  await rowOfTiles(levels.length - 1, 0);
}

/** Writes a Cloud Optimized GeoTIFF: all directories first, then the tiles from the smallest overview up. */
export async function writeCog(path: string, spec: RasterSpec, options: CogOptions): Promise<void> {
  const rowBytes = Math.max(spec.grid.width, 512) * spec.bands.length * bytesPerSample(spec.type);
  const side = TILE_SIDES.find((candidate) => candidate * rowBytes <= ROW_OF_TILES_BYTES) ?? 16;
  const levels: Level[] = [];
  for (let { width, height } = spec.grid; ; [width, height] = [Math.ceil(width / 2), Math.ceil(height / 2)]) {
    levels.push({ width, height, spooled: [], byteCounts: [] });
    if (Math.max(width, height) <= side) break;
  }
  await writeAtomically(path, async (draft) => {
    const spool = openSync(draft, "wx+");
    let file: number | undefined;
    await writeAtomically(draft, async (temporary) => {
      try {
        await spoolLevels(spool, levels, side, spec, options);
        const { start, offsets } = encodeCogStart(spec, side, levels);
        file = openSync(temporary, "wx");
        writeFully(file, start, 0);
        for (const [depth, { spooled, byteCounts }] of levels.entries()) {
          for (const [index, length] of byteCounts.entries()) {
            // GDAL frames a tile with its length and a repeat of its last four bytes.
            const framed = Buffer.alloc(length + 8);
            framed.writeUInt32LE(length);
            readSync(spool, framed, 4, length, spooled[index] as number);
            framed.copyWithin(length + 4, length, length + 4);
            writeFully(file, framed, (offsets[depth]?.[index] as number) - 4);
          }
        }
      } finally {
        closeSync(spool);
        if (file !== undefined) closeSync(file);
      }
    });
  });
  for (const stale of ownSidecars(path)) rmSync(stale);
}
