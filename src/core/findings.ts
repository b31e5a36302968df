import { basename } from "node:path";
import { groupBy, unique } from "./collections.ts";
import { byCodePoint, listSome } from "./text.ts";

/** The kinds of warning that put a number in doubt, for code to branch on. */
export type Caution =
  | "assumed_scaling"
  | "assumed_sensor"
  | "atmosphere"
  | "cloud"
  | "implausible"
  | "missing_partner"
  | "mixed_units"
  | "mostly_rejected"
  | "no_data"
  | "raw_numbers"
  | "undeclared_fill"
  | "unequal_pixels"
  | "uneven_dates"
  | "wrong_partner";

export interface Remarks {
  readonly warnings: readonly string[];
  readonly cautions?: readonly Caution[];
  /** What was recognised or repaired; nothing here is a doubt. */
  readonly notes?: readonly string[];
}

interface Finding {
  readonly text: string;
  readonly file?: string;
}

/** One line for each text, naming its files, in an order that does not depend on which scene finished first. */
function merged(findings: readonly Finding[]): string[] {
  const lines = [...groupBy(findings, ({ text }) => text)].map(([text, group]) => {
    const files = unique(group.flatMap(({ file }) => (file ? [basename(file)] : []))).sort(byCodePoint);
    return files.length > 0 ? `${listSome(files)}: ${text}` : text;
  });
  return lines.sort(byCodePoint);
}

/** The warnings and notes of one call. */
export class Findings {
  private readonly warnings: Finding[] = [];
  private readonly notes: Finding[] = [];
  private readonly cautions = new Set<Caution>();

  warn(text: string, { file, caution }: { readonly file?: string; readonly caution?: Caution } = {}): void {
    this.warnings.push({ text, file });
    if (caution) this.cautions.add(caution);
  }

  note(text: string, file?: string): void {
    this.notes.push({ text, file });
  }

  report(): Remarks {
    return {
      warnings: merged(this.warnings),
      cautions: this.cautions.size > 0 ? [...this.cautions].sort() : undefined,
      notes: this.notes.length > 0 ? merged(this.notes) : undefined,
    };
  }
}
