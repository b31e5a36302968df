import { range } from "../../core/collections.ts";
import type { Header } from "../header.ts";
import { type ByteSource, corruptFile, unsupportedFile } from "../source.ts";
import { readDirectories } from "../tiff/directory.ts";
import { readGeoreference } from "../tiff/georeference.ts";
import { readCodestream } from "./codestream.ts";

interface Box {
  readonly type: string;
  readonly start: number;
  readonly end: number;
}

type Place = Pick<Header, "geotransform" | "crs" | "controlPoints">;

const GEOTIFF_UUID = "b14bf8bd083d4b43a5ae8cd7d5a6ce03";
const YCC_COLOUR = 18;

/** The boxes between two offsets, with those that only hold other boxes opened. */
function boxesIn(source: ByteSource, start: number, end: number): Box[] {
  const boxes: Box[] = [];
  for (let at = start; at + 8 <= end; ) {
    const lead = Buffer.from(source.read(at, Math.min(16, end - at)));
    const [type, stated] = [lead.toString("latin1", 4, 8), lead.readUInt32BE(0)];
    const [skip, length] = stated === 1 ? [16, Number(lead.readBigUInt64BE(8))] : [8, stated || end - at];
    if (length < skip || at + length > end) {
      if (boxes.some((box) => box.type === "jp2c")) break;
      throw corruptFile(source.path, `it ends at byte ${end} of at least ${at + length}`);
    }
    if (type === "jp2h" || type === "asoc") boxes.push(...boxesIn(source, at + skip, at + length));
    else boxes.push({ type, start: at + skip, end: at + length });
    at += length;
  }
  return boxes;
}

/** GeoJP2 is a GeoTIFF of one pixel inside a box. */
async function readGeoJp2(source: ByteSource, { start, end }: Box): Promise<Place> {
  const read: ByteSource["read"] = (offset, length) => source.read(start + 16 + offset, length);
  const [directory] = await readDirectories({ ...source, size: end - start - 16, read });
  return directory ? readGeoreference(directory) : {};
}

function readGml(documents: readonly string[]): Place {
  const grid = documents.map((text) => /RectifiedGrid[\s>].*RectifiedGrid>/s.exec(text)?.[0]).find(Boolean) ?? "";
  const pairs = (tag: string): number[][] =>
    Array.from(grid.matchAll(new RegExp(`<(?:\\w+:)?(?:${tag})(?:\\s[^>]*)?>([^<]+)`, "g")), ([, text = ""]) =>
      text
        .trim()
        .split(/[\s,]+/, 2)
        .map(Number),
    );
  const stated = [...pairs("pos|coordinates").slice(0, 1), ...pairs("offsetVector")];
  if (stated.flat().length !== 6 || !stated.flat().every(Number.isFinite)) return {};
  // Where the CRS puts northing first, a step along a row changes the second coordinate.
  const [first = 0, second = 0] = stated[1] ?? [];
  const eastFirst = Math.abs(second) > Math.abs(first) ? stated.map((pair) => pair.toReversed()) : stated;
  const [x = 0, y = 0, a = 0, d = 0, b = 0, e = 0] = eastFirst.flat();
  const code = /srsName=["'][^"']*EPSG[^"']*[:/#](\d+)["']/i.exec(grid + documents.join())?.[1];
  // The origin is the centre of the first pixel.
  return { geotransform: [x - (a + b) / 2, a, b, y - (d + e) / 2, d, e], crs: code ? { epsg: Number(code) } : null };
}

export async function readJpeg2000Header(source: ByteSource): Promise<Header> {
  const bare = source.read(0, 1)[0] === 0xff;
  const boxes = bare ? [{ type: "jp2c", start: 0, end: source.size }] : boxesIn(source, 0, source.size);
  const ofType = (name: string): Box[] => boxes.filter(({ type }) => type === name);
  const content = ({ start, end }: Box, most = end - start): Buffer => Buffer.from(source.read(start, most));
  const [stream] = ofType("jp2c");
  if (!stream) throw corruptFile(source.path, "it holds no image");
  const layout = readCodestream(source, stream.start, stream.end);
  if (ofType("colr").some((box) => content(box)[0] === 1 && content(box).readUInt32BE(3) === YCC_COLOUR))
    throw unsupportedFile(source.path, "is JPEG 2000 in YCC colour");
  const geoJp2 = ofType("uuid").find((box) => content(box, 16).toString("hex") === GEOTIFF_UUID);
  const keyed = geoJp2 && (await readGeoJp2(source, geoJp2));
  const gml = keyed?.geotransform && keyed.crs ? {} : readGml(ofType("xml ").map((box) => content(box).toString()));
  return {
    format: "JPEG 2000",
    layout,
    bands: range(layout.interleave).map(() => ({})),
    geotransform: keyed?.geotransform ?? gml.geotransform,
    crs: keyed?.crs ?? gml.crs,
    controlPoints: keyed?.controlPoints,
  };
}
