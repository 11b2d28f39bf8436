// Inflates gzip and deflate on demand, so that little is inflated ahead of what a reader asks for.
import { bytesChannel, type Channel } from '../../runtime/channel.js';
import type { LoadContext } from '../../runtime/context.js';
import { AssetError, describe } from '../../runtime/errors.js';
import type { Input } from '../../runtime/input.js';
import { type Inflater, platform } from '../../runtime/platform.js';
import { allowingPadding } from './gzip-padding.js';
import { innerInput } from './inner-input.js';

/** Deflate cannot shrink data by more than this. */
export const MAX_DEFLATE_RATIO = 1032;

/** A browser inflates a whole chunk at once, so this limits the output of a malicious chunk to 64 MiB. */
const WEB_CHUNK_BYTES = 1 << 16;

function webInflater(format: 'gzip' | 'deflate-raw'): Inflater {
  const { readable, writable } = new DecompressionStream(format);
  const [reader, writer] = [readable.getReader(), writable.getWriter()];
  const inflater: Inflater = {
    chunkBytes: WEB_CHUNK_BYTES,
    // The stream rejects views of shared memory, so the bytes are copied.
    write: (bytes) => writer.write(bytes.slice()),
    end: () => writer.close(),
    read: async () => (await reader.read()).value ?? null,
    close: () => void reader.cancel().catch(() => {}),
  };
  return format === 'gzip' ? allowingPadding(inflater) : inflater;
}

/** Returns an input that inflates the rest of `packed`. The caller must close it. */
export function inflating(packed: Input, format: 'gzip' | 'deflate-raw', what: string): Input {
  const inflater = (platform.inflater ?? webInflater)(format);
  let failure: { thrown: unknown } | undefined;
  const next = (): Promise<Uint8Array> =>
    packed.some(inflater.chunkBytes).catch((thrown) => {
      failure = { thrown };
      inflater.close();
      throw thrown;
    });
  const pump = async (): Promise<void> => {
    for (let bytes = await next(); bytes.length > 0; bytes = await next()) await inflater.write(bytes);
    await inflater.end();
  };
  // Any error that stops the pump also fails the read below.
  pump().catch(() => {});

  const channel: Channel = {
    async next() {
      const bytes = await inflater.read().catch((cause) => {
        const message = `${what} could not be inflated (${describe(cause)}). It is damaged, is cut short, or has bytes after its end.`;
        failure ??= { thrown: new AssetError('decode-failed', '', message, { cause }) };
        return null;
      });
      if (failure) throw failure.thrown;
      return bytes;
    },
    close: () => inflater.close(),
  };
  return innerInput({ channel }, packed.context);
}

/** Inflates raw deflate to its declared size, and no further. */
export async function inflateExactly(
  packed: Uint8Array,
  size: number,
  what: string,
  context: LoadContext,
): Promise<Uint8Array> {
  const wrongSize = new AssetError('decode-failed', '', `${what} does not inflate to the ${size} bytes it declares.`);
  if (size > packed.length * MAX_DEFLATE_RATIO) throw wrongSize;
  const input = inflating(innerInput({ channel: bytesChannel(packed) }, context), 'deflate-raw', what);
  try {
    const bytes = await input.take(size, what);
    if ((await input.peek(1)).length > 0) throw wrongSize;
    return bytes;
  } catch (error) {
    throw error instanceof AssetError && error.code === 'truncated' ? wrongSize : error;
  } finally {
    input.close();
  }
}
