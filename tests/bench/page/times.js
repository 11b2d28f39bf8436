// The timed pass of the page benchmark. Nothing is counted in it.
import { report, section, verdict } from '../measure.js';
import { LONGEST_TASK_MS } from './table.js';

/** Time for a new browser to finish starting. */
const IDLE_MS = 700;

/** For each contender's name, the results of its rounds, or words that say why there are none. They take turns. */
async function alternate(stage, contenders, scene, rounds) {
  const results = Object.fromEntries(contenders.map(({ name }) => [name, []]));
  for (let round = 0; round < rounds; round++) {
    for (const contender of contenders.filter(({ name }) => Array.isArray(results[name]))) {
      const shown = await stage.show(contender, scene, { idleMs: IDLE_MS });
      await shown.page?.close();
      if (shown.excuse) results[contender.name] = shown.excuse;
      else results[contender.name].push(shown);
    }
  }
  return results;
}

/** Turns each contender's rounds into one cell of a row. */
const cells = (results, summarise) =>
  Object.fromEntries(
    Object.entries(results).map(([name, rounds]) => [name, Array.isArray(rounds) ? summarise(rounds) : rounds]),
  );

function reportLongestTask(scene, results, contenders) {
  const libraries = Object.fromEntries(
    contenders.filter(({ isFloor }) => !isFloor).map(({ name }) => [name, results[name]]),
  );
  const longest = cells(libraries, (rounds) => rounds.map(({ longestTaskMs }) => Math.round(longestTaskMs)));
  const middle = cells(longest, (times) => times.toSorted((a, b) => a - b)[times.length >> 1]);
  const shown = Object.entries(middle).map(([name, ms]) => [name, ms < 50 ? 'under 50 ms' : ms]);
  report(scene.name, Object.fromEntries(shown));
  if (scene.isLarge && Array.isArray(longest.splatpack)) {
    const rounds = longest.splatpack.map((ms) => (ms < 50 ? 'under 50' : ms)).join(', ');
    const isMet = Math.max(...longest.splatpack) <= LONGEST_TASK_MS;
    console.log(`  ours in each round: ${rounds} ms ${verdict(`at most ${LONGEST_TASK_MS}`, isMet)}`);
  }
}

/** Gives what `reportLongestTasks` takes. */
export async function measureTimes(stage, { contenders, scenes, rounds }) {
  const { isSoftware, description } = stage.browser;
  const skipped = isSoftware ? " Every side's draw calls are skipped." : '';
  section('From URL to the whole picture', `Defaults on WebGL2, best of ${rounds}. ${description}.${skipped}`);
  const resultsOf = new Map();
  for (const scene of scenes) {
    const results = await alternate(stage, contenders, scene, rounds);
    resultsOf.set(scene, results);
    const best = cells(results, (all) => Math.min(...all.map(({ ms }) => ms)));
    report(scene.name, best, { against: scene.against, target: scene.speed?.[isSoftware ? 'software' : 'gpu'] });
  }
  return { resultsOf, contenders, rounds };
}

export function reportLongestTasks({ resultsOf, contenders, rounds }) {
  section(
    'Longest task on the main thread in a load',
    `Median of ${rounds}, without the waits for a new context and for reading the picture back.`,
  );
  for (const [scene, results] of resultsOf) reportLongestTask(scene, results, contenders);
}
