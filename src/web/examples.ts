import { VARIABLES, type Variable } from "../agent/planner/variables.ts";
import { unique } from "../core/collections.ts";
import type { FileGroup, Inventory, InventoryFile } from "../data/inventory.ts";

const MOST_EXAMPLES = 4;
const FAVOURITES = ["ndvi", "surface_temperature"];

/** The files that hold a variable, or the first input from which it can be derived. None if products differ. */
function filesFor(
  { quantity, bandName, derivation }: Variable,
  groups: readonly FileGroup[],
): readonly InventoryFile[] {
  const holds = ({ meaning }: InventoryFile): boolean =>
    meaning.quantity === quantity && (!bandName || meaning.bandName === bandName);
  const [own, ...rivals] = groups.filter(({ files }) => files.some(holds));
  if (own || !derivation)
    return own && rivals.every(({ files }) => files[0]?.meaning.product === own.files[0]?.meaning.product)
      ? [own, ...rivals].flatMap(({ files }) => files)
      : [];
  const inputs = Object.values(derivation.inputs).map((input) => filesFor(input, groups));
  return inputs.every((some) => some.length > 0) ? (inputs[0] ?? []) : [];
}

function questionsAbout({ label, quantity }: Variable, files: readonly InventoryFile[]): string[] {
  if (files.length === 0) return [];
  const dates = unique(files.flatMap(({ date }) => date ?? [])).length;
  const several = [`What is the mean ${label} for each date?`, `Which date has the highest mean ${label}?`];
  const share = quantity === "ndvi" ? ["What share of the area has NDVI above 0.5?"] : [];
  const trend = dates > 2 ? [`What is the trend in mean ${label}?`] : [];
  return dates > 1 ? [...several, ...share, ...trend] : [`What is the mean ${label}?`, ...share];
}

/** Questions that suit the data. Those about a variable need no model. */
export function exampleQuestions({ groups }: Inventory, hasModel: boolean): string[] {
  const files = groups.flatMap((group) => group.files);
  const rank = ({ quantity }: Variable): number => [...FAVOURITES, quantity].indexOf(quantity);
  const lists = VARIABLES.toSorted((a, b) => rank(a) - rank(b)).map((variable) =>
    questionsAbout(variable, filesFor(variable, groups)),
  );
  const [first = [], second = []] = lists.filter((list) => list.length > 0);
  const photograph = files.find(({ raster }) => raster.layout.type === "uint8" && raster.bands.length >= 3);
  const open = [
    photograph && `What kind of scene does ${photograph.name} show?`,
    files[0] && `What is the range of values in ${files[0].name}?`,
  ];
  const [best, ...rest] = first;
  return [best, second.at(second.length > 1 ? 1 : 0), ...rest.reverse(), ...(hasModel ? open : [])]
    .filter((question) => question !== undefined)
    .slice(0, MOST_EXAMPLES);
}
