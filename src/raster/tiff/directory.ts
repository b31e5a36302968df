import { Tiff, type TiffImage, type TiffTag, TiffTagGeo } from "@cogeotiff/core";
import type { GeoKeys } from "../../core/crs.ts";
import { requireWithin } from "../../core/limits.ts";
import { decodeText } from "../../core/text.ts";
import { type ByteSource, corruptFile } from "../source.ts";

/** One image of a TIFF file, with its tags in uniform shapes. */
export interface Directory {
  readonly bigEndian: boolean;
  numbers(tag: TiffTag): Promise<ArrayLike<number> | undefined>;
  number(tag: TiffTag): Promise<number | undefined>;
  text(tag: TiffTag): Promise<string | undefined>;
  geoKeys(): GeoKeys;
}

/** The parser follows the chain of directories without a bound, and a damaged chain can be a loop. */
class BoundedImages extends Array<TiffImage> {
  override push(...images: TiffImage[]): number {
    requireWithin("tiffDirectories", this.length + 1, "The number of images in the file", "It is probably damaged.");
    return super.push(...images);
  }
}

function toDirectory(image: TiffImage, source: ByteSource): Directory {
  const numbers = async (tag: TiffTag): Promise<ArrayLike<number> | undefined> => {
    if (!image.tags.has(tag)) return undefined;
    const value: unknown = await image.fetch(tag);
    return typeof value === "number" ? [value] : (value as ArrayLike<number>);
  };
  return {
    bigEndian: !image.tiff.isLittleEndian,
    numbers,
    number: async (tag) => (await numbers(tag))?.[0],
    text: async (id) => {
      const tag = image.tags.get(id);
      if (!tag) return undefined;
      // The parser reads text as Latin-1, and overflows the stack on a long one.
      const bytes =
        tag.type === "lazy" ? source.read(tag.dataOffset, tag.count) : Buffer.from(`${tag.value}`, "latin1");
      const end = bytes.indexOf(0);
      return decodeText(end < 0 ? bytes : bytes.subarray(0, end));
    },
    geoKeys: () => {
      const known = [...image.tagsGeo].filter(([id]) => id in TiffTagGeo);
      return Object.fromEntries(known.map(([id, value]) => [TiffTagGeo[id], value])) as GeoKeys;
    },
  };
}

export async function readDirectories(source: ByteSource): Promise<Directory[]> {
  const tiff = new Tiff({
    url: new URL("file:///"),
    metadata: { size: source.size },
    fetch: async (offset, length = 0) => source.read(offset, length).buffer as ArrayBuffer,
  });
  tiff.images = new BoundedImages();
  try {
    await tiff.init();
  } catch (error) {
    throw corruptFile(source.path, "its TIFF directory cannot be read", error);
  }
  return Array.from(tiff.images, (image) => toDirectory(image, source));
}
