// How people name what is measured, and how files name it.

export interface Topic {
  readonly words?: string;
  /** Matches the words of a variable's name, long name and standard name. */
  readonly held: RegExp;
  /** These are the topic too where the question names them, or where the data holds nothing nearer. */
  readonly akin?: RegExp;
  /** The unit that people mean where a file states none. */
  readonly unit?: string;
  /** Its values add up over time. */
  readonly accumulates?: boolean;
  /** Where the data lacks it, its words are read one by one. */
  readonly isCompound?: boolean;
}

const words = (pattern: string): RegExp => new RegExp(`\\b(?:${pattern})\\b`);
const AIR = "tas|t2m|tair|tavg|tmean|air temp\\w*|2 ?m(?:etre)? temp\\w*|tasmax|tasmin|tmax|tmin|tmmx|tmmn";
const SEA = "sst|sea surface temperature";
const RAIN = "pr|prcp|ppt|tp|precip\\w*|rain\\w*|chirps";
const SOIL = "sm|ssm|soil ?moisture|swvl1";

export const TOPICS: Readonly<Record<string, Topic>> = {
  "surface temperature": {
    words:
      "(?:land )?(?:surface|skin|ground) temp(?:erature)?s?, land temperatures?, 地表温度, 地面温度, 陆表温度, 地温",
    held: words("lst"),
  },
  "brightness temperature": { words: "brightness temp(?:erature)?s?, 亮温, 亮度温度", held: /^bt\b/ },
  "air temperature": { words: "air temp(?:erature)?s?, 气温, 空气温度", held: words(AIR) },
  "maximum temperature": {
    words:
      "daily max(?:imum)? (?:air )?temp(?:erature)?s?, (?<=(?:mean|average|median|highest|lowest) )max(?:imum)? (?:air )?temp(?:erature)?s?, daily highs?, tmax, 日最高气温",
    held: words("tasmax|tmax|tmmx"),
    isCompound: true,
  },
  "minimum temperature": {
    words:
      "daily min(?:imum)? (?:air )?temp(?:erature)?s?, (?<=(?:mean|average|median|highest|lowest) )min(?:imum)? (?:air )?temp(?:erature)?s?, daily lows?, tmin, 日最低气温",
    held: words("tasmin|tmin|tmmn"),
    isCompound: true,
  },
  "sea surface temperature": {
    words:
      "(?:sea|ocean)(?: surface| water)? temp(?:erature)?s?, sst, oceans?, seas?, 海温, 海[表面]温度, 海洋表面温度, 海洋",
    held: words(SEA),
  },
  temperature: {
    words: "temp(?:erature)?s?, heat, 温度",
    held: new RegExp(`^(?!bt).*\\b(?:lst|temp|temperature|${AIR}|${SEA})\\b`),
    akin: /^bt\b/,
  },
  precipitation: {
    words: "rain(?:fall|s)?, precip(?:itation)?, 降[水雨]量?, 雨量, 雨",
    held: words(RAIN),
    unit: "mm",
    accumulates: true,
  },
  evapotranspiration: {
    words: "evapo(?:transpi)?ration, 蒸散发?量?, 蒸发量?",
    held: words("a?et|evapo\\w+"),
    unit: "mm",
    accumulates: true,
  },
  "soil moisture": {
    words: "soil (?:moisture|water|wetness)(?: content)?, 土壤(?:湿度|水分|含水量)",
    held: words(SOIL),
  },
  wetness: { held: words(`${RAIN}|${SOIL}`), akin: words("ndmi|ndwi") },
  greenness: {
    words: "greenness, vegetation(?: index| greenness| vigou?r)?, 植被指数, 绿度, 植被",
    held: words("ndvi"),
    akin: words("evi2?|[mo]?savi|lai|fvc|gndvi|nirv"),
  },
  "vegetation cover": {
    words: "fractional (?:vegetation )?cover, vegetation cover(?:age)?, 植被覆盖度",
    held: words("fvc"),
  },
  "leaf area index": { words: "leaf area(?: index)?, 叶面积指数", held: words("lai") },
  "night lights": {
    words:
      "night ?(?:time )?lights?(?: radiance| brightness)?, lights?, radiance, brightness, ntl, 夜间?灯光(?:亮度|强度|辐射|辐亮度)?, 夜光(?:亮度)?, 灯光(?:亮度|强度)?, 辐射亮度, 辐亮度, 亮度",
    held: words("avg rad|ntl|dnb|(?:night ?)?lights?|^radiance"),
    unit: "nW",
  },
  lights: {
    held: words("avg rad|ntl|dnb|(?:night ?)?lights?|^radiance"),
    akin: words("albedo|red|green|blue|nir|vv|vh"),
  },
  elevation: {
    words:
      "elevations?, altitudes?, (?:terrain |ground )?heights?, dem, how high (?:is|does) the (?:ground|terrain|land), above sea level, 海拔(?:高度)?, 高程",
    held: words("dem|dtm|elev\\w*|altitude|srtm|height"),
    unit: "m",
  },
  "sea ice": { words: "(?:sea )?ice(?: concentration)?, 海冰(?:密集度|浓度)?", held: words("ice|sic|siconc") },
  "snow depth": { words: "snow depth, 雪深, 积雪深度", held: words("snow depth|snd|sde") },
  chlorophyll: {
    words: "chlorophyll(?: a)?(?: concentration)?, 叶绿素(?:a)?(?:浓度)?",
    held: words("chl\\w*(?! index)"),
  },
  "nitrogen dioxide": {
    words: "nitrogen dioxide, no2(?: column| concentration)?, 二氧化氮(?:浓度)?",
    held: words("no2"),
  },
  "aerosol optical depth": {
    words: "aerosol(?: optical (?:depth|thickness))?, 气溶胶(?:光学厚度)?",
    held: words("ao[dt]"),
  },
  "wind speed": { words: "wind(?: speeds?)?, 风速", held: words("wind ?speed|wind|sfcwind") },
  population: { words: "population, 人口", held: words("pop|population") },
  albedo: { words: "反照率", held: words("albedo") },
  backscatter: { words: "backscatter(?:ing)?, sigma ?(?:0|nought), 后向散射(?:系数)?", held: /^(vv|vh|hh|hv)\b/ },
  reflectance: {
    words: "(?:surface )?reflectances?, (?:地表)?反射率",
    held: /^(coastal|blue|green|red|rededge\d|nir|swir\d)\b/,
  },
};

/** Beside their names in the tables. */
export const OTHER_NAMES: Readonly<Record<string, string>> = {
  ndvi: "归一化(?:差异|差值)?植被指数",
  evi: "增强型?植被指数",
  ndwi: "water index, (?:归一化(?:差异)?)?水体指数",
  ndmi: "moisture index",
  nbr: "burn ratio",
  fvc: "fractional vegetation cover",
  nir: "near infra ?red, 近红外",
  red: "红光?(?=波段|反射)",
  green: "绿光?(?=波段|反射)",
  blue: "蓝光?(?=波段|反射)",
  swir1: "swir 1",
  swir2: "swir 2",
  bt: "thermal(?: infrared)?(?= band), tir",
};

/** A sensor's name in a question, and in the names of files and products. */
export const SENSORS: readonly (readonly [spellings: string, held: RegExp])[] = [
  ["landsat ?8", /\b(l[co]0?8|l8|landsat ?8)/],
  ["landsat ?9", /\b(l[co]0?9|l9|landsat ?9)/],
  ["landsat ?7, etm\\+?", /\b(le0?7|l7|landsat ?7)/],
  ["landsat ?5", /\b(lt0?5|l5|landsat ?5)/],
  ["landsat", /landsat|\bl[cet]0?\d/],
  ["sentinel ?2, s2, 哨兵[2二]号?", /sentinel 2|\bs2/],
  ["sentinel ?1, s1, 哨兵[1一]号?", /sentinel 1|\bs1/],
  ["modis", /modis|\bm[oyc]d\d\d/],
  ["viirs", /viirs|\bvnp/],
  ["top of (?:the )?atmosphere, toa, 大气层?顶, 表观", /^(?!.*(level 2|\bs[rt] b))/],
];

/** What makes a pixel count as a kind of cover: the variables that can tell, and the test where a question gives none. */
export const COVERS: Readonly<
  Record<string, { readonly told: RegExp; readonly tests?: readonly (readonly [string, string, number])[] }>
> = {
  water: {
    told: words("m?ndwi|aweish|wri|vv|vh|nir|ndvi"),
    tests: [
      ["ndwi", "above", 0],
      ["mndwi", "above", 0],
      ["vv", "below", -15],
    ],
  },
  lake: { told: words("m?ndwi|aweish|wri|vv|vh|nir|ndvi"), tests: [["ndwi", "above", 0]] },
  flood: {
    told: words("m?ndwi|aweish|wri|vv|vh|nir"),
    tests: [
      ["vv", "below", -15],
      ["ndwi", "above", 0],
      ["mndwi", "above", 0],
    ],
  },
  vegetation: { told: words("ndvi|evi2?|[mo]?savi|lai|fvc") },
  /** A word that the question itself defines. */
  defined: { told: /^/ },
  land: { told: words("m?ndwi|ndvi|vv|dem|elev\\w*") },
  burn: { told: words("d?nbr2?|bai|mirbi") },
  snow: { told: words("ndsi") },
  built: { told: words("ndbi|avg rad") },
};

/** Nouns for the features of a vector file. The first fit any file. */
export const ANY_ZONES =
  "zones?, polygons?, features?, boundar(?:y|ies), regions, region(?<=(?:which|what|each|per|by|est) region), area(?<=(?:which|each|est) area), shapefile, 分区, 多边形, 区域(?<=[哪各每]一?个?区域), 区";
export const KINDS_OF_ZONES =
  "district, neighbou?rhood, bairro, count(?:y|ie), ward, borough, province, municipalit(?:y|ie), parish, commune, village, tract, parcel, field, plot, farm, paddock, stand, (?:sub ?)?catchment, watershed, sub ?basin, park, reserve, sector, block, station, (?:land (?:cover|use) )?(?:class|classe|type), land (?:cover|use), 街区, 行政区, 区县, 城区, 县, 乡镇, 地块, 田块, 社区, 地类";

/** In a sentence of background, these could be narrowing the question, so it cannot be left aside. */
export const NARROWING =
  /\b(only|just|focus\w*|restrict\w*|limit\w*|care|matters?|interested|(?:want|need|like)(?! (?:it|this|that|to (?:know|see|check|compare)|(?:an?|one|some) (?:\w+ )?(?:number|figure|baseline|sense|idea)))|ignor\w+|exclud\w+|except|skip\w*|leave|without|within|outside|half|corner|weekends?|mornings?|afternoons?|smooth\w*|weight\w*|scal\w+|offset|units?|defin\w+|counts?)\b|只|仅|除|不|以内/i;

/** So could these, unless the question itself says where it is about. */
export const KINDS_OF_LAND =
  /\b(near|around|inside|part|side|lakes?|reservoirs?|forests?|wood\w*|trees?|crop\w*|farm\w*|fields?|orchards?|vineyards?|pastures?|grass\w*|wetlands?|marsh\w*|urban|rural|downtown|parks?|rivers?|roads?|coast\w*|mountains?|hills?|valleys?|slopes|irrigated)\b|附近|周[边围]|农田|耕地|森林|林地|草地|城区|河|路|山/i;
