import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Session } from "./session.ts";

const MOST_OFFERED = 40;
const AXES = ["space", "time", "zone", "day", "month", "season", "year"];

interface Completion {
  readonly word: string;
  /** What is written, if it is more than the word. */
  readonly text?: string;
  readonly help?: string;
}

/** What can stand where the word at the end of `before` does. */
function completionsAfter(before: string, { setup, contents, results }: Session): Completion[] {
  if (before.split('"').length % 2 === 0) return [];
  const { variables = [], overlays = [] } = contents.value ?? {};
  if (/[a-z)\]]\w*\.\w*$/i.test(before))
    return Object.entries(setup.methods).map(([word, help]) => ({ word, text: `${word}(`, help }));
  const data: Completion[] = [
    ...variables.filter(({ derived }) => !derived).map(({ name }) => ({ word: name })),
    ...results.slice(0, MOST_OFFERED).map(({ id, title }) => ({ word: `$${id}`, help: title })),
    ...variables.filter(({ derived }) => derived).map(({ name }) => ({ word: name })),
  ];
  const method = /\.(\w+)\(\w*$/.exec(before)?.[1] ?? "";
  const zones = overlays.map(({ title }) => ({ word: `zones(${JSON.stringify(title)})` }));
  if (!/axis|space|time/.test(setup.methods[method] ?? "")) return method === "within" ? zones : data;
  return [...AXES.map((word) => ({ word, text: `${word})` })), ...zones];
}

interface Props {
  readonly session: Session;
  readonly value: string;
  readonly id?: string;
  readonly label: string;
  onInput(value: string): void;
  onRun(): void;
}

/** Enter runs the query, and Tab takes the first completion of a word that has been begun. */
export function QueryEditor({ session, value, id, label, onInput, onRun }: Props): VNode {
  const field = useRef<HTMLTextAreaElement>(null);
  const [caret, setCaret] = useState<number>();
  const isPlaced = useRef(true);
  const before = value.slice(0, caret);
  const begun = /[$\w]*$/.exec(before)?.[0] ?? "";
  const offered = (caret === undefined ? [] : completionsAfter(before, session))
    .filter(({ word, text = word }) => word.toLowerCase().startsWith(begun.toLowerCase()) && text !== begun)
    .filter(() => begun || !/[)"\]]$/.test(before))
    .slice(0, MOST_OFFERED);
  const complete = ({ word, text = word }: Completion): void => {
    const start = before.slice(0, before.length - begun.length) + text;
    const rest = value.slice(before.length).replace(/^\w*/, "");
    isPlaced.current = false;
    onInput(start + (/[()]$/.test(text) && rest.startsWith(text.slice(-1)) ? rest.slice(1) : rest));
    setCaret(start.length);
  };
  useLayoutEffect(() => {
    if (!isPlaced.current) field.current?.setSelectionRange(caret ?? 0, caret ?? 0);
    if (!isPlaced.current) field.current?.focus();
    isPlaced.current = true;
  }, [value]);
  const follow = (): void => setCaret(field.current?.selectionStart);
  const usage = session.setup.methods[/\.(\w+)\([^()]*$/.exec(before)?.[1] ?? ""];
  return (
    <div class="query-editor">
      <textarea
        {...{ id, value }}
        ref={field}
        class="code"
        rows={2}
        aria-label={label}
        spellcheck={false}
        autocapitalize="off"
        placeholder="ndvi.mean(space)"
        onFocus={follow}
        onClick={follow}
        onKeyUp={follow}
        onInput={({ currentTarget }) => {
          onInput(currentTarget.value);
          follow();
        }}
        onKeyDown={(event) => {
          const [first] = offered;
          if (event.shiftKey || event.isComposing) return;
          if (event.key === "Enter") onRun();
          else if (event.key === "Tab" && begun && first) complete(first);
          else return;
          event.preventDefault();
        }}
      />
      {caret !== undefined && (
        <div class="completions">
          {usage && <span class="muted code">{usage}</span>}
          {offered.map((each) => (
            <button
              type="button"
              class="chip code"
              tabIndex={-1}
              key={each.word}
              title={each.help}
              onClick={() => complete(each)}
            >
              {each.word}
            </button>
          ))}
        </div>
      )}
    </div>
  );
}
