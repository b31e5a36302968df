import { useEffect, useRef, useState } from "preact/hooks";
import type { Area, Contents, FolderContents, RunView, Setup } from "../api.ts";
import { type Loaded, post, query, request, useLoaded } from "./http.ts";
import { useRun } from "./use-run.ts";

export const TABS = ["Ask", "Data", "Tools", "Runs"] as const;
type Tab = (typeof TABS)[number];

/** What the page is about, and everything that can be done to it. */
export interface Session {
  readonly setup: Setup;
  readonly tab: Tab;
  readonly folder: string;
  readonly contents: Loaded<FolderContents>;
  readonly area?: Area;
  readonly withModel: boolean;
  readonly runId?: string;
  readonly run: Loaded<RunView>;
  readonly results?: Contents;
  /** The next question joins the open run. */
  readonly followsUp: boolean;
  readonly starting: boolean;
  readonly activity?: string;
  readonly problem?: string;
  setTab(tab: Tab): void;
  setFolder(folder: string): void;
  setArea(area: Area | undefined): void;
  setWithModel(withModel: boolean): void;
  setProblem(problem: string | undefined): void;
  openRun(id: string | undefined): void;
  ask(question: string): Promise<boolean>;
  call(tool: string, args: object): void;
  replay(): void;
  stop(): void;
  upload(files: readonly File[]): void;
  useSynthetic(): void;
}

const inAddress = (name: string): string | undefined =>
  new URLSearchParams(location.hash.slice(1)).get(name) ?? undefined;

export function useSession(setup: Setup, reloadSetup: () => void): Session {
  const [tab, setTab] = useState<Tab>("Ask");
  const [folder, chooseFolder] = useState(inAddress("folder") ?? setup.folders[0]?.path ?? "");
  const [runId, setRunId] = useState(inAddress("run"));
  const [area, setArea] = useState<Area>();
  const [withModel, setWithModel] = useState(setup.model !== "none");
  const [starting, setStarting] = useState<AbortController>();
  const [activity, setActivity] = useState<string>();
  const [problem, setProblem] = useState<string>();
  const [runVersion, setRunVersion] = useState(0);
  const contents = useLoaded(`contents${query({ folder })}`, request<FolderContents>, setup);
  const run = useRun(runId, runVersion);
  const view = run.value;
  const stepsDone = view?.turns.flatMap(({ steps }) => steps.filter(({ outcome }) => outcome)).length;
  const results = useLoaded(view && `runs/${view.id}/contents`, request<Contents>, stepsDone);

  useEffect(() => {
    history.replaceState(null, "", `#${new URLSearchParams({ folder, ...(runId && { run: runId }) })}`);
  }, [folder, runId]);
  // An opened run brings its own folder and area, so that the map never shows a scope other than its answer's.
  const adopted = useRef<string>(undefined);
  useEffect(() => {
    if (view && adopted.current !== view.id) {
      chooseFolder(view.folder);
      setArea(view.area);
    }
    adopted.current = view?.id;
  }, [view?.id]);

  const fail = ({ name, message }: Error): false => {
    if (name !== "AbortError") setProblem(message);
    return false;
  };
  const openRun = (id: string | undefined): void => {
    setRunId(id);
    setRunVersion((version) => version + 1);
    setTab("Ask");
  };
  const start = (path: string, body?: object): Promise<boolean> => {
    const controller = new AbortController();
    setStarting(controller);
    setProblem(undefined);
    const opened = post<{ id: string }>(path, body, controller.signal).then(({ id }) => {
      openRun(id);
      return true;
    }, fail);
    return opened.finally(() => setStarting(undefined));
  };
  const setFolder = (chosen: string): void => {
    if (chosen === folder) return;
    chooseFolder(chosen);
    setArea(undefined);
    setRunId(undefined);
  };
  const addData = (work: () => Promise<void>): void => {
    setProblem(undefined);
    work()
      .catch(fail)
      .finally(() => {
        setActivity(undefined);
        reloadSetup();
      });
  };
  const sameScope = view?.folder === folder && JSON.stringify(view.area) === JSON.stringify(area);
  const followsUp = withModel && view?.model === setup.model && sameScope;

  return {
    ...{ setup, tab, folder, contents, area, withModel, runId, run, followsUp, activity, problem },
    ...{ setTab, setFolder, setArea, setWithModel, setProblem, openRun },
    results: results.value,
    starting: starting !== undefined,
    ask: (question) => start("runs/ask", { question, folder, area, withModel, follows: followsUp ? runId : undefined }),
    call: (tool, args) => start("runs/call", { tool, args, folder, area }),
    replay: () => start(`runs/${runId}/replay`),
    stop: () => (starting ? starting.abort() : post(`runs/${runId}/stop`).catch(fail)),
    upload: (files) =>
      addData(async () => {
        const tooLarge = files.find(({ size }) => size > setup.uploadMegabytes * 1e6);
        if (tooLarge)
          throw new Error(
            `${tooLarge.name} is over the upload limit of ${setup.uploadMegabytes} MB. Name its folder with --data instead.`,
          );
        const batch =
          setup.folders.find(({ path }) => path === folder)?.batch ??
          new Date().toISOString().slice(0, 19).replace(/[T:]/g, "-");
        let target = folder;
        try {
          for (const [index, file] of files.entries()) {
            setActivity(`Uploading ${file.name} (${index + 1} of ${files.length})…`);
            ({ folder: target } = await request<{ folder: string }>(
              `uploads/${encodeURIComponent(batch)}${query({ name: file.name })}`,
              { method: "PUT", body: file },
            ));
          }
        } finally {
          setFolder(target);
          setTab("Data");
        }
      }),
    useSynthetic: () =>
      addData(async () => {
        setActivity("Simulating a year of passes…");
        setFolder((await post<{ folder: string }>("synthetic")).folder);
      }),
  };
}
