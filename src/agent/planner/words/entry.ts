import type { Meaning, Tag } from "../phrase.ts";

export interface Entry {
  /** Patterns. A space stands for any gap or hyphen. */
  readonly spellings: readonly string[];
  readonly meaning: Meaning;
}

/** `spellings` are parted by a comma and white space. */
export function entry(tag: Tag, key: string, spellings: string, more: Partial<Meaning> = {}): Entry {
  return { spellings: spellings.trim().split(/,\s+/), meaning: { tag, key, ...more } };
}

/** One entry for each key. */
export function entries(tag: Tag, table: Readonly<Record<string, string>>, more?: Partial<Meaning>): Entry[] {
  return Object.entries(table).map(([key, spellings]) => entry(tag, key, spellings, more));
}
