import { instantiateWasm, reserveMemory } from "../core/assets.ts";
import { lazy } from "../core/collections.ts";

interface CodecExports {
  readonly memory: WebAssembly.Memory;
  heapBase(): number;
  lzw(source: number, sourceLength: number, target: number, targetLength: number): number;
  undoHorizontal(data: number, rows: number, rowBytes: number, stride: number, sampleBytes: number): void;
  undoFloating(data: number, rows: number, rowBytes: number, stride: number, sampleBytes: number, spare: number): void;
}

const SPARE_BYTES = 64;
const codecs = lazy(() => instantiateWasm<CodecExports>("codecs"));

// Both functions return a view of the module's memory, which the next call overwrites.

export function decodeLzw(input: Uint8Array, length: number): Uint8Array {
  const { memory, heapBase, lzw } = codecs();
  const target = heapBase();
  const source = target + length + SPARE_BYTES;
  reserveMemory(memory, source + input.length + SPARE_BYTES);
  new Uint8Array(memory.buffer).set(input, source);
  const written = lzw(source, input.length, target, length);
  if (written < 0) throw new Error("invalid LZW code");
  return new Uint8Array(memory.buffer, target, written);
}

export interface PredictedRows {
  readonly rows: number;
  readonly rowBytes: number;
  readonly stride: number;
  readonly sampleBytes: number;
}

export function undoPredictor(predictor: number, block: Uint8Array, shape: PredictedRows): Uint8Array {
  const { memory, heapBase, undoHorizontal, undoFloating } = codecs();
  const { rows, rowBytes, stride, sampleBytes } = shape;
  const [data, length] = [heapBase(), rows * rowBytes];
  const inPlace = block.buffer === memory.buffer;
  reserveMemory(memory, data + length + rowBytes + SPARE_BYTES);
  if (!inPlace) new Uint8Array(memory.buffer).set(block.subarray(0, length), data);
  if (predictor === 2) undoHorizontal(data, rows, rowBytes, stride, sampleBytes);
  else undoFloating(data, rows, rowBytes, stride, sampleBytes, data + length);
  return new Uint8Array(memory.buffer, data, length);
}
