// Words of grammar, words that change no meaning, and words that ask for what no query gives.

import { type Entry, entries, entry } from "./entry.ts";

const OPENING = "(?<=^|[.?!:] ?)";
const OCCASION =
  "report|homework|assignment|thesis|dissertation|paper|article|project|class|course|lecture|slides?|presentation|talk|poster|proposal|write up|newsletter|story|briefing|memo|notes|records|boss|supervisor|manager|client|editor|students|dashboard|spreadsheet|caption|abstract|analysis";

const GRAMMAR = entries("WORD", {
  of: "of",
  in: "in, inside, within, during, for, on, upon, 在, 于",
  at: "at",
  over: "over, 随着?",
  across: "across, out of(?! curiosity), among, amongst, through(?= the| 19| 20), along",
  from: "from, 从, 自",
  to: "to, through, thru, till, until, up to, →, ~, 到, 至",
  between: "between, 介于",
  and: "and, &, &&, as well as, but, while, 和, 与, 及, 且, 并且, 而且, 同时, 跟",
  or: "or, 或, 或者, 还是",
  with: "with, having, has, have, had, using, via",
  by: "by",
  per: "per, a(?= (?:year|decade)), /(?= ?(?:yr|year|decade|month|day|年|天))",
  each: "each, each of, every, 每, 每个, 每一, 每一个, 各, 各个, 逐",
  all: "all, 所有, 全部",
  both: "both, (?:the|these|those|my) two, 两, 两个, 这两, 这两个",
  any: "any, (?:any )?(?:single|individual), any one, 单个, 任一",
  where: "where, whose, wherever, in which(?= \\(), (?:in|on|for|during) which(?<!^.{0,12}|[.?!,:] .{0,12})",
  when: "when, 何时, 什么时候, 什么时间",
  which:
    "which, (?:in|on|at|for|during) which(?! \\()(?=  (?:of|\\S+ (?:is|was|did|does|do|were|has|had))), 哪, 哪个, 哪一, 哪一个",
  what: "what, whats",
  name: "name, identify, find, pick",
  many: "how many, (?:total )?number of, count(?: of| up| how many)?, tally, 多少个, 几, 几个, 有多少(?=[天期景次年]), 多少(?=[天期景次年])",
  much: "how much",
  than: "than, (?:compared|comparison|relative) (?:to|with), versus, vs\\.?, against, 比, 较, 相比于?(?=\\d), 相较于?, 相对于, [与和跟](?=[^,]*相比)",
  next: "then, next(?=,), finally, afterwards, those, them, 然后, 再",
  before: "before, prior to, earlier than, pre",
  after: "after, later than, post",
  since: "since, starting(?: in| from)?",
  onward: "onwards?, 以来, 起",
  earlier: "之前, 以前",
  later: "之后, 以后",
  half: "half(?<!(?:than|least|over|under) half), halves",
  quarter: "quarter",
  week: "week",
  decade: "decade, 10 years, ten years, 十年, 10年",
  longitude: "longitudes?, long?, lng, 经度",
  latitude: "latitudes?, lat, 纬度",
  lonlat: "lon(?:g|gitude)? ?[/,] ?lat(?:itude)?(?: order)?, lon(?:g|gitude)? first, 经纬度",
  latlon: "lat(?:itude)? ?[/,] ?lon(?:g|gitude)?(?: order)?, lat(?:itude)? first",
  box: "(?:bounding )?box, bbox, rectangle",
  path: "(?:wrs )?path(?= ?\\d)",
  row: "row(?= ?\\d)",
  dash: "-",
  slash: "/, ÷, divided by, 除以",
  dividing: "divid(?:e|ing)",
  times: "x(?=\\d| \\d), ×, (?:times|multipl(?:y|ied|ying) by)(?= [01]), 乘以?",
  scale: "(?:un|re)?scal(?:e|ed|ing)(?: factor)?(?= (?:of |by |is )?[01]), 缩放(?:系数|因子)?, 比例因子",
  open: "\\(, \\[",
  close: "\\), \\]",
  town: "towns?, city, cities, places, locations, 城市, 城镇, 地(?=的|之间)",
  there: "there(?<!(?:is|are|was|were|been) there)(?! (?:is|are|was|were))",
  not: "not, no, never, without, except, excluding, exclude, ignoring, outside, other than, apart from, 不, 没有, 非, 除了, 以外, 之外",
});

const FILLERS = entry(
  "FILLER",
  "",
  `a, an, the, this, that, these, its?, itself, their, they, my, our, your, me, us, i, we, you, one, ones, there, here, some,
  is, are, was, were, be, been, being, am, do, does, did, done, can, could, would, should, shall(?= i), may(?= (?:i|we)), let, lets,
  please, pls, plz, thanks?(?: you)?, thx, cheers, hi, hello, hey, ok, okay, so, now, also, just, only, simply, kindly, again, well,
  quick(?:ly)?, question, (?:sanity|quick) check, (?:out of )?curiosity, curious, wonder(?:ing)?, exact(?:ly)?, roughly, approximately,
  about, actual(?:ly)?, really, overall, altogether, basically, how, like, want(?:ed)?, need(?:ed)?, know, see, look(?:ing|ed|s)?(?: at| up| for| like)?,
  giv(?:e|es|en|ing), show(?:s|n|ed|ing)?, tell, say, report(?:ed)?, return, get(?:s|ting)?, got, provide, state, print, output, answer, result(?:s|ing)?,
  calculat(?:e|ed|ing|ion), comput(?:e|ed|ing), determine, deriv(?:e|ed|ing), estimat(?:e|ed|ing), measur(?:e|ed|ing|ements?), obtain, extract, retriev(?:e|ed),
  evaluate, assess, quantify, analy[sz]e, examine, check, work (?:it |that )?out, figure out, find out, pull(?: out)?, read(?: off)?, sampled?(?! (?:st|sd|var)), help, go(?:es|ing)?, went,
  tak(?:e|en|ing), us(?:e|ed), apply(?:ing)?, based on, according to, consider(?:ing|ed)?, treat(?:ed|ing)?, defin(?:e|ed|ing), classif(?:y|ied|ying), delineate, call(?:ed|ing)?,
  count(?:s|ed|ing)(?= as), counting, qualif(?:y|ies), assum(?:e|ing), if, as, i\\.e\\.?, meaning, means(?= \\w+ (?:above|below|[<>])), threshold, cutoff, criterion, express(?:ed)?, convert(?:ed)?, terms, units?,
  build, make, made, mak(?:e|es|ing) up, form, first, separately, respectively, equally, equal weights?, (?:,\\s)?weighted by (?:ground )?area(?:,(?=\\s(?:of|in)))?, ,\\sof what is valid, area weighted,
  data, datasets?, imagery, records?, recorded, archive, collection, stack, folder, directory, files?, rasters?, layers?, products?, netcdf, geotiffs?, satellite, gridded, bands?, channel, index, variable,
  values?, levels?, readings?, figures?, numbers?, amounts?, depth(?<=(?:rain|rainfall|precipitation) depth), magnitude, size(?<=step size), intensity, signal, coefficient, statistic,
  whole, entire, full, complete, available, valid, observed, acquired, captured, taken, imaged, seen, saw, sees, named, labell?ed, provided, supplied, attached, study, same, own,
  occur(?:s|red)?, happen(?:s|ed)?, reach(?:es|ed)?, hit, experienc(?:e|ed), receiv(?:e|es|ed), register(?:ed)?, come(?:s)?(?: out| in)?, came(?: out| in)?, sits?, sat, lies?, lay, stand, stood, runs?, ran, ranks?, located, situated,
  cover(?:s|ed|ing)?, occup(?:y|ies|ied), contain(?:s|ed|ing)?, fall(?:s|en)?, fell, drop(?:s|ped)?, dip(?:ped)?, rose, rise[sn]?, climb(?:ed)?, seasonal, raw, stored, multiplied,
  statistically, significant(?:ly)?, signed, with (?:its|the) sign, population(?= (?:st|sd|var)), calibrated, (?:un)?scaled, (?:real|physical) units, level 2a?, l2a?, collection 2, optical, radar, sar, thermal(?= (?:over)?pass| data| image| scene), (?:8|16) day,
  as an? (?:plain )?(?:ratio|decimal|number), percentage points?, (?:to|rounded to) \\w+ (?:decimals?|decimal places|dp), each other, one another, to what (?:degree|extent), close(?:ly), strongly, strong, tightly, time(?<=(?:the|that|this) time), period, (?:date|time) range, coordinates?, linear(?:ly)?(?= correl),
  (?:my|our|the|a) (?:plot|field|farm|station|gauge|sensor|well|house|tower|site)(?= (?:is |sits |lies |located )?(?:at|near) \\(?(?:lat|lon|-?\\d)), (?:nearest|closest)(?: to)?(?= (?:pixel|grid|cell|\\(?-?\\d|lat|lon)), under,
  for (?:my|our|an?|the) (?:[a-z]+ ){0,3}(?:${OCCASION}), as an? (?:[a-z]+ ){0,2}(?:proxy|check|baseline|indicator), so (?:that )?(?:i|we) can [a-z ]+, mean(?<=\\bi mean),
  paths, orbits, swaths, \\w+ (?:days|weeks|months|years) apart, (?:is |are |will do |would be )?fine, will do, dated, stamped, any ?thing, gauges?, would sit, 那一(?=[期景天]), 这一(?=[期景天年]), 这[两三四五六七八九十\\d]+个?[年月天期景], 有?多[强高大低], 怎么, polari[sz]ations?, visible, ballpark, rough, simple, plain, basic, headline, anyway, though, pretty, all told, together, combined, spann(?:ing|ed), (?:time )?span, window, course, curve, conditions, sensor, instrument,
  tiff?s?, nc, jp2, column, attribute, outlines?, turns? out, end(?:s|ed)? up, works? out(?: to| at)?, amounts? to, clock(?:s|ed)?(?: in)?, logged, tends?(?: to)?, seems?, appears?, net, total, split, cut(?= at),
  (?:an? |one )?single (?:number|figure|value)(?! of), (?:one|a) number, in (?:real|true|proper) (?:units|values), corresponding, correspond(?:s|ing)? to, associated(?! with), respective, relevant, given, above(?= (?:data|files?|images?)), following, bundled, included,
  (?:grab|fetch|supply|share|send|spit out)(?= (?:me|the|us)), note, remind, confirm, verify, interested in knowing, like to, love, appreciate, possible, if so, if any, finally, lastly, subsequently, afterwards,
  process(?:ed|ing)?, perform(?:ing)?, generat(?:e|ed|ing), produc(?:e|ed|ing), construct, creat(?:e|ed|ing), aggregat(?:e|ed|ing), select(?:ed|ing)?, pick(?:ed|ing), keep(?:ing)?, restrict(?:ed|ing)?(?: it)?, limit(?:ed|ing)?(?= to),
  exhibit(?:s|ed)?, display(?:s|ed)?, indicat(?:e|es|ed|ing), represent(?:s|ed|ing)?, characteri[sz]e, capture, reveal(?:s|ed)?, found, present, exist(?:s|ed)?, belong(?:s|ing)?, account(?:s|ed)? for, takes? up, took(?: up)?, spend, spent,
  look(?:s|ed)? like, doing, weighted equally, (?:counting|weighting) (?:each|every|all) \\w+ equally, with equal weights?, as (?:they are|is|stored), true, signed, either, nighttime(?= lights?), remote sensing, earth observation, multispectral,
  估计, 写, 下来, 一下子, 结果是, 得出, 求得, 给我, 说, 看下, 大致, 左右, 约, 究竟, 到底, 具体, 总的来说, 这段时间, 这几年, 所得, 对应, 相应, 进行, 采用, 通过, 结合, 已知, 假设, 如果, 设, 定义, 认为, 判定, 当作, 报告, 输出, 遥感, 产品, 观测, 所, 被, 于是, 就, 还, 也, 又, 会, 过, 着, 地, 块, 片, 座, 位于, 处于, 属于, 呈, 呈现, 表现, 程度, 幅度, 大小, 状况, 计, 为单位, 来, 去, 取值, 给定,
  请, 请问, 帮我, 帮忙, 麻烦, 你, 我, 我们, 想, 要, 需要, 知道, 告诉, 给出, 给, 计算, 算, 求, 求出, 统计, 分析, 查, 查询, 看, 看看, 找出, 估算, 提取, 得到, 一下, 一共, 总共, 共, 大约, 大概, 谢谢,
  的, 了, 是, 为, 有, 吗, 呢, 啊, 吧, 中, 里, 内, 上, 间, 之间, 期间, 当中, 其中, 处, 时, 这, 那, 该, 此, 本, 这个, 那个, 这些, 这份, 这批, 这片, 这里, 个, 其, 它, 并, 先, 把, 将, 对, 按, 按照, 以, 用, 使用, 利用, 根据, 基于, 作为, 视为, 算作, 取, 做,
  多少, 多大, 什么, 如何, 怎样, 怎么样, 是否, 值, 数值, 数据, 数据集, 文件, 结果, 单位, 表示, 换算成?, 整个, 整体, 总体, 全, 有效, 出现, 发生, 达到, 相比, 分别, 所在, 位置, 点, 坐标, 波段, 指数, 系数, 卫星, 覆盖, 情况, 水平, 时段, 时期, 能, 可以, 只, 仅, 都, 出, 得, 来看, 而言, 下了, 明显, 显著, 记录, 阈值`,
);

const barred = (key: string, spellings: string, remark: string): Entry => entry("BARRED", key, spellings, { remark });

const BARRED = [
  barred(
    "cause",
    "why, caus(?:e|es|ed|ing), because, blame, due to, responsible, reasons?, explains?, drives, drove, driving, driver, attribut\\w+, 为什么, 为何, 原因, 导致, 造成, 引起",
    "It asks for a cause, and the data only says what was measured.",
  ),
  barred(
    "forecast",
    "will, going to, forecasts?, predict\\w*, expect(?:ed)?, projected, projections?, extrapolat\\w+, future, tomorrow, next (?:year|month|week|season|spring|summer|autumn|winter), 预测, 预计, 预报, 未来, 将会, 将来, 明年, 会(?=是|有|达)",
    "It asks for a forecast, and the data only says what was measured.",
  ),
  barred(
    "judgement",
    "safe, best(?! fit), worst, suitable, recommend\\w*, should (?:i|we)(?! use), worth, 最好, 最差, 适合, 安全, 应该, 建议",
    "It asks for a judgement. Name the quantity to judge by.",
  ),
  barred(
    "explanation",
    "how (?:to|(?:do|can|would|should) (?:i|you|we)), what (?:does|do) [\\w ]+ (?:mean(?= ?\\??$)|stand for), 什么是, 是什么意思, 怎么算",
    "It asks for an explanation, not for a number.",
  ),
  barred(
    "now",
    "(?<!the )(?:this|last|past) (?:year|month|week|spring|summer|autumn|fall|winter), today, yesterday, currently, right now, recently, 今年, 去年, 今天, 昨天, 上个月, 最近",
    "It counts from today, so it is not plain which year is meant. Name the year.",
  ),
  barred(
    "date",
    "\\d\\d?[/.]\\d\\d?[/.]\\d{4}",
    "Its date could have the day or the month first. Write it as 2016-07-27.",
  ),
  barred(
    "season",
    "(?:growing|rainy|wet|dry|monsoon) season, 生长季, 雨季, 旱季",
    "That season has no fixed dates. Name its months.",
  ),
  barred(
    "where",
    `${OPENING}where(?= (?:is|was|are|were|did|does|do|has)), 哪里, 哪儿, 何处`,
    'It asks for a place. With a file of zones, ask "which zone".',
  ),
];

export const SMALL_WORDS: readonly Entry[] = [
  ...BARRED,
  entry("YESNO", "", `${OPENING}(?:is|are|was|were|did|does|do|has|have)(?! (?:you|not))`),
  ...GRAMMAR,
  FILLERS,
  entry("STOP", "", "[.?!;:。]+(?![<>=]), \\n"),
  entry("COMMA", "", "[,、—], --"),
];
