import { importFeature } from '../../runtime/compile.js';
import type { Input } from '../../runtime/input.js';
import { check, type WasmJob } from '../../runtime/wasm.js';
import type { MainModule, PlyFile, SplatSink } from '../../wasm/splat.js';
import type { Dispatcher, OpenScene, SliceDecoder, SplatReader } from '../reader.js';
import { splatModule } from '../splat-module.js';
import type { ReadOptions } from '../types.js';
import { unescapeComment } from './comment-escapes.js';
import { compressedBody, openPly, type PlyHeader, type PlyParams } from './compressed-ply.js';
import { traitsFromComments } from './ply-comments.js';
import { checkEnd } from './trailing-data.js';

const variants = () => importFeature(import('./ply-variants.js'));

/** Whether a header declares floats with the standard names, for plain or compressed splats. */
const isStandard = (header: string): boolean =>
  /float min_x/.test(header) ||
  (/float rot_0/.test(header) && !/scal(ar)?_|(char|short|int\d*)\s+(f_|sc|op|ro)/i.test(header));

/** Consumes the header and exactly one line ending after `end_header`. The first data byte may look like another. */
async function takeHeader(input: Input, options: ReadOptions): Promise<PlyHeader> {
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
    if (match) {
      const header = await input.take(length, 'the header');
      return isStandard(text.slice(0, length)) ? { header } : (await variants()).normalHeader(header, input, options);
    }
    if (atEnd) throw (await variants()).unendedHeader(length);
  }
}

async function* readRows(input: Input, job: WasmJob<MainModule>, file: PlyFile, sink: SplatSink): AsyncGenerator<void> {
  while (!file.done()) {
    const room = file.inputBytes();
    const bytes = await input.some(room);
    job.write(file.inputAddress(), bytes);
    yield check(file.read(bytes.length, room > 0 && bytes.length === 0, sink));
  }
}

async function plainBody(
  input: Input,
  job: WasmJob<MainModule>,
  file: PlyFile,
  head: PlyHeader,
  options: ReadOptions,
): Promise<Pick<OpenScene, 'batches' | 'dispatch'>> {
  const [count, rowBytes] = [file.count(), file.separateRowBytes()];
  const { plyValues } = options;
  const isLinear = plyValues === 'linear';
  if (plyValues) file.setLinear(isLinear);
  input.expect(file.minBodyBytes(), `the ${count} splats that the header declares`);
  const finish = (leftover?: Uint8Array) => (file.hasLaterRows() ? input.drain() : checkEnd(input, leftover));
  async function* batches(sink: SplatSink): ReturnType<typeof readRows> {
    yield* readRows(input, job, file, sink);
    if (file.valueKind() || file.positionError()) (await variants()).reportValues(file, input.context, options);
    await finish(new Uint8Array(job.copy(file.inputAddress() - file.leftoverBytes(), file.leftoverBytes())));
  }
  async function dispatch(dispatcher: Dispatcher): Promise<void> {
    const params: PlyParams = { type: 'ply', ...head, isLinear };
    await dispatcher.dispatch({ params, count, columns: [{ bytes: input, rowBytes }] });
    await finish();
  }
  // Workers do not see the first rows, which show whether values are linear. The first row nearly always rules that
  // out.
  const canDispatch = rowBytes > 0 && (plyValues || !file.rowSeemsLinear(await input.peek(rowBytes)));
  return { batches, dispatch: canDispatch ? dispatch : undefined };
}

export const sliceDecoder: SliceDecoder<MainModule, PlyParams> = {
  module: splatModule,
  open(job, params) {
    const file = openPly(job, params);
    file.setLinear(params.isLinear ?? false);
    return ([rows], { count }, sink) => {
      file.startRun(count);
      return readRows(rows, job, file, sink);
    };
  },
};

/** Reads plain and compressed PLY, which can be told apart only by their headers. */
export const plyReader: SplatReader<MainModule> = {
  module: splatModule,
  async open(input, job, options) {
    const head = await takeHeader(input, options);
    const file = openPly(job, head);
    input.context.limit('splats', file.count(), 'The splat count');
    const compressed = file.isCompressed();
    return {
      header: {
        type: compressed ? 'compressed-ply' : 'ply',
        count: file.count(),
        shDegree: file.shDegree(),
        ...traitsFromComments(file.comments().split('\n').slice(0, -1).map(unescapeComment)),
        ...(file.isFlat() && { antialiased: false }),
      },
      facts: { plyHeader: head.header },
      ...(await (compressed ? compressedBody : plainBody)(input, job, file, head, options)),
    };
  },
};
