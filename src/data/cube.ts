import { basename, dirname } from "node:path";
import { agreed, groupBy, lazy, mapInOrder, unique } from "../core/collections.ts";
import { badArgument, EarthAgentError, present } from "../core/errors.ts";
import { gridKey } from "../core/grid.ts";
import { quote } from "../core/json.ts";
import { byCodePoint, listSome } from "../core/text.ts";
import type { Raster } from "../raster/types.ts";
import { clockInName, dateInName } from "../sensors/dates.ts";
import type { Measure } from "../sensors/meaning.ts";
import { withoutProcessing } from "../sensors/metadata.ts";
import type { Stamp } from "../sensors/stamps.ts";
import { timeStamp, withClock } from "../sensors/stamps.ts";
import { conversion, symbolOf } from "../sensors/units.ts";
import { areConnected, overlapOf } from "./fields/extents.ts";
import type { Field } from "./fields/field.ts";
import { converted } from "./fields/field.ts";
import { joinPieces } from "./fields/regrid.ts";
import type { Reader } from "./reader.ts";
import type { Scene } from "./scenes/scene.ts";

/** One time of a variable. Its field is made when it is first asked for, so a date that is not selected costs nothing. */
export interface Step {
  readonly time?: Stamp;
  /** With the time of day, even where no other step shares its day. */
  readonly acquired?: Stamp;
  /** The files that it reads, the chief one first. */
  readonly rasters: readonly Raster[];
  open(): Promise<Field>;
}

export interface DatedStep extends Step {
  readonly time: Stamp;
}

/** A variable over time, in order. One that has no date has a single step. */
export interface Cube {
  readonly name: string;
  readonly measure: Measure;
  readonly steps: readonly Step[];
  /** Where the wanted times come from, as in "read from …". It warns of those that a missing file cost. */
  account(isWanted: (time: Stamp) => boolean): string;
}

/** What one scene gives to a cube. */
export interface Piece extends Pick<Step, "rasters" | "open"> {
  readonly scene: Pick<Scene, "date" | "clock">;
  /** Scenes of a satellite's product are one acquisition if they are of one time. Other files must prove it. */
  readonly kind: "product" | "export" | "plain";
}

/** Stands for a file that cannot be read, at the date that its name tells. */
export function failingPiece(name: string, error: unknown): Piece {
  const scene = { date: dateInName(name) ?? dateInName(dirname(name)), clock: clockInName(name) };
  return { scene, kind: "product", rasters: [], open: () => Promise.reject(error) };
}

/** The slices and granules of one pass are minutes apart. */
const ONE_PASS_MS = 15 * 60_000;
/** Files that overlap by more than this are rivals, not tiles. */
const SAME_PLACE = 0.9;

const acquiredOf = ({ scene: { date, clock } }: Piece): Stamp | undefined =>
  date ? timeStamp(withClock(date, clock)) : undefined;
const chiefOf = ({ rasters }: Piece): Raster => present(rasters[0]);

function acquisitions(pieces: readonly Piece[]): Piece[][] {
  const sorted = pieces
    .map((piece) => ({ piece, time: acquiredOf(piece) }))
    .sort((a, b) => (a.time?.start ?? 0) - (b.time?.start ?? 0));
  const groups: (typeof sorted)[] = [];
  for (const next of sorted) {
    const group = groups.at(-1) ?? [];
    const last = group.at(-1)?.time;
    const followsOn =
      last?.precision === "time" && next.time?.precision === "time" && next.time.start - last.start <= ONE_PASS_MS;
    const isElsewhere = (): boolean =>
      group.every(
        ({ piece }) =>
          piece.rasters[0] &&
          next.piece.rasters[0] &&
          gridKey(chiefOf(piece).grid) !== gridKey(chiefOf(next.piece).grid),
      );
    if (group.length > 0 && (last?.label === next.time?.label || (followsOn && isElsewhere()))) group.push(next);
    else groups.push([next]);
  }
  return groups.map((group) => group.map(({ piece }) => piece));
}

/** Whether some files of one time make up one image. */
async function areTiles(pieces: readonly Piece[]): Promise<boolean> {
  if (pieces.length === 1 || pieces.every(({ kind, rasters }) => kind === "product" || rasters.length === 0))
    return true;
  const rasters = pieces.flatMap((piece) => piece.rasters.slice(0, 1));
  if (pieces.some(({ kind }) => kind === "plain")) {
    for (const [at, a] of rasters.entries())
      for (const b of rasters.slice(at + 1))
        if ((await overlapOf(a, b)) > SAME_PLACE && (await overlapOf(b, a)) > SAME_PLACE) return false;
  }
  return areConnected(rasters);
}

function notOneImage(pieces: readonly Piece[], time: Stamp | undefined, { workspace }: Reader): EarthAgentError {
  const names = unique(pieces.flatMap(({ rasters }) => rasters.slice(0, 1)).map(({ path }) => workspace.nameOf(path)));
  const choice = `Choose with a pattern, as in files(${quote(names[0]?.replace(time?.date.slice(0, 10) ?? "\0", "*"), 300)})`;
  return time
    ? badArgument(
        `${listSome(names)} are all of ${time.label}, and are not tiles of one image.`,
        `${choice}, or with .of("word").`,
      )
    : badArgument(`${listSome(names)} have no dates, and are not tiles of one image.`, `${choice}, or give dates=.`);
}

/** Where one scene was processed twice, the later comes first, and so wins wherever it has a value. */
function laterProcessingFirst(pieces: readonly Piece[]): Piece[] {
  const nameOf = ({ rasters: [chief] }: Piece): string =>
    chief ? `${basename(dirname(chief.path))}/${basename(chief.path)}` : "";
  return [...groupBy(pieces, (piece) => withoutProcessing(nameOf(piece))).values()].flatMap((same) =>
    same.toSorted((a, b) => byCodePoint(nameOf(b), nameOf(a))),
  );
}

function stepOf(given: readonly Piece[], showsClock: boolean, reader: Reader): Step {
  const pieces = laterProcessingFirst(given);
  const acquired = acquiredOf(present(pieces[0]));
  const time = acquired && (showsClock ? acquired : timeStamp(acquired.date.slice(0, 10)));
  const open = lazy(async () => {
    if (!(await areTiles(pieces))) throw notOneImage(pieces, time, reader);
    if (pieces.length > 1)
      reader.findings.note("Files of one time were joined as its tiles, and their overlap counts once.");
    return joinPieces(await mapInOrder(pieces, 1, (piece) => piece.open()), reader);
  });
  return { time, acquired, rasters: pieces.flatMap(({ rasters }) => rasters), open };
}

/** Stamps have the time of day where some day has several acquisitions. */
function stepsFrom(groups: readonly Piece[][], reader: Reader): Step[] {
  const days = groups.filter(([first]) => first?.scene.clock).map(([first]) => first?.scene.date);
  const all = groups.map(([first]) => first?.scene.date);
  const repeats = days.length > 0 && unique(all).length < all.length;
  return groups.map((group) => stepOf(group, repeats, reader));
}

/** One step for each acquisition, with its tiles joined. */
export function stepsOf(pieces: readonly Piece[], reader: Reader): Step[] {
  const undated = pieces.filter(({ scene }) => !scene.date);
  if (undated.length > 0 && undated.length < pieces.length) {
    const names = listSome(
      unique(undated.flatMap(({ rasters }) => rasters.slice(0, 1)).map(({ path }) => basename(path))),
    );
    throw badArgument(`No dates were found for ${names}.`, "Give dates, or a pattern that leaves them out.");
  }
  return stepsFrom(acquisitions(pieces), reader);
}

/** The same, but images of one time that are not tiles stay apart, as steps of their own. */
export async function stepsKeepingRepeats(pieces: readonly Piece[], reader: Reader): Promise<Step[]> {
  const groups = await mapInOrder(acquisitions(pieces), 1, async (group) =>
    (await areTiles(group)) ? [group] : group.map((piece) => [piece]),
  );
  return stepsFrom(groups.flat(), reader);
}

/** The steps with their fields in one unit: that of the first, where they convert. */
export function inOneUnit(name: string, steps: readonly Step[], measure: Measure): Step[] {
  const convert = async (step: Step): Promise<Field> => {
    const field = await step.open();
    const { unit, quantity } = field.meaning;
    if (!unit || !measure.unit) return field;
    const change = conversion(unit, measure.unit, Boolean(quantity?.endsWith("difference")));
    if (change) return converted(field, change);
    throw new EarthAgentError(
      "wrong_quantity",
      `${field.files[0]} is in ${unit}, but the rest of ${name} is in ${measure.unit}.`,
      "Narrow it to one variable.",
    );
  };
  return steps.map((step) => ({ ...step, open: lazy(() => convert(step)) }));
}

/** What all of some bands are, for a cube. Units that convert count as the first of them. */
export function commonMeasure(measures: readonly Measure[]): Measure {
  const first = present(measures[0]);
  const unit = measures.every((each) => each.unit) ? first.unit : undefined;
  return {
    quantity: agreed(measures.map(({ quantity }) => quantity)),
    unit: unit && symbolOf(unit),
    classes: first.classes,
    classColours: first.classColours,
  };
}
