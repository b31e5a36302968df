// The fields of a form that are drawn on the map.

import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Contents, Field, MapFile } from "../api.ts";
import type { FieldProps } from "./fields.tsx";
import { type Example, examplesKey, fileNamed } from "./form-options.ts";
import { plural } from "./format.ts";
import { query, request, useLoaded } from "./http.ts";
import { converter, cornersOf, LON_LAT, type Place, ringIn } from "./projections.ts";
import type { Pen, Sketch } from "./session.ts";

/** Columns and rows of an image: four numbers for a box, and two for a point. */
type Pixels = readonly number[];

function useImage({ tool, values, session, field }: FieldProps): MapFile | undefined {
  const own =
    field.name === "example_boxes" && values.example_image_path
      ? { example_image_path: values.example_image_path }
      : values;
  const path = fileNamed(tool, own, session, "raster");
  return useLoaded(path && `image${query({ path })}`, request<Contents>).value?.layers[0]?.files[0];
}

function useSketches({ session, field }: FieldProps, sketches: readonly Sketch[]): void {
  const put = (own: readonly Sketch[]): void => session.setSketches(field.name, own);
  useEffect(() => put(sketches), [JSON.stringify(sketches)]);
  useEffect(
    () => () => {
      put([]);
      session.setPen(undefined);
    },
    [],
  );
}

interface ButtonsProps extends FieldProps {
  readonly pen?: Omit<Pen, "id">;
  readonly label: string;
  /** The name of the list of shapes among the form's values. */
  readonly listed: string;
  onStart?(): void;
}

function PenButtons({ field, values, session, change, pen, label, listed, onStart }: ButtonsProps): VNode {
  const isOn = session.pen?.id === field.name;
  const count = ((values[listed] ?? []) as unknown[]).length;
  const toggle = (): void => {
    if (!isOn) onStart?.();
    session.setPen(isOn || !pen ? undefined : { ...pen, id: field.name });
  };
  return (
    <div class="row">
      <button type="button" id={`draw-${field.name}`} aria-pressed={isOn} disabled={!pen} onClick={toggle}>
        {label}
      </button>
      {count > 0 && (
        <>
          <button type="button" class="quiet" onClick={() => change(listed, (old: unknown[]) => old.slice(0, -1))}>
            Undo
          </button>
          <button type="button" class="quiet" onClick={() => change(listed, () => [])}>
            Clear
          </button>
        </>
      )}
    </div>
  );
}

/** Boxes or points, in the pixels of the form's image. */
export function PixelShapes(props: FieldProps): VNode {
  const { field, values, display, change } = props;
  const image = useImage(props);
  const shapes = (values[field.name] ?? []) as Pixels[];
  const draws = field.control === "boxes" ? "box" : "point";
  const [west = 0, south = 0, east = 0, north = 0] = image?.extent ?? [];
  const { width = 1, height = 1 } = image ?? {};
  const toPlace = ([column, row]: Place): Place => [
    west + (column * (east - west)) / width,
    north - (row * (north - south)) / height,
  ];
  const within = (value: number, most: number): number => Math.max(0, Math.min(most, Math.round(value)));
  const toPixel = ([x, y]: Place): Place => [
    within((width * (x - west)) / (east - west), width),
    within((height * (north - y)) / (north - south), height),
  ];
  useSketches(
    props,
    image
      ? shapes.map((each) => ({
          frame: image.frame,
          places: (draws === "box" ? cornersOf(each) : [each as Place]).map(toPlace),
        }))
      : [],
  );
  const pen: ButtonsProps["pen"] = image && {
    draws,
    take(places, frame) {
      const pixels = places.map(converter(frame, image.frame)).map(toPixel);
      const [columns, rows] = [pixels.map(([x]) => x), pixels.map(([, y]) => y)];
      const box = [Math.min(...columns), Math.min(...rows), Math.max(...columns), Math.max(...rows)] as const;
      if (draws === "point" || (box[0] < box[2] && box[1] < box[3]))
        change(field.name, (old: Pixels[] = []) => [...old, draws === "box" ? box : box.slice(0, 2)]);
    },
  };
  return (
    <>
      <PenButtons
        {...props}
        pen={pen}
        listed={field.name}
        label={`Draw ${field.control} on the map`}
        onStart={() => image && display.showImage(image.path)}
      />
      <p class="muted code">
        {image ? shapes.map((each) => `[${each.join(", ")}]`).join(" ") : "Choose one image first."}
      </p>
    </>
  );
}

/** Polygons of named classes, in place of a file of them. */
export function ClassExamples(props: FieldProps & { field: Field }): VNode {
  const { field, values, session, change } = props;
  const listed = examplesKey(field);
  const examples = (values[listed] ?? []) as Example[];
  const names = [...new Set(examples.map((each) => each.name))];
  const [name, setName] = useState(names.at(-1) ?? "class 1");
  useSketches(
    props,
    examples.map((each) => ({ places: each.ring, label: each.name })),
  );
  const pen: ButtonsProps["pen"] = {
    draws: "polygon",
    take(places, frame) {
      if (!frame.definition) return session.setProblem("Examples can be drawn only on a georeferenced image.");
      change(listed, (old: Example[] = []) => [...old, { name: name.trim(), ring: ringIn(LON_LAT, frame, places) }]);
    },
  };
  useEffect(() => {
    if (session.pen?.id === field.name) session.setPen(name.trim() ? { ...pen, id: field.name } : undefined);
  }, [name]);
  return (
    <fieldset class="field">
      <legend class="muted">Or draw examples of each class, which then take the file's place</legend>
      <div class="row">
        <input
          class="grow"
          aria-label="Class to draw"
          value={name}
          onInput={({ currentTarget }) => setName(currentTarget.value)}
        />
        <button type="button" onClick={() => setName(`class ${names.length + 1}`)}>
          Next class
        </button>
      </div>
      <PenButtons {...props} pen={name.trim() ? pen : undefined} listed={listed} label="Draw polygons on the map" />
      <div class="completions">
        {names.map((each) => (
          <button type="button" class="chip" key={each} aria-pressed={each === name} onClick={() => setName(each)}>
            {`${each}: ${plural(examples.filter((other) => other.name === each).length, "polygon")}`}
          </button>
        ))}
      </div>
    </fieldset>
  );
}
