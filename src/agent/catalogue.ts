import { groupBy } from "../core/collections.ts";
import { listSome, plural } from "../core/text.ts";
import { estimateTokens, linesWithin } from "../core/tokens.ts";
import { PAPER_KITS } from "../kits/paper/as-released.ts";
import type { ToolboxSetting } from "../toolbox/call/toolbox.ts";
import type { Offer } from "./offer.ts";

const MOST_KITS_NAMED = 20;

const namesOf = (offers: readonly Offer[]): string => offers.map(({ name }) => name).join(", ");

/**
 * Every kit and tool, within `tokens` however many there are. Room goes first to the kits, then to the tools' names,
 * then to the summaries of the tools whose names say least. The kits that suit the profile are served first.
 */
export function catalogueOf(offers: readonly Offer[], { registry, profile }: ToolboxSetting, tokens: number): string {
  const summaries = new Map(registry.kits.map(({ name, summary }) => [name, summary]));
  const suits = (kit: string): boolean => PAPER_KITS.includes(kit) === (profile === "earthbench");
  const kits = [...groupBy(offers, ({ kit }) => kit)]
    .map(([name, members]) => ({
      name,
      members,
      heading: `[${name}] ${summaries.get(name) ?? ""}`.trim(),
      count: plural(members.length, "tool"),
    }))
    .sort((a, b) => Number(suits(b.name)) - Number(suits(a.name)));
  const headings = linesWithin(
    kits.map(({ heading, count }) => `${heading}\n${count}`),
    tokens,
  );
  if (headings.length < kits.length) {
    const half = headings.length >> 1;
    const rest = kits.slice(half).map(({ name }) => name);
    return linesWithin([...headings.slice(0, half), `More kits: ${listSome(rest, MOST_KITS_NAMED)}`], tokens).join(
      "\n",
    );
  }
  let room = tokens - estimateTokens(headings.join("\n"));
  const affords = (text: string): boolean => {
    const cost = estimateTokens(text) + 1;
    if (cost > room) return false;
    room -= cost;
    return true;
  };
  const listed = kits.filter(({ members }) => affords(namesOf(members)));
  const explained = new Set(
    listed
      .flatMap(({ members }) => members)
      .sort((a, b) => Number(suits(b.kit)) - Number(suits(a.kit)) || a.name.length - b.name.length)
      .filter(({ summary }) => affords(summary)),
  );
  const lines = kits.flatMap((kit) => [
    kit.heading,
    ...kit.members.flatMap((offer) => (explained.has(offer) ? `${offer.name}: ${offer.summary}` : [])),
    listed.includes(kit) ? namesOf(kit.members.filter((offer) => !explained.has(offer))) : kit.count,
  ]);
  return lines.filter(Boolean).join("\n");
}
