// Asks questions of a model that has no API: each request is written to a file, and its reply is awaited in another.
// Usage: node benchmarks/agent/relay.js SHARED FOLDER [ID_PATTERN]
// FOLDER/ID.TURN.request.json is a Chat Completions request. FOLDER/ID.TURN.reply.json is the answer as a JSON string,
// or a list of [tool, arguments]. A reply that is already there is used at once, so a finished folder can be run again.
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { ask } from "../../dist/index.js";

const [shared, folder, pattern = ""] = process.argv.slice(2);
const questions = JSON.parse(readFileSync(new URL("relay-questions.json", import.meta.url), "utf8"));
const turns = new Map();
mkdirSync(folder, { recursive: true });

function messageOf(reply, turn) {
  if (typeof reply === "string") return { role: "assistant", content: reply };
  const tool_calls = reply.map(([name, args], at) => ({
    id: `call_${turn}_${at}`,
    type: "function",
    function: { name, arguments: JSON.stringify(args) },
  }));
  return { role: "assistant", content: null, tool_calls };
}

const server = createServer(async (incoming, response) => {
  const request = await json(incoming);
  const replies = request.messages.filter(({ role }) => role === "assistant");
  const file = (kind) => join(folder, `${request.model}.${replies.length + 1}.${kind}.json`);
  writeFileSync(file("request"), JSON.stringify(request));
  turns.set(request.model, {
    first: turns.get(request.model)?.first ?? countTokens(JSON.stringify([request.messages, request.tools])),
    calls: replies.flatMap(({ tool_calls = [] }) => tool_calls).length,
    turns: replies.length + 1,
  });
  while (!existsSync(file("reply"))) await sleep(500);
  const message = messageOf(JSON.parse(readFileSync(file("reply"), "utf8")), replies.length);
  response.end(JSON.stringify({ choices: [{ message }] }));
}).listen(0, "127.0.0.1");
await once(server, "listening");

const baseUrl = `http://127.0.0.1:${server.address().port}/v1`;
const rows = await Promise.all(
  questions
    .filter(({ id }) => new RegExp(pattern).test(id))
    .map(async ({ id, data, question }) => {
      const place = { data: [join(shared, data)], out: join(folder, "runs", id) };
      const result = await ask(question, { model: `compatible:${id}`, baseUrl, contextTokens: 128_000, ...place });
      const failed = result.steps.filter(({ outcome }) => !outcome.ok).length;
      const flagged = (result.evidence ?? []).filter(({ source }) => source === "none" || source === "argument");
      return { id, ...turns.get(id), failed, flagged: flagged.map(({ text }) => text).join(" "), end: result.reason };
    }),
);
server.close();

const sum = (key) => rows.reduce((total, row) => total + row[key], 0);
const counts = rows.map(({ calls }) => calls).sort((a, b) => a - b);
console.table(rows);
console.log(`median calls ${counts[counts.length >> 1]}; ${sum("failed")} of ${sum("calls")} calls failed`);
