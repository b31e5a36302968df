// The words for what is asked, and for the steps on the way.

import { GRAINS, type Meaning } from "../phrase.ts";
import { type Entry, entries, entry } from "./entry.ts";

const superlative: Partial<Meaning> = { form: "superlative" };

const STATISTICS = [
  ...entries("STATISTIC", {
    mean: "means?, averages?, avg, typical, 平均, 均值, 平均值, 平均数",
    median: "medians?, 中位数, 中值, 中位",
    max: "max, maximum, maxima, peaks?, high point, 最大值, 最高值, 峰值, 极大值",
    min: "min, minimum, minima, trough, low(?:est)? point(?= ?(?:[?.,]|$)), 最小值, 最低值, 极小值",
    sum: "sums?, totals?(?! (?:change|increase|decrease|drop|loss|gain|difference|number|of \\d)), cumulative, accumulated, accumulation, add(?:ed)? up, summed, summing, 总, 总和, 总量, 合计, 累计, 累积, 之和",
    std: "standard deviations?, std\\.?(?: ?dev)?, st ?dev, sd, sigma, 标准差, 标准偏差",
    variance: "variance, 方差",
    cv: "coefficient of variation, cv, relative standard deviation, 变异系数, 变差系数",
    range: "range, amplitude, max(?:imum)? ?(?:minus|-|to) ?(?:the )?min(?:imum)?, peak to trough, 极差, 振幅",
    iqr: "inter ?quartile range, iqr, 四分位距",
    skewness: "skew(?:ness)?, 偏度",
    kurtosis: "(?:excess )?kurtosis, 峰度",
    percentile: "percentile, pctl, 百分位数?, 分位数",
  }),
  entry("STATISTIC", "percentile", "(?:lower|first) quartile", { number: 25 }),
  entry("STATISTIC", "percentile", "(?:upper|third) quartile", { number: 75 }),
  entry("STATISTIC", "sum", "in total", { form: "participle" }),
  entry("STATISTIC", "mean", "averaged, averaging, on average, typically, usually", { form: "participle" }),
  entry(
    "STATISTIC",
    "max",
    "highest, largest, greatest, biggest, most(?! of), peaked, strongest, sharpest, steepest, fastest, heaviest, widest, 最高, 最大, 最多, 最强, 最快, 最剧烈",
    superlative,
  ),
  entry("STATISTIC", "min", "lowest, smallest, least, weakest, bottom(?:ed)? out, 最低, 最小, 最少, 最弱", superlative),
  entry("STATISTIC", "mean", "年均", { grain: "year" }),
  entry("STATISTIC", "mean", "月均", { grain: "month" }),
  entry("STATISTIC", "mean", "日均", { grain: "day" }),
  entry(
    "SPREAD",
    "",
    "patch(?:y|iness), uneven(?:ness)?, heterogene\\w+, variab(?:ility|le(?<=(?:how|most|least|more|less) variable)), spread(?: out)?, dispersion, uniform, fluctuat\\w+, var(?:y|ies|ied|iation), 波动, 离散程度, 异质性",
  ),
];

/** Adjectives that imply a topic: the plain form, the comparative and the superlative. */
const ADJECTIVES: readonly (readonly [topic: string, sign: 1 | -1, plain: string, more: string, most: string])[] = [
  ["temperature", 1, "hot|warm", "hotter, warmer, 更?[热暖]", "hottest, warmest, 最热, 最暖和?"],
  ["temperature", -1, "cold|cool", "colder, cooler, 更?[冷凉]", "coldest, coolest, 最冷, 最凉爽?"],
  ["greenness", 1, "green|lush", "greener, 更绿", "greenest, lushest, 最绿"],
  ["greenness", -1, "brown", "browner, less green", "brownest, least green"],
  ["wetness", 1, "wet|rainy", "wetter, rainier, 更湿润?", "wettest, rainiest, 最湿润?"],
  ["wetness", -1, "dry", "drier, dryer, 更干燥?", "driest, dryest, 最干[燥旱]?"],
  ["lights", 1, "bright", "brighter, 更?亮", "brightest, 最亮"],
  ["lights", -1, "dark|dim", "darker, dimmer, 更?暗", "darkest, dimmest, 最暗"],
];

const DEGREES = ADJECTIVES.flatMap(([topic, sign, plain, more, most]) => [
  entry("AXIS", "how", `how (?:${plain})`, { topic }),
  entry("MORE", "", more, { topic, sign }),
  entry("TREND", "", `(?:getting|becoming|growing) (?:${more.replaceAll(", ", "|")})`, { topic, sign }),
  entry("CHANGE", "", `(?:g[eo]t|gotten|bec[oa]me) (?:${more.replaceAll(", ", "|")})`, { topic, sign }),
  entry("STATISTIC", sign > 0 ? "max" : "min", most, { topic, ...superlative }),
]);

const GRAIN_WORDS = {
  day: ["daily", "days", "day, dates?, 天, 日, 号, 日期, 日子"],
  month: ["monthly, 月度", "months", "month, 月, 月份"],
  season: ["seasonal(?! (?:range|amplitude|peak|max|min|swing|varia))", "seasons", "season, 季节, 季"],
  year: ["annual(?:ly)?, yearly, 年度", "years, yrs", "year, yr, annum, 年, 年份"],
} as const;
const IMAGE = "(?:image|scene|composite|acquisition|overpass|observation|time ?step|map|snapshot|capture)";

const AXES = [
  ...GRAINS.flatMap((grain) => {
    const [adjective, plural, singular] = GRAIN_WORDS[grain];
    return [
      entry("GRAIN", grain, adjective, { grain }),
      entry("TIME", grain, grain === "day" ? `${plural}, dates` : plural, { grain, form: "plural" }),
      entry("TIME", grain, singular, { grain }),
      entry("STEP", "", `${grain} (?:to|on|over) ${grain}`, { grain }),
    ];
  }),
  entry("TIME", "images", `${IMAGE}e?s, passes, times, occasions, files(?<=(?:many|of) files)`, { form: "plural" }),
  entry(
    "TIME",
    "image",
    `${IMAGE}, pass, (?:composite|acquisition|image) date, file(?<=(?:each|which|per) file), [期景幅张次](?:影像|图像)?, 影像, 图像, 时相, 过境, 合成`,
  ),
  entry("TIME", "time", "time(?<!(?:the|that|this) time), 时间"),
  entry(
    "TIME",
    "record",
    "(?:whole|entire|full) (?:period|campaign|record|series|time series|time span|archive), all time, on record",
  ),
  entry("SPACE", "area", "areas?, 面积"),
  entry("SPACE", "pixel", "pixels?, (?:grid )?cells?, grid points?, spots, 像元, 像素, 格点, 网格, 栅格"),
  entry("SPACE", "point", "point, location, position, spot, place"),
  entry(
    "SPACE",
    "whole",
    `space, region, site, tile, patch, chip, domain, grid, landscape, land, ground, surface, terrain, territory, footprint, aoi, parts?, everything, worlds?, globe, basin, (?:study|total|land|surface) area(?<=(?:of|over|across|in|for) (?:the )?\\w+ area),
    区域, 地区, 研究区, 全区, 全域, 范围, 场景, 地方, 部分, 土地, 地表, 流域, 总面积(?=的)`,
  ),
  entry(
    "AXIS",
    "space",
    "spatial(?:ly)?, regional(?:ly)?, areal, zonal, global, (?:area|region|scene|basin|site|domain|image|city|tile) wide, 空间上?",
    { axis: "space" },
  ),
  entry("AXIS", "time", "temporal(?:ly)?, long (?:term|run), multi year, 多年, 时间上, 长期", { axis: "time" }),
  entry("AXIS", "any", "anywhere, at any (?:one )?(?:place|location|spot)", { axis: "extreme" }),
  entry("AXIS", "pixel", "逐像[元素], pixel ?wise, pixel by pixel", { axis: "pixel" }),
  entry("AXIS", "time", "inter ?annual, 年际", { axis: "time", grain: "year" }),
  entry("EACH", "series", "(?:time )?series, 时间序列, 时序"),
  entry("EACH", "list", "list(?! (?:\\w+ ){0,2}(?:files|variables)), tabulate, table, plot(?= the), chart, 列出"),
  entry(
    "ALWAYS",
    "min",
    "always, throughout, at all times, permanent(?:ly)?, consistently, stay(?:s|ed)?, remain(?:s|ed)?, 始终, 一直",
  ),
  entry("ALWAYS", "max", "ever, at least once, at (?:any|some) (?:time|point), 曾经?"),
  entry(
    "STEP",
    "",
    `consecutive, successive, adjacent, 连续(?=两), back to back, step(?: to step)?, (?:date|image|scene|composite) to (?:date|image|scene|composite), to the next, previous, preceding, prior(?! to), (?<=the \\w+ )before(?: it)?(?= ?(?:[?.,]|$)), 相邻, 环比, [前上]一(?=个?[天日期月年景])`,
  ),
  entry(
    "ABSOLUTE",
    "",
    "absolute, abs, (?:in )?either direction, up or down, (?:ignoring|regardless of) (?:the )?(?:sign|direction), 绝对值?",
  ),
  entry("ANOMALY", "", "anomal(?:y|ies), 距平"),
];

const GOALS = [
  entry("SHARE", "", "share, fraction, proportion, portion, coverage, 比例, 占比, 比重, 占, 覆盖率"),
  entry("SHARE", "percent", "percentage, per ?cent, pct, %, 百分比, 百分之(?:多少|几), 百分率"),
  entry(
    "AREA",
    "",
    "total area, extent, acreage, size(?= of the (?:lake|reservoir|water|flood)), how (?:large|big|extensive), 总面积",
  ),
  entry("COUNT", "time", "(?:per ?cent(?:age)?|%|fraction|share|proportion|how much) of the time", {
    form: "selector",
  }),
  entry("COUNT", "time", "how often, 次数, 期数"),
  entry("COUNT", "time", "天数", { grain: "day" }),
  entry("WHICH", "time", "time (?:at which|when)"),
  entry("WHICH", "time", "哪一?个?月份?", { grain: "month" }),
  entry("WHICH", "time", "哪一?个?年份?", { grain: "year" }),
  entry("TREND", "sen", "(?:theil )?sen(?: slope| estimator)?, theil sen"),
  entry(
    "TREND",
    "",
    `trend(?:s|ing|ed)?(?: line)?, slope(?<!(?:mean|average|terrain) slope), rate of (?:change|increase|decrease|decline|growth), (?:growth|change) rate, at what rate, how (?:fast|quickly), least squares?, ols, linear(?:ly)?, regression, (?:straight )?line(?: through)?, (?:best )?fit(?:ted|ting)?,
    changing, 趋势, 变化趋势, 斜率, 线性, 变化率, 变化速率, 速率, 最小二乘法?, 回归, 拟合`,
  ),
  entry("TREND", "", "increasing, rising, growing, expanding, going up, upward", { sign: 1 }),
  entry("TREND", "", "decreasing, falling, declining, dropping, shrinking, going down, downward", { sign: -1 }),
  entry("TREND", "", "warming, 变暖", { topic: "temperature", sign: 1 }),
  entry("TREND", "", "cooling, 变冷", { topic: "temperature", sign: -1 }),
  entry("TREND", "", "greening, 变绿", { topic: "greenness", sign: 1 }),
  entry("TREND", "", "browning", { topic: "greenness", sign: -1 }),
  entry(
    "MAP",
    "",
    "(?:make|create|draw|produce|generate) an?(?=(?: \\S+){0,4} (?:map|composite)\\b(?:(?!mean|average).)*$), ^(?:(?:show|give)(?: me)? )?(?:an? )?map(?: of)?, 制图, 分布图",
  ),
  entry(
    "CORRELATION",
    "",
    "correlat(?:ion|ions|e|es|ed), corr, pearson(?: r)?, r, (?:move|vary|go) together, track, co ?vary, relat(?:ed|ionship), linked, association, associated(?= with), (?:rise and fall|move) (?:together|in step), agree(?:ment)?, 相关(?:性|程度|关系)?, 相关系数, 皮尔逊",
  ),
  entry(
    "CHANGE",
    "",
    "chang(?:e|es|ed), shift(?:ed)?, swing, evolved?, delta, increase or decrease, decrease or increase, rise or fall, 变化量?, 变幅, 变动",
  ),
  entry(
    "CHANGE",
    "",
    "increas(?:e|es|ed), (?:rises?|rose|risen)(?! (?:above|over)), grow(?:s|n|th)?, grew, gain(?:s|ed)?, jump(?:s|ed)?, (?:go|went|gone) up, expand(?:ed)?, climb(?:ed)?(?! (?:above|over)), improve(?:d|ment)?, 增加, 增长, 上升, 升高, 提高, 升幅, 增幅, 涨幅, 增量, 扩大",
    { sign: 1 },
  ),
  entry(
    "CHANGE",
    "",
    "decreas(?:e|es|ed), drop(?:s|ped)?(?! (?:below|under)), fall(?! (?:below|under|within|inside)), (?<!(?:rain|rainfall|precipitation|precip|snow|it) )(?:falls|fell|fallen)(?! (?:below|under|within|inside)), fell(?= (?:by|most|the most)), declin(?:e|es|ed), loss, los[et], reduction, shr[iau]nk, (?:go|went|gone) down, dip(?:ped)?(?! (?:below|under)), 减少, 下降, 降低, 降幅, 跌幅, 缩小",
    { sign: -1 },
  ),
  entry("CHANGE", "", "warm(?:ed)?(?: up)?, 升温", { sign: 1, topic: "temperature" }),
  entry("CHANGE", "", "cool(?:ed)?(?: down)?, 降温", { sign: -1, topic: "temperature" }),
  entry("CHANGE", "", "green(?:ed| up|ed up)", { sign: 1, topic: "greenness" }),
  entry("MORE", "", "higher, greater, larger, bigger, more, stronger, 更?[高多大]出?", { sign: 1 }),
  entry("MORE", "", "lower, smaller, less, fewer, weaker, 更?[低少小]", { sign: -1 }),
  ...entries("COMPARE", {
    difference:
      "differences?, diff, differ(?:s|ed|ent)?, gap, separates?, compar(?:e|ed|ing|ison), contrast, 差, 差值, 差异, 之差, 相差, 差距, 比较, 对比",
    minus: "minus, 减, 减去",
    subtract: "subtract(?:ing)?",
    ratio: "ratio, how many times(?= (?:as|\\w+er|more|the))(?: as)?, (?:by )?what factor, (?:多少|几)?倍, 比值, 之比",
  }),
  entry("COMPARE", "difference", "温差", { topic: "temperature" }),
  ...entries("SIGN", {
    above:
      "above, exceed(?:s|ed|ing)?, in excess of, top(?:s|ped|ping)?, surpass(?:es|ed)?, beats?, beyond, >, 大于, 高于, 超过, 超出, 多于",
    below: "below, under(?! \\(| the point| l[ao][tn]), beneath, <, 小于, 低于, 少于, 不足, 不到",
    atleast:
      "at least, at or above, no(?:t)? (?:less|lower) than, (?:greater than|above) or equal to, >=, ≥, 至少, 不[低小少]于, 大于等于",
    atmost:
      "at most, at or below, no(?:t)? (?:more|higher|greater) than, not exceed(?:ing)?, (?:less than|below) or equal to, <=, ≤, 至多, 不超过, 不[高大]于, 小于等于",
    equal: "equals?(?: to)?, ==?, 等于",
    ormore: "or (?:more|higher|above|greater|over), 及?以上",
    orless: "or (?:less|lower|below|under), 及?以下",
  }),
  entry("TEST", "above", "positive, 为正", { number: 0 }),
  entry("TEST", "below", "negative, 为负", { number: 0 }),
  entry("TEST", "above", "above freezing", { number: 0, unit: "°C", topic: "temperature" }),
  entry("TEST", "below", "below freezing, sub ?zero", { number: 0, unit: "°C", topic: "temperature" }),
  entry(
    "CONTENTS",
    "",
    `what(?: is|s)? in(?:side)?(?= (?:this|the|my|these|here)), what (?:kinds? of |sort of )?(?:data|files|variables|bands|layers|dates|years|period|time (?:period|range|span))(?= (?:is|are|do|does|have|can)),
    what does(?= \\w+ \\w+ (?:hold|contain|cover|have)), holds?, contents?, describe, summari[sz]e, overview, what do (?:i|we) have, what can i ask, list(?= (?:the |all )?(?:\\w+ )?(?:files|variables)), 有什么, 有哪些, 包含(?:什么|哪些), 文件夹, 变量`,
  ),
];

const CLOUDS = "(?:the |any |all )?cloud(?:s|y pixels| pixels)?(?: and (?:cloud )?shadows?)?";

const CHOICES = [
  entry(
    "MASK",
    "on",
    `cloud (?:free|masked|screened), cloudless, clear(?: sky)?, unclouded, (?:no|without|excluding|ignoring|exclude|ignore|(?:after )?(?:mask|remov|screen)(?:e|ing)?(?: out)?|leav(?:e|ing) out) ${CLOUDS}, (?:with )?${CLOUDS} (?:masked|removed|excluded)(?: out)?, (?:after )?cloud masking, 晴空, 无云, 去云后?, (?:去除|剔除|排除|去掉)云(?:层|后)?`,
  ),
  entry(
    "MASK",
    "off",
    `(?:with )?${CLOUDS} (?:left in|included), including ${CLOUDS}, unmasked, (?:without|with no|no) (?:a |any )?(?:cloud )?mask(?:ing)?(?: ${CLOUDS})?, 不去云, 包[括含]云`,
  ),
  entry("METHOD", "single_channel", "single channel(?: method| algorithm)?, 单通道(?:算法|法)?", {
    topic: "surface temperature",
  }),
  ...entries("COVER", {
    water:
      "(?:open |surface )?water(?: bod(?:y|ies)| surface)?, under ?water, (?:lake|reservoir) (?:surface(?: area)?|area|extent|size), (?:lake|reservoir)(?= (?:at its )?(?:largest|smallest|biggest|shr[iau]nk)), 湖泊, 水体, 水域, 水面, 湖面",
    flood: "flood(?:ed|ing|water)?, inundat(?:ed|ion), 洪水, 淹没, 被淹",
    cloud: "clouds?, cloudy, clouded, 云, 云层",
    vegetation: "(?:densely |sparsely |less |well )?vegetated, (?:dense|sparse|healthy) vegetation",
    burn: "burn(?:ed|t), burn scar, 过火",
    snow: "snow covered, 积雪",
    built: "built up, 建成区",
  }),
  entry("COVER", "cloudiness", "cloud (?:cover(?:age)?|fraction|percentage), cloudiness, how cloudy, 云量, 云覆盖率"),
  entry("COVER", "lake", "(?<=the )(?:lake|reservoir)(?! (?:scene|image|data|file))"),
  entry("COVER", "cloudiest", "cloudiest"),
  entry("COVER", "clearest", "clearest, least cloudy"),
  entry(
    "COVER",
    "land",
    "(?:over|on|across|(?<!(?:share|fraction|proportion|percent|percentage|%|much|area) )of) (?:the )?(?:dry )?land(?! (?:cover|use|surface|temp))(?![-\\w]), land (?:only|pixels), 陆地",
  ),
];

export const OPERATIONS: readonly Entry[] = [...STATISTICS, ...DEGREES, ...AXES, ...GOALS, ...CHOICES];
