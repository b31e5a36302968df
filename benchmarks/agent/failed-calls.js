// Passes the calls that the paper's agent lost to a tool name, a parameter name or a type through our toolbox.
// Usage: node benchmarks/agent/failed-calls.js RUNS, where RUNS holds folders with extracted_tool_calls.json.
import { copyFileSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, isAbsolute, join } from "node:path";
import { fileURLToPath } from "node:url";
import { openToolbox } from "../../dist/index.js";

/** The imagery is not published with the runs, so every input is this raster. */
const STAND_IN = fileURLToPath(new URL("../../test/golden/inputs/refl_red.tif", import.meta.url));

/** Model-labelled: the tool that does what an invented name asked for. Null where none does it in one call. */
const MEANT = {
  add: null,
  calc_batch_image_mean_std: null,
  calc_batch_image_min_max: "calc_batch_image_mean_max_min",
  calculate_batch_ati: "ATI",
  calculate_batch_image_hotspot_percentage: "calc_batch_image_hotspot_percentage",
  calculate_batch_image_hotspot_tif: "calc_batch_image_hotspot_tif",
  calculate_batch_image_max: "calc_batch_image_max",
  calculate_batch_image_mean: "calc_batch_image_mean",
  calculate_batch_image_mean_max_min: "calc_batch_image_mean_max_min",
  calculate_batch_image_mean_threshold: "calc_batch_image_mean_threshold",
  calculate_batch_image_min: "calc_batch_image_min",
  calculate_batch_lst_by_ndvi: "calculate_mean_lst_by_ndvi",
  calculate_batch_lst_single_channel: "lst_single_channel",
  calculate_batch_threshold_ratio: "calculate_threshold_ratio",
  calculate_batch_water_turbidity_ntu: "calculate_water_turbidity_ntu",
  calculate_distance_between_centroids: "centroid_distance_extremes",
  calculate_distance_matrix: "centroid_distance_extremes",
  calculate_extreme_snow_loss_percentage_from_binary_map: "calc_extreme_snow_loss_percentage_from_binary_map",
  calculate_ndsi: "calculate_batch_ndsi",
  calculate_ndti: "calculate_ndti",
  calculate_ndvi: "calculate_ndvi",
  calculate_ndwi: "calculate_ndwi",
  calculate_pairwise_distances: "centroid_distance_extremes",
  calculate_threshold_value_mean: "calc_threshold_value_mean",
  calculate_tif_sum: "band_math",
  detect_fire_prone_areas: "identify_fire_prone_areas",
  modis_day_night_lstd: "modis_day_night_lst",
  resample_raster: "align_raster",
};

const UNKNOWN_TOOL = /is not a valid tool/;
const BAD_ARGUMENTS = /Input validation error|validation errors? for call/;
const BANDS = /nir|red|green|blue|swir|output/;

function failedCalls(runs) {
  return readdirSync(runs)
    .flatMap((run) => JSON.parse(readFileSync(join(runs, run, "extracted_tool_calls.json"), "utf8")))
    .flatMap(({ tool_calls = [] }) => tool_calls)
    .filter(({ output }) => UNKNOWN_TOOL.test(output) || BAD_ARGUMENTS.test(output));
}

async function callOnStandIns({ name, input }) {
  const data = mkdtempSync(join(tmpdir(), "failed-calls-"));
  const paths = Object.entries(input).flatMap(([key, value]) => (key.startsWith("output") ? [] : value));
  for (const path of paths.filter((each) => /\.tiff?$/i.test(each) && !isAbsolute(each) && !each.includes(".."))) {
    mkdirSync(dirname(join(data, path)), { recursive: true });
    copyFileSync(STAND_IN, join(data, path));
  }
  const toolbox = openToolbox({ data: [data], out: join(data, "outputs") });
  const outcome = await toolbox.call(name, input);
  await toolbox.close();
  rmSync(data, { recursive: true });
  return outcome;
}

/** A call counts as accepted only if it ran to a result, as the tool that was meant, with each band in its place. */
function verdictOn({ name, output }, outcome) {
  if (UNKNOWN_TOOL.test(output) && !(name in MEANT)) throw new Error(`${name} has no label in MEANT.`);
  const meant = UNKNOWN_TOOL.test(output) ? MEANT[name] : name;
  if (outcome.ok) {
    const readings = (outcome.notes ?? []).map((note) => /^Read (\w+) as (\w+)/.exec(note)).filter(Boolean);
    const ran = readings.find(([, given]) => given === name)?.[2] ?? name;
    const inPlace = readings.every(([, given, read]) => BANDS.exec(given)?.[0] === BANDS.exec(read)?.[0]);
    return ran === meant && inPlace ? "accepted" : "meaning changed";
  }
  const { message } = outcome.error;
  return message.includes(`${meant}(`) || new RegExp(`of ${meant} is .*Give \\w+ as`).test(message)
    ? "taught"
    : "neither";
}

if (!process.argv[2]) throw new Error("Give the folder of the recorded runs.");
const calls = failedCalls(process.argv[2]);
const verdicts = { accepted: [], taught: [], neither: [], "meaning changed": [] };
for (const call of calls) {
  const outcome = await callOnStandIns(call);
  const said = outcome.ok
    ? (outcome.notes ?? []).filter((note) => /^(Read|Left)/.test(note)).map((note) => note.slice(0, 80))
    : [outcome.error.message.split("\n")[0].slice(0, 140)];
  verdicts[verdictOn(call, outcome)].push(`${call.name}: ${said.join(" ") || "as written"}`);
}
for (const [verdict, lines] of Object.entries(verdicts)) {
  console.log(`${verdict}: ${lines.length}`);
  for (const line of new Set(lines)) console.log(`  ${lines.filter((other) => other === line).length} × ${line}`);
}
const share = (count) => `${count} of ${calls.length} (${((100 * count) / calls.length).toFixed(1)}%)`;
console.log(`\nAccepted with their meaning kept: ${share(verdicts.accepted.length)}`);
console.log(`Accepted, or told the right form: ${share(verdicts.accepted.length + verdicts.taught.length)}`);
