// The splats of a glTF's scene, as one scene with the nodes' transforms applied.

import { readGltf } from '../../gltf/api/load.js';
import { lazyList } from '../../gltf/lazy.js';
import type { Gltf, GltfNode } from '../../gltf/types.js';
import { IDENTITY, multiply } from '../../math/matrix.js';
import { asBytes, bytesChannel } from '../../runtime/channel.js';
import { importFeature } from '../../runtime/compile.js';
import type { LoadContext } from '../../runtime/context.js';
import { AssetError } from '../../runtime/errors.js';
import { isObject } from '../../runtime/values.js';
import { check } from '../../runtime/wasm.js';
import type { GltfSplatsReader, SplatSink, SpzReader, WindowedReader } from '../../wasm/splat_readers.js';
import { innerInput } from '../containers/inner-input.js';
import { stringsOf } from '../containers/json.js';
import { readersModule } from '../modules.js';
import type { DecodeParams, Dispatcher, ReaderOptions, SliceDecoder, SplatReader } from '../reader.js';
import type { SceneTraits } from '../types.js';
import {
  hasSplatExtension,
  readPrimitive,
  SPLAT_EXTENSIONS,
  type SplatAttributes,
  type SplatPrimitive,
} from './gltf-primitives.js';
import { traitOfComment } from './ply-comments.js';
import { ANTIALIASED } from './spz-header.js';
import { columnsOf, type ReadersApi, type ReadersJob, readWindows, worthDispatching } from './windows.js';

const SCALE_WINDOW = 2;

interface MeshWithSplats {
  primitives: SplatPrimitive[];
  count: number;
}

/** A mesh as one node shows it: once, or at each of the node's instances. */
interface Shown extends MeshWithSplats, Pick<GltfNode, 'worldMatrix' | 'instances'> {}

function readMesh(gltf: Gltf, mesh: number, context: LoadContext): MeshWithSplats {
  const primitives = gltf.meshes[mesh].primitives.flatMap((source, i) => {
    if (!hasSplatExtension(source.json)) return [];
    context.limit('splats', source.vertexCount, 'The splat count');
    return readPrimitive(gltf, source, `/meshes/${mesh}/primitives/${i}`, context);
  });
  return { primitives, count: primitives.reduce((sum, { count }) => sum + count, 0) };
}

function findShown(gltf: Gltf, context: LoadContext): Shown[] {
  const inScene = gltf.scene.nodes.map((index) => gltf.nodes[index]).filter(({ visible }) => visible);
  // A file that has meshes but no nodes still has one clear meaning.
  const nodes =
    gltf.nodes.length > 0 ? inScene : gltf.meshes.map((_, mesh) => ({ mesh, worldMatrix: IDENTITY, instances: null }));
  const meshAt = lazyList('mesh', gltf.meshes.length, (mesh) => readMesh(gltf, mesh, context));
  return nodes
    .flatMap(({ mesh, worldMatrix, instances }) => (mesh === null ? [] : { ...meshAt(mesh), worldMatrix, instances }))
    .filter(({ primitives }) => primitives.length > 0);
}

function refuseModel(): never {
  const facts = { option: 'loadGltf', hint: 'Load its meshes with loadGltf().' };
  throw new AssetError('wrong-type', '', "The glTF's scene has no KHR_gaussian_splatting primitives.", facts);
}

/** Handles a scene without visible splats. The result is empty if splats are hidden, and otherwise an error. */
function expectHiddenSplats({ scene, nodes, json }: Gltf, context: LoadContext): void {
  const hasSplats = (node: number) => json.meshes?.[nodes[node].mesh ?? -1]?.primitives.some(hasSplatExtension);
  const hidden = scene.nodes.find(hasSplats);
  if (hidden === undefined) refuseModel();
  const message = "KHR_node_visibility hides all of the glTF's splats, so the result has none.";
  context.notify({ code: 'unsupported-feature', path: `/nodes/${hidden}`, message });
}

function* matricesOf({ worldMatrix, instances }: Shown): Generator<readonly number[]> {
  if (!instances) return yield worldMatrix;
  for (let at = 0; at < 16 * instances.count; at += 16) yield multiply(worldMatrix, instances.matrices, at);
}

function place(reader: WindowedReader, matrix: readonly number[]): void {
  const moves = matrix.some((value, i) => value !== IDENTITY[i]);
  reader.place(asBytes(new Float64Array(moves ? matrix : [])));
}

function openAttributes(reader: GltfSplatsReader, data: Omit<SplatAttributes, 'arrays'>, hasLogScale: boolean): void {
  const { shDegree, hasDc, colorComponents, hasOpacity, rowBytes, offsets } = data;
  check(reader.open(shDegree, hasLogScale, hasDc, colorComponents, hasOpacity, rowBytes, offsets));
}

/**
 * No field says that scales are logarithms, but only logarithms can be negative. One answer holds for the whole file.
 */
function findLogScale(
  job: ReadersJob,
  reader: GltfSplatsReader,
  primitives: SplatPrimitive[],
): SplatPrimitive | undefined {
  return primitives.find(({ count, data }) => {
    if (!('arrays' in data)) return false;
    openAttributes(reader, data, false);
    const window = data.rowBytes > 0 ? 0 : SCALE_WINDOW;
    const [address, stride] = [reader.windowAddress(window), reader.stride(window)];
    for (let first = 0; first < count; first += job.api.batchSplats) {
      const end = Math.min(count, first + job.api.batchSplats);
      job.write(address, data.arrays[window].subarray(first * stride, end * stride));
      if (reader.hasNegativeScale(end - first)) return true;
    }
    return data.hasSignedScale;
  });
}

/** Reads the primitives whose attributes are an SPZ file. Its numbers are in glTF's axes already. */
async function compressedReader(job: ReadersJob, context: LoadContext, options: ReaderOptions) {
  const { openSpz, startSpz } = await importFeature(import('./spz.js'));
  const file: SpzReader = job.own(new job.api.SpzReader());
  const inputOf = (bytes: Uint8Array) => innerInput({ channel: bytesChannel(bytes) }, context);
  return {
    async header({ count, path }: SplatPrimitive, bytes: Uint8Array) {
      (await startSpz(inputOf(bytes), job, file)).close();
      const header = file.header();
      if (header.count === count) return header;
      throw new AssetError('invalid-data', path, `The primitive has ${count} splats, but its SPZ has ${header.count}.`);
    },
    async *batches(bytes: Uint8Array, matrix: readonly number[], sink: SplatSink) {
      place(file, matrix);
      yield* (await openSpz(inputOf(bytes), job, file, options)).batches(sink);
    },
  };
}

/** The metadata, and the traits that a glTF has no member for, from the places where our writer leaves them. */
function readOwnNotes({ json: { asset, extras } }: Gltf): Pick<SceneTraits, 'metadata'> & Partial<SceneTraits> {
  const comments = stringsOf(isObject(asset.extras) && asset.extras.comments);
  const traits = comments
    .filter((comment) => /^(splatpack axes |SplatRenderMode: mip$)/.test(comment))
    .map(traitOfComment);
  return Object.assign({ metadata: { comments, ...(extras !== undefined && { extras }) } }, ...traits);
}

const otherPartsOf = ({ json }: Gltf): string[] => [
  ...['cameras', 'animations', 'skins'].filter((part) => Reflect.get(json, part)?.length > 0),
  ...(json.asset.copyright ? ['copyright'] : []),
];

interface GltfParams extends DecodeParams {
  attributes: Omit<SplatAttributes, 'arrays'>;
  hasLogScale: boolean;
  matrix: readonly number[];
}

async function dispatchPrimitives(
  dispatcher: Dispatcher,
  reader: GltfSplatsReader,
  shown: Shown[],
  hasLogScale: boolean,
) {
  for (const one of shown) {
    for (const { count, data } of one.primitives) {
      const { arrays, ...attributes } = data as SplatAttributes;
      openAttributes(reader, attributes, hasLogScale);
      for (const matrix of matricesOf(one)) {
        const params: GltfParams = { type: 'glb', attributes, hasLogScale, matrix };
        await dispatcher.dispatch({ params, count, columns: columnsOf(reader, arrays) });
      }
    }
  }
}

export const sliceDecoder: SliceDecoder<ReadersApi, GltfParams> = {
  module: readersModule,
  open(job, { attributes, hasLogScale, matrix }) {
    const reader = job.own(new job.api.GltfSplatsReader());
    openAttributes(reader, attributes, hasLogScale);
    place(reader, matrix);
    return (columns, range, sink) => readWindows(job, reader, columns, range, sink);
  },
};

export const reader: SplatReader<ReadersApi> = {
  module: readersModule,
  async open(input, job, options) {
    const { context } = input;
    const { gltfScale } = options;
    const gltf = await readGltf(input, {
      dequantize: true,
      images: false,
      checkValues: false,
      extensions: SPLAT_EXTENSIONS,
      screen: ({ json }) => json.meshes?.some(({ primitives }) => primitives.some(hasSplatExtension)) || refuseModel(),
    });
    const shown = findShown(gltf, context);
    if (shown.length === 0) expectHiddenSplats(gltf, context);
    const count = shown.reduce((sum, { count, instances }) => sum + count * (instances?.count ?? 1), 0);
    context.limit('splats', count, 'The splat count');

    const primitives = [...new Set(shown.map((mesh) => mesh.primitives))].flat();
    const colorSpace = primitives[0]?.colorSpace ?? 'srgb';
    const odd = primitives.find((primitive) => primitive.colorSpace !== colorSpace);
    if (odd) {
      const message = `The primitives differ in colour space. All are reported as the first is: ${colorSpace}.`;
      context.notify({ code: 'unsupported-feature', path: odd.path, message });
    }
    const plain = job.own(new job.api.GltfSplatsReader());
    const logarithmic = gltfScale ? undefined : findLogScale(job, plain, primitives);
    if (logarithmic) {
      const message =
        'Scales are negative or signed, so they were read as logarithms, as drafts before April 2026 had them.';
      const facts = { option: 'gltfScale', hint: 'Pass gltfScale to decide.' };
      context.warn({ code: 'legacy-format', path: logarithmic.path, message, ...facts });
    }
    const hasLogScale = gltfScale === 'log' || logarithmic !== undefined;

    let compressed: Awaited<ReturnType<typeof compressedReader>> | undefined;
    let shDegree = 0;
    let antialiased = false;
    for (const primitive of primitives) {
      const { data } = primitive;
      if ('arrays' in data) shDegree = Math.max(shDegree, data.shDegree);
      else {
        compressed ??= await compressedReader(job, context, options);
        const header = await compressed.header(primitive, data);
        shDegree = Math.max(shDegree, header.shDegree);
        antialiased ||= (header.flags & ANTIALIASED) !== 0;
      }
    }
    const sections = shown.reduce((sum, one) => sum + one.primitives.length * (one.instances?.count ?? 1), 0);
    const dispatch = (dispatcher: Dispatcher) => dispatchPrimitives(dispatcher, plain, shown, hasLogScale);
    return {
      header: { type: 'glb', count, shDegree, axes: 'LUF', antialiased, colorSpace, ...readOwnNotes(gltf) },
      facts: {
        hasMeshes: gltf.json.meshes?.some(({ primitives }) => !primitives.every(hasSplatExtension)),
        otherParts: otherPartsOf(gltf),
      },
      dispatch: compressed ? undefined : worthDispatching(count, sections, dispatch),
      async *batches(sink) {
        for (const one of shown) {
          for (const { count, data } of one.primitives) {
            if ('arrays' in data) openAttributes(plain, data, hasLogScale);
            for (const matrix of matricesOf(one)) {
              if ('arrays' in data) {
                place(plain, matrix);
                yield* readWindows(job, plain, data.arrays, { offset: 0, count }, sink);
              } else if (compressed) yield* compressed.batches(data, matrix, sink);
            }
          }
        }
      },
    };
  },
};
