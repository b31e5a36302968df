import type { Window } from "../../core/grid.ts";
import type { Task } from "../task.ts";
import type { Reply } from "../worker.ts";
import type { FileFacts } from "./shared-files.ts";

export type Work = Omit<Task, "window">;

/** What the tasks of one pass over a grid have in common. */
export interface Parcel {
  readonly work: Work;
  readonly files: FileFacts;
}

/** A BullMQ job's data. */
export interface Ticket {
  readonly client: string;
  readonly window: Window;
  readonly parcel: string;
  /** The packed parcel in base64, unless it is so large that it is stored once under `parcelsKey`. */
  readonly inline?: string;
}

export type Answer = Reply & { readonly id: string };

export const KEY_PREFIX = "earth-agent";
export const parcelsKey = (client: string): string => `${KEY_PREFIX}:parcels:${client}`;
/** Answers go to a list of the client's own, because BullMQ's return values are JSON that every client would hear. */
export const answersKey = (client: string): string => `${KEY_PREFIX}:answers:${client}`;

export const BEAT_MS = 1000;
/** A worker that is silent for this long is taken for dead. */
export const SILENCE_MS = 5000;
/** The server forgets what a dead client left after this long. */
export const LEFTOVER_SECONDS = 120;
