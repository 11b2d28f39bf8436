import { existsSync, statSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { dirname, extname, join, relative, resolve, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { AssetError, convertSplats, loadGltf, type SourceOptions } from '../node/index.js';
import { localPath } from '../node/local-file.js';
import { type Channel, streamChannel } from '../runtime/channel.js';
import { type Input, withInput } from '../runtime/input.js';
import { openSource } from '../runtime/source.js';
import { Arguments, READING_FLAGS, readingOptions, TEXT, UsageError } from './arguments.js';
import { type AssetJson, readAssetJson } from './asset-json.js';
import { expectLevels } from './inputs.js';
import { type Route, routeKey, serve } from './server.js';
import { printable, warn } from './terminal.js';

const TYPES: Record<string, string | undefined> = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript',
  '.css': 'text/css',
  '.svg': 'image/svg+xml',
  '.webp': 'image/webp',
  '.wasm': 'application/wasm',
};
/** Of every file of the asset, so that none can run as a page of this origin. */
const BYTES = 'application/octet-stream';

/** A file that only `--source-type` gives a type. */
const LONE_FILE: AssetJson = { isModel: false, companions: [], indexes: [] };
/** Those that say how to read splats, and mean nothing for a model. */
const SPLAT_FLAGS = [
  'source-type',
  'source-axes',
  'gltf-scale',
  'ply-values',
  'no-environment',
  'max-splats',
  'lod',
] as const;

const urlOf = (path: string): URL => new URL(path.split(sep).map(encodeURIComponent).join('/'), 'http://localhost');

const openFile = async (path: string): Promise<Channel> => (await openSource(path, {})).channel;

/** The files under a folder, but for hidden ones and those that a link leads to. */
async function folderRoutes(folder: string, routes = new Map<string, Route>(), way = ''): Promise<Map<string, Route>> {
  for (const entry of await readdir(join(folder, way), { withFileTypes: true })) {
    const file = join(way, entry.name);
    const route = { type: TYPES[extname(file)] ?? BYTES, open: () => openFile(join(folder, file)) };
    if (entry.name.startsWith('.')) continue;
    if (entry.isDirectory()) await folderRoutes(folder, routes, file);
    if (entry.isFile()) routes.set(routeKey(urlOf(file)), route);
  }
  return routes;
}

/** The URIs of all of an asset's companions, relative to its main file. */
async function listCompanions(input: Input, { companions, indexes }: AssetJson): Promise<string[]> {
  const uris = [...companions];
  for (const index of indexes) {
    const folder = index.slice(0, index.lastIndexOf('/') + 1);
    try {
      const file = await input.companion(index, '');
      const named = await readAssetJson(file).finally(() => file.close());
      uris.push(...(named?.companions ?? []).map((uri) => folder + uri));
    } catch (error) {
      // The rest of a streamed scene can be shown without this file.
      if (!(error instanceof AssetError)) throw error;
      warn(error);
    }
  }
  return uris;
}

/** Adds an asset's files to `routes`. The loader's own rules keep companions under the root, links included. */
async function addAsset(
  routes: Map<string, Route>,
  path: string,
  url: URL,
  options: SourceOptions,
): Promise<AssetJson> {
  const { asset, uris } = await withInput(path, options, async (input) => {
    const asset = (await readAssetJson(input)) ?? (options.sourceType && LONE_FILE);
    if (!asset) throw new AssetError('unknown-type', '', 'The file is neither a splat file nor a glTF.');
    return { asset, uris: await listCompanions(input, asset) };
  });
  const { channel, openCompanion } = await openSource(path, options);
  channel.close();
  for (const uri of uris) {
    const key = URL.canParse(uri, url.href) ? routeKey(new URL(uri, url)) : '';
    if (key.startsWith('/asset/') && openCompanion)
      routes.set(key, { type: BYTES, open: () => openCompanion(uri, undefined) });
  }
  routes.set(routeKey(url), { type: BYTES, open: () => openFile(path) });
  return asset;
}

const asPly = (path: string, options: SourceOptions) => convertSplats(path, { ...options, type: 'ply' });

/** Starts to read the scene, so that options which do not suit it are reported here, not in the page. */
async function tryReading(path: string, options: SourceOptions): Promise<void> {
  const trial = asPly(path, options).getReader();
  await trial.read();
  await trial.cancel();
}

/** The viewer's address, which tells it how to read the asset: see web-demo/src/viewer/assets.ts. */
function pageOf(asset: URL, isModel: boolean, { sourceType, root, limits, ...others }: SourceOptions): string {
  const query = new URLSearchParams({ url: asset.pathname });
  const reading = JSON.stringify({ ...others, type: sourceType, ...(limits?.splats !== undefined && { limits }) });
  if (reading !== '{}') query.set('reading', reading);
  return `/viewer/${isModel ? 'model' : 'index'}.html?${query}`;
}

type ViewArguments = Arguments<keyof typeof READING_FLAGS>;

/** What is served, and the path of the page to open. */
type Served = [routes: Map<string, Route>, start: string];

async function siteAt(folder: string, args: ViewArguments): Promise<Served> {
  const flag = [...SPLAT_FLAGS, 'root' as const, 'strict' as const].find((name) => args.has(name));
  if (flag) throw new UsageError(`--${flag} applies only to a file, and this is a folder.`);
  if (!existsSync(join(folder, 'index.html')))
    throw new Error(`"${folder}" has no index.html. Name a file in it, or a folder that publish wrote.`);
  return [await folderRoutes(folder), '/index.html'];
}

async function assetAt(path: string, args: ViewArguments): Promise<Served> {
  const root = resolve(args.text('root') ?? dirname(path));
  if (relative(root, path).split(sep)[0] === '..') throw new UsageError('The file must lie under --root.');
  await expectLevels(args, [path]);
  const options = { ...readingOptions(args), root };

  // The viewer, and the rest of the package, which it imports.
  const routes = await folderRoutes(fileURLToPath(new URL('..', import.meta.url)));
  const url = urlOf(join('asset', relative(root, path)));
  const { isModel } = await addAsset(routes, path, url, options);
  const splatFlag = SPLAT_FLAGS.find((flag) => args.has(flag));
  if (isModel && splatFlag) throw new UsageError(`--${splatFlag} applies only to splats, and this glTF has none.`);
  if (isModel && options.strict) await loadGltf(path, { root, strict: true });
  else if (splatFlag || options.strict) await tryReading(path, options);

  if (options.lod === undefined) return [routes, pageOf(url, isModel, options)];
  const level = urlOf(join('level', `level-${options.lod}.ply`));
  routes.set(routeKey(level), { type: BYTES, open: () => streamChannel(asPly(path, options)) });
  return [routes, pageOf(level, false, { limits: options.limits })];
}

export async function run(argv: string[]): Promise<number> {
  const args = new Arguments(argv, { ...READING_FLAGS, port: TEXT });
  const file = localPath(args.onlyFile());
  if (file === undefined) throw new UsageError('view takes a local file, not a URL.');
  const port = args.number('port') ?? 0;
  if (!Number.isInteger(port) || port < 0 || port > 65535)
    throw new UsageError('--port takes a number from 0 to 65535.');
  const isFolder = statSync(file, { throwIfNoEntry: false })?.isDirectory();
  const [routes, start] = await (isFolder ? siteAt : assetAt)(resolve(file), args);
  console.log(`${await serve(routes, start, port)}${start}`);
  if (!args.has('quiet')) console.error(printable(`Serving ${file}. Open the address above; Ctrl-C stops.`));
  return 0;
}
