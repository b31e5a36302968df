import { mapValues } from "../../core/collections.ts";
import type { Kit, ToolDeclaration } from "../../toolbox/declare/tool.ts";

export const PAPER_KITS = ["index", "inversion", "perception", "analysis", "statistics"];

const STORED = "Stored values are used as they are, fill values included.";
const POOLED =
  "One number a file, with all its bands pooled. Stored values are used as they are, and only NaN is left out.";
const EMISSIVITY = "Emissivity is always read as 0.002 × stored + 0.49.";
const LIMITED = "The result is clipped to 0..1. It is an empirical model with no published source.";
const DIFFERENCES = `beta + Σ alphaₖ·(T[iₖ] − T[jₖ]) over diff_pairs, with fixed coefficients. ${LIMITED}`;

const index = (formula: string): string =>
  `${formula}, of the stored values: no scale or offset is applied, and fill is not left out.`;

/** The details of the tools whose own would be untrue under `earthbench`, some with another summary. */
const DESCRIPTIONS: Readonly<Record<string, string | readonly [summary: string, details: string]>> = {
  calculate_batch_ndvi: index("(NIR − red)/(NIR + red)"),
  calculate_batch_ndwi: `${index("(NIR − SWIR)/(NIR + SWIR)")} For open water, pass green as NIR and near-infrared as SWIR.`,
  calculate_batch_ndbi: index("(SWIR − NIR)/(SWIR + NIR)"),
  calculate_batch_evi: `${index("G·(NIR − red)/(NIR + C1·red − C2·blue + L)")} It is right only for reflectance in 0..1.`,
  calculate_batch_nbr: index("(NIR − SWIR)/(NIR + SWIR)"),
  calculate_batch_fvc: index("100·(NDVI − ndvi_min)/(ndvi_max − ndvi_min), clipped to 0..100"),
  calculate_batch_wri: index("(green + red)/(NIR + SWIR)"),
  calculate_batch_ndti: index("(red − green)/(red + green)"),
  calculate_batch_frp:
    "Writes a mask, not a power: 255 where the input exceeds fire_threshold, else 0, which is tagged as nodata.",
  calculate_batch_ndsi:
    "(green − SWIR)/(green + SWIR). Both bands are always multiplied by 0.0001, and are NaN outside 0..1 after that. The larger is shrunk to the smaller.",
  calc_extreme_snow_loss_percentage_from_binary_map:
    "A fraction in 0..1 of the finite pixels of all bands, despite the name.",
  compute_tvdi:
    "Fits a dry and a wet edge in 100 NDVI bins, and places each pixel between them. NDVI is always read as 0.0001 × stored, and temperature as 0.02 × stored.",
  band_ratio: [
    "A measure of precipitable water from MODIS near-infrared bands.",
    "Four bands: max(0, −ln(τ₁₈)/0.03), which has no physical unit, then the transmittances τ of bands 17, 18 and 19.",
  ],
  lst_single_channel: `BT/(1 + (λ·BT/c₂)·ln ε) at 10.9 µm. ε is 0.96 below NDVI 0.2, 0.99 above 0.7, and 0.97 + 0.003·NDVI between. BT must be stored in K. Cloud is not masked.`,
  lst_multi_channel: `1.022·T₃₁ + 0.47·(T₃₁ − T₃₂) + 0.43. ${STORED}`,
  split_window: `With t = T₃₁ − 273.15, LST = 273.418 + 1.378t + 0.000183t² + (54.3 − 2.238·ΔT)(1 − ε + Δε), and NaN outside 200..350 K. PWV gives 100·ΔT/(T₃₁·ε), which is no water amount. ${EMISSIVITY}`,
  temperature_emissivity_separation: [
    "Surface temperature in K and emissivity from several thermal bands.",
    "Three bands: the chosen band corrected for ε; ε = 0.982 − 0.072·D, clipped to 0.85..0.999; and D, the range of the bands' temperatures in K.",
  ],
  modis_day_night_lst: `BT/(1 + (λ·BT/c₂)·ln ε) at 11 µm. Six bands: LST day, LST night, BT day, BT night, ε day, ε night. BT is not scaled, and temperatures outside 270..325 K are NaN. ${EMISSIVITY}`,
  ttm_lst:
    "0.3·T₁ + 0.3·T₂ + 0.4·T₃ + 2, where all three are within 240..340 K. Three bands: that temperature, then 0.95 twice.",
  calculate_mean_lst_by_ndvi: `Pooled over the pixels of all scenes; null if none is selected. ${STORED}`,
  calculate_max_lst_by_ndvi: `For one scene. ${STORED}`,
  ATI: `(1 − albedo)/(T_day − T_night), clipped to 0..10. Inputs are resized to the day's size. ${STORED}`,
  dual_frequency_diff: `Two bands: d = band1 − band2, and alpha·d + beta. Default (alpha, beta): SM (0.7, 0.1), VI (0.5, 0), LAI (0.6, 0.05). ${LIMITED}`,
  multi_freq_bt: `${DIFFERENCES} alpha, beta: SM [0.6, 0.4], 0.05; VWC [0.5, 0.5], 0.1; LAI [0.7, 0.3], 0.`,
  chang_single_param_inversion: `For SM and VWC: ${DIFFERENCES} alpha, beta: SM [0.65, 0.3, 0.1], 0.02; VWC [0.5, 0.4, 0.2], 0.05. SD (cm) and SWE (mm) are Chang's, from one pair [18 or 19 GHz H, 37 GHz H].`,
  nasa_team_sea_ice_concentration: [
    "A linear stand-in for sea ice concentration, 0 to 1, from 19V, 19H, 37V and 37H.",
    "½·[(19V − 19H − nd_water)/(nd_ice − nd_water) + (37V − 37H − s1_water)/(s1_ice − s1_water)]. It is not the NASA Team algorithm: with the defaults, open water reads as 1.",
  ],
  calculate_water_turbidity_ntu: `max(0, a·f(R) + b), where f is R, Rⁿ or ln R. The defaults return the red band itself. ${STORED}`,
  threshold_segmentation: `uint8: 255 above the threshold, else 0. ${STORED}`,
  count_skeleton_contours:
    "Foreground is above 127, so a mask of 0 and 1 has none. The mask is eroded once by 3 x 3, and the outermost 8-connected objects are counted.",
  calculate_bbox_area:
    'Σ width × height, times gsd² if given. Boxes are read as [x, y, width, height]: give bbox_format "xyxy" for a detector\'s.',
  sens_slope:
    "The median of the slopes between all pairs of values, taken as evenly spaced. All the slopes follow unless include_slopes is false.",
  detect_change_points:
    "The segmentation with the least Σ(cost + penalty), with breaks only at multiples of 5. Ends are exclusive, so the last is always the length and is no change.",
  autocorrelation_function: "(cₖ/(n − k))/(c₀/n), which can exceed 1. It always has nlags + 1 items.",
  detect_seasonality_acf:
    "The lag from 2 to a third of the length, at most 40, with the highest autocorrelation. No trend is removed, so a trend reads as a period of 2.",
  getis_ord_gi_star:
    "Every pixel counts, and NaN is 0. Beyond the image values are 0, which makes false cold spots along the border.",
  analyze_hotspot_direction:
    'Each pixel that equals 1 votes by its offset from the middle, with the top row as north. Without any, it returns "no hotspots found".',
  skewness: "m₃/m₂^1.5, and 0 for a constant list. With bias false, (m₃/s³)·√(n(n − 1))/(n − 2).",
  kurtosis: "m₄/m₂², less 3 if fisher, and 0 for a constant list. With bias false and fisher, 3 is taken off twice.",
  percentage_change: ["The change from a to b, in percent of a.", "A rise from a negative value comes out negative."],
  ...Object.fromEntries(["mean", "median", "min", "max", "sum"].map((name) => [`calc_batch_image_${name}`, POOLED])),
  calc_batch_image_std: `${POOLED} It divides by n − 1.`,
  calc_batch_image_skewness: `The adjusted G₁ of each file, with all its bands pooled; null if any pixel is NaN. ${STORED}`,
  calc_batch_image_kurtosis: `${POOLED} m₄/m₂², which is 3 for a normal distribution.`,
  calc_batch_image_hotspot_percentage: `${POOLED} A fraction in 0..1, despite the name.`,
  calc_batch_image_mean_mean: `Every image has equal weight, with all its bands pooled. ${STORED}`,
  calc_batch_image_mean_max: `The bands of an image are pooled. ${STORED}`,
  calc_batch_image_mean_max_min: `Of the first band. ${STORED}`,
  calc_batch_image_mean_threshold: "Of the stored values, without NaN and the declared nodata.",
  calculate_threshold_ratio: `From 0 to 100, of each image's pixels that are not NaN; every image has equal weight. ${STORED}`,
  count_images_exceeding_threshold_ratio:
    "Of the stored values, without NaN and the declared nodata. Both comparisons are strict.",
  average_ratio_exceeding_threshold:
    "From 0 to 100, over the images whose percentage exceeds ratio_threshold; 0 if none does. Of the stored values, without NaN and the declared nodata.",
  count_images_exceeding_mean_multiplier:
    "The reference is the mean of the images' means, of the stored values without NaN and the declared nodata.",
  get_percentile_value_from_image: `The percentile is 1 to 100, and the result is rounded for an integer image. Several images pool their pixels. ${STORED}`,
  calculate_area:
    "Every non-zero value of every band counts, NaN and nodata too, so a colour mask counts three times. The pixel size comes only from gsd.",
  calc_threshold_value_mean:
    "The mean of the path2 pixels within 0..1 where path1 is above the threshold and above 0. Files pair by a stamp such as 2021_07_01_0530 in their names; without one the result is null.",
  calculate_multi_band_threshold_ratio:
    "From 0 to 100, of the pixels of the first condition's band that are not NaN or nodata. Thresholds are in stored values.",
  create_fire_increase_map: `1 where the value is ≥ the threshold, else 0. ${STORED}`,
  identify_fire_prone_areas: `1 where the value is ≥ that percentile of the pixels above 0, else 0. ${STORED}`,
  calculate_tif_average: `For each band, the sum over the number of files, so one NaN spoils a pixel. ${STORED}`,
  grayscale_to_colormap: "The colours run from the lowest to the highest stored value, with NaN as 0.",
  radiometric_correction_sr:
    "0.0000275 × stored − 0.2 for every pixel, so fill becomes −0.2 and a second run scales again.",
  apply_cloud_mask: "Pixels with any of QA_PIXEL bits 0-4 set become NaN. The others keep their stored numbers.",
};

/** Their tools follow the profile too, unless they are `standardOnly`. */
const FOLLOWING_KITS = ["zones", "algebra", "grids"];

function remarkOn({ standardOnly, params }: ToolDeclaration, kit: string): string[] {
  if (standardOnly) return ["It gives its standard, calibrated result under this profile too."];
  const readsPixels = Object.values(params).some(({ role }) => role?.kind === "raster");
  return readsPixels && FOLLOWING_KITS.includes(kit) ? [`Under this profile nothing is scaled. ${STORED}`] : [];
}

function toolAsReleased(tool: ToolDeclaration, kit: string): ToolDeclaration {
  const params = mapValues(tool.params, (param) =>
    param.standardOnly ? { ...param, description: "Ignored under this profile." } : param,
  );
  const words = DESCRIPTIONS[tool.name];
  if (!words) return { ...tool, params, details: [tool.details ?? [], remarkOn(tool, kit)].flat().join(" ") };
  const [summary, details] = typeof words === "string" ? [tool.summary, words] : words;
  return { ...tool, params, summary, details, source: undefined };
}

/** The kits as `earthbench` offers them. A query would mix calibrated numbers into a run of stored ones, so it is not listed. */
export function kitsAsReleased(kits: readonly Kit[]): Kit[] {
  return kits.map((kit) => ({
    ...kit,
    tools: kit.tools.map((tool) =>
      tool.name === "query" ? { ...tool, hidden: true } : toolAsReleased(tool, kit.name),
    ),
  }));
}
