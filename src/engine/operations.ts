import { present } from "../core/errors.ts";
import { assembleLoop, isInline, type Line, type Operand } from "./formula/loop.ts";
import type { Program } from "./formula/program.ts";
import { CHUNK, type Machine } from "./machine.ts";

/** Works on that many bytes of the registers. */
export type Pass = (bytes: number) => void;

/** Longer loops gain nothing, and take long to compile. */
const MOST_LINES = 16;
const MOST_LOOPS = 500;

/** This thread's compiled loops, by their lines. */
const loops = new Map<string, Pass>();

function lastUses({ steps, results }: Program): number[] {
  const last = steps.map(() => -1);
  for (const [position, step] of steps.entries()) if ("args" in step) for (const arg of step.args) last[arg] = position;
  for (const result of results) last[result] = steps.length;
  return last;
}

/** Gives each step a register, reusing those that no later step reads. Inputs are loaded before any step runs. */
export function assignRegisters(machine: Machine, program: Program): number[] {
  const { steps } = program;
  const last = lastUses(program);
  const [registers, idle]: [number[], number[]] = [[], []];
  for (const [position, step] of steps.entries()) {
    for (const arg of new Set("args" in step ? step.args : []))
      if (last[arg] === position && steps[arg]?.op !== "constant") idle.push(present(registers[arg]));
    registers.push(("args" in step ? idle.pop() : undefined) ?? machine.register());
  }
  return registers;
}

function compiled({ run: { memory } }: Machine, lines: readonly Line[], strict: boolean): Pass {
  // JSON would write NaN and the infinities alike, and -0 as 0.
  const key = JSON.stringify([lines, strict], (name, value) => (name === "constant" ? `${value} ${1 / value}` : value));
  let loop = loops.get(key);
  if (!loop) {
    if (loops.size === MOST_LOOPS) loops.clear();
    const module = new WebAssembly.Module(assembleLoop(lines, strict));
    loop = new WebAssembly.Instance(module, { m: { m: memory } }).exports.run as Pass;
    loops.set(key, loop);
  }
  return loop;
}

/** The passes that take a program from its loaded inputs to its results. */
export function passesOf(machine: Machine, program: Program, registers: readonly number[]): Pass[] {
  const { steps, strict } = program;
  const last = lastUses(program);
  const passes: Pass[] = [];
  /** The lines of the loop being gathered, by their steps' positions. */
  const gathered = new Map<number, Line>();
  const endLoop = (next: number): void => {
    const lines = [...gathered].map(([at, line]) =>
      present(last[at]) >= next ? { ...line, address: registers[at] } : line,
    );
    if (lines.length > 0) passes.push(compiled(machine, lines, strict));
    gathered.clear();
  };
  const operandAt = (position: number): Operand => {
    const step = present(steps[position]);
    if (step.op === "constant") return { constant: step.value };
    const line = [...gathered.keys()].indexOf(position);
    return line >= 0 ? { line } : { address: present(registers[position]) };
  };
  for (const [position, step] of steps.entries()) {
    const out = present(registers[position]);
    if (step.op === "constant") machine.fill(out, step.value, 0, CHUNK);
    if (!("args" in step)) continue;
    const { op, args } = step;
    if (!isInline(op) || gathered.size === MOST_LINES) endLoop(position);
    if (isInline(op)) gathered.set(position, { op, args: args.map(operandAt) });
    else {
      const [routine, [a = 0, b = 0]] = [machine.run[op], args.map((arg) => registers[arg])];
      passes.push((bytes) => routine(bytes, out, a, b));
    }
  }
  endLoop(steps.length);
  return passes;
}
