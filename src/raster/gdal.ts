import {
  constants,
  copyFileSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
} from "node:fs";
import { basename, delimiter, dirname, extname, isAbsolute, join, resolve } from "node:path";
import { inCache } from "../core/cache.ts";
import { EarthAgentError } from "../core/errors.ts";
import { writeAtomically, writeFileAtomically } from "../core/files.ts";
import { subtractsOffset } from "./hdf4/modis.ts";
import type { Header } from "./header.ts";
import { existing, type Guard } from "./sidecars.ts";
import type { ByteSource } from "./source.ts";
import { chooseVariable } from "./variables.ts";

export interface Conversion {
  readonly variable?: string;
  /** The only GDAL drivers that may open the file. Without them it is opened in place, and may refer to anything. */
  readonly drivers?: readonly string[];
  readonly guard: Guard;
  /** Why the file is not read directly. */
  readonly problem: string;
}

/** Formats that cannot name another file or an address, or are checked for that below. */
export const SELF_CONTAINED = [
  "GRIB",
  "HFA",
  "ENVI",
  "EHdr",
  "AAIGrid",
  "GSAG",
  "GSBG",
  "GS7BG",
  "SRTMHGT",
  "DTED",
  "USGSDEM",
  "BMP",
  "GIF",
];

const COMPANIONS = [".hdr", ".prj"];
const ALONE = { GDAL_PAM_ENABLED: "NO" };
const LONGEST_RUN_MS = 600_000;
const HDF4_EXTERNAL = 2;

export function findProgram(name: string): string | undefined {
  const file = process.platform === "win32" ? `${name}.exe` : name;
  // A relative entry would let a data folder supply the program.
  const folders = (process.env.PATH ?? "").split(delimiter).filter((folder) => isAbsolute(folder));
  return folders.map((folder) => join(folder, file)).find((path) => existsSync(path));
}

/** HDF4 and ERDAS Imagine can keep their pixels in any other file that they name. */
function namesOtherFiles(source: ByteSource): boolean {
  const at = (offset: number, length: number): Buffer =>
    Buffer.from(source.read(offset, Math.min(length, source.size - offset)));
  if (/^EHFA_HEADER_TAG/i.test(at(0, 15).toString("latin1"))) {
    for (let offset = 0; offset < source.size; offset += 1 << 24)
      if (/ExternalRasterDMS/i.test(at(offset, (1 << 24) + 32).toString("latin1"))) return true;
  }
  if (at(0, 4).toString("hex") !== "0e031301") return false;
  const seen = new Set<number>();
  for (let block = 4; block > 0 && !seen.has(block); block = at(block + 2, 4).readUInt32BE()) {
    seen.add(block);
    const entries = at(block + 6, 12 * at(block, 2).readUInt16BE());
    for (let entry = 0; entry + 12 <= entries.length; entry += 12) {
      const [isSpecial, offset] = [entries.readUInt16BE(entry) >> 14 === 1, entries.readUInt32BE(entry + 4)];
      if (isSpecial && offset + 2 <= source.size && at(offset, 2).readUInt16BE() === HDF4_EXTERNAL) return true;
    }
  }
  return false;
}

/** Puts the files into a folder of their own, so that GDAL finds no other sidecar, and returns the first one's name. */
function isolate(files: readonly string[], folder: string): string {
  const names = files.map((file) => basename(file).replace(/[^\w.]/g, "_"));
  for (const [index, file] of files.entries()) {
    const target = join(folder, names[index] ?? "");
    if (process.platform === "win32") copyFileSync(file, target, constants.COPYFILE_FICLONE);
    else symlinkSync(file, target);
  }
  return `./${names[0]}`;
}

/** A GeoTIFF of the file, made by the user's own GDAL and kept in the cache for as long as the file is unchanged. */
export async function convertWithGdal(
  source: ByteSource,
  { variable, drivers, guard, problem }: Conversion,
): Promise<string> {
  const path = resolve(source.path);
  const refusal = (reason: string, fix: string): EarthAgentError =>
    new EarthAgentError("unsupported_format", `${problem} ${reason}`, fix);
  const byHand = "gdal_translate -co COMPRESS=DEFLATE -co TILED=YES INPUT OUTPUT.tif";
  const translate = findProgram("gdal_translate");
  if (!translate) {
    const fix = `Install GDAL, or convert the file elsewhere: ${byHand}. If it should be a GeoTIFF, download or export it again.`;
    throw refusal("Other formats are read through GDAL's gdal_translate, which is not on the path.", fix);
  }
  const ownFiles = `Formats that refer to other files, such as VRT, are followed only from your own command line; convert those first: ${byHand}`;
  if (drivers && namesOtherFiles(source)) throw refusal("It keeps its pixels in another file.", ownFiles);
  const bases = [path.slice(0, path.length - extname(path).length), path];
  const companions = COMPANIONS.flatMap((suffix) => bases.map((base) => existing(base, [suffix])).find(Boolean) ?? []);
  const files = [path, ...companions.filter((file) => file !== path).map((file) => guard(file))];
  const [{ createHash }, { execFile }] = await Promise.all([import("node:crypto"), import("node:child_process")]);
  const cached = (extension: string, ...parts: unknown[]): string => {
    const key = JSON.stringify([source.stamp, files.map((file) => [file, statSync(file).mtimeMs]), drivers, parts]);
    return inCache("converted", "v1", createHash("sha256").update(key).digest("hex").slice(0, 32) + extension);
  };
  const run = async (program: string, args: (input: string) => string[]): Promise<string> => {
    mkdirSync(dirname(cached("")), { recursive: true });
    const cwd = mkdtempSync(cached(".work-"));
    try {
      const all = [
        ...(drivers ?? []).flatMap((driver) => ["-if", driver]),
        ...args(drivers ? isolate(files, cwd) : path),
      ];
      const options = {
        cwd,
        env: { ...process.env, ...(drivers && ALONE) },
        timeout: LONGEST_RUN_MS,
        maxBuffer: 1 << 28,
      };
      return await new Promise((done, fail) => {
        execFile(program, all, options, (error, stdout, stderr) => {
          const said = (/^ERROR.*/m.exec(stderr)?.[0] ?? (stderr.trim() || `${error?.code ?? error?.signal}`)).slice(
            0,
            300,
          );
          if (error)
            fail(
              refusal(
                `GDAL could not read it either (${said}).`,
                `Download or export it again. ${drivers ? ownFiles : ""}`,
              ),
            );
          else done(stdout);
        });
      });
    } finally {
      rmSync(cwd, { recursive: true, force: true });
    }
  };

  const [listing, inspect] = [cached(".json"), findProgram("gdalinfo")];
  if (inspect && !existsSync(listing))
    await writeFileAtomically(listing, await run(inspect, (input) => ["-json", "-nogcp", "-noct", input]));
  const info: Info = existsSync(listing) ? JSON.parse(readFileSync(listing, "utf8")) : {};
  const parts = subdatasets(info);
  const part = parts.length > 0 ? chooseVariable(source.path, parts, variable, true) : undefined;
  if (variable && !part)
    throw refusal("GDAL's gdalinfo lists no variables in it.", "Leave out the part after the colon.");
  const target = cached(".tif", part);
  // What such a file refers to may have changed although the file has not.
  const refersToOthers = info.driverShortName === "VRT" || (info.files ?? []).length > files.length;
  if (existsSync(target) && !refersToOthers) return target;
  const creation = ["TILED=YES", "COMPRESS=DEFLATE", "ZLEVEL=1", "BIGTIFF=IF_SAFER"].flatMap((option) => [
    "-co",
    option,
  ]);
  await writeAtomically(target, async (temporary) => {
    await run(translate, (input) => [
      "-q",
      "-of",
      "GTiff",
      "--config",
      "GDAL_TIFF_INTERNAL_MASK",
      "YES",
      ...creation,
      part ?? input,
      temporary,
    ]);
    rmSync(`${temporary}.aux.xml`, { force: true });
  });
  return target;
}

/** GDAL may pass on an offset that is to be subtracted as a plain one. */
export function withTrueOffsets(path: string, header: Header): Header {
  if (!subtractsOffset(path)) return header;
  const stated = Number(header.metadata?.add_offset);
  const bands = header.bands.map((band) =>
    band.offset === stated ? { ...band, offset: -stated * (band.scale ?? 1) } : band,
  );
  return { ...header, bands };
}

interface Info {
  readonly driverShortName?: string;
  readonly files?: readonly string[];
  readonly metadata?: { readonly SUBDATASETS?: Readonly<Record<string, string>> };
}

/** Each part of a file under a plain name, with the name by which GDAL opens it. */
function subdatasets({ metadata: { SUBDATASETS: listed = {} } = {} }: Info): [string, string][] {
  const names = Object.entries(listed).filter(([key]) => key.endsWith("_NAME"));
  return names.map(([key, name]) => {
    const inFile = /^[^"]*"[^"]*":(.*)$/.exec(name)?.[1] ?? name.slice(name.lastIndexOf(":") + 1);
    // Plain HDF4 numbers its arrays, and names them only in the description.
    const described = /^\d+$/.test(inFile)
      ? /^\[[\dx]+\] (.+) \(/.exec(listed[key.replace("_NAME", "_DESC")] ?? "")?.[1]
      : undefined;
    return [(described ?? inFile).replaceAll('"', "").replace(/^\/+/, "").replaceAll("/", ":"), name];
  });
}
