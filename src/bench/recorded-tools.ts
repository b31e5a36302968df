import { copyFileSync, existsSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { mapValues, unique } from "../core/collections.ts";
import { EarthAgentError } from "../core/errors.ts";
import { isInside, writeAtomically } from "../core/files.ts";
import { asList, type Json, quote } from "../core/json.ts";
import { BUILT_IN_KITS } from "../kits/all.ts";
import type { ToolContext } from "../toolbox/declare/context.ts";
import type { Kit, ToolDeclaration } from "../toolbox/declare/tool.ts";
import { PERCEPTION_TOOLS } from "./failures.ts";
import type { Question } from "./questions.ts";
import { MASK_TOOLS, type Recording, readRecordings } from "./recorded-table.ts";

const FILLER = /^(a|an|and|at|both|furthest|image|in|is|located|of|on|position|side|situated|that|the)$/;
const POINTING = /north|south|east|west|left|right|top|bottom|small/;

const builtIn = (): ToolDeclaration[] => BUILT_IN_KITS.flatMap((kit) => kit.tools);

/** Without regard to case, hyphens and plurals. */
function wordsOf(prompt: string): string[] {
  const words = prompt.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  return words.filter((word) => !FILLER.test(word)).map((word) => word.replace(/s$|ernmost$|ern$/, ""));
}

/** Free text may be reworded. It may add only "largest", and must keep most words and every one that points. */
function isRewording(asked: string, recorded: string): boolean {
  const [words, known] = [wordsOf(asked), wordsOf(recorded)];
  const dropped = known.filter((word) => !words.includes(word));
  return (
    words.every((word) => known.includes(word) || word === "largest") &&
    dropped.length <= known.length / 3 &&
    !dropped.some((word) => POINTING.test(word))
  );
}

function sameBoxes(asked: unknown, recorded: unknown): boolean {
  const [a = [], b = []] = [asked, recorded].map((boxes) => asList(boxes).flat() as number[]);
  return a.length === b.length && a.every((value, index) => Math.abs(value - Number(b[index])) <= 1);
}

function rowFor(tool: string, rows: readonly Recording[], args: Record<string, unknown>): Recording | undefined {
  if (tool === "SAM2") return rows.find(({ boxes }) => sameBoxes(args.bbox, boxes));
  if (typeof args.text_prompt !== "string") return rows[0];
  const asked = args.text_prompt;
  const exact = rows.find(({ prompt }) => wordsOf(prompt).join() === wordsOf(asked).join());
  return (
    exact ??
    (tool === "RemoteSAM" && rows.length === 1 ? rows.find(({ prompt }) => isRewording(asked, prompt)) : undefined)
  );
}

/** Answers the eight model-backed tools from the benchmark's cache of results, as the original does. */
export class RecordedPerception {
  private readonly rows: readonly Recording[];

  constructor(private readonly path: string) {
    this.rows = readRecordings(path);
  }

  /** The tools for one question, which know only the rows of its folder. They never open an image. */
  kit({ folder }: Question): Kit {
    const tools = builtIn()
      .filter(({ name }) => PERCEPTION_TOOLS.includes(name))
      .map((tool): ToolDeclaration => {
        const images = Object.keys(tool.params).filter((name) => tool.params[name]?.role?.kind === "raster");
        return {
          ...tool,
          details: [tool.details, "Here it gives a recorded result; no model runs."].filter(Boolean).join(" "),
          params: mapValues(tool.params, (param, name) =>
            images.includes(name) ? { ...param, role: { kind: "file" } } : param,
          ),
          run: (args, context) => {
            const names = images.map((name) => `${folder}/${context.workspace.nameOf(String(args[name]))}`);
            return this.answer(tool.name, unique(names), args, context);
          },
        };
      });
    return {
      name: "perception",
      summary: BUILT_IN_KITS.find(({ name }) => name === "perception")?.summary ?? "",
      tools,
    };
  }

  /** Whether the expert needed nothing but the list of files, recorded results and arithmetic. */
  needsNoImagery({ expert }: Question): boolean {
    const tools = new Map(builtIn().map((tool) => [tool.name, tool]));
    const isRecorded = (name: string): boolean => PERCEPTION_TOOLS.includes(name) && !MASK_TOOLS.includes(name);
    const takesNoFile = (tool?: ToolDeclaration): boolean =>
      !!tool && Object.values(tool.params).every(({ role }) => !role);
    return (
      expert.some(({ name }) => isRecorded(name)) &&
      expert.every(({ name }) => name === "get_filelist" || isRecorded(name) || takesNoFile(tools.get(name)))
    );
  }

  private async answer(
    tool: string,
    images: string[],
    args: Record<string, unknown>,
    context: ToolContext,
  ): Promise<Json> {
    const ofImage = this.rows.filter((row) => unique(row.images).join() === images.join());
    const rows = ofImage.filter((row) => row.tool === tool);
    const row = rowFor(tool, rows, args);
    if (!row) {
      const known = unique(ofImage.map((other) => `${other.tool}${other.prompt && ` ${quote(other.prompt, 300)}`}`));
      throw new EarthAgentError(
        "no_model",
        `No result of ${tool} is recorded for ${images.join(" and ")}${rows.length > 0 ? " with these arguments" : ""}.`,
        `${known.length > 0 ? `Recorded for it: ${known.join(", ")}. ` : ""}Do not guess.`,
      );
    }
    const prompt = row.prompt && row.prompt !== args.text_prompt ? ` for ${quote(row.prompt, 300)}` : "";
    context.findings.note(`Recorded result${prompt}, from ${basename(this.path)}; no model ran.`);
    return MASK_TOOLS.includes(tool)
      ? context.wrote(await this.copyMask(String(row.result), String(args.output_path)))
      : row.result;
  }

  private async copyMask(name: string, target: string): Promise<string> {
    const masks = resolve(dirname(this.path), "model_out");
    const source = join(masks, name.replace(/^.*?model_out\//, ""));
    if (!isInside(masks, source) || !existsSync(source))
      throw new EarthAgentError("no_model", `The recorded mask ${quote(name)} is not in ${masks}.`, "Do not guess.");
    await writeAtomically(target, (temporary) => copyFileSync(source, temporary));
    return target;
  }
}
