import { join } from "node:path";
import type { ModelMessage } from "ai";
import * as z from "zod";
import type { ModelRequest } from "../agent/model.ts";
import { EarthAgentError } from "../core/errors.ts";
import { writeFileAtomically } from "../core/files.ts";
import { redact } from "../core/secrets.ts";
import { JsonFile } from "./json-file.ts";
import { scoreRun } from "./score.ts";
import type { Truth } from "./truth.ts";

const conversation = z.object({ messages: z.array(z.looseObject({ role: z.string() })), tools: z.array(z.unknown()) });

export interface Exported {
  readonly written: number;
  /** Correct answers that would teach the wrong thing. */
  readonly leftOut: { readonly doubtedKey: number; readonly guessed: number };
}

const conversationPath = (folder: string, id: string): string => join(folder, "conversations", `${id}.json`);

/** In the form of Chat Completions, without pictures or private reasoning. */
function chatMessages({ role, content }: ModelMessage): object[] {
  if (typeof content === "string") return [{ role, content }];
  const parts = [...content];
  if (role === "tool") {
    return parts
      .filter((part) => part.type === "tool-result")
      .map(({ toolCallId, output }) => ({
        role,
        tool_call_id: toolCallId,
        content: "value" in output ? output.value : "",
      }));
  }
  const text = parts.map((part) => (part.type === "text" ? part.text : "")).join("");
  const calls = parts
    .filter((part) => part.type === "tool-call")
    .map(({ toolCallId, toolName, input }) => ({
      id: toolCallId,
      type: "function",
      function: { name: toolName, arguments: typeof input === "string" ? input : JSON.stringify(input) },
    }));
  return [calls.length > 0 ? { role, content: text || null, tool_calls: calls } : { role, content: text }];
}

/** Keeps the last request with its answer. The run's record has neither the system prompt nor the schemas. */
export function writeConversation(folder: string, id: string, request: ModelRequest, answer: string): Promise<void> {
  const messages = [
    ...(request.system ? [{ role: "system", content: request.system }] : []),
    ...request.messages.flatMap(chatMessages),
    { role: "assistant", content: answer },
  ];
  const tools = request.tools.map(({ name, description, schema }) => ({
    type: "function",
    function: { name, description, parameters: schema() },
  }));
  return writeFileAtomically(conversationPath(folder, id), `${redact(JSON.stringify({ messages, tools }))}\n`);
}

/** Writes the conversations that ended in the keyed answer as JSON Lines, for fine-tuning. */
export async function exportRuns(folders: readonly string[], truth: readonly Truth[], path: string): Promise<Exported> {
  const correct = folders.flatMap((folder) => {
    const { settings, questions } = scoreRun(folder, truth);
    if (!settings) {
      const problem = `${folder} is a run of the original, whose files hold no conversations.`;
      throw new EarthAgentError("unsupported_format", problem, 'Give a folder that "earth-agent bench run" wrote.');
    }
    return questions.filter(({ values }) => values.accuracy === 1).map((question) => ({ folder, ...question }));
  });
  const trusted = correct.filter((question) => !question.truth.doubted);
  const worked = trusted.filter(({ attempt }) => attempt.calls?.some(({ failure }) => !failure));
  const lines = worked.map((question) => {
    const file = new JsonFile(
      conversationPath(question.folder, question.truth.id),
      "Delete the question's result and resume the run.",
    );
    return `${JSON.stringify(file.read(conversation, file.content))}\n`;
  });
  if (lines.length > 0) await writeFileAtomically(path, lines.join(""));
  return {
    written: lines.length,
    leftOut: { doubtedKey: correct.length - trusted.length, guessed: trusted.length - worked.length },
  };
}
