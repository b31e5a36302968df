import { lexer, type MarkedToken, type Token } from "marked";
import type { ComponentChildren, VNode } from "preact";

const all = (tokens: readonly Token[] = []): ComponentChildren => tokens.map((token) => one(token as MarkedToken));

/** Only emphasis, code, lists and tables become elements. Markup, links and pictures stay the text that they were. */
function one(token: MarkedToken): ComponentChildren {
  switch (token.type) {
    case "paragraph":
      return <p>{all(token.tokens)}</p>;
    case "heading":
      return <h4>{all(token.tokens)}</h4>;
    case "strong":
      return <strong>{all(token.tokens)}</strong>;
    case "em":
      // The stars of a pattern or a product are no emphasis.
      return /^\*[\p{L}][^*_/]*\*$/u.test(token.raw) ? <em>{all(token.tokens)}</em> : token.raw;
    case "codespan":
      return <code class="code">{token.text}</code>;
    case "code":
      return <p class="code">{token.text}</p>;
    case "list": {
      const items = token.items.map((item, at) => <li key={at}>{all(item.tokens)}</li>);
      return token.ordered ? <ol start={token.start || 1}>{items}</ol> : <ul>{items}</ul>;
    }
    case "table":
      return (
        <div class="table">
          <table>
            {[token.header, ...token.rows].map((row, at) => (
              <tr key={at}>
                {row.map(({ tokens, header }, column) =>
                  header ? <th key={column}>{all(tokens)}</th> : <td key={column}>{all(tokens)}</td>,
                )}
              </tr>
            ))}
          </table>
        </div>
      );
    case "blockquote":
      return all(token.tokens);
    case "text":
      return token.tokens ? all(token.tokens) : token.raw;
    case "escape":
      return token.text;
    case "space":
    case "hr":
      return null;
    default:
      return token.raw;
  }
}

export function Markdown({ text }: { text: string }): VNode {
  return <>{all(lexer(text))}</>;
}
