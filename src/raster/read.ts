import type { Window } from "../core/grid.ts";
import { readArrayWindow } from "./arrays/read.ts";
import { withDecodedBlock } from "./block.ts";
import { type Decompress, decompressor } from "./codecs.ts";
import { blankInvalid } from "./invalid.ts";
import { keepBlock, keepsAllBlocks, keptBlock } from "./kept-blocks.ts";
import { isLongStrip, readStripBytes } from "./long-strips.ts";
import { type ByteSource, changedFile, withSource } from "./source.ts";
import {
  blockBytes,
  bytesOf,
  bytesPerSample,
  type Layout,
  type Plane,
  rowBytes,
  SAMPLE_ARRAYS,
  type Samples,
  viewAs,
} from "./types.ts";

export type { Plane };

interface Block extends Window {
  readonly index: number;
  readonly planes: readonly Plane[];
}

/** The stored bytes of the block at a position in the list, or undefined for a sparse one. */
type Fetch = (position: number) => Uint8Array | undefined;

const MERGED_READ_BYTES = 1 << 20;
const MERGED_READ_GAP = 64;
const STRIP_PART_BYTES = 4 << 20;
const LARGE_BLOCK_BYTES = 8 << 20;

let idleReadBuffer: Uint8Array | undefined;

function blocksUnder(layout: Layout, window: Window, planes: readonly Plane[]): Block[] {
  const { blockWidth: width, blockHeight } = layout;
  const [across, down] = [Math.ceil(layout.width / width), Math.ceil(layout.height / blockHeight)];
  const groups = layout.interleave > 1 ? [planes] : planes.map((plane) => [plane]);
  const blocks: Block[] = [];
  for (const group of groups) {
    const first = layout.interleave > 1 ? 0 : (group[0]?.band ?? 0) * across * down;
    for (let row = Math.floor(window.y / blockHeight); row * blockHeight < window.y + window.height; row++) {
      const y = row * blockHeight;
      const height = Math.min(blockHeight, layout.tiled ? blockHeight : layout.height - y);
      for (let column = Math.floor(window.x / width); column * width < window.x + window.width; column++) {
        blocks.push({ index: first + row * across + column, x: column * width, y, width, height, planes: group });
      }
    }
  }
  return blocks;
}

/** The places, in the layout's list, of the blocks that hold a window of the first `bands` bands. */
export function blockIndexes(layout: Layout, window: Window, bands: number): number[] {
  const planes = Array.from({ length: bands }, (_, band) => ({ band, bytes: new Uint8Array() }));
  return blocksUnder(layout, window, planes).map(({ index }) => index);
}

/** Copies the part of a decoded block that lies in the window; without samples, the block is sparse. */
function copyBlock(layout: Layout, block: Block, samples: Uint8Array | undefined, window: Window): void {
  const { interleave, type } = layout;
  const left = Math.max(block.x, window.x);
  const top = Math.max(block.y, window.y);
  const width = Math.min(block.x + block.width, window.x + window.width) - left;
  const height = Math.min(block.y + block.height, window.y + window.height) - top;
  const isOneRun = width === block.width && width === window.width;
  const columns = isOneRun ? width * height : width;
  const size = bytesPerSample(type);
  for (const { band, bytes } of block.planes) {
    const source = samples && interleave > 1 ? viewAs(type, samples) : undefined;
    const target = samples && interleave === 1 ? bytes : viewAs(type, bytes);
    for (let row = 0; row < (isOneRun ? 1 : height); row++) {
      const from = (top - block.y + row) * block.width + left - block.x;
      const to = (top - window.y + row) * window.width + left - window.x;
      if (source) for (let i = 0; i < columns; i++) target[to + i] = source[(from + i) * interleave + band] as number;
      else if (samples) target.set(samples.subarray(from * size, (from + columns) * size), to * size);
      else target.fill(layout.sparseValue, to, to + columns);
    }
  }
}

/** Reads the stored bytes of each block in turn, fetching neighbours in the file together. */
function blockFetcher(source: ByteSource, layout: Layout, blocks: readonly Block[], buffer: Uint8Array): Fetch {
  const startOf = (position: number): number => layout.offsets[(blocks[position] as Block).index] as number;
  const endOf = (position: number): number =>
    startOf(position) + (layout.byteCounts[(blocks[position] as Block).index] as number);
  let [heldStart, heldEnd, unreadStart] = [0, 0, 0];
  return (position) => {
    const start = startOf(position);
    const end = endOf(position);
    if (start === end) return undefined;
    if (end - start > buffer.length) return source.read(start, end - start);
    if (start < unreadStart || end > heldEnd) {
      [heldStart, heldEnd] = [start, end];
      for (let later = position + 1; later < blocks.length; later++) {
        const gap = startOf(later) - heldEnd;
        if (gap < 0 || gap > MERGED_READ_GAP || endOf(later) - start > buffer.length) break;
        heldEnd = endOf(later);
      }
      source.read(heldStart, heldEnd - heldStart, buffer);
    }
    // Decoding may change bytes in place, so a later block that shares them must read them again.
    unreadStart = end;
    return buffer.subarray(start - heldStart, end - heldStart);
  };
}

/** Decodes only the window's rows of a strip, a few at a time. */
async function readLongStrip(source: ByteSource, layout: Layout, strip: Block, window: Window): Promise<void> {
  const [perRow, end] = [rowBytes(layout), Math.min(strip.y + strip.height, window.y + window.height)];
  const rows = Math.ceil(STRIP_PART_BYTES / perRow);
  const place = { index: strip.index, length: strip.height * perRow };
  for (let y = Math.max(strip.y, window.y); y < end; y += rows) {
    const part = { ...strip, y, height: Math.min(rows, end - y) };
    await withDecodedBlock(
      layout,
      part.height,
      (length) => readStripBytes(source, layout, place, (y - strip.y) * perRow, length),
      (samples) => copyBlock(layout, part, samples, window),
    );
  }
}

/** Fills `planes` with the stored values of a window, which must lie inside the image. */
export async function readWindow(layout: Layout, window: Window, planes: readonly Plane[]): Promise<void> {
  if (window.width === 0 || window.height === 0) return;
  const decompress = await decompressor(layout.codec);
  const blocks = layout.slicing ? [] : blocksUnder(layout, window, planes);
  const buffer = idleReadBuffer ?? new Uint8Array(MERGED_READ_BYTES);
  idleReadBuffer = undefined;
  await withSource(layout.path, async (source) => {
    if (source.stamp !== layout.stamp) throw changedFile(layout.path);
    if (layout.slicing) return readArrayWindow(source, layout, layout.slicing, window, planes);
    const fetch = blockFetcher(source, layout, blocks, buffer);
    const large = blockBytes(layout) > LARGE_BLOCK_BYTES || layout.codec === "png" || layout.codec === "jpeg2000";
    const streams = isLongStrip(layout);
    for (let position = 0; position < blocks.length; position++) {
      const block = blocks[position] as Block;
      if (streams && layout.byteCounts[block.index] !== 0) {
        await readLongStrip(source, layout, block, window);
        continue;
      }
      const spansWindows = (large || keepsAllBlocks()) && Math.min(block.height, layout.height) > window.height;
      const key = spansWindows ? `${layout.path}|${layout.stamp}|${layout.offsets[block.index]}` : undefined;
      const cached = key ? keptBlock(key) : undefined;
      const stored = cached ? undefined : fetch(position);
      if (!stored) copyBlock(layout, block, cached, window);
      else {
        const decode = (length: number): ReturnType<Decompress> => decompress(stored, length, layout);
        const pending = withDecodedBlock(layout, block.height, decode, (samples) => {
          if (key) keepBlock(key, samples, large);
          copyBlock(layout, block, samples, window);
        });
        if (pending) await pending;
      }
    }
  });
  idleReadBuffer = buffer;
  blankInvalid(layout, window, planes);
}

/** The stored values of one band in a window, in a new array. */
export async function readBand(layout: Layout, band: number, window: Window): Promise<Samples> {
  const samples = new SAMPLE_ARRAYS[layout.type](window.width * window.height);
  await readWindow(layout, window, [{ band, bytes: bytesOf(samples) }]);
  return samples;
}
