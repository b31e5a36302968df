// AssemblyScript: TIFF's LZW and predictors. Callers leave 64 spare bytes after every buffer.

export { lzw } from "./lzw";
export { undoFloating, undoHorizontal } from "./predictors";

export function heapBase(): usize {
  return (__heap_base + 15) & ~15;
}
