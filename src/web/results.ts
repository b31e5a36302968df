// Results that outlive their runs. A run that uses one takes over the steps behind it, so it still stands alone.

import { copyFileSync, existsSync, linkSync, mkdirSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { isInside, portable } from "../core/files.ts";
import { isRecord, type Json, type JsonObject, mapStrings, toJson } from "../core/json.ts";
import { hasRasterExtension } from "../raster/open.ts";
import { expressionOf } from "../report/numbers.ts";
import { type GoodStep, goodStepOf } from "../report/story.ts";
import { zoneTableOf } from "../report/zone-table.ts";
import type { ToolFinished } from "../run/events.ts";
import { RECORD_NAME, type RunRecord, readRecord } from "../run/record.ts";
import type { Run } from "../run/run.ts";
import { referencedIds } from "../toolbox/call/references.ts";
import type { Tool } from "../toolbox/declare/tool.ts";
import type { FileKind, Result } from "./api.ts";
import { Desk } from "./desk.ts";
import type { Library } from "./library.ts";
import { isCut } from "./limit.ts";
import { readRunNote, writeRunNote } from "./notes.ts";
import { detectionsOf, isVectorFile } from "./overlays.ts";
import { isFiles } from "./tables.ts";

export function finishedSteps({ events }: Pick<RunRecord, "events">): GoodStep[] {
  return events.flatMap((event) => (event.type === "tool_finished" && goodStepOf(event)) || []);
}

/** The steps that a run made for its own question. */
export function ownSteps(folder: string, record: RunRecord): GoodStep[] {
  const earlier = readRunNote(folder)?.earlier ?? [];
  return finishedSteps(record).filter(({ id }) => !earlier.includes(id) && !isCut(id));
}

export function kindOfFile(path: string): FileKind {
  if (/\.(png|svg|jpe?g|webp)$/i.test(path)) return "picture";
  return hasRasterExtension(path) ? "raster" : isVectorFile(path) ? "vector" : "other";
}

function kindOfValue(outcome: GoodStep["finished"]["outcome"]): Result["kind"] {
  const { value } = outcome;
  if (isFiles(outcome)) return "files";
  return !Array.isArray(value) ? "value" : value.flat().every(isRecord) ? "table" : "series";
}

/** It looked at an image, and drew what it saw on a picture. */
export function isSeen({ finished: { outcome } }: GoodStep): boolean {
  return isRecord(outcome.value) && "overlay_path" in outcome.value;
}

/** Adds a run's new results to those of its data folder. A replay makes none. */
export function keepResults(library: Library, folder: string): void {
  const record = readRecord(folder);
  const { replayOf, data, model, question, time } = record.started;
  if (replayOf) return;
  const [desk, run] = [new Desk(library, data[0] ?? ""), basename(folder)];
  const results = [...desk.results];
  const { selection = "", tool } = readRunNote(folder) ?? {};
  for (const step of ownSteps(folder, record)) {
    if (results.some((result) => result.run === run && result.time === time && result.step === step.id)) continue;
    const { outcome } = step.finished;
    const files = outcome.outputs.map((path) => ({
      path,
      name: portable(relative(folder, path)),
      kind: kindOfFile(path),
    }));
    const next = Number(results.at(-1)?.id.slice(1) ?? 0) + 1;
    const hasShapes = zoneTableOf(step) ?? detectionsOf(step.finished);
    results.push({
      id: `r${Math.max(next, Number(/^r(\d+)$/.exec(step.id)?.[1] ?? 0))}`,
      run,
      time,
      step: step.id,
      title:
        model === "none" && (!tool || tool === "query")
          ? question
          : expressionOf(step).replaceAll(selection, "") || step.tool,
      kind: kindOfValue(outcome),
      files,
      isMapped:
        Boolean(outcome.map ?? hasShapes) || isSeen(step) || files.some(({ kind }) => /raster|vector/.test(kind)),
    });
  }
  desk.results = results;
}

/** The wanted ones whose runs are still there. */
export function resultsOf({ library, results }: Desk, isWanted: (result: Result, age: number) => boolean): Result[] {
  return results.filter(
    (result, at) => isWanted(result, results.length - at) && existsSync(join(library.out, result.run, RECORD_NAME)),
  );
}

/** Outputs are replaced by renaming and never changed in place, so a link is as good as a copy. */
export function lend(from: string, to: string): void {
  mkdirSync(dirname(to), { recursive: true });
  try {
    linkSync(from, to);
  } catch {
    copyFileSync(from, to);
  }
}

/** The arguments with another name for a file that they read, whether as a whole text or as one in a query. */
export function renameInput({ params }: Tool, args: JsonObject, from: string, to: string): JsonObject {
  const rename = (text: string): string =>
    text === from ? to : ['"', "'"].reduce((all, mark) => all.split(mark + from + mark).join(mark + to + mark), text);
  const entries = Object.entries(args).map(([name, value = null]) => {
    const { role, verbatim } = params[name] ?? {};
    return [name, verbatim || (role && role.kind !== "output") ? mapStrings(value, rename) : value];
  });
  return Object.fromEntries(entries);
}

/** A step, after all those of its run that it rests on. */
function stepsBehind(id: string, steps: readonly GoodStep[], home: string): GoodStep[] {
  const needed: GoodStep[] = [];
  for (const step of steps.toReversed()) {
    const written = step.finished.outcome.outputs.map((path) =>
      JSON.stringify(portable(relative(home, path))).slice(1, -1),
    );
    const uses = ({ args, finished }: GoodStep): boolean =>
      referencedIds(args).some((other) => step.id === other || step.id === `${other}_quality`) ||
      written.some((name) => JSON.stringify([args, finished.resolved]).includes(name));
    if (step.id === id || needed.some(uses)) needed.unshift(step);
  }
  return needed;
}

/** The arguments with which a step would write its files, of these `names`, into `folder`. */
function writingInto(folder: string, { params }: Tool, args: JsonObject, names: readonly string[]): JsonObject {
  const outputs = Object.keys(params).filter((name) => params[name]?.role?.kind === "output");
  const only = outputs.length === 1 && names.length === 1 ? names[0] : undefined;
  const into = (given: Json = ""): Json => mapStrings(given, (name) => `${folder}/${name}`);
  return { ...args, ...Object.fromEntries(outputs.map((name) => [name, into(only ?? args[name])])) };
}

/**
 * Puts a result into a run, with the steps behind it, as if the run had made them. The files of each go into a folder
 * named by its id, since many results have files of one name.
 */
export function takeOver(result: Result, desk: Desk, run: Run): void {
  const folder = desk.library.existing(join(desk.library.out, result.run));
  const record = readRecord(folder);
  if (record.started.time !== result.time) return;
  const ids = new Map(
    desk.results
      .filter((each) => each.run === result.run && each.time === result.time)
      .map(({ step, id }) => [step, id]),
  );
  const { results, workspace, registry } = run.toolbox;
  const home = record.started.folder;
  const renamed = new Map<string, string>();
  const moved = (text: string): string => {
    if (!text.startsWith(home) || !isInside(home, text))
      return text.replace(/\$(\w+)/g, (whole, id: string) => (ids.has(id) ? `$${ids.get(id)}` : whole));
    const name = portable(relative(home, text));
    return join(run.folder, renamed.get(name) ?? name);
  };
  for (const { id: own, finished, tool: called } of stepsBehind(result.step, finishedSteps(record), home)) {
    const [id, tool] = [ids.get(own) ?? own, registry.meant(called)];
    const names = finished.outcome.outputs.map((path) => portable(relative(home, path)));
    let { args } = finished;
    if (tool && isRecord(args)) {
      args = [...renamed].reduce((all, [from, to]) => renameInput(tool, all, from, to), args as JsonObject);
      if (ids.has(own) && names.length > 0) args = writingInto(id, tool, args, names);
    }
    // Cuts, and what that run took over, have their folders already.
    for (const name of ids.has(own) ? names : []) renamed.set(name, `${id}/${name}`);
    if (results.get(id)) continue;
    for (const name of names) {
      const target = workspace.outputPath(renamed.get(name) ?? name);
      lend(desk.library.existing(join(folder, name)), target);
      workspace.noteWritten(target);
    }
    const event = mapStrings(toJson({ ...finished, args }), moved) as unknown as ToolFinished;
    const outcome = { ...event.outcome, id };
    const note = readRunNote(run.folder);
    writeRunNote(run.folder, { ...note, earlier: [...(note?.earlier ?? []), id] });
    results.keep(outcome);
    run.emit({ ...event, outcome });
  }
}
