import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Setup } from "../api.ts";
import { AskPanel } from "./ask-panel.tsx";
import { DataPanel } from "./data-panel.tsx";
import { useDisplay } from "./display.ts";
import { request, useLoaded } from "./http.ts";
import { MapPane } from "./map-pane.tsx";
import { IconButton, Notice, Pending, Waiting } from "./parts.tsx";
import { RunsPanel } from "./runs-panel.tsx";
import { type Session, TABS, useSession } from "./session.ts";
import { ToolsPanel } from "./tools-panel.tsx";

const THEME_KEY = "earth-agent-theme";
const { dataset: page } = document.documentElement;
page.theme = localStorage.getItem(THEME_KEY) ?? "";

function switchTheme(): void {
  const isDark = page.theme ? page.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  page.theme = isDark ? "light" : "dark";
  localStorage.setItem(THEME_KEY, page.theme);
}

function useDrop(onDrop: (files: File[]) => void): boolean {
  const [isOver, setOver] = useState(false);
  useEffect(() => {
    const handle = (event: DragEvent): void => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      setOver(event.type === "dragover" || (event.type === "dragleave" && event.relatedTarget !== null));
      if (event.type === "drop") onDrop([...event.dataTransfer.files]);
    };
    const listening = new AbortController();
    for (const type of ["dragover", "dragleave", "drop"] as const)
      addEventListener(type, handle, { signal: listening.signal });
    return () => listening.abort();
  });
  return isOver;
}

function Tabs({ session: { tab, setTab } }: { session: Session }): VNode {
  const step = ({ key }: KeyboardEvent): void => {
    const move = { ArrowRight: 1, ArrowLeft: -1 }[key];
    const next = move && TABS.at((TABS.indexOf(tab) + move) % TABS.length);
    if (!next) return;
    setTab(next);
    document.getElementById(`tab-${next}`)?.focus();
  };
  return (
    <div class="tabs" role="tablist" onKeyDown={step}>
      {TABS.map((name) => (
        <button
          type="button"
          role="tab"
          key={name}
          id={`tab-${name}`}
          aria-selected={name === tab}
          tabIndex={name === tab ? 0 : -1}
          onClick={() => setTab(name)}
        >
          {name}
        </button>
      ))}
    </div>
  );
}

function Workbench({ setup, reloadSetup }: { setup: Setup; reloadSetup(): void }): VNode {
  const session = useSession(setup, reloadSetup);
  const display = useDisplay(session);
  const isDropping = useDrop(session.upload);
  const { tab, folder, activity, problem } = session;
  const folders = setup.folders.some(({ path }) => path === folder)
    ? setup.folders
    : [...setup.folders, { path: folder, label: folder }];
  // Ask and Tools stay mounted, so that what was typed is still there.
  const panels = {
    Ask: <AskPanel session={session} />,
    Data: tab === "Data" && <DataPanel session={session} display={display} />,
    Tools: <ToolsPanel session={session} visible={tab === "Tools"} />,
    Runs: tab === "Runs" && <RunsPanel session={session} />,
  };
  return (
    <div class="app">
      <header>
        <img src="/icon.svg" alt="" width={24} height={24} />
        <h1 title={`Version ${setup.version}`}>earth-agent</h1>
        <select
          aria-label="Data folder"
          title={folder}
          value={folder}
          onChange={({ currentTarget }) => session.setFolder(currentTarget.value)}
        >
          {folders.map(({ path, label }) => (
            <option key={path} value={path}>
              {label}
            </option>
          ))}
        </select>
        <span class="grow" />
        <IconButton icon="theme" label="Switch between light and dark" onClick={switchTheme} />
      </header>
      <main>
        <Tabs session={session} />
        {activity && <Waiting>{activity}</Waiting>}
        {problem && (
          <Notice>
            <span class="grow">{problem}</span>
            <IconButton icon="close" label="Dismiss" onClick={() => session.setProblem(undefined)} />
          </Notice>
        )}
        {TABS.map((name) => (
          <div class="panel" role="tabpanel" key={name} aria-labelledby={`tab-${name}`} hidden={name !== tab}>
            {panels[name]}
          </div>
        ))}
      </main>
      <MapPane session={session} display={display} />
      {isDropping && <div class="dropping">Drop the files to add them</div>}
    </div>
  );
}

export function App(): VNode {
  const [version, setVersion] = useState(0);
  const { value, error } = useLoaded("setup", request<Setup>, version);
  if (value) return <Workbench setup={value} reloadSetup={() => setVersion((old) => old + 1)} />;
  return (
    <div class="empty">
      <Pending error={error}>Starting…</Pending>
      {error && (
        <button type="button" onClick={() => setVersion(version + 1)}>
          Try again
        </button>
      )}
    </div>
  );
}
