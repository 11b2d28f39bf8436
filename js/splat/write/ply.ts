import { expectArgument } from '../../runtime/errors.js';
import { check } from '../../runtime/wasm.js';
import { Type } from '../../wasm/formats/ply/header.js';
import { escapeComment } from '../formats/comment-escapes.js';
import { shValues } from '../planes.js';
import type { SceneTraits } from '../types.js';
import { type Chunk, encodeText, heldRows, holdScene, streamRows } from './bytes.js';
import { markedComments } from './comments.js';
import { ALL_TRAITS, expectBoolean, type MakeWriter, type Writer, type Writing, warnOfCoarseBytes } from './writer.js';

/** A file is written as it is read, so only this many of its splats are searched for an opacity above 1. */
const SURVEYED_SPLATS = 65536;
const CHUNK_SPLATS = 256;

/** Of the original trainer's files. */
const INRIA_SH_DEGREE = 3;

const TYPE_WORDS: Record<number, string> = {
  [Type.i8]: 'char',
  [Type.u8]: 'uchar',
  [Type.i16]: 'short',
  [Type.u16]: 'ushort',
  [Type.i32]: 'int',
  [Type.u32]: 'uint',
  [Type.f32]: 'float',
  [Type.f64]: 'double',
};

/** Each property is its type and its name. */
type Element = [name: string, rows: number, properties: string[]];

const numbered = (prefix: string, count: number): string[] => Array.from({ length: count }, (_, i) => `${prefix}_${i}`);
const typed = (type: string, names: string[]): string[] => names.map((name) => `${type} ${name}`);

const commentsOf = (traits: SceneTraits): string[] => [
  ...markedComments(traits),
  ...(traits.antialiased ? ['SplatRenderMode: mip'] : []),
];

function header(comments: string[], elements: Element[]): Chunk {
  const lines = [
    'ply',
    'format binary_little_endian 1.0',
    ...comments.map((comment) => `comment ${escapeComment(comment)}`),
    ...elements.flatMap(([name, rows, properties]) => [
      `element ${name} ${rows}`,
      ...properties.map((property) => `property ${property}`),
    ]),
    'end_header\n',
  ];
  return encodeText(lines.join('\n'));
}

interface PlainLayout {
  comments: string[];
  /** `undefined` if it depends on the scene. */
  linearOpacity: boolean | undefined;
  keepsColumns: boolean;
}

async function* writePlain(writing: Writing, layout: PlainLayout): AsyncGenerator<Chunk> {
  const { scene, encoder } = writing;
  const linearOpacity = layout.linearOpacity ?? (scene.hasOnlyLogits ? false : undefined);
  if (scene.count === undefined || linearOpacity === undefined) {
    await scene.survey(() => encoder.survey(), SURVEYED_SPLATS);
  }
  const isLinear = linearOpacity ?? encoder.peakOpacity() > 1;
  const columns = layout.keepsColumns ? scene.columns : [];
  const floats = [
    ...['x', 'y', 'z', 'nx', 'ny', 'nz', ...numbered('f_dc', 3), ...numbered('f_rest', shValues(scene.shDegree))],
    ...['opacity', ...numbered('scale', 3), ...numbered('rot', 4), ...(isLinear ? ['opacity_linear'] : [])],
  ];
  const properties = [...typed('float', floats), ...columns.map(({ type, name }) => `${TYPE_WORDS[type]} ${name}`)];
  yield header(layout.comments, [['vertex', scene.count ?? 0, properties]]);

  const rows = scene.job.own(new scene.job.api.PlyRows(isLinear));
  for (const { type } of columns) rows.addColumn(type);
  yield* streamRows(writing, () => rows.write(encoder));
}

/** The original trainer's 62 floats, and nothing else. */
const inriaWriter: Writer = {
  name: 'A PLY in the INRIA layout',
  axes: 'RDF',
  otherAxes: [],
  maxShDegree: INRIA_SH_DEGREE,
  leastShDegree: INRIA_SH_DEGREE,
  forgets: ALL_TRAITS,
  write: (writing) => writePlain(writing, { comments: [], linearOpacity: false, keepsColumns: false }),
};

export const plainWriter: MakeWriter = ({ linearOpacity, inriaLayout }) => {
  expectBoolean(linearOpacity, 'linearOpacity');
  expectBoolean(inriaLayout, 'inriaLayout');
  expectArgument(!(inriaLayout && linearOpacity), 'inriaLayout has no place for linearOpacity.');
  if (inriaLayout) return inriaWriter;
  return {
    name: 'PLY',
    axes: 'RDF',
    maxShDegree: Number.POSITIVE_INFINITY,
    keepsColumns: true,
    forgets: ['extras'],
    opacityCure: 'Set linearOpacity to keep opacities above 1.',
    write: (writing) =>
      writePlain(writing, { comments: commentsOf(writing.scene.traits), linearOpacity, keepsColumns: true }),
  };
};

export const compressedWriter: MakeWriter = () => ({
  name: 'compressed PLY',
  axes: 'RDF',
  maxShDegree: 3,
  forgets: ['extras'],
  driftCure: 'Every 256 splats share one grid, which a distant splat stretches. Crop those, or write SOG or PLY.',
  async *write(writing) {
    const { scene, encoder } = writing;
    const { job, shDegree } = scene;
    job.api.holdForCompressedPly(encoder);
    await holdScene(writing, 'A compressed PLY');
    const writer = job.own(new job.api.CompressedPlyWriter());
    check(writer.open(encoder));

    const { count = 0 } = scene;
    const ranges = ['x y z', 'scale_x scale_y scale_z', 'r g b'].flatMap((names) =>
      ['min', 'max'].flatMap((end) => names.split(' ').map((name) => `${end}_${name}`)),
    );
    const elements: Element[] = [
      ['chunk', Math.ceil(count / CHUNK_SPLATS), typed('float', ranges)],
      ['vertex', count, typed('uint', ['packed_position', 'packed_rotation', 'packed_scale', 'packed_color'])],
    ];
    if (shDegree > 0) elements.push(['sh', count, typed('uchar', numbered('f_rest', shValues(shDegree)))]);
    yield header(commentsOf(scene.traits), elements);
    for (const table of elements.keys()) {
      yield* heldRows(writing, 1 / elements.length, (first, rows) => writer.write(encoder, table, first, rows));
    }
    const cure = 'Drop the wildest with a filter on red, green or blue, or write SOG or PLY.';
    warnOfCoarseBytes(scene, writer.colorRange(), 'A compressed PLY holds the colours of 256 neighbours', cure);
  },
});
