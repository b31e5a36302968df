import { FUNCTION_NAMES, NAMED_CONSTANTS } from "../engine/formula/functions.ts";
import { definitionOf, parseQuery, type Query, type Syntax } from "../query/parse.ts";

/** Where a query takes data in: a variable, files or an earlier result. */
export interface QuerySource {
  readonly syntax: Syntax;
  /** It is a method's whole argument, so it may as well be an axis or a word. */
  readonly isArgument: boolean;
}

function sourcesIn(query: Query, syntax: Syntax, isArgument = false): QuerySource[] {
  const own = [{ syntax, isArgument }];
  switch (syntax.kind) {
    case "method":
      return [...sourcesIn(query, syntax.subject), ...syntax.args.flatMap((arg) => sourcesIn(query, arg, true))];
    case "call":
      if (syntax.name === "files" || (syntax.args.length === 0 && !FUNCTION_NAMES.includes(syntax.name))) return own;
      return /^(zones|box)$/.test(syntax.name) ? [] : syntax.args.flatMap((arg) => sourcesIn(query, arg));
    case "name":
      return definitionOf(query, syntax) || Object.hasOwn(NAMED_CONSTANTS, syntax.name) ? [] : own;
    case "text":
    case "reference":
      return own;
    default:
      return [];
  }
}

/** The query with other text for each of its sources. One that cannot be parsed stays, for the tool to say why. */
export function replaceSources(expression: string, replace: (text: string, source: QuerySource) => string): string {
  let query: Query;
  try {
    query = parseQuery(expression);
  } catch {
    return expression;
  }
  const terms = [...query.definitions.map(([, term]) => term), query.result];
  return terms
    .flatMap((term) => sourcesIn(query, term))
    .sort((a, b) => b.syntax.from - a.syntax.from)
    .reduce((text, source) => {
      const { from, to } = source.syntax;
      return text.slice(0, from) + replace(text.slice(from, to), source) + text.slice(to);
    }, expression);
}
