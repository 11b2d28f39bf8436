// The whole page beside its peers: the wait from a URL to the picture, and all the memory that the scene then takes.
//   node tests/bench/page.bench.js [options]
//     --contender splatpack,spark   who takes part, and
//     --scene sog-500k,ply-3m       on what: see page/table.js
//     --rounds 3                    of the timed pass
//     --only times|memory|gpu       one pass; gpu is the memory pass without process sizes, and quick
//     --package DIR                 measures the built splatpack in DIR instead of this one
//     --beside DIR                  has the built splatpack in DIR take part too
//     --flag=FLAG  --headed         for Chromium, which CHROME_PATH chooses
//     --adapter PATTERN             fails unless the GPU's name matches
import { basename, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { fail } from '../../scripts/lib/shell.js';
import { root } from '../support/data.js';
import { BROWSER_OPTIONS } from './browser.js';
import { measureMemory } from './page/memory.js';
import { openStage } from './page/stage.js';
import { CONTENDERS, SCENES } from './page/table.js';
import { measureTimes, reportLongestTasks } from './page/times.js';

const { values } = parseArgs({
  options: {
    contender: { type: 'string', multiple: true },
    scene: { type: 'string', multiple: true },
    rounds: { type: 'string', default: '3' },
    only: { type: 'string' },
    package: { type: 'string', default: root },
    beside: { type: 'string' },
    ...BROWSER_OPTIONS,
  },
});
if (![undefined, 'times', 'memory', 'gpu'].includes(values.only)) fail('--only takes times, memory or gpu.');
const rounds = Number(values.rounds);
if (!Number.isInteger(rounds) || rounds < 1) fail('--rounds takes a whole number from 1 up.');

/** The rows of a table that an option names, or else all. */
function chosen(table, lists) {
  const ids = lists?.flatMap((list) => list.split(',')) ?? Object.keys(table);
  return ids.map((id) => table[id] ?? fail(`There is no "${id}". Choose from: ${Object.keys(table).join(', ')}`));
}

const contenders = chosen(CONTENDERS, values.contender).map((contender) =>
  contender.isOurs ? { ...contender, packageFolder: resolve(values.package) } : contender,
);
if (values.beside) {
  const packageFolder = resolve(values.beside);
  contenders.push({ ...CONTENDERS.splatpack, name: `splatpack from ${basename(packageFolder)}`, packageFolder });
}

function memoryContendersFor(scene) {
  const libraries = contenders.filter(({ isFloor }) => !isFloor);
  if (values.contender) return libraries;
  const forProcessSize = scene.isLarge && values.only !== 'gpu';
  return libraries
    .filter(({ onlyLarge }) => forProcessSize || !onlyLarge)
    .filter(({ isOurs, page }) => scene.speed || (isOurs && page !== 'splatpack-three'));
}

const stage = await openStage(contenders, values);
const scenes = [];
for (const scene of chosen(SCENES, values.scene))
  if (values.scene || scene.speed || values.only !== 'times') scenes.push(await stage.prepare(scene));

let loads;
if (values.only === undefined || values.only === 'times') {
  loads = await measureTimes(stage, {
    contenders: contenders.filter(({ isUntimed }) => values.contender || !isUntimed),
    scenes: scenes.filter(({ speed }) => values.scene || speed),
    rounds,
  });
}
if (values.only !== 'times')
  await measureMemory(stage, { contendersFor: memoryContendersFor, scenes, withProcess: values.only !== 'gpu' });
if (loads) reportLongestTasks(loads);
stage.close();
