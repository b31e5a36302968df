import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { RunView, StepView, Turn } from "../api.ts";
import type { Display } from "./display.ts";
import { baseName, duration, isRow, plural, withAreaNamed } from "./format.ts";
import { runFileUrl } from "./http.ts";
import { Markdown } from "./markdown.tsx";
import { Notice, Waiting } from "./parts.tsx";
import { QueryEditor } from "./query-editor.tsx";
import { Chart, Notes, Result, Table } from "./result.tsx";
import type { Session } from "./session.ts";
import { Step } from "./step.tsx";

const PICTURE = /\.(png|svg|jpe?g|webp)$/i;

interface Props {
  readonly run: RunView;
  readonly session: Session;
  readonly display: Display;
}

type Ending = NonNullable<Turn["ending"]>;

function openStep(id: string): void {
  const step = document.getElementById(`step-${id}`) as HTMLDetailsElement | null;
  if (!step) return;
  step.open = true;
  step.querySelector("summary")?.focus();
}

function Refusal({ ending, run, session }: Omit<Props, "display"> & { ending: Ending }): VNode {
  const { reason, error, readings = [] } = ending;
  const isUnread = reason === "unanswerable" && run.model === "none";
  return (
    <>
      <Notice kind={reason === "failed" ? "error" : "warning"}>
        <span class={run.tool === "query" ? "code as-typed" : ""}>
          {isUnread ? error?.message.split("\n\n")[0] : error?.message}
        </span>
      </Notice>
      {readings.length > 0 && <h3>Did you mean one of these?</h3>}
      {readings.map(({ sentence, query }) => (
        <button
          type="button"
          class="example item"
          key={query}
          onClick={() => session.call("query", { expression: query })}
        >
          <span>{sentence}</span>
          <span class="code muted">{query}</span>
        </button>
      ))}
      {isUnread && <p class="muted">Below, you can reword the question, write it as a query, or choose a model.</p>}
      {run.tool && run.tool !== "query" && (
        <button type="button" onClick={() => session.go({ tab: "Tools", tool: run.tool })}>
          Back to the form
        </button>
      )}
    </>
  );
}

/** The query and the warnings have places of their own on the page. */
function PlainAnswer({ text, warnings }: { text: string; warnings: readonly string[] }): VNode {
  const [first, ...rest] = withAreaNamed(text).split(/\n{2,}/);
  const lines = rest
    .flatMap((paragraph) => paragraph.split("\n"))
    .filter((line) => !line.startsWith("Query: ") && !warnings.includes(line.replace(/^Warning: /, "")));
  const isNote = (line: string): boolean => line.startsWith("Note: ");
  return (
    <>
      <p>{first}</p>
      <p class="aside">{lines.filter((line) => !isNote(line)).join("\n")}</p>
      <Notes notes={lines.filter(isNote).map((line) => line.replace("Note: ", ""))} />
    </>
  );
}

function Answer({ ending, run, warnings }: { ending: Ending; run: RunView; warnings: readonly string[] }): VNode {
  const { answer, forced, evidence = [], readBy } = ending;
  const traced = evidence.filter(({ source }) => source === "result");
  const untraced = evidence.filter(({ source }) => source === "none" || source === "argument");
  return (
    <>
      <div class="answer" dir="auto">
        {run.model === "none" ? (
          <PlainAnswer text={answer ?? ""} warnings={warnings} />
        ) : (
          <Markdown text={answer ?? ""} />
        )}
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
      {readBy === "model" && (
        <Notice kind="warning">A small model read this question. Check that the query is what you meant.</Notice>
      )}
      {forced && <Notice kind="warning">Unfinished: the model was stopped, and answered from what it had.</Notice>}
      {untraced.length > 0 && (
        <Notice kind="warning">No tool produced {untraced.map(({ text }) => text).join("; ")}.</Notice>
      )}
    </>
  );
}

/** The area's selection is left out, since a run adds that of the area which is chosen then. */
function AnswerQuery({ step, run, session }: Omit<Props, "display"> & { step: StepView }): VNode {
  const own = String(isRow(step.args) ? (step.args.expression ?? "") : "");
  const [expression, setExpression] = useState(run.selection ? own.replaceAll(run.selection, "") : own);
  const again = (): void => session.call("query", { expression });
  return (
    <section class="answer-query">
      <h3>Query</h3>
      <QueryEditor
        session={session}
        label="The answer's query"
        value={expression}
        onInput={setExpression}
        onRun={again}
      />
      <div class="row">
        <span class="muted code grow">{run.selection && `Each source gained ${run.selection}`}</span>
        <button type="button" disabled={session.busy} onClick={again}>
          Run the query
        </button>
      </div>
    </section>
  );
}

function Exchange({ turn, running, ...props }: Props & { turn: Turn; running: boolean }): VNode {
  const { question, steps, ending } = turn;
  const { run, session } = props;
  const own = steps.filter(({ role }) => !role);
  const warnings = [...new Set(steps.flatMap(({ outcome }) => (outcome?.ok ? outcome.warnings : [])))];
  const pictures = own.flatMap(({ outcome }) =>
    outcome?.ok ? outcome.outputs.filter((path) => PICTURE.test(path)) : [],
  );
  const last = own.findLast(({ outcome }) => outcome?.ok);
  const isDone = Boolean(ending?.answer);
  const charted = isDone && pictures.length === 0 ? own.findLast(({ chart }) => chart) : undefined;
  const queried = ending && own.findLast(({ tool }) => tool === "query");
  const kept = session.results.find((result) => result.run === run.id && result.step === last?.id);
  const whole = own.filter(({ ignoresArea }) => ignoresArea).map(({ tool }) => tool);
  return (
    <article class="turn">
      <h2 class={run.tool === "query" ? "code" : ""} dir="auto">
        {question}
      </h2>
      {run.area && <p class="scope">Limited to {run.areaLabel}</p>}
      {ending?.reason === "cancelled" ? (
        <Notice kind="info">Stopped. The steps that finished are kept.</Notice>
      ) : ending?.answer === null ? (
        <Refusal ending={ending} {...props} />
      ) : run.tool && isDone && last?.outcome?.ok ? (
        <div class="result">
          <Result run={run.id} step={last} outcome={last.outcome} />
        </div>
      ) : (
        ending && <Answer {...{ ending, run, warnings }} />
      )}
      {!ending && !running && (
        <Notice kind="warning">This run has no ending: it was interrupted, or another program is running it.</Notice>
      )}
      {whole.length > 0 && (
        <Notice kind="warning">The area did not limit {whole.join(" or ")}, which read whole images.</Notice>
      )}
      {warnings.map((warning) => (
        <Notice kind="warning" key={warning}>
          {warning}
        </Notice>
      ))}
      {kept && (
        <p class="muted">
          Kept as <span class="code">${kept.id}</span>, for forms, queries and questions.
        </p>
      )}
      {queried && <AnswerQuery step={queried} {...props} />}
      {charted && <Chart run={run.id} step={charted} />}
      {!run.tool && isDone && last && <Table run={run.id} step={last} />}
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

export function RunThread(props: Props): VNode {
  const { id, turns, status, verdict, leftOut } = props.run;
  return (
    <div class="stack" aria-live="polite">
      {verdict && <Notice kind={verdict.isReproduced ? "info" : "warning"}>{verdict.lines.join("\n")}</Notice>}
      {leftOut.length > 0 && (
        <Notice kind="warning">
          <details>
            <summary>The area leaves out {plural(leftOut.length, "file")}.</summary>
            {leftOut.join(".\n")}.
          </details>
        </Notice>
      )}
      {turns.map((turn, index) => (
        <Exchange key={index} turn={turn} running={status === "running" && turn === turns.at(-1)} {...props} />
      ))}
      {status !== "running" && (
        <div class="row">
          <a class="button" href={`/api/runs/${id}/report`} target="_blank" rel="noopener">
            Report
          </a>
          <button type="button" onClick={props.session.replay}>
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
