import { mapValues, unique } from "../../core/collections.ts";
import { EarthAgentError } from "../../core/errors.ts";
import { stampOf } from "../../core/files.ts";
import { isRecord, type Json, mapStrings, quote, toJson } from "../../core/json.ts";
import { listSome } from "../../core/text.ts";
import { replacedOutput, type Stamps } from "../../core/workspace.ts";
import { decimalYear } from "../../sensors/dates.ts";
import type { Annotation, Label, Outcome, Success } from "../declare/outcome.ts";

/** A result, or a part of one, with what is known about it. */
export interface Referenced extends Annotation {
  readonly value: Json;
}

const REFERENCE = /^\$([A-Za-z_][\w-]*)((?:[.[].*)?)$/s;
const ACCESSOR = /\.(\w+)|\[\s*(-?\d+)\s*\]|\[\s*(-?\d*)\s*:\s*(-?\d*)\s*\]|\[\s*["']([^"']*)["']\s*\]|(\[\*\])|(.+)/gs;
const FORMS = 'Use "$r1", "$r1[0]", "$r1[2:5]", "$r1.field", "$r1.dates", "$r1.years" or "$r1.files".';

function badReference(reference: string, problem: string, fix = FORMS): EarthAgentError {
  return new EarthAgentError("bad_reference", `The reference ${quote(reference)} ${problem}.`, fix);
}

/** The ids that some arguments refer to. They may still be unparsed text. */
export function referencedIds(args: Json): string[] {
  return unique(Array.from(JSON.stringify(args).matchAll(/\$([A-Za-z_][\w-]*)/g), ([, id = ""]) => id));
}

function fromLabel(label: Label, field: string): Json | undefined {
  if (field === "file") return label.file;
  if (field === "valid") return label.valid;
  return label.date && field === "year" ? decimalYear(label.date) : label.date;
}

function field(whole: Referenced, name: string, outcome: Success): Referenced | undefined {
  const { value, labels, label } = whole;
  const own = (item: unknown): item is Record<string, Json> => isRecord(item) && Object.hasOwn(item, name);
  if (own(value)) {
    const part = value[name] as Json;
    // The parts of a decomposed series are series again.
    const isSeries = Array.isArray(part) && part.length === labels?.length;
    return { ...(name === "value" ? whole : isSeries && { labels, unit: whole.unit }), value: part };
  }
  if (Array.isArray(value) && value.length > 0 && value.every(own)) {
    return {
      ...(name === "value" && whole),
      value: value.map((item) => (item as Record<string, Json>)[name] as Json),
      labels,
    };
  }
  if (name === "value") return { ...outcome, value, labels, label };
  if (name === "p_value" && outcome.p_value !== undefined) return { value: outcome.p_value };
  if (name === "intervals" && outcome.intervals) return { value: toJson(outcome.intervals) };
  if (outcome.parts && Object.hasOwn(outcome.parts, name)) return outcome.parts[name];
  if (name === "outputs") return { value: [...outcome.outputs] };
  if (label && /^(date|year|file)$/.test(name)) return { value: fromLabel(label, name) ?? null };
  if (!labels || !/^(dates|years|files|valid)$/.test(name)) return undefined;
  const items = labels.map((each) => fromLabel(each, name.replace(/s$/, "")));
  return items.includes(undefined)
    ? undefined
    : { value: items as Json[], labels, unit: name === "years" ? "year" : undefined };
}

/** The results of a run, batch or connection, so that no call needs to spell out what an earlier one produced. */
export class Results {
  private readonly outcomes = new Map<string, Outcome>();
  private readonly lists = new WeakSet<unknown[]>();
  private readonly taken = new Set<string>();
  /** By id. Calls that repeat one another share theirs, since they write the same files. */
  private readonly stamps = new Map<string, Stamps>();
  private readonly stampsByCall = new Map<string, Stamps>();
  private issued = 0;

  /** Ids are given out as calls begin, so they follow the order of the calls. */
  reserveId(wanted?: string): string {
    let id = wanted;
    while (id === undefined || (id !== wanted && this.taken.has(id))) id = `r${++this.issued}`;
    this.taken.add(id);
    return id;
  }

  keep(outcome: Outcome): void {
    this.taken.add(outcome.id);
    this.outcomes.set(outcome.id, outcome);
  }

  /** Remembers what a call wrote, so that its id never leads to a file that something else has since put there. */
  noteFiles(id: string, call: Json, files: readonly { path: string; stamp: string | undefined }[]): void {
    this.stamps.delete(id);
    if (files.length === 0) return;
    const key = JSON.stringify(call);
    const stamps = this.stampsByCall.get(key) ?? new Map();
    for (const { path, stamp } of files) stamps.set(path, stamp);
    this.stampsByCall.set(key, stamps);
    this.stamps.set(id, stamps);
  }

  get(id: string): Outcome | undefined {
    return this.outcomes.get(id);
  }

  readonly isReferenced = (list: unknown[]): boolean => this.lists.has(list);

  /** What `text` refers to, or undefined where it is no reference. */
  lookUp(text: string): Referenced | undefined {
    const [, id = "", path = ""] = REFERENCE.exec(text.trim()) ?? [];
    const outcome = this.outcomes.get(id);
    if (!outcome && !/^r\d+$/.test(id)) return undefined;
    if (!outcome) {
      const known = [...this.outcomes.values()].filter(({ ok }) => ok).map((other) => `$${other.id}`);
      throw badReference(
        text,
        "names no earlier result",
        known.length ? `There are: ${listSome(known.reverse(), 8)}.` : "There is none yet.",
      );
    }
    if (!outcome.ok)
      throw badReference(text, "names a call that failed", "Mend that call first, and use the id that it then gets.");
    let found: Referenced = outcome;
    let spreads = false;
    for (const [accessor, name, index, from, to, key, every, rest] of path.matchAll(ACCESSOR)) {
      if (rest) throw badReference(text, `cannot be read at ${quote(rest)}`);
      const ofEach = spreads && index !== undefined ? partOfEach(found, index) : undefined;
      spreads = Boolean(every);
      if (every) continue;
      const next =
        ofEach ??
        ((name ?? key) === undefined ? part(found, index, from, to) : field(found, name ?? key ?? "", outcome));
      if (!next) throw badReference(text, `has no ${accessor}: the value there is ${quote(found.value)}`);
      found = next;
    }
    const stamps = this.stamps.get(id);
    if (stamps)
      mapStrings(found.value, (path) => {
        if (stamps.has(path) && stamps.get(path) !== stampOf(path)) throw replacedOutput(path);
        return path;
      });
    if (Array.isArray(found.value)) this.lists.add(found.value);
    return found;
  }

  /** Replaces every reference in an argument, and reports each to `seen`. */
  resolve(argument: unknown, seen: (found: Referenced) => void): unknown {
    if (Array.isArray(argument)) return argument.map((item) => this.resolve(item, seen));
    if (isRecord(argument)) return mapValues(argument, (item) => this.resolve(item, seen));
    const found = typeof argument === "string" && argument.includes("$") ? this.lookUp(argument) : undefined;
    if (found) seen(found);
    return found ? found.value : argument;
  }
}

function part(whole: Referenced, index?: string, from?: string, to?: string): Referenced | undefined {
  const { value, labels, label, unit, quantity } = whole;
  if (!Array.isArray(value)) return undefined;
  if (index === undefined) {
    const ends = [from, to].map((end) => (end ? Number(end) : undefined));
    return { value: value.slice(...ends), labels: labels?.slice(...ends), unit, quantity };
  }
  const item = value.at(Number(index));
  if (item === undefined) return undefined;
  // In a tuple such as [largest, index], the unit belongs to the first item alone.
  const measured = labels !== undefined || Number(index) === 0;
  return { value: item, label: labels?.at(Number(index)) ?? label, ...(measured && { unit, quantity }) };
}

/** `[*][0]`: that item of each list in a list. Undefined for a plain list, of which `[*]` is the whole. */
function partOfEach(whole: Referenced, index: string): Referenced | undefined {
  const { value } = whole;
  if (!Array.isArray(value) || !value.every((item) => Array.isArray(item))) return undefined;
  return { ...whole, value: value.map((item) => item.at(Number(index)) ?? null) };
}
