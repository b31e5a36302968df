import { EarthAgentError } from "../../core/errors.ts";

export const PASSWORD_VARIABLE = "EARTH_AGENT_QUEUE_PASSWORD";

export interface QueueAddress {
  /** The URL without its password: the only form that may be shown. */
  readonly shown: string;
  readonly host: string;
  readonly port: number;
  readonly db: number;
  readonly secure: boolean;
  readonly username?: string;
  readonly password?: string;
}

function read(text: string): QueueAddress | undefined {
  const url = new URL(text);
  const db = /^\/?(\d*)$/.exec(url.pathname)?.[1];
  if (!/^rediss?:$/.test(url.protocol) || !url.hostname || db === undefined || url.search || url.hash) return undefined;
  const password = decodeURIComponent(url.password) || process.env[PASSWORD_VARIABLE] || undefined;
  // Some clients read `redis://word@host` as a password, so a lone word must not be shown as a user.
  if (url.username && !password) return undefined;
  url.password = "";
  return {
    shown: url.href,
    host: url.hostname.replace(/^\[|\]$/g, ""),
    port: Number(url.port || 6379),
    db: Number(db),
    secure: url.protocol === "rediss:",
    username: decodeURIComponent(url.username) || undefined,
    password,
  };
}

export function parseQueueAddress(text: string): QueueAddress {
  try {
    const address = read(text);
    if (address) return address;
  } catch {
    // The parser's error quotes the URL, which may hold a password.
  }
  throw new EarthAgentError(
    "usage",
    "The queue's address is not of the form redis://[[USER]:PASSWORD@]HOST[:PORT][/DATABASE], or rediss:// for TLS.",
    `Percent-encode any punctuation in the password, or put it in ${PASSWORD_VARIABLE}.`,
  );
}
