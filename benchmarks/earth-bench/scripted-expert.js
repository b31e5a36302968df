// A stand-in for a model, on loopback. It makes each question's reference calls, and picks the option that the last
// result points to. It is shown no key. It shows what a harness costs when nothing goes wrong, not how well a model plans.
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { isDeepStrictEqual } from "node:util";

const OUTPUT = /^output_/;
const fileName = (path) => path.split("/").at(-1);
const isData = (value) => typeof value === "string" && value.startsWith("benchmark/data/");

/** `[{name, input, output}]` from an entry of question.json. */
export function expertSteps({ dialogs }) {
  return dialogs.flatMap(({ tool_calls = [] }, turn) =>
    tool_calls.map((call) => ({
      name: call.function.name,
      input: call.function.arguments,
      output: dialogs[turn + 1]?.content?.content,
    })),
  );
}

/** The option that holds this text's date, or else whose number is nearest to its first. */
export function optionFor(text, choices) {
  const numberIn = (some) => Number(/-?\d+(\.\d+)?(e-?\d+)?/.exec(some)?.[0]);
  const gaps = choices.map((choice) =>
    /^\d{4}-/.test(choice) ? Number(!text.includes(choice)) || 0 : Math.abs(numberIn(choice) - numberIn(text)),
  );
  const best = gaps.filter((gap) => gap === Math.min(...gaps));
  return best.length === 1 ? "ABCDEFGH"[gaps.indexOf(best[0])] : "none";
}

function patternOrNames(paths, listing) {
  const names = paths.map(fileName);
  const shared = (texts) => [...texts[0]].findIndex((letter, at) => texts.some((text) => text[at] !== letter));
  const head = names[0].slice(0, shared(names));
  const tail = names[0].slice(names[0].length - shared(names.map((name) => [...name].reverse())));
  const matched = listing.filter((name) => name.startsWith(head) && name.endsWith(tail));
  return isDeepStrictEqual(matched, names) ? `${head}*${tail}` : names;
}

/** Each style turns the reference steps into turns, and a turn is a list of calls. */
const STYLES = {
  verbatim: (steps) => steps.map((step) => [step]),

  /** As the paper's tools must be called: every path written out, and one call a scene, though all in one turn. */
  literal: (steps, tools) =>
    steps.map(({ name, input }) => {
      const { properties } = tools.find((tool) => tool.function.name === name).function.parameters;
      const listed = Object.keys(input).filter((key) => Array.isArray(input[key]) && properties[key].type === "string");
      return (input[listed[0]] ?? [0]).map((_, scene) => ({
        name,
        input: { ...input, ...Object.fromEntries(listed.map((key) => [key, input[key][scene]])) },
      }));
    }),

  /** As our prompt asks: a turn to load the tools, no listing, patterns for files, references for results, no output names. */
  compact([listing, ...all]) {
    // A largest value comes with its date, so nothing need be looked up by index.
    const steps = all.filter(({ name }) => name !== "get_list_object_via_indexes");
    const shorten = (value, earlier) => {
      const whole = earlier.findIndex(({ output }) => isDeepStrictEqual(output, value));
      if (whole >= 0) return `$r${whole + 1}`;
      const part = earlier.findIndex(({ output }) => Array.isArray(output) && output.includes(value));
      if (part >= 0) return `$r${part + 1}[${earlier[part].output.indexOf(value)}]`;
      if (isData(value)) return fileName(value);
      if (Array.isArray(value))
        return value.length > 1 && value.every(isData)
          ? patternOrNames(value, listing.output)
          : value.map((item) => shorten(item, earlier));
      if (typeof value !== "object") return value;
      const kept = Object.entries(value).filter(([key]) => !OUTPUT.test(key));
      return Object.fromEntries(kept.map(([key, item]) => [key, shorten(item, earlier)]));
    };
    const loading = { name: "load_tools", input: { names: [...new Set(steps.map(({ name }) => name))] } };
    return [
      [loading],
      ...steps.map(({ name, input }, index) => [
        { name: "call_tool", input: { name, arguments: shorten(input, steps.slice(0, index)) } },
      ]),
    ];
  },
};

function isAsked({ evaluation, choices }, prompt) {
  const lines = prompt.split("\n").map((line) => line.replace(/^[A-Z]\. ?/, ""));
  const first = lines.findIndex((_, at) =>
    (choices ?? []).every((choice, index) => lines[at + index] === String(choice)),
  );
  return first >= 0 && evaluation.some(({ question }) => prompt.includes(question));
}

function reply(questions, style, { messages, tools }) {
  const prompt = messages.find(({ role }) => role === "user").content;
  const question = Object.values(questions).find((candidate) => isAsked(candidate, prompt));
  const turn = messages.filter(({ role }) => role === "assistant").length;
  const calls = STYLES[style](expertSteps(question), tools)[turn];
  if (calls) {
    const tool_calls = calls.map(({ name, input }, index) => ({
      id: `call_${turn}_${index}`,
      type: "function",
      function: { name, arguments: JSON.stringify(input) },
    }));
    return { role: "assistant", content: null, tool_calls };
  }
  const result = messages.findLast(({ role }) => role === "tool").content.split("\n")[0];
  return {
    role: "assistant",
    content: `<Answer>${optionFor(result.replace(/^\$\w+ = /, ""), question.choices.map(String))}<Answer>`,
  };
}

/** Serves Chat Completions. `countTokens` measures the JSON of each request and reply. */
export async function serveExpert(questions, style, countTokens = (text) => text.length) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const body = await json(request);
    const message = reply(questions, style, body);
    const [prompt_tokens, completion_tokens] = [[body.tools, body.messages], message].map((part) =>
      countTokens(JSON.stringify(part)),
    );
    requests.push({ tokens: prompt_tokens, turn: body.messages.filter(({ role }) => role === "assistant").length });
    const choices = [{ index: 0, finish_reason: message.tool_calls ? "tool_calls" : "stop", message }];
    response.setHeader("content-type", "application/json");
    response.end(
      JSON.stringify({
        id: "scripted",
        created: 1,
        model: "scripted",
        choices,
        usage: { prompt_tokens, completion_tokens },
      }),
    );
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const flags = ["--model", "compatible:scripted-expert", "--base-url", `http://127.0.0.1:${server.address().port}/v1`];
  return { flags, requests, close: () => server.close().closeAllConnections() };
}
