import { bufferAt } from "../../core/bytes.ts";
import type { Header } from "../header.ts";
import { type Guard, readProjectionFile } from "../sidecars.ts";
import { type ByteSource, corruptFile } from "../source.ts";
import { EsriItems } from "./esri.ts";
import { requireSize, rowLayout } from "./layout.ts";

const HEADER = /^(\xef\xbb\xbf)?(\s*(n(cols|rows|odata)|[xy]ll|cellsize|d[xy])\w*[ \t]+\S+)+/i;
const LONGEST_HEADER = 2048;
const PIECE_BYTES = 1 << 20;
const [SPACE, MINUS, ZERO, NINE] = [32, 45, 48, 57];
/** A whole number of more characters may not fit 32 bits. */
const LONGEST_INTEGER = 9;
const BEYOND_FLOAT32 = 3.41e38;

/** Where each row starts, whatever the lines, and whether all values are whole. */
function scanRows(source: ByteSource, from: number, width: number, height: number) {
  const [starts, piece] = [new Float64Array(height + 1).fill(source.size), new Uint8Array(PIECE_BYTES)];
  let [count, run, longest, isWhole] = [0, 0, 0, true];
  for (let at = from; at < source.size; at += PIECE_BYTES) {
    const bytes = source.read(at, Math.min(PIECE_BYTES, source.size - at), piece);
    for (let i = 0; i < bytes.length; i++) {
      const byte = bytes[i] as number;
      if (byte <= SPACE) run = 0;
      else {
        if (run++ === 0 && count++ % width === 0) starts[(count - 1) / width] = at + i;
        if (run > longest) longest = run;
        if (byte > NINE || (byte < ZERO && byte !== MINUS)) isWhole = false;
      }
    }
  }
  if (count !== width * height)
    throw corruptFile(source.path, `it holds ${count} values, and its header gives ${width} x ${height}`);
  return { starts, isWhole, isLong: longest > LONGEST_INTEGER };
}

export async function readAsciiGrid(source: ByteSource, _variable: unknown, guard: Guard): Promise<Header> {
  const [text = ""] = HEADER.exec(bufferAt(source, 0, Math.min(source.size, LONGEST_HEADER)).toString("latin1")) ?? [];
  const { number, nodata, geotransform } = new EsriItems(text.replace(/^\W+/, ""));
  const [width = 0, height = 0] = [number("ncols"), number("nrows")];
  requireSize(source.path, width, height, 1);
  const { starts, isWhole, isLong } = scanRows(source, text.length, width, height);
  const isWide = (isWhole && isLong) || Math.abs(nodata ?? 0) > BEYOND_FLOAT32;
  const layout = rowLayout(source, {
    width,
    height,
    bands: 1,
    codec: "text",
    format: isWhole && !isWide ? "int" : "float",
    bits: isWide ? 64 : 32,
    extentOf: (_, row) => [starts[row] as number, (starts[row + 1] as number) - (starts[row] as number)],
  });
  return {
    format: "ASCII grid",
    layout,
    bands: [{ nodata }],
    geotransform,
    crs: readProjectionFile(source.path, guard),
  };
}
