// The words of a question, as patterns.

export type Statistic = "mean" | "median" | "min" | "max" | "std" | "sum";
export type Extreme = "max" | "min";

export const STATISTICS: Record<Exclude<Statistic, Extreme>, string> = {
  mean: "means?|averages?|avg",
  median: "medians?",
  std: "standard deviation|std|stdev",
  sum: "sum",
};
export const EXTREMES: Record<Extreme, string> = {
  max: "highest|maximum|max|largest|greatest|peaks?|peaked",
  min: "lowest|minimum|min|smallest",
};
export const DATES = "(?:dates?|days?|images?|scenes?|acquisitions?|passes|files?)";
export const COMMANDS =
  "what|which|when|how|calculate|compute|give|show|tell|find|report|list|estimate|determine|get|return";
export const MONTH =
  "jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may(?! (?:i|we|you|be))|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?";
// "Fall" is a verb unless a preposition or an article leads it.
export const SEASON =
  "spring|summer|autumn|winter|(?<=(?:in|the|and|of|to|from|for|between|during|vs|versus|with|than) )fall";
export const YEAR = "(?:19|20)\\d\\d";

export const either = (table: Record<string, string>): string => Object.values(table).join("|");
