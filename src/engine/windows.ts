import { unique } from "../core/collections.ts";
import type { Size, Window } from "../core/grid.ts";
import { pixelCount, sharedWindow, wholeWindow } from "../core/grid.ts";
import type { Layout } from "../raster/types.ts";
import { defaultTiling } from "../raster/write.ts";
import type { Tiling } from "../raster/write-types.ts";

export interface WindowPlan {
  readonly windows: readonly Window[];
  /** Output tiles that no window's edge cuts. */
  readonly tiling: Tiling;
}

export interface WindowNeeds {
  /** The layouts that are read on the job's own grid. */
  readonly layouts: readonly Layout[];
  /** Memory that a task holds for each pixel of its window. */
  readonly bytesPerPixel: number;
  /** The part of that which a kernel holds that can take a window in slices. */
  readonly slicedBytes?: number;
  /** Some input lies on another grid. */
  readonly warps?: boolean;
  /** Some kernel reads beyond its window. */
  readonly hasHalo?: boolean;
  readonly wholeRows?: boolean;
  /** Windows are cut to it. */
  readonly region?: Window;
  /** Overrides the size of a window; a multiple of 16. */
  readonly side?: number;
}

const TARGET_PIXELS = 1 << 20;
const TASK_BYTES = 32 << 20;
const LONGEST_UNIT = 1536;
/** TIFF tiles are multiples of this. */
const GRAIN = 16;

const roundUp = (value: number, unit: number): number => Math.ceil(value / unit) * unit;
const roundDown = (value: number, unit: number): number => Math.max(unit, Math.floor(value / unit) * unit);

/** The side of whole output tiles that covers a block, and cuts none where such a side is not too long. */
function unitOf(blocks: readonly number[], tile: number, whole: number): number {
  const block = Math.max(1, ...blocks);
  for (let side = roundUp(block, tile); side <= LONGEST_UNIT; side += tile)
    if (side % block === 0 || side >= whole) return side;
  return roundUp(block, tile);
}

function windowSize(grid: Size, tile: Size, needs: WindowNeeds): Size {
  const { layouts, bytesPerPixel, slicedBytes = 0, wholeRows, warps, hasHalo } = needs;
  const budget = TASK_BYTES / bytesPerPixel;
  const pixels = Math.min(TARGET_PIXELS, budget);
  const tiles = layouts.filter((layout) => layout.tiled);
  // Windows follow the inputs' blocks, so that a block is decoded once.
  const unitWidth = unitOf(unique(tiles.map((layout) => layout.blockWidth)), tile.width, grid.width);
  const unitHeight = unitOf(unique(tiles.map((layout) => layout.blockHeight)), tile.height, grid.height);
  const fullWidth = wholeRows || tiles.length < layouts.length;
  // In a window one tile wide, a tile is one run of memory and needs no copying row by row.
  const columns = 4 * unitWidth * grid.height >= pixels ? unitWidth : roundDown(pixels / grid.height, unitWidth);
  // A square has the least edge, along which the blocks of another grid or of a halo are decoded twice.
  const width = fullWidth
    ? grid.width
    : Math.min(grid.width, warps || hasHalo ? roundDown(Math.sqrt(pixels), unitWidth) : columns);
  const height = roundDown(pixels / width, unitHeight);
  const unslicedBytes = bytesPerPixel - (fullWidth ? 0 : slicedBytes);
  if (width * Math.min(height, grid.height) * unslicedBytes <= TASK_BYTES) return { width, height };
  const rows = budget / width;
  if (rows >= tile.height) return { width, height: roundDown(rows, tile.height) };
  // Windows of one size keep the workers equally busy.
  return { width, height: roundUp(grid.height / Math.ceil(grid.height / roundDown(rows, GRAIN)), GRAIN) };
}

/** Output tiles, made lower where that lets a window be one tall block, such as JPEG 2000's of 640 rows. */
function tilingOf(grid: Size, { layouts }: WindowNeeds): Size {
  const usual = defaultTiling(grid);
  const tallest = layouts.reduce((most, { tiled, blockHeight }) => Math.max(most, tiled ? blockHeight : 0), 0);
  const lower = [128, 64].find((side) => tallest % side === 0);
  const isCut = tallest > usual.height && tallest < grid.height && tallest % usual.height !== 0;
  return isCut && lower ? { ...usual, height: lower } : usual;
}

/** Cuts a grid into windows. The cut depends only on the job, so results never depend on the number of workers. */
export function planWindows(grid: Size, needs: WindowNeeds): WindowPlan {
  const { side, wholeRows } = needs;
  const region = sharedWindow(wholeWindow(grid), needs.region ?? wholeWindow(grid));
  const tile = side ? { width: GRAIN, height: GRAIN } : tilingOf(grid, needs);
  const size = side ? { width: wholeRows ? grid.width : side, height: side } : windowSize(grid, tile, needs);
  const windows: Window[] = [];
  for (let y = 0; y < grid.height; y += size.height) {
    for (let x = 0; x < grid.width; x += size.width) {
      const window = sharedWindow({ x, y, ...size }, region);
      if (pixelCount(window) > 0) windows.push(window);
    }
  }
  return { windows, tiling: { width: tile.width, height: Math.min(tile.height, size.height) } };
}
