import { unique } from "../core/collections.ts";
import { asList, isRecord, type Json, quote } from "../core/json.ts";
import { plural } from "../core/text.ts";
import { linesWithin } from "../core/tokens.ts";
import type { Profile } from "../engine/policy.ts";
import { DATA_GUIDES } from "../kits/data/guides.ts";
import { VIEW_IMAGE } from "../kits/data/view-image.ts";
import type { Run } from "../run/run.ts";
import { ranked } from "../toolbox/call/indirect.ts";
import type { Tool } from "../toolbox/declare/tool.ts";
import { catalogueOf } from "./catalogue.ts";
import type { Model } from "./model.ts";
import { CALL_TOOL, declaration, LOAD_TOOLS, type Offer, offerRecipe, offerTool } from "./offer.ts";
import type { LoopOptions } from "./options.ts";

/** Most questions need no other, so they save a turn. */
const DECLARED: Readonly<Record<Profile, readonly string[]>> = {
  standard: ["query"],
  earthbench: ["find_files", "calc_batch_image_mean"],
};
const MOST_PAGE_TOKENS = 4000;
/** Of the model's context, for what one call of `load_tools` shows. */
const PAGE_SHARE = 0.15;
const MOST_MATCHES = 4;

/**
 * What a model may call. The tools that a request declares never change within a run: a change would void the provider's
 * cache and Claude's earlier thinking. Others are read about through `load_tools`, and run through `call_tool`.
 */
export class ToolLoader {
  readonly declared: readonly Offer[];
  /** Those that only the catalogue names. */
  readonly undeclared: readonly Offer[];
  /** As many tools as the provider takes are declared, whatever they cost. */
  readonly isFull: boolean;
  private readonly offers: readonly Offer[];

  constructor(
    private readonly run: Run,
    private readonly model: Model,
    { harness, allTools, offeredRecipes = [] }: LoopOptions,
  ) {
    const { registry, setting } = run.toolbox;
    const offered = (tools: readonly Tool[]): Offer[] => tools.map((tool) => offerTool(tool, Boolean(setting.literal)));
    const named = (names: readonly string[]): Tool[] => names.flatMap((name) => registry.find(name) ?? []);
    const guides = offered(named(harness === "paper" ? [] : DATA_GUIDES.map(({ name }) => name)));
    const tools = [
      ...offered(unique([...registry.list(), ...named(model.sees ? [VIEW_IMAGE] : [])])),
      ...offeredRecipes.map(offerRecipe),
    ];
    this.offers = [...tools, ...guides];
    const room = (model.mostTools ?? Number.POSITIVE_INFINITY) - guides.length;
    const isWhole = harness === "paper" || (allTools && tools.length <= room);
    const first = allTools
      ? tools.slice(0, room - 2)
      : tools.filter(({ name }) => DECLARED[setting.profile].includes(name));
    this.declared = isWhole ? this.offers : [...first, ...guides, LOAD_TOOLS, CALL_TOOL];
    this.isFull = Boolean(allTools);
    this.undeclared = tools.filter((offer) => !this.declared.includes(offer));
  }

  find(name: string): Offer | undefined {
    return this.offers.find((offer) => offer.name === name);
  }

  callable(): Offer[] {
    return [...(this.declared.includes(LOAD_TOOLS) ? [LOAD_TOOLS] : []), ...this.offers];
  }

  /** Whether the model has been shown the tool's description. */
  wasShown(offer: Offer): boolean {
    const loads = this.run.events.filter((event) => event.type === "tools_loaded");
    return this.declared.includes(offer) || loads.some(({ tools }) => tools.includes(offer.name));
  }

  /** Answers a call of `load_tools`. */
  load(args: Json): string {
    const given = (isRecord(args) ? Object.values(args) : asList(args)).flat();
    const words = given.flatMap((word) =>
      typeof word === "string" && word.trim() ? word.trim().split(/\s*,\s*/) : [],
    );
    if (words.length === 0) return 'Name what to load, as in {"names": ["mean", "index"]}.';
    const found = words.map((word) => ({ word, offers: this.search(word) }));
    // What was asked for by name must not lose its room to a whole kit.
    const wanted = unique(found.toSorted((a, b) => a.offers.length - b.offers.length).flatMap(({ offers }) => offers));
    const room = Math.min(MOST_PAGE_TOKENS, PAGE_SHARE * this.model.contextTokens);
    const pages = wanted.map((offer) => `${offer.page?.() ?? declaration(offer)}\n`);
    const count = Math.max(1, linesWithin(pages, room).length);
    const left = wanted.slice(count).map(({ name, summary }) => `${name}: ${summary}`);
    if (wanted.length > 0)
      this.run.emit({ type: "tools_loaded", tools: wanted.slice(0, count).map(({ name }) => name) });
    return [
      ...pages.slice(0, count),
      ...found.flatMap(({ word, offers }) => (offers.length > 0 ? [] : `Nothing matches ${quote(word)}.`)),
      ...(left.length > 0 ? [`No room for ${plural(left.length, "more tool")}; load those you need by name.`] : []),
      ...linesWithin(left, room / 2),
    ]
      .join("\n")
      .trim();
  }

  private search(word: string): Offer[] {
    const { registry } = this.run.toolbox;
    const named = this.find(word);
    const kit = this.undeclared.filter((offer) => offer.kit === word.toLowerCase());
    if (named || kit.length > 0) return named ? [named] : kit;
    const meant = this.find(registry.meant(word)?.name ?? "");
    if (meant) return [meant];
    const matches = ranked(registry.list(), word).slice(0, MOST_MATCHES);
    return (matches.length > 0 ? matches : registry.nearest(word)).flatMap(({ name }) => this.find(name) ?? []);
  }

  catalogue(tokens: number): string {
    return catalogueOf(this.undeclared, this.run.toolbox.setting, tokens);
  }
}
