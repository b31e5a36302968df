import { createRequire } from "node:module";

/** Loaded when first needed. An import would first scan its 300 kB for exports, which doubles the wait. */
export function loadProj4(): typeof import("proj4") {
  return createRequire(import.meta.url)("proj4");
}
