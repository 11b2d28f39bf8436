// A SOG that is not streamed: loose files, or an archive of them.
import { importFeature } from '../../../runtime/compile.js';
import { check } from '../../../runtime/wasm.js';
import type { Caller, Request, Settings } from '../../edit/request.js';
import type { WrittenFile } from '../types.js';
import { type MakeWriter, nonZeroCount, runWriter, type Writer } from '../writer.js';
import { SogFiles, sogForm } from './files.js';

function folderWriter(settings: Settings): Writer<WrittenFile> {
  const form = sogForm(settings);
  return {
    ...form,
    async *write(writing) {
      const files = await SogFiles.hold(writing, settings);
      const count = nonZeroCount(writing.scene, form.name);
      check(files.tree.open(writing.encoder, 0));
      yield* files.write([{ folder: '', first: 0, runs: [count] }]);
    },
  };
}

/** `meta.json` comes last. */
export const writeFolder = (request: Request, caller: Caller): AsyncGenerator<WrittenFile> =>
  runWriter(request, caller, folderWriter(request.settings));

export const bundleWriter: MakeWriter = (settings) => {
  const folder = folderWriter(settings);
  return {
    ...folder,
    async *write(writing) {
      const { zip } = await importFeature(import('../../../codecs/zip.js'));
      const files: Record<string, Uint8Array> = {};
      for await (const { path, bytes } of folder.write(writing)) files[path] = bytes;
      yield zip(files);
    },
  };
};
