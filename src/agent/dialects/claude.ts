import { createHash, type Hash } from "node:crypto";
import type { ModelMessage, SystemModelMessage } from "ai";
import type { ModelRequest } from "../model.ts";
import { declaration } from "../offer.ts";

const CACHE_MARK = { anthropic: { cacheControl: { type: "ephemeral" } } };

function withoutThinking(message: ModelMessage): ModelMessage {
  if (message.role !== "assistant" || typeof message.content === "string") return message;
  return { role: "assistant", content: message.content.filter(({ type }) => type !== "reasoning") };
}

const fingerprint = (hash: Hash): string => hash.copy().digest("hex").slice(0, 16);

/**
 * Claude refuses a thinking block unless the system prompt, the tools and the messages before it are those that it was
 * written after. They change when memory is compacted, or when a run resumes beside new files or tools. So each reply is
 * stamped with what came before it, and goes back without its thinking once that differs.
 */
export function boundThinking({ system, tools, messages }: ModelRequest): {
  messages: ModelMessage[];
  stamp<Message extends ModelMessage>(reply: Message): Message;
} {
  const hash = createHash("sha256").update(JSON.stringify([system, tools.map(declaration)]));
  const sent = messages.map((message) => {
    const kept = message.providerOptions?.earthAgent?.prefix === fingerprint(hash) ? message : withoutThinking(message);
    hash.update(JSON.stringify(kept));
    return kept;
  });
  const earthAgent = { prefix: fingerprint(hash) };
  return {
    messages: sent,
    stamp: (reply) => ({ ...reply, providerOptions: { ...reply.providerOptions, earthAgent } }),
  };
}

/** Anthropic caches only up to a mark. The first serves other questions on the same data, and the second the next turn. */
export function markedForCaching(
  system: string | undefined,
  messages: readonly ModelMessage[],
): { system?: SystemModelMessage; messages: ModelMessage[] } {
  return {
    system: system === undefined ? undefined : { role: "system", content: system, providerOptions: CACHE_MARK },
    messages: messages.map((message, at) =>
      at === messages.length - 1 ? { ...message, providerOptions: CACHE_MARK } : message,
    ),
  };
}
