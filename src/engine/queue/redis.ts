import type { Socket } from "node:net";
import { EarthAgentError, messageOf } from "../../core/errors.ts";
import { importOptional } from "../../core/optional.ts";
import { PASSWORD_VARIABLE, type QueueAddress } from "./address.ts";
import type { Ticket } from "./protocol.ts";

// The little that is used of ioredis and BullMQ, which are not in the default install.
export interface Redis {
  readonly stream: Socket;
  readonly status: string;
  on(event: "error", listener: (error: Error) => void): void;
  on(event: "end" | "ready", listener: () => void): void;
  connect(): Promise<void>;
  disconnect(): void;
  call(command: string, ...args: (string | number | Buffer)[]): Promise<unknown>;
  callBuffer(command: string, ...args: (string | number)[]): Promise<unknown>;
}

export interface Job {
  readonly id: string;
  readonly data: Ticket;
}

export interface BullQueue {
  on(event: "error", listener: (error: Error) => void): void;
  add(name: string, data: Ticket, options: object): Promise<unknown>;
  remove(id: string): Promise<number>;
  toKey(id: string): string;
}

export interface BullWorker {
  on(event: "error", listener: (error: Error) => void): void;
  on(event: "failed", listener: (job: Job | undefined, error: Error) => void): void;
  waitUntilReady(): Promise<unknown>;
  close(): Promise<void>;
}

interface Libraries {
  readonly Queue: new (name: string, options: object) => BullQueue;
  readonly Worker: new (name: string, process: (job: Job) => Promise<void>, options: object) => BullWorker;
  readonly ioredis: new (options: object) => Redis;
}

export const loadLibraries = (): Promise<Libraries> => importOptional<Libraries>("queue");

const CONNECT_MS = 5000;
const RECONNECT_MS = 1000;

/** A server may quote the command that it refuses, password and all. */
export function causeOf(error: unknown, { password }: QueueAddress): string {
  const text = (messageOf(error) || (error as NodeJS.ErrnoException).code || "no reason given").replace(/\.$/, "");
  const [said = ""] = text.split(/, with args|\n/);
  return password ? said.replaceAll(password, "[redacted]") : said;
}

export interface ConnectionOptions {
  /** Once connected, it comes back after any break. Otherwise a break ends it. */
  readonly lasting?: boolean;
  readonly commandTimeout?: number;
}

/** Makes one attempt, so that a wrong address is told at once. */
export async function connect(address: QueueAddress, { lasting, commandTimeout }: ConnectionOptions): Promise<Redis> {
  const { host, port, db, username, password, secure } = address;
  let connected = false;
  const redis = new (await loadLibraries()).ioredis({
    ...{ host, port, db, username, password, commandTimeout },
    tls: secure ? { servername: /[a-z]/i.test(host) && !host.includes(":") ? host : undefined } : undefined,
    protocol: 2,
    lazyConnect: true,
    disconnectTimeout: 100,
    maxRetriesPerRequest: null,
    retryStrategy: () => (connected && lasting ? RECONNECT_MS : null),
  });
  let timer: NodeJS.Timeout | undefined;
  try {
    await new Promise((resolve, reject) => {
      timer = setTimeout(() => reject(new Error(`no answer in ${CONNECT_MS / 1000} s`)), CONNECT_MS);
      redis.on("error", reject);
      redis.connect().then(resolve, reject);
    });
    connected = true;
    return redis;
  } catch (error) {
    redis.disconnect();
    const [cause, fix] = /NOAUTH|WRONGPASS/.test(messageOf(error))
      ? ["the password is missing or wrong", `Give it in the URL or in ${PASSWORD_VARIABLE}.`]
      : [causeOf(error, address), "Check that Redis or Valkey runs there, or leave --queue out."];
    throw new EarthAgentError("remote_error", `The queue at ${address.shown} cannot be used: ${cause}.`, fix);
  } finally {
    clearTimeout(timer);
  }
}
