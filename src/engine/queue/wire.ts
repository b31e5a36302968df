import { DefaultDeserializer, DefaultSerializer } from "node:v8";
import { present } from "../../core/errors.ts";
import { bytesOf, SAMPLE_ARRAYS } from "../../raster/types.ts";

const VIEWS = [...Object.values(SAMPLE_ARRAYS), Uint8ClampedArray, BigInt64Array, BigUint64Array, DataView];

// Node's own pair returns typed arrays as views into the message. These give each its own buffer, shared if it was.
class Packer extends DefaultSerializer {
  _writeHostObject(view: ArrayBufferView): void {
    this.writeUint32(VIEWS.findIndex((View) => view instanceof View));
    this.writeUint32(Number(view.buffer instanceof SharedArrayBuffer));
    this.writeUint32(view.byteLength);
    this.writeRawBytes(bytesOf(view));
  }
}

class Unpacker extends DefaultDeserializer {
  _readHostObject(): ArrayBufferView {
    const View = present(VIEWS[this.readUint32()]) as new (buffer: ArrayBufferLike) => ArrayBufferView;
    const Memory = this.readUint32() ? SharedArrayBuffer : ArrayBuffer;
    const bytes = this.readRawBytes(this.readUint32());
    const buffer = new Memory(bytes.length);
    new Uint8Array(buffer).set(bytes);
    return new View(buffer);
  }
}

/** Keeps all that a message between threads keeps, and JSON does not: typed arrays, NaN, infinities and -0. */
export function pack(value: unknown): Buffer {
  const packer = new Packer();
  packer.writeHeader();
  packer.writeValue(value);
  return packer.releaseBuffer();
}

export function unpack<T>(bytes: Buffer): T {
  const unpacker = new Unpacker(bytes);
  unpacker.readHeader();
  return unpacker.readValue() as T;
}
