import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Frame, MapFile, Setup, Styled, TileStyle } from "../api.ts";
import type { Display, Shown } from "./display.ts";
import { baseName, number, unitSuffix } from "./format.ts";
import { IconButton, Notice } from "./parts.tsx";
import type { Session } from "./session.ts";

export const labelOf = ({ date, name }: Pick<MapFile, "date" | "name">): string => date ?? baseName(name);

function Legend({
  styled: { style, unit },
  bands,
  setup,
}: {
  styled: Styled;
  bands: readonly string[];
  setup: Setup;
}): VNode {
  const { classes, ramp = "", ranges } = style;
  if (style.bands.length === 3)
    return <p class="muted">{style.bands.map((band) => bands[band]).join(", ")} as red, green and blue</p>;
  if (classes) {
    return (
      <ul class="classes">
        {classes.map((value, index) => (
          <li key={value}>
            <i style={{ background: setup.classColours[index] }} />
            {value}
          </li>
        ))}
        <li>
          <i style={{ background: setup.classColours.at(-1) }} />
          other
        </li>
      </ul>
    );
  }
  const [low = 0, high = 1] = ranges[0] ?? [];
  return (
    <div class="legend">
      <div style={{ background: `linear-gradient(to right, ${setup.ramps[ramp]})` }} />
      <span>≤ {number(low)}</span>
      <span>
        ≥ {number(high)}
        {unitSuffix(unit)}
      </span>
    </div>
  );
}

function StyleEditor({
  shown: { layer },
  styled,
  display,
  setup,
}: {
  shown: Shown;
  styled: Styled;
  display: Display;
  setup: Setup;
}): VNode {
  const { bands, ramp, ranges } = styled.style;
  const set = (change: Partial<TileStyle>): void =>
    display.change(layer.id, { styled: { ...styled, style: { ...styled.style, ...change } } });
  const [low = 0, high = 1] = ranges[0] ?? [];
  const setRange = (from: number, to: number): void => set({ ranges: [from < to ? [from, to] : [low, high]] });
  return (
    <div class="style-editor">
      {layer.bands.length >= 3 && (
        <label class="wide">
          <input
            type="checkbox"
            checked={bands.length === 3}
            onChange={() => display.restyle(layer, bands.length === 3 ? [0] : [0, 1, 2])}
          />{" "}
          Three bands in colour
        </label>
      )}
      {layer.bands.length > 1 &&
        bands.map((band, position) => (
          <select
            class="wide"
            key={position}
            aria-label={bands.length === 3 ? ["Red", "Green", "Blue"][position] : "Band"}
            value={band}
            onChange={({ currentTarget }) => display.restyle(layer, bands.with(position, Number(currentTarget.value)))}
          >
            {layer.bands.map((name, index) => (
              <option key={index} value={index}>
                {name}
              </option>
            ))}
          </select>
        ))}
      {layer.files.length > 1 && (
        <>
          <button type="button" onClick={() => display.restyle(layer, bands, true)}>
            Fit this date
          </button>
          <button type="button" onClick={() => display.restyle(layer, bands)}>
            Fit all dates
          </button>
        </>
      )}
      {ramp && (
        <>
          <select
            class="wide"
            aria-label="Colour ramp"
            value={ramp}
            onChange={({ currentTarget }) => set({ ramp: currentTarget.value })}
          >
            {Object.keys(setup.ramps).map((name) => (
              <option key={name}>{name}</option>
            ))}
          </select>
          <input
            key={`low ${low}`}
            type="number"
            step="any"
            aria-label="Lowest value"
            defaultValue={low}
            onChange={({ currentTarget }) => setRange(currentTarget.valueAsNumber, high)}
          />
          <input
            key={`high ${high}`}
            type="number"
            step="any"
            aria-label="Highest value"
            defaultValue={high}
            onChange={({ currentTarget }) => setRange(low, currentTarget.valueAsNumber)}
          />
        </>
      )}
    </div>
  );
}

export function LayersCard({ session, display, frame }: { session: Session; display: Display; frame: Frame }): VNode {
  const [startsOpen] = useState(() => matchMedia("(min-width: 821px)").matches);
  const groups = Object.entries({ "Results of this run": session.results, Data: session.contents.value }).map(
    ([name, contents]) => ({
      name,
      items: [...(contents?.layers ?? []), ...(contents?.overlays ?? [])].filter(({ id }) => !display.has(id)),
    }),
  );
  const addable = groups.flatMap(({ items }) => items);
  return (
    <details class="card layers" open={startsOpen}>
      <summary>
        Layers <span class="muted">{frame.label}</span>
      </summary>
      {display.overlays.map((overlay) => (
        <div class="layer row" key={overlay.id}>
          <i class="outline" />
          <strong class="grow">{overlay.title}</strong>
          <IconButton icon="close" label={`Remove ${overlay.title}`} onClick={() => display.toggle(overlay)} />
        </div>
      ))}
      {display.layers.map((shown, index) => {
        const { layer, styled, error, opacity } = shown;
        const file = display.fileOf(layer);
        return (
          <div class="layer" key={layer.id}>
            <div class="row">
              <strong class="grow" title={file.name}>
                {layer.title} {file.date && <span class="muted">{file.date}</span>}
              </strong>
              {index > 0 && (
                <IconButton icon="up" label={`Raise ${layer.title}`} onClick={() => display.raise(shown)} />
              )}
              <IconButton icon="close" label={`Remove ${layer.title}`} onClick={() => display.toggle(layer)} />
            </div>
            {error && <Notice>{error}</Notice>}
            {file.frame.id !== frame.id && <p class="muted">Hidden: it has other coordinates. Raise it to see it.</p>}
            {styled && <Legend styled={styled} bands={layer.bands} setup={session.setup} />}
            <label class="row muted">
              Opacity
              <input
                class="grow"
                type="range"
                min={0}
                max={1}
                step={0.05}
                value={opacity}
                onInput={({ currentTarget }) => display.change(layer.id, { opacity: currentTarget.valueAsNumber })}
              />
            </label>
            {(!styled?.style.classes || layer.bands.length > 1) && (
              <details>
                <summary class="muted">Style</summary>
                {styled && <StyleEditor shown={shown} styled={styled} display={display} setup={session.setup} />}
              </details>
            )}
          </div>
        );
      })}
      {addable.length > 0 && (
        <select
          aria-label="Add a layer"
          value=""
          onChange={({ currentTarget }) => {
            const item = addable.find(({ id }) => id === currentTarget.value);
            if (item) display.toggle(item);
          }}
        >
          <option value="">Add a layer…</option>
          {groups
            .filter(({ items }) => items.length > 0)
            .map(({ name, items }) => (
              <optgroup key={name} label={name}>
                {items.map((item) => (
                  <option key={item.id} value={item.id}>
                    {"origin" in item && item.origin !== item.title ? `${item.title} (${item.origin})` : item.title}
                  </option>
                ))}
              </optgroup>
            ))}
        </select>
      )}
    </details>
  );
}
