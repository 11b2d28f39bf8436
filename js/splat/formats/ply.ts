import { AssetError } from '../../runtime/errors.js';
import type { Input } from '../../runtime/input.js';
import { check, type WasmJob } from '../../runtime/wasm.js';
import type { MainModule, PlyFile } from '../../wasm/splat.js';
import { splatModule } from '../module.js';
import type { OpenScene, SplatReader } from '../reader.js';
import { compressedBatches } from './compressed-ply.js';
import { traitsFromComments } from './ply-comments.js';
import { checkEnd } from './trailing-data.js';

/** Rounding positions to f32 by more than this is worth a warning: a millimetre, in a scene measured in metres. */
const NOTICEABLE_ERROR = 0.001;

/** Consumes the header, up to the one line end after `end_header`: the first byte of data may look like another. */
async function takeHeader(input: Input): Promise<Uint8Array> {
  const { context } = input;
  for (let wanted = 4096; ; wanted *= 4) {
    const head = await input.peek(Math.min(wanted, context.limits.headerBytes + 1));
    // One character for each byte.
    const text = new TextDecoder('latin1').decode(head);
    const atEnd = head.length < wanted && head.length <= context.limits.headerBytes;
    const lineEnd = /^[^\r\n]*\r[^\n]/.test(text) ? '\\r' : `\\r?\\n${atEnd ? '|$' : ''}`;
    const match = new RegExp(`[\\r\\n][ \\t]*end_header[ \\t]*(${lineEnd})`, 'i').exec(text);
    const length = match ? match.index + match[0].length : head.length;
    context.limit(
      'headerBytes',
      length,
      `The size of the PLY header${match ? '' : ', which has no end_header so far,'}`,
    );
    if (match) return input.take(length, 'the header');
    if (atEnd)
      throw new AssetError('truncated', `byte ${length}`, 'The file ends before the end_header line of its header.');
  }
}

function plainBatches(input: Input, job: WasmJob<MainModule>, file: PlyFile): OpenScene['batches'] {
  input.expect(file.leastBodyBytes(), `the ${file.count()} splats that the header declares`);
  return async function* (sink) {
    while (!file.done()) {
      const room = file.roomBytes();
      const bytes = await input.some(room);
      job.write(file.roomAddress(), bytes);
      yield check(file.read(bytes.length, room > 0 && bytes.length === 0, sink));
    }
    const error = file.positionError();
    if (error > NOTICEABLE_ERROR) {
      const message = `Positions are too far from zero for 32-bit floats, and moved by up to ${error.toPrecision(2)}. Shift the scene toward its origin when you export it.`;
      input.context.notify({ code: 'precision-lost', path: '', message });
    }
    const leftover = new Uint8Array(job.copy(file.roomAddress() - file.leftoverBytes(), file.leftoverBytes()));
    await (file.hasLaterRows() ? input.drain() : checkEnd(input, leftover));
  };
}

/** Plain and compressed PLY, which only their headers tell apart. */
export const plyReader: SplatReader<MainModule> = {
  module: splatModule,
  async open(input, job) {
    const file = job.own(new job.api.PlyFile());
    check(file.open(await takeHeader(input)));
    input.context.limit('splats', file.count(), 'The splat count');
    const compressed = file.isCompressed();
    return {
      header: {
        type: compressed ? 'compressed-ply' : 'ply',
        count: file.count(),
        shDegree: file.shDegree(),
        ...traitsFromComments(file.comments().split('\n').slice(0, -1)),
        ...(file.isFlat() && { antialiased: false }),
      },
      batches: (compressed ? compressedBatches : plainBatches)(input, job, file),
    };
  },
};
