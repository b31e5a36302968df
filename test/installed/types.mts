// A typed program, compiled strictly against the installed package and then run. It follows check.mjs, which makes its data.
import { ask, openToolbox, query, type RunResult, type Toolbox } from "earth-agent";

const data = ["earth-agent-out/synthetic-year"];
const toolbox = openToolbox({ data });

const means = await toolbox.run("calc_batch_image_mean", { file_list: "*_BT10.tif" });
if (!means.ok) throw new Error(means.error.message);
const series: (number | null)[] = means.value;

const trend = await toolbox.run("mann_kendall_test", { x: `$${means.id}` });
if (!trend.ok || !trend.value[0].match(/creasing|no trend/)) throw new Error("The trend has no verdict.");

const { value, sentence } = await query('files("*_BT10.tif").mean(space).count(time)', { data });
if (value !== series.length) throw new Error(`${sentence} gave ${value}, not ${series.length}.`);
await toolbox.close();

export async function neverCalled(loose: Toolbox, name: string): Promise<RunResult> {
  await loose.call(name, { anything: 1 });
  const one = await toolbox.run("otsu_threshold", { raster_path: "a.tif" });
  const many = await toolbox.run("otsu_threshold", { raster_path: ["a.tif", "b.tif"] });
  const matched = await toolbox.run("otsu_threshold", { raster_path: "*.tif" });
  if (one.ok && many.ok) console.log(one.value.threshold, many.value[0]?.threshold);
  // @ts-expect-error: a pattern may match several files
  if (matched.ok) matched.value.threshold;
  // @ts-expect-error: there is no such tool
  await toolbox.run("calc_image_mean", {});
  // @ts-expect-error: a required argument is missing
  await toolbox.run("focal_filter", {});
  // @ts-expect-error: there is no such statistic
  await toolbox.run("focal_filter", { raster_path: "a.tif", statistic: "average" });
  // @ts-expect-error: there is no such parameter
  await toolbox.run("focal_filter", { raster_path: "a.tif", sise: 3 });
  // @ts-expect-error: a profile is one of two words
  openToolbox({ profile: "other" });
  return ask("What is the mean NDVI?", { data: ["."], queue: "redis://localhost" });
}
