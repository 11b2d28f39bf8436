// Describes each file type. The signatures and the lazy import of each reader are in readers.ts instead. The two are
// separate so that a PLY load does not download this table, and a page that reads only in workers does not download
// readers.ts.
import type { WasmFile } from '../runtime/compile.js';
import { readersModule, webpModule } from './modules.js';
import { splatModule } from './splat-module.js';
import type { SplatFileType } from './types.js';

export interface FileType {
  /** The type's file-name endings, which follow a dot or are the whole name. Writers use the first. */
  endings: readonly string[];
  /** The modules that reading this type needs, so that they can be fetched in parallel with the file. */
  modules: readonly WasmFile[];
  /** One more worker is started for each this many MiB of the file. */
  mebibytesPerWorker: number;
  /** The writer's options. A whole number has its minimum and maximum, and a boolean has `true`. */
  settings: Record<string, readonly [min: number, max: number] | true>;
}

export const FILE_TYPES: Record<SplatFileType, FileType> = {
  // It comes before PLY, whose ending it shares.
  'compressed-ply': { endings: ['compressed.ply'], modules: [splatModule], mebibytesPerWorker: 8, settings: {} },
  ply: {
    endings: ['ply'],
    modules: [splatModule],
    mebibytesPerWorker: 32,
    settings: { linearOpacity: true, inriaLayout: true },
  },
  spz: {
    endings: ['spz'],
    modules: [readersModule],
    mebibytesPerWorker: 4,
    settings: { version: [3, 4], compressionLevel: [1, 22], shBits: [1, 8], plyAxes: true },
  },
  splat: { endings: ['splat'], modules: [readersModule], mebibytesPerWorker: 8, settings: {} },
  ksplat: {
    endings: ['ksplat'],
    modules: [readersModule],
    mebibytesPerWorker: 8,
    settings: { compressionLevel: [0, 2] },
  },
  sog: {
    endings: ['sog', 'ssog', 'meta.json', 'lod-meta.json', 'scene.json'],
    modules: [readersModule, webpModule],
    mebibytesPerWorker: 1,
    settings: { version: [2, 3], paletteSize: [1, 2 ** 18] },
  },
  glb: { endings: ['glb', 'gltf'], modules: [readersModule], mebibytesPerWorker: 32, settings: {} },
};

/** The type that a path or a URL suggests. */
export function typeOfName(name: string): SplatFileType | undefined {
  const dotted = `.${name.toLowerCase().replace(/[/\\]/g, '.')}`;
  const types = Object.keys(FILE_TYPES) as SplatFileType[];
  return types.find((type) => FILE_TYPES[type].endings.some((ending) => dotted.endsWith(`.${ending}`)));
}
