import { lazy, range } from "../core/collections.ts";
import { present } from "../core/errors.ts";
import { Graph } from "./graph.ts";
import { openSession } from "./runtime.ts";

const session = lazy(() => {
  const graph = new Graph();
  const rows = graph.input("rows", 2);
  graph.output("sum", graph.node("Gemm", [rows, rows], { transA: 1 }));
  return openSession(graph);
});

/** The sum of the rows' outer products. In JavaScript it would take longer than a network does. */
export async function scatter(rows: readonly Float32Array[]): Promise<Float32Array[]> {
  const { length } = present(rows[0]);
  const data = new Float32Array(rows.length * length);
  for (const [index, row] of rows.entries()) data.set(row, index * length);
  const { sum } = await (await session()).run({ rows: { data, dims: [rows.length, length] } });
  return range(length).map((row) => (present(sum).data as Float32Array).subarray(row * length, (row + 1) * length));
}
