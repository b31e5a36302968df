import { closeSync, openSync, rmSync } from "node:fs";
import { writeAtomically } from "../core/files.ts";
import { type Size, wholeWindow } from "../core/grid.ts";
import { ownSidecars } from "./sidecars.ts";
import { encodeTiff } from "./tiff/encode.ts";
import { bytesOf, bytesPerSample, type Samples } from "./types.ts";
import { HEADER_BYTES, tileBytes, tileCounts, writeFully, writeTiles } from "./write-tiles.ts";
import type { PackedTile, RasterSpec, TileSink, Tiling } from "./write-types.ts";

export type FillTiles = (sink: TileSink, append: (tiles: readonly PackedTile[]) => void) => Promise<void> | void;

export function defaultTiling({ width, height }: Size): Tiling {
  const side = (length: number): number => Math.min(256, Math.ceil(length / 16) * 16);
  return { width: side(width), height: side(height) };
}

/** Writes a tiled GeoTIFF whose tiles `fill` supplies. The file takes its name only once it is whole. */
export async function createGeoTiff(path: string, spec: RasterSpec, tiling: Tiling, fill: FillTiles): Promise<void> {
  await writeAtomically(path, async (temporary) => {
    const { width, height } = spec.grid;
    const compressed = spec.compressed ?? false;
    const sink = { path: temporary, width, height, tiling, sampleBytes: bytesPerSample(spec.type), compressed };
    const { across, down } = tileCounts(sink);
    const byteCounts = new Float64Array(across * down * spec.bands.length).fill(tileBytes(sink));
    const offsets = byteCounts.map((bytes, index) => HEADER_BYTES + index * bytes);
    let end = HEADER_BYTES + (compressed ? 0 : byteCounts.length * tileBytes(sink));
    const descriptor = openSync(temporary, "wx");
    try {
      await fill(sink, (tiles) => {
        for (const { index, bytes } of tiles) {
          writeFully(descriptor, bytes, compressed ? end : (offsets[index] as number));
          if (!compressed) continue;
          [offsets[index], byteCounts[index]] = [end, bytes.length];
          end += bytes.length;
        }
      });
      end += end % 2;
      const { header, directory } = encodeTiff(spec, tiling, { offsets, byteCounts, end });
      writeFully(descriptor, directory, end);
      writeFully(descriptor, header, 0);
    } finally {
      closeSync(descriptor);
    }
  });
  for (const stale of ownSidecars(path)) rmSync(stale);
}

/** Writes bands that are already in memory, each of the spec's type. */
export function writeGeoTiff(path: string, spec: RasterSpec, bands: readonly Samples[]): Promise<void> {
  return createGeoTiff(path, spec, defaultTiling(spec.grid), (sink, append) =>
    append(writeTiles(sink, wholeWindow(spec.grid), bands.map(bytesOf))),
  );
}
