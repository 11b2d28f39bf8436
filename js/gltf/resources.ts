import { AssetError, quote } from '../runtime/errors.js';
import type { Input } from '../runtime/input.js';
import { describeNonAsset, SNIFF_BYTES } from '../runtime/sniff.js';
import { AlreadyReported, type Asset } from './asset.js';

/** Enough to fill a connection, and few enough for any limit on open files. */
const FILES_AT_ONCE = 8;

/** Gives the bytes of one of the file's buffers, reading it at most once. */
export type BufferLoader = (index: number) => Promise<Uint8Array>;

/** Runs `work` on a few items at a time. */
export async function forEachPooled<T>(items: readonly T[], work: (item: T, index: number) => Promise<void>) {
  let next = 0;
  const lane = async (): Promise<void> => {
    try {
      while (next < items.length) await work(items[next], next++);
    } catch (thrown) {
      next = items.length;
      throw thrown;
    }
  };
  await Promise.all(Array.from({ length: FILES_AT_ONCE }, lane));
}

async function readCompanion(input: Input, uri: string, path: string, minBytes = 1): Promise<Uint8Array> {
  const file = await input.companion(uri, path);
  try {
    const bytes = await file.rest();
    // A buffer may start with any bytes, so it counts as an error page only if it also has the wrong length.
    const nonAsset = bytes.length !== minBytes && describeNonAsset(bytes.slice(0, SNIFF_BYTES));
    if (nonAsset) throw new AssetError('not-an-asset', path, `${quote(uri)} is ${nonAsset}`);
    return bytes;
  } catch (cause) {
    throw cause instanceof AssetError ? new AssetError(cause.code, path, cause.message, { ...cause, cause }) : cause;
  } finally {
    file.close();
  }
}

async function loadBuffer({ tables, container }: Asset, input: Input, index: number): Promise<Uint8Array> {
  if (!tables.buffers[index]?.valid) throw new AlreadyReported();
  const { uri, bytes: embedded, byteLength } = tables.buffers[index];
  const path = `/buffers/${index}`;
  const own = embedded ?? (index === 0 ? container.bin : undefined);
  const bytes = uri === undefined ? own : await readCompanion(input, uri, `${path}/uri`, byteLength);
  if (!bytes) {
    throw new AssetError('missing-property', `${path}/uri`, `${path} has no data: no uri, and no GLB binary chunk.`);
  }
  if (bytes.length < byteLength) {
    const message = `${path} declares ${byteLength} bytes, but ${uri ? `${quote(uri)} ` : ''}has ${bytes.length}.`;
    throw new AssetError('buffer-too-short', path, message);
  }
  return bytes;
}

export function bufferLoader(asset: Asset, input: Input): BufferLoader {
  const loading: Promise<Uint8Array>[] = [];
  return (index) => {
    loading[index] ??= loadBuffer(asset, input, index).catch((thrown) => {
      asset.fail(thrown);
      throw new AlreadyReported();
    });
    return loading[index];
  };
}

/** Returns the part of a buffer that the object at `path` names. Real files often exceed their `byteLength`. */
export function sliceBuffer(
  { tables, context }: Asset,
  bytes: Uint8Array,
  { buffer, offset, length }: { buffer: number; offset: number; length: number },
  path: string,
): Uint8Array {
  const end = offset + length;
  if (end > bytes.length) {
    throw new AssetError('buffer-too-short', path, `${path} reaches byte ${end} of a buffer that has ${bytes.length}.`);
  }
  const row = tables.buffers[buffer];
  if (end > row.byteLength) {
    const at = `/buffers/${buffer}/byteLength`;
    const message = `${at} is ${row.byteLength}, but the buffer has ${bytes.length} bytes, and ${path} reaches byte ${end}.`;
    // One warning is enough for a buffer.
    row.byteLength = bytes.length;
    context.warn({ code: 'rule-broken', path: at, message });
  }
  return bytes.subarray(offset, end);
}

/** Loads every uncompressed view. A fallback buffer, which only compressed views refer to, is not read. */
export async function loadViews(asset: Asset, load: BufferLoader): Promise<void> {
  const { views } = asset.tables;
  const isPlain = (view: (typeof views)[number]): boolean => view.valid > 0 && !view.compressed;
  const buffers: Uint8Array[] = [];
  await forEachPooled([...new Set(views.filter(isPlain).map((view) => view.buffer))], (index) =>
    load(index).then((bytes) => {
      buffers[index] = bytes;
    }, asset.fail),
  );
  views.forEach((view, index) => {
    const bytes = isPlain(view) && buffers[view.buffer];
    try {
      if (bytes) asset.views[index] = sliceBuffer(asset, bytes, view, `/bufferViews/${index}`);
    } catch (thrown) {
      asset.fail(thrown);
    }
  });
}

/** The geometry does not depend on images, so an image that cannot be loaded is only a warning. */
export function loadImages(asset: Asset, input: Input): Promise<void> {
  return forEachPooled(asset.tables.images, async ({ uri }, index) => {
    if (uri === undefined) return;
    try {
      asset.images[index] = await readCompanion(input, uri, `/images/${index}/uri`);
    } catch (thrown) {
      if (!(thrown instanceof AssetError) || thrown.code === 'limit-exceeded' || input.isClosed) throw thrown;
      asset.context.warn(thrown);
    }
  });
}

/** A step of loading that turns accessors of one special kind into plain ones. */
export type Pass = (asset: Asset, loadBuffer: BufferLoader) => void | Promise<void>;
