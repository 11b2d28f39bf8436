import { expectArgument } from '../../runtime/errors.js';
import { check } from '../../runtime/wasm.js';
import type { Scene } from '../edit/scene.js';
import { shValues } from '../planes.js';
import { type Chunk, encodeText, heldRows, holdScene, streamRows } from './bytes.js';
import { markedComments } from './comments.js';
import type { MakeWriter } from './writer.js';

/** A file is written as it is read, so only this many of its splats are searched for an opacity above 1. */
const SURVEYED_SPLATS = 65536;
const CHUNK_SPLATS = 256;

type Element = [name: string, rows: number, type: string, properties: string[]];

const numbered = (prefix: string, count: number): string[] => Array.from({ length: count }, (_, i) => `${prefix}_${i}`);

function header({ traits }: Scene, elements: Element[]): Chunk {
  const comments = [...markedComments(traits), ...(traits.antialiased ? ['SplatRenderMode: mip'] : [])];
  const lines = [
    'ply',
    'format binary_little_endian 1.0',
    // Many readers take the first "end_header" anywhere for the end.
    ...comments.map((comment) => `comment ${comment.replace(/(end)_(header)/gi, '$1 $2')}`),
    ...elements.flatMap(([name, rows, type, properties]) => [
      `element ${name} ${rows}`,
      ...properties.map((property) => `property ${type} ${property}`),
    ]),
    'end_header\n',
  ];
  return encodeText(lines.join('\n'));
}

export const plainWriter: MakeWriter = ({ linearOpacity }) => {
  expectArgument([undefined, true, false].includes(linearOpacity), 'linearOpacity must be a boolean.');
  return {
    name: 'PLY',
    axes: 'RDF',
    maxShDegree: Number.POSITIVE_INFINITY,
    opacityCure: 'Set linearOpacity to keep opacities above 1.',
    async *write(scene) {
      const isSettled = scene.count !== undefined && linearOpacity !== undefined;
      const peakOpacity = isSettled ? 0 : (await scene.survey(SURVEYED_SPLATS)).peakOpacity;
      const isLinear = linearOpacity ?? peakOpacity > 1;
      const properties = [
        ...['x', 'y', 'z', 'nx', 'ny', 'nz', ...numbered('f_dc', 3), ...numbered('f_rest', shValues(scene.shDegree))],
        ...['opacity', ...numbered('scale', 3), ...numbered('rot', 4), ...(isLinear ? ['opacity_linear'] : [])],
      ];
      yield header(scene, [['vertex', scene.count ?? 0, 'float', properties]]);
      yield* streamRows(scene, (count) => scene.job.api.plyRows(scene.bench, count, isLinear));
    },
  };
};

export const compressedWriter: MakeWriter = () => ({
  name: 'compressed PLY',
  axes: 'RDF',
  maxShDegree: 3,
  async *write(scene) {
    const { job, bench, shDegree } = scene;
    job.api.holdForCompressedPly(bench);
    await holdScene(scene, 'A compressed PLY');
    const writer = job.own(new job.api.CompressedPlyWriter());
    check(writer.open(bench));

    const { count = 0 } = scene;
    const ranges = ['x y z', 'scale_x scale_y scale_z', 'r g b'].flatMap((names) =>
      ['min', 'max'].flatMap((end) => names.split(' ').map((name) => `${end}_${name}`)),
    );
    const elements: Element[] = [
      ['chunk', Math.ceil(count / CHUNK_SPLATS), 'float', ranges],
      ['vertex', count, 'uint', ['packed_position', 'packed_rotation', 'packed_scale', 'packed_color']],
    ];
    if (shDegree > 0) elements.push(['sh', count, 'uchar', numbered('f_rest', shValues(shDegree))]);
    yield header(scene, elements);
    for (const table of elements.keys())
      yield* heldRows(scene, (first, rows) => writer.write(bench, table, first, rows));
  },
});
