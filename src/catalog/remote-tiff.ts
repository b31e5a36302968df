import { createHash } from "node:crypto";
import { appendFileSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { inCache } from "../core/cache.ts";
import { mapInOrder } from "../core/collections.ts";
import { writeFileAtomically } from "../core/files.ts";
import type { Window } from "../core/grid.ts";
import { release, temporaryIn } from "../core/leftovers.ts";
import { redact } from "../core/secrets.ts";
import { toBand } from "../raster/declared.ts";
import { blockIndexes } from "../raster/read.ts";
import { type ByteSource, corruptFile, withSource } from "../raster/source.ts";
import { readTiffHeader } from "../raster/tiff/header.ts";
import type { Layout, Raster } from "../raster/types.ts";
import { type Client, remoteError, shown } from "./client.ts";

type Span = readonly [start: number, end: number];

interface Part {
  readonly start: number;
  readonly bytes: Buffer;
  readonly size: number;
  /** Changes whenever the file does, if the server says when. */
  readonly version: string | null;
}

const HEADER_BYTES = 1 << 16;
const MOST_HEADER_PARTS = 64;
/** A gap this small costs less to fetch than another request does. */
const MERGED_GAP = 1 << 15;
const MERGED_BYTES = 8 << 20;
const REQUESTS_AT_ONCE = 4;

async function fetchPart(client: Client, url: string, [start, end]: Span): Promise<Part> {
  const { status, headers, bytes } = await client.range(url, start, end);
  const [, from, total] = /^bytes (\d+)-\d+\/(\d+)$/.exec(headers.get("content-range") ?? "") ?? [];
  const [first, size] = status === 206 ? [Number(from), Number(total)] : [0, bytes.length];
  if (!(first <= start && first + bytes.length >= Math.min(end, size)))
    throw remoteError(url, "sent other bytes than were asked for", "Repeat the call.");
  return { start: first, bytes, size, version: headers.get("etag") ?? headers.get("last-modified") };
}

/** Groups spans, which are in order, into runs that one request each can fetch. */
function merge(spans: readonly Span[]): { start: number; end: number; spans: Span[] }[] {
  const runs: ReturnType<typeof merge> = [];
  for (const span of spans) {
    const [[start, end], run] = [span, runs.at(-1)];
    if (!run || start > run.end + MERGED_GAP || end - run.start > MERGED_BYTES)
      runs.push({ start, end, spans: [span] });
    else Object.assign(run, { end: Math.max(run.end, end) }).spans.push(span);
  }
  return runs;
}

/** A GeoTIFF on a server, of which only the header and some blocks are fetched. Blocks are kept in the cache. */
export class RemoteTiff {
  private readonly folder: string;

  private constructor(
    private readonly client: Client,
    private readonly url: string,
    private readonly first: Part,
    /** Its layouts give places in the remote file, so its pixels cannot be read. */
    readonly header: Raster,
  ) {
    const key = JSON.stringify([redact(url), first.size, first.version]);
    const name = createHash("sha256").update(key).update(first.bytes.subarray(0, HEADER_BYTES)).digest("hex");
    this.folder = inCache("blocks", "v1", name.slice(0, 32));
  }

  /** The header is always fetched anew, which tells whether the cached blocks are still this file's. */
  static async open(client: Client, url: string): Promise<RemoteTiff> {
    const first = await fetchPart(client, url, [0, HEADER_BYTES]);
    const [parts, path, { size }] = [[first], shown(url), first];
    if (!/^(49492[ab]00|4d4d002[ab])/.test(first.bytes.toString("hex", 0, 4)))
      throw remoteError(url, "is not a GeoTIFF", "Only GeoTIFFs can be fetched in part; choose a collection of COGs.");
    // The parser reads without waiting, so it is run again whenever it has needed bytes that were not there.
    for (;;) {
      const missing: Span[] = [];
      const read: ByteSource["read"] = (offset, length) => {
        const part = parts.find(({ start, bytes }) => start <= offset && offset + length <= start + bytes.length);
        if (part) return Uint8Array.from(part.bytes.subarray(offset - part.start, offset - part.start + length));
        if (offset + length <= size && length <= MERGED_BYTES)
          missing.push([offset, Math.min(size, offset + length + HEADER_BYTES)]);
        throw corruptFile(path, "its header reaches beyond its end");
      };
      try {
        const {
          layout,
          bands,
          geotransform = null,
          crs = null,
          ...rest
        } = await readTiffHeader({ path, size, stamp: "", read });
        const described = bands.map((band) => toBand(layout, band));
        return new RemoteTiff(client, url, first, {
          controlPoints: 0,
          sidecars: [],
          metadata: {},
          ...rest,
          path,
          grid: { width: layout.width, height: layout.height, geotransform, crs },
          layout: { ...layout, sparseValue: described[0]?.nodata ?? 0 },
          bands: described,
        });
      } catch (error) {
        if (!missing[0] || parts.length > MOST_HEADER_PARTS) throw error;
        parts.push(await fetchPart(client, url, missing[0]));
      }
    }
  }

  /** The bytes of a window's blocks that are not in the cache. */
  bytesToFetch(window: Window): number {
    return this.missing(window).reduce((total, [start, end]) => total + end - start, 0);
  }

  async fetch(window: Window): Promise<void> {
    await mapInOrder(merge(this.missing(window)), REQUESTS_AT_ONCE, async ({ start, end, spans }) => {
      const part = await fetchPart(this.client, this.url, [start, end]);
      if (part.version !== this.first.version || part.size !== this.first.size)
        throw remoteError(this.url, "changed while it was being read", "Repeat the call.");
      for (const span of spans)
        await writeFileAtomically(this.pathOf(span), part.bytes.subarray(span[0] - part.start, span[1] - part.start));
    });
  }

  /** Gives `use` a raster in which the pixels of a fetched window can be read. */
  async withWindow<T>(window: Window, use: (raster: Raster) => Promise<T>): Promise<T> {
    const path = temporaryIn(this.folder);
    writeFileSync(path, "");
    try {
      let end = 0;
      const gather = (layout: Layout): Layout => {
        const [offsets, byteCounts] = [layout.offsets.map(() => 0), layout.offsets.map(() => 0)];
        for (const [index, span] of this.blocks(layout, window)) {
          appendFileSync(path, readFileSync(this.pathOf(span)));
          [offsets[index], byteCounts[index]] = [end, span[1] - span[0]];
          end += span[1] - span[0];
        }
        return { ...layout, path, offsets, byteCounts };
      };
      const [layout, mask] = [gather(this.header.layout), this.header.mask && gather(this.header.mask)];
      const stamp = await withSource(path, async (source) => source.stamp);
      return await use({ ...this.header, layout: { ...layout, stamp }, mask: mask && { ...mask, stamp } });
    } finally {
      release(path);
    }
  }

  private blocks(layout: Layout, window: Window): [index: number, span: Span][] {
    return blockIndexes(layout, window, this.header.bands.length).flatMap((index): [number, Span][] => {
      const [start = 0, length = 0] = [layout.offsets[index], layout.byteCounts[index]];
      return length > 0 ? [[index, [start, start + length]]] : [];
    });
  }

  private missing(window: Window): Span[] {
    const { layout, mask } = this.header;
    const spans = [layout, ...(mask ? [mask] : [])].flatMap((image) =>
      this.blocks(image, window).map(([, span]) => span),
    );
    const isCached = (span: Span): boolean =>
      statSync(this.pathOf(span), { throwIfNoEntry: false })?.size === span[1] - span[0];
    return spans.filter((span) => !isCached(span)).sort(([a], [b]) => a - b);
  }

  private pathOf([start, end]: Span): string {
    return join(this.folder, `${start}-${end}`);
  }
}
