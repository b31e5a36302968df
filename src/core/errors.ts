export type ErrorCode =
  | "bad_argument"
  | "bad_config"
  | "bad_formula"
  | "bad_record"
  | "bad_reference"
  | "cancelled"
  | "corrupt_file"
  | "forbidden_path"
  | "grid_mismatch"
  | "internal"
  | "io_error"
  | "missing_band"
  | "model_error"
  | "no_answer"
  | "no_data"
  | "no_model"
  | "not_found"
  | "remote_error"
  | "too_large"
  | "unknown_tool"
  | "unpaired_lists"
  | "unsupported_format"
  | "usage"
  | "wrong_quantity";

/** An error as it crosses a thread, a record or a protocol. */
export interface Failure {
  readonly code: ErrorCode;
  readonly message: string;
}

/** People and models read the same message: what was found, then what to try. Code branches on `code`. */
export class EarthAgentError extends Error {
  override readonly name = "EarthAgentError";

  constructor(
    readonly code: ErrorCode,
    problem: string,
    fix = "",
    options?: ErrorOptions,
  ) {
    super(`${problem} ${fix}`.trim(), options);
  }
}

const SYSTEM_ERRORS: Record<string, readonly [ErrorCode, string, string]> = {
  ENOENT: ["not_found", "does not exist", "Check the path."],
  ENOTDIR: ["not_found", "has a file where a folder should be", "Check the path."],
  EEXIST: ["io_error", "is a file where a folder is needed", "Choose another name."],
  EISDIR: ["io_error", "is a folder", "Name a file."],
  EACCES: ["io_error", "is not accessible", "Check its permissions."],
  EPERM: ["io_error", "is not accessible", "Check its permissions."],
  EROFS: ["io_error", "is on a read-only disk", "Choose another folder with --out."],
  ENOSPC: ["io_error", "could not be written: the disk is full", "Free some space or choose another --out."],
  EDQUOT: ["io_error", "could not be written: your disk quota is used up", "Free some space or choose another --out."],
  EFBIG: ["io_error", "could not be written: it is larger than this disk or account allows", "Choose another --out."],
  EMFILE: ["io_error", "could not be opened: too many files are open", "Raise ulimit -n, or try fewer --workers."],
  EIO: ["io_error", "could not be read or written: the disk reports a fault", "Check the disk or its connection."],
  ELOOP: ["io_error", "is a loop of links", "Check the path."],
  ENAMETOOLONG: ["bad_argument", "is too long a name", "Use a shorter one."],
};

/** What the runtime says of an input that outgrows the stack or the memory, where no stated limit came first. */
const OUT_OF_ROOM = /Maximum call stack|Invalid string length|allocation failed|Maximum memory size/;

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function toFailure(error: unknown): Failure {
  // A kernel is bundled apart, with a copy of the class.
  if (error instanceof Error && error.name === "EarthAgentError")
    return { code: (error as EarthAgentError).code, message: error.message };
  if (error instanceof Error && error.name === "AbortError") return { code: "cancelled", message: "Cancelled." };
  if (error instanceof RangeError && OUT_OF_ROOM.test(error.message)) {
    const problem = `The input is too large or too deeply nested (${error.message}).`;
    return { code: "too_large", message: `${problem} Split it into smaller parts.` };
  }
  const { code, path, dest } = (error ?? {}) as { code?: string; path?: string; dest?: string };
  const known = SYSTEM_ERRORS[code ?? ""];
  if (known) return { code: known[0], message: `${dest ?? path ?? "A file"} ${known[1]}. ${known[2]}` };
  return { code: "internal", message: `Unexpected error: ${messageOf(error)}. Please report it with the call.` };
}

/** Makes the system's error about an open file, or about `standIn`, name `path`. */
export function aboutFile(error: unknown, path: string, standIn?: string): unknown {
  // One from another thread has already been put into words.
  if (error instanceof EarthAgentError && standIn && error.message.includes(standIn))
    return new EarthAgentError(
      error.code,
      error.message.replaceAll(standIn, () => path),
    );
  const fault = error as NodeJS.ErrnoException | undefined;
  if (fault?.syscall && (fault.path ?? standIn) === standIn) fault.path = path;
  return error;
}

export function badArgument(problem: string, fix: string): EarthAgentError {
  return new EarthAgentError("bad_argument", problem, fix);
}

export function cancelled(): EarthAgentError {
  return new EarthAgentError("cancelled", "Cancelled.");
}

export function throwIfCancelled(signal: AbortSignal | undefined): void {
  if (signal?.aborted) throw cancelled();
}

/** For a value that the code's own logic guarantees; its absence is a bug, never a user's mistake. */
export function present<T>(value: T | null | undefined): T {
  if (value === undefined || value === null) throw new Error("a required value is missing");
  return value;
}
