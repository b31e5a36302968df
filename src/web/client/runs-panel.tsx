import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { RunSummary } from "../api.ts";
import { baseName } from "./format.ts";
import { query, request, useLoaded } from "./http.ts";
import { Empty, Pending } from "./parts.tsx";
import type { Session } from "./session.ts";

export function RunsPanel({ session }: { session: Session }): VNode {
  const [search, setSearch] = useState("");
  const load = (): Promise<RunSummary[]> => request(`runs${query({ search })}`);
  const { value, error } = useLoaded("runs", load, `${session.open.value?.status} ${search}`);
  return (
    <div class="scroll stack">
      <input
        type="search"
        aria-label="Search the runs"
        placeholder="Search questions, answers and folders…"
        value={search}
        onInput={({ currentTarget }) => setSearch(currentTarget.value)}
      />
      {!value && <Pending error={error}>Loading the runs…</Pending>}
      {value?.length === 0 && (
        <Empty title={search ? "No run matches" : "No runs yet"}>
          <p>Every question and tool call is kept here, to reopen, replay or download.</p>
        </Empty>
      )}
      <div>
        {value?.map(({ id, question, answer, folder, time, model, status, isReplay }) => (
          <button
            type="button"
            class="item"
            key={id}
            aria-current={id === session.run}
            onClick={() => session.go({ run: id, tab: "Ask", folder: folder || session.folder })}
          >
            <strong>{question}</strong>
            {answer && <span class="two-lines">{answer}</span>}
            <span class="muted">
              {status !== "answered" && <span class={`status ${status}`}>{status}</span>}
              {[
                baseName(folder),
                time && new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" }),
                isReplay ? "replay" : model === "none" ? "no model" : model,
              ]
                .filter(Boolean)
                .join(" · ")}
            </span>
          </button>
        ))}
      </div>
    </div>
  );
}
