// One input of a scene, as batches of blocks.
import type { LoadContext } from '../../runtime/context.js';
import { AssetError, rethrowFor } from '../../runtime/errors.js';
import { Input } from '../../runtime/input.js';
import { check } from '../../runtime/wasm.js';
import type { Editor } from '../../wasm/write.js';
import { type Decoder, warnOfInvalid } from '../decoder.js';
import { PLANE_INDICES, shValues } from '../planes.js';
import { openDecoder } from '../read.js';
import type { FileFacts, SceneHeader } from '../reader.js';
import { floatTarget } from '../target.js';
import { PlyRemainder } from './further-columns.js';
import type { WriteJob } from './module.js';
import type { ProgressMeter } from './progress.js';
import type { Caller, SceneInput } from './request.js';

/** The splats of arrays that are asked for at once. For a worker, each run is a message. */
const RUN_SPLATS = 32768;

export interface Feed {
  header: SceneHeader;
  facts: FileFacts;
  remainder: PlyRemainder | undefined;
  /** Whether a second pass over the source is possible. */
  canReopen: boolean;
  /** Leaves each batch in the editor, with SH up to `shDegree` and zeros above. */
  batches(editor: Editor, shDegree: number): AsyncIterable<unknown>;
  close(): void;
}

/** What the feeds of one pass share. */
export interface Surroundings {
  job: WriteJob;
  caller: Caller;
  context: LoadContext;
  progress: ProgressMeter;
}

function arrayFeed(source: number, header: SceneHeader, { job, caller, progress }: Surroundings): Feed {
  const { count, shDegree } = header;
  const splatBytes = 4 * (14 + shValues(shDegree));
  progress.arraysOpened(count * splatBytes);
  return {
    header,
    facts: {},
    remainder: undefined,
    canReopen: true,
    async *batches(editor, keptDegree) {
      check(editor.openArrays(shDegree, Math.min(shDegree, keptDegree)));
      for (let start = 0; start < count; start += RUN_SPLATS) {
        const length = Math.min(RUN_SPLATS, count - start);
        const planes = await caller.readArrays(source, start, length);
        for (let first = 0; first < length; first += job.api.batchSplats) {
          const end = Math.min(length, first + job.api.batchSplats);
          for (const i of PLANE_INDICES) {
            const width = planes[i].length / length;
            job.write(editor.arrayAddress(i), planes[i].subarray(width * first, width * end));
          }
          yield editor.takeArrays(end - first);
        }
        progress.arraysRead(length * splatBytes);
      }
    },
    close() {},
  };
}

/** An input that shows a PLY's remainder what the reader consumes. */
class WatchedInput extends Input {
  remainder: PlyRemainder | undefined;

  override async some(most?: number): Promise<Uint8Array> {
    const bytes = await super.some(most);
    this.remainder?.show(bytes, bytes.length === 0 && most !== 0);
    return bytes;
  }
}

/** The reader's blocks go straight from its heap to the editor's. */
async function* passBlocks(decoder: Decoder, editor: Editor, shDegree: number, { job, context }: Surroundings) {
  const { count } = decoder.header;
  const sink = decoder.job.own(new decoder.job.api.SplatSink());
  check(sink.openForBlocks(shDegree));
  let done = 0;
  try {
    for await (const _ of decoder.scene.batches(sink)) {
      const bytes = sink.collectBlocks();
      decoder.job.copyTo(job, sink.blocksAddress(), editor.packedAddress(), bytes);
      done += editor.unpack(bytes, shDegree);
      if (done > count) break;
      yield;
    }
  } catch (thrown) {
    throw decoder.job.explain(thrown);
  }
  if (done !== count) {
    throw new AssetError('invalid-data', '', `The file does not hold the ${count} splats that it declares.`);
  }
  warnOfInvalid(context, sink.invalidCount(), count);
}

async function fileFeed({ source, file, reading }: SceneInput, around: Surroundings): Promise<Feed> {
  const options = { ...reading, type: reading.sourceType, axes: undefined };
  const target = floatTarget(options);
  around.context.file = file;
  const opened = await around.caller.openFile(source);
  const input = new WatchedInput(opened, around.context);
  let opening: Decoder | undefined;
  const close = (): void => {
    opening?.close();
    input.close();
  };
  try {
    const decoder = await openDecoder(input, target, options);
    opening = decoder;
    const { header, facts, fileType } = decoder;
    input.remainder = facts.plyHeader && new PlyRemainder(around.job, facts.plyHeader, fileType === 'compressed-ply');
    return {
      header,
      facts,
      remainder: input.remainder,
      canReopen: opened.canReopen,
      async *batches(editor, shDegree) {
        around.context.file = file;
        try {
          for await (const _ of passBlocks(decoder, editor, Math.min(shDegree, header.shDegree), around)) {
            yield input.remainder?.fill(editor);
          }
        } catch (error) {
          rethrowFor(file, error);
        }
      },
      close,
    };
  } catch (error) {
    close();
    throw error;
  }
}

export async function openFeed(input: SceneInput, around: Surroundings): Promise<Feed> {
  if (input.header) return arrayFeed(input.source, input.header, around);
  return fileFeed(input, around).catch((error) => rethrowFor(input.file, error));
}
