// AssemblyScript: deflate, TIFF's LZW and its predictors. Callers leave 1 KiB spare after every buffer.

export { adler32 } from "./adler";
export { inflate, inflateState } from "./inflate";
export { lzw, lzwPause } from "./lzw";
export { undoFloating, undoHorizontal } from "./predictors";
export { unshuffle } from "./shuffle";

export function heapBase(): usize {
  return (__heap_base + 63) & ~63;
}
