import type { registry } from "zarrita";
import { zlib } from "../../core/archives/unpack.ts";
import { decompressor } from "../codecs.ts";
import type { Layout } from "../types.ts";

type Decode = (bytes: Uint8Array) => Uint8Array | Promise<Uint8Array>;
type Bounded = (bytes: Uint8Array, most: number, own: Decode) => ReturnType<Decode>;

/** Room for a checksum, or for the header of another codec. */
const SLACK_BYTES = 1024;

/** These codecs reserve whatever size a chunk states at some place in it. */
const stating =
  (place: number): Bounded =>
  (bytes, most, own) => {
    if (Buffer.from(bytes.subarray(place, place + 4)).readUInt32LE() > most)
      throw new Error("a chunk holds far more than its pixels");
    return own(bytes);
  };

const BOUNDED: Readonly<Record<string, Bounded>> = {
  zlib: (bytes, most) => zlib().inflateSync(bytes, { maxOutputLength: most }),
  gzip: (bytes, most) => zlib().gunzipSync(bytes, { maxOutputLength: most }),
  zstd: async (bytes, most) => {
    const row = { blockWidth: most, blockHeight: 1, interleave: 1, bits: 8 } as Layout;
    return (await decompressor("zstd"))(bytes, most, row);
  },
  lz4: stating(0),
  blosc: (bytes, most, own) => {
    if (Buffer.from(bytes.subarray(12, 16)).readUInt32LE() > bytes.length) throw new Error("a chunk is cut short");
    return stating(4)(bytes, most, own);
  },
};

/** Keeps zarrita from unpacking a chunk far past the size of its array's chunks. */
export function boundCodecs(codecs: typeof registry): void {
  for (const [name, load] of [...codecs]) {
    const bounded = BOUNDED[name.replace("numcodecs.", "")];
    if (!bounded) continue;
    codecs.set(name, async () => {
      const codec = await load();
      return {
        fromConfig(configuration, chunk) {
          const own = codec.fromConfig(configuration, chunk);
          const width = Number(/\d+$/.exec(chunk.dataType)?.[0] ?? 8) / 8;
          const most = chunk.shape.reduce((bytes, size) => bytes * size, width) + SLACK_BYTES;
          // A Buffer's `slice` makes no copy, and zarrita counts on one.
          const decode: Decode = async (bytes) => {
            const plain = await bounded(bytes, most, (whole) => own.decode(whole));
            return new Uint8Array(plain.buffer, plain.byteOffset, plain.length);
          };
          return { kind: "bytes_to_bytes", encode: own.encode, decode };
        },
      };
    });
  }
}
