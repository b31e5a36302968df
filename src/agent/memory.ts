import { existsSync, readFileSync } from "node:fs";
import type { ModelMessage } from "ai";
import { quote } from "../core/json.ts";
import { estimateTokens, linesWithin } from "../core/tokens.ts";
import { isQuestion } from "../run/record.ts";
import type { Run } from "../run/run.ts";
import { headline } from "../toolbox/call/outcome-text.ts";

const PICTURE_TOKENS = 1000;
const LONGEST_PART = 240;
/** Of the room for memory: what is kept whole after compacting, and what the digest of the rest may take. */
const KEPT_SHARE = 0.4;
const DIGEST_SHARE = 0.3;

/** A question, or a reply with what the model was told in return. One is never split. */
interface Exchange {
  readonly messages: ModelMessage[];
  readonly pictures: string[];
  /** What is left of it after compacting. */
  readonly digest: string[];
  readonly question?: string;
  awaitsResults?: boolean;
}

const clip = (text: string): string => (text.length > LONGEST_PART ? `${text.slice(0, LONGEST_PART)}…` : text);
const said = (content: string): ModelMessage => ({ role: "user", content });

/** Memory is read from the run's events on every turn, so a run that is resumed remembers just what it did before. */
function exchangesOf({ events, toolbox }: Run): Exchange[] {
  const exchanges: Exchange[] = [];
  for (const event of events) {
    const last = exchanges.at(-1);
    if (isQuestion(event)) {
      const { question } = event;
      // No provider accepts calls without results.
      if (last?.awaitsResults) last.messages.splice(0, Infinity, said(["(Interrupted.)", ...last.digest].join("\n")));
      exchanges.push({ messages: [said(question)], pictures: [], digest: [`Question: ${clip(question)}`], question });
    } else if (event.type === "model_replied") {
      const awaitsResults = event.calls.length > 0;
      const digest = awaitsResults || !event.text ? [] : [`You said: ${clip(event.text)}`];
      exchanges.push({ messages: [...(event.messages as ModelMessage[])], pictures: [], digest, awaitsResults });
    } else if (event.type === "model_told" && last) {
      last.messages.push(...(event.messages as ModelMessage[]));
      last.pictures.push(...(event.pictures ?? []));
      last.awaitsResults = false;
    } else if (event.type === "tool_finished") {
      const { tool, args, outcome } = event;
      const result = outcome.ok
        ? [clip(headline(outcome, (path) => toolbox.workspace.nameOf(path))), ...outcome.warnings.map(clip)]
        : [`failed: ${clip(outcome.error.message)}`];
      last?.digest.push(`$${outcome.id} = ${tool} ${quote(args, LONGEST_PART)} → ${result.join(" Warning: ")}`);
    }
  }
  return exchanges;
}

/** Pictures go in a message of their own: few providers take them in a tool's result. */
function spelledOut({ messages, pictures }: Exchange, sees: boolean): ModelMessage[] {
  const images = pictures
    .filter((path) => sees && existsSync(path))
    .map((path) => ({ type: "image" as const, image: readFileSync(path), mediaType: "image/png" }));
  if (images.length === 0) return messages;
  return [...messages, { role: "user", content: [{ type: "text", text: "From view_image:" }, ...images] }];
}

function tokensOf({ messages, pictures }: Exchange): number {
  const text = JSON.stringify(messages, (key, value) => (key === "providerOptions" ? undefined : value));
  return estimateTokens(text) + PICTURE_TOKENS * pictures.length;
}

/** The latest lines that fit, and the question in full. Results keep their ids, so none is lost to a later call. */
function digestOf(exchanges: readonly Exchange[], count: number, room: number): ModelMessage {
  const all = exchanges.slice(0, count).flatMap(({ digest }) => digest);
  const lines = linesWithin(all.toReversed(), DIGEST_SHARE * room).reverse();
  const current = exchanges.findLastIndex(({ question }) => question !== undefined);
  const question = current < count ? `\n\nThe question: ${exchanges[current]?.question}` : "";
  return said(
    `So far, in short (every id still works):\n${lines.length < all.length ? "…\n" : ""}${lines.join("\n")}${question}`,
  );
}

/** The messages for the next request. Where they would pass `room` tokens, the older ones become a digest. */
export function recall(run: Run, room: number, sees: boolean): ModelMessage[] {
  const exchanges = exchangesOf(run);
  let compacted = run.events.findLast((event) => event.type === "memory_compacted")?.exchanges ?? 0;
  const sizes = exchanges.map((exchange, index) => (index < compacted ? 0 : tokensOf(exchange)));
  const sizeFrom = (start: number): number => sizes.slice(start).reduce((sum, size) => sum + size, 0);
  if (sizeFrom(compacted) > (compacted > 0 ? 1 - DIGEST_SHARE : 1) * room) {
    const before = compacted;
    while (compacted < exchanges.length - 1 && sizeFrom(compacted) > KEPT_SHARE * room) compacted++;
    const last = exchanges.at(-1);
    if (last?.question === undefined && sizeFrom(compacted) > (1 - DIGEST_SHARE) * room) compacted = exchanges.length;
    if (compacted > before) run.emit({ type: "memory_compacted", exchanges: compacted });
  }
  const kept = exchanges.slice(compacted).flatMap((exchange) => spelledOut(exchange, sees));
  if (compacted === 0) return kept;
  // A reminder is still due even when the reply that it follows had to go.
  const due = kept.length === 0 ? exchanges.at(-1)?.messages.filter(({ role }) => role === "user") : undefined;
  return [digestOf(exchanges, compacted, room), ...(due ?? kept)];
}
