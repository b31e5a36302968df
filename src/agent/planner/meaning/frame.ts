import { present } from "../../../core/errors.ts";
import type { Folder } from "../folder.ts";
import type { Parse } from "../grammar/parse.ts";
import { is, Obstacle, type Phrase, quoted } from "../phrase.ts";

/** These join other phrases and say nothing by themselves. */
const JOINTS = "of in at over across from to with by and what name much next all both open close dash town there"
  .split(" ")
  .map((key) => `WORD:${key}`);
const IDLE = ["STOP", "COMMA", "SPACE", "TIME:image", "TIME:images", "TIME:record", "TIME:time", "AXIS:how", ...JOINTS];

/** One attempt to read a question. It keeps count of the phrases that have been given a meaning, and of its choices. */
export class Frame {
  readonly core: readonly Phrase[];
  readonly remarks = new Set<string>();
  /** How many options each choice had. */
  readonly forks: number[] = [];
  private readonly all: readonly Phrase[];
  private readonly fillers: readonly Phrase[];
  private readonly used = new Set<Phrase>();
  private readonly choices = new Map<string, number>();

  constructor(
    { core, settings, fillers }: Parse,
    readonly folder: Folder,
    private readonly picks: readonly number[],
  ) {
    this.core = core;
    this.fillers = fillers;
    this.all = [...core, ...settings].sort((a, b) => a.at - b.at);
  }

  find(...kinds: string[]): Phrase[] {
    return this.all.filter((phrase) => is(phrase, ...kinds));
  }

  has(...kinds: string[]): boolean {
    return this.find(...kinds).length > 0;
  }

  /** Whether one of the words that mean nothing by themselves is such a one. */
  says(word: RegExp): boolean {
    return this.fillers.some(({ text }) => word.test(text)) || this.find("YESNO").some(({ text }) => word.test(text));
  }

  take(...kinds: string[]): Phrase[] {
    return this.use(...this.find(...kinds));
  }

  use(...phrases: Phrase[]): Phrase[] {
    for (const phrase of phrases) this.used.add(phrase);
    return phrases;
  }

  /** Its neighbour in the core. */
  beside(phrase: Phrase, offset: number): Phrase | undefined {
    return this.core[this.core.findIndex(({ at }) => at === phrase.at) + offset];
  }

  /** What follows it, be that a setting or a part of the core. */
  after(phrase: Phrase): Phrase | undefined {
    return this.all.find(({ at }) => at > phrase.at);
  }

  between(one: Phrase, other: Phrase, ...kinds: string[]): Phrase[] {
    return this.find(...kinds).filter(({ at }) => at > Math.min(one.at, other.at) && at < Math.max(one.at, other.at));
  }

  /** The question is read once for each option. A matter that comes up again is settled as it was before. */
  choose<T>(matter: string, options: readonly T[]): T {
    if (!this.choices.has(matter)) {
      this.choices.set(matter, this.picks[this.forks.length] ?? 0);
      this.forks.push(options.length);
    }
    return present(options[this.choices.get(matter) ?? 0] ?? options[0]);
  }

  unexplained(): Phrase[] {
    // "To July" and "by July" are not "in July".
    const boundsPeriod = (word: Phrase): boolean => is(word, "WORD:to", "WORD:by") && is(this.after(word), "PERIOD");
    return this.all.filter((phrase) => !this.used.has(phrase) && (!is(phrase, ...IDLE) || boundsPeriod(phrase)));
  }
}

export function misplaced(...phrases: Phrase[]): Obstacle {
  return new Obstacle("wording", `It is not plain how ${quoted(phrases)} bears on the rest of the question.`);
}

export function several(...phrases: Phrase[]): Obstacle {
  return new Obstacle("wording", `It asks for several things: ${quoted(phrases)}.`, "Ask for one at a time.");
}
