import { basename } from "node:path";
import { asList, isRecord, type Json, type JsonObject, toJson } from "../core/json.ts";
import type { Success } from "../toolbox/declare/outcome.ts";

export function isFiles({ value, outputs }: Success): boolean {
  return outputs.length > 0 && asList(value).every((item) => outputs.includes(item as string));
}

/** Every row of a result, each with its date, zone or file. */
export function rowsOf(outcome: Success): JsonObject[] {
  const { value, label, labels = label && !Array.isArray(value) ? [label] : [], unit, intervals = [] } = outcome;
  const items = asList<Json>(value ?? [null]);
  const ofItem = <T>(list: readonly T[], at: number): T | undefined =>
    list.length === items.length ? list[at] : undefined;
  const pValues = asList(outcome.p_value ?? []);
  return items.flatMap((item, at) => {
    const { file, date, period = date, zone, share } = ofItem(labels, at) ?? {};
    const about = { date: period, zone, file: file && zone === undefined && !period ? basename(file) : undefined };
    const { low, high } = ofItem(intervals, at) ?? {};
    const beside = {
      unit: unit === "1" ? undefined : unit,
      ci95_low: low,
      ci95_high: high,
      p_value: ofItem(pValues, at),
    };
    // The label of an extreme only repeats its date or its zone.
    const isFound =
      isRecord(item) && Object.keys(item).join() === "label,value" && (item.label === period || item.label === zone);
    const rows =
      Array.isArray(item) && item.every(isRecord)
        ? item
        : [isRecord(item) && !isFound ? item : { value: isFound ? item.value : item }];
    // A row's own fields win over what is said of them all.
    return (rows as JsonObject[]).map(
      (row) => toJson(Object.assign({ ...about, ...row, ...beside, valid_share: share }, row)) as JsonObject,
    );
  });
}
