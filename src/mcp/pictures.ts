import type { ImageContent } from "@modelcontextprotocol/server";
import { mapInOrder } from "../core/collections.ts";

const MOST_PICTURES = 4;
/** Clients refuse a result of over 1 MB. */
const MOST_BYTES = 700_000;
const SIDES = [1568, 1024, 640, 400];

/** The figures among a call's outputs, since a client may have no way to open a file. */
export async function picturesOf(outputs: readonly string[]): Promise<ImageContent[]> {
  const paths = outputs.filter((path) => /\.(png|svg|jpe?g)$/i.test(path)).slice(0, MOST_PICTURES);
  const shrunk = async (path: string): Promise<ImageContent[]> => {
    const { default: sharp } = await import("sharp");
    for (const side of SIDES) {
      const png = await sharp(path).resize(side, side, { fit: "inside", withoutEnlargement: true }).png().toBuffer();
      if (png.length <= MOST_BYTES / paths.length)
        return [{ type: "image", data: png.toString("base64"), mimeType: "image/png" }];
    }
    return [];
  };
  // A picture that cannot be shown is still written, and its call has still worked.
  return (await mapInOrder(paths, 1, (path) => shrunk(path).catch(() => []))).flat();
}
