import type { VNode } from "preact";
import type { Control, Field, FileFacts, ToolForm } from "../api.ts";
import type { Display } from "./display.ts";
import { ClassExamples, PixelShapes } from "./drawn-fields.tsx";
import {
  examplesKey,
  fileNamed,
  fileOptions,
  type Option,
  type Options,
  type Pair,
  valueOptions,
} from "./form-options.ts";
import { inline } from "./format.ts";
import { query, request, useLoaded } from "./http.ts";
import { IconButton } from "./parts.tsx";
import { QueryEditor } from "./query-editor.tsx";
import type { FormValues } from "./saved.ts";
import type { Session } from "./session.ts";

export interface FieldProps {
  readonly tool: ToolForm;
  readonly field: Field;
  readonly values: FormValues;
  readonly session: Session;
  readonly display: Display;
  change<Old>(name: string, make: (old: Old) => unknown): void;
  onRun(): void;
}

interface InputProps {
  readonly id?: string;
  /** For one that has no label of its own. */
  readonly label?: string;
  readonly value: string;
  readonly placeholder?: string;
  readonly required?: boolean;
  onChange(value: string): void;
}

const optionsOf = (options: readonly Option[]): VNode[] =>
  options.map(({ value, label = value }) => (
    <option key={value} value={value}>
      {label}
    </option>
  ));

/** A text that can be typed, or taken from the menu beside it. */
function Picker({
  options = {},
  name,
  label,
  onChange,
  ...input
}: InputProps & { name: string; options?: Options }): VNode {
  const groups = Object.entries(options).filter(([, some]) => some.length > 0);
  return (
    <div class="row grow">
      <input
        {...input}
        class="grow"
        aria-label={label}
        autocomplete="off"
        onInput={({ currentTarget }) => onChange(currentTarget.value)}
      />
      {groups.length > 0 && (
        <select
          class="menu"
          aria-label={`Choose ${name}`}
          onChange={({ currentTarget }) => {
            onChange(currentTarget.value);
            currentTarget.selectedIndex = 0;
          }}
        >
          <option value="">Choose…</option>
          {groups.map(([group, some]) => (
            <optgroup key={group} label={group}>
              {optionsOf(some)}
            </optgroup>
          ))}
        </select>
      )}
    </div>
  );
}

/** Where nothing is known to choose from, the value is typed. */
function Menu({
  options,
  placeholder,
  label,
  onChange,
  ...input
}: InputProps & { options?: readonly Option[] }): VNode {
  if (!options) return <Picker name="" {...{ ...input, placeholder, label, onChange }} />;
  const isOffered = !input.value || options.some(({ value }) => value === input.value);
  return (
    <select {...input} class="grow" aria-label={label} onChange={({ currentTarget }) => onChange(currentTarget.value)}>
      {optionsOf([
        { value: "", label: placeholder ?? "Not set" },
        ...options,
        ...(isOffered ? [] : [{ value: input.value }]),
      ])}
    </select>
  );
}

/** A row for each item, and an empty one for the next. */
function Rows<T>({
  field,
  values,
  change,
  blank,
  row,
}: FieldProps & { blank: T; row(item: T, set: (item: T) => void, at: number): VNode }): VNode {
  const items = (values[field.name] ?? []) as T[];
  return (
    <>
      {[...items, blank].map((item, at) => (
        <div class="row" key={at}>
          {row(item, (changed) => change(field.name, () => items.toSpliced(at, 1, changed)), at)}
          {at < items.length && (
            <IconButton
              icon="close"
              label={`Remove item ${at + 1} of ${field.name}`}
              onClick={() => change(field.name, () => items.toSpliced(at, 1))}
            />
          )}
        </div>
      ))}
    </>
  );
}

function inputOf({ field, values, change }: FieldProps): InputProps {
  const { name, required } = field;
  const initial =
    field.default === undefined || field.default === null ? undefined : `Default: ${inline(field.default)}`;
  const isDrawn = Boolean((values[examplesKey(field)] as unknown[] | undefined)?.length);
  return {
    ...{ id: `field-${name}`, value: String(values[name] ?? ""), placeholder: initial, required: required && !isDrawn },
    onChange: (value) => change(name, () => value),
  };
}

/** One text, or for a field that takes a list, a row for each. */
function Texts({ input, ...props }: FieldProps & { input(props: InputProps): VNode }): VNode {
  const own = inputOf(props);
  if (!props.field.many) return input(own);
  const rest = (at: number): object => ({
    id: undefined,
    required: false,
    label: `Item ${at + 1} of ${props.field.name}`,
    placeholder: "Another",
  });
  return (
    <Rows
      {...props}
      blank=""
      row={(value, onChange, at) => input({ ...own, ...(at > 0 && rest(at)), value, onChange })}
    />
  );
}

function useFacts({ tool, values, session }: FieldProps, ...holds: Field["holds"][]): FileFacts {
  const path = fileNamed(tool, values, session, ...holds);
  return useLoaded(path && `file${query({ path })}`, request<FileFacts>).value ?? {};
}

function useBands(props: FieldProps): Option[] | undefined {
  const { firstBand = 1 } = props.field;
  // Of several files, the first's names need not be those of the others.
  const isOneFile = props.tool.fields.filter(({ holds, name }) => holds === "raster" && props.values[name]).length < 2;
  const { bands } = useFacts(props, "raster", "scene");
  return isOneFile ? bands?.map((label, at) => ({ value: String(at + firstBand), label })) : undefined;
}

function FilesField(props: FieldProps): VNode {
  const { field, session } = props;
  const options = fileOptions(field, session);
  const picker = (input: InputProps): VNode => (
    <Picker
      {...input}
      name={input.label ?? field.name}
      options={options}
      placeholder={input.placeholder ?? "A name or a pattern"}
    />
  );
  return (
    <>
      <Texts {...props} input={picker} />
      {field.takesExamples && <ClassExamples {...props} />}
    </>
  );
}

function NamedField(props: FieldProps): VNode {
  const { field, session } = props;
  const options = (field.control === "named" ? fileOptions : valueOptions)(field, session);
  const row = ([key, value]: Pair, set: (pair: Pair) => void, at: number): VNode => (
    <>
      <input
        class="key"
        aria-label={`Name ${at + 1} of ${field.name}`}
        placeholder="Name"
        value={key}
        onInput={({ currentTarget }) => set([currentTarget.value, value])}
      />
      <Picker
        {...{ options, value, name: `value ${at + 1} of ${field.name}`, label: `Value ${at + 1} of ${field.name}` }}
        onChange={(file) => set([key || String.fromCharCode(97 + at), file])}
      />
    </>
  );
  return <Rows {...props} blank={["", ""] as Pair} row={row} />;
}

function BandNamesField(props: FieldProps): VNode {
  const bands = useBands(props);
  const names = props.field.choices?.map((name) => ({ value: String(name) }));
  const row = ([key, value]: Pair, set: (pair: Pair) => void, at: number): VNode => (
    <>
      <Menu
        label={`Name of band ${at + 1}`}
        placeholder="Which colour"
        options={names}
        value={key}
        onChange={(name) => set([name, value])}
      />
      <Menu
        label={`Number of band ${at + 1}`}
        placeholder="Which band"
        options={bands}
        value={value}
        onChange={(band) => set([key, band])}
      />
    </>
  );
  return <Rows {...props} blank={["", ""] as Pair} row={row} />;
}

function BandField(props: FieldProps): VNode {
  const bands = useBands(props);
  return <Texts {...props} input={(input) => <Menu {...input} options={bands} />} />;
}

function AttributeField(props: FieldProps): VNode {
  return <Menu {...inputOf(props)} options={useFacts(props, "vector", "any").fields?.map((value) => ({ value }))} />;
}

function ChoiceField(props: FieldProps): VNode {
  const options = props.field.choices?.map((choice) => ({ value: JSON.stringify(choice), label: String(choice) }));
  return <Texts {...props} input={(input) => <Menu {...input} options={options} />} />;
}

const HINTS: Partial<Record<Control, string>> = { number: "A number", list: "With commas between" };

function ValueField(props: FieldProps): VNode {
  const { field, session } = props;
  const { placeholder = HINTS[field.control] ?? (field.control === "json" ? field.type : undefined), ...input } =
    inputOf(props);
  const options = field.control === "text" ? undefined : valueOptions(field, session);
  return <Picker {...input} name={field.name} placeholder={placeholder} options={options} />;
}

function QueryField(props: FieldProps): VNode {
  const { id, value, onChange } = inputOf(props);
  return (
    <QueryEditor
      {...{ id, value }}
      label={props.field.name}
      session={props.session}
      onInput={onChange}
      onRun={props.onRun}
    />
  );
}

const CONTROLS: Readonly<Record<Control, (props: FieldProps) => VNode>> = {
  files: FilesField,
  named: NamedField,
  pairs: NamedField,
  band: BandField,
  band_names: BandNamesField,
  attribute: AttributeField,
  choice: ChoiceField,
  boxes: PixelShapes,
  points: PixelShapes,
  query: QueryField,
  number: ValueField,
  list: ValueField,
  text: ValueField,
  json: ValueField,
};

export function FormField(props: FieldProps): VNode {
  const { name, description, required, control } = props.field;
  const Input = CONTROLS[control];
  return (
    <div class="field">
      <label for={`field-${name}`}>
        <span class="code">{name}</span>
        {!required && <span class="muted"> optional</span>}
      </label>
      <Input {...props} />
      <p class="muted">{description}</p>
    </div>
  );
}
