import type { Window } from "../core/grid.ts";
import { writeTiles } from "../raster/write-tiles.ts";
import { countable, countStored } from "./count-stored.ts";
import type { ReducerFactory } from "./evaluate.ts";
import { storingWithSummaries, summarizing, tallying } from "./reducers.ts";
import type { Goal, Goals, Task, TaskResult } from "./task.ts";
import { reduceFeeds, WindowReader } from "./window-reader.ts";

type PixelGoal = Goal<"summary" | "tally" | "write">;

function reducerFor(goal: PixelGoal, window: Window): ReducerFactory<Goals[PixelGoal["kind"]]["result"]> {
  if (goal.kind === "summary") return summarizing(goal.moments);
  if (goal.kind === "tally") return tallying(goal);
  return (...setting) => {
    const { take, finish } = storingWithSummaries(goal.storage)(...setting);
    return {
      take,
      finish() {
        const [planes, summaries] = finish();
        return { summaries, tiles: writeTiles(goal.sink, window, planes) };
      },
    };
  };
}

async function resultOf({ grid, window, goal, work }: Task, reader: WindowReader): Promise<unknown> {
  if ("layers" in work) {
    const result = await reader.runKernel(work, grid, window);
    return goal.kind === "gather" ? result : reduceFeeds(result as Float64Array[], window, reducerFor(goal, window));
  }
  if (goal.kind === "summary") return reader.summarize(work, grid, window, goal.moments);
  return reader.reduce(work, grid, window, reducerFor(goal as PixelGoal, window));
}

/** A thread runs one task at a time: they share its WebAssembly memory. */
export async function runTask(task: Task): Promise<TaskResult> {
  const { window, goal, work } = task;
  const band = goal.kind === "tally" && "program" in work ? countable(work, goal) : undefined;
  if (band) return countStored(band, window);
  const reader = new WindowReader();
  return { result: await resultOf(task, reader), observed: reader.observed };
}
