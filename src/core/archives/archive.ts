import { posix } from "node:path";
import {
  type ByteSource,
  corruptFile,
  inMemory,
  magicOf,
  type OpenSource,
  openPlain,
  partOf,
  using,
} from "../bytes.ts";
import { entryOf } from "../collections.ts";
import { EarthAgentError, messageOf } from "../errors.ts";
import { stampOf } from "../files.ts";
import { LIMITS } from "../limits.ts";
import { type Member, unsupportedArchive } from "./member.ts";
import { tarMembers } from "./tar.ts";
import { requireAsStated, SMALL_BYTES, unpacked, unpackedStart, zlib } from "./unpack.ts";
import { METHODS, startOfBytes, zipMembers } from "./zip.ts";

/** What a zip or a tar holds, by names with forward slashes. */
export interface Listing {
  readonly files: ReadonlyMap<string, Member>;
  /** The names directly in each folder. The top is "". */
  readonly folders: ReadonlyMap<string, ReadonlySet<string>>;
}

const LISTINGS_KEPT = 256;
const listings = new Map<string, Listing>();

const isGzip = (source: ByteSource): boolean => magicOf(source, 2) === "1f8b";
const isZip = (source: ByteSource): boolean =>
  /^504b0[35]/.test(magicOf(source, 3)) || /\.(zip|kmz)$/i.test(source.path);

/** Takes a source over. One that a browser has already unpacked, and left its name, is given back as it is. */
export function gunzipped(source: OpenSource): OpenSource {
  return isGzip(source) ? using(source, unpacked) : source;
}

function requireInside(path: string, { name }: Member, given: string): string {
  const plain = posix.normalize(given.replaceAll("\\", "/"));
  if (!/^(\/|[a-z]:\/|\.\.(\/|$))/i.test(plain)) return plain;
  const problem = `${path} has a member that points outside the archive: ${JSON.stringify(name.slice(0, 200))}.`;
  throw new EarthAgentError("forbidden_path", problem, "Get it again from its provider, or pack its files anew.");
}

function listingOf(path: string, members: readonly Member[]): Listing {
  const [files, folders] = [new Map<string, Member>(), new Map([["", new Set<string>()]])];
  const named = new Map(members.map((member) => [requireInside(path, member, member.name), member]));
  for (const [name, member] of named) {
    const file = member.target ? named.get(requireInside(path, member, member.target)) : member;
    // macOS adds a twin of each file.
    if (!file || file.target || /\/$|^\.$|(^|\/)(__MACOSX\/|\._)/.test(name)) continue;
    if (name.length > LIMITS.pathLength) throw corruptFile(path, "the name of a member is too long");
    files.set(name, file);
    let folder = "";
    for (const step of name.split("/")) {
      entryOf(folders, folder, () => new Set()).add(step);
      folder = folder ? `${folder}/${step}` : step;
    }
  }
  return { files, folders };
}

function readMembers(source: ByteSource): Member[] {
  try {
    return isZip(source) ? zipMembers(source) : [...tarMembers(source)];
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    throw corruptFile(source.path, `its list of files cannot be read (${messageOf(error)})`, error);
  }
}

export function listArchive(path: string): Listing {
  if (listings.size > LISTINGS_KEPT) listings.clear();
  return entryOf(listings, `${path}|${stampOf(path)}`, () =>
    listingOf(path, using(gunzipped(openPlain(path)), readMembers)),
  );
}

/** Whether a member has such a name. Of a compressed tar, which may be any huge thing, only the start is looked at. */
export function holdsAny(path: string, fits: (name: string) => boolean): boolean {
  const start = using(openPlain(path), (source) => (isGzip(source) ? unpackedStart(source) : undefined));
  if (!start) return [...listArchive(path).files.keys()].some(fits);
  try {
    for (const { name } of tarMembers(start)) if (fits(name)) return true;
  } catch {
    // That is where the start ends.
  }
  return false;
}

/** `path` is what errors call the member. */
export function openMember(archive: string, member: Member, path: string): OpenSource {
  const { size, zip } = member;
  const whole = gunzipped(openPlain(archive));
  const identity = { path, stamp: whole.stamp };
  if (!zip) return partOf(whole, identity, member.offset, size);
  let isInPlace = false;
  try {
    const stored = partOf(whole, identity, startOfBytes(whole, member), zip.stored);
    if (zip.method === METHODS.deflate) return unpacked(stored, { size, crc: zip.crc });
    if (zip.method === METHODS.encrypted) throw unsupportedArchive(archive, "is protected by a password");
    if (zip.method !== METHODS.stored)
      throw unsupportedArchive(archive, "is compressed by another method than deflate");
    isInPlace = stored.size > SMALL_BYTES;
    if (isInPlace) return stored;
    const bytes = stored.read(0, stored.size);
    requireAsStated(path, { size: bytes.length, crc: zlib().crc32(bytes) }, { size, crc: zip.crc });
    return inMemory(identity, bytes);
  } finally {
    if (!isInPlace) whole.close();
  }
}
