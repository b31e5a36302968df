import type { Json } from "../core/json.ts";

/** One thing that a question could mean. Asking its `query` as the question picks it. */
export interface Reading {
  readonly sentence: string;
  readonly query: string;
}

/** What comes beside the ending of a question that was read into a query. */
export interface HowRead {
  readonly query?: string;
  /** The query's number, list, rows or paths. A share runs from 0 to 1. */
  readonly value?: Json;
  readonly unit?: string;
  /** The time or the zone that was found, or for a list that of each number. */
  readonly label?: Json;
  /** `model` is the embedded one, whose reading passed the checks but may still be wrong. */
  readonly readBy?: "parser" | "model";
  /** Of a refusal: the nearest things that can be answered. */
  readonly readings?: readonly Reading[];
}
