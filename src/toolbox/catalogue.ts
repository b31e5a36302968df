import { unique } from "../core/collections.ts";
import { EarthAgentError } from "../core/errors.ts";
import { quote } from "../core/json.ts";
import { didYouMean } from "../core/text.ts";
import type { Kit, Tool } from "./tool.ts";

/** The tools on offer, by name and by kit. */
export class Catalogue {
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

  /** A catalogue of these tools alone, all of them listed. */
  only(names: readonly string[]): Catalogue {
    const tools = unique(names).map((name) => ({ ...this.get(name), hidden: false }));
    const kits = new Map(this.kits.map((kit) => [kit.name, kit]));
    return new Catalogue([...kits.values()].map((kit) => ({ ...kit, tools: tools.filter((t) => t.kit === kit.name) })));
  }

  find(name: string): Tool | undefined {
    return this.byName.get(name);
  }

  get(name: string): Tool {
    const tool = this.find(name);
    if (tool) return tool;
    const hint = didYouMean(
      name,
      this.list().map((candidate) => candidate.name),
    );
    throw new EarthAgentError(
      "unknown_tool",
      `There is no tool named ${quote(name)}.`,
      `${hint}Choose one from the catalogue ("earth-agent tools").`,
    );
  }
}
