import { range } from "../../core/collections.ts";
import type { Mode } from "../questions.ts";
import type { Scene } from "./scene.ts";

export const OPTIONS = 4;

export interface Draft extends Readonly<Record<Mode, string>> {
  /** Undefined where this scene gives no fair options, and another must be drawn. */
  readonly options: readonly string[] | undefined;
}

export interface Task {
  readonly kind: string;
  /** One question for each size, which is a number of dates unless the task says otherwise. */
  readonly sizes: readonly number[];
  /** `key` is the position that the right option must take. */
  draw(scene: Scene, size: number, key: number): Draft;
}

interface Spacing {
  /** The distance between options: many times what rounding or a retrieval's approximation can move the result. */
  readonly step: number;
  readonly digits: number;
  readonly unit?: string;
  readonly least?: number;
  readonly most?: number;
}

/** Evenly spaced and ascending, so that neither the middle nor an odd one out gives the key away. */
export function numberOptions(truth: number, key: number, spacing: Spacing): Draft["options"] {
  const { step, digits, unit = "", least = Number.NEGATIVE_INFINITY, most = Number.POSITIVE_INFINITY } = spacing;
  const values = range(OPTIONS).map((index) => truth + (index - key) * step);
  if (!values.every((value) => value >= least && value <= most)) return undefined;
  return values.map((value) => `${Number(value.toFixed(digits)).toFixed(digits)}${unit}`);
}

/** Adds the calls that find the date of the highest mean, and offers it among three other dates. */
export function highestDate(
  scene: Scene,
  series: { dates: string[]; files: string[]; means: number[] },
  key: number,
): Draft["options"] {
  const { dates, files } = series;
  const means = scene.call("calc_batch_image_mean", { file_list: files }, series.means);
  const [highest = 0, second = 0] = means.toSorted((a, b) => b - a);
  const index = means.indexOf(highest);
  scene.call("max_value_and_index", { x: means }, [highest, index]);
  scene.call("get_list_object_via_indexes", { input_list: files, indexes: [index] }, files.slice(index, index + 1));
  const draw = (from: string[], count: number): string[] =>
    range(count).flatMap(() => from.splice(scene.random.integer(0, from.length - 1), 1));
  const options = [
    ...draw(dates.slice(0, index), key),
    ...dates.slice(index, index + 1),
    ...draw(dates.slice(index + 1), OPTIONS - 1 - key),
  ];
  return options.length === OPTIONS && second < 0.97 * highest ? options.sort() : undefined;
}
