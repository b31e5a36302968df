import { mapInOrder } from "../../core/collections.ts";
import { knownVariable } from "../../sensors/variables.ts";
import { type Folder, namingSets, type Source } from "./folder.ts";
import { rivalNames } from "./meaning/selection.ts";
import { asObstacle, type Checked, readQuestion } from "./read.ts";

const FAVOURITES = ["ndvi", "lst"];
const MOST_EXAMPLES = 4;

/** Opening its first image reads no pixel, and finds what a header's names cannot. */
function opens(expression: string, folder: Folder): Promise<boolean> {
  const open = async (): Promise<unknown> => (await folder.plan(expression)).contents[0]?.get();
  return open().then(Boolean, (error) => !asObstacle(error));
}

async function questionsAbout(source: Source, folder: Folder): Promise<string[]> {
  const { zones } = folder;
  const [rival] = rivalNames(source);
  const isWhole = await opens(source.expression, folder);
  if (!isWhole && !(rival && (await opens(`${source.expression}.of(${JSON.stringify(rival)})`, folder)))) return [];
  const place = isWhole ? undefined : rival;
  const name = `${knownVariable(source.name)?.label ?? source.name}${place ? ` of ${place}` : ""}`;
  return [
    `Which date has the highest mean ${name}?`,
    ...(namingSets(zones).length === 1 ? [`Which zone has the highest mean ${name}?`] : []),
    `What is the trend of ${name}?`,
    ...(source.name === "ndvi" && !place ? ["What share of the area has NDVI above 0.5?"] : []),
    `What is the mean ${name}?`,
    `What is the maximum ${name}?`,
  ];
}

/** Questions that have exactly one reading on this data, each with it. */
export async function examplesFor(folder: Folder): Promise<{ question: string; reading: Checked }[]> {
  const rank = ({ name }: Source): number => [...FAVOURITES, name].indexOf(name);
  const sources = folder.sources.filter(
    ({ name, derived, isCodes }) => !isCodes && (!derived || FAVOURITES.includes(name)),
  );
  const lists = await mapInOrder(sources.toSorted((a, b) => rank(a) - rank(b)).slice(0, 2), 1, async (source) => {
    const all = await mapInOrder(await questionsAbout(source, folder), 1, async (question) => {
      const { obstacle, readings } = await readQuestion(question, folder);
      return obstacle ? [] : readings.map((reading) => ({ question, reading }));
    });
    return all.flat();
  });
  const [first = [], second = []] = lists;
  return [...first.slice(0, 1), ...second.slice(-2, -1), ...first.slice(1), ...second]
    .filter((each, at, all) => all.indexOf(each) === at)
    .slice(0, MOST_EXAMPLES);
}
