import { type ByteSource, corruptFile } from "../core/bytes.ts";
import { EarthAgentError } from "../core/errors.ts";
import { openInput } from "../core/inputs.ts";

export { type ByteSource, corruptFile };

export function changedFile(path: string): EarthAgentError {
  return new EarthAgentError("io_error", `${path} changed while it was being read.`, "Run the call again.");
}

/** A sound file of a kind that earth-agent cannot read by itself, though GDAL may. */
export class UnsupportedFile extends EarthAgentError {
  constructor(readonly problem: string) {
    const fix = "Convert it first, for example: gdal_translate -co COMPRESS=DEFLATE -co TILED=YES INPUT OUTPUT.tif";
    super("unsupported_format", problem, fix);
  }
}

export function unsupportedFile(path: string, problem: string): UnsupportedFile {
  return new UnsupportedFile(`${path} ${problem}, which earth-agent cannot read by itself.`);
}

export async function withSource<T>(path: string, use: (source: ByteSource) => Promise<T>): Promise<T> {
  const source = openInput(path);
  try {
    return await use(source);
  } finally {
    source.close();
  }
}
