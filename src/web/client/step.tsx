import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { StepView } from "../api.ts";
import { duration, inline, plural, unitSuffix } from "./format.ts";
import { Icon, Notice } from "./parts.tsx";
import { Facts, Result } from "./result.tsx";

const ROLES = { earlier: "An earlier result: ", cut: "Cut to the area: " };

function gist({ outcome, table, role, progress }: StepView, running: boolean): string {
  if (!outcome) return running ? (progress === undefined ? "" : `${Math.round(100 * progress)}%`) : "Not finished";
  if (!outcome.ok) return outcome.error.message;
  const { value, unit, outputs } = outcome;
  const own = `${inline(value)}${outputs.length > 0 ? "" : unitSuffix(unit)}`;
  const text =
    table && table.count > 4
      ? plural(table.count, "row")
      : !table && outputs.length > 1
        ? plural(outputs.length, "file")
        : own;
  return `${role ? ROLES[role] : ""}${text}`;
}

export function Step({ step, run, running }: { step: StepView; run: string; running: boolean }): VNode {
  const { id, tool, args, outcome, ms } = step;
  const [isOpen, setOpen] = useState(false);
  const mark = outcome?.ok ? (outcome.warnings.length > 0 ? "warn" : "done") : "close";
  return (
    <li class="step">
      <details id={`step-${id}`} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
        <summary>
          {!outcome && running ? <span class="spinner" /> : <Icon name={mark} />}
          <span class="code">{tool}</span>
          <span class="gist">{gist(step, running)}</span>
          {ms !== undefined && <span class="muted">{duration(ms)}</span>}
        </summary>
        {isOpen && (
          <div class="step-body">
            <h4>Arguments of ${id}</h4>
            <Facts facts={args} />
            {outcome && <h4>Result</h4>}
            {outcome &&
              (outcome.ok ? <Result {...{ run, step, outcome }} /> : <Notice>{outcome.error.message}</Notice>)}
          </div>
        )}
      </details>
    </li>
  );
}
