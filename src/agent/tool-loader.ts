import { groupBy, unique } from "../core/collections.ts";
import { asList, isRecord, type Json, quote } from "../core/json.ts";
import { listSome, plural } from "../core/text.ts";
import { estimateTokens, linesWithin } from "../core/tokens.ts";
import { VIEW_IMAGE } from "../kits/data/view-image.ts";
import type { Run } from "../run/run.ts";
import type { Model } from "./model.ts";
import { LOAD_TOOLS, type Offer, offerRecipe, offerTool, tokensOf } from "./offer.ts";
import type { LoopOptions } from "./options.ts";

/** Most questions need these, so they save a turn. */
const LOADED_FROM_THE_START = ["find_files", "calc_batch_image_mean"];
/** Of the model's context, for schemas. Beyond it, those least recently asked for are put back. */
const SCHEMA_SHARE = 0.3;
const LISTING_TOKENS = 1500;

/** What a model may call, and which schemas it has in front of it. */
export class ToolLoader {
  readonly offers: readonly Offer[];
  /** Every schema is always sent, so there is nothing to load. */
  readonly whole: boolean;

  constructor(
    private readonly run: Run,
    private readonly model: Model,
    { harness, allTools, offeredRecipes = [] }: LoopOptions,
  ) {
    const { registry, setting } = run.toolbox;
    const viewer = model.sees ? registry.find(VIEW_IMAGE) : undefined;
    const tools = unique([...registry.list(), ...(viewer ? [viewer] : [])]);
    this.offers = [
      ...tools.map((tool) => offerTool(tool, Boolean(setting.literal))),
      ...offeredRecipes.map(offerRecipe),
    ];
    this.whole = harness === "paper" || Boolean(allTools);
  }

  find(name: string): Offer | undefined {
    return this.offers.find((offer) => offer.name === name);
  }

  callable(): Offer[] {
    return [...(this.whole ? [] : [LOAD_TOOLS]), ...this.offers];
  }

  atFirst(): Offer[] {
    return [LOAD_TOOLS, ...LOADED_FROM_THE_START.flatMap((name) => this.find(name) ?? [])];
  }

  /** In the order of their first loading, which lets a provider reuse what it has cached. */
  loaded(): readonly Offer[] {
    if (this.whole) return this.offers;
    const asked = this.run.events.flatMap((event) => (event.type === "tools_loaded" ? event.tools.toReversed() : []));
    const names = [...LOADED_FROM_THE_START, ...asked];
    let room = SCHEMA_SHARE * this.model.contextTokens;
    const kept = unique(names.toReversed())
      .flatMap((name) => this.find(name) ?? [])
      .filter((offer, index) => {
        room -= tokensOf([offer]);
        return room >= 0 || index === 0;
      });
    return [LOAD_TOOLS, ...kept.toSorted((a, b) => names.indexOf(a.name) - names.indexOf(b.name))];
  }

  /** Answers a call of `load_tools`. */
  load(args: Json): string {
    const given = (isRecord(args) ? Object.values(args) : asList(args)).flat();
    const words = given.flatMap((word) =>
      typeof word === "string" && word.trim() ? word.trim().split(/\s*,\s*/) : [],
    );
    if (words.length === 0) return 'Name what to load, as in {"names": ["mean", "index"]}.';
    const found = words.map((word) => ({ word, offers: this.search(word) }));
    const wanted = unique(found.flatMap(({ offers }) => offers));
    if (wanted.length > 0) this.run.emit({ type: "tools_loaded", tools: wanted.map(({ name }) => name) });
    const loaded = this.loaded();
    const [done, left] = [true, false].map((is) => wanted.filter((offer) => loaded.includes(offer) === is));
    const listing = linesWithin(left?.map(({ name, summary }) => `${name}: ${summary}`) ?? [], LISTING_TOKENS);
    return [
      ...(done?.length ? [`Loaded: ${done.map(({ name }) => name).join(", ")}.`] : []),
      ...found.flatMap(({ word, offers }) => (offers.length > 0 ? [] : `Nothing matches ${quote(word)}.`)),
      ...(left?.length ? [`No room for ${plural(left.length, "more tool")}; load those you need by name.`] : []),
      ...listing,
    ].join("\n");
  }

  private search(word: string): Offer[] {
    const { registry } = this.run.toolbox;
    const named = this.find(word);
    const kit = this.offers.filter((offer) => offer.kit === word.toLowerCase());
    if (named || kit.length > 0) return named ? [named] : kit;
    const meant = this.find(registry.meant(word)?.name ?? "");
    return meant ? [meant] : registry.nearest(word).flatMap(({ name }) => this.find(name) ?? []);
  }

  /**
   * Every kit and tool, within `tokens` however many there are. Room goes first to the kits, then to the tools' names,
   * then to the summaries of the tools whose names say least.
   */
  catalogue(tokens: number): string {
    const summaries = new Map(this.run.toolbox.registry.kits.map(({ name, summary }) => [name, summary]));
    const kits = [...groupBy(this.offers, ({ kit }) => kit)].map(([name, offers]) => ({
      name,
      offers,
      heading: `[${name}] ${summaries.get(name) ?? ""}`.trim(),
      count: plural(offers.length, "tool"),
    }));
    const headings = linesWithin(
      kits.map(({ heading, count }) => `${heading}\n${count}`),
      tokens,
    );
    if (headings.length < kits.length) {
      const rest = `More kits: ${listSome(
        kits.slice(headings.length >> 1).map(({ name }) => name),
        20,
      )}`;
      return linesWithin([...headings.slice(0, headings.length >> 1), rest], tokens).join("\n");
    }
    let room = tokens - estimateTokens(headings.join("\n"));
    const affords = (text: string): boolean => {
      const cost = estimateTokens(text) + 1;
      if (cost <= room) room -= cost;
      else return false;
      return true;
    };
    const namesOf = (offers: readonly Offer[]): string => offers.map(({ name }) => name).join(", ");
    const listed = kits.filter(({ offers }) => affords(namesOf(offers)));
    const byLength = listed.flatMap(({ offers }) => offers).sort((a, b) => a.name.length - b.name.length);
    const explained = new Set(byLength.filter(({ summary }) => affords(summary)));
    const lines = kits.flatMap((kit) => [
      kit.heading,
      ...kit.offers.flatMap((offer) => (explained.has(offer) ? `${offer.name}: ${offer.summary}` : [])),
      listed.includes(kit) ? namesOf(kit.offers.filter((offer) => !explained.has(offer))) : kit.count,
    ]);
    return lines.filter(Boolean).join("\n");
  }
}
