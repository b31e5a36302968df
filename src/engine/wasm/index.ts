// AssemblyScript. A register is a run of float64 values, and NaN marks an invalid one. Every operation takes
// addresses and a length in bytes, a multiple of 32.

export * from "./convert";
export * from "./observe";
export * from "./reduce";
export * from "./transcendental";
export * from "./trigonometry";

export function heapBase(): usize {
  return (__heap_base + 63) & ~63;
}
