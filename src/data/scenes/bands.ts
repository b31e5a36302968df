import { basename, dirname } from "node:path";
import { range, unique } from "../../core/collections.ts";
import { stem } from "../../core/files.ts";
import { splitVariable } from "../../core/variables.ts";
import type { Raster } from "../../raster/types.ts";
import type { IsoDate } from "../../sensors/dates.ts";
import { clockInName, dateInName } from "../../sensors/dates.ts";
import type { Meaning, Measure } from "../../sensors/meaning.ts";
import { isOwnOutput, meaningOf, RECORDED } from "../../sensors/meaning.ts";
import type { Recognition } from "../../sensors/recognise.ts";
import { bandPattern, recogniseBand } from "../../sensors/recognise.ts";
import { withClock } from "../../sensors/stamps.ts";
import { dateInBandItems, isoDateIn } from "../../sensors/stated-dates.ts";
import type { KnownVariable } from "../../sensors/variables.ts";
import { KNOWN_VARIABLES, MADE_FROM, variableIn, wholeWord } from "../../sensors/variables.ts";
import { DATE_OR_SERIAL } from "../file-names.ts";

/** One band of a file, and all that is known of it without reading a pixel. */
export interface SceneBand {
  readonly raster: Raster;
  readonly index: number;
  readonly meaning: Meaning;
  /** Its product, where that is recognised. */
  readonly found?: Recognition;
  /** Its common name, where it has one. */
  readonly name?: string;
  /** The variables that it answers to, in lower case. The first is the one that lists show. */
  readonly variables: readonly string[];
  /** What a name says that it holds, where neither a product nor the file does. */
  readonly presumed?: KnownVariable;
  /** Its file's name, without the word for the band: what the bands of one scene share. */
  readonly rest: string;
  /** Where the bands of a file are dates. */
  readonly date?: IsoDate;
}

/** What writers call a band when nobody names it. */
const NO_DESCRIPTION = /^(b(and)?[ _]?\d*|layer[._]?\d*|lyr\.?\d+|constant|nd|data|__xarray_dataarray_variable__)$/i;
const DATE_IN_DESCRIPTION = /X?(19|20)\d\d([-_./]?\d+)*(T[\d:.]+Z?)?/;

export function asIdentifier(text: string): string {
  return text
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, "_")
    .replace(/^[_\d]+|_$/g, "");
}

/** R writes X2000.02.18. A bare number in a description, such as a wavelength, is a year only if it stands alone. */
export function dateOfBand({ bands, metadata, layout }: Raster, index: number): IsoDate | undefined {
  const { description: given = "", metadata: items = {} } = bands[index] ?? {};
  if (bands.length > 1 && items[RECORDED.date]) return items[RECORDED.date];
  const description = given.replace(/^X(?=\d)/, "").replaceAll("/", "-");
  const date = dateInName(description);
  if (date && (date.length > 4 || date === description)) return withClock(date, clockInName(description));
  const ofAxis = isoDateIn(description) ?? (layout.slicing && /^\d{4}$/.exec(description)?.[0]);
  return ofAxis || (bands.length > 1 && dateInBandItems(items, metadata)) || undefined;
}

/** The variable that a quantity is, where that needs no band's name. */
function variableOf({ quantity, bandName }: Measure): string | undefined {
  if (bandName === "thermal2") return "bt2";
  if (bandName === "thermal") return quantity === "surface_temperature" ? "lst" : "bt";
  if (bandName || quantity === "reflectance" || quantity === "spectral_index") return bandName;
  return KNOWN_VARIABLES.find(({ name, measure }) => quantity && measure.quantity === quantity && name !== "bt2")?.name;
}

export function productBand(
  raster: Raster,
  index: number,
  found: Recognition,
  meaning = meaningOf(raster, index, found),
): SceneBand {
  const { name, quantity, id, variable, isSecondary } = found.band;
  const common = isSecondary ? undefined : variableOf({ quantity, bandName: name });
  const spelled = bandPattern(found.band).exec(`${ownName(raster, index)} ${stem(raster.path)}`)?.[0] ?? "";
  const own = asIdentifier(ownName(raster, index) ?? "");
  // Scenes of several satellites make one series, in which a bare B5 would be different colours.
  const others = found.product.series === "scenes" ? [] : [own, spelled.length > 3 && asIdentifier(spelled)];
  const names = [common, name, ...(name ? [id, variable] : [variable, id]), ...others];
  const variables = unique(names.flatMap((each) => (each ? each.toLowerCase() : [])));
  return { raster, index, meaning, found, name, variables, rest: found.scene, date: dateOfBand(raster, index) };
}

/** A copy that earth-agent clipped is still the product's band. What it computed from one is not. */
function isProductBand(raster: Raster, { band }: Recognition, meaning: Meaning): boolean {
  if (isOwnOutput(raster)) return !meaning.quantity || meaning.quantity === band.quantity;
  // Level-1 rescaling has an offset, so integers that declare one are still the product's own numbers.
  const declaresRescaling =
    band.quantity === "digital_number" && meaning.offset !== 0 && raster.layout.format !== "float";
  return meaning.product !== undefined || declaresRescaling;
}

/** The name that a band carries inside its file: a NetCDF variable's, or its description. */
export function ownName(raster: Raster, index: number): string | undefined {
  const variable = raster.layout.slicing?.variable.name.split("/").at(-1);
  const description = raster.bands[index]?.description ?? "";
  const name = variable ?? (dateOfBand(raster, index) ? description.replace(DATE_IN_DESCRIPTION, "") : description);
  return asIdentifier(name) && !NO_DESCRIPTION.test(name) ? name : undefined;
}

function namedBand(raster: Raster, index: number, meaning: Meaning): SceneBand {
  const file = stem(splitVariable(raster.path).file);
  const own = ownName(raster, index);
  const isOneVariable = raster.bands.length === 1 || !own || Boolean(dateOfBand(raster, index));
  // The variables of a NetCDF file are not what the file is named for.
  const inFile =
    isOneVariable && !(own && raster.layout.slicing)
      ? (variableIn(file) ?? folderVariable(raster.path, file))
      : undefined;
  const said = ((own && variableIn(own)) || inFile)?.known;
  const made = said && !meaning.quantity && MADE_FROM.exec(`${own ?? ""} ${inFile ? file : ""}`)?.[0].toLowerCase();
  const presumed = made || (meaning.quantity && meaning.quantity !== said?.measure.quantity) ? undefined : said;
  const plain = asIdentifier(file.replace(DATE_OR_SERIAL, " ")) || "values";
  const names = [
    made ? asIdentifier(`${said.name}_${made}`) : (variableOf(meaning) ?? presumed?.name),
    own && asIdentifier(own),
    // In a stack, even a bare band number tells the bands apart.
    !own && raster.bands.length > 1 && /^B\d\d?A?$/i.exec(raster.bands[index]?.description ?? "")?.[0].toLowerCase(),
  ];
  const variables = unique(names.filter((name): name is string => Boolean(name) && !(made && name === said.name)));
  return {
    raster,
    index,
    meaning,
    name: meaning.bandName ?? presumed?.measure.bandName,
    variables: variables.length > 0 ? variables : [plain],
    presumed: meaning.quantity ? undefined : presumed,
    rest:
      inFile?.rest ??
      (own && isOneVariable ? file.replace(wholeWord(asIdentifier(own).replaceAll("_", ".")), " ") : file),
    date: dateOfBand(raster, index),
  };
}

/** As in `ndvi/2020-07-01.tif`. */
function folderVariable(path: string, file: string): ReturnType<typeof variableIn> {
  const named = /\p{L}{2}/u.test(file) ? undefined : variableIn(basename(dirname(path)));
  return named && !/\p{L}/u.test(named.rest) ? { known: named.known, rest: file } : undefined;
}

/** `byName` is the product band that the file's own name identifies. */
export function describeBands(raster: Raster, byName?: Recognition): SceneBand[] {
  const isStack = raster.bands.every((_, index) => dateOfBand(raster, index));
  return range(raster.bands.length)
    .filter((index) => index !== raster.alphaBand)
    .map((index) => {
      const found = (isStack && !raster.layout.slicing && byName) || recogniseBand(raster, index, () => byName);
      const meaning = meaningOf(raster, index, found);
      return found && isProductBand(raster, found, meaning)
        ? productBand(raster, index, found, meaning)
        : namedBand(raster, index, meaning);
    });
}

/** MODIS declares 0 as the fill value of quality bands in which it marks the best pixels, and exports often do. */
export function withZeroAsFlag(raster: Raster): Raster {
  if (isOwnOutput(raster) || !raster.bands.some(({ nodata }) => nodata === 0)) return raster;
  const bands = raster.bands.map((band, index) =>
    band.nodata === 0 && recogniseBand(raster, index)?.band.zeroIsFlag ? { ...band, nodata: null } : band,
  );
  return { ...raster, bands };
}
