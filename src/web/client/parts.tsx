import type { ComponentChildren, VNode } from "preact";

const ICONS = {
  close: "M4 4l8 8M12 4l-8 8",
  up: "M8 13V3M4 7l4-4 4 4",
  area: "M2 5V2h3M11 2h3v3M14 11v3h-3M5 14H2v-3M7 2h2M7 14h2M2 7v2M14 7v2",
  swipe: "M8 1v14M5 5L2 8l3 3M11 5l3 3-3 3",
  fit: "M8 1v3M8 12v3M1 8h3M12 8h3M8 4a4 4 0 100 8 4 4 0 000-8",
  theme: "M8 2a6 6 0 100 12A6 6 0 008 2v12M8 5h5M8 8h6M8 11h5",
  done: "M3 8.5l3.5 3.5L13 4.5",
  warn: "M8 2l6.5 12h-13zM8 7v3M8 12v.1",
  upload: "M8 11V2M4.5 5.500L8 2l3.500 3.500M2 11v3h12v-3",
  download: "M8 2v9M4.500 7.500L8 11l3.500-3.500M2 11v3h12v-3",
  polygon: "M2 6l6-4 6 3-2 9-8-1z",
} as const;

export type IconName = keyof typeof ICONS;

export function Icon({ name }: { name: IconName }): VNode {
  return (
    <svg class={`icon ${name}-icon`} viewBox="0 0 16 16" aria-hidden="true">
      <path d={ICONS[name]} />
    </svg>
  );
}

export function IconButton({ icon, label, onClick }: { icon: IconName; label: string; onClick(): void }): VNode {
  return (
    <button type="button" class="quiet square" aria-label={label} title={label} onClick={onClick}>
      <Icon name={icon} />
    </button>
  );
}

export function Notice({
  kind = "error",
  children,
}: {
  kind?: "error" | "warning" | "info";
  children: ComponentChildren;
}): VNode {
  return (
    <div class={`notice ${kind}`} role={kind === "error" ? "alert" : undefined}>
      {children}
    </div>
  );
}

export function Waiting({ children }: { children: ComponentChildren }): VNode {
  return (
    <p class="waiting" role="status">
      <span class="spinner" />
      {children}
    </p>
  );
}

/** What stands in for something that has not loaded. */
export function Pending({ error, children }: { error?: string; children: string }): VNode {
  return error ? <Notice>{error}</Notice> : <Waiting>{children}</Waiting>;
}

export function Empty({ title, children }: { title: string; children: ComponentChildren }): VNode {
  return (
    <div class="empty">
      <h2>{title}</h2>
      {children}
    </div>
  );
}
