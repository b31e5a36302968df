import { COMMANDS } from "./vocabulary.ts";

const GAP = " ¦ ";
const NEXT_SENTENCE = new RegExp(`[?!;.] +(?=(?:then )?(?:${COMMANDS}|is|are|was|were|did|does) )`, "g");

/**
 * A question from which phrases are taken out one by one. Whatever is left at the end was not understood,
 * and that is what keeps the planner from answering a nearby question.
 */
export class Phrases {
  private text: string;

  constructor(question: string) {
    this.text = question
      .normalize("NFKC")
      .toLowerCase()
      .replace(/[−–]/g, "-")
      .replace(/['’]s\b/g, "")
      // These two are the planner's own marks.
      .replace(/[¦@]/g, "#")
      .replace(/^(?:hi|hello|hey)\b[ ,.!]*/, "")
      .replace(NEXT_SENTENCE, " and ")
      .replace(/[?;:"“”()]|!(?![<>=])|[.,](?!\d)/g, " ")
      .replace(/\s+/g, " ")
      .trim();
  }

  /** Takes out every match that stands as whole words, and gives each one's groups. */
  takeAll(pattern: string): string[][] {
    const found: string[][] = [];
    this.replace(pattern, (groups) => {
      found.push(groups);
      return GAP;
    });
    return found;
  }

  take(pattern: string): boolean {
    return this.takeAll(pattern).length > 0;
  }

  has(pattern: string): boolean {
    return wholeWords(pattern).test(this.text);
  }

  /** `groups[0]` is the whole match; a group that took no part is empty. */
  replace(pattern: string, replacement: (groups: string[]) => string): void {
    this.text = this.text
      .replace(wholeWords(pattern), (...parts: unknown[]) =>
        replacement(parts.slice(0, -2).map((part) => (part as string | undefined) ?? "")),
      )
      .replace(/ +/g, " ");
  }

  get words(): string[] {
    return this.text.split(/[ ¦]+/).filter(Boolean);
  }
}

function wholeWords(pattern: string): RegExp {
  return new RegExp(`(?<![^ ])(?:${pattern})(?![^ ])`, "g");
}
