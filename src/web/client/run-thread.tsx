import type { VNode } from "preact";
import type { RunView, Turn } from "../api.ts";
import { SeriesChart } from "./chart.tsx";
import { baseName, duration, unitSuffix } from "./format.ts";
import { runFileUrl } from "./http.ts";
import { Notice, Waiting } from "./parts.tsx";
import { PICTURE, Result, Step, seriesOf } from "./step.tsx";

function openStep(id: string): void {
  const step = document.getElementById(`step-${id}`) as HTMLDetailsElement | null;
  if (!step) return;
  step.open = true;
  step.querySelector("summary")?.focus();
}

function Ending({ ending }: { ending: NonNullable<Turn["ending"]> }): VNode {
  const { answer, reason, error, forced, evidence = [] } = ending;
  if (reason === "cancelled") return <Notice kind="info">Stopped. The steps that finished are kept.</Notice>;
  if (answer === null) return <Notice kind={reason === "failed" ? "error" : "warning"}>{error?.message}</Notice>;
  const traced = evidence.filter(({ source }) => source === "result");
  const untraced = evidence.filter(({ source }) => source === "none" || source === "argument");
  return (
    <>
      <div class="answer">
        {answer.split(/\n{2,}/).map((paragraph, index) => (
          <p key={index}>{paragraph}</p>
        ))}
        {traced.length > 0 && (
          <div class="row">
            {traced.map(({ text, step = "" }, index) => (
              <button
                type="button"
                class="chip"
                key={index}
                onClick={() => openStep(step)}
              >{`${text} from $${step}`}</button>
            ))}
          </div>
        )}
      </div>
      {forced && <Notice kind="warning">Unfinished: the model was stopped, and answered from what it had.</Notice>}
      {untraced.length > 0 && (
        <Notice kind="warning">No tool produced {untraced.map(({ text }) => text).join("; ")}.</Notice>
      )}
    </>
  );
}

function Exchange({
  turn: { question, steps, ending },
  run,
  running,
}: {
  turn: Turn;
  run: RunView;
  running: boolean;
}): VNode {
  const results = steps.flatMap(({ tool, outcome }) => (outcome?.ok ? [{ tool, ...outcome }] : []));
  const pictures = results.flatMap(({ outputs }) => outputs.filter((path) => PICTURE.test(path)));
  // A tool that was run from its form has a result rather than an answer in words.
  const direct = ending?.answer && steps.length === 1 && question === `Run ${steps[0]?.tool}` ? results[0] : undefined;
  const charted = !direct && ending?.answer && pictures.length === 0 ? results.findLast(seriesOf) : undefined;
  return (
    <article class="turn">
      <h2>{question}</h2>
      {run.area && <p class="scope">Limited to a drawn area</p>}
      {direct ? (
        <div class="result">
          <Result outcome={direct} run={run.id} />
        </div>
      ) : (
        ending && <Ending ending={ending} />
      )}
      {!ending && !running && (
        <Notice kind="warning">This run has no ending: it was interrupted, or another program is running it.</Notice>
      )}
      {[...new Set(results.flatMap(({ warnings }) => warnings))].map((warning) => (
        <Notice kind="warning" key={warning}>
          {warning}
        </Notice>
      ))}
      {charted && (
        <figure>
          <SeriesChart points={seriesOf(charted) ?? []} label="The series by date" />
          <figcaption>{`From ${charted.tool}${unitSuffix(charted.unit) && `, in ${charted.unit}`}`}</figcaption>
        </figure>
      )}
      {pictures.slice(-6).map((path) => (
        <img class="picture" key={path} src={runFileUrl(run.id, path)} alt={baseName(path)} />
      ))}
      {steps.length > 0 && (
        <>
          <h3>Steps{ending && <span class="muted">{duration(ending.ms)}</span>}</h3>
          <ol class="steps">
            {steps.map((step) => (
              <Step key={step.id} step={step} run={run.id} running={running} />
            ))}
          </ol>
        </>
      )}
      {running && !ending && steps.every(({ outcome }) => outcome) && (
        <Waiting>{run.model === "none" ? "Working…" : "The model is thinking…"}</Waiting>
      )}
    </article>
  );
}

export function RunThread({ run, onReplay }: { run: RunView; onReplay(): void }): VNode {
  const { id, turns, status, changes, leftOut } = run;
  return (
    <div class="stack" aria-live="polite">
      {changes && (
        <Notice kind={changes.length > 0 ? "warning" : "info"}>
          {changes.join("\n") || "Reproduced: the inputs and the results are unchanged."}
        </Notice>
      )}
      {leftOut.length > 0 && (
        <Notice kind="warning">
          <details>
            <summary>The area leaves out {leftOut.length === 1 ? "1 file" : `${leftOut.length} files`}.</summary>
            {leftOut.join(".\n")}.
          </details>
        </Notice>
      )}
      {turns.map((turn, index) => (
        <Exchange key={index} turn={turn} run={run} running={status === "running" && turn === turns.at(-1)} />
      ))}
      {status !== "running" && (
        <div class="row">
          <a class="button" href={`/api/runs/${id}/report`} target="_blank" rel="noopener">
            Report
          </a>
          <button type="button" onClick={onReplay}>
            Replay
          </button>
          <a class="button" href={`/api/runs/${id}/archive`} download>
            Download
          </a>
        </div>
      )}
    </div>
  );
}
