import { basename, dirname } from "node:path";
import { unique } from "../core/collections.ts";
import { portable, stem } from "../core/files.ts";
import { dateInName, type IsoDate } from "./dates.ts";
import { LANDSAT } from "./landsat.ts";
import { type Baseline, baselineInName, metadataBeside, type SceneMetadata } from "./metadata.ts";
import { MODIS } from "./modis.ts";
import type { Product, ProductBand } from "./products.ts";
import { SENTINEL, SENTINEL_1, SENTINEL_2 } from "./sentinel.ts";

export interface Recognition {
  readonly product: Product;
  readonly band: ProductBand;
  /** The scene's name: from its metadata or folder, or else the part of the file's name before the band. */
  readonly scene: string;
  readonly date?: IsoDate;
  readonly baseline?: Baseline;
  /** The metadata file that had a say. */
  readonly metadataPath?: string;
}

const PRODUCTS: readonly Product[] = [...LANDSAT, ...SENTINEL, ...MODIS];

/** Names that tell the band and leave the scene to the folder or its metadata. */
const BARE_BAND =
  /^(T\d\d[A-Z]{3}_\d{8}T\d{6}_)?(B\d\d?|B8A|B6_VCID_\d|BQA|SCL|[VH]{2}|coastal|blue|green|red|rededge\d|nir(0\d)?|swir\d\d)(_\d\dm)?$/i;
const LANDSAT_LEVEL_2_BAND = /(?<![a-z\d])(S[RT]_B\d|QA_PIXEL)/i;
/** The collection from whose pixels Earth Search has mostly removed the offset. */
const EARTH_SEARCH_SCENE = /S2[A-D]_\d\d?[A-Z]{3}_\d{8}_\d+_L2A/;

const patterns = new Map<ProductBand, RegExp>();

export function bandPattern(band: ProductBand): RegExp {
  let pattern = patterns.get(band);
  if (!pattern) {
    const spellings = [band.id.replaceAll("_", "[-_. ]?"), ...(band.alias ? [band.alias] : [])];
    pattern = new RegExp(`(?<![a-z\\d])(?:${spellings.join("|")})(?![a-z\\d])`, "i");
    patterns.set(band, pattern);
  }
  return pattern;
}

function isBare(name: string): boolean {
  return BARE_BAND.test(name) || (LANDSAT_LEVEL_2_BAND.test(name) && !/L[CEOT]0\d_/i.test(name));
}

/** The band that `text` names, of the first product that `scene` identifies and that has such a band. */
function lookUp(scene: string, text: string, products = PRODUCTS): Pick<Recognition, "product" | "band"> | undefined {
  for (const product of products) {
    if (products === PRODUCTS && !product.identifier.test(scene)) continue;
    const band = product.bands.find((candidate) => bandPattern(candidate).test(text));
    if (band) return { product, band };
  }
  return undefined;
}

/** The metadata of a file's scene, unless several scenes could be its own. */
function metadataFor(path: string, candidates = metadataBeside(path)): SceneMetadata | undefined {
  const day = dateInName(path);
  const fitting = candidates.filter(({ date }) => day?.length !== 10 || date === day);
  if (unique(fitting.map(({ id }) => id)).length !== 1) return undefined;
  // ESA's own file, which Earth Search also serves, does not know what was done to the pixels since.
  return fitting.find(({ baseline }) => baseline?.removed || baseline?.doubtful) ?? fitting[0];
}

function baselineOf(path: string, scene: string, metadata: SceneMetadata | undefined): Baseline | undefined {
  const baseline = metadata?.baseline ?? baselineInName(scene);
  return baseline?.offset && EARTH_SEARCH_SCENE.test(path) ? { ...baseline, doubtful: true } : baseline;
}

/** A SAFE product keeps its images some folders down. */
function sceneFolderName(path: string): string {
  const safe = /([^/]+)\/GRANULE\/[^/]+\/IMG_DATA\//.exec(portable(path));
  return safe?.[1]?.replace(/\.SAFE$/, "") ?? basename(dirname(path).replace(/[/\\]R\d\dm$/, ""));
}

/** The date of a file such as B04.tif, from the metadata beside it or from its folder's name. */
export function dateOfScene(path: string): IsoDate | undefined {
  if (!isBare(stem(path))) return undefined;
  const ofFolder = dateInName(sceneFolderName(path));
  return metadataFor(path)?.date ?? (ofFolder?.length === 10 ? ofFolder : undefined);
}

/**
 * The product and band that a file's name identifies, with its metadata or its folder's name where that is too little.
 * `candidates` take the place of the metadata files beside it.
 */
export function recognise(path: string, candidates?: SceneMetadata[]): Recognition | undefined {
  const name = stem(path);
  const bare = isBare(name);
  const scenes = bare ? [metadataFor(path, candidates)?.id ?? "", sceneFolderName(path), name] : [name];
  for (const scene of scenes) {
    const found = lookUp(scene, name);
    if (!found) continue;
    const metadata = bare || found.product.hasBaseline ? metadataFor(path, candidates) : undefined;
    const beforeBand = name.slice(0, name.search(bandPattern(found.band))).replace(/[-_. ]+$/, "");
    return {
      ...found,
      scene: scene === name ? beforeBand : scene,
      date: dateInName(name) ?? metadata?.date ?? dateInName(scene),
      baseline: baselineOf(path, scene, metadata),
      metadataPath: metadata?.path,
    };
  }
  return undefined;
}

interface Banded {
  readonly path: string;
  readonly bands: readonly { readonly description?: string }[];
}

/** A file's only band goes by the file's name, and any band by its own description. */
export function recogniseBand({ path, bands }: Banded, index: number): Recognition | undefined {
  const byName = bands.length === 1 ? recognise(path) : undefined;
  const scene = stem(path);
  const stacked =
    bands.length > 1 ? PRODUCTS.find(({ stacks, identifier }) => stacks && identifier.test(scene)) : undefined;
  const description = stacked?.stacks?.[bands.length]?.[index] ?? bands[index]?.description;
  if (byName || !description || !/^\w+$/.test(description)) return byName;
  // No other sensor has a band 8A.
  const isSentinel2 = bands.some((band) => band.description === "B8A");
  const found =
    lookUp(scene, description) ??
    (isSentinel2 ? lookUp(scene, description, [SENTINEL_2]) : undefined) ??
    (/^[VH]{2}$/.test(description) ? lookUp(scene, description, [SENTINEL_1]) : undefined);
  return (
    found && {
      ...found,
      scene: stacked ? scene.replace(/_[A-Z]{3}_\d\d$/, "") : scene,
      date: dateInName(scene),
      baseline: baselineInName(scene),
    }
  );
}
