import { startJob, type WasmJob, type WasmModule } from '../../runtime/wasm.js';
import type { MainModule } from '../../wasm/write.js';
import type { Bounds } from '../types.js';

export type WriteJob = WasmJob<MainModule>;

export const writeModule: WasmModule<MainModule> = {
  file: 'write.wasm',
  url: () => new URL('../../wasm/write.wasm', import.meta.url),
  glue: () => import('../../wasm/write.js'),
};

export const startWriteJob = (): Promise<WriteJob> => startJob(writeModule);

export function readFloats(job: WriteJob, address: number, count: number): number[] {
  return [...new Float32Array(job.copy(address, 4 * count))];
}

export function readBounds(job: WriteJob, address: number): Bounds {
  const [a, b, c, d, e, f] = readFloats(job, address, 6);
  return { min: [a, b, c], max: [d, e, f] };
}
