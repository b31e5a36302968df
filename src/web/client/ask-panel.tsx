import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { Empty, IconButton, Notice, Pending, Waiting } from "./parts.tsx";
import { RunThread } from "./run-thread.tsx";
import type { Session } from "./session.ts";

export function AreaChip({ session }: { session: Session }): VNode | null {
  if (!session.area) return null;
  return (
    <p class="scope">
      Only the drawn area is used
      <IconButton icon="close" label="Remove the area" onClick={() => session.setArea(undefined)} />
    </p>
  );
}

function Welcome({ session, onPick }: { session: Session; onPick(question: string): void }): VNode {
  const { value, error } = session.contents;
  if (!value) return <Pending error={error}>Reading the folder…</Pending>;
  if (value.layers.length === 0) {
    return (
      <Empty title="No rasters in this folder">
        <p>Choose another folder above, or drop GeoTIFF, PNG or JPEG files anywhere on this page.</p>
        <button type="button" class="primary" onClick={session.useSynthetic}>
          Try a synthetic year
        </button>
      </Empty>
    );
  }
  return (
    <div class="stack">
      <h2 class="lead">Ask about this data</h2>
      <p class="muted">Tools do every calculation, and each step is shown beside the answer.</p>
      {value.examples.length > 0 && <h3>Examples</h3>}
      {value.examples.map((example) => (
        <button type="button" class="example" key={example} onClick={() => onPick(example)}>
          {example}
        </button>
      ))}
      {!session.withModel && (
        <p class="muted">
          With no model, recipes answer common questions about a recognised variable, such as its mean or trend, and
          Tools runs any tool by hand.
          {session.setup.model === "none" && " For open questions, start the server with --model."}
        </p>
      )}
    </div>
  );
}

export function AskPanel({ session }: { session: Session }): VNode {
  const { run, runId, starting, followsUp } = session;
  const [text, setText] = useState("");
  const busy = starting || run.value?.status === "running";
  const submit = async (question: string): Promise<void> => {
    if (!busy && question.trim() && (await session.ask(question))) setText("");
  };
  useEffect(() => {
    [...document.querySelectorAll(".turn")].slice(1).at(-1)?.scrollIntoView({ block: "nearest" });
  }, [run.value?.turns.length, run.value?.status]);
  return (
    <>
      <div class="scroll">
        {!runId && <Welcome session={session} onPick={submit} />}
        {runId && !run.value && <Pending error={run.error}>Opening the run…</Pending>}
        {run.value && run.error && <Notice>{run.error}</Notice>}
        {run.value && <RunThread run={run.value} onReplay={session.replay} />}
      </div>
      <form
        class="composer"
        onSubmit={(event) => {
          event.preventDefault();
          submit(text);
        }}
      >
        <AreaChip session={session} />
        {starting && <Waiting>{session.area ? "Clipping the data to the area…" : "Starting…"}</Waiting>}
        <textarea
          aria-label="Question"
          rows={2}
          placeholder={followsUp ? "Ask a follow-up…" : "Ask a question…"}
          value={text}
          onInput={({ currentTarget }) => setText(currentTarget.value)}
          onKeyDown={(event) => {
            if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
            event.preventDefault();
            submit(text);
          }}
        />
        <div class="row">
          <select
            aria-label="Model"
            value={session.withModel ? "model" : "none"}
            onChange={({ currentTarget }) => session.setWithModel(currentTarget.value === "model")}
          >
            {session.setup.model !== "none" && <option value="model">{session.setup.model}</option>}
            <option value="none">No model</option>
          </select>
          <span class="grow" />
          {runId && !busy && (
            <button type="button" class="quiet" onClick={() => session.openRun(undefined)}>
              Start over
            </button>
          )}
          {busy ? (
            <button type="button" key="stop" class="danger" onClick={session.stop}>
              Stop
            </button>
          ) : (
            <button type="submit" key="ask" class="primary" disabled={!text.trim()}>
              Ask
            </button>
          )}
        </div>
      </form>
    </>
  );
}
