import { readdirSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { unique } from "../core/collections.ts";
import { stem } from "../core/files.ts";
import { readText } from "../core/text.ts";
import { PRODUCTS, type Product, type ProductBand } from "./products.ts";

export interface Recognition {
  readonly product: Product;
  readonly band: ProductBand;
  /** The text that held the identifier: the file's name, or the scene id in its metadata file. */
  readonly scene: string;
}

const patterns = new Map<ProductBand, RegExp>();
const sceneIds = new Map<string, { modified: number; id: string | undefined }>();

function bandPattern(band: ProductBand): RegExp {
  let pattern = patterns.get(band);
  if (!pattern) {
    const spellings = [band.id.replaceAll("_", "[-_. ]?"), ...(band.alias ? [band.alias] : [])];
    pattern = new RegExp(`(?<![a-z\\d])(?:${spellings.join("|")})(?![a-z\\d])`, "i");
    patterns.set(band, pattern);
  }
  return pattern;
}

/** The Landsat scene that a folder's metadata files describe, if they describe just one. Any MTL form will do. */
function sceneOfFolder(folder: string): string | undefined {
  const modified = statSync(folder).mtimeMs;
  let known = sceneIds.get(folder);
  if (known?.modified !== modified) {
    const files = readdirSync(folder).filter((name) => /(^|_)MTL\.(txt|json|xml)$/i.test(name));
    const ids = unique(files.map((name) => /LANDSAT_PRODUCT_ID\W+(\w+)/.exec(readText(join(folder, name)))?.[1]));
    known = { modified, id: ids.length === 1 ? ids[0] : undefined };
    sceneIds.set(folder, known);
  }
  return known.id;
}

/** The product and band that a file's name, or the metadata file beside it, identifies. */
export function recognise(path: string): Recognition | undefined {
  const name = stem(path);
  const productOf = (text: string): Product | undefined => PRODUCTS.find(({ identifier }) => identifier.test(text));
  const isBareLandsatBand = /(?<![a-z\d])(S[RT]_B\d|QA_PIXEL)/i.test(name) && !/L[CEOT]0\d_/i.test(name);
  const scene = isBareLandsatBand ? (sceneOfFolder(dirname(path)) ?? name) : name;
  const product = productOf(scene);
  const band = product?.bands.find((candidate) => bandPattern(candidate).test(name));
  return product && band && { product, band, scene };
}
