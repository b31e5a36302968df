import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Field, ToolForm } from "../api.ts";
import { AreaChip } from "./ask-panel.tsx";
import { request, useLoaded } from "./http.ts";
import { Empty, Pending } from "./parts.tsx";
import type { Session } from "./session.ts";

/** What is not JSON goes as text, and the toolbox reads it or says what it wants. */
function valueFrom({ control }: Field, text: string): unknown {
  if (control === "text" || (control === "files" && !text.startsWith("["))) return text;
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

function Input({ field }: { field: Field }): VNode {
  const { name, description, required, control, choices = [], type } = field;
  const initial = typeof field.default === "string" ? field.default : JSON.stringify(field.default);
  const shared = { id: `field-${name}`, name, required, "aria-describedby": `about-${name}` };
  return (
    <div class="field">
      <label for={shared.id}>
        <span class="code">{name}</span>
        {!required && <span class="muted"> optional</span>}
      </label>
      {control === "choice" ? (
        <select {...shared}>
          <option value="">{initial ? `Default: ${initial}` : "Not set"}</option>
          {choices.map((choice) => (
            <option key={choice} value={JSON.stringify(choice)}>
              {String(choice)}
            </option>
          ))}
        </select>
      ) : (
        <input
          {...shared}
          autocomplete="off"
          list={control === "files" ? "file-names" : undefined}
          placeholder={initial ?? (control === "files" ? "A name or a pattern" : type)}
        />
      )}
      <p class="muted" id={`about-${name}`}>
        {description}
      </p>
    </div>
  );
}

function Form({ tool, session, onBack }: { tool: ToolForm; session: Session; onBack(): void }): VNode {
  const { layers = [], overlays = [] } = session.contents.value ?? {};
  const names = [
    ...layers.map(({ origin }) => origin),
    ...overlays.map(({ title }) => title),
    ...layers.flatMap(({ files }) => files.map(({ name }) => name)),
  ];
  return (
    <form
      class="scroll stack"
      onSubmit={(event) => {
        event.preventDefault();
        const given = new FormData(event.currentTarget);
        const texts = tool.fields.map((field) => [field, String(given.get(field.name)).trim()] as const);
        session.call(
          tool.name,
          Object.fromEntries(
            texts.filter(([, text]) => text).map(([field, text]) => [field.name, valueFrom(field, text)]),
          ),
        );
      }}
    >
      <div class="row">
        <button type="button" id="all-tools" onClick={onBack}>
          All tools
        </button>
      </div>
      <h2 class="code lead">{tool.name}</h2>
      <p>{tool.summary}</p>
      {tool.details && <p class="muted">{tool.details}</p>}
      {tool.fields.map((field) => (
        <Input key={field.name} field={field} />
      ))}
      <datalist id="file-names">
        {[...new Set(names)].slice(0, 1000).map((name) => (
          <option key={name} value={name} />
        ))}
      </datalist>
      <AreaChip session={session} />
      <button type="submit" class="primary" disabled={session.starting}>
        Run
      </button>
    </form>
  );
}

export function ToolsPanel({ session, visible }: { session: Session; visible: boolean }): VNode {
  const [search, setSearch] = useState("");
  const [chosen, setChosen] = useState<ToolForm>();
  const tools = useLoaded(visible ? "tools" : undefined, request<ToolForm[]>);
  const choose = (tool: ToolForm | undefined): void => {
    setChosen(tool);
    requestAnimationFrame(() => document.getElementById(tool ? "all-tools" : "tool-search")?.focus());
  };
  if (chosen) return <Form tool={chosen} session={session} onBack={() => choose(undefined)} />;
  const words = search.toLowerCase().split(/\s+/);
  const found = (tools.value ?? []).filter(({ name, kit, summary }) =>
    words.every((word) => `${name} ${kit} ${summary}`.toLowerCase().includes(word)),
  );
  return (
    <div class="scroll stack">
      <input
        id="tool-search"
        type="search"
        aria-label="Search the tools"
        placeholder="Search the tools…"
        value={search}
        onInput={({ currentTarget }) => setSearch(currentTarget.value)}
      />
      {!tools.value && <Pending error={tools.error}>Loading the tools…</Pending>}
      {tools.value && found.length === 0 && (
        <Empty title="No tool matches">
          <p>Try one word, such as trend or temperature.</p>
        </Empty>
      )}
      {[...new Set(found.map(({ kit }) => kit))].map((kit) => (
        <section key={kit}>
          <h3>{kit}</h3>
          {found
            .filter((tool) => tool.kit === kit)
            .map((tool) => (
              <button type="button" class="item" key={tool.name} onClick={() => choose(tool)}>
                <span class="code">{tool.name}</span>
                <span class="muted">{tool.summary}</span>
              </button>
            ))}
        </section>
      ))}
    </div>
  );
}
