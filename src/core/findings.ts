import { basename } from "node:path";
import type { Caution, Success } from "../toolbox/declare/outcome.ts";
import { groupBy, unique } from "./collections.ts";
import { byCodePoint, listSome } from "./text.ts";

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

  report(): Pick<Success, "warnings" | "notes" | "cautions"> {
    return {
      warnings: merged(this.warnings),
      cautions: this.cautions.size > 0 ? [...this.cautions].sort() : undefined,
      notes: this.notes.length > 0 ? merged(this.notes) : undefined,
    };
  }
}
