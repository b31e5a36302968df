import { entryOf, range, unique } from "../../core/collections.ts";
import { present } from "../../core/errors.ts";
import { gridKey, pixelCount } from "../../core/grid.ts";
import { LIMITS } from "../../core/limits.ts";
import type { Term } from "../../engine/formula/parse.ts";
import type { Expression, FormulaJob, InnerKernel } from "../../engine/job.ts";
import type { Field, KernelRun, Node } from "./field.ts";

// Fields become the engine's jobs. However deep a field is, it is one job, and nothing in between is stored.

/** A file, or the result of a kernel or a warp: what a formula's inputs are fetched from. */
type Leaf = string | object;

/** A layer holds all its inputs at once. About one scene's worth leaves room for windows of a good size. */
const MOST_LEAVES = 12;
const ARRAY_VALUES = 1_000_000;

const leaves = new WeakMap<Node, Leaf[]>();
const kernels = new WeakMap<KernelRun, InnerKernel>();

function leavesOf({ node }: Field): Leaf[] {
  if (node.kind === "stored") return [node.input.raster.path];
  if (node.kind !== "formula") return [node.kind === "kernel" ? node.run : node];
  return entryOf(leaves, node, () =>
    unique(Object.values(node.inputs).flatMap((input) => (typeof input === "number" ? [] : leavesOf(input)))),
  );
}

export function innerKernel(run: KernelRun): InnerKernel {
  const { inputs, perLayer, ...rest } = run;
  const fixed = (size: number): Expression[] =>
    range(inputs.length / size).map((at) => jobOf(inputs.slice(at * size, (at + 1) * size)));
  return entryOf(kernels, run, () => ({ ...rest, layers: perLayer ? fixed(perLayer) : layersOf(inputs) }));
}

function substituted(term: Term, scope: ReadonlyMap<string, Term>): Term {
  if (term.kind === "call") return { ...term, args: term.args.map((arg) => substituted(arg, scope)) };
  return (term.kind === "name" && scope.get(term.name)) || term;
}

/** A job whose results are some fields of one grid. What they share is read and computed once. */
export function jobOf(fields: readonly Field[]): FormulaJob {
  const inputs: Record<string, Expression["inputs"][string]> = {};
  const definitions: [string, Term][] = [];
  const terms = new Map<Node | string, Term>();
  let names = 0;
  const define = (term: Term): Term => {
    const name = `v${names++}`;
    definitions.push([name, term]);
    return { kind: "name", name };
  };
  const take = (input: Expression["inputs"][string]): Term => {
    const name = `v${names++}`;
    inputs[name] = input;
    return { kind: "name", name };
  };
  const termOf = ({ node }: Field): Term => {
    if (node.kind === "stored") {
      const { raster, reading, scale, offset } = node.input;
      return entryOf(terms, String([raster.path, reading.band, scale, offset, reading.fills]), () => take(node.input));
    }
    return entryOf(terms, node, () => {
      if (node.kind === "kernel") return take({ kind: "kernel", run: innerKernel(node.run), plane: node.plane });
      if (node.kind === "warped")
        return take({
          kind: "warped",
          layer: jobOf([node.field]),
          grid: node.field.grid,
          warp: node.warp,
          extent: node.extent,
        });
      const scope = new Map<string, Term>();
      for (const [name, input] of Object.entries(node.inputs))
        scope.set(name, typeof input === "number" ? { kind: "number", value: input } : termOf(input));
      for (const [name, term] of node.formula.definitions) scope.set(name, define(substituted(term, scope)));
      return define(substituted(present(node.formula.results[0]), scope));
    });
  };
  const results = fields.map(termOf);
  return { inputs, formula: { definitions, results }, on: present(fields[0]).grid };
}

interface Batch {
  readonly fields: Field[];
  readonly leaves: Set<Leaf>;
}

function fits({ leaves: held }: Batch, field: Field): boolean {
  const own = leavesOf(field);
  const added = own.filter((leaf) => !held.has(leaf)).length;
  return added === 0 || (added < own.length && held.size + added <= MOST_LEAVES);
}

function join(batch: Batch, field: Field): void {
  batch.fields.push(field);
  for (const leaf of leavesOf(field)) batch.leaves.add(leaf);
}

function readsArray({ node }: Field): boolean {
  if (node.kind === "stored") return node.input.raster.layout.slicing !== undefined;
  return (
    node.kind === "formula" &&
    Object.values(node.inputs).some((input) => typeof input !== "number" && readsArray(input))
  );
}

/** The steps of an array are stored apart. Holding many at once would make windows thinner than its chunks. */
function mostInLayer(field: Field): number {
  const fitting = readsArray(field) ? Math.ceil(ARRAY_VALUES / pixelCount(field.grid)) : Infinity;
  return Math.min(LIMITS.bandsInFormula, fitting);
}

/** Layers whose results are the fields, in order. Neighbours that share a file share a layer, so a block is decoded once. */
export function layersOf(fields: readonly Field[], last?: Field): Expression[] {
  const layers: Batch[] = [];
  for (const field of fields) {
    const open = layers.at(-1);
    if (!open || open.fields.length >= mostInLayer(field) || !fits(open, field))
      layers.push({ fields: [], leaves: new Set() });
    join(present(layers.at(-1)), field);
  }
  return layers.map((layer) => jobOf(last ? [...layer.fields, last] : layer.fields));
}

/** Splits fields into the sets that are best computed in one pass: those of one grid that share a file or a kernel. */
export function inPasses(fields: readonly Field[]): Field[][] {
  const passes: Batch[] = [];
  const byLeaf = new Map<Leaf, Batch>();
  for (const field of unique(fields)) {
    const takes = (leaf: Leaf): boolean => {
      const pass = byLeaf.get(leaf);
      if (!pass || gridKey(present(pass.fields[0]).grid) !== gridKey(field.grid)) return false;
      return typeof leaf !== "string" || fits(pass, field);
    };
    const shared = leavesOf(field).find(takes);
    if (shared === undefined) passes.push({ fields: [], leaves: new Set() });
    const pass = present(shared === undefined ? passes.at(-1) : byLeaf.get(shared));
    join(pass, field);
    for (const leaf of leavesOf(field)) byLeaf.set(leaf, pass);
  }
  return passes.map((pass) => pass.fields);
}
