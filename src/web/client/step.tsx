import type { VNode } from "preact";
import type { Success } from "../../toolbox/declare/outcome.ts";
import type { StepView } from "../api.ts";
import { SeriesChart } from "./chart.tsx";
import { baseName, duration, inline, unitSuffix } from "./format.ts";
import { runFileUrl } from "./http.ts";
import { Icon, Notice } from "./parts.tsx";

const MOST_ROWS = 200;
export const PICTURE = /\.(png|svg|jpe?g|webp)$/i;

const isRow = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

function gist({ value, unit, outputs }: Success): string {
  if (outputs.length > 1) return `${outputs.length} files`;
  if (Array.isArray(value) && value.length > 4) return `${value.length} values`;
  return `${inline(value)}${outputs.length > 0 ? "" : unitSuffix(unit)}`;
}

/** The dated numbers of a result, if that is what it is. */
export function seriesOf({ value, labels }: Success): { date: string; value: number | null }[] | undefined {
  if (!Array.isArray(value) || value.length < 2) return undefined;
  const points = value.flatMap((item, index) => {
    const date = labels?.[index]?.date;
    return date && (item === null || typeof item === "number") ? [{ date, value: item }] : [];
  });
  return new Set(points.map(({ date }) => date)).size === value.length ? points : undefined;
}

function Table({ head, rows }: { head?: readonly string[]; rows: readonly (readonly unknown[])[] }): VNode {
  return (
    <div class="table">
      <table>
        {head && (
          <thead>
            <tr>
              {head.map((name) => (
                <th key={name}>{name}</th>
              ))}
            </tr>
          </thead>
        )}
        <tbody>
          {rows.slice(0, MOST_ROWS).map((row, index) => (
            <tr key={index}>
              {row.map((cell, column) => (
                <td key={column}>{inline(cell)}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {rows.length > MOST_ROWS && <p class="muted">{rows.length - MOST_ROWS} more rows are in the run's record.</p>}
    </div>
  );
}

function Value({ value, labels }: { value: unknown; labels?: Success["labels"] }): VNode {
  if (isRow(value)) return <Table rows={Object.entries(value)} />;
  if (!Array.isArray(value)) return <p class="code">{inline(value)}</p>;
  if (!labels && value.every(isRow)) {
    const head = [...new Set(value.flatMap((row) => Object.keys(row)))];
    return <Table head={head} rows={value.map((row) => head.map((key) => row[key]))} />;
  }
  return (
    <Table rows={value.map((item, index) => [labels?.[index]?.date ?? labels?.[index]?.file ?? index + 1, item])} />
  );
}

export function Result({ outcome, run }: { outcome: Success; run: string }): VNode {
  const { value, labels, unit, pixels, notes = [], outputs } = outcome;
  const [series, isFiles] = [seriesOf(outcome), [value].flat().every((item) => outputs.includes(item as string))];
  return (
    <>
      <h4>Result{unitSuffix(unit) && `, in ${unit}`}</h4>
      {series && <SeriesChart points={series} label="The result by date" />}
      {!(isFiles && outputs.length > 0) && <Value value={value} labels={labels} />}
      {outputs.length > 0 && (
        <ul class="files">
          {outputs.map((path) => (
            <li key={path}>
              <a href={runFileUrl(run, path)} download={baseName(path)}>
                {baseName(path)}
              </a>
            </li>
          ))}
        </ul>
      )}
      {pixels && (
        <p class="muted">{`${pixels.valid.toLocaleString("en")} of ${pixels.total.toLocaleString("en")} pixels are valid.`}</p>
      )}
      {notes.map((note) => (
        <p class="muted" key={note}>
          {note}
        </p>
      ))}
    </>
  );
}

export function Step({ step, run, running }: { step: StepView; run: string; running: boolean }): VNode {
  const { id, tool, args, outcome, ms, progress } = step;
  const unfinished = running ? (progress === undefined ? "" : `${Math.round(100 * progress)}%`) : "Not finished";
  const mark = outcome?.ok ? (outcome.warnings.length > 0 ? "warn" : "done") : "close";
  return (
    <li class="step">
      <details id={`step-${id}`}>
        <summary>
          {!outcome && running ? <span class="spinner" /> : <Icon name={mark} />}
          <span class="code">{tool}</span>
          <span class="gist">{outcome ? (outcome.ok ? gist(outcome) : outcome.error.message) : unfinished}</span>
          {ms !== undefined && <span class="muted">{duration(ms)}</span>}
        </summary>
        <div class="step-body">
          <h4>Arguments of ${id}</h4>
          <Value value={args} />
          {outcome && (outcome.ok ? <Result outcome={outcome} run={run} /> : <Notice>{outcome.error.message}</Notice>)}
        </div>
      </details>
    </li>
  );
}
