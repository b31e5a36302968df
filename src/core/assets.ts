import { existsSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

// Bundled code runs from dist/; in tests this file runs from src/core/.
const DIST = new URL(import.meta.url.endsWith(".ts") ? "../../dist/" : "./", import.meta.url);

/** A file that the build puts beside the bundle: a worker, a kernel or a WebAssembly module. */
export function builtFile(name: string): URL {
  const url = new URL(name, DIST);
  if (!existsSync(url)) throw new Error(`${name} has not been built; run "npm run build"`);
  return url;
}

export function instantiateWasm<Exports>(name: string): Exports {
  const module = new WebAssembly.Module(readFileSync(builtFile(`${name}.wasm`)));
  return new WebAssembly.Instance(module).exports as Exports;
}

/** Grows `memory` to at least `bytes`. Views made before the call may be left detached. */
export function reserveMemory(memory: WebAssembly.Memory, bytes: number): void {
  const missing = bytes - memory.buffer.byteLength;
  if (missing > 0) memory.grow(Math.ceil(missing / 65536));
}

/** A file or folder of the package itself. */
export function packageFile(name: string): string {
  return fileURLToPath(new URL(`../${name}`, DIST));
}

export function packageVersion(): string {
  return (JSON.parse(readFileSync(new URL("../package.json", DIST), "utf8")) as { version: string }).version;
}
