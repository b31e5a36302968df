import type { VNode } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { type Display, isRaster } from "./display.ts";
import { query, request, useLoaded } from "./http.ts";
import { Empty, IconButton, Notice, Pending, Waiting } from "./parts.tsx";
import { QueryEditor } from "./query-editor.tsx";
import { RunThread } from "./run-thread.tsx";
import type { Session } from "./session.ts";

const HOW_TO_ADD = "add";

export function AreaChip({ session: { saved, save, outline } }: { session: Session }): VNode | null {
  if (!saved.area) return null;
  return (
    <p class="scope">
      {outline.error ?? `Only ${outline.value?.label ?? "the area"} is used`}
      <IconButton icon="close" label="Remove the area" onClick={() => save({ area: undefined })} />
    </p>
  );
}

function Welcome({ session, display }: { session: Session; display: Display }): VNode {
  const { folder, contents, setup, go } = session;
  const { value, error } = contents;
  // The map comes first.
  const isMapped = useRef(false);
  isMapped.current ||=
    Boolean(session.saved.entries) && display.shown.every((each) => !isRaster(each) || each.styled || each.error);
  const examples = useLoaded(
    value && isMapped.current ? `examples${query({ folder })}` : undefined,
    request<string[]>,
    value,
  );
  if (!value) return <Pending error={error}>Reading the folder…</Pending>;
  if (value.layers.length === 0) {
    return (
      <Empty title="No rasters in this folder">
        <p>Choose another folder above, or drop files or a folder anywhere on this page.</p>
        <button type="button" class="primary" onClick={session.uploads.makeSynthetic}>
          Try a synthetic year
        </button>
      </Empty>
    );
  }
  const inside = setup.folders.filter(
    ({ path }) => path.startsWith(`${folder}/`) && !path.includes("/", folder.length + 1),
  );
  return (
    <div class="stack">
      <h2 class="lead">Ask about this data</h2>
      <p class="muted">
        Tools do every calculation. Each answer shows its query, and its result stays for the next step.
      </p>
      {Boolean(examples.value?.length) && <h3>Examples</h3>}
      {examples.value?.map((example) => (
        <button type="button" class="example" key={example} onClick={() => session.ask(example)}>
          {example}
        </button>
      ))}
      {inside.length > 1 && (
        <>
          <h3>Or work on one of its folders</h3>
          <div class="completions">
            {inside.map(({ path }) => (
              <button type="button" class="chip" key={path} onClick={() => go({ folder: path })}>
                {path.slice(folder.length + 1)}
              </button>
            ))}
          </div>
        </>
      )}
    </div>
  );
}

function ModelChoice({ session: { setup, saved, save, model } }: { session: Session }): VNode {
  const keyed = setup.providers.filter(({ hasKey }) => hasKey).map(({ name }) => `${name}:`);
  const isOwn = model === setup.model && (saved.model ?? model) === model;
  const provider = isOwn ? undefined : keyed.find((name) => model.startsWith(name));
  return (
    <>
      <select
        aria-label="Model"
        value={saved.model === HOW_TO_ADD ? HOW_TO_ADD : (provider ?? model)}
        onChange={({ currentTarget }) => save({ model: currentTarget.value })}
      >
        {setup.model !== "none" && <option value={setup.model}>{setup.model}</option>}
        <option value="none">No model</option>
        {keyed.map((name) => (
          <option key={name} value={name}>{`${name} …`}</option>
        ))}
        <option value={HOW_TO_ADD}>Add a model…</option>
      </select>
      {provider && (
        <input
          class="grow"
          aria-label="The model's name"
          placeholder="Its name"
          required
          value={model.slice(provider.length)}
          onInput={({ currentTarget }) => save({ model: provider + currentTarget.value.trim() })}
        />
      )}
    </>
  );
}

function Composer({ session }: { session: Session }): VNode {
  const { saved, save, busy, run, setup } = session;
  const { draft = "", draftIsQuery } = saved;
  const form = useRef<HTMLFormElement>(null);
  const submit = (): void => form.current?.requestSubmit();
  return (
    <form
      class="composer"
      ref={form}
      onSubmit={(event) => {
        event.preventDefault();
        if (busy || !draft.trim()) return;
        if (draftIsQuery) session.call("query", { expression: draft.trim() });
        else session.ask(draft.trim());
      }}
    >
      <AreaChip session={session} />
      {session.starting && <Waiting>Starting…</Waiting>}
      {saved.model === HOW_TO_ADD && (
        <Notice kind="info">
          <span class="grow">
            Set one of these where the server starts, start it again, and its provider appears in this menu:{" "}
            {setup.providers.map(({ keyVariable }) => keyVariable).join(", ")}. For a model on your own machine, start
            it with --model ollama:NAME.
          </span>
          <IconButton icon="close" label="Dismiss" onClick={() => save({ model: undefined })} />
        </Notice>
      )}
      {draftIsQuery ? (
        <QueryEditor
          session={session}
          label="Query"
          value={draft}
          onInput={(text) => save({ draft: text })}
          onRun={submit}
        />
      ) : (
        <textarea
          aria-label="Question"
          rows={2}
          placeholder={session.followsUp ? "Ask a follow-up…" : "Ask a question…"}
          value={draft}
          onInput={({ currentTarget }) => save({ draft: currentTarget.value })}
          onKeyDown={(event) => {
            if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
            event.preventDefault();
            submit();
          }}
        />
      )}
      <div class="row">
        <button
          type="button"
          aria-pressed={Boolean(draftIsQuery)}
          onClick={() => save({ draftIsQuery: !draftIsQuery })}
        >
          As a query
        </button>
        {!draftIsQuery && <ModelChoice session={session} />}
        <span class="spacer" />
        {run && !busy && (
          <button type="button" class="quiet" onClick={() => session.go({ run: undefined })}>
            Start over
          </button>
        )}
        {busy ? (
          <button type="button" key="stop" class="danger" onClick={session.stop}>
            Stop
          </button>
        ) : (
          <button type="submit" key="ask" class="primary" disabled={!draft.trim()}>
            {draftIsQuery ? "Run" : "Ask"}
          </button>
        )}
      </div>
    </form>
  );
}

export function AskPanel({ session, display }: { session: Session; display: Display }): VNode {
  const { open, run } = session;
  const thread = useRef<HTMLDivElement>(null);
  // The button that started or stopped a run is gone by now, and the focus with it.
  useEffect(() => {
    if (document.activeElement === document.body && open.value) thread.current?.focus({ preventScroll: true });
    [...document.querySelectorAll(".turn")].slice(1).at(-1)?.scrollIntoView({ block: "nearest" });
  }, [open.value?.id, open.value?.turns.length, open.value?.status]);
  return (
    <>
      <div class="scroll thread" ref={thread} tabIndex={-1} key={run}>
        {!run && <Welcome session={session} display={display} />}
        {run && !open.value && <Pending error={open.error}>Opening the run…</Pending>}
        {open.value && open.error && <Notice>{open.error}</Notice>}
        {open.value && <RunThread run={open.value} session={session} display={display} />}
      </div>
      <Composer session={session} />
    </>
  );
}
