import { useEffect, useMemo, useState } from "preact/hooks";
import type { FolderContents, Frame, Outline, Result, RunView, Setup } from "../api.ts";
import type { Address, Go } from "./address.ts";
import { type Loaded, post, query, request, useLoaded } from "./http.ts";
import type { Place } from "./projections.ts";
import { type Save, type Saved, useSaved } from "./saved.ts";
import type { Uploads } from "./uploads.ts";
import { useRun } from "./use-run.ts";

/** What stays the same while a folder is worked on, or lasts beyond it. */
export interface Surroundings extends Address {
  readonly setup: Setup;
  readonly contents: Loaded<FolderContents>;
  readonly uploads: Uploads;
  readonly go: Go;
  /** Reads the folders anew. */
  reload(): void;
}

/** The map is being drawn on. */
export interface Pen {
  /** Whose it is. */
  readonly id: string;
  readonly draws: "box" | "polygon" | "point";
  /** The corners, in the map's frame. */
  take(places: readonly Place[], frame: Frame): void;
}

/** A shape that a form holds. Without a frame, it is in longitude and latitude. */
export interface Sketch {
  readonly places: readonly Place[];
  readonly frame?: Frame;
  readonly label?: string;
}

/** The work on one folder, and everything that can be done to it. */
export interface Session extends Surroundings {
  readonly saved: Saved;
  readonly save: Save;
  readonly outline: Loaded<Outline>;
  readonly model: string;
  readonly open: Loaded<RunView>;
  /** The latest first. */
  readonly results: readonly Result[];
  /** The next question joins the open run. */
  readonly followsUp: boolean;
  readonly busy: boolean;
  readonly starting: boolean;
  readonly problem?: string;
  readonly pen?: Pen;
  readonly sketches: readonly Sketch[];
  setPen(pen: Pen | undefined): void;
  /** Those of one field. */
  setSketches(field: string, sketches: readonly Sketch[]): void;
  setProblem(problem: string | undefined): void;
  fail(error: Error): void;
  ask(question: string): void;
  call(tool: string, args: object): void;
  replay(): void;
  stop(): void;
}

function modelOf({ model = "" }: Saved, setup: Setup): string {
  const isOffered =
    model === "none" || setup.providers.some((each) => each.hasKey && model.startsWith(`${each.name}:`));
  return isOffered ? model : setup.model;
}

export function useSession(surroundings: Surroundings, initial: Saved): Session {
  const { setup, folder, run, go } = surroundings;
  const [saved, save] = useSaved(folder, initial);
  const [starting, setStarting] = useState<AbortController>();
  const [problem, setProblem] = useState<string>();
  const [pen, setPen] = useState<Pen>();
  const [sketched, setSketched] = useState<Readonly<Record<string, readonly Sketch[]>>>({});
  const sketches = useMemo(() => Object.values(sketched).flat(), [sketched]);
  const [starts, setStarts] = useState(0);
  const open = useRun(run, starts);
  const view = open.value;
  const { area } = saved;
  const model = modelOf(saved, setup);
  const results = useLoaded(`results${query({ folder })}`, request<Result[]>, `${view?.id} ${view?.status}`);
  const outline = useLoaded(JSON.stringify(area), () => post<Outline>("outline", { folder, area }));

  // An opened run brings its own folder and area, so that the map never shows a scope other than its answer's.
  useEffect(() => {
    if (view && view.folder !== folder) go({ folder: view.folder }, "replaceState");
    else if (view && saved.opened !== view.id) save({ opened: view.id, area: view.area });
  }, [view?.id]);

  // The draft stays until it has its answer, so that a refused one can be reworded.
  const [last] = view?.turns.slice(-1) ?? [];
  useEffect(() => {
    const isSettled = last?.ending?.answer || (view?.model !== "none" && view?.status === "running");
    if (starts > 0 && isSettled && saved.draft?.trim() === last?.question) save({ draft: "" });
    else if (starts > 0 && last?.ending && !last.ending.answer && !view?.tool && !saved.draft && !saved.draftIsQuery)
      save({ draft: last.question });
  }, [view?.id, view?.turns.length, view?.status]);

  const fail = ({ name, message }: Error): void => setProblem(name === "AbortError" ? undefined : message);
  const start = (path: string, body?: object): void => {
    const controller = new AbortController();
    setStarting(controller);
    setProblem(undefined);
    setPen(undefined);
    surroundings.uploads.dismiss();
    post<{ id: string }>(path, body, controller.signal)
      .then(({ id }) => {
        go({ run: id, tab: "Ask" });
        setStarts((count) => count + 1);
      }, fail)
      .finally(() => setStarting(undefined));
  };
  const followsUp = model !== "none" && view?.model === model && JSON.stringify(view.area) === JSON.stringify(area);
  const asking = { folder, area, model, withModel: model !== "none", follows: followsUp ? run : undefined };

  return {
    ...surroundings,
    ...{ saved, save, outline, model, open, followsUp, problem, pen, sketches, setPen, setProblem, fail },
    setSketches: (field, own) => setSketched((old) => ({ ...old, [field]: own })),
    results: results.value ?? [],
    starting: starting !== undefined,
    busy: starting !== undefined || view?.status === "running",
    ask: (question) => start("runs/ask", { ...asking, question }),
    call: (tool, args) => start("runs/call", { tool, args, folder, area }),
    replay: () => start(`runs/${run}/replay`),
    stop: () => (starting ? starting.abort() : post(`runs/${run}/stop`).catch(fail)),
  };
}
