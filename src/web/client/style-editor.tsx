import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Layer, Setup, Styled, TileStyle } from "../api.ts";
import type { Display, Shown } from "./display.ts";
import { number, unitSuffix } from "./format.ts";

const CHANNELS = ["Red", "Green", "Blue"];
const isClear = (colour = ""): boolean => colour.length > 7;

interface LegendProps {
  readonly styled: Styled;
  readonly layer?: Layer;
  readonly setup: Setup;
}

export function Legend({ styled: { style, unit, names = [] }, layer, setup }: LegendProps): VNode {
  const { classes, colours = [], ramp = "", ranges } = style;
  if (style.bands.length === 3) {
    const [name] =
      Object.entries(layer?.composites ?? {}).find(([, each]) => String(each) === String(style.bands)) ?? [];
    const bands = style.bands.map((band) => layer?.bands[band]).join(", ");
    return <p class="muted">{name ? `${name}: ${bands}` : `${bands} as red, green and blue`}</p>;
  }
  if (classes) {
    return (
      <ul class="classes">
        {classes.map(
          (value, index) =>
            !isClear(colours[index]) && (
              <li key={value}>
                <i style={{ background: colours[index] }} />
                {names[index] ?? value}
              </li>
            ),
        )}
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

type Range = TileStyle["ranges"][number];

/** The ends are kept as typed, since one may pass the other on the way to a new range. */
function RangeEditor({ range, onChange }: { range: Range; onChange(range: Range): void }): VNode {
  const [texts, setTexts] = useState(range.map(String));
  const parsed = (ends: readonly string[]): Range => ends.map(Number.parseFloat) as unknown as Range;
  const isValid = ([low, high]: Range): boolean => low < high;
  useEffect(() => {
    if (String(parsed(texts)) !== String(range)) setTexts(range.map(String));
  }, [range]);
  return (
    <>
      {["Lowest value", "Highest value"].map((label, end) => (
        <input
          key={label}
          type="number"
          step="any"
          aria-label={label}
          aria-invalid={!isValid(parsed(texts))}
          value={texts[end]}
          onInput={({ currentTarget }) => {
            const typed = texts.with(end, currentTarget.value);
            setTexts(typed);
            if (isValid(parsed(typed))) onChange(parsed(typed));
          }}
        />
      ))}
      {!isValid(parsed(texts)) && <p class="wide muted">Not used yet: give two numbers, the lower first.</p>}
    </>
  );
}

function ClassEditor({ styled, onChange }: { styled: Styled; onChange(styled: Styled): void }): VNode {
  const { style, names = [] } = styled;
  const { classes = [], colours = [] } = style;
  const paint = (at: number, colour: string): void =>
    onChange({ ...styled, style: { ...style, colours: colours.with(at, colour) } });
  return (
    <>
      {classes.map((value, at) => {
        const colour = (colours[at] ?? "").slice(0, 7);
        return (
          <div class="wide row" key={value}>
            <input
              type="checkbox"
              aria-label={`Show class ${value}`}
              checked={!isClear(colours[at])}
              onChange={({ currentTarget }) => paint(at, currentTarget.checked ? colour : `${colour}00`)}
            />
            <input
              type="color"
              aria-label={`Colour of class ${value}`}
              value={colour}
              onChange={({ currentTarget }) => paint(at, currentTarget.value)}
            />
            <input
              class="grow"
              aria-label={`Name of class ${value}`}
              value={names[at]}
              onInput={({ currentTarget }) => onChange({ ...styled, names: names.with(at, currentTarget.value) })}
            />
          </div>
        );
      })}
    </>
  );
}

function BandChoice({
  layer,
  bands,
  onChange,
}: {
  layer: Layer;
  bands: readonly number[];
  onChange(bands: readonly number[]): void;
}): VNode {
  const three = bands.length === 3 ? bands : [0, 1, 2];
  const composites = Object.entries(layer.composites ?? {});
  const isNamed = composites.some(([, each]) => String(each) === String(three));
  const ways = [...composites, ["One band", bands.slice(0, 1)], ...(isNamed ? [] : [["Three bands in colour", three]])];
  return (
    <>
      {layer.bands.length >= 3 && (
        <select
          class="wide"
          aria-label="Colours"
          value={String(bands)}
          onChange={({ currentTarget }) => onChange(currentTarget.value.split(",").map(Number))}
        >
          {ways.map(([name, each]) => (
            <option key={name} value={String(each)}>
              {name}
            </option>
          ))}
        </select>
      )}
      <div class="wide row">
        {bands.map((band, position) => (
          <select
            class="grow"
            key={position}
            aria-label={bands.length === 3 ? CHANNELS[position] : "Band"}
            value={band}
            onChange={({ currentTarget }) => onChange(bands.with(position, Number(currentTarget.value)))}
          >
            {layer.bands.map((name, index) => (
              <option key={index} value={index}>
                {name}
              </option>
            ))}
          </select>
        ))}
      </div>
    </>
  );
}

interface Props {
  readonly shown: Shown<Layer>;
  readonly styled: Styled;
  readonly display: Display;
  readonly setup: Setup;
}

export function StyleEditor({ shown: { id, item, fit }, styled, display, setup }: Props): VNode {
  const { ramp, ranges, classes } = styled.style;
  const bands = fit?.bands ?? styled.style.bands;
  const replace = (changed: Styled): void => display.change(id, { styled: changed, fit: undefined });
  const set = (change: Partial<TileStyle>): void => replace({ ...styled, style: { ...styled.style, ...change } });
  return (
    <div class="style-editor">
      {item.bands.length > 1 && (
        <BandChoice layer={item} bands={bands} onChange={(chosen) => display.change(id, { fit: { bands: chosen } })} />
      )}
      {classes && <ClassEditor styled={styled} onChange={replace} />}
      {ramp && ranges[0] && (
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
          <RangeEditor range={ranges[0]} onChange={(range) => set({ ranges: [range] })} />
        </>
      )}
      {item.files.length > 1 &&
        [true, false].map((onlyShown) => (
          <button type="button" key={onlyShown} onClick={() => display.change(id, { fit: { bands, onlyShown } })}>
            {onlyShown ? "Fit this date" : "Fit all dates"}
          </button>
        ))}
    </div>
  );
}
