import { closeSync, openSync, writeSync } from "node:fs";
import { deflateSync } from "node:zlib";
import { aboutFile } from "../core/errors.ts";
import type { Window } from "../core/grid.ts";
import type { PackedTile, TileSink } from "./write-types.ts";

/** Room for either kind of TIFF header, so that the choice can wait until the size is known. */
export const HEADER_BYTES = 16;

let scratch = new Uint8Array(0);

export function writeFully(descriptor: number, bytes: Uint8Array, position: number): void {
  for (let done = 0; done < bytes.length; ) {
    done += writeSync(descriptor, bytes, done, bytes.length - done, position + done);
  }
}

export function tileCounts({ width, height, tiling }: TileSink): { across: number; down: number } {
  return { across: Math.ceil(width / tiling.width), down: Math.ceil(height / tiling.height) };
}

export function tileBytes({ tiling, sampleBytes }: TileSink): number {
  return tiling.width * tiling.height * sampleBytes;
}

/** A part of a plane as one tile, padded with zeros. The next call may overwrite it. */
function cutTile(sink: TileSink, plane: Uint8Array, planeWidth: number, { x, y, width, height }: Window): Uint8Array {
  const { tiling, sampleBytes } = sink;
  const startOf = (row: number): number => ((y + row) * planeWidth + x) * sampleBytes;
  if (planeWidth === tiling.width && height === tiling.height) return plane.subarray(startOf(0), startOf(height));
  if (scratch.length !== tileBytes(sink)) scratch = new Uint8Array(tileBytes(sink));
  if (width < tiling.width || height < tiling.height) scratch.fill(0);
  for (let row = 0; row < height; row++) {
    scratch.set(plane.subarray(startOf(row), startOf(row) + width * sampleBytes), row * tiling.width * sampleBytes);
  }
  return scratch;
}

/**
 * Cuts a window, which starts on a tile corner, into tiles. Uncompressed tiles have fixed places, so any thread
 * writes them itself. Compressed ones are returned, to be appended in order.
 */
export function writeTiles(sink: TileSink, window: Window, planes: readonly Uint8Array[]): PackedTile[] {
  const { tiling } = sink;
  const { across, down } = tileCounts(sink);
  const packed: PackedTile[] = [];
  const descriptor = sink.path === undefined ? undefined : openSync(sink.path, "r+");
  try {
    for (const [band, plane] of planes.entries()) {
      for (let y = 0; y < window.height; y += tiling.height) {
        for (let x = 0; x < window.width; x += tiling.width) {
          const [columns, rows] = [
            Math.min(tiling.width, window.width - x),
            Math.min(tiling.height, window.height - y),
          ];
          const tile = cutTile(sink, plane, window.width, { x, y, width: columns, height: rows });
          const index = (band * down + (window.y + y) / tiling.height) * across + (window.x + x) / tiling.width;
          // The copy keeps zlib's larger buffer from travelling between threads.
          if (sink.compressed) packed.push({ index, bytes: new Uint8Array(deflateSync(tile, { level: 1 })) });
          else if (descriptor === undefined) packed.push({ index, bytes: new Uint8Array(tile) });
          else writeFully(descriptor, tile, HEADER_BYTES + index * tile.length);
        }
      }
    }
  } catch (error) {
    throw sink.path === undefined ? error : aboutFile(error, sink.path);
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
  return packed;
}
