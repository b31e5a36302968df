import { unique } from "../../core/collections.ts";
import { EarthAgentError } from "../../core/errors.ts";
import { isRecord, quote } from "../../core/json.ts";
import { nearest } from "../../core/text.ts";
import { signature } from "../declare/schema.ts";
import type { Kit, Tool } from "../declare/tool.ts";
import { parameterMeant, toolMeant, wordsOf } from "./repair.ts";

/** The tools on offer, by name and by kit. */
export class ToolRegistry {
  private readonly byName = new Map<string, Tool>();

  constructor(readonly kits: readonly Kit[]) {
    for (const kit of kits) {
      for (const tool of kit.tools) {
        if (this.byName.has(tool.name)) {
          throw new EarthAgentError(
            "usage",
            `Two tools are named ${tool.name}.`,
            `Rename the one in the ${kit.name} kit.`,
          );
        }
        this.byName.set(tool.name, { ...tool, kit: kit.name });
      }
    }
  }

  /** The listed tools of some kits, or of all. */
  list(kitNames?: readonly string[]): Tool[] {
    const known = unique(this.kits.map((kit) => kit.name));
    const unknown = kitNames?.find((name) => !known.includes(name));
    if (unknown !== undefined) {
      throw new EarthAgentError(
        "usage",
        `There is no kit named ${quote(unknown)}.`,
        `The kits are: ${known.join(", ")}.`,
      );
    }
    return [...this.byName.values()].filter((tool) => !tool.hidden && (kitNames ?? known).includes(tool.kit));
  }

  /** A registry of these tools alone, all of them listed. */
  only(names: readonly string[]): ToolRegistry {
    const tools = unique(names).map((name) => ({ ...this.get(name), hidden: false }));
    const kits = new Map(this.kits.map((kit) => [kit.name, kit]));
    return new ToolRegistry(
      [...kits.values()].map((kit) => ({ ...kit, tools: tools.filter((t) => t.kit === kit.name) })),
    );
  }

  find(name: string): Tool | undefined {
    return this.byName.get(name);
  }

  /** The tool of this name, or the only one that a slip in it can mean. */
  meant(name: string): Tool | undefined {
    return this.find(name) ?? toolMeant(name, [...this.byName.values()]);
  }

  /** `given` are the arguments of the call, whose names help to tell which tool was wanted. */
  get(name: string, given?: unknown): Tool {
    const tool = this.find(name);
    if (tool) return tool;
    const close = this.nearest(name, isRecord(given) ? Object.keys(given) : []);
    const calls = close.map((each) => `${signature(each)}: ${each.summary}`);
    throw new EarthAgentError(
      "unknown_tool",
      `There is no tool named ${quote(name)}.`,
      close.length > 0
        ? `The nearest: ${close.map((each) => each.name).join(", ")}.\n${calls.join("\n")}`
        : "Choose one from the catalogue of tools.",
    );
  }

  /** By spelling, by the rarer words of name and summary, and by the parameters that were given. */
  nearest(name: string, keys: readonly string[] = []): Tool[] {
    const tools = this.list();
    const spelled = nearest(
      name,
      tools.map((tool) => tool.name),
    );
    const stems = (text: string): string[] => wordsOf(text).map((word) => word.replace(/s$/, "").slice(0, 6));
    const vocabularies = tools.map((tool) => new Set(stems(`${tool.name} ${tool.summary}`)));
    const words = unique(stems(name.slice(0, 200)));
    const weights = words.map((word) => vocabularies.filter((known) => known.has(word)).length ** -0.5);
    const scored = tools.map((tool, index) => {
      const shared = words.reduce(
        (sum, word, at) => sum + (vocabularies[index]?.has(word) ? (weights[at] ?? 0) : 0),
        0,
      );
      const spelling = spelled.includes(tool.name) ? 0.5 - 0.1 * spelled.indexOf(tool.name) : 0;
      const taken = keys.filter((key) => Object.hasOwn(tool.params, key) || parameterMeant(key, tool)).length;
      return { tool, score: shared + spelling + taken / (keys.length || 1) };
    });
    const best = scored.filter(({ score }) => score > 0.25).sort((a, b) => b.score - a.score);
    return best.slice(0, 3).map(({ tool }) => tool);
  }
}
