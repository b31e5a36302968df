import { stripVTControlCharacters, styleText } from "node:util";
import type { Progress } from "../toolbox/declare/outcome.ts";

const BAR_WIDTH = 24;
const BAR_DELAY_MS = 300;
const BAR_INTERVAL_MS = 80;

/** File names and model text are data: they must not be able to move the cursor or retitle the window. */
export function plain(text: string): string {
  return stripVTControlCharacters(text).replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu, "\ufffd");
}

export function print(text: string): void {
  process.stdout.write(`${plain(text)}\n`);
}

export function printJson(value: unknown): void {
  process.stdout.write(`${JSON.stringify(value)}\n`);
}

let barIsShown = false;

function clearBar(): void {
  if (barIsShown) process.stderr.write("\r\x1b[K");
  barIsShown = false;
}

/** Commentary goes to standard error, so that standard output holds only the result. */
export function tell(text: string, style?: Parameters<typeof styleText>[0]): void {
  clearBar();
  const coloured = style && process.stderr.isTTY && !process.env.NO_COLOR;
  process.stderr.write(`${coloured ? styleText(style, plain(text), { validateStream: false }) : plain(text)}\n`);
}

export interface ProgressBar {
  update(progress: Progress): void;
  close(): void;
}

/** Appears only on a terminal, and only once the work has taken long enough to wonder about. */
export function progressBar(label: string): ProgressBar {
  let next = performance.now() + BAR_DELAY_MS;
  return {
    update({ done, total }) {
      if (!process.stderr.isTTY || performance.now() < next) return;
      next = performance.now() + BAR_INTERVAL_MS;
      const filled = Math.round((BAR_WIDTH * done) / total);
      const line = `  ${"█".repeat(filled)}${"░".repeat(BAR_WIDTH - filled)} ${Math.floor((100 * done) / total)}% ${plain(label)}`;
      process.stderr.write(`\r${line.slice(0, (process.stderr.columns || 80) - 1)}\x1b[K`);
      barIsShown = true;
    },
    close: clearBar,
  };
}

/** The first Ctrl-C asks the work to stop and clean up; a second one does not wait. */
export function interruptSignal(): AbortSignal {
  const controller = new AbortController();
  for (const name of ["SIGINT", "SIGTERM"] as const) {
    process.on(name, () => {
      if (controller.signal.aborted) process.exit(1);
      tell("Stopping…", "dim");
      controller.abort();
    });
  }
  return controller.signal;
}
