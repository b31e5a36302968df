// SQLite's write-ahead log, as "Database File Format", section 4, describes it. sql.js opens no file beside a database.

const [HEADER_BYTES, FRAME_HEADER_BYTES] = [32, 24];
const MAGIC = 0x377f0682;

/** A database with the transactions that its log has committed. */
export function withLogApplied(database: Buffer, log: Buffer): Buffer {
  if (log.length < HEADER_BYTES || (log.readUInt32BE() & ~1) !== MAGIC) return database;
  const [isBigEndian, pageBytes] = [log.readUInt32BE() & 1, log.readUInt32BE(8)];
  const word = (at: number): number => (isBigEndian ? log.readUInt32BE(at) : log.readUInt32LE(at));
  let [first, second] = [0, 0];
  const add = (start: number, length: number): void => {
    for (let at = start; at < start + length; at += 8) {
      first = (first + word(at) + second) >>> 0;
      second = (second + word(at + 4) + first) >>> 0;
    }
  };
  const matches = (at: number): boolean => first === log.readUInt32BE(at) && second === log.readUInt32BE(at + 4);
  add(0, 24);
  if (!matches(24) || pageBytes % 512 !== 0) return database;
  const frames: number[] = [];
  let [committed, pages] = [0, 0];
  for (let at = HEADER_BYTES; at + FRAME_HEADER_BYTES + pageBytes <= log.length; at += FRAME_HEADER_BYTES + pageBytes) {
    add(at, 8);
    add(at + FRAME_HEADER_BYTES, pageBytes);
    // Frames with another salt are left from before the log was last restarted.
    if (log.compare(log, 16, 24, at + 8, at + 16) !== 0 || !matches(at + 16)) break;
    frames.push(at);
    if (log.readUInt32BE(at + 4) > 0) [committed, pages] = [frames.length, log.readUInt32BE(at + 4)];
  }
  if (committed === 0) return database;
  const merged = Buffer.alloc(Math.min(pages * pageBytes, database.length + committed * pageBytes));
  database.copy(merged);
  for (const at of frames.slice(0, committed)) {
    const [place, start] = [(log.readUInt32BE(at) - 1) * pageBytes, at + FRAME_HEADER_BYTES];
    if (place >= 0 && place < merged.length) log.copy(merged, place, start, start + pageBytes);
  }
  return merged;
}
