import { range, unique } from "../../core/collections.ts";
import { badArgument, present, toFailure } from "../../core/errors.ts";
import type { Findings } from "../../core/findings.ts";
import { asList } from "../../core/json.ts";
import type { Policy } from "../../engine/policy.ts";
import { withClock } from "../../sensors/stamps.ts";
import { requireOwnFiles } from "../checks/stacks.ts";
import type { Label } from "../declare/outcome.ts";
import type { ToolDeclaration } from "../declare/tool.ts";
import type { Argument } from "./arguments.ts";
import { type Outputs, sharedDate } from "./outputs.ts";
import {
  cannotPair,
  commonLength,
  pairByPosition,
  pairByScene,
  pairsByScene,
  partnerRule,
  type Row,
  titleOf,
} from "./pairing.ts";
import type { Item, Selection } from "./selection.ts";

/** One run of a tool. */
export interface Invocation {
  readonly args: Readonly<Record<string, unknown>>;
  readonly inputs: readonly Item[];
  readonly label?: Label;
}

export interface InvocationPlan {
  readonly invocations: readonly Invocation[];
  /** The call's value is the list of the invocations' values. */
  readonly broadcasts: boolean;
}

export interface PlanSetting {
  readonly tool: ToolDeclaration;
  readonly policy: Policy;
  readonly findings: Findings;
  readonly outputs: Outputs;
}

const received = (item: Item): unknown => item.dataset ?? item.path;

function assign(args: Record<string, unknown>, { argument: { name }, key }: Selection, value: unknown): void {
  args[name] = key === undefined ? value : { ...(args[name] as object), [key]: value };
}

/** Whether a selection gives one file to each run or pair, rather than the same files to all. */
function isParallel({ argument, items, matched }: Selection, _: number, all: readonly Selection[]): boolean {
  const { arity } = argument.param;
  if (arity === "named" && all.every((other) => other.items.length === 1)) return false;
  if (arity !== "one" && arity !== "named") return arity === "each" || arity === "paired";
  // One undated match is a fixed layer. A dated one is the partner of its own date only.
  return argument.listed || (matched && (items.length > 1 || items[0]?.date !== undefined));
}

function pair(
  selections: readonly Selection[],
  otherLists: readonly Argument[],
  { tool, policy, findings }: PlanSetting,
): Row[] {
  const lengths = new Map(otherLists.map(({ name, value }) => [name, asList(value).length]));
  if (pairsByScene(selections)) {
    const rows = pairByScene(selections, findings);
    if (rows) commonLength(new Map([["the paired inputs", rows.length], ...lengths]), "error");
    if (rows) return rows;
    if (!tool.comparesDates && selections.some(({ matched }) => matched)) throw cannotPair(selections);
    if (selections.some(({ items }) => items.length > 1))
      findings.note("The sets share no dates or names, so they were paired in order.");
  }
  for (const selection of selections) lengths.set(titleOf(selection), selection.items.length);
  return pairByPosition(selections, lengths.size > 0 ? commonLength(lengths, policy.unequalLists) : 1);
}

/** Throws for an unreadable file, unless the original tool skipped such files and the profile follows it. */
function isReadable(item: Item, { param: { role } }: Argument, { policy, findings }: PlanSetting): boolean {
  if (!item.error) return true;
  const skips = policy.profile === "earthbench" && role?.kind === "raster" && role.skipsUnreadable;
  if (!skips || toFailure(item.error()).code === "forbidden_path") throw item.error();
  findings.warn("could not be read, and was left out.", { file: item.path });
  return false;
}

function warnOfMixedDates(inputs: readonly Item[], { tool, policy, findings }: PlanSetting): void {
  const days = unique(inputs.flatMap(({ date }) => (date?.length === 10 ? [date] : [])));
  if (days.length < 2 || tool.comparesDates || !policy.calibrated) return;
  findings.warn("was combined with a file of another date. Patterns pair files by date.", {
    file: inputs[0]?.path,
    caution: "wrong_partner",
  });
}

/** A list, or for a batch tool one plain name, must be as long as the inputs. Any other name is a template. */
function namesEachOutput({ param, value, listed }: Argument, matched: boolean): boolean {
  if (value === undefined) return false;
  const names = asList(value as string | string[]);
  const isTemplate = names.length === 1 && (/[*{]|[/\\]$/.test(names[0] ?? "") || (matched && !listed));
  return (listed || param.arity === "each") && !isTemplate;
}

/** Works out the runs that a call stands for: pairs its lists, repeats the rest, and names the outputs. */
export async function planInvocations(
  args: readonly Argument[],
  selections: readonly Selection[],
  setting: PlanSetting,
): Promise<InvocationPlan> {
  const empty = selections.find(({ items }) => items.length === 0);
  if (empty && (setting.policy.unequalLists === "error" || empty.argument.param.arity === "all")) {
    throw badArgument(
      `${empty.argument.name} of ${setting.tool.name} is an empty list.`,
      "Give at least one file, or a pattern.",
    );
  }
  const parallel = selections.filter(isParallel);
  const matched = parallel.some((selection) => selection.matched || selection.argument.origin);
  const outputs = args.filter(({ param }) => param.role?.kind === "output");
  const numberLists = args.filter(
    ({ param, listed, value }) => !param.role && param.arity === "one" && listed && Array.isArray(value),
  );
  const outputLists = outputs.filter((output) => namesEachOutput(output, matched));
  const pooled = parallel.some(({ argument }) => argument.param.arity === "paired");
  const rows = pair(parallel, [...numberLists, ...outputLists], setting).filter((row) =>
    row.every((item, index) => isReadable(item, present(parallel[index]).argument, setting)),
  );
  const spansDays = parallel.some(partnerRule);
  if (!spansDays) for (const row of rows) warnOfMixedDates(row, setting);
  const days = rows.map(([first]) => first?.date);
  const withTime = !pooled && unique(days).length < days.length;

  const common: Record<string, unknown> = Object.fromEntries(args.map(({ name, value }) => [name, value]));
  const fixed: Item[] = [];
  for (const selection of selections.filter((each) => !parallel.includes(each))) {
    const { argument, items } = selection;
    const usable = items.filter((item) => isReadable(item, argument, setting));
    const values = usable.map(received);
    assign(common, selection, argument.param.arity === "all" ? values : values[0]);
    for (const item of usable) fixed.push(item);
  }

  const invocations = range(pooled ? 1 : rows.length).map((position): Invocation => {
    const own = pooled ? rows.flat() : present(rows[position]);
    const [inputs, ownArgs] = [[...own, ...fixed], { ...common }];
    for (const [index, selection] of parallel.entries())
      assign(
        ownArgs,
        selection,
        pooled ? rows.map((row) => received(present(row[index]))) : received(present(own[index])),
      );
    for (const { name, value } of numberLists) ownArgs[name] = asList(value)[position];
    for (const output of outputs) {
      const names = asList(output.value as string | string[] | undefined);
      const [each, rules] = [outputLists.includes(output), output.param.role as Parameters<Outputs["name"]>[1]];
      const namesakes = own.length > 0 ? own : fixed;
      ownArgs[output.name] = setting.outputs.name(
        names[each ? position : 0],
        rules,
        namesakes,
        !each && !pooled && rows.length > 1,
        withTime,
      );
    }
    if (
      !pooled &&
      !spansDays &&
      own.length < inputs.length &&
      selections.every(({ argument }) => argument.param.arity === "one")
    )
      warnOfMixedDates(inputs, setting);
    if (setting.policy.calibrated) requireOwnFiles(inputs.flatMap(({ dataset }) => dataset ?? []));
    const written = outputs[0] && (ownArgs[outputs[0].name] as string);
    const file = written ?? inputs[0]?.path;
    const date = (spansDays ? own[0]?.date : undefined) ?? sharedDate(own.length > 0 ? own : inputs);
    const label = file
      ? { file, date: date && withClock(date, withTime ? own[0]?.clock : undefined) }
      : numberLists[0]?.origin?.labels?.[position];
    return { args: ownArgs, inputs, label };
  });
  const destinations = invocations.flatMap((invocation) => outputs.map(({ name }) => invocation.args[name] as string));
  await setting.outputs.check(
    destinations,
    selections.flatMap(({ items }) => items.map(({ path }) => path)),
  );
  const declaredAsList = parallel.some(
    ({ argument, items }) => argument.param.arity === "each" || argument.listed || items.length > 1,
  );
  return { invocations, broadcasts: !pooled && (declaredAsList || numberLists.length > 0 || rows.length !== 1) };
}
