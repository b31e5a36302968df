import { createHash } from "node:crypto";
import { existsSync, renameSync } from "node:fs";
import { join } from "node:path";
import { stampOf } from "../../core/files.ts";
import { optionalFolder } from "../../core/optional.ts";

/** The little of a node-llama-cpp sequence that is used here. */
export interface Sequence {
  readonly contextTokens: readonly number[];
  clearHistory(): Promise<void>;
  evaluateWithoutGeneratingNewTokens(tokens: number[]): Promise<void>;
  saveStateToFile(path: string): Promise<unknown>;
  loadStateFromFile(path: string, options: { acceptRisk: true }): Promise<void>;
}

/** Brings the model to the end of a prompt's unchanging opening. That is most of the work, so it is kept on disk. */
export async function readOpening(sequence: Sequence, tokens: number[], modelPath: string): Promise<void> {
  const isRead = (): boolean => tokens.every((token, at) => sequence.contextTokens[at] === token);
  if (isRead()) return;
  // A state fits only the weights and the runtime that made it.
  const key = createHash("sha256")
    .update(`${modelPath} ${stampOf(modelPath)}`)
    .digest("hex");
  const path = join(optionalFolder("local-model"), `${key}.state`);
  if (existsSync(path)) await sequence.loadStateFromFile(path, { acceptRisk: true });
  if (isRead()) return;
  await sequence.clearHistory();
  await sequence.evaluateWithoutGeneratingNewTokens(tokens);
  await sequence.saveStateToFile(`${path}.${process.pid}`);
  renameSync(`${path}.${process.pid}`, path);
}
