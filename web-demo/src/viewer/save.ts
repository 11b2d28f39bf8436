import { convertSplats, type SplatFileType } from 'splatpack';
import { offerDownload } from '../shared/files.js';
import { showProgress, showWarning } from '../shared/status.js';
import type { Asset } from './assets.js';

/** Converts an asset from its own file, at full precision, and offers the result as a download. */
export async function saveAs({ name, source, resolve, reading = {} }: Asset, type: SplatFileType): Promise<void> {
  const { type: sourceType, ...options } = reading;
  const listeners = { onProgress: showProgress, onWarning: showWarning };
  try {
    const stream = convertSplats(source, { ...options, ...listeners, sourceType, type, resolve });
    const chunks: Uint8Array<ArrayBuffer>[] = [];
    await stream.pipeTo(new WritableStream({ write: (chunk) => void chunks.push(chunk as Uint8Array<ArrayBuffer>) }));
    offerDownload(chunks, `${name.replace(/(\.compressed)?\.\w+$/i, '')}.${type.replace('-', '.')}`);
  } finally {
    showProgress(null);
  }
}
