import { basename } from "node:path";
import { groupBy, unique } from "../../core/collections.ts";
import { present } from "../../core/errors.ts";
import { applyAffine, type Grid, pixelMapping, shareCrs } from "../../core/grid.ts";
import { listSome } from "../../core/text.ts";
import type { Workspace } from "../../core/workspace.ts";
import type { Inventory, InventoryFile } from "../../data/inventory.ts";
import { hasRasterExtension } from "../../raster/open.ts";
import { unanswerable } from "../../run/follow-plan.ts";
import { recogniseBand } from "../../sensors/recognise.ts";
import { VARIABLES, type Variable } from "./variables.ts";

/** The files that hold one variable, one a date. */
export interface Source {
  readonly files: readonly InventoryFile[];
  /** Patterns that give exactly these files, or failing that their paths. */
  readonly argument: string | string[];
  readonly label: string;
}

type IsWanted = (file: InventoryFile) => boolean;

interface Candidate extends InventoryFile {
  readonly pattern: string;
}

const NAME_SYNONYMS: Readonly<Record<string, string>> = {
  daytime: "day",
  nighttime: "night",
  "night-time": "night",
  elevation: "elevation|elev|dem",
};
/** Even inside a file's name, these are grammar. */
const NEVER_A_NAME = /^(and|or|not|no|than|where|which|area|\d{1,3})$/;

/** Beside a variable's name, these say that the file holds something made from it. */
const MADE_FROM =
  /(?<![a-z])(?:anom(?:aly|alies)?|diff(?:erence)?|delta|change|trend|slope|std(?:ev)?|stddev|variance|z-?score|error|uncertainty|count|mask|qa|qc|quality)(?![a-z])/gi;

function hasWord(text: string, word: string): boolean {
  return new RegExp(`(?<![\\p{L}\\d])(?:${word})(?![\\p{L}\\d])`, "iu").test(text);
}

function holds({ name, meaning }: InventoryFile, { quantity, bandName, fileWord }: Variable): boolean {
  if (meaning.quantity) return meaning.quantity === quantity && (!bandName || meaning.bandName === bandName);
  return hasWord(basename(name), fileWord);
}

async function overlapsMostly(a: Grid, b: Grid): Promise<boolean> {
  const [x, y] = applyAffine(pixelMapping(a, b), [a.width / 2, a.height / 2]);
  return Math.abs(x / b.width - 0.5) < 0.1 && Math.abs(y / b.height - 0.5) < 0.1 && shareCrs(a, b);
}

/** The data as the planner searches it. It never picks among rival files: that would be a guess. */
export class Sources {
  private readonly all: Candidate[];
  private readonly candidates: Candidate[];

  /** `words` are the question's unexplained ones; they narrow the files, or it is refused. */
  constructor(
    private readonly inventory: Inventory,
    private readonly workspace: Workspace,
    private readonly words: readonly string[],
  ) {
    const all = inventory.groups.flatMap(({ pattern, files }) => files.map((file) => ({ ...file, pattern })));
    const names = (file: InventoryFile, word: string): boolean =>
      !NEVER_A_NAME.test(word) &&
      hasWord(
        `${file.name} ${file.meaning.product?.split(" ")[0] ?? ""}`,
        NAME_SYNONYMS[word] ?? word.replace(/[^\p{L}\d]/gu, "[-_. ]"),
      );
    const unknown = words.filter((word) => !/[\p{L}\d]/u.test(word) || !all.some((file) => names(file, word)));
    if (unknown.length > 0)
      throw unanswerable(
        `The planner does not understand ${unique(unknown)
          .map((word) => `"${word}"`)
          .join(", ")}.`,
      );
    this.all = all;
    this.candidates = all.filter((file) => words.every((word) => names(file, word)));
    if (this.candidates.length === 0) throw unanswerable(`No file's name has all of: ${words.join(", ")}.`);
  }

  get anyGrid(): Grid | undefined {
    return this.candidates.find(({ raster }) => raster.grid.crs)?.raster.grid;
  }

  /** The variable that all the files hold, for a question that names none. */
  onlyVariable(): Variable | undefined {
    return VARIABLES.find((variable) => this.candidates.every((file) => holds(file, variable)));
  }

  /** Without a variable, any file will do. `isWanted` settles it where only one group has the dates asked for. */
  find(variable: Variable | undefined, isWanted: IsWanted): Promise<Source | undefined> {
    return this.choose(
      this.candidates.filter((file) => !variable || (holds(file, variable) && !this.isMadeFrom(file))),
      variable,
      isWanted,
    );
  }

  /** The QA bands on the grids of `images`. The question's words describe the images, so they do not narrow these. */
  findMask(qa: Variable, images: readonly InventoryFile[]): Promise<Source | undefined> {
    const placeOf = ({ date, raster: { grid } }: InventoryFile): string =>
      `${date} ${grid.width} ${grid.height} ${grid.geotransform}`;
    const places = new Set(images.map(placeOf));
    const masks = this.all.filter((file) => holds(file, qa));
    const isWanted: IsWanted = (file) => places.has(placeOf(file));
    return this.choose(masks.some(isWanted) ? masks : [], qa, isWanted);
  }

  /** A cloud mask for `images` of a kind that the planner does not apply. */
  otherMask(images: readonly InventoryFile[]): string | undefined {
    const dates = new Set(images.map(({ date }) => date));
    const masks = this.all.filter(({ date, meaning }) => meaning.quantity === "flags" && dates.has(date));
    return masks.map(({ raster }) => recogniseBand(raster, 0)?.band).find((band) => band?.mask)?.id;
  }

  private isMadeFrom({ name }: InventoryFile): boolean {
    return (basename(name).match(MADE_FROM) ?? []).some((word) => !this.words.includes(word.toLowerCase()));
  }

  private async choose(
    holding: Candidate[],
    variable: Variable | undefined,
    isWanted: IsWanted,
  ): Promise<Source | undefined> {
    const groups = [...groupBy(holding, (file) => file.meaning.product ?? file.pattern).values()];
    const wanted = groups.length > 1 ? groups.filter((group) => group.some(isWanted)) : groups;
    const [files] = wanted.length > 0 ? wanted : groups;
    if (!files) return undefined;
    const patternsOf = (group: readonly Candidate[]): string[] => unique(group.map(({ pattern }) => pattern));
    if (wanted.length > 1) {
      const rivals = listSome(wanted.flatMap(patternsOf), 4);
      throw unanswerable(
        `Several sets of files could be ${variable?.label ?? "meant"}: ${rivals}.`,
        "Put a word of the right one's name in the question, or narrow --data.",
      );
    }
    const label = listSome(patternsOf(files.some(isWanted) ? files.filter(isWanted) : files), 2);
    await this.checkIsOneSeries(files.filter(isWanted), label, patternsOf(files));
    return { files, label, argument: this.argumentFor(files, patternsOf(files)) };
  }

  private async checkIsOneSeries(
    files: readonly InventoryFile[],
    label: string,
    patterns: readonly string[],
  ): Promise<void> {
    const stack = files.find(({ raster }) => raster.bands.length - Number(raster.alphaBand !== undefined) > 1);
    if (stack)
      throw unanswerable(
        `${stack.name} has ${stack.raster.bands.length} bands, and the planner reads only files of one.`,
      );
    if (
      unique(files.map(({ date }) => date)).length < files.length ||
      (files.length > 1 && files.some(({ date }) => !date))
    ) {
      throw unanswerable(
        `The files ${label} do not each have a date of their own in their names.`,
        "Narrow --data to one series, with dates such as 2016-07-27.",
      );
    }
    for (const { name, raster } of files) {
      if (await overlapsMostly(raster.grid, present(files[0]).raster.grid)) continue;
      throw unanswerable(
        `${files[0]?.name} and ${name} show different places.`,
        "Narrow --data to one place, or name one date.",
      );
    }
    const matched = new Set(
      patterns
        .flatMap((pattern) => this.workspace.match(pattern, hasRasterExtension))
        .map((path) => this.workspace.nameOf(path)),
    );
    const broken = this.inventory.unreadable.find(({ name }) => matched.has(name));
    if (broken) throw unanswerable(broken.reason);
  }

  private argumentFor(files: readonly InventoryFile[], patterns: string[]): string | string[] {
    const paths = files.map(({ raster }) => raster.path);
    const matched = patterns.flatMap((pattern) => this.workspace.match(pattern, hasRasterExtension));
    const exact =
      matched.toSorted().join() === paths.toSorted().join() && (patterns.length === 1 || files.length === 1);
    return exact
      ? present(patterns[0])
      : files.toSorted((a, b) => (a.date ?? "").localeCompare(b.date ?? "", "en")).map(({ raster }) => raster.path);
  }
}
