// What the viewer can be asked to open.
import type { LoadOptions } from 'splatpack';
import { fileNameOf, resolveAmong } from '../shared/files.js';

export interface Asset {
  name: string;
  source: string | File;
  resolve?: LoadOptions['resolve'];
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

/** What the address asks for with `?url=`, or else the samples, where the site has them. */
export function assetsOfAddress(query: URLSearchParams): Asset[] {
  const urls = query.getAll('url');
  if (urls.length > 0 || import.meta.env.MODE === 'viewer')
    return urls.map((url) => ({ name: fileNameOf(url), source: url }));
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
