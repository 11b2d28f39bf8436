import { closeSync, openSync, readSync, unlinkSync, writeSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { discard } from '../runtime/buffers.js';
import { AssetError, describe } from '../runtime/errors.js';
import type { Scratch } from '../runtime/scratch.js';

function onDisk<T>(work: () => T): T {
  try {
    return work();
  } catch (cause) {
    const message = `Could not keep the scene in the temporary folder ${tmpdir()}: ${describe(cause)}.`;
    const hint = `Make room there, or name another folder in ${process.platform === 'win32' ? 'TEMP' : 'TMPDIR'}.`;
    throw new AssetError('scratch-failed', '', message, { cause, hint });
  }
}

/**
 * The file is unlinked as soon as it is open, so the system frees it however the process ends. It has no folder of its
 * own, because Windows may keep the name until the file is closed, and would then refuse to remove the folder.
 */
function openNameless(): number {
  const path = join(tmpdir(), `splatpack-${crypto.randomUUID()}`);
  const descriptor = openSync(path, 'wx+', 0o600);
  unlinkSync(path);
  return descriptor;
}

/** Calls `readSync` or `writeSync` until all of `bytes` have been moved. */
function moveAll(move: typeof readSync | typeof writeSync, descriptor: number, bytes: Uint8Array, position: number) {
  for (let done = 0; done < bytes.length; ) {
    const moved = onDisk(() =>
      (move as typeof readSync)(descriptor, bytes, done, bytes.length - done, position + done),
    );
    if (moved === 0) throw new AssetError('scratch-failed', '', 'A temporary file is shorter than it was written.');
    done += moved;
  }
}

export function openScratchFile(): Scratch {
  // After it is closed, the descriptor's number could be reused for another file.
  let descriptor = onDisk(openNameless);
  let size = 0;
  return {
    keep(bytes) {
      const start = size;
      size += bytes.length;
      moveAll(writeSync, descriptor, bytes, start);
      discard(bytes);
      return (target, offset) => moveAll(readSync, descriptor, target, start + offset);
    },
    close() {
      if (descriptor >= 0) closeSync(descriptor);
      descriptor = -1;
    },
  };
}
