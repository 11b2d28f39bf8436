// Reading an index and the files that it names, through the caller's `fetch`, `resolve` and `limits`.
import { bytesChannel, type CompanionOpener } from '../runtime/channel.js';
import { LoadContext } from '../runtime/context.js';
import { Input } from '../runtime/input.js';
import type { Source } from '../runtime/options.js';
import { openSource } from '../runtime/source.js';
import { type LodIndex, readLodIndex } from '../splat/formats/lod-index.js';
import type { Parts } from '../splat/parts.js';
import type { LoadSplatsOptions } from '../splat/types.js';
import { loadParts } from '../splat/workers/load.js';

/** Hears of network use. */
export interface Meter {
  requested(): void;
  received(bytes: number): void;
}

export interface HostedScene {
  index: LodIndex;
  /** Fetches a file that the index names at `path`, and decodes it in a worker. Limits apply to each file alone. */
  load(name: string, path: string, options: LoadSplatsOptions, meter: Meter): Promise<Parts>;
}

export type SceneOpener = (source: Source, options: LoadSplatsOptions, meter: Meter) => Promise<HostedScene>;

function meteredContext(options: LoadSplatsOptions, meter: Meter): LoadContext {
  let counted = 0;
  return new LoadContext({
    ...options,
    onProgress({ loaded }) {
      meter.received(loaded - counted);
      counted = loaded;
    },
  });
}

async function* chunksOf(input: Input): AsyncGenerator<Uint8Array> {
  for (let bytes = await input.some(); bytes.length > 0; bytes = await input.some()) yield bytes;
}

function loader({ traits }: LodIndex, openCompanion: CompanionOpener | undefined): HostedScene['load'] {
  return async (name, path, options, meter) => {
    // Stands in for the index, which is closed by now, as the file that names are relative to.
    const root = new Input({ channel: bytesChannel(new Uint8Array()), openCompanion }, meteredContext(options, meter));
    const open = (from: Input, uri: string): Promise<Input> => {
      meter.requested();
      return from.companion(uri, path);
    };
    try {
      const file = await open(root, name);
      const resolve = async (uri: string): Promise<Source> => chunksOf(await open(file, uri));
      const { sourceAxes = traits.axes } = options;
      const parts = await loadParts(chunksOf(file), { ...options, sourceAxes, type: 'sog', resolve });
      return { ...parts, ...traits, axes: parts.axes };
    } finally {
      root.close();
    }
  };
}

export const openHostedScene: SceneOpener = async (source, options, meter) => {
  const context = meteredContext(options, meter);
  meter.requested();
  const opened = await openSource(source, options);
  const input = new Input(opened, context);
  const index = await readLodIndex(input).finally(() => input.close());
  return { index, load: loader(index, opened.openCompanion) };
};
