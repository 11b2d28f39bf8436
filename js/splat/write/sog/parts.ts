// The two ends of js/splat/levels: a scene in runs, and one SOG of the streamed scene that it becomes.
import { check } from '../../../runtime/wasm.js';
import { collectRuns } from '../../edit/collect.js';
import { readBounds } from '../../edit/module.js';
import type { Caller, Request, WrittenPart } from '../../edit/request.js';
import type { Gaussians } from '../../types.js';
import { nonZeroCount, runWriter, type Writing } from '../writer.js';
import { SogFiles, sogForm } from './files.js';

const RUN_SPLATS = 131_072;

/** The scene as a SOG can hold it, but in its first input's axes. */
export function readRuns(request: Request, caller: Caller): AsyncGenerator<Gaussians> {
  const { name, maxShDegree } = sogForm(request.settings);
  async function* write({ scene }: Writing): AsyncGenerator<Gaussians> {
    yield* collectRuns(scene, RUN_SPLATS);
    nonZeroCount(scene, 'a streamed SOG');
  }
  return runWriter(request, caller, { name, maxShDegree, write });
}

/** A loose SOG whose splats stay within their runs. */
export function writePart(request: Request, caller: Caller): AsyncGenerator<WrittenPart> {
  const { settings } = request;
  const { runs = [] } = settings;
  async function* write(writing: Writing): AsyncGenerator<WrittenPart> {
    const files = await SogFiles.hold(writing, settings);
    check(files.tree.open(writing.encoder, 0));
    let end = 0;
    const runBounds = runs.map((count) => {
      end += count;
      return readBounds(writing.scene.job, files.tree.measure(writing.encoder, end - count, count));
    });
    for await (const file of files.write([{ folder: '', first: 0, runs }])) yield { ...file, runBounds };
  }
  // Other parts keep the other cores busy.
  return runWriter(request, { ...caller, helpers: undefined }, { ...sogForm(settings), write });
}
