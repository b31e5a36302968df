import type { ModelMessage } from "ai";
import type { ModelCall, Usage } from "../run/events.ts";
import type { Progress } from "../toolbox/declare/outcome.ts";
import type { Offer } from "./offer.ts";

export interface ModelOptions {
  /** The address of the model's server. */
  readonly baseUrl?: string;
  /** Whether the model can see pictures. By default, those of OpenAI, Anthropic and Google can. */
  readonly vision?: boolean;
  /** The size of the model's context, where it is not the provider's usual one. */
  readonly contextTokens?: number;
  /** The seconds to wait for one reply from a server, before asking again. */
  readonly timeout?: number;
  /** Follows the download of an embedded model, in bytes. */
  readonly onDownload?: (progress: Progress) => void;
  readonly onWarning?: (warning: string) => void;
  readonly signal?: AbortSignal;
}

export interface ModelRequest {
  readonly system?: string;
  readonly messages: ModelMessage[];
  /** The tools whose schemas the model is shown. */
  readonly tools: readonly Offer[];
  /** Every tool that it may call, shown or not. */
  readonly callable: readonly Offer[];
  /** It may call none. */
  readonly mustAnswer?: boolean;
  readonly temperature?: number;
  readonly signal?: AbortSignal;
}

export interface Reply {
  readonly text: string;
  readonly calls: readonly ModelCall[];
  /** The reply as the provider needs it sent back. */
  readonly messages: readonly ModelMessage[];
  readonly usage: Usage;
  /** It ran into the limit on a reply's length. */
  readonly cutShort: boolean;
}

/** Writes one text that fits a grammar in GBNF. `turns` alternate between the asker and the model. */
export type Proposer = (request: {
  readonly opening: string;
  readonly turns: readonly string[];
  readonly grammar: string;
  readonly signal?: AbortSignal;
}) => Promise<{ text: string; usage: Usage }>;

export interface Model {
  readonly spec: string;
  readonly sees: boolean;
  readonly contextTokens: number;
  /** The most tools that one request may declare. */
  readonly mostTools?: number;
  reply(request: ModelRequest): Promise<Reply>;
  /** Of a model that is too small to be trusted with the loop. */
  readonly propose?: Proposer;
  close?(): Promise<void>;
}
