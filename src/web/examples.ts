import { VARIABLES } from "../agent/planner/variables.ts";
import { unique } from "../core/collections.ts";
import type { Collection } from "../data/collection.ts";
import type { Scene } from "../data/scenes/scene.ts";
import { bandsHolding } from "../data/scenes/scene.ts";

const MOST_EXAMPLES = 4;
const FAVOURITES = ["ndvi", "lst"];

/** None where the scenes are of rival sets, such as day and night, between which a question would have to choose. */
function questionsAbout(name: string, label: string, scenes: readonly Scene[]): string[] {
  const dates = unique(scenes.map(({ date, clock }) => `${date} ${clock}`)).length;
  const holders = scenes.flatMap((scene) => bandsHolding(scene, name));
  if (dates < scenes.length || unique(holders.map(({ variables }) => variables.join())).length > 1) return [];
  const several = [`What is the mean ${label} for each date?`, `Which date has the highest mean ${label}?`];
  const share = name === "ndvi" ? ["What share of the area has NDVI above 0.5?"] : [];
  const trend = dates > 2 ? [`What is the trend in mean ${label}?`] : [];
  return dates > 1 ? [...several, ...share, ...trend] : [`What is the mean ${label}?`, ...share];
}

/** Questions that suit the data. Those about a variable need no model. */
export function exampleQuestions(collection: Collection, hasModel: boolean): string[] {
  const rank = (name: string): number => [...FAVOURITES, name].indexOf(name);
  const lists = collection
    .variables()
    .sort((a, b) => rank(a.name) - rank(b.name))
    .flatMap(({ name, scenes }) =>
      VARIABLES.filter((known) => known.name === name).map(({ label }) => questionsAbout(name, label, scenes)),
    );
  const [first = [], second = []] = lists.filter((list) => list.length > 0);
  const files = [...collection.rasters];
  const photograph = files.find(([{ layout, bands }]) => layout.type === "uint8" && bands.length >= 3);
  const open = [
    photograph && `What kind of scene does ${photograph[1]} show?`,
    files[0] && `What is the range of values in ${files[0][1]}?`,
  ];
  const [best, ...rest] = first;
  return [best, second.at(second.length > 1 ? 1 : 0), ...rest.reverse(), ...(hasModel ? open : [])]
    .filter((question) => question !== undefined)
    .slice(0, MOST_EXAMPLES);
}
