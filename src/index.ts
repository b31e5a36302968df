// Everything here is a promise for good. `library/` narrows the inner types to what can be kept.
export { EarthAgentError, type ErrorCode } from "./core/errors.ts";
export { type CustomTool, defineTool, param, type ToolContext } from "./library/custom-tool.ts";
export { type QueryOptions, type QueryValue, query } from "./library/query.ts";
export { type AskOptions, ask, type RunOptions, replay } from "./library/runs.ts";
export { openToolbox, type Toolbox, type ToolboxOptions, type ToolInfo, type TypedToolbox } from "./library/toolbox.ts";
export type { ToolArguments, ToolName, ToolValue } from "./library/typed.ts";
export type { RunEvent, RunResult } from "./run/events.ts";
export type { ReplayResult } from "./run/replay.ts";
export type { Outcome } from "./toolbox/declare/outcome.ts";
export type { Kit } from "./toolbox/declare/tool.ts";
