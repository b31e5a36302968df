import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { FolderContents, Setup } from "../api.ts";
import { TABS, useAddress } from "./address.ts";
import { AskPanel } from "./ask-panel.tsx";
import { DataPanel } from "./data-panel.tsx";
import { useDisplay } from "./display.ts";
import { plural } from "./format.ts";
import { query, request, UNREACHABLE, useConnection, useLoaded } from "./http.ts";
import { MapPane } from "./map-pane.tsx";
import { IconButton, Notice, Pending, Waiting } from "./parts.tsx";
import { RunsPanel } from "./runs-panel.tsx";
import type { Saved } from "./saved.ts";
import { type Session, type Surroundings, useSession } from "./session.ts";
import { ToolsPanel } from "./tools-panel.tsx";
import { useDrop, useUploads } from "./uploads.ts";

const THEME_KEY = "earth-agent-theme";
const { dataset: page } = document.documentElement;
page.theme = localStorage.getItem(THEME_KEY) ?? "";

function switchTheme(): void {
  const isDark = page.theme ? page.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  page.theme = isDark ? "light" : "dark";
  localStorage.setItem(THEME_KEY, page.theme);
}

function Tabs({ session: { tab, go } }: { session: Session }): VNode {
  const step = ({ key }: KeyboardEvent): void => {
    const move = { ArrowRight: 1, ArrowLeft: -1 }[key];
    const next = move && TABS.at((TABS.indexOf(tab) + move) % TABS.length);
    if (!next) return;
    go({ tab: next });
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
          onClick={() => go({ tab: name })}
        >
          {name}
        </button>
      ))}
    </div>
  );
}

function News({ session: { uploads, problem, setProblem } }: { session: Session }): VNode {
  const { activity, receipt, dismiss } = uploads;
  const { added = [], skipped = [], replace } = receipt ?? {};
  const counts = [
    added.length > 0 && `Added ${plural(added.length, "file")}.`,
    skipped.length > 0 && `Skipped ${skipped.length}:`,
  ];
  return (
    <>
      {useConnection().isDown && <Notice>{UNREACHABLE} The page goes on when it is back.</Notice>}
      {activity && <Waiting>{activity}</Waiting>}
      {counts.some(Boolean) && (
        <Notice kind={skipped.length > 0 ? "warning" : "info"}>
          <span class="grow" role="status">
            {[counts.filter(Boolean).join(" "), ...skipped].join("\n")}
          </span>
          {replace && (
            <button type="button" onClick={replace}>
              Replace
            </button>
          )}
          <IconButton icon="close" label="Dismiss" onClick={dismiss} />
        </Notice>
      )}
      {problem && problem !== UNREACHABLE && (
        <Notice>
          <span class="grow">{problem}</span>
          <IconButton icon="close" label="Dismiss" onClick={() => setProblem(undefined)} />
        </Notice>
      )}
    </>
  );
}

function Workspace({ surroundings, initial }: { surroundings: Surroundings; initial: Saved }): VNode {
  const session = useSession(surroundings, initial);
  const display = useDisplay(session);
  const { tab } = session;
  const Panel = { Ask: AskPanel, Data: DataPanel, Tools: ToolsPanel, Runs: RunsPanel }[tab];
  return (
    <>
      <main>
        <Tabs session={session} />
        <News session={session} />
        <div class="panel" role="tabpanel" aria-labelledby={`tab-${tab}`}>
          <Panel session={session} display={display} />
        </div>
      </main>
      <MapPane session={session} display={display} />
    </>
  );
}

function Frame({ setup, reload }: { setup: Setup; reload(): void }): VNode {
  const [address, go] = useAddress(setup.lastFolder ?? setup.folders[0]?.path ?? "");
  const { folder } = address;
  const choose = (chosen: string): void => go({ folder: chosen, run: undefined, tool: undefined });
  const contents = useLoaded(`contents${query({ folder, examples: "later" })}`, request<FolderContents>, setup);
  // The runs of a folder that is gone can still be read.
  const { value: saved, error } = useLoaded(`view${query({ folder })}`, request<Saved>);
  const uploads = useUploads({
    ...{ setup, folder, contents: contents.value },
    onDone(target) {
      if (target !== folder) choose(target);
      reload();
    },
  });
  const isDropping = useDrop(uploads.add);
  useEffect(() => {
    if (uploads.receipt?.folder !== folder) uploads.dismiss();
  }, [folder]);
  const isListed = setup.folders.some(({ path }) => path === folder);
  return (
    <div class="app">
      <header>
        <img src="/icon.svg" alt="" width={24} height={24} />
        <h1 title={`Version ${setup.version}`}>earth-agent</h1>
        <select
          aria-label="Data folder"
          title={folder}
          value={folder}
          onChange={({ currentTarget }) => choose(currentTarget.value)}
        >
          {[...setup.folders, ...(isListed ? [] : [{ path: folder, label: folder }])].map(({ path, label }) => (
            <option key={path} value={path}>
              {label}
            </option>
          ))}
        </select>
        <span class="grow" />
        <IconButton icon="theme" label="Switch between light and dark" onClick={switchTheme} />
      </header>
      {saved || error ? (
        <Workspace
          key={folder}
          initial={saved ?? {}}
          surroundings={{ ...address, setup, contents, uploads, go, reload }}
        />
      ) : (
        <main>
          <Waiting>Opening the folder…</Waiting>
        </main>
      )}
      {isDropping && <div class="dropping">Drop files or a folder to add them</div>}
    </div>
  );
}

export function App(): VNode {
  const [version, setVersion] = useState(0);
  const reload = (): void => setVersion((old) => old + 1);
  const { value, error } = useLoaded("setup", request<Setup>, version);
  if (value) return <Frame setup={value} reload={reload} />;
  return (
    <div class="empty">
      <Pending error={error}>Starting…</Pending>
      {error && (
        <button type="button" onClick={reload}>
          Try again
        </button>
      )}
    </div>
  );
}
