// Decoded blocks that a thread will need again.

const LARGE_BYTES = 512 << 20;
const SCOPED_BYTES = 64 << 20;

/** A PNG or a JPEG spans many windows and can only be decoded whole; this keeps each thread to one decoding of it. */
const large = new Map<string, Uint8Array>();
let scope: { readonly blocks: Map<string, Uint8Array>; bytes: number } | undefined;

/** Runs work that reads the same blocks several times over. As many as fit are decoded once. */
export async function keepingBlocks(work: () => Promise<void>): Promise<void> {
  const outer = scope;
  scope ??= { blocks: new Map(), bytes: 0 };
  try {
    await work();
  } finally {
    scope = outer;
  }
}

export function keepsAllBlocks(): boolean {
  return scope !== undefined;
}

export function keptBlock(key: string): Uint8Array | undefined {
  return scope?.blocks.get(key) ?? large.get(key);
}

export function keepBlock(key: string, samples: Uint8Array, isLarge: boolean): void {
  if (isLarge) {
    let total = samples.length;
    for (const [other, block] of [...large].reverse()) {
      total += block.length;
      if (total > LARGE_BYTES) large.delete(other);
    }
    large.set(key, new Uint8Array(samples));
  } else if (scope && scope.bytes + samples.length <= SCOPED_BYTES) {
    scope.bytes += samples.length;
    scope.blocks.set(key, new Uint8Array(samples));
  }
}
