import { join } from "node:path";
import { groupBy, unique } from "../core/collections.ts";
import { present } from "../core/errors.ts";
import { splitVariable, withVariable } from "../core/variables.ts";
import { damagedArchives } from "../core/walk.ts";
import type { Workspace } from "../core/workspace.ts";
import { hasRasterExtension } from "../raster/open.ts";
import type { Raster } from "../raster/types.ts";
import type { Measure } from "../sensors/meaning.ts";
import type { SceneMetadata } from "../sensors/metadata.ts";
import { knownVariable } from "../sensors/variables.ts";
import { commonMeasure } from "./cube.ts";
import type { Derivation } from "./derived/derivations.ts";
import { DERIVATIONS } from "./derived/derivations.ts";
import { holdsWords } from "./file-names.ts";
import type { SceneBand } from "./scenes/bands.ts";
import { groupScenes } from "./scenes/grouping.ts";
import { measureOf } from "./scenes/physical.ts";
import type { Scene } from "./scenes/scene.ts";
import { bandsHolding } from "./scenes/scene.ts";
import { SceneIndex } from "./scenes/scene-index.ts";

export interface Unreadable {
  /** Relative to its data folder. */
  readonly name: string;
  readonly error: unknown;
}

/** Something that can be asked for by name. */
export interface Variable {
  readonly name: string;
  /** Computed from others when it is asked for. */
  readonly derived: boolean;
  readonly measure: Measure;
  readonly scenes: readonly Scene[];
}

const SIDECAR = /\.(aux\.xml|ovr|msk|[a-z]{2}w|wld|shx|dbf|prj|cpg|hdr|stx|gpkg-(wal|shm))$/i;

export function isOtherFile(name: string): boolean {
  return !hasRasterExtension(name) && !SIDECAR.test(name);
}

/** What the data folders hold. Only headers have been read. */
export class Collection {
  private constructor(
    readonly scenes: readonly Scene[],
    /** By their names within the data folders. */
    readonly rasters: ReadonlyMap<Raster, string>,
    readonly unreadable: readonly Unreadable[],
    /** Files that are not rasters. */
    readonly others: readonly string[],
  ) {}

  /** `only` is a sample of the rasters, by their paths. */
  static async open(
    workspace: Workspace,
    index = new SceneIndex(workspace),
    only?: ReadonlySet<string>,
  ): Promise<Collection> {
    const names = new Map(
      workspace.data.flatMap((folder) => workspace.filesUnder(folder).map((name) => [join(folder, name), name])),
    );
    const paths = [...names.keys()].filter((path) => hasRasterExtension(path) && (only?.has(path) ?? true));
    const nameOf = (path: string): string => {
      const { file, variable } = splitVariable(path);
      return withVariable(names.get(file) ?? file, variable);
    };
    const opened = await index.openAll(paths);
    return new Collection(
      await index.scenesAmong(paths),
      new Map(opened.flatMap((each) => ("raster" in each ? [[each.raster, nameOf(each.path)]] : []))),
      [...opened, ...damagedArchives([...names.keys()])].flatMap((each) =>
        "error" in each ? { name: nameOf(each.path), error: each.error } : [],
      ),
      [...names].flatMap(([path, name]) => (isOtherFile(path) ? name : [])),
    );
  }

  /** Of rasters that lie in no data folder, each with its name. */
  static among(rasters: ReadonlyMap<Raster, string>, metadataFor: (path: string) => SceneMetadata[]): Collection {
    return new Collection(groupScenes([...rasters.keys()], metadataFor), rasters, [], []);
  }

  nameOf({ raster }: SceneBand): string {
    return this.rasters.get(raster) ?? raster.path;
  }

  /** Only the bands whose file or product has these words in its name. Their scenes keep their quality bands. */
  of(words: string): Collection {
    const textOf = (band: SceneBand): string =>
      `${this.nameOf(band)} ${band.found?.product.label ?? ""} ${band.variables.join(" ")}`;
    const narrowed = (fits: (band: SceneBand) => boolean): Scene[] =>
      this.scenes
        .filter(({ bands }) => bands.some(fits))
        .map((scene) => ({
          ...scene,
          bands: scene.bands.filter((band) => band.found?.band.mask || band.found?.band.grades || fits(band)),
        }));
    const whole = narrowed((band) => holdsWords(textOf(band), words));
    const scenes =
      whole.length > 0 ? whole : narrowed((band) => this.nameOf(band).toLowerCase().includes(words.toLowerCase()));
    return new Collection(scenes, this.rasters, this.unreadable, this.others);
  }

  holding(variable: string): Scene[] {
    return this.scenes.filter((scene) => bandsHolding(scene, variable).length > 0);
  }

  /** Whether a file holds it, or it can be computed from what files hold. */
  offers(variable: string, stored = true): boolean {
    return (
      (stored && this.holding(variable).length > 0) ||
      DERIVATIONS.some((each) => each.name === variable && this.allows(each))
    );
  }

  allows({ inputs }: Derivation): boolean {
    return inputs.every(({ anyOf, of }) => anyOf.some((name) => (of ? this.of(of) : this).offers(name)));
  }

  /** The scenes that hold a variable, or else the first input of the way to compute it. */
  private sourcesOf(variable: string): Scene[] {
    const own = this.holding(variable);
    const ways = DERIVATIONS.filter((each) => own.length === 0 && each.name === variable && this.allows(each));
    const firsts = ways.map(({ inputs }) => present(present(inputs[0]).anyOf.find((name) => this.offers(name))));
    return unique([...own, ...firsts.flatMap((name) => this.sourcesOf(name))]);
  }

  variables(): Variable[] {
    const held = groupBy(
      this.scenes.flatMap((scene) => scene.bands.map((band) => ({ scene, band }))),
      ({ band }) => present(band.variables[0]),
    );
    const stored = [...held].map(([name, some]) => ({
      name,
      derived: false,
      measure: commonMeasure(some.map(({ band }) => measureOf(band, { presumes: true }))),
      scenes: unique(some.map(({ scene }) => scene)),
    }));
    const derived = unique(
      DERIVATIONS.filter((each) => !held.has(each.name) && this.allows(each)).map(({ name }) => name),
    );
    return [
      ...stored,
      ...derived.map((name) => ({
        name,
        derived: true,
        measure: present(knownVariable(name)).measure,
        scenes: this.sourcesOf(name),
      })),
    ];
  }
}
