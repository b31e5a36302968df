import { basename } from "node:path";
import { unique } from "../core/collections.ts";
import { present } from "../core/errors.ts";
import { type Content, Markup, markup } from "../core/markup.ts";
import { plural } from "../core/text.ts";
import { BUILT_IN_KITS } from "../kits/all.ts";
import type { StopReason } from "../run/events.ts";
import { describeVerdict } from "../run/verdict.ts";
import type { KeyFigures } from "./key-figures.ts";
import { anchorOf, duration, separated, stepLink, table } from "./parts.ts";
import { type Passage, passagesOf } from "./passages.ts";
import { stepCard } from "./steps.ts";
import { type Exchange, isGood, type Story } from "./story.ts";
import { STYLE } from "./style.ts";

/** The page runs no script and loads nothing, whatever found its way into it. */
const CONTENT_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'";
const INPUTS_SHOWN_OPEN = 12;
const EARTHBENCH_NOTICE =
  "The earthbench profile gives the numbers of the paper's tools, which depart from some of these definitions. They may ignore the scales and nodata that the maps apply.";

const ENDINGS: Readonly<Record<StopReason, string>> = {
  answered: "The answer was empty.",
  step_limit: "The model ran out of steps.",
  token_limit: "The model ran out of tokens.",
  time_limit: "The model ran out of time.",
  repetition: "The model kept repeating its calls.",
  unanswerable: "There is no answer.",
  cancelled: "The run was cancelled.",
  failed: "The run failed.",
};

function section(title: string, content: readonly Content[]): Content {
  return content.some(Boolean) && markup`<section><h2>${title}</h2>\n${content}</section>\n`;
}

const isUntraced = ({ source }: Passage): boolean => source === "none" || source === "argument";

function passage(part: Passage): Content {
  const { text, source, step } = part;
  if (isUntraced(part)) return markup`<mark title="No tool produced this number">${text}</mark>`;
  if (source !== "result" || !step) return text;
  return markup`<a href="#${anchorOf(step)}" data-step="$${step}" title="From step $${step}">${text}</a>`;
}

/** Models write Markdown. Its bold type is the one mark that reads badly as plain text. */
function withBold({ source }: Markup): Markup {
  return new Markup(source.replace(/\*\*(?=[^\s/.])([^*\n]+)\*\*/g, "<strong>$1</strong>"));
}

function answerOf(exchange: Exchange, story: Story): Content {
  const { ending } = exchange;
  if (!ending)
    return markup`<p class="notice failed"><b>There is no answer.</b> The record ends before the run did: it was stopped, or is still going.</p>`;
  const stopped = ENDINGS[ending.reason] ?? ENDINGS.unanswerable;
  if (!ending.answer)
    return markup`<p class="notice failed"><b>${stopped}</b> ${ending.reason !== "cancelled" && ending.error?.message.replace(/^No answer\. /, "")}</p>`;
  const untraced = unique((ending.evidence ?? []).filter(isUntraced).map(({ text }) => text));
  return [
    markup`<div class="answer" dir="auto">${withBold(markup`${passagesOf(exchange, story.steps).map(passage)}`)}</div>`,
    ending.forced && markup`<p class="notice"><b>Unfinished.</b> ${stopped} It answered from what it had.</p>`,
    untraced.length > 0 &&
      markup`<p class="notice"><b>No tool produced ${untraced.join("; ")}.</b> Do not rely on a marked number.</p>`,
  ];
}

function verdictOf({ judged }: Story): Content {
  if (!judged) return undefined;
  const [verdict, ...changes] = describeVerdict(judged);
  return markup`<p class="notice verdict ${judged.verdict}"><b>${verdict}</b>${changes.map((change) => `\n${change}`)}</p>`;
}

function facts({ started, exchanges, steps, models }: Story): Content {
  const endings = exchanges.flatMap(({ ending }) => ending ?? []);
  const tokens = endings.reduce((sum, { usage }) => sum + usage.inputTokens + usage.outputTokens, 0);
  return separated(
    [
      `${String(started.time).slice(0, 16).replace("T", " ")} UTC`,
      started.replayOf && `Replay of ${basename(started.replayOf)}`,
      started.model === "none" ? "No model" : `Model ${models.join(", ")}`,
      `Profile ${started.profile}`,
      plural(steps.length, "step"),
      endings.length > 0 && duration(endings.reduce((sum, { ms }) => sum + ms, 0)),
      tokens > 0 && plural(tokens, "token"),
    ],
    " · ",
  );
}

function figuresOf({ figures, problems }: KeyFigures): Content {
  const shown = figures.map(
    ({ image, description, steps, remark }) =>
      markup`<figure><img src="${image}" alt="${description}"><figcaption>From ${separated(steps.map(stepLink), ", ")}. ${remark}</figcaption></figure>\n`,
  );
  return [
    shown.length > 0 && markup`<div class="figures">${shown}</div>`,
    problems.map((problem) => markup`<p class="soft">${problem}</p>`),
  ];
}

function warningsOf({ steps }: Story): Content {
  const items = steps
    .filter(isGood)
    .flatMap(({ id, finished }) =>
      finished.outcome.warnings.map((warning) => markup`<li>${stepLink(id)} ${warning}</li>`),
    );
  return items.length > 0 && markup`<div class="notice"><ul>${items}</ul></div>`;
}

function inputsOf({ started, inputs }: Story): Content[] {
  const rows = inputs.map(({ name, bytes, sha256 }) => [
    name,
    bytes.toLocaleString("en"),
    markup`<code title="${sha256}">${sha256.slice(0, 12)}</code>`,
  ]);
  return [
    markup`<p>${plural(inputs.length, "file")} read from ${separated(
      started.data.map((folder) => markup`<code>${folder}</code>`),
      ", ",
    )}.</p>`,
    rows.length > 0 &&
      markup`<details class="inputs"${rows.length <= INPUTS_SHOWN_OPEN && " open"}><summary>Sizes and checksums</summary>${table(["File", "Bytes", "SHA-256 begins"], rows)}</details>`,
  ];
}

function methodsOf({ steps, started }: Story): Content[] {
  const tools = BUILT_IN_KITS.flatMap((kit) => kit.tools);
  const methods = unique(steps.filter(isGood).map(({ tool }) => tool)).map((name) => {
    const {
      summary = "Not one of the built-in tools.",
      details,
      source,
    } = tools.find((tool) => tool.name === name) ?? {};
    return markup`<div class="method"><h3>${name}</h3><p>${summary} <span class="soft">${details}</span></p>${source && markup`<p>Source: <cite>${source}</cite></p>`}</div>\n`;
  });
  const departs = started.profile === "earthbench" && methods.length > 0;
  return [departs && markup`<p class="notice">${EARTHBENCH_NOTICE}</p>`, ...methods];
}

/** A word that a shell takes as it is. */
function shellWord(text: string): string {
  if (/^[\w./:@+,-]+$/.test(text)) return text;
  return process.platform === "win32" ? `"${text}"` : `'${text.replaceAll("'", "'\\''")}'`;
}

export function reportPage(story: Story, figures: KeyFigures): string {
  const { started, exchanges, steps, folder } = story;
  const latest = present(exchanges.at(-1));
  const earlier = exchanges
    .slice(0, -1)
    .map((exchange) => markup`<h3 dir="auto">${exchange.question}</h3>${answerOf(exchange, story)}`);
  const replay = markup`<p>This repeats every step without a model, and says what has changed:</p><pre>earth-agent replay ${shellWord(folder)}</pre>`;
  const sections = [
    section("Warnings", [warningsOf(story)]),
    section("Earlier questions", earlier),
    section(
      "Steps",
      steps.map((step) => stepCard(step, story)),
    ),
    section("Inputs", inputsOf(story)),
    section("Methods", methodsOf(story)),
    section("Replay", [steps.length > 0 && replay]),
  ];
  return markup`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${CONTENT_POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${latest.question}</title>
<style>${STYLE}</style>
</head>
<body>
<header><div class="brand">earth-agent report</div><h1 dir="auto">${latest.question}</h1><p class="soft">${facts(story)}</p></header>
<main>
${verdictOf(story)}${answerOf(latest, story)}
${figuresOf(figures)}
${sections}</main>
<footer>${basename(folder)}, run by earth-agent ${started.productVersion}. The full record is run.jsonl in that folder.</footer>
</body>
</html>
`.source;
}
