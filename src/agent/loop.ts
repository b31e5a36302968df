import { APICallError, generateText, type ModelMessage, RetryError, type ToolResultPart } from "ai";
import { EarthAgentError, messageOf } from "../core/errors.ts";
import { toJson } from "../core/json.ts";
import type { Ending } from "../run/events.ts";
import type { Run } from "../run/run.ts";
import { takeInventory } from "../toolbox/inventory.ts";
import { outcomeText } from "../toolbox/outcome-text.ts";
import { offer } from "./offer.ts";
import { DEFAULT_MAX_STEPS, type LoopOptions } from "./options.ts";
import { systemPrompt } from "./prompt.ts";
import type { Model } from "./providers.ts";

function modelError(model: Model, error: unknown): EarthAgentError {
  const cause = RetryError.isInstance(error) ? error.lastError : error;
  const status = APICallError.isInstance(cause) ? cause.statusCode : undefined;
  const fix =
    status === 401 || status === 403
      ? `Check ${model.keyVariable}.`
      : "Check the model's name and address, and try again.";
  return new EarthAgentError(
    "model_error",
    `${model.spec} failed${status ? ` with status ${status}` : ""}: ${messageOf(cause).replace(/\.?$/, ".")}`,
    fix,
  );
}

/** The paper's ReAct loop: the model picks tools, their results join its memory, and it goes on until it answers. */
export async function reasonAndAct(run: Run, question: string, model: Model, options: LoopOptions): Promise<Ending> {
  const { maxSteps = DEFAULT_MAX_STEPS, maxTokens = Number.POSITIVE_INFINITY, temperature } = options;
  const paper = options.harness === "paper";
  const { catalogue, workspace } = run.toolbox;
  const request = {
    model: model.client,
    temperature,
    system: paper ? undefined : systemPrompt(await takeInventory(workspace)),
    tools: offer(catalogue.list(), paper),
    abortSignal: run.signal,
  };
  const memory: ModelMessage[] = [{ role: "user", content: question }];
  for (let turn = 1; turn <= maxSteps; turn++) {
    if (run.usage.inputTokens + run.usage.outputTokens >= maxTokens) {
      const message = `The model had not answered after ${maxTokens} tokens.`;
      return { reason: "token_limit", answer: null, error: { code: "no_answer", message } };
    }
    const began = performance.now();
    const { text, toolCalls, response, usage } = await generateText({ ...request, messages: memory }).catch(
      (error: unknown) => {
        throw modelError(model, error);
      },
    );
    // Kept whole: some providers need their reasoning fields back unchanged.
    const reply = response.messages.filter(({ role }) => role === "assistant");
    const tokens = { inputTokens: usage.inputTokens ?? 0, outputTokens: usage.outputTokens ?? 0 };
    run.emit({
      type: "model_replied",
      turn,
      text,
      messages: toJson(reply),
      usage: tokens,
      ms: Math.round(performance.now() - began),
    });
    if (toolCalls.length === 0 && text.trim()) return { reason: "answered", answer: text.trim() };
    if (toolCalls.length === 0)
      throw new EarthAgentError("model_error", `${model.spec} gave an empty reply.`, "Ask again.");
    const results: ToolResultPart[] = [];
    for (const { toolCallId, toolName, input } of toolCalls) {
      const outcome = await run.call(toolName, input);
      const value =
        paper && outcome.ok ? JSON.stringify(outcome.value) : outcomeText(outcome, (path) => workspace.nameOf(path));
      results.push({
        type: "tool-result",
        toolCallId,
        toolName,
        output: { type: outcome.ok ? "text" : "error-text", value },
      });
    }
    memory.push(...reply, { role: "tool", content: results });
  }
  const message = `The model had not answered after ${maxSteps} steps. Allow more with --max-steps.`;
  return { reason: "step_limit", answer: null, error: { code: "no_answer", message } };
}
