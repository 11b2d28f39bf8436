// What the viewer can be asked to open.
import type { LoadOptions, ReadOptions } from 'splatpack';
import { fileNameOf, resolveAmong } from '../shared/files.js';
import { showError } from '../shared/status.js';

const READING_KEYS = ['type', 'sourceAxes', 'gltfScale', 'plyValues', 'environment', 'strict', 'limits'] as const;
type Reading = Pick<ReadOptions, (typeof READING_KEYS)[number]>;

export interface Asset {
  name: string;
  source: string | File;
  resolve?: LoadOptions['resolve'];
  /** How to read it, where the file alone does not say. */
  reading?: Reading;
  /** Where it stands, column-major. */
  matrix?: number[];
  /** Spares a known glTF model the attempt to read it as splats. */
  isMesh?: boolean;
}

const COMPANION = /\.(bin|webp|png|jpe?g|ktx2)$/i;

export function assetsOfFiles(files: File[]): Asset[] {
  const main = files.filter(({ name }) => !COMPANION.test(name));
  return (main.length > 0 ? main : files).map((file) => ({
    name: file.name,
    source: file,
    resolve: resolveAmong(files),
  }));
}

/** `?reading=` holds options as JSON, as `splatpack view` writes them. The library checks their values. */
function readingOfAddress(query: URLSearchParams): Reading {
  try {
    const given = JSON.parse(query.get('reading') ?? '{}');
    return Object.fromEntries(READING_KEYS.filter((key) => key in given).map((key) => [key, given[key]]));
  } catch (cause) {
    showError(cause, 'The address');
    return {};
  }
}

/** What the address asks for with `?url=`, or else the samples, where the site has them. */
export function assetsOfAddress(query: URLSearchParams): Asset[] {
  const urls = query.getAll('url');
  const reading = readingOfAddress(query);
  if (urls.length > 0 || import.meta.env.MODE === 'viewer')
    return urls.map((url) => ({ name: fileNameOf(url), source: url, reading }));
  return [
    { name: 'Blossom island', source: './generated/island.compressed.ply' },
    {
      name: 'sparse crystal',
      source: './generated/crystal.gltf',
      isMesh: true,
      matrix: [0.45, 0, 0, 0, 0, 0.45, 0, 0, 0, 0, 0.45, 0, -2.2, 0.95, 0.5, 1],
    },
  ];
}
