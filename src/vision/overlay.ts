import { present } from "../core/errors.ts";
import { writeFileAtomically } from "../core/files.ts";
import { type Size, wholeWindow } from "../core/grid.ts";
import { openRaster } from "../raster/open.ts";
import { readBand } from "../raster/read.ts";
import { type Box, cornersOf } from "./boxes.ts";
import type { Picture } from "./picture.ts";

const SIDE = 1024;
const OPACITY = 0.5;
const STRIP_ROWS = 256;
/** Okabe and Ito's colours, which people with colour blindness can tell apart. */
const COLOURS = ["e69f00", "56b4e9", "009e73", "f0e442", "0072b2", "d55e00", "cc79a7"];

export function classColour(index: number): string {
  return `#${COLOURS[index % COLOURS.length]}`;
}

async function backdrop(picture: Picture): Promise<Size & { rgb: Uint8ClampedArray; zoom: number }> {
  const { grid } = picture;
  const zoom = SIDE / Math.max(grid.width, grid.height);
  const size = { width: Math.ceil(grid.width * zoom), height: Math.ceil(grid.height * zoom) };
  const { planes } = await picture.view(wholeWindow(grid), size);
  const area = size.width * size.height;
  const rgb = new Uint8ClampedArray(3 * area);
  for (let i = 0; i < rgb.length; i++) rgb[i] = 255 * (planes[(i % 3) * area + Math.floor(i / 3)] as number);
  return { ...size, rgb, zoom };
}

async function save(
  path: string,
  { width, height, rgb }: Size & { rgb: Uint8ClampedArray },
  drawing = "",
): Promise<void> {
  const { default: sharp } = await import("sharp");
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}">${drawing}</svg>`;
  const image = sharp(rgb, { raw: { width, height, channels: 3 } });
  await writeFileAtomically(
    path,
    await image
      .composite([{ input: Buffer.from(svg), unlimited: true }])
      .png({ compressionLevel: 2 })
      .toBuffer(),
  );
}

/** A PNG of the picture with the boxes drawn on it. */
export async function overlayBoxes(path: string, picture: Picture, boxes: readonly Box[]): Promise<void> {
  const base = await backdrop(picture);
  const outlines = boxes.map((box) => {
    const points = cornersOf(box).flatMap((point) => point.map((value) => (value * base.zoom).toFixed(1)));
    return `<path d="M${points.join(" ")}Z"/>`;
  });
  await save(path, base, `<g fill="none" stroke="${classColour(0)}" stroke-width="2">${outlines.join("")}</g>`);
}

/** A PNG of the picture, tinted with the colour that `colours` gives each value of a mask. */
export async function overlayMask(
  path: string,
  picture: Picture,
  maskPath: string,
  colours: ReadonlyMap<number, string>,
): Promise<void> {
  const base = await backdrop(picture);
  const { layout } = await openRaster(maskPath);
  const tints = new Map([...colours].map(([value, colour]) => [value, Buffer.from(colour.slice(1), "hex")]));
  let strip: { top: number; values: ArrayLike<number> } | undefined;
  for (let row = 0; row < base.height; row++) {
    const y = Math.floor(((row + 0.5) * layout.height) / base.height);
    if (!strip || y >= strip.top + STRIP_ROWS) {
      const window = { x: 0, y, width: layout.width, height: Math.min(STRIP_ROWS, layout.height - y) };
      strip = { top: y, values: await readBand(layout, 0, window) };
    }
    for (let column = 0; column < base.width; column++) {
      const x = Math.floor(((column + 0.5) * layout.width) / base.width);
      const at = 3 * (row * base.width + column);
      for (const [channel, level] of tints.get(present(strip.values[(y - strip.top) * layout.width + x]))?.entries() ??
        [])
        base.rgb[at + channel] = (1 - OPACITY) * present(base.rgb[at + channel]) + OPACITY * level;
    }
  }
  await save(path, base);
}
