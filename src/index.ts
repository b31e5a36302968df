export { type AskOptions, ask } from "./agent/ask.ts";
export { EarthAgentError } from "./core/errors.ts";
export { openToolbox } from "./kits/open.ts";
export { replay } from "./run/replay.ts";
