import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { ToolForm } from "../api.ts";
import { AreaChip } from "./ask-panel.tsx";
import type { Display } from "./display.ts";
import { type FieldProps, FormField } from "./fields.tsx";
import { argumentsOf } from "./form-options.ts";
import { request, useLoaded } from "./http.ts";
import { Empty, Pending } from "./parts.tsx";
import type { Session } from "./session.ts";

interface Props {
  readonly session: Session;
  readonly display: Display;
}

function Form({ tool, session, display }: Props & { tool: ToolForm }): VNode {
  const { saved, save, go, folder } = session;
  const values = saved.forms?.[tool.name] ?? {};
  const form = useRef<HTMLFormElement>(null);
  const change: FieldProps["change"] = (name, make) =>
    save(({ forms }) => {
      const own = forms?.[tool.name];
      return { forms: { ...forms, [tool.name]: { ...own, [name]: make(own?.[name] as never) } } };
    });
  return (
    <form
      class="panel"
      ref={form}
      onSubmit={(event) => {
        event.preventDefault();
        argumentsOf(tool, values, folder).then((args) => session.call(tool.name, args), session.fail);
      }}
    >
      <div class="scroll stack">
        <h2 class="code lead" tabIndex={-1}>
          {tool.name}
        </h2>
        <p>{tool.summary}</p>
        {tool.details && <p class="muted">{tool.details}</p>}
        {tool.fields.map((field) => (
          <FormField
            key={field.name}
            {...{ tool, field, values, session, display, change }}
            onRun={() => form.current?.requestSubmit()}
          />
        ))}
      </div>
      <div class="composer">
        <AreaChip session={session} />
        <div class="row">
          <button type="button" onClick={() => go({ tool: undefined })}>
            All tools
          </button>
          <button type="button" class="quiet" onClick={() => save({ forms: { ...saved.forms, [tool.name]: {} } })}>
            Empty the form
          </button>
          <span class="spacer" />
          <button type="submit" class="primary" disabled={session.starting}>
            Run
          </button>
        </div>
      </div>
    </form>
  );
}

/** Those that have every word, or its singular. The ones that are known to be used for it come first. */
function matching(tools: readonly ToolForm[], search: string): ToolForm[] {
  const words = search
    .toLowerCase()
    .split(/\s+/)
    .map((word) => word.replace(/(?<=...)(ing|s)$/, ""));
  const has = (text: string): boolean => words.every((word) => text.toLowerCase().includes(word));
  const rank = ({ name, keywords }: ToolForm): number => (has(name) ? 0 : has(keywords) ? 1 : 2);
  return tools
    .filter(({ name, kit, summary, keywords }) => has(`${name} ${kit} ${summary} ${keywords}`))
    .sort((a, b) => rank(a) - rank(b));
}

export function ToolsPanel({ session, display }: Props): VNode {
  const [search, setSearch] = useState("");
  const { value: tools, error } = useLoaded("tools", request<ToolForm[]>);
  const chosen = tools?.find(({ name }) => name === session.tool);
  useEffect(() => {
    if (document.activeElement === document.body) document.querySelector<HTMLElement>("#tool-search, form h2")?.focus();
  }, [chosen?.name]);
  if (chosen) return <Form key={chosen.name} tool={chosen} session={session} display={display} />;
  const found = matching(tools ?? [], search.trim());
  const groupOf = ({ kit }: ToolForm): string => (search.trim() ? "Found" : kit);
  return (
    <div class="scroll stack">
      <input
        id="tool-search"
        type="search"
        aria-label="Search the tools"
        placeholder="Search the tools: flood, trees, district…"
        value={search}
        onInput={({ currentTarget }) => setSearch(currentTarget.value)}
      />
      {!tools && <Pending error={error}>Loading the tools…</Pending>}
      {tools && found.length === 0 && (
        <Empty title="No tool matches">
          <p>Try one word, such as trend or temperature.</p>
        </Empty>
      )}
      {[...new Set(found.map(groupOf))].map((group) => (
        <section key={group}>
          <h3>{group}</h3>
          {found
            .filter((tool) => groupOf(tool) === group)
            .map(({ name, summary }) => (
              <button type="button" class="item" key={name} onClick={() => session.go({ tool: name })}>
                <span class="code">{name}</span>
                <span class="muted">{summary}</span>
              </button>
            ))}
        </section>
      ))}
    </div>
  );
}
