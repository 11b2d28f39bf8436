import { existsSync, statSync } from 'node:fs';
import { dirname, join, relative, resolve, sep } from 'node:path';
import { AssetError, convertSplats, loadGltf } from '../node/index.js';
import { localPath } from '../node/local-file.js';
import { streamChannel } from '../runtime/channel.js';
import { expectArgument } from '../runtime/errors.js';
import { type Input, withInput } from '../runtime/input.js';
import { LOAD_SCHEMA } from '../runtime/schema.js';
import { openSource } from '../runtime/source.js';
import type { Arguments, Flag } from './arguments.js';
import { type AssetJson, readAssetJson } from './asset-json.js';
import { READING, type Reading } from './flags.js';
import { BYTES, findInFolder, findInPackage, openFile } from './folder-routes.js';
import { expectLevels } from './inputs.js';
import { warn } from './problems.js';
import { type Route, type Router, routeKey, serve } from './server.js';
import { printable } from './terminal.js';

/** Describes a file whose type is known only from `--source-type`. */
const LONE_FILE: AssetJson = { isModel: false, companions: [], indexes: [] };

const urlOf = (path: string): URL => new URL(path.split(sep).map(encodeURIComponent).join('/'), 'http://localhost');

/** The URIs of all of an asset's companions, relative to its main file. */
async function listCompanions(input: Input, { companions, indexes }: AssetJson, flags: Flag[]): Promise<string[]> {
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
      warn(error, flags);
    }
  }
  return uris;
}

/** Adds an asset's files to `routes`. The loader's own rules keep companions under the root, links included. */
async function addAsset(
  routes: Map<string, Route>,
  path: string,
  url: URL,
  options: Reading,
  flags: Flag[],
): Promise<AssetJson> {
  const { asset, uris } = await withInput(path, options, async (input) => {
    const asset = (await readAssetJson(input)) ?? (options.sourceType && LONE_FILE);
    if (!asset) throw new AssetError('unknown-type', '', 'The file is neither a splat file nor a glTF.');
    return { asset, uris: await listCompanions(input, asset, flags) };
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

const asPly = (path: string, options: Reading) => convertSplats(path, { ...options, type: 'ply' });

/** Starts to read the scene, so that options which do not suit it are reported here, not in the page. */
async function tryReading(path: string, options: Reading): Promise<void> {
  const trial = asPly(path, options).getReader();
  await trial.read();
  await trial.cancel();
}

/** Returns the viewer's URL, whose query says how to read the asset. See web-demo/src/viewer/assets.ts. */
function pageOf(asset: URL, isModel: boolean, { sourceType, root, limits, ...others }: Reading): string {
  const query = new URLSearchParams({ url: asset.pathname });
  const reading = JSON.stringify({ ...others, type: sourceType, ...(limits?.splats !== undefined && { limits }) });
  if (reading !== '{}') query.set('reading', reading);
  return `/viewer/${isModel ? 'model' : 'index'}.html?${query}`;
}

/** What is served, and the path of the page to open. */
type ServedPages = [router: Router, start: string];

function siteAt(folder: string, args: Arguments): ServedPages {
  const flag = args.givenIn(READING).find(({ flag }) => flag.option)?.flag.name;
  expectArgument(!flag, `--${flag} applies only to a file, and this is a folder.`);
  if (!existsSync(join(folder, 'index.html')))
    throw new AssetError(
      'unknown-type',
      '',
      `"${folder}" has no index.html. Name a file in it, or a folder that publish wrote.`,
    );
  return [(key) => findInFolder(folder, key), '/index.html'];
}

async function assetAt(path: string, args: Arguments): Promise<ServedPages> {
  const given = args.options<Reading>(READING);
  const root = resolve(given.root ?? dirname(path));
  expectArgument(relative(root, path).split(sep)[0] !== '..', 'The file must lie under --root.');
  await expectLevels(args, [path]);
  const options = { ...given, root };

  const routes = new Map<string, Route>();
  const router: Router = (key) => routes.get(key) ?? findInPackage(key);
  const url = urlOf(join('asset', relative(root, path)));
  const { isModel } = await addAsset(routes, path, url, options, args.flags);
  const splatFlag = args.givenIn(READING).find(({ flag }) => flag.option && !(flag.option in LOAD_SCHEMA))?.flag.name;
  expectArgument(!isModel || !splatFlag, `--${splatFlag} applies only to splats, and this glTF has none.`);
  if (isModel && options.strict) await loadGltf(path, { root, strict: true });
  else if (splatFlag || options.strict) await tryReading(path, options);

  if (options.lod === undefined) return [router, pageOf(url, isModel, options)];
  const level = urlOf(join('level', `level-${options.lod}.ply`));
  routes.set(routeKey(level), { type: BYTES, open: () => streamChannel(asPly(path, options)) });
  return [router, pageOf(level, false, { limits: options.limits })];
}

async function addEditor(site: Router, folder: string): Promise<ServedPages> {
  if (!site('/scene.json')) {
    const message = `"${folder}" has no scene.json. Name a folder that publish wrote, or publish an older site again.`;
    throw new AssetError('unknown-type', '', message);
  }
  return (await import('./edit-routes.js')).withEditor(site, join(folder, 'scene.json'));
}

export async function run(args: Arguments): Promise<number> {
  const file = localPath(args.onlyFile());
  expectArgument(file !== undefined, 'view takes a local file, not a URL.');
  const port = args.value<number>('port') ?? 0;
  // A path that is not there is reported when it is opened.
  const isFolder = statSync(file, { throwIfNoEntry: false })?.isDirectory();
  expectArgument(isFolder !== false || !args.has('edit'), '--edit takes a folder that publish wrote.');
  const [shown, start] = await (isFolder ? siteAt : assetAt)(resolve(file), args);
  // The editor's URL holds its token, so `/` must still redirect to the site.
  const [router, address] = args.has('edit') ? await addEditor(shown, file) : [shown, start];
  console.log(`${await serve(router, start, port)}${address}`);
  if (!args.has('quiet')) console.error(printable(`Serving "${file}". Open the address above; Ctrl-C stops.`));
  return 0;
}
