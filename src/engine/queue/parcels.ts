import { randomUUID } from "node:crypto";
import { cacheFolder } from "../../core/cache.ts";
import { isInside } from "../../core/files.ts";
import type { Task } from "../task.ts";
import type { Parcel, Work } from "./protocol.ts";
import { describeFiles, filesIn } from "./shared-files.ts";
import { pack } from "./wire.ts";

export interface PackedParcel {
  readonly id: string;
  readonly bytes: Buffer;
}

const packed = new WeakMap<object, { readonly work: Work; readonly parcel: Promise<PackedParcel | undefined> }>();

function isSame(a: Work, b: Work): boolean {
  return Object.keys({ ...a, ...b }).every((key) => a[key as keyof Work] === b[key as keyof Work]);
}

async function packParcel(work: Work): Promise<PackedParcel | undefined> {
  const refs = filesIn(work);
  if (refs.some(({ path }) => isInside(cacheFolder(), path))) return undefined;
  return { id: randomUUID(), bytes: pack({ work, files: await describeFiles(refs) } satisfies Parcel) };
}

/**
 * All of a task but its window, packed once for the tasks that share it.
 * Undefined where it reads downloads or conversions in this machine's cache, which no worker can see.
 */
export function parcelOf({ window: _, ...work }: Task): Promise<PackedParcel | undefined> {
  const known = packed.get(work.goal);
  if (known && isSame(known.work, work)) return known.parcel;
  const parcel = packParcel(work);
  packed.set(work.goal, { work, parcel });
  return parcel;
}
