import { present } from "../core/errors.ts";
import type { Field } from "../data/fields/field.ts";
import type { Measured, SpaceRequest } from "../data/reduce/requests.ts";
import type { Zones } from "../data/zones.ts";
import type { Cell } from "./values.ts";
import { Lazy } from "./values.ts";

/** What to ask of one time's pixels, and how the answers become a number for each zone. */
export interface Asking {
  readonly requests: readonly SpaceRequest[];
  finish(measured: readonly Measured[]): number;
}

/** One reduction of space in a query. */
export interface SpaceStep {
  /** For `--explain`. */
  readonly description: string;
  readonly zones?: Zones;
  /** A percentile of a large image takes further readings. */
  readonly ranks?: boolean;
  /** Sees the times that were measured, once they all are. */
  check?(measured: readonly { readonly field: Field; readonly cells: readonly Cell[] }[]): Promise<void>;
}

/** The numbers of one time of such a step. They wait for a pass, in which all that read the same files are computed together. */
export class Measurement extends Lazy<Cell[]> {
  cells: Cell[] | undefined;

  constructor(
    readonly step: SpaceStep,
    readonly asking: Lazy<Asking>,
  ) {
    super([asking], () => present(this.cells));
  }
}
