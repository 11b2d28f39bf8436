// The memory pass of the page benchmark. Nothing is timed in it.
import { setTimeout as sleep } from 'node:timers/promises';
import { atMost, leanestPeer, report, section, verdict } from '../measure.js';
import { DRIVER } from './stage.js';
import { allowedRise, tinyScene } from './table.js';

/** By then every library has ended its idle workers. */
const REST_MS = 6000;
/** For frames to finish what a load leaves to do, and for freed pages to go back to the system. */
const MOMENT_MS = 500;
const HAS_PROCESS_SIZES = process.platform === 'linux';

async function processBytes(page) {
  await page.call(DRIVER, 'rest');
  await sleep(REST_MS);
  await page.collectGarbage();
  await sleep(MOMENT_MS);
  return page.processBytes();
}

async function weigh({ page, excuse }, withProcess) {
  if (excuse) return excuse;
  try {
    await sleep(MOMENT_MS);
    const inProcess = withProcess && (await processBytes(page));
    return { inProcess, onGpu: await page.call(DRIVER, 'gpuBytes') };
  } finally {
    await page.close();
  }
}

/** Each contender's bytes by its name, or words that say why there are none. One loads while the others rest. */
async function weighAll(stage, contenders, scene, withProcess) {
  const weighings = [];
  for (const contender of contenders) {
    const shown = await stage.show(contender, scene, { idleMs: 0, countBytes: true });
    weighings.push(weigh(shown, withProcess).then((bytes) => [contender.name, bytes]));
  }
  return Object.fromEntries(await Promise.all(weighings));
}

/** Turns each contender's bytes into one cell of a row. */
const cells = (contenders, results, pick) =>
  Object.fromEntries(
    contenders.map(({ name }) => [name, typeof results[name] === 'string' ? results[name] : pick(results[name], name)]),
  );

function reportGpu({ scene, contenders: all, results }) {
  const contenders = all.length > 1 ? all.filter(({ onlyLarge }) => !onlyLarge) : all;
  const each = (bytes) => (bytes / scene.count).toFixed(1);
  const held = cells(contenders, results, ({ onGpu }) => onGpu.held / scene.count);
  report(scene.name, held, { unit: 'B', against: leanestPeer(held) });
  for (const { name, isOurs, sortBytes = 0 } of contenders.filter(({ name }) => results[name].onGpu)) {
    const { onGpu } = results[name];
    const ours = isOurs ? `, by stats ${each(onGpu.stated)}` : '';
    const goal = isOurs && scene.maxOnGpu ? atMost(held[name], scene.maxOnGpu + sortBytes) : '';
    console.log(`    ${name}: held ${each(onGpu.held)}${goal}, peak ${each(onGpu.peak)}${ours}`);
  }
}

function reportProcess({ scene, contenders, results, tiny }) {
  const beyondTiny = (bytes, name) => (bytes - tiny[name].inProcess.held) / (scene.count - tiny.count);
  const measured = (name) => results[name].inProcess && tiny[name].inProcess;
  const held = cells(contenders, results, ({ inProcess }, name) =>
    measured(name) ? beyondTiny(inProcess.held, name) : tiny[name],
  );
  report(scene.name, held, { unit: 'B', against: leanestPeer(held) });
  for (const { name, isOurs, maxInProcess } of contenders.filter(({ name }) => measured(name))) {
    const { inProcess } = results[name];
    const [peak, bound] = [inProcess.peak, inProcess.held + allowedRise(scene.count)].map((b) => beyondTiny(b, name));
    const peakGoal = isOurs ? ` ${verdict(`at most ${bound.toFixed(1)}`, peak <= bound)}` : '';
    const heldPart = `held ${held[name].toFixed(1)}${atMost(held[name], maxInProcess)}`;
    console.log(`    ${name}: ${heldPart}, peak ${peak.toFixed(1)}${peakGoal}`);
  }
}

/** `contendersFor(scene)` says who takes part. */
export async function measureMemory(stage, { contendersFor, scenes, withProcess }) {
  section(
    'GPU memory for each splat',
    'Every texture and buffer, counted at the calls that allocate and delete them. One placement, a still camera.',
  );
  const large = [];
  for (const scene of scenes) {
    const contenders = contendersFor(scene);
    const hasProcess = withProcess && HAS_PROCESS_SIZES && scene.isLarge;
    const results = await weighAll(stage, contenders, scene, hasProcess);
    reportGpu({ scene, contenders, results });
    if (hasProcess) large.push({ scene, contenders, results });
  }
  if (withProcess && !HAS_PROCESS_SIZES)
    console.log('\nProcess sizes are NOT MEASURED: they are read as Linux gives them.');
  if (large.length === 0) return;

  section(
    'Memory of the page and its workers for each splat',
    'Resident size of their process at rest, after garbage collection, less that of the same page with a tiny scene.',
  );
  for (const measured of large) {
    const scene = await stage.prepare(tinyScene(measured.scene.type));
    const tiny = { count: scene.count, ...(await weighAll(stage, measured.contenders, scene, true)) };
    reportProcess({ ...measured, tiny });
  }
}
