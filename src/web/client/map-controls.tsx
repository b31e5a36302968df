import type { VNode } from "preact";
import type { Layer, MapFile } from "../api.ts";
import type { Shown } from "./display.ts";
import { labelOf } from "./format.ts";

/** One image of a layer. */
export interface Choice {
  readonly shown: Shown<Layer>;
  readonly file: MapFile;
}

interface SliderProps {
  readonly files: readonly MapFile[];
  readonly file: MapFile;
  onChange(file: MapFile): void;
}

export function DateSlider({ files, file, onChange }: SliderProps): VNode {
  const index = files.indexOf(file);
  return (
    <div class="card dates">
      <strong>{labelOf(file)}</strong>
      <input
        type="range"
        aria-label="Date"
        aria-valuetext={labelOf(file)}
        min={0}
        max={files.length - 1}
        value={index}
        onInput={({ currentTarget }) => onChange(files[currentTarget.valueAsNumber] ?? file)}
      />
      <span class="muted">{`${index + 1} of ${files.length}`}</span>
    </div>
  );
}

interface SwipeProps {
  readonly choices: readonly Choice[];
  readonly before: Choice;
  /** What is on the right. */
  readonly file: MapFile;
  /** In percent of the map's width. */
  readonly split: number;
  onSplit(split: number): void;
  onChoose(id: string): void;
}

export function Swipe({ choices, before, file, split, onSplit, onChoose }: SwipeProps): VNode {
  const isOneLayer = choices.every(({ shown }) => shown === before.shown);
  return (
    <div class="swipe">
      <input
        type="range"
        aria-label="Swipe"
        min={0}
        max={100}
        step={0.5}
        value={split}
        onInput={({ currentTarget }) => onSplit(currentTarget.valueAsNumber)}
      />
      <div class="swipe-labels">
        <select
          aria-label="Left side"
          value={before.file.id}
          onChange={({ currentTarget }) => onChoose(currentTarget.value)}
        >
          {choices.map(({ shown, file: each }) => (
            <option key={each.id} value={each.id}>
              {`${isOneLayer ? "" : `${shown.item.title}, `}${labelOf(each)}`}
            </option>
          ))}
        </select>
        <span class="card">{labelOf(file)}</span>
      </div>
    </div>
  );
}
