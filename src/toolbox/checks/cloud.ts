import { mapInOrder, unique } from "../../core/collections.ts";
import { present } from "../../core/errors.ts";
import { brief, plural } from "../../core/text.ts";
import { locateBand } from "../../data/file-cube.ts";
import { cloudShare, isMaskedOutput, qualityBands } from "../../data/scenes/masking.ts";
import type { Scene } from "../../data/scenes/scene.ts";
import { dateInName } from "../../sensors/dates.ts";
import { isCodes, isOwnOutput } from "../../sensors/meaning.ts";
import type { ToolContext } from "../declare/context.ts";

/** Below this share, cloud moves a mean too little to be worth a warning. */
const LITTLE_CLOUD = 0.01;

const percent = (share: number): string => `${brief(100 * share, 2)}%`;

/** The scenes whose measurements one invocation read with their cloud left in. */
async function unmaskedScenes(context: ToolContext): Promise<Scene[]> {
  const read = [...context.trace.observations.values()];
  // A pixel that is masked in one input is left out of the result.
  if (read.some(({ dataset }) => isMaskedOutput(dataset))) return [];
  const paths = new Set(read.map(({ dataset, band }) => `${dataset.path}|${band}`));
  const given = read.filter(({ dataset, meaning }) => dataset.param && !isOwnOutput(dataset) && !isCodes(meaning));
  const located = await mapInOrder(given, 1, ({ dataset, band }) =>
    locateBand({ raster: dataset, index: band }, context),
  );
  return unique(located.map(({ scene }) => scene)).filter((scene) => {
    const masks = qualityBands(scene);
    return masks.length > 0 && !masks.some(({ raster, index }) => paths.has(`${raster.path}|${index}`));
  });
}

/** Says what share of the scenes that a call read is cloud, where their quality bands tell and nothing removed it. */
export async function checkCloud(contexts: readonly ToolContext[]): Promise<void> {
  const [context] = contexts;
  const scenes = unique((await mapInOrder(contexts, 1, unmaskedScenes)).flat());
  if (!context || scenes.length === 0) return;
  // A damaged quality band is no reason to withhold a result that does not need it.
  const shares = await context.engine.each(scenes, (scene) => cloudShare(scene, context).catch(() => Number.NaN));
  const cloudy = scenes
    .map((scene, at) => ({ scene, share: present(shares[at]) }))
    .filter(({ share }) => share > 0)
    .sort((a, b) => b.share - a.share);
  const [worst] = cloudy;
  if (!worst) return;
  const { name, date } = worst.scene;
  const where = `${percent(worst.share)} of ${name}${date && dateInName(name) !== date ? ` on ${date}` : ""}`;
  const others =
    cloudy.length > 1
      ? `, and ${percent(present(cloudy.at(-1)).share)} or more of ${plural(cloudy.length - 1, "other scene")}`
      : "";
  const band = qualityBands(worst.scene)[0]?.found?.band.id;
  const text = `Cloud or shadow covers ${where}${others}, by ${band}, and was counted as ground. To remove it, use query or calibrate_scene, or mask: true where a tool has it.`;
  if (worst.share < LITTLE_CLOUD) context.findings.note(text);
  else context.findings.warn(text, { caution: "cloud" });
}
