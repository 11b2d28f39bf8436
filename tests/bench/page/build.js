// Builds a contender's page as a user would: in a project of its own, by Vite with no configuration.
import { createHash } from 'node:crypto';
import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { peerPath } from '../../peers/index.js';
import { root } from '../../support/data.js';
import { benchPath } from '../measure.js';

const HTML = `<!doctype html><link rel="icon" href="data:,"><canvas width="64" height="64"></canvas>
<script type="module" src="./main.js"></script>`;
const MAIN = "import { show } from './contender.js'; globalThis.show = show;";

/** All three.js comes from beside Spark, so that Spark's page has one copy of it. */
const LINKS = {
  three: peerPath('three'),
  '@sparkjsdev/spark': peerPath('@sparkjsdev/spark'),
  playcanvas: join(root, 'node_modules/playcanvas'),
};

const filesIn = (folder) =>
  readdirSync(folder, { withFileTypes: true }).flatMap((entry) =>
    entry.isDirectory() ? filesIn(join(folder, entry.name)) : join(folder, entry.name),
  );

/** Changes with anything that goes into a page. The lock files stand for the peers and for Vite. */
function fingerprint(source, packageFolder) {
  const locks = ['package-lock.json', 'tests/peers/package-lock.json'].map((path) => join(root, path));
  const ours = packageFolder
    ? [join(packageFolder, 'package.json'), ...filesIn(join(packageFolder, 'dist')).sort()]
    : [];
  const hash = createHash('sha256').update(HTML + MAIN);
  for (const path of [source, ...locks, ...ours]) hash.update(readFileSync(path));
  return hash.digest('hex').slice(0, 12);
}

function makeProject(project, source, packageFolder) {
  const installed = (name) => join(project, 'node_modules', name);
  rmSync(project, { recursive: true, force: true });
  for (const [name, target] of Object.entries(LINKS)) {
    mkdirSync(dirname(installed(name)), { recursive: true });
    symlinkSync(target, installed(name));
  }
  for (const part of packageFolder ? ['package.json', 'dist'] : [])
    cpSync(join(packageFolder, part), installed(`splatpack/${part}`), { recursive: true, dereference: true });
  writeFileSync(join(project, 'package.json'), '{ "name": "user", "private": true, "type": "module" }');
  writeFileSync(join(project, 'index.html'), HTML);
  writeFileSync(join(project, 'main.js'), MAIN);
  cpSync(source, join(project, 'contender.js'));
}

/** The folder of the built page for `contenders/NAME.js`. Ours need `packageFolder`, a built splatpack. */
export async function buildPage(name, packageFolder) {
  const source = join(root, `tests/bench/page/contenders/${name}.js`);
  const folder = benchPath(`pages/${name}-${fingerprint(source, packageFolder)}`);
  if (!existsSync(folder)) {
    const project = `${folder}.project`;
    makeProject(project, source, packageFolder);
    const { build } = await import('vite');
    await build({ root: project, configFile: false, logLevel: 'error' });
    renameSync(join(project, 'dist'), folder);
    rmSync(project, { recursive: true });
  }
  return folder;
}
