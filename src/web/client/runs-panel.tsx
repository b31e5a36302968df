import type { VNode } from "preact";
import type { RunSummary } from "../api.ts";
import { request, useLoaded } from "./http.ts";
import { Empty, Pending } from "./parts.tsx";
import type { Session } from "./session.ts";

export function RunsPanel({ session }: { session: Session }): VNode {
  const { value, error } = useLoaded("runs", request<RunSummary[]>, session.run.value?.status);
  return (
    <div class="scroll">
      {!value && <Pending error={error}>Loading the runs…</Pending>}
      {value?.length === 0 && (
        <Empty title="No runs yet">
          <p>Every question and tool call is kept here, to reopen, replay or download.</p>
        </Empty>
      )}
      {value?.map(({ id, question, time, model, status, isReplay }) => (
        <button
          type="button"
          class="item"
          key={id}
          aria-current={id === session.runId}
          onClick={() => session.openRun(id)}
        >
          <span>{question}</span>
          <span class="muted">
            <span class={`status ${status}`}>{status}</span>
            {time && new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" })}
            {` · ${isReplay ? "replay" : model === "none" ? "no model" : model}`}
          </span>
        </button>
      ))}
    </div>
  );
}
