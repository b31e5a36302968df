import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Success } from "../../toolbox/declare/outcome.ts";
import type { StepView } from "../api.ts";
import { baseName, inline, isRow, plural, unitSuffix, withAreaNamed } from "./format.ts";
import { request, runFileUrl, useLoaded } from "./http.ts";

type Row = Readonly<Record<string, unknown>>;
/** More rows are shown this many at a time. */
const PAGE = 2000;

export const stepUrl = (run: string, kind: string, step: string): string => `/api/runs/${run}/${kind}/${step}`;

export function Facts({ facts }: { facts: unknown }): VNode {
  if (!isRow(facts)) return <p class="code">{inline(facts)}</p>;
  return (
    <div class="table">
      <table>
        <tbody>
          {Object.entries(facts).map(([name, value]) => (
            <tr key={name}>
              <td>{name}</td>
              <td>{inline(value)}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

export function TableLink({ run, step }: { run: string; step: string }): VNode {
  return (
    <a class="button" href={stepUrl(run, "table", step)} download={`${step}.csv`}>
      Save CSV
    </a>
  );
}

export function Table({ run, step }: { run: string; step: StepView }): VNode | null {
  const [most, setMost] = useState(0);
  const whole = useLoaded(most > 0 ? `runs/${run}/rows/${step.id}` : undefined, request<Row[]>);
  if (!step.table) return null;
  const { count } = step.table;
  const rows: readonly Row[] = whole.value?.slice(0, most) ?? step.table.rows;
  const head = [...new Set(rows.flatMap(Object.keys))];
  return (
    <>
      {count > 1 && (
        <div class="table">
          <table>
            <thead>
              <tr>
                {head.map((name) => (
                  <th key={name}>{name}</th>
                ))}
              </tr>
            </thead>
            <tbody>
              {rows.map((row, index) => (
                <tr key={index}>
                  {head.map((name) => (
                    <td key={name}>{name in row ? inline(row[name]) : ""}</td>
                  ))}
                </tr>
              ))}
            </tbody>
          </table>
        </div>
      )}
      <div class="row">
        <TableLink run={run} step={step.id} />
        {rows.length < count && (
          <button type="button" onClick={() => setMost(most + PAGE)}>
            Show more
          </button>
        )}
        <span class="muted">
          {whole.error ?? `${rows.length < count ? `${rows.length} of ` : ""}${plural(count, "row")}`}
        </span>
      </div>
    </>
  );
}

export function Chart({ run, step }: { run: string; step: StepView }): VNode {
  const url = stepUrl(run, "chart", step.id);
  return (
    <figure>
      <img class="picture" src={url} alt={step.chart} />
      <figcaption>
        Save the chart as{" "}
        <a href={`${url}?format=png`} download="chart.png">
          PNG
        </a>{" "}
        or{" "}
        <a href={url} download="chart.svg">
          SVG
        </a>
      </figcaption>
    </figure>
  );
}

export function Files({ run, paths }: { run: string; paths: readonly string[] }): VNode {
  return (
    <ul class="files">
      {paths.map((path) => (
        <li key={path}>
          <a href={runFileUrl(run, path)} download={baseName(path)}>
            {baseName(path)}
          </a>
        </li>
      ))}
    </ul>
  );
}

export function Notes({ notes }: { notes: readonly string[] }): VNode | null {
  return notes.length === 0 ? null : (
    <details class="muted" open={notes.length === 1}>
      <summary>{plural(notes.length, "note")}</summary>
      {notes.map((note) => (
        <p key={note}>{note}</p>
      ))}
    </details>
  );
}

export function Result({ run, step, outcome }: { run: string; step: StepView; outcome: Success }): VNode {
  const { value, label, unit, pixels, notes = [], outputs, sentence } = outcome;
  const { table, certainty = [] } = step;
  const isOne = table?.count === 1;
  const [only = {}] = table?.rows ?? [];
  const isNumber = isOne && (!isRow(value) || "label" in value) && "value" in only;
  const about = isRow(value) ? value.label : (label?.period ?? label?.date);
  return (
    <>
      {isNumber && (
        <p>
          <output class="lead">{`${inline(only.value)}${only.value === null ? "" : unitSuffix(unit)}`}</output>
          {about !== undefined && ` (${typeof about === "number" ? "zone " : ""}${inline(about)})`}
        </p>
      )}
      {isOne && !isNumber && <Facts facts={only} />}
      {certainty.map((line) => (
        <p key={line}>{line}</p>
      ))}
      {sentence && <p class="muted">{withAreaNamed(sentence)}</p>}
      <Table run={run} step={step} />
      {outputs.length > 0 && <Files run={run} paths={outputs} />}
      {pixels && (
        <p class="muted">{`${pixels.valid.toLocaleString("en")} of ${plural(pixels.total, "pixel")} are valid.`}</p>
      )}
      <Notes notes={notes} />
    </>
  );
}
