// What the viewer can be asked to open.
import type { LoadOptions, ReadOptions } from 'splatpack';
import { fileNameOf, folderOf, type GivenFile, resolveAmong } from '../shared/files.js';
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

const ASSET = /(\.(ply|spz|k?splat|s?sog|glb|gltf|vrm|gz|zip)|(^|\/)(lod-meta|meta|scene)\.json)$/i;
const COMPANION = /\.(bin|webp|png|jpe?g|ktx2)$/i;
const INDEX = /(^|\/)(lod-meta|scene)\.json([?#].*)?$/i;

export const isStreamed = ({ source }: Asset): boolean => INDEX.test(typeof source === 'string' ? source : source.name);

/** Those that are assets in their own right. The SOGs under a streamed scene's index are its parts. */
function mainFilesOf(files: GivenFile[]): GivenFile[] {
  const streamed = files.filter(({ path }) => INDEX.test(path)).map(({ path }) => folderOf(path));
  const isPart = (path: string): boolean =>
    /(\.sog|(^|\/)meta\.json)$/i.test(path) && streamed.some((folder) => path.startsWith(folder));
  // A folder may hold anything. A file that was given by itself is tried, whatever its name.
  const isMain = (path: string): boolean => (folderOf(path) ? ASSET.test(path) : !COMPANION.test(path));
  return files.filter(({ path }) => isMain(path) && !isPart(path));
}

/** A scene that is a folder goes by the folder's name. */
const nameOf = (path: string): string =>
  fileNameOf(path.replace(/\/(lod-meta|meta|scene)\.json([?#].*)?$/i, '')) || path;

export function assetsOfFiles(files: GivenFile[]): Asset[] {
  const main = mainFilesOf(files);
  if (main.length === 0 && files.length !== 1) throw new Error('There is no splat file and no glTF among these files.');
  return (main.length > 0 ? main : files).map((given) => ({
    name: folderOf(given.path) ? nameOf(given.path) : given.path,
    source: given.file,
    resolve: resolveAmong(files, given),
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
    return urls.map((url) => ({ name: nameOf(url), source: url, reading }));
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
