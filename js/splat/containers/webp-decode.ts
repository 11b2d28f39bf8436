import { compile } from '../../runtime/compile.js';
import { allocate } from '../../runtime/errors.js';
import { check, startJob, type WasmJob } from '../../runtime/wasm.js';
import type { MainModule } from '../../wasm/webp_reader.js';
import { webpModule } from '../modules.js';

export interface OpenImage {
  /** Returns the image's next bytes of RGBA, exactly as they were stored. */
  read(length: number): Uint8Array;
  close(): void;
}

export function prepare(): Promise<unknown> {
  return Promise.all([compile(webpModule), webpModule.glue()]);
}

function startImage(job: WasmJob<MainModule>, chunk: Uint8Array, size: number): OpenImage {
  const closingOnFailure = <T>(work: () => T): T => {
    try {
      return work();
    } catch (thrown) {
      const error = job.explain(thrown);
      job.end();
      throw error;
    }
  };
  let left = chunk;
  const fill = (address: number, room: number): number => {
    const bytes = left.subarray(0, room);
    left = left.subarray(bytes.length);
    job.write(address, bytes);
    return bytes.length;
  };
  const image = job.own(new job.api.WebpImage());
  closingOnFailure(() => check(image.open(fill, size / 4)));
  /** The end of the decoder's last rows, which no read has taken yet. */
  let unread = 0;
  const read = (length: number): Uint8Array => {
    const pixels = allocate(Uint8Array, length);
    for (let at = 0; at < length; ) {
      if (unread === 0) check(image.nextRows());
      unread ||= image.rowsBytes();
      const taken = Math.min(unread, length - at);
      job.read(image.rowsAddress() + image.rowsBytes() - unread, pixels, at, taken);
      unread -= taken;
      at += taken;
    }
    return pixels;
  };
  return { read: (length) => closingOnFailure(() => read(length)), close: () => job.end() };
}

/** Opens a VP8L chunk that decodes to `size` bytes of RGBA. */
export async function open(chunk: Uint8Array, size: number): Promise<OpenImage> {
  return startImage(await startJob(webpModule), chunk, size);
}

export async function decode(chunk: Uint8Array, size: number): Promise<Uint8Array> {
  // Nothing is awaited from here to the end. Otherwise all of a file's images would be in the heap at once.
  const image = startImage(await startJob(webpModule), chunk, size);
  const pixels = image.read(size);
  image.close();
  return pixels;
}
