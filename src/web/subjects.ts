import { basename } from "node:path";
import { mapInOrder } from "../core/collections.ts";
import { badArgument, EarthAgentError, present } from "../core/errors.ts";
import type { Workspace } from "../core/workspace.ts";
import type { Owned } from "../data/fields/extents.ts";
import { bandField, type Field, formulaField } from "../data/fields/field.ts";
import { onGrid } from "../data/fields/regrid.ts";
import { locateBand } from "../data/file-cube.ts";
import { openReader, type Reader } from "../data/reader.ts";
import { flagsField, masked, qualityBands } from "../data/scenes/masking.ts";
import type { Engine } from "../engine/engine.ts";
import { rastersBehind } from "../query/passes.ts";
import { fieldsOfSlice, planQuery, runPlan } from "../query/query.ts";
import type { Rasters } from "../query/values.ts";
import type { Raster } from "../raster/types.ts";
import { type Keyed, Pyramids } from "../render/pyramid.ts";
import type { Band, Source } from "./api.ts";
import { Desk } from "./desk.ts";
import { digest } from "./frames.ts";
import { bandDates } from "./layers.ts";
import type { Library } from "./library.ts";

const PLANS_KEPT = 50;

/** Some bands of one image, ready to be drawn. */
export interface Subject extends Keyed, Owned {
  readonly name: string;
  /** One for each field. */
  readonly dates: readonly (string | undefined)[];
  /** The file of the first field, where that is stored. */
  readonly raster?: Raster;
}

export interface Planned {
  readonly value: Rasters;
  readonly reader: Reader;
  /** Changes whenever one of its files does. */
  readonly stamp: string;
}

type QueryOf = Omit<NonNullable<Source["query"]>, "slice">;

/** Turns what the page names into fields. */
export class Subjects {
  readonly pyramids: Pyramids;
  private readonly plans = new Map<string, Promise<Planned>>();

  constructor(
    readonly library: Library,
    private readonly engine: Engine,
    private readonly workspaceOfRun: (run: string) => Workspace,
  ) {
    this.pyramids = new Pyramids(engine);
  }

  reader(workspace = this.library.workspace): Reader {
    return openReader(workspace, this.engine);
  }

  async open(source: Source, bands: readonly number[] = [0]): Promise<Subject> {
    const { path, parts, query } = source;
    if (query) return this.ofQuery(path, query);
    const { name, raster, date } = await this.library.open(parts?.[0]?.path ?? path);
    const chosen = await mapInOrder(bands, 1, (band) => this.stored(parts ? parts[band] : { path, band }));
    const fields = await mapInOrder(chosen, 1, ({ field }) => onGrid(field, raster, this.reader()));
    const own = parts ? undefined : bandDates(raster);
    const key = JSON.stringify([raster.path, ...chosen.map((each) => each.key)]);
    const dates = bands.map((band) => own?.[band] ?? date);
    return { key, fields, name, raster, path, grid: raster.grid, dates, isPicture: bands.length === 3 && !own };
  }

  /** A field that is invalid under a scene's cloud, on the scene's grid. Undefined where nothing marks cloud. */
  async clearSky({ parts: [first] = [] }: Source): Promise<Keyed | undefined> {
    if (!first) return undefined;
    const [{ raster }, reader] = [await this.library.open(first.path), this.reader()];
    const { scene } = await locateBand({ raster, index: first.band }, reader);
    const [quality] = qualityBands(scene);
    if (!quality) return undefined;
    const clear = await masked(formulaField("0 * x", { x: flagsField(quality) }), scene, reader);
    return {
      key: `clear ${raster.path} ${quality.raster.layout.stamp}`,
      fields: [await onGrid(clear, raster, reader)],
      isPicture: true,
      isSample: true,
    };
  }

  /** A query is planned once for all its tiles. */
  plan(folder: string, { expression, run }: QueryOf, isAnew = false): Promise<Planned> {
    const key = JSON.stringify([folder, expression, run]);
    const make = async (): Promise<Planned> => {
      const reader = this.reader(run ? this.workspaceOfRun(run) : new Desk(this.library, folder).workspace());
      const plan = await planQuery(expression, reader);
      if (plan.value.axis !== "space") throw badArgument(`${expression} gives numbers, not a map.`, "Run it instead.");
      await runPlan(plan, reader);
      const stamps = rastersBehind(plan.contents, true).map(({ layout }) => layout.stamp);
      return { value: plan.value, reader, stamp: digest([key, stamps]) };
    };
    const planned = (!isAnew && this.plans.get(key)) || make();
    planned.catch(() => this.plans.delete(key));
    if (this.plans.size >= PLANS_KEPT) this.plans.clear();
    this.plans.set(key, planned);
    return planned;
  }

  private async ofQuery(folder: string, query: NonNullable<Source["query"]>): Promise<Subject> {
    const { value, reader, stamp } = await this.plan(folder, query);
    const slice = value.slices[query.slice];
    const [field] = slice ? await fieldsOfSlice(value, slice, reader) : [];
    if (!field) throw new EarthAgentError("no_data", "The layer's data has changed.", "Remove it, and show it again.");
    const path = present(field.files[0]);
    return {
      key: `${stamp} ${query.slice}`,
      fields: [field],
      name: basename(path),
      path,
      grid: field.grid,
      dates: [slice?.time?.date],
    };
  }

  private async stored(band: Band | undefined): Promise<{ key: unknown; field: Field }> {
    const { raster } = await this.library.open(band?.path ?? "");
    if (!band || !raster.bands[band.band])
      throw new EarthAgentError("missing_band", "The layer has no such band.", "Reload the page.");
    const field = bandField(raster, band.band);
    return {
      field,
      key: [raster.path, raster.layout.stamp, band.band, raster.bands[band.band]?.nodata, field.meaning],
    };
  }
}
